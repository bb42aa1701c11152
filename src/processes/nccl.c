#include "processes/nccl.h"

#include "processes/agreement.h"
#include "processes/jobs.h"
#include "processes/transports.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

#include <stdio.h>
#include <stdlib.h>

enum { EACH = 64 }; /* entries of a test, for each rank */

typedef struct {
    const card_network *nccl;
    int workers, count; /* of the kinds of group */
    rank_group groups[MOST_GROUPS];
    char *ids; /* by kind of group, and by first member */
    bool fast;
} meeting;

static char *id_of(const meeting *m, int kind, int worker) {
    return m->ids + (ptrdiff_t)CARD_NETWORK_ID_BYTES *
                        (kind * m->workers + member_at(m->groups[kind], worker, 0));
}

static void prepare(rank *r, void *argument) {
    const meeting *m = argument;
    const int worker = r->team->first_worker + r->index;
    m->nccl->prepare(r->device, collective_bytes(m->workers));
    for (int kind = 0; kind < m->count && !rank_failed(r); kind++)
        if (place_in(m->groups[kind], worker) == 0)
            m->nccl->make_id(r->device, id_of(m, kind, worker));
}

static void join(rank *r, void *argument) {
    const meeting *m = argument;
    for (int kind = 0; kind < m->count; kind++)
        m->nccl->join(r->device, id_of(m, kind, r->index), m->groups[kind], r->index);
}

/* The ranks of a group add up multiples of 1, 2, 3, ..., and the first broadcasts the sum. */
static void test_sum(rank *r, rank_group among, view both) {
    double values[EACH * MAX_WORKERS] = {0};
    const view on_host = view_of(values, ELEMENT_D, both.rows, 1, both.rows),
               data = view_cols(both, 0, 1);
    const double factor =
        among.count *
        (member_at(among, r->index, 0) + member_at(among, r->index, among.count - 1) + 2) / 2.0;
    for (int64_t i = 0; i < both.rows; i++)
        values[i] = (double)((i + 1) * (r->index + 1));
    upload(r, data, on_host);
    sum_among(r, STREAM_COMPUTE, among, data, view_cols(both, 1, 1));
    for (int pass = 0; pass < 2; pass++) {
        download(r, on_host, data);
        for (int64_t i = 0; i < both.rows && !rank_failed(r); i++)
            if (values[i] != (double)(i + 1) * factor)
                device_fault(r->device, BIGEIG_ERROR_VERIFY, "NCCL delivered wrong data");
        if (pass == 0 && place_in(among, r->index) > 0)
            zero(r->device, data);
        if (pass == 0)
            broadcast_among(r, STREAM_COMPUTE, among, 0, data);
    }
}

/* A broadcast and two sums that fill the buffers. True if the last is fast: PCIe reaches under half
 * of this rate. */
static bool try_full_buffers(rank *r, rank_group among) {
    const double fast_bytes_per_second = 60e9;
    const view boxes = cluster_of(r)->nccl->bounce_buffers(r->device, STREAM_TRANSFER),
               data =
                   view_reshape(boxes, ELEMENT_D, view_bytes(boxes) / 8, 1, view_bytes(boxes) / 8);
    double seconds = 0;
    zero(r->device, data);
    broadcast_among(r, STREAM_COMPUTE, among, 0, data);
    for (int pass = 0; pass < 2; pass++) {
        r->device->backend->drain(r->device);
        const double began = seconds_now();
        sum_among(r, STREAM_COMPUTE, among, data, (view){0});
        r->device->backend->drain(r->device);
        seconds = seconds_now() - began;
    }
    return (2 - 2.0 / among.count) * (double)view_bytes(data) > fast_bytes_per_second * seconds;
}

/* Each pair exchanges data, and then each group. That also makes NCCL take its buffers before a
 * job is planned. */
static void test_routes(rank *r, void *argument) {
    meeting *m = argument;
    const int64_t count = (int64_t)EACH * r->count, bytes = 2 * count * (int64_t)sizeof(double);
    r->scratch = view_of_records(device_allocate(r->device, bytes), (size_t)bytes, 1);
    const view both = view_reshape(r->scratch, ELEMENT_D, count, 2, count);
    r->transport = &nccl_pairs_transport;
    test_sum(r, all_ranks(r), both);
    r->transport = &nccl_transport;
    for (int kind = 0; kind < m->count; kind++) {
        test_sum(r, m->groups[kind], both);
        const bool fast = try_full_buffers(r, m->groups[kind]);
        if (kind == 0 && r->device->index == 0)
            m->fast = fast;
    }
}

/* Each step is agreed before the next. Those in which workers wait for each other are watched. */
static bool try_nccl(cluster *c, meeting *m) {
    team *t = c->team;
    const size_t bytes = (size_t)CARD_NETWORK_ID_BYTES * (size_t)(m->count * m->workers);
    if (!(m->ids = calloc(1, bytes)))
        fail(&t->failure, BIGEIG_ERROR_HOST_MEMORY, "no host memory to start NCCL");
    else if (t->size && (m->nccl = find_nccl(&t->failure)))
        team_run(t, t->size, prepare, m);
    if (!settle(c->net, &t->failure))
        return false;
    merge(c->net, MERGE_OR, m->ids, bytes);
    static const card_network on_other_processes;
    c->nccl = t->size ? m->nccl : &on_other_processes;
    rank_map all = {.count = c->workers};
    for (int i = 0; i < all.count; i++)
        all.workers[i] = i;
    run_on_cluster(c, &all, join, m);
    if (!failed(&t->failure))
        run_on_cluster(c, &all, test_routes, m);
    return !failed(&t->failure);
}

bool start_nccl(cluster *c, bool required) {
    team *t = c->team;
    const int all = c->workers, rows = c->grouped ? grid_rows(all) : 1;
    meeting m = {.workers = all,
                 rows > 1 ? MOST_GROUPS : 1,
                 {{all, 1}, grid_row(all, rows), grid_column(all, rows)}};
    const bool started = try_nccl(c, &m), logs = t->log && c->net->index == 0;
    free(m.ids);
    if (started && logs)
        fprintf(stderr, "bigeig: NCCL carries the data between ranks\n");
    if (started)
        return m.fast;
    c->nccl = NULL;
    for (int i = 0; m.nccl && i < t->size; i++)
        m.nccl->abort(&t->devices[i]);
    if (required || t->failure.status == BIGEIG_ERROR_DEVICE_LOST)
        return false;
    if (logs)
        fprintf(stderr, "bigeig: MPI carries the data between ranks: %s\n", t->failure.message);
    failure_clear(&t->failure);
    c->nccl_refused = true;
    return false;
}
