#include "common/bench.h"

#include "common/ranks.h"
#include "common/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void require(bigeig_status status) {
    if (status != BIGEIG_SUCCESS)
        die("%s: %s", bigeig_status_name(status), bigeig_last_error(NULL));
}

static void set_number(bigeig_config *config, const char *name, int64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    require(bigeig_config_set(config, name, text));
}

static bool user_chose_method(void) {
    const char *method = getenv("BIGEIG_METHOD");
    return method && *method && !strcasestr(method, "auto");
}

/* Left to itself, the planner gives a small job to one device, and often to LAPACK or cuSOLVER. */
static bool needs_two_stage(const options *o) {
    return strstr(o->routine, "_2stage") || o->ngpu < 0 ||
           ((o->ngpu > 0 || o->model) && !user_chose_method());
}

static bigeig_context *create_context(const options *o) {
    bigeig_config *config;
    require(bigeig_config_create(&config));
    if (o->dev >= 0)
        set_number(config, "devices", o->dev);
    if (o->ngpu != 0)
        set_number(config, "max_devices", larger(o->ngpu, 1));
    if (needs_two_stage(o))
        require(bigeig_config_set(config, "method", "two-stage"));
    if (o->nb != 0)
        set_number(config, "block", o->nb);
    bigeig_context *ctx;
    bigeig_status status = create_on_ranks(&ctx, config, o->grid, o->block);
    bigeig_config_destroy(config);
    require(status);
    return ctx;
}

static int show_progress(void *user, bigeig_stage stage, double done) {
    bench *b = user;
    fprintf(stderr, "\r%% %3.0f%% %s\033[K", 100 * done, bigeig_stage_name(stage));
    b->progress_shown = true;
    return 0;
}

void bench_clear_progress(bench *b) {
    if (b->progress_shown)
        fputs("\r\033[K", stderr);
    b->progress_shown = false;
}

static double resident_bytes(void) {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file)
        return 0;
    if (fscanf(file, "%*d %ld", &pages) != 1)
        pages = 0;
    fclose(file);
    return (double)pages * (double)sysconf(_SC_PAGESIZE);
}

static double sum_over_ranks(double value) {
    add_over_ranks(&value, 1);
    return value;
}

static void print_grid(grid g) {
    printf("%% %d ranks, grid %dx%d, blocks %" PRId64 "x%" PRId64 "\n", rank_count(), g.rows.ranks,
           g.cols.ranks, g.rows.block, g.cols.block);
}

void bench_open(bench *b, const options *o, const char *columns) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    *b = (bench){.options = o, .resident_before = resident_bytes(), .columns = columns};
    b->ctx = create_context(o);
    b->devices = (int)sum_over_ranks(bigeig_device_count(b->ctx));
    b->on_gpus = largest_over_ranks(bigeig_device_gpu(b->ctx, 0)) >= 0;
    if (rank_index() == 0 && isatty(STDERR_FILENO))
        bigeig_set_progress(b->ctx, show_progress, b);
    printf("%% bigeig %s, testing_%s%s, matrix %s, seed %" PRIu32 "\n", bigeig_version(),
           routine_prefix, o->routine, o->matrix.name, o->matrix.seed);
    if (is_dealt(rank_grid()))
        print_grid(rank_grid());
    if (!b->on_gpus)
        puts("% No GPU is in use: bigeig runs on the CPU.");
}

int bench_close(bench *b) {
    bigeig_destroy(b->ctx);
    if (b->failures == 0)
        return EXIT_SUCCESS;
    printf("%% %" PRId64 " failed\n", b->failures);
    return EXIT_CHECK_FAILED;
}

static void explain_unmet_ngpu(const bench *b, const bigeig_plan *plan) {
    int64_t asked = b->options->ngpu;
    int present = b->devices;
    if (present < asked)
        printf("%% --ngpu %" PRId64 " is NOT met: %s only %d\n", asked,
               b->options->dev >= 0 ? "--dev gives" : "the machine and BIGEIG_DEVICES give",
               present);
    if (asked > 0 && plan->method == BIGEIG_METHOD_DIRECT)
        printf("%% --ngpu %" PRId64 " is NOT met: BIGEIG_METHOD=direct runs %s on one device, "
               "and not bigeig's algorithm; unset it\n",
               asked, b->on_gpus ? "cuSOLVER" : "LAPACK");
    else if (asked > 1 && plan->method == BIGEIG_METHOD_ONE_STAGE)
        printf("%% --ngpu %" PRId64 " is NOT met: BIGEIG_METHOD=one-stage runs on one device; "
               "unset it\n",
               asked);
    else if (plan->devices < smaller(asked, present))
        printf("%% --ngpu %" PRId64 " is NOT met: the plan leaves out %d; BIGEIG_LOG=1 shows it\n",
               asked, present - plan->devices);
}

