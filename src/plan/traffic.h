/* What the exchanges among devices are assumed to cost. */
#ifndef BIGEIG_PLAN_TRAFFIC_H
#define BIGEIG_PLAN_TRAFFIC_H

#include "device/groups.h"

#include <stdbool.h>

typedef struct {
    double bytes_per_second; /* each way, for each device */
    double step_seconds;     /* of each step of an exchange, with its barriers */
} link_speed;

/* The rates are assumed. A step within a node is as measured between partitions of one card. */
extern const link_speed pcie_link, nvlink_link, network_link;

typedef struct {
    double speed;      /* of a device's arithmetic, with an H100 as 1 */
    link_speed link;   /* within a node; the network joins the nodes */
    int per_node;      /* devices */
    bool block_cyclic; /* the caller's matrices are spread over MPI processes */
    bool nccl;         /* makes the broadcasts and sums */
    bool in_span;      /* and the hosts do not agree on each */
} hardware;

/* What the planner takes any node to be. */
static inline hardware h100s_on_pcie(int per_node) {
    return (hardware){1, pcie_link, .per_node = per_node};
}

/* As the ranks of one group have it. */
static inline hardware seen_by(rank_group g, hardware h) {
    h.per_node = h.per_node > g.stride ? h.per_node / g.stride : 1;
    return h;
}

/* Each call of NCCL's has a long latency. So what this many ranks hold is gathered by one sum, to
 * which each adds zeros beside its own part, though that carries twice the bytes. */
enum { LEAST_HOLDERS_FOR_SUM = 8 };

/* Seconds for one call of NCCL's among so many ranks. */
double nccl_seconds(const hardware *h, int ranks, bool sum, double bytes);

/* Seconds in which the hosts of so many MPI processes agree that none has failed. */
double agreement_seconds(int ranks);

/* Seconds in which each rank sends so many bytes, in so many steps. */
double exchange_seconds(const hardware *h, int ranks, double bytes, double steps);

/* Seconds for a collective of so many bytes. Unless it is NCCL's, a broadcast goes in `parts`. */
double broadcast_seconds(const hardware *h, int ranks, double bytes, int parts);
double sum_seconds(const hardware *h, int ranks, double bytes);

/* Seconds in which so many bytes are packed for NCCL, and unpacked again. */
double packing_seconds(const hardware *h, double bytes);

/* Seconds in which many of the ranks at once each pass so many bytes to another. */
double swap_seconds(const hardware *h, int ranks, double bytes);

/* The mean for passing so many bytes from one rank to the next. */
double passing_seconds(const hardware *h, int ranks, double bytes);

#endif
