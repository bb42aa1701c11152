/* No link carries the same data twice, since over PCIe a root that served every peer would be the
 * bottleneck. */
#include "team/collectives.h"

/* The part of `data` that a rank sums or passes on. It is cut across the longer side. */
static view slice_of(view data, int ranks, int index) {
    const int64_t length = max64(data.rows, data.cols), first = part_start(length, ranks, index),
                  count = part_start(length, ranks, index + 1) - first;
    return data.rows >= data.cols ? view_rows(data, first, count) : view_cols(data, first, count);
}

int64_t sum_scratch_entries(int64_t rows, int64_t cols, int ranks) {
    return ranks > 1 ? ceil_div(max64(rows, cols), ranks) * min64(rows, cols) + max64(rows, cols)
                     : 0;
}

/* The root is `first`. It deals a slice of `dealt` to each of the others, while they get each
 * other's slices of `data`, which it dealt before. */
static handoff broadcast_step(const exchange *e, int place, int step) {
    const int ranks = e->among.count;
    const int holders = ranks - 1, mine = (place - e->first + holders) % ranks,
              ahead = (mine + step + 1) % ranks, behind = (mine + holders - step) % ranks;
    const view sent = mine == holders ? slice_of(e->dealt, holders, behind)
                                      : slice_of(e->data, holders, mine),
               received = ahead == holders ? slice_of(e->dealt, holders, mine)
                                           : slice_of(e->data, holders, ahead);
    return (handoff){behind == holders || view_empty(sent) ? NOBODY
                                                           : (place + holders - step) % ranks,
                     mine == holders || view_empty(received) ? NOBODY : (place + step + 1) % ranks,
                     sent, received};
}

/* Until they have a part, the others have nothing to pass on. So it is faster in several. But all
 * groups must take as many. */
void broadcast_among(rank *r, stream s, rank_group among, int root, view data) {
    if (run_collective(r, s, among, root, data))
        return;
    const bool relayed = among.count > 2;
    const int parts = relayed && among.count == r->count
                          ? (int)part_count(data.rows * data.cols, r->part_entries)
                          : 1;
    view before = {0};
    for (int part = 0; part < parts + relayed; part++) {
        const view dealt = part < parts ? slice_of(data, parts, part) : (view){0};
        run_exchange(r, s,
                     &(exchange){broadcast_step, among, among.count - 1, root, .data = before,
                                 .dealt = dealt});
        before = dealt;
    }
}

void broadcast(rank *r, stream s, int root, view data) {
    broadcast_among(r, s, all_ranks(r), root, data);
}

view broadcast_from(rank *r, stream s, int root, view source, bool spilled, view buffer) {
    const view data = r->index == root && !spilled ? source : buffer;
    if (r->index == root && spilled)
        copy_on(r->device, s, buffer, source);
    broadcast(r, s, root, data);
    return data;
}

static handoff pass_step(const exchange *e, int place, int step) {
    (void)place, (void)step;
    return (handoff){view_empty(e->data) ? NOBODY : e->first,
                     view_empty(e->dealt) ? NOBODY : e->second, e->data, e->dealt};
}

void pass_on(rank *r, stream s, handoff h, view term) {
    run_exchange(r, s,
                 &(exchange){pass_step, all_ranks(r), 1, h.to, h.from, h.sent, h.received, term});
}

/* `first` is the height. */
static handoff all_to_all_step(const exchange *e, int place, int step) {
    const int ranks = e->among.count;
    const int ahead = (place + step + 1) % ranks, behind = (place + ranks - step - 1) % ranks;
    const int64_t top = min64((int64_t)ahead * e->first, e->data.rows),
                  left = part_start(e->dealt.cols, ranks, behind);
    const view sent = view_rows(e->data, top, min64(e->first, e->data.rows - top)),
               received =
                   view_cols(e->dealt, left, part_start(e->dealt.cols, ranks, behind + 1) - left);
    return (handoff){view_empty(sent) ? NOBODY : ahead, view_empty(received) ? NOBODY : behind,
                     sent, received};
}

/* The step after the last is what a rank hands to itself. */
void all_to_all(rank *r, view own, int64_t height, view rows) {
    const exchange e = {all_to_all_step, all_ranks(r), r->count - 1,
                        (int)height,     .data = own,  rows};
    const handoff kept = step_of(&e, r->index, e.steps);
    if (kept.from != NOBODY)
        copy(r->device, kept.received, kept.sent);
    run_exchange(r, STREAM_COMPUTE, &e);
}

static handoff sum_step(const exchange *e, int place, int step) {
    const int ranks = e->among.count;
    const int behind = (place + ranks - step - 1) % ranks;
    return (handoff){behind, (place + step + 1) % ranks, slice_of(e->data, ranks, behind),
                     slice_of(e->data, ranks, place)};
}

static handoff gather_step(const exchange *e, int place, int step) {
    const int ranks = e->among.count;
    const int ahead = (place + step + 1) % ranks;
    return (handoff){(place + ranks - step - 1) % ranks, ahead, slice_of(e->data, ranks, place),
                     slice_of(e->data, ranks, ahead)};
}

static void sum_slices_among(rank *r, stream s, rank_group among, view data, view scratch) {
    run_exchange(r, s,
                 &(exchange){sum_step, among, among.count - 1, .data = data, .term = scratch});
}

void sum_among(rank *r, stream s, rank_group among, view data, view scratch) {
    if (run_collective(r, s, among, NOBODY, data))
        return;
    sum_slices_among(r, s, among, data, scratch);
    run_exchange(r, s, &(exchange){gather_step, among, among.count - 1, .data = data});
}

void sum_slices(rank *r, view data, view scratch) {
    if (!run_collective(r, STREAM_COMPUTE, all_ranks(r), NOBODY, data))
        sum_slices_among(r, STREAM_COMPUTE, all_ranks(r), data, scratch);
}

void sum_all(rank *r, view data, view scratch) {
    sum_among(r, STREAM_COMPUTE, all_ranks(r), data, scratch);
}

/* Later work on one stream waits for what the other has now. A lone rank exchanges nothing. */
static void hand_over(rank *r, stream from, stream to) {
    if (r->count == 1)
        return;
    record(r->device, from, EVENT_HANDOVER);
    await(r->device, to, r->device, EVENT_HANDOVER);
}

stream start_collectives(rank *r) {
    hand_over(r, STREAM_COMPUTE, STREAM_TRANSFER);
    return r->count > 1 ? STREAM_TRANSFER : STREAM_COMPUTE;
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
