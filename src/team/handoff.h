/* An exchange is a list of steps, in each of which a rank sends at most one view and receives at
 * most one. Every collective is made of exchanges, so a new route for data needs no new algorithm.
 */
#ifndef BIGEIG_TEAM_HANDOFF_H
#define BIGEIG_TEAM_HANDOFF_H

#include "device/groups.h"
#include "device/view.h"

enum { NOBODY = -1 };

/* If rank a's `to` is b, then in the same step b's `from` is a, and the two views have one shape.
 */
typedef struct {
    int to, from;
    view sent, received;
} handoff;

typedef struct exchange exchange;
struct exchange {
    handoff (*step)(const exchange *e, int place, int step); /* it names ranks by their places */
    rank_group among;
    int steps;
    int first, second; /* the pattern's own parameters */
    view data, dealt;
    view term; /* unless this is empty, what arrives lands here and is added to `received` */
};

/* Rank `index`'s part. */
static inline handoff step_of(const exchange *e, int index, int step) {
    handoff h = e->step(e, place_in(e->among, index), step);
    h.to = h.to == NOBODY ? NOBODY : member_at(e->among, index, h.to);
    h.from = h.from == NOBODY ? NOBODY : member_at(e->among, index, h.from);
    return h;
}

#endif
