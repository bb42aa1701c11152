/* How ranks pass matrix data to each other. Every rank of the job makes the same calls in the same
 * order, each with its own view of the same shape. */
#ifndef BIGEIG_TEAM_COLLECTIVES_H
#define BIGEIG_TEAM_COLLECTIVES_H

#include "team/exchange.h"

/* Over slow links, what has so many entries is broadcast or summed in parts of at least `least`.
 * If that is 0, it goes whole. */
static inline int64_t part_count(int64_t entries, int64_t least) {
    return least ? clamp64(entries / least, 1, 4) : 1;
}

void broadcast(rank *r, stream s, int root, view data);

/* Broadcasts `source`, which only the root has, into the others' `buffer`. If it is spilled, the
 * root copies it to its own as well. Returns where it is. */
view broadcast_from(rank *r, stream s, int root, view source, bool spilled, view buffer);

/* Each rank sends to the next in a ring. Here the views differ from rank to rank, and may be empty.
 */
void pass_on(rank *r, view sent, view received);

/* One of so many even parts of a matrix's rows. */
view row_slice(view data, int count, int index);

/* Each rank of a range gets its row_slice of the root's `whole`, or gives it. The root is in the
 * range. The other ranks make the call too, and their views are ignored. */
void scatter_rows(rank *r, rank_range among, int root, view whole, view slice);
void gather_rows(rank *r, rank_range among, int root, view slice, view whole);

/* The ranks hold even parts of a matrix's columns, `own`. Each gets `height` of its rows instead,
 * or as many as are left. */
void all_to_all(rank *r, view own, int64_t height, view rows);

/* Entries of scratch that a sum over such data needs. */
int64_t sum_scratch_entries(int64_t rows, int64_t cols, int ranks);

/* Each rank's own slice becomes the sum over all ranks, added in a fixed order. The other
 * slices may change. */
void sum_slices(rank *r, view data, view scratch);

/* Every rank gets the whole sum, with the same bits. */
void sum_all(rank *r, view data, view scratch);

/* The same on the transfer stream. Each follows the work queued before it starts, and runs beside
 * the work queued until they are finished, which must leave their views alone. */
void start_broadcast(rank *r, int root, view data);
void start_sum(rank *r, view data, view scratch);
void finish_collectives(rank *r);

/* Look-ahead: runs `use` on pieces 0 to count - 1, while `fetch` brings the next piece into the
 * other of two slots on the transfer stream. */
typedef void look_ahead_step(rank *r, void *context, int64_t piece, int slot);
void with_look_ahead(rank *r, int64_t count, look_ahead_step *fetch, look_ahead_step *use,
                     void *context);

#endif
