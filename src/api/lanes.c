#include "api/lanes.h"

#include "api/creation.h"

#include <sched.h>
#include <string.h>

/* With more, the threads only wait for each other in CUDA's driver. */
enum { MOST_LANES = 8 };

/* Opening the lanes takes as long as solving problems with about so many rows in all. */
enum { LEAST_ROWS = 8192 };

/* The one-stage kernel takes half of the card or more, and leaves other lanes no room. The
 * two-stage method fills the card by itself for the largest matrices. */
enum { LAST_ONE_STAGE = 640, LAST_ORDER = 16384 };

/* For its handles of cuBLAS and cuSOLVER. */
enum { LANE_OVERHEAD_BYTES = 128 << 20 };

/* A lane's thread spins while it waits, so it needs a core. */
int lanes_wanted(const bigeig_context *ctx, int64_t n, int64_t problems) {
    const team *t = &ctx->team;
    if (ctx->settings.prefs.lanes)
        return ctx->settings.prefs.lanes;
    cpu_set_t cores;
    if (!t->kind->is_gpu || n > LAST_ORDER || problems <= t->size || n * problems < LEAST_ROWS ||
        sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return (int)clamp64(min64(CPU_COUNT(&cores), BIGEIG_MAX_DEVICES) / t->size, 1,
                        max64(MOST_LANES / t->devices->sharers, 1));
}

preferences lane_preferences(const bigeig_context *ctx, int64_t n) {
    preferences prefs = ctx->settings.prefs;
    if (prefs.method == BIGEIG_METHOD_AUTO && n > LAST_ONE_STAGE)
        prefs.method = BIGEIG_METHOD_TWO_STAGE;
    return prefs;
}

int lanes_that_fit(const bigeig_context *ctx, int wanted, int64_t available, int64_t bytes) {
    int64_t kept = 0; /* a plan counts it as free, but a lane cannot free it */
    for (int i = 0; i < ctx->team.size; i++)
        kept = max64(kept, ctx->team.devices[i].idle_bytes);
    const int64_t overhead = ctx->team.kind->is_gpu ? (int64_t)wanted * LANE_OVERHEAD_BYTES : 0;
    return (int)clamp64((available - kept - overhead) / bytes, 1, wanted);
}

bigeig_context *begin_lanes(bigeig_context *ctx, int each) {
    const team *t = &ctx->team;
    if (bigeig_device_count(ctx->lanes) != each * t->size) {
        settings s = {.devices.count = each * t->size, .trusted_links = true}; /* none is used */
        for (int i = 0; i < s.devices.count; i++)
            s.devices.gpus[i] = t->devices[i % t->size].gpu;
        memcpy(s.blas, ctx->settings.blas, sizeof s.blas);
        close_lanes(ctx);
        open_context(&ctx->lanes, &s, t->kind);
    }
    if (!ctx->lanes || begin_call(ctx->lanes))
        return NULL;
    ctx->lanes->team.verify = t->verify;
    bigeig_set_stream(ctx->lanes, ctx->callers_stream);
    return ctx->lanes;
}

void end_lanes(bigeig_context *ctx) {
    team *t = &ctx->team;
    const team *lanes = &ctx->lanes->team;
    for (int i = 0; i < t->size; i++) {
        int64_t peak = t->devices[i].held;
        for (int lane = i; lane < lanes->size; lane += t->size)
            peak += lanes->devices[lane].peak;
        t->devices[i].peak = max64(t->devices[i].peak, peak);
    }
    if (failed(&lanes->failure))
        fail(&t->failure, lanes->failure.status, "%s", lanes->failure.message);
    ctx->outcome.wrote_output = ctx->outcome.wrote_output || ctx->lanes->outcome.wrote_output;
    end_call(ctx->lanes);
}
