/* --model: this machine's times beside those that the planner assumes. */
#ifndef TESTING_MODEL_H
#define TESTING_MODEL_H

#include "common/bench.h"

/* A table of a small and a large broadcast and sum. One that fails counts as a failed row. */
void compare_collectives(bench *b);

/* A comment after a solve's row. */
void compare_solve(const bigeig_plan *plan, double seconds);

#endif
