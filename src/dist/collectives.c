/* Between two barriers, ranks copy from the views that their peers expose. Events order the copies
 * on the devices, so the host threads run ahead. No link carries the same data twice, since over
 * PCIe a root that served every peer would be the bottleneck. */
#include "dist/collectives.h"

#include <string.h>

bool gather_notes(rank *r, const void *mine, void *all, size_t bytes) {
    if (rank_failed(r))
        return false;
    memcpy(r->note, mine, bytes);
    if (!team_barrier(r))
        return false;
    for (int i = 0; i < r->count; i++)
        memcpy((char *)all + (size_t)i * bytes, r->team->ranks[i].note, bytes);
    return team_barrier(r);
}

static bool begin_exchange(rank *r, stream s, view data) {
    if (r->count == 1 || rank_failed(r))
        return false;
    r->exposed = data;
    record(r->device, s, EVENT_READY);
    return team_barrier(r);
}

/* The peer's exposed view, which later work on the stream may read. */
static view peer_data(rank *r, stream s, int peer) {
    await(r->device, s, r->team->ranks[peer].device, EVENT_READY);
    return r->team->ranks[peer].exposed;
}

/* Later work on the stream may overwrite what this rank exposed. */
static void end_exchange(rank *r, stream s) {
    record(r->device, s, EVENT_DONE);
    team_barrier(r);
    for (int peer = 0; peer < r->count; peer++)
        if (peer != r->index)
            await(r->device, s, r->team->ranks[peer].device, EVENT_DONE);
}

view slice_of(view data, int ranks, int index) {
    const int64_t total = max64(data.rows, data.cols);
    const int64_t first = share_start(total, ranks, index),
                  count = share_start(total, ranks, index + 1) - first;
    return data.rows >= data.cols ? view_rows(data, first, count) : view_cols(data, first, count);
}

int64_t sum_scratch_entries(int64_t rows, int64_t cols, int ranks) {
    return ranks > 1 ? ceil_div(max64(rows, cols), ranks) * min64(rows, cols) + max64(rows, cols)
                     : 0;
}

/* The `holders` ranks from `first` on, counted cyclically, each have one slice and get the rest. */
static void gather_slices(rank *r, stream s, view data, int first, int holders) {
    if (!begin_exchange(r, s, data))
        return;
    const int mine = (r->index - first + r->count) % r->count;
    for (int i = 1; mine < holders && i < holders; i++) {
        const int slice = (mine + i) % holders;
        const view theirs = peer_data(r, s, (first + slice) % r->count);
        copy_on(r->device, s, slice_of(data, holders, slice), slice_of(theirs, holders, slice));
    }
    end_exchange(r, s);
}

void broadcast(rank *r, stream s, int root, view data) {
    if (!begin_exchange(r, s, data))
        return;
    const int first = (root + 1) % r->count, holders = r->count - 1,
              mine = (r->index - first + r->count) % r->count;
    if (r->index != root)
        copy_on(r->device, s, slice_of(data, holders, mine),
                slice_of(peer_data(r, s, root), holders, mine));
    end_exchange(r, s);
    if (holders > 1)
        gather_slices(r, s, data, first, holders);
}

void start_broadcast(rank *r, int root, view data) {
    if (r->count == 1)
        return;
    record(r->device, STREAM_COMPUTE, EVENT_HANDOVER);
    await(r->device, STREAM_TRANSFER, r->device, EVENT_HANDOVER);
    broadcast(r, STREAM_TRANSFER, root, data);
    record(r->device, STREAM_TRANSFER, EVENT_ARRIVED);
}

void finish_broadcast(rank *r) {
    if (r->count > 1)
        await(r->device, STREAM_COMPUTE, r->device, EVENT_ARRIVED);
}

view share(rank *r, stream s, int root, view source, view buffer) {
    const view data = r->index == root ? source : buffer;
    broadcast(r, s, root, data);
    return data;
}

void pass_on(rank *r, int from, int to, view data) {
    if (!begin_exchange(r, STREAM_COMPUTE, data))
        return;
    if (r->index == to)
        copy(r->device, data, peer_data(r, STREAM_COMPUTE, from));
    end_exchange(r, STREAM_COMPUTE);
}

void sum_slices(rank *r, view data, view scratch) {
    if (!begin_exchange(r, STREAM_COMPUTE, data))
        return;
    const view mine = slice_of(data, r->count, r->index);
    const view term = view_reshape(scratch, mine.type, mine.rows, mine.cols, mine.rows);
    for (int i = 1; i < r->count; i++) {
        const view theirs = peer_data(r, STREAM_COMPUTE, (r->index + i) % r->count);
        copy(r->device, term, slice_of(theirs, r->count, r->index));
        combine(r->device, mine, 1, 1, term);
    }
    end_exchange(r, STREAM_COMPUTE);
}

void sum_all(rank *r, view data, view scratch) {
    sum_slices(r, data, scratch);
    gather_slices(r, STREAM_COMPUTE, data, 0, r->count);
}

void relay(rank *r, int64_t count, relay_step *fetch, relay_step *use, void *context) {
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
