/* Each problem of a stack takes the first of three ways that suits it:
 *
 *     in a batch   small matrices, many at a time on each device
 *     dealt out    one whole matrix on each device, or on each of its lanes
 *     by itself    as a single solve, but by the plan of the one before
 *
 * Only the last reports a fault of a matrix. The others leave that matrix unsolved, so the failure
 * is always the first in the stack, however many devices there are.
 *
 * Over MPI, the problems are first shared among the processes, if that pays. */
#include "api/stacks.h"

#include "api/arguments.h"
#include "api/dealing.h"
#include "api/planning.h"
#include "api/solving.h"
#include "api/stack_shares.h"
#include "eig/batches.h"

#include <inttypes.h>
#include <stdio.h>

static int64_t check_step(failure *f, const char *name, int64_t step, int64_t count, bool written) {
    if (count < 2)
        return 0;
    check_range(f, name, step, -MAX_ARRAY_ENTRIES / count, MAX_ARRAY_ENTRIES / count);
    if (written && step == 0)
        fail(f, BIGEIG_ERROR_ARGUMENT, "%s is 0, so the results would overwrite each other", name);
    return step;
}

stack check_stack(failure *f, terms *t, const problem *p, const bigeig_stack *given,
                  int64_t *found) {
    bigeig_stack s;
    import_struct(f, "stack", (const size_t *)given,
                  offsetof(bigeig_stack, z_stride) + sizeof s.z_stride, &s, sizeof s);
    if (failed(f) || !check_range(f, "count", s.count, 0, MAX_ARRAY_ENTRIES))
        return (stack){0};
    if (p->job.columns && !p->vectors.entries.data && s.count > 1)
        fail(f, BIGEIG_ERROR_ARGUMENT, "z is no array, so it takes the vectors of one matrix only");
    if (is_in_place(p) && s.count > 1 && s.z_stride != s.a_stride)
        fail(f, BIGEIG_ERROR_ARGUMENT, "z is a's own array, so z_stride must equal a_stride");
    add_to_terms(t, "count", s.count, 'i');
    add_to_terms(t, "whether b_stride is 0", p->job.itype && s.count > 1 && s.b_stride == 0, 0);
    return (stack){*p,
                   s.count,
                   check_step(f, "a_stride", s.a_stride, s.count, false),
                   check_step(f, "b_stride", s.b_stride, s.count, false),
                   check_step(f, "w_stride", s.w_stride, s.count, p->values.rows > 0),
                   check_step(f, "z_stride", s.z_stride, s.count, p->job.columns > 0),
                   found};
}

static void solve_in_batches(stack_run *run) {
    bigeig_context *ctx = run->ctx;
    stack rest = run->stack;
    rest.first = problem_at(&rest, run->next);
    rest.count = run->left;
    rest.found += run->next;
    const int ranks = ranks_for_batches(&rest, ctx->settings.prefs, ctx->team.kind, ctx->team.size);
    if (ranks == 0 || failed(failure_of(ctx)))
        return;
    bigeig_plan *report = &ctx->last_solve.report;
    *report = (bigeig_plan){sizeof *report, BIGEIG_METHOD_DIRECT, .devices = ranks};
    begin_job(run, rest.count, true);
    team_run(&ctx->team, ranks, solve_batches,
             &(batches_call){&rest, ctx->settings.device_memory, &ctx->outcome, report});
    for (int64_t i = 0; i < rest.count; i++)
        run->left -= rest.found[i] != UNSOLVED;
    run->next = unsolved_from(&run->stack, run->next);
    if (ctx->team.log)
        fprintf(stderr, "bigeig: stack: %" PRId64 " of %" PRId64 " matrices solved in batches\n",
                rest.count - run->left, run->stack.count);
}

static void solve_next(stack_run *run) {
    bigeig_context *ctx = run->ctx;
    failure *f = failure_of(ctx);
    const problem p = problem_at(&run->stack, run->next);
    begin_job(run, 1, takes_long(run));
    const bool planned_anew = solve_as_planned(ctx, &p);
    if (!failed(f))
        note_solved(run, run->next, ctx->outcome.found);
    else if (run->stack.count > 1)
        name_matrix(f, run->next);
    if (planned_anew && run->left && !failed(f))
        plan_problem(ctx, &p, ctx->settings.prefs);
}

/* The first solve leaves the factor for the others. */
static void factor_shared_b(stack_run *run) {
    stack *s = &run->stack;
    if (run->left == 0 || !writes_b(&s->first) || s->b != 0)
        return;
    plan_problem(run->ctx, &s->first, run->ctx->settings.prefs);
    if (!failed(failure_of(run->ctx)))
        solve_next(run);
    s->first.factored = true;
}

static void solve_the_rest(stack_run *run) {
    bigeig_context *ctx = run->ctx;
    failure *f = failure_of(ctx);
    if (run->left == 0 || failed(f))
        return;
    plan_problem(ctx, &run->stack.first, ctx->settings.prefs);
    if (!ctx->cluster)
        deal_problems(run);
    while (run->left && !failed(f))
        solve_next(run);
}

static void solve_in_this_process(stack_run *run) {
    solve_in_batches(run);
    solve_the_rest(run);
}

void solve_stack(bigeig_context *ctx, const stack *s) {
    team *t = &ctx->team;
    failure *f = failure_of(ctx);
    const problem *first = &s->first;
    int64_t *found = s->found;
    stack_run run = {ctx, *s, .tell = t->callback, .user = t->callback_user};
    for (int64_t i = 0; i < run.stack.count; i++)
        found[i] = first->job.n ? UNSOLVED : 0;
    run.left = first->job.n ? run.stack.count : 0;
    factor_shared_b(&run);
    if (ctx->cluster)
        share_problems(&run, solve_in_this_process);
    else
        solve_in_batches(&run);
    solve_the_rest(&run);
    bigeig_set_progress(ctx, run.tell, run.user);
    if (!failed(f))
        team_call_back(t, BIGEIG_STAGE_STORE, 1);
    for (int64_t i = 0; i < run.stack.count && !failed(f); i++) {
        refuse_truncation(f, first, found[i], "columns");
        if (failed(f) && run.stack.count > 1)
            name_matrix(f, i);
    }
}
