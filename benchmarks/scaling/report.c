#include "report.h"

#include "plan/estimate.h"

#include <math.h>
#include <stdio.h>

static double sum_of(const double *values, int count) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    return total;
}

/* The model takes the lone device for an H100, and a link with no hold for NVLink. cuBLAS loses
 * more in a partition than the multiprocessors that it lacks, and bigeig's own kernels do not. */
static double modelled(const trial *t, const trial *alone, bigeig_stage stage) {
    const double of_library = sum_of(t->flops, t->devices) / t->devices / alone->flops[0],
                 of_kernels = t->share > 0 ? t->share : of_library,
                 speed = stage == BIGEIG_STAGE_BAND_VECTORS ? of_library
                         : stage == BIGEIG_STAGE_BAND       ? (of_library + of_kernels) / 2
                                                            : of_kernels;
    const link_speed link = {fmin(t->link_rate, nvlink_link.bytes_per_second), t->step_seconds};
    return estimate_stage(&t->plan, &(hardware){speed, link, .per_node = t->devices}, stage);
}

static void print_stages(const trial *t, const trial *alone) {
    printf("  %-14s %8s %8s   idle on each device\n", "stage", "seconds", "model");
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++) {
        if (t->stage_seconds[stage] == 0)
            continue;
        printf("  %-14s %8.3f %8.3f  ", bigeig_stage_name(stage), t->stage_seconds[stage],
               modelled(t, alone, stage));
        for (int i = 0; i < t->devices; i++)
            printf(" %6.3f", t->spent[i][stage] - sum_of(t->busy[i].seconds[stage], OP_COUNT));
        putchar('\n');
    }
}

static void print_operations(const trial *t) {
    printf("  operations that take device 0 over 0.2%% of the time\n");
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++)
        for (opcode code = 0; code < OP_COUNT; code++)
            if (t->busy[0].seconds[stage][code] > 0.002 * t->seconds)
                printf("  %8.3f  %s: %s\n", t->busy[0].seconds[stage][code],
                       bigeig_stage_name(stage), operation_name(code));
}

void report(const trial *t, const trial *alone) {
    const double flops = sum_of(t->flops, t->devices), gain = flops / alone->flops[0];
    double model = 0;
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++)
        model += modelled(t, alone, stage);
    printf("%d (%s), links at %g GB/s: %.3f s, dgemm %.3g TFLOP/s in all, efficiency %.1f%%\n",
           t->devices, t->kind, t->link_rate / 1e9, t->seconds, flops / 1e12,
           100 * alone->seconds / (t->seconds * gain));
    printf("  model: %.3f s, with the measured %.1f us for a step of a collective\n", model,
           1e6 * t->step_seconds);
    print_stages(t, alone);
    print_operations(t);
    fflush(stdout);
}
