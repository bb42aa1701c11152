#include "api/solving.h"

#include "api/copies.h"
#include "api/layouts.h"
#include "api/planning.h"
#include "eig/solve.h"
#include "team/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool logs(const bigeig_context *ctx) {
    return ctx->team.log && is_speaker(ctx);
}

void plan_problem(bigeig_context *ctx, const problem *p, preferences prefs) {
    const view output = view_cols(p->vectors.entries, 0, p->job.columns);
    plan_solve(ctx, &(solve_request){p->job, prefs, .output = output}, &ctx->last_solve);
    if (logs(ctx) && p->job.n && !failed(failure_of(ctx)))
        log_plan(&ctx->last_solve.report);
}

static void solve_and_log(rank *r, void *argument) {
    solve(r, argument);
    if (r->index == 0 && r->team->log)
        log_stage_times(r->team);
}

static void run_plan(bigeig_context *ctx, const problem *p) {
    const decision *made = &ctx->last_solve;
    if (p->job.n == 0 || failed(failure_of(ctx)))
        return;
    ctx->team.reporting = true;
    run_on_workers(ctx, &made->ranks, solve_and_log, &(solve_call){p, &made->plan, &ctx->outcome});
    const int64_t vectors = min64(ctx->outcome.found, p->job.columns),
                  rebuilt = ctx->outcome.rebuilt;
    if (logs(ctx) && made->plan.interior && !failed(failure_of(ctx)))
        fprintf(stderr,
                "bigeig: eigenvectors: %" PRId64 " rebuilt from samples, %" PRId64
                " by the exact route\n",
                rebuilt, vectors - rebuilt);
}

/* The input is still whole when the direct method's answer is refused. */
static bool solve_or_try_again(bigeig_context *ctx, const problem *p) {
    failure *f = failure_of(ctx);
    run_plan(ctx, p);
    const bool refused =
        f->status == BIGEIG_ERROR_NO_CONVERGENCE || f->status == BIGEIG_ERROR_VERIFY;
    if (!refused || !ctx->outcome.ended_in_library)
        return false;
    if (logs(ctx))
        fprintf(stderr, "bigeig: %s; solving again by the two-stage method\n", f->message);
    preferences prefs = ctx->settings.prefs;
    prefs.method = BIGEIG_METHOD_TWO_STAGE;
    failure_clear(f);
    plan_problem(ctx, p, prefs);
    run_plan(ctx, p);
    return true;
}

/* The first worker writes the values to its process's buffer, and the others' hold zeros. An array
 * that is whole on every process is written on the first, and then copied. */
static bool solve_on_cluster(bigeig_context *ctx, const problem *given) {
    network *net = ctx->cluster->net;
    failure *f = failure_of(ctx);
    problem p = *given;
    p.own_values = given->values;
    void *buffer = calloc((size_t)p.job.n + 1, sizeof(double));
    p.values.data = buffer;
    if (!buffer)
        fail(f, BIGEIG_ERROR_HOST_MEMORY, "no host memory for the eigenvalues");
    if (p.job.columns && p.vectors.entries.data)
        p.vectors = on_first_rank(ctx, 'z', p.vectors.entries);
    if (writes_b(&p) && p.b.entries.data)
        p.b = on_first_rank(ctx, 'b', p.b.entries);
    ctx->outcome = (outcome){.wrote_output = ctx->outcome.wrote_output};
    const bool planned_anew = settle(net, f) && solve_or_try_again(ctx, &p);
    if (!failed(f)) {
        const view values = view_rows(p.values, 0, ctx->outcome.found);
        copies c = {.ctx = ctx};
        merge(net, MERGE_OR, buffer, (size_t)round_up(view_bytes(values), 8));
        copy_with_caller(ctx, view_rows(given->values, 0, values.rows), values, given->values.data);
        copy_solution_to_all(&c, given, values.rows, is_speaker(ctx));
        finish_copies(&c);
        settle(net, f);
    }
    free(buffer);
    return planned_anew;
}

bool solve_as_planned(bigeig_context *ctx, const problem *p) {
    return ctx->cluster ? solve_on_cluster(ctx, p) : solve_or_try_again(ctx, p);
}

void refuse_truncation(failure *f, const problem *p, int64_t found, const char *limit) {
    if (p->job.columns && found > p->job.columns)
        fail(f, BIGEIG_ERROR_TRUNCATED,
             "the range holds %" PRId64 " eigenvalues, but %s is %" PRId64
             "; only the lowest got their vectors",
             found, limit, p->job.columns);
}
