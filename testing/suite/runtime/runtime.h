/* What the solver stands on: collectives, staging, and the strict back end's own checks. */
#ifndef BIGEIG_TESTS_RUNTIME_H
#define BIGEIG_TESTS_RUNTIME_H

#include "support/reference.h"
#include "support/rig.h"

/* Device memory for the length of a job. A rank may ask once. */
static inline arena job_memory(rank *r, int64_t bytes) {
    const arena memory = arena_on(device_allocate(r->device, bytes), bytes);
    r->scratch = memory.memory;
    return memory;
}

void broadcasts(void);
void passing_on(void);
void rows_and_columns(void);
void sums(void);
void agreements(void);
void pieces_fetched_ahead(void);
void staged_round_trips(void);
void strict_rejects_stray_memory(void);
void strict_rejects_large_factors(void);
void strict_delays_work(void);
void misshapen_operands(void);

#endif
