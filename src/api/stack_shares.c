#include "api/stack_shares.h"

#include "api/copies.h"
#include "api/solving.h"

/* The processes meet after each round, to report progress and to stop. A worker's share of a round
 * has about so many rows, which is enough for full batches and lanes. */
enum { ROWS_ON_GPU = 1 << 17, ROWS_ON_HOST = 1 << 10 };

/* For that time, the context is one without MPI. It takes no host memory for the devices, since it
 * does not know what the others on the node take. */
static void without_the_others(stack_run *run, stack_step *step) {
    bigeig_context *ctx = run->ctx;
    team *t = &ctx->team;
    cluster *c = ctx->cluster;
    const preferences prefs = ctx->settings.prefs;
    const int first_worker = t->first_worker;
    void (*const announce)(rank *, double) = t->announce;
    ctx->last_solve.report = (bigeig_plan){.size = sizeof(bigeig_plan)};
    if (t->size == 0 || run->left == 0)
        return;
    ctx->cluster = t->cluster = NULL;
    ctx->settings.prefs.host_bounded = true;
    ctx->settings.prefs.host_memory = 0;
    ctx->machine.count = t->size;
    ctx->machine.nodes = t->first_worker = 0;
    t->announce = NULL;
    step(run);
    ctx->cluster = t->cluster = c;
    ctx->settings.prefs = prefs;
    ctx->machine.count = c->workers;
    ctx->machine.nodes = c->nodes;
    t->first_worker = first_worker;
    t->announce = announce;
}

static void plan_first(stack_run *run) {
    plan_problem(run->ctx, &run->stack.first, run->ctx->settings.prefs);
}

/* With a problem for every worker it does, if one fits each process. */
static bool sharing_pays(stack_run *run) {
    bigeig_context *ctx = run->ctx;
    failure *f = failure_of(ctx);
    if (run->left < 2 || run->stack.first.a.remote || run->stack.first.b.remote || failed(f))
        return false;
    without_the_others(run, plan_first);
    struct {
        int64_t too_large;
        double seconds; /* its bits order as it does */
    } worst = {f->status == BIGEIG_ERROR_DEVICE_MEMORY, ctx->last_solve.report.seconds};
    if (worst.too_large)
        failure_clear(f);
    merge(ctx->cluster->net, MERGE_MAX, &worst, sizeof worst);
    if (!settle(ctx->cluster->net, f) || worst.too_large)
        return false;
    if (run->left >= ctx->cluster->workers)
        return true;
    plan_first(run);
    return !failed(f) && worst.seconds <= (double)run->left * ctx->last_solve.report.seconds;
}

static bool is_within(selection s, int64_t index) {
    return index >= s.first && index < s.first + s.count;
}

static void collect_results(stack_run *run, selection round, selection mine) {
    bigeig_context *ctx = run->ctx;
    network *net = ctx->cluster->net;
    const stack *s = &run->stack;
    copies c = {.ctx = ctx};
    merge(net, MERGE_MAX, s->found + round.first, (size_t)round.count * sizeof *s->found);
    for (int64_t i = round.first; is_within(round, i); i++) {
        const problem p = problem_at(s, i);
        if (s->found[i] == UNSOLVED)
            continue;
        copy_to_all(&c, view_rows(p.values, 0, s->found[i]), is_within(mine, i));
        copy_solution_to_all(&c, &p, s->found[i], is_within(mine, i));
        run->left--;
    }
    finish_copies(&c);
    run->next = unsolved_from(s, run->next);
    int64_t most[] = {is_within(mine, run->next) ? ctx->outcome.minor : 0,
                      ctx->outcome.wrote_output};
    merge(net, MERGE_MAX, most, sizeof most);
    ctx->outcome.minor = most[0];
    ctx->outcome.wrote_output = most[1];
}

/* What was solved is copied even if another problem has failed. The shares are in the order of the
 * processes, so the verdict is that of the first problem that has. But a failed device comes before
 * that, since it may have spoilt any result. */
static bool end_round(stack_run *run, selection round, selection mine) {
    network *net = run->ctx->cluster->net;
    failure *f = failure_of(run->ctx);
    const failure own = *f;
    if (own.status != BIGEIG_ERROR_DEVICE && own.status != BIGEIG_ERROR_DEVICE_LOST)
        failure_clear(f);
    collect_results(run, round, mine);
    if (!settle(net, f)) {
        run->ctx->outcome.minor = 0;
        return false;
    }
    *f = own;
    return settle(net, f);
}

void share_problems(stack_run *run, stack_step *solve) {
    bigeig_context *ctx = run->ctx;
    const team *t = &ctx->team;
    cluster *c = ctx->cluster;
    failure *f = failure_of(ctx);
    if (!sharing_pays(run))
        return;
    const int64_t each =
        ceil_div(t->kind->is_gpu ? ROWS_ON_GPU : ROWS_ON_HOST, run->stack.first.job.n);
    for (int64_t rounds = ceil_div(run->left, each * c->workers); rounds > 0; rounds--) {
        const selection round = {run->next, ceil_div(run->left, rounds)};
        const int64_t first = part_start(round.count, c->workers, t->first_worker),
                      end = part_start(round.count, c->workers, t->first_worker + t->size);
        const selection mine = {round.first + first, end - first};
        begin_job(run, round.count, false);
        if (!settle(c->net, f))
            return;
        without_the_others(&(stack_run){ctx, run->stack, mine.first, .left = mine.count}, solve);
        if (!end_round(run, round, mine))
            return;
    }
}
