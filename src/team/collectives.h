/* How ranks pass matrix data to each other. Every rank of the job makes the same calls in the same
 * order. The views of one group have one shape, and may be empty. */
#ifndef BIGEIG_TEAM_COLLECTIVES_H
#define BIGEIG_TEAM_COLLECTIVES_H

#include "team/exchange.h"

/* Over slow links, what has so many entries is broadcast or summed in parts of at least `least`.
 * If that is 0, it goes whole. */
static inline int64_t part_count(int64_t entries, int64_t least) {
    return least ? clamp64(entries / least, 1, 4) : 1;
}

void broadcast(rank *r, stream s, int root, view data);

/* In each group, from the rank that has the place `root`. */
void broadcast_among(rank *r, stream s, rank_group among, int root, view data);

/* Broadcasts `source`, which only the root has, into the others' `buffer`. If it is spilled, the
 * root copies it to its own as well. Returns where it is. */
view broadcast_from(rank *r, stream s, int root, view source, bool spilled, view buffer);

/* Each rank has its own peers and shapes, and no peer where a view is empty. Unless `term` is
 * empty, what arrives lands there and is added. */
void pass_on(rank *r, stream s, handoff h, view term);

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
void sum_among(rank *r, stream s, rank_group among, view data, view scratch);

/* Returns a stream for collectives. They follow the work queued before they start, and run beside
 * the work queued until they are finished, which must leave their views alone. */
stream start_collectives(rank *r);
void finish_collectives(rank *r);

/* Look-ahead: runs `use` on pieces 0 to count - 1, while `fetch` brings the next piece into the
 * other of two slots on the transfer stream. */
typedef void look_ahead_step(rank *r, void *context, int64_t piece, int slot);
void with_look_ahead(rank *r, int64_t count, look_ahead_step *fetch, look_ahead_step *use,
                     void *context);

#endif
