/* The model of a solve's time, on any number of devices. It follows the schedule of src/eig. */
#ifndef BIGEIG_PLAN_ESTIMATE_H
#define BIGEIG_PLAN_ESTIMATE_H

#include "plan/plan.h"

typedef struct {
    double bytes_per_second; /* each way, for each device */
    double step_seconds;     /* of each step of a collective, with its barriers */
} link_speed;

/* The rates are assumed. A step within a node is as measured between partitions of one card. */
extern const link_speed pcie_link, nvlink_link, network_link;

typedef struct {
    double speed;      /* of a device's arithmetic, with an H100 as 1 */
    link_speed link;   /* within a node; the network joins the nodes */
    int per_node;      /* devices */
    bool block_cyclic; /* the caller's matrices are spread over MPI processes */
} hardware;

/* What the planner takes any node to be. */
static inline hardware h100s_on_pcie(int per_node) {
    return (hardware){1, pcie_link, per_node, false};
}

/* Seconds, for n > 0. */
double estimate_stage(const plan *p, const hardware *h, bigeig_stage stage);
double estimate_solve(const plan *p, const hardware *h);

/* Each stage's fraction of that, for progress reports. */
void estimate_fractions(const plan *p, double *by_stage);

#endif
