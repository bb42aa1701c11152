/* The model of a solve's time, on any number of devices. It follows the schedule of src/eig. */
#ifndef BIGEIG_PLAN_ESTIMATE_H
#define BIGEIG_PLAN_ESTIMATE_H

#include "plan/plan.h"
#include "plan/traffic.h"

/* The time of loading or storing the caller's arrays, over that on one device. */
double transfer_part(const plan *p, const hardware *h);

/* Seconds, for n > 0. */
double estimate_stage(const plan *p, const hardware *h, bigeig_stage stage);
double estimate_solve(const plan *p, const hardware *h);

/* Each stage's fraction of that, for progress reports. */
void estimate_fractions(const plan *p, double *by_stage);

#endif
