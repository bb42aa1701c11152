#include "api/context.h"

#include "api/arguments.h"
#include "device/host/memory.h"
#include "processes/jobs.h"
#include "team/links.h"
#include "team/progress.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

bigeig_status begin_call(bigeig_context *ctx) {
    if (!ctx || pthread_mutex_trylock(&ctx->in_use) != 0) {
        failure_clear(thread_failure());
        return ctx ? fail(thread_failure(), BIGEIG_ERROR_BUSY,
                          "another call is using this context; give each thread its own")
                   : fail(thread_failure(), BIGEIG_ERROR_ARGUMENT, "the context or matrix is NULL");
    }
    team *t = &ctx->team;
    failure_clear(&t->failure);
    ctx->outcome = (outcome){0};
    reset_progress(t);
    for (int i = 0; i < t->size; i++)
        t->devices[i].peak = t->devices[i].held;
    if (ctx->process == getpid())
        return BIGEIG_SUCCESS;
    fail(&t->failure, BIGEIG_ERROR_ARGUMENT, "the context was created before a fork%s",
         t->kind->is_gpu ? ", and a forked child cannot use CUDA; start the process with "
                           "exec or spawn, or fork before creating any context"
                         : "; create one in this process");
    return end_call(ctx);
}

bigeig_status end_call(bigeig_context *ctx) {
    failure *f = failure_of(ctx);
    const bigeig_status status = f->status;
    if (status != BIGEIG_SUCCESS && status != BIGEIG_ERROR_TRUNCATED && ctx->outcome.wrote_output)
        failure_append(f, "; writing had begun, so the output is partly overwritten");
    const bool logs = ctx->team.log && is_speaker(ctx);
    if (status == BIGEIG_ERROR_NOT_POSITIVE_DEFINITE && logs)
        fprintf(stderr, "bigeig: %s\n", f->message); /* it begins with the status's name */
    else if (status != BIGEIG_SUCCESS && logs)
        fprintf(stderr, "bigeig: %s: %s\n", bigeig_status_name(status), f->message);
    pthread_mutex_unlock(&ctx->in_use);
    return status;
}

bool agree_on_call(bigeig_context *ctx, const terms *t) {
    return ctx->cluster ? agree_on(ctx->cluster->net, failure_of(ctx), t)
                        : !failed(failure_of(ctx));
}

/* The bits of times, which are not negative, order as they do. */
static void merge_outcomes(bigeig_context *ctx, const rank_map *ranks) {
    const network *net = ctx->cluster->net;
    outcome *mine = &ctx->outcome;
    double *seconds = ctx->team.leader->stage_seconds;
    struct {
        int64_t found, minor, ended_in_library, wrote_output;
        double seconds[STAGE_COUNT];
    } all = {mine->found, mine->minor, mine->ended_in_library, mine->wrote_output, {0}};
    if (ctx->cluster->addresses[ranks->workers[0]].process == net->index)
        memcpy(all.seconds, seconds, sizeof all.seconds);
    merge(ctx->cluster->net, MERGE_MAX, &all, sizeof all);
    int64_t rebuilt = mine->rebuilt;
    merge(ctx->cluster->net, MERGE_SUM, &rebuilt, sizeof rebuilt);
    const bool indefinite = failure_of(ctx)->status == BIGEIG_ERROR_NOT_POSITIVE_DEFINITE;
    *mine = (outcome){all.found, indefinite ? all.minor : 0, all.ended_in_library, all.wrote_output,
                      .rebuilt = rebuilt};
    memcpy(seconds, all.seconds, sizeof all.seconds);
}

void run_on_workers(bigeig_context *ctx, const rank_map *ranks, team_job *job, void *argument) {
    if (!ctx->cluster) {
        team_run_on(&ctx->team, ranks, job, argument);
        return;
    }
    run_on_cluster(ctx->cluster, ranks, job, argument);
    merge_outcomes(ctx, ranks);
}

const char *bigeig_last_error(const bigeig_context *ctx) {
    return ctx ? ctx->team.failure.message : thread_failure()->message;
}
int64_t bigeig_last_minor(const bigeig_context *ctx) {
    return ctx ? ctx->outcome.minor : 0;
}
int bigeig_last_bad_entry(const bigeig_context *ctx, int64_t *row, int64_t *col) {
    if (!ctx || !row || !col || !ctx->team.failure.entry.matrix)
        return 0;
    *row = ctx->team.failure.entry.row;
    *col = ctx->team.failure.entry.col;
    return ctx->team.failure.entry.matrix == 'A' ? 1 : 2;
}
int64_t bigeig_last_rebuilt(const bigeig_context *ctx) {
    return ctx ? ctx->outcome.rebuilt : 0;
}
int bigeig_last_wrote_output(const bigeig_context *ctx) {
    return ctx && ctx->outcome.wrote_output;
}
int bigeig_device_count(const bigeig_context *ctx) {
    return ctx ? ctx->team.size : 0;
}

static const device *device_at(const bigeig_context *ctx, int index) {
    static const device none = {.gpu = -1};
    return index >= 0 && index < bigeig_device_count(ctx) ? &ctx->team.devices[index] : &none;
}

const char *bigeig_device_name(const bigeig_context *ctx, int index) {
    return device_at(ctx, index)->backend ? device_at(ctx, index)->name : NULL;
}
int bigeig_device_gpu(const bigeig_context *ctx, int index) {
    return device_at(ctx, index)->gpu;
}
int bigeig_device_takes_host_memory(const bigeig_context *ctx, int index) {
    return device_at(ctx, index)->backend && takes_host_memory(device_at(ctx, index));
}
uint64_t bigeig_device_peak_bytes(const bigeig_context *ctx, int index) {
    return (uint64_t)device_at(ctx, index)->peak;
}

uint64_t bigeig_host_available_bytes(void) {
    return host_room_available().bytes;
}
const char *bigeig_host_memory_limit(void) {
    return host_room_available().limit;
}

bigeig_status bigeig_check_copy(bigeig_context *ctx, int from, int to, double *bytes_per_second) {
    const bigeig_status status = begin_call(ctx);
    if (status)
        return status;
    failure *f = failure_of(ctx);
    check_range(f, "from", from, 0, ctx->team.size - 1);
    check_range(f, "to", to, 0, ctx->team.size - 1);
    check_pointer(f, "bytes_per_second", bytes_per_second);
    if (from == to)
        fail(f, BIGEIG_ERROR_ARGUMENT, "from and to are both %d; they must differ", from);
    if (!failed(f))
        *bytes_per_second = check_link(&ctx->team, from, to, ctx->settings.device_memory);
    return end_call(ctx);
}

double bigeig_stage_seconds(const bigeig_context *ctx, bigeig_stage stage) {
    return ctx && bigeig_stage_name(stage) ? ctx->team.leader->stage_seconds[stage] : 0;
}

void bigeig_set_progress(bigeig_context *ctx, bigeig_progress callback, void *user) {
    if (!ctx)
        return;
    ctx->team.callback = callback;
    ctx->team.callback_user = user;
}

void bigeig_set_stream(bigeig_context *ctx, void *cuda_stream) {
    if (!ctx)
        return;
    ctx->callers_stream = cuda_stream;
    for (int i = 0; i < ctx->team.size; i++)
        ctx->team.devices[i].callers_stream = cuda_stream;
}

void lend_memory(bigeig_context *ctx, loan lent) {
    ctx->team.devices->loan = lent;
}

void bigeig_set_reclaim(bigeig_context *ctx, bigeig_reclaim callback, void *user) {
    if (!ctx)
        return;
    ctx->reclaim = callback;
    ctx->reclaim_user = user;
}
