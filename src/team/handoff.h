/* An exchange is a list of steps, in each of which a rank sends at most one view and receives at
 * most one. Every collective is made of exchanges, so a new route for data needs no new algorithm.
 */
#ifndef BIGEIG_TEAM_HANDOFF_H
#define BIGEIG_TEAM_HANDOFF_H

#include "device/view.h"

enum { NOBODY = -1 };

/* Consecutive ranks, such as those of a node. */
typedef struct {
    int first, count;
} rank_range;

/* Of so many `ranks`, cut into ranges of `size` and a shorter rest, the range with this one. */
static inline rank_range range_around(int index, int size, int ranks) {
    const int first = index / size * size;
    return (rank_range){first, (int)min64(size, ranks - first)};
}

static inline bool is_among(rank_range range, int index) {
    return index >= range.first && index < range.first + range.count;
}

/* If rank a's `to` is b, then in the same step b's `from` is a, and the two views have one shape.
 */
typedef struct {
    int to, from;
    view sent, received;
} handoff;

typedef struct exchange exchange;
struct exchange {
    handoff (*step)(const exchange *e, int index, int step); /* rank `index`'s part */
    int ranks, steps;
    int first; /* the pattern's own parameter */
    view data, dealt;
    view term;        /* unless this is empty, what arrives lands here and is added to `received` */
    rank_range among; /* for a pattern that leaves the other ranks out */
};

#endif
