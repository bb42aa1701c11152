/* One solve on one device and on several: cards if there are so many, and otherwise partitions of
 * the first. Efficiency compares each time with what the devices' dgemm rates would allow. */
#include "api/creation.h"
#include "pacer.h"
#include "partitions.h"
#include "report.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: bench_scaling ORDER [COUNT[@RATE]]...\n"
    "  Solves a random matrix, with vectors, on one device and on each COUNT of devices.\n"
    "  RATE holds the copies between them to so many GB/s. Example: bench_scaling 46336 2 4@25 8";

static const backend *original;

_Noreturn static void give_up(const char *why, int status) {
    fprintf(stderr, "%s\n", why);
    exit(status);
}

static void run_watched(device *d, stream s, const operation *op) {
    (op->code == OP_COPY ? run_paced : run_timed)(original, d, s, op);
}

static bigeig_context *open_for(trial *t) {
    static backend watched;
    failure *f = thread_failure();
    settings chosen;
    resolve_settings(NULL, false, &chosen, f);
    find_gpus(&chosen.devices, f);
    const bool gpu = chosen.devices.gpus[0] >= 0, split = gpu && chosen.devices.count < t->devices;
    t->kind = !gpu ? "cpu" : split ? "partitions" : "cards";
    for (int i = 0; i < t->devices && (split || !gpu); i++)
        chosen.devices.gpus[i] = chosen.devices.gpus[0];
    chosen.devices.count = t->devices;
    chosen.prefs.method = BIGEIG_METHOD_TWO_STAGE;
    chosen.prefs.unprobed = false;
    chosen.prefs.unsampled = true; /* the same flops on any number of devices */
    chosen.prefs.block =
        chosen.prefs.block || !gpu ? chosen.prefs.block : 512; /* one card would take wider ones */
    original = gpu ? &cuda_backend : &host_backend;
    bigeig_context *ctx = NULL;
    if (failed(f) || open_context(&ctx, &chosen, original))
        give_up(f->message, EXIT_FAILURE);
    if (split)
        t->share = partition_card(&ctx->team);
    watched = *original;
    watched.run = run_watched;
    for (int i = 0; i < t->devices; i++)
        ctx->team.devices[i].backend = &watched;
    return ctx;
}

static void fill_randomly(view a) {
#pragma omp parallel for
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            ((double *)a.data)[i + j * a.ld] =
                0x1p-52 * (double)(scrambled(i + j * a.rows) >> 11) - 1;
}

typedef struct {
    trial *trial;
    view factor; /* random, since a card runs faster on zeros */
} rate_call;

/* All devices multiply until all have done so for a while, since idle ones speed up the rest. */
static void measure_rate(rank *r, void *argument) {
    const rate_call *call = argument;
    device *d = r->device;
    const int64_t n = call->factor.rows, bytes = 2 * view_bytes(call->factor);
    r->scratch = view_of(device_allocate(d, bytes), ELEMENT_D, n, 2 * n, n);
    const view a = view_cols(r->scratch, 0, n), c = view_cols(r->scratch, n, n);
    upload(r, a, call->factor);
    for (int timed = 0; timed < 2 && team_barrier(r); timed++) {
        const double start = seconds_now();
        double products = 0;
        do {
            gemm(d, 'N', 'N', 1, a, a, 0, c);
            d->backend->drain(d);
            products++;
        } while (seconds_now() - start < (d->backend->is_gpu ? 1 : 0.02));
        call->trial->flops[r->index] = 2 * pow((double)n, 3) * products / (seconds_now() - start);
    }
}

/* A sum of one entry for each device is all latency. It goes on the transfer stream, as a solve's
 * do, where the stopwatch adds nothing to it. */
