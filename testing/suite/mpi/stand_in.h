/* NCCL's place is taken, on cpu devices, by a network in shared memory. As with NCCL, a worker
 * whose peer never comes, to the start or to a transfer, waits until it is aborted. On the GPU the
 * real one is used, and can be given the same flaws. The program must be linked with --wrap for
 * find_nccl. */
#ifndef BIGEIG_TESTS_STAND_IN_H
#define BIGEIG_TESTS_STAND_IN_H

#include "mpi/grids.h"

typedef enum {
    FLAWLESS,
    ABSENT,
    FAILS_TO_PREPARE,
    FAILS_TO_JOIN,
    NEVER_JOINS,     /* and reports no error */
    DROPS_TRANSFERS, /* likewise */
    DAMAGES_DATA,    /* not on the GPU */
    FLAWS
} flaw;

/* Each rank has its own, which context_over_nccl clears. */
extern struct stand_in {
    _Atomic flaw flaw;
    atomic_bool card_is_lost, link_is_down; /* the second until it starts again */
    atomic_uint lag; /* microseconds that the card takes before its next transfer */
    atomic_int joins, aborts, collectives;
} stand_in;

/* context_on_ranks for all ranks, with at most one worker on each, and on a grid if they form one.
 * One at a time. */
bigeig_context *context_over_nccl(rig r, transport_choice prefs);

#endif
