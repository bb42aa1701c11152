/* Planning and running one problem whose arguments have been checked. */
#ifndef BIGEIG_API_SOLVING_H
#define BIGEIG_API_SOLVING_H

#include "api/context.h"

/* Into the context's last_solve. */
void plan_problem(bigeig_context *ctx, const problem *p, preferences prefs);

/* By that plan. If the direct method's answer is refused, it plans and solves again by the
 * two-stage method, and returns true. Over MPI, every process is left with the results. */
bool solve_as_planned(bigeig_context *ctx, const problem *p);

/* Fails the call if the range held more eigenvalues than the `limit` on vectors, which is named. */
void refuse_truncation(failure *f, const problem *p, int64_t found, const char *limit);

#endif
