#include "team/exchange.h"

#include "team/staging.h"

#include <stdlib.h>

view landing(const exchange *e, view received) {
    return view_empty(e->term) ? received : packed_like(e->term, received);
}

void add_term(rank *r, stream s, const exchange *e, view received) {
    if (!view_empty(e->term))
        submit_on(r->device, s,
                  &(operation){OP_AXPBY, .move = {received, landing(e, received)}, .alpha = {1, 0},
                               .beta = {1, 0}});
}

view in_bounce_buffer(view bounce_buffers, int box, view like) {
    return view_of(view_at(bounce_buffers, 0, box), like.type, like.rows, like.cols, like.rows);
}

void exchange_in_pieces(rank *r, stream s, const exchange *e, int64_t room, carrier *carry) {
    for (int step = 0; step < e->steps; step++) {
        const handoff mine = step_of(e, r->index, step);
        const view arriving = landing(e, mine.received);
        const int64_t out = mine.to == NOBODY ? 0 : piece_count(mine.sent, room),
                      in = mine.from == NOBODY ? 0 : piece_count(arriving, room);
        for (int64_t i = 0; i < max64(out, in); i++)
            carry(r, s,
                  (handoff){i < out ? mine.to : NOBODY, i < in ? mine.from : NOBODY,
                            i < out ? piece_of(mine.sent, room, i).inner : (view){0},
                            i < in ? piece_of(arriving, room, i).inner : (view){0}});
        if (in)
            add_term(r, s, e, mine.received);
    }
}

static void carry_through_host(rank *r, stream s, handoff piece) {
    (void)s;
    const view outbox = in_bounce_buffer(r->bounce_buffers, 0, piece.sent),
               inbox = in_bounce_buffer(r->bounce_buffers, 1, piece.received);
    download(r, outbox, piece.sent);
    r->transport->send_receive(r, piece.to, outbox, piece.from, inbox);
    upload(r, piece.received, inbox);
}

/* Transfers use the compute stream, so the device is idle before and after. */
void exchange_through_host(rank *r, stream s, const exchange *e) {
    (void)s;
    r->device->backend->drain(r->device);
    if (team_barrier(r))
        exchange_in_pieces(r, STREAM_COMPUTE, e, r->bounce_buffers.rows, carry_through_host);
    r->device->backend->drain(r->device);
}

static bool takes_part(const rank *r) {
    return r->in_span || !rank_failed(r);
}

void run_exchange(rank *r, stream s, const exchange *e) {
    if (r->count > 1 && e->steps > 0 && takes_part(r))
        r->transport->exchange(r, s, e);
}

/* One group cannot tell whether another has data. */
bool run_collective(rank *r, stream s, rank_group among, int root, view data) {
    const bool whole = among.count == r->count;
    if (among.count == 1 || !r->transport->collective || (r->ungrouped && !whole))
        return false;
    if (!(whole && view_empty(data)) && takes_part(r))
        r->transport->collective(r, s, among, root, data);
    return true;
}

/* A worker that ran ahead could wait for its card inside CUDA, and so keep another of its process
 * from launching the transfer that the card is waiting for. */
void begin_span(rank *r) {
    r->in_span = r->count > 1 && r->transport->collective && !r->shared_process && team_barrier(r);
}

void end_span(rank *r) {
    if (r->in_span)
        team_barrier(r);
    r->in_span = false;
}

/* As much as the copiers of a lone device take at once. */
int64_t bounce_bytes(const backend *kind) {
    return MAX_COPIERS * piece_bytes(kind);
}

void open_bounce_buffers(rank *r) {
    const int64_t bytes = bounce_bytes(r->device->backend);
    if (!r->bounce_buffers.data)
        r->bounce_buffers = view_of_records(malloc(2 * (size_t)bytes), (size_t)bytes, 2);
    if (!r->bounce_buffers.data)
        device_fault(r->device, BIGEIG_ERROR_HOST_MEMORY, "cannot allocate %s of host memory",
                     format_bytes(2 * bytes).text);
}
