/* What one solve of the benchmark gave, and how that is printed. */
#ifndef BIGEIG_SCALING_REPORT_H
#define BIGEIG_SCALING_REPORT_H

#include "plan/plan.h"
#include "stopwatch.h"

typedef struct {
    int devices;
    double link_rate;
    /* Results */
    const char *kind;
    double share; /* of the card's multiprocessors in each partition, or 0 */
    plan plan;
    double flops[BIGEIG_MAX_DEVICES], step_seconds;
    double seconds, stage_seconds[STAGE_COUNT], spent[BIGEIG_MAX_DEVICES][STAGE_COUNT];
    busy_time busy[BIGEIG_MAX_DEVICES];
} trial;

/* `alone` is the same solve on one device. */
void report(const trial *t, const trial *alone);

#endif
