#include "eig/model.h"

#include <inttypes.h>
#include <stdio.h>

static void compare_collective(bench *b, const char *name, char kind, int64_t bytes) {
    double seconds = 0, model = 0;
    bigeig_status status = bigeig_check_collective(b->ctx, kind, bytes, &seconds, &model);
    printf("%% %-10s %9" PRId64, name, bytes >> 10);
    if (status != BIGEIG_SUCCESS) {
        bench_end_row_refused(b, status);
        return;
    }
    printf(" %12.1f %12.1f %10.3f %10.3f", 1e6 * seconds, 1e6 * model,
           1e-9 * (double)bytes / seconds, 1e-9 * (double)bytes / model);
    bench_end_row(b, true);
}

void compare_collectives(bench *b) {
    if (b->devices < 2) {
        puts("% One device has no collectives to time.");
        return;
    }
    const int64_t sizes[] = {8 << 10, b->on_gpus ? 64 << 20 : 4 << 20};
    printf("%% collectives among %d devices\n", b->devices);
    puts("%                  KiB    time (us)   model (us)       GB/s model GB/s");
    for (int i = 0; i < 2; i++) {
        compare_collective(b, "broadcast", 'B', sizes[i]);
        compare_collective(b, "sum", 'S', sizes[i]);
    }
}

void compare_solve(const bigeig_plan *plan, double seconds) {
    printf("%% solve on %d devices: %.3f s; ", plan->devices, seconds);
    if (plan->seconds > 0)
        printf("model %.3f s; ratio %.2f\n", plan->seconds, seconds / plan->seconds);
    else
        puts("there is no model for cpu devices");
}
