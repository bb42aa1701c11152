/* No link carries the same data twice, since over PCIe a root that served every peer would be the
 * bottleneck. */
#include "team/collectives.h"

view row_slice(view data, int count, int index) {
    const int64_t first = part_start(data.rows, count, index);
    return view_rows(data, first, part_start(data.rows, count, index + 1) - first);
}

/* The part of `data` that a rank sums or passes on. It is cut across the longer side. */
static view slice_of(view data, int ranks, int index) {
    const int64_t first = part_start(data.cols, ranks, index);
    return data.rows >= data.cols
               ? row_slice(data, ranks, index)
               : view_cols(data, first, part_start(data.cols, ranks, index + 1) - first);
}

int64_t sum_scratch_entries(int64_t rows, int64_t cols, int ranks) {
    return ranks > 1 ? ceil_div(max64(rows, cols), ranks) * min64(rows, cols) + max64(rows, cols)
                     : 0;
}

/* The root is `first`. It deals a slice of `dealt` to each of the others, while they get each
 * other's slices of `data`, which it dealt before. */
static handoff broadcast_step(const exchange *e, int index, int step) {
    const int holders = e->ranks - 1, mine = (index - e->first + holders) % e->ranks,
              ahead = (mine + step + 1) % e->ranks, behind = (mine + holders - step) % e->ranks;
    const view sent = mine == holders ? slice_of(e->dealt, holders, behind)
                                      : slice_of(e->data, holders, mine),
               received = ahead == holders ? slice_of(e->dealt, holders, mine)
                                           : slice_of(e->data, holders, ahead);
    return (handoff){
        behind == holders || view_empty(sent) ? NOBODY : (index + holders - step) % e->ranks,
        mine == holders || view_empty(received) ? NOBODY : (index + step + 1) % e->ranks, sent,
        received};
}

/* Until they have a part, the others have nothing to pass on. So it is faster in several. */
void broadcast(rank *r, stream s, int root, view data) {
    if (run_collective(r, s, root, data))
        return;
    const int parts = r->count > 2 ? (int)part_count(data.rows * data.cols, r->part_entries) : 1;
    view before = {0};
    for (int part = 0; part < parts + (r->count > 2); part++) {
        const view dealt = part < parts ? slice_of(data, parts, part) : (view){0};
        run_exchange(r, s,
                     &(exchange){broadcast_step, r->count, r->count - 1, root, .data = before,
                                 .dealt = dealt});
        before = dealt;
    }
}

view broadcast_from(rank *r, stream s, int root, view source, bool spilled, view buffer) {
    const view data = r->index == root && !spilled ? source : buffer;
    if (r->index == root && spilled)
        copy_on(r->device, s, buffer, source);
    broadcast(r, s, root, data);
    return data;
}

static handoff pass_step(const exchange *e, int index, int step) {
    (void)step;
    return (handoff){view_empty(e->data) ? NOBODY : (index + 1) % e->ranks,
                     view_empty(e->dealt) ? NOBODY : (index + e->ranks - 1) % e->ranks, e->data,
                     e->dealt};
}

void pass_on(rank *r, view sent, view received) {
    run_exchange(r, STREAM_COMPUTE, &(exchange){pass_step, r->count, 1, .data = sent, received});
}

/* For a pattern in which the step after the last is what a rank hands to itself. That is a copy. */
static void exchange_with_own_part(rank *r, const exchange *e) {
    const handoff kept = e->step(e, r->index, e->steps);
    if (kept.from != NOBODY)
        copy(r->device, kept.received, kept.sent);
    run_exchange(r, STREAM_COMPUTE, e);
}

/* The root is `first`, and serves one rank in each step. */
static handoff scatter_step(const exchange *e, int index, int step) {
    const int place = (e->first - e->among.first + step + 1) % e->among.count,
              peer = e->among.first + place;
    return (handoff){index == e->first ? peer : NOBODY, index == peer ? e->first : NOBODY,
                     row_slice(e->dealt, e->among.count, place), e->data};
}

static handoff gather_rows_step(const exchange *e, int index, int step) {
    const handoff out = scatter_step(e, index, step);
    return (handoff){out.from, out.to, out.received, out.sent};
}

void scatter_rows(rank *r, rank_range among, int root, view whole, view slice) {
    exchange_with_own_part(r, &(exchange){scatter_step, r->count, among.count - 1, root,
                                          .data = slice, whole, .among = among});
}