void bench_show_devices(bench *b, const bigeig_plan *plan) {
    bool changed = plan->devices != b->shown_devices || plan->method != b->shown_method;
    if (changed && plan->devices > 0) { /* a bad argument has no plan */
        printf("%% using %d of %d devices", plan->devices, b->devices);
        if (plan->method != BIGEIG_METHOD_AUTO)
            printf(", method %s", bigeig_method_name(plan->method));
        putchar('\n');
        /* Under MPI, the first rank knows only its own, which come first. */
        for (int device = 0; device < smaller(plan->devices, bigeig_device_count(b->ctx));
             device++) {
            printf("%% device %d: %s", device, bigeig_device_name(b->ctx, device));
            if (bigeig_device_gpu(b->ctx, device) >= 0)
                printf(" (GPU %d)", bigeig_device_gpu(b->ctx, device));
            putchar('\n');
        }
        explain_unmet_ngpu(b, plan);
    }
    b->shown_devices = plan->devices;
    b->shown_method = plan->method;
    if (b->columns)
        puts(b->columns);
    b->columns = NULL;
}

void bench_end_row(bench *b, bool ok) {
    puts(ok ? "   ok" : "   failed");
    b->failures += !ok;
}

void bench_end_row_refused(bench *b, bigeig_status status) {
    bench_end_row(b, false);
    printf("%% %s: %s\n", bigeig_status_name(status), bigeig_last_error(b->ctx));
}

static void print_bytes(const char *label, uint64_t bytes) {
    bool large = bytes >> 30 != 0;
    printf("%s %.2f %s", label, (double)bytes * (large ? 0x1p-30 : 0x1p-20), large ? "GiB" : "MiB");
}

static double peak_resident_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * (double)usage.ru_maxrss;
}

void forget_peak_host_memory(void) {
    FILE *file = fopen("/proc/self/clear_refs", "w");
    if (file) {
        fputs("5", file);
        fclose(file);
    }
}

double bench_added_host_memory(const bench *b, size_t array_bytes) {
    return largest_over_ranks(peak_resident_bytes() - b->resident_before - (double)array_bytes);
}

void print_workers(const bigeig_plan *plan, double added_host_memory) {
    printf("%% workers %d; most host memory added by a rank %.0f MiB\n", plan->devices,
           added_host_memory * 0x1p-20);
}

static void print_memory(const bigeig_memory *memory) {
    print_bytes(":", memory->bytes);
    for (bigeig_purpose purpose = 0; bigeig_purpose_name(purpose); purpose++)
        if (memory->by_purpose[purpose] != 0) {
            printf("; ");
            print_bytes(bigeig_purpose_name(purpose), memory->by_purpose[purpose]);
        }
    putchar('\n');
}

void print_plan(const bigeig_plan *plan) {
    if (plan->band)
        printf("%% plan: band %" PRId64 ", block %" PRId64 ", leaf %" PRId64 ", slab %" PRId64
               ", rounds %" PRId64 ", turns %" PRId64 ", interior %" PRId64 "\n",
               plan->band, plan->block, plan->leaf, plan->slab, plan->rounds, plan->turns,
               plan->interior);
    for (int device = 0; device < smaller(plan->devices, BIGEIG_MAX_DEVICES); device++) {
        printf("%% plan for device %d", device);
        print_memory(&plan->device[device]);
    }
    printf("%% plan for the host");
    print_memory(&plan->host);
}

void print_stage_times(const bigeig_context *ctx) {
    if (bigeig_last_rebuilt(ctx))
        printf("%% vectors rebuilt from samples: %" PRId64 "\n", bigeig_last_rebuilt(ctx));
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++)
        if (bigeig_stage_seconds(ctx, stage) > 0)
            printf("%% stage %10.4f s  %s\n", bigeig_stage_seconds(ctx, stage),
                   bigeig_stage_name(stage));
}

void print_peak_host_memory(void) {
    print_bytes("% peak resident host memory:",
                (uint64_t)largest_over_ranks(peak_resident_bytes()));
    putchar('\n');
}
