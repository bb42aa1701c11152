/* Running an exchange, and the parts that transports make theirs of. */
#ifndef BIGEIG_TEAM_EXCHANGE_H
#define BIGEIG_TEAM_EXCHANGE_H

#include "team/team.h"

/* All ranks of the job call it, each with its own data. */
void run_exchange(rank *r, stream s, const exchange *e);

/* False if the transport has no collectives of its own. */
bool run_collective(rank *r, stream s, rank_group among, int root, view data);

/* Over such a transport the ranks agree before and after a span of exchanges, and not for each. A
 * rank that fails inside must still make them all, and the others' work must survive the rubbish
 * that it sends. */
void begin_span(rank *r);
void end_span(rank *r);

/* The most that one call of such a collective carries. Its latency grows with the ranks. */
static inline int64_t collective_bytes(int ranks) {
    return clamp64(4 * (int64_t)ranks, 32, 256) << 20;
}

/* Where a received view lands, and what must follow once it has. */
view landing(const exchange *e, view received);
void add_term(rank *r, stream s, const exchange *e, view received);

/* Has each step carried in pieces of at most `room` bytes. It goes on after a failure, since the
 * peers do. */
typedef void carrier(rank *r, stream s, handoff piece);
void exchange_in_pieces(rank *r, stream s, const exchange *e, int64_t room, carrier *carry);

/* A packed view in one of two columns of bytes: 0 for what is sent, and 1 for what is received. */
view in_bounce_buffer(view bounce_buffers, int box, view like);

/* By the transport's send_receive. The rank must have opened its two bounce buffers. */
void exchange_through_host(rank *r, stream s, const exchange *e);
void open_bounce_buffers(rank *r);
int64_t bounce_bytes(const backend *kind);

#endif
