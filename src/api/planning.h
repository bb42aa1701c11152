/* Planning on a context's own devices, or for cards that are not present. */
#ifndef BIGEIG_API_PLANNING_H
#define BIGEIG_API_PLANNING_H

#include "api/context.h"
#include "matvec/resident.h"
#include "plan/planner.h"

/* Each plans on the devices as they are now, and leaves the decision on every process. */
void plan_solve(bigeig_context *ctx, const solve_request *asked, decision *made);
void plan_resident(bigeig_context *ctx, const resident_shape *shape, decision *made);

/* Starts NCCL if a job on these ranks is the first to need it. True if it tried, and the call has
 * not failed. */
bool start_network(bigeig_context *ctx, const rank_map *ranks);

job check_job(failure *f, const bigeig_job *given, bool *resident);
resident_shape check_resident(failure *f, preferences prefs, const backend *kind, element type,
                              char letter, int64_t m, int64_t n);

#endif
