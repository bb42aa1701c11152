#include "plan/traffic.h"

#include "team/exchange.h"

#include <math.h>

const link_speed pcie_link = {25e9, 20e-6}, nvlink_link = {300e9, 20e-6},
                 network_link = {25e9, 30e-6};

/* From NCCL's own model, in its src/graph/tuning.cc, for rings and the protocol LL128: the seconds
 * of a call and of each hop, and the part of a link's rate that carries data. */
static const double call_seconds = 14e-6, nvlink_hop = 1.9e-6, pcie_hop = 2.5e-6,
                    network_hop = 4e-6, payload = 0.92;

double packing_seconds(const hardware *h, double bytes) {
    const double copying_rate = 1.5e12;
    return h->nccl ? 2 * bytes / copying_rate : 0;
}

static double node_count(const hardware *h, int ranks) {
    return (double)ceil_div(ranks, h->per_node);
}

/* Each of NCCL's rings leaves a node by another card, so together they have all its links. */
double nccl_seconds(const hardware *h, int ranks, bool sum, double bytes) {
    const double nodes = node_count(h, ranks), crossings = nodes > 1 ? nodes : 0,
                 inside = h->link.bytes_per_second,
                 rate =
                     nodes > 1 ? fmin(inside, h->per_node * network_link.bytes_per_second) : inside,
                 hop = inside > pcie_link.bytes_per_second ? nvlink_hop : pcie_hop,
                 laps = sum ? 2 - 2.0 / ranks : 1;
    return call_seconds + packing_seconds(h, bytes) +
           laps * (crossings * network_hop + (ranks - crossings) * hop + bytes / (payload * rate));
}

double agreement_seconds(int ranks) {
    return ceil(log2(ranks)) * network_link.step_seconds;
}

/* The hosts agree before and after, while the cards are busy with earlier work. */
static double in_nccl_calls(const hardware *h, int ranks, bool sum, double bytes) {
    const double calls = ceil(bytes / (double)collective_bytes(ranks));
    return fmax(calls * nccl_seconds(h, ranks, sum, bytes / fmax(calls, 1)),
                h->in_span ? 0 : 2 * agreement_seconds(ranks));
}

double exchange_seconds(const hardware *h, int ranks, double bytes, double steps) {
    const link_speed link = ranks > h->per_node ? network_link : h->link;
    return bytes / link.bytes_per_second + steps * link.step_seconds;
}

/* The root deals the data out, and the others then gather it, while it deals the next part. Two
 * ranks have nothing to gather, so they take no parts. */
double broadcast_seconds(const hardware *h, int ranks, double bytes, int parts) {
    const int others = ranks - 1;
    parts = others > 1 ? parts : 1;
    return !others   ? 0
           : h->nccl ? in_nccl_calls(h, ranks, false, bytes)
                     : exchange_seconds(h, ranks, bytes * (1 + (1 - 1.0 / others) / parts),
                                        parts * others);
}

double sum_seconds(const hardware *h, int ranks, double bytes) {
    return h->nccl && ranks > 1
               ? in_nccl_calls(h, ranks, true, bytes)
               : exchange_seconds(h, ranks, bytes * (2 - 2.0 / ranks), 2 * (ranks - 1));
}

double swap_seconds(const hardware *h, int ranks, double bytes) {
    return exchange_seconds(h, ranks, bytes, 1) + packing_seconds(h, bytes);
}

double passing_seconds(const hardware *h, int ranks, double bytes) {
    const double nodes = node_count(h, ranks), crossing = nodes > 1 ? nodes / ranks : 0;
    return ranks == 1
               ? 0
               : crossing * exchange_seconds(h, ranks, bytes, 1) +
                     (1 - crossing) * exchange_seconds(h, 1, bytes, 1) + packing_seconds(h, bytes);
}
