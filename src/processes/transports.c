#include "processes/transports.h"

#include "processes/agreement.h"
#include "team/exchange.h"
#include "team/staging.h"

static message message_between(const rank *r, bool outgoing, int peer, view data) {
    const address *all = cluster_of(r)->addresses;
    const address me = all[r->team->active.workers[r->index]],
                  other = all[r->team->active.workers[peer]];
    return (message){outgoing,
                     other.process,
                     outgoing ? tag_between(me, other) : tag_between(other, me),
                     data.data,
                     (int)view_bytes(data),
                     {0}};
}

/* A card that is lost takes its half of NCCL's transfers with it. To the calling thread it looks
 * like a slow one, so its worker has to tell. */
static void watch_card(void *argument) {
    rank *r = argument;
    if (r->transport == &nccl_transport || r->transport == &nccl_pairs_transport)
        cluster_of(r)->nccl->check_card(r->device);
}

static void send_receive(rank *r, int to, view sent, int from, view received) {
    message messages[2];
    int count = 0;
    if (from != NOBODY)
        messages[count++] = message_between(r, false, from, received);
    if (to != NOBODY)
        messages[count++] = message_between(r, true, to, sent);
    dispatch_and_wait(&cluster_of(r)->dispatcher, messages, count, watch_card, r);
}

/* In round k a rank hears from the one 2^k before it, so after log2(count) it has heard of all. */
static bool agree_by_messages(rank *r, votes *cast) {
    int64_t mine[] = {rank_failed(r), cast->most[0], cast->most[1]}, theirs[3] = {0};
    for (int distance = 1; distance < r->count; distance *= 2) {
        send_receive(r, (r->index + distance) % r->count, view_of_records(mine, sizeof mine, 1),
                     (r->index - distance + r->count) % r->count,
                     view_of_records(theirs, sizeof theirs, 1));
        for (int i = 0; i < 3; i++)
            mine[i] = max64(mine[i], theirs[i]);
    }
    *cast = (votes){{mine[1], mine[2]}};
    r->all_know = mine[0];
    if (mine[0])
        fail_with_others(r->device->failure);
    return !mine[0];
}

void leave_job(rank *r) {
    watch_card(r);
    if (!r->all_know)
        agree_by_messages(r, &(votes){{0}});
    r->all_know = false;
}

static void exchange_by_mpi(rank *r, stream s, const exchange *e) {
    exchange_through_host(r, s, e);
    team_barrier(r);
}

static void carry_by_nccl(rank *r, stream s, handoff piece) {
    const card_network *nccl = cluster_of(r)->nccl;
    const int *workers = r->team->active.workers;
    const view boxes = nccl->bounce_buffers(r->device, s),
               outbox = in_bounce_buffer(boxes, 0, piece.sent),
               inbox = in_bounce_buffer(boxes, 1, piece.received);
    nccl->mark(r->device, s, true);
    copy_on(r->device, s, outbox, piece.sent);
    nccl->send_receive(r->device, s, piece.to == NOBODY ? NOBODY : workers[piece.to], outbox,
                       piece.from == NOBODY ? NOBODY : workers[piece.from], inbox);
    copy_on(r->device, s, piece.received, inbox);
}

static bool begin_transfers(rank *r) {
    return r->in_span || team_barrier(r);
}

/* Outside a span, no rank queues work on what has arrived unless all have sent good data. */
static void end_transfers(rank *r, stream s) {
    cluster_of(r)->nccl->mark(r->device, s, false);
    if (!r->in_span && !team_barrier(r))
        watch_card(r);
}

static void exchange_by_nccl(rank *r, stream s, const exchange *e) {
    if (!begin_transfers(r))
        return;
    const view boxes = cluster_of(r)->nccl->bounce_buffers(r->device, s);
    exchange_in_pieces(r, s, e, boxes.rows, carry_by_nccl);
    end_transfers(r, s);
}

/* The ranks' views may have different gaps, and some may be in spill memory. So all pack theirs. */
static void collective_by_nccl(rank *r, stream s, rank_group among, int root, view data) {
    const card_network *nccl = cluster_of(r)->nccl;
    const bool is_root = root == place_in(among, r->index);
    if (!begin_transfers(r))
        return;
    const view boxes = nccl->bounce_buffers(r->device, s);
    for (int64_t i = 0; i < piece_count(data, view_bytes(boxes)); i++) {
        const view piece = piece_of(data, view_bytes(boxes), i).inner,
                   packed = in_bounce_buffer(boxes, 0, piece);
        nccl->mark(r->device, s, true);
        if (root == NOBODY || is_root)
            copy_on(r->device, s, packed, piece);
        nccl->collective(r->device, s, among,
                         root == NOBODY ? NOBODY : r->team->active.workers[root], packed);
        if (!is_root)
            copy_on(r->device, s, piece, packed);
    }
    end_transfers(r, s);
}

const transport mpi_transport = {agree_by_messages, exchange_by_mpi, send_receive, NULL},
                nccl_pairs_transport = {agree_by_messages, exchange_by_nccl, send_receive, NULL},
                nccl_transport = {agree_by_messages, exchange_by_nccl, send_receive,
                                  collective_by_nccl};