void gather_rows(rank *r, rank_range among, int root, view slice, view whole) {
    exchange_with_own_part(r, &(exchange){gather_rows_step, r->count, among.count - 1, root,
                                          .data = slice, whole, .among = among});
}

/* `first` is the height. */
static handoff all_to_all_step(const exchange *e, int index, int step) {
    const int ahead = (index + step + 1) % e->ranks,
              behind = (index + e->ranks - step - 1) % e->ranks;
    const int64_t top = min64((int64_t)ahead * e->first, e->data.rows),
                  left = part_start(e->dealt.cols, e->ranks, behind);
    const view sent = view_rows(e->data, top, min64(e->first, e->data.rows - top)),
               received = view_cols(e->dealt, left,
                                    part_start(e->dealt.cols, e->ranks, behind + 1) - left);
    return (handoff){view_empty(sent) ? NOBODY : ahead, view_empty(received) ? NOBODY : behind,
                     sent, received};
}

void all_to_all(rank *r, view own, int64_t height, view rows) {
    exchange_with_own_part(
        r, &(exchange){all_to_all_step, r->count, r->count - 1, (int)height, .data = own, rows});
}

static handoff sum_step(const exchange *e, int index, int step) {
    const int behind = (index + e->ranks - step - 1) % e->ranks;
    return (handoff){behind, (index + step + 1) % e->ranks, slice_of(e->data, e->ranks, behind),
                     slice_of(e->data, e->ranks, index)};
}

static handoff gather_step(const exchange *e, int index, int step) {
    const int ahead = (index + step + 1) % e->ranks;
    return (handoff){(index + e->ranks - step - 1) % e->ranks, ahead,
                     slice_of(e->data, e->ranks, index), slice_of(e->data, e->ranks, ahead)};
}

static void sum_slices_on(rank *r, stream s, view data, view scratch) {
    run_exchange(r, s,
                 &(exchange){sum_step, r->count, r->count - 1, .data = data, .term = scratch});
}

static void sum_all_on(rank *r, stream s, view data, view scratch) {
    if (run_collective(r, s, NOBODY, data))
        return;
    sum_slices_on(r, s, data, scratch);
    run_exchange(r, s, &(exchange){gather_step, r->count, r->count - 1, .data = data});
}

void sum_slices(rank *r, view data, view scratch) {
    if (!run_collective(r, STREAM_COMPUTE, NOBODY, data))
        sum_slices_on(r, STREAM_COMPUTE, data, scratch);
}

void sum_all(rank *r, view data, view scratch) {
    sum_all_on(r, STREAM_COMPUTE, data, scratch);
}

/* Later work on one stream waits for what the other has now. A lone rank exchanges nothing. */
static void hand_over(rank *r, stream from, stream to) {
    if (r->count == 1)
        return;
    record(r->device, from, EVENT_HANDOVER);
    await(r->device, to, r->device, EVENT_HANDOVER);
}

void start_broadcast(rank *r, int root, view data) {
    hand_over(r, STREAM_COMPUTE, STREAM_TRANSFER);
    broadcast(r, STREAM_TRANSFER, root, data);
}

void start_sum(rank *r, view data, view scratch) {
    hand_over(r, STREAM_COMPUTE, STREAM_TRANSFER);
    sum_all_on(r, STREAM_TRANSFER, data, scratch);
}

void finish_collectives(rank *r) {
    hand_over(r, STREAM_TRANSFER, STREAM_COMPUTE);
}

void with_look_ahead(rank *r, int64_t count, look_ahead_step *fetch, look_ahead_step *use,
                     void *context) {
    device *d = r->device;
    record(d, STREAM_COMPUTE, EVENT_CONSUMED);
    record(d, STREAM_COMPUTE, EVENT_CONSUMED + 1);
    for (int64_t piece = 0; piece <= count && !rank_failed(r); piece++) {
        const int slot = (int)(piece % 2), before = 1 - slot;
        if (piece < count) {
            await(d, STREAM_TRANSFER, d, EVENT_CONSUMED + slot);
            fetch(r, context, piece, slot);
            record(d, STREAM_TRANSFER, EVENT_ARRIVED + slot);
        }
        if (piece > 0) {
            await(d, STREAM_COMPUTE, d, EVENT_ARRIVED + before);
            use(r, context, piece - 1, before);
            record(d, STREAM_COMPUTE, EVENT_CONSUMED + before);
        }
    }
}
