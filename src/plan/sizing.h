/* The sizes of one way to run a job. */
#ifndef BIGEIG_PLAN_SIZING_H
#define BIGEIG_PLAN_SIZING_H

#include "plan/machine.h"
#include "plan/traffic.h"

/* The plan with the narrowest slabs, and no samples. */
plan least_plan(job j, preferences prefs, const machine *m, bigeig_method method, int ranks);

/* The same with a wide band, if the cards gain by that and the user has left the choice. */
plan with_emulation(plan least, preferences prefs, const machine *m);

/* The least width to which the planner may narrow a plan's block columns. */
int64_t narrowest_block(const plan *p, preferences prefs, const machine *m);

/* The plan with block columns of that width. */
plan with_narrowest_blocks(plan p, preferences prefs, const machine *m);

/* The plan with block columns of twice the usual width, if that could pay. */
plan with_widened_blocks(plan p, preferences prefs, const machine *m);

demand demand_of_solve(const plan *p);

/* Whether the devices hold their parts. */
bool plan_fits(const plan *p, const machine *m);

/* Of a plan that fits. */
void widen_slabs(plan *p, const machine *m);

/* Sets the parts of collectives and the tails of slabs, where the estimate gains by them, and
 * early_gram where it fits. */
void choose_overlap(plan *p, preferences prefs, const machine *m);

/* The estimate. It takes cpu devices and absent cards for H100s. */
double seconds_on(const plan *p, const machine *m);

/* What the estimate takes the machine to be, for a job on so many of its devices. */
hardware hardware_of(const machine *m, int ranks);

/* The same plan on a grid, if its GPUs form one. */
plan with_grid(plan p, const machine *m);

/* The same plan with samples, unless they are ruled out or could not pay. */
plan with_samples(plan p, preferences prefs);

#endif
