/* What the stages of a solve cost one card, from host array to host array. */
#ifndef BIGEIG_PLAN_COSTS_H
#define BIGEIG_PLAN_COSTS_H

#include "plan/plan.h"

/* Seconds on one card. */
typedef struct {
    double divided; /* work that several devices share */
    double serial;  /* work that one does for all, or that each repeats */
    double latency; /* serial too, and no shorter on a larger card */
    double spill;   /* traffic with spill memory */
    double again;   /* chasing again, which the devices share */
} stage_cost;

/* For n > 0. A stage that the plan does not have costs nothing. If the plan has samples, every
 * vector is taken to be rebuilt. Every panel is taken to be well-conditioned. */
stage_cost cost_of_stage(const plan *p, bigeig_stage stage);

/* On a grid of several rows, the thin products take so many times as long for each row: V and its
 * product with T are each formed twice, and so is A V. */
#define THIN_WORK_ON_GRID 1.3

/* The number of samples that an even spectrum takes, over n. */
double sample_share(const plan *p);

static inline bool applies_sweeps(bigeig_stage stage) {
    return stage == BIGEIG_STAGE_CHASE_VECTORS || stage == BIGEIG_STAGE_SAMPLES;
}

/* Whether a stage works on one slab of columns at a time, on each device. */
static inline bool is_back_pass(bigeig_stage stage) {
    return (stage >= BIGEIG_STAGE_TREE_VECTORS && stage <= BIGEIG_STAGE_FACTOR_VECTORS) ||
           stage == BIGEIG_STAGE_SAMPLES || stage == BIGEIG_STAGE_REBUILD;
}

/* How often it does so. */
double passes_of(const plan *p, bigeig_stage stage);

#endif