static void measure_step(rank *r, void *argument) {
    enum { SUMS = 200 };
    trial *t = argument;
    const int64_t n = t->devices, entries = n + sum_scratch_entries(1, n, t->devices);
    r->scratch = view_of(device_allocate(r->device, 8 * entries), ELEMENT_D, entries, 1, entries);
    zero(r->device, r->scratch);
    team_barrier(r);
    const double start = seconds_now();
    for (int i = 0; i < SUMS; i++) {
        sum_among(r, start_collectives(r), all_ranks(r),
                  view_of(r->scratch.data, ELEMENT_D, 1, n, 1),
                  view_rows(r->scratch, n, entries - n));
        finish_collectives(r);
    }
    r->device->backend->drain(r->device);
    if (r->index == 0)
        t->step_seconds = (seconds_now() - start) / SUMS / (2.0 * (t->devices - 1));
}

static void note_times(trial *t, const bigeig_context *ctx) {
    for (int i = 0; i < t->devices; i++) {
        t->busy[i] = take_busy_time(&ctx->team.devices[i]);
        memcpy(t->spent[i], ctx->team.ranks[i].stage_seconds, sizeof t->spent[i]);
    }
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++)
        t->stage_seconds[stage] = bigeig_stage_seconds(ctx, stage);
}

/* The library's probe checks the answer. The first solve loads the kernels. */
static void run_trial(trial *t, view a, double *w) {
    bigeig_context *ctx = open_for(t);
    const int64_t n = a.rows, small = min64(n, 6144);
    fill_randomly(a);
    bigeig_status status = bigeig_dsyevd(ctx, 'V', 'L', small, (double *)a.data, a.ld, w);
    if (!status && !(status = begin_call(ctx))) {
        team_run(&ctx->team, t->devices, measure_rate,
                 &(rate_call){t, view_part(a, 0, 0, small, small)});
        if (t->devices > 1)
            team_run(&ctx->team, t->devices, measure_step, t);
        status = end_call(ctx);
    }
    fill_randomly(a);
    note_times(t, ctx); /* to start them anew */
    start_pacer(&ctx->team, t->link_rate);
    const double start = seconds_now();
    if (status || bigeig_dsyevd(ctx, 'V', 'L', n, (double *)a.data, a.ld, w))
        give_up(bigeig_last_error(ctx), EXIT_FAILURE);
    t->seconds = seconds_now() - start;
    stop_pacer();
    if (ctx->last_solve.report.devices != t->devices)
        give_up("the plan leaves out a device that has too little memory", EXIT_FAILURE);
    note_times(t, ctx);
    t->plan = ctx->last_solve.plan;
    bigeig_destroy(ctx);
    end_partitions();
}

static trial parse_trial(const char *text) {
    char *rest = NULL;
    const long devices = strtol(text, &rest, 10);
    const double rate = *rest == '@' ? 1e9 * strtod(rest + 1, &rest) : INFINITY;
    if (*rest || devices < 2 || devices > BIGEIG_MAX_DEVICES || !(rate > 0))
        give_up(usage, 2);
    return (trial){(int)devices, .link_rate = rate};
}

int main(int argc, char **argv) {
    char *rest = NULL;
    const int64_t n = argc > 1 ? strtol(argv[1], &rest, 10) : 0;
    if (n < 1 || n > BIGEIG_MAX_ORDER || *rest)
        give_up(usage, 2);
    for (int i = 2; i < argc; i++)
        parse_trial(argv[i]);
    /* With the usual 8 queues, streams of different partitions would wait for one another. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
    double *memory = malloc((size_t)(n * (n + 1)) * sizeof(double));
    if (!memory)
        give_up("no host memory for the matrix", EXIT_FAILURE);
    const view a = view_of(memory + n, ELEMENT_D, n, n, n);
    trial alone = {1, .link_rate = INFINITY};
    run_trial(&alone, a, memory);
    report(&alone, &alone);
    for (int i = 2; i < argc; i++) {
        trial t = parse_trial(argv[i]);
        run_trial(&t, a, memory);
        report(&t, &alone);
    }
    free(memory);
    return EXIT_SUCCESS;
}
