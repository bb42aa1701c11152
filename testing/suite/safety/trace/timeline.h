/* The time of a solve on many devices, from its real schedule. Each rank is traced by itself, and
 * leaves a script of its work. The scripts are then played together, with a clock for each stream:
 * so whatever the schedule makes serial, repeats on every device or overlaps is so here too. */
#ifndef BIGEIG_TESTS_TIMELINE_H
#define BIGEIG_TESTS_TIMELINE_H

#include "plan/traffic.h"
#include "safety/trace/tracer.h"

/* Of single operations on one card. */
typedef struct {
    double seconds_per_flop[STAGE_COUNT];
    double seconds_per_host_byte[2]; /* loaded and stored by one device, while all are copying */
    double panel_seconds;            /* a panel's factorization is bound by latency */
    double sweep_seconds;            /* of each sweep that an operation of the chase has steps of */
    double panel_row_seconds;        /* of the thin products around it, which every rank repeats */
    double block_seconds[STAGE_COUNT]; /* of the work on B's diagonal blocks, for each row */
} costs;

typedef struct {
    double seconds;                    /* when the last rank finished */
    double stage_seconds[STAGE_COUNT]; /* of rank 0, waiting included */
} timing;

timing play_solve(const plan *p, const hardware *h, const costs *prices);

#endif
