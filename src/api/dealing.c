#include "api/dealing.h"

#include "api/creation.h"
#include "api/lanes.h"
#include "eig/solve.h"
#include "plan/planner.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    bigeig_context *ctx;
    solve_request asked;
} lone_request;

/* For the device with the least room, by the survey that the last plan made. The result has no
 * ranks if the problem does not fit it. */
static void plan_on_poorest(rank *r, void *argument) {
    const lone_request *q = argument;
    machine *m = &q->ctx->machine;
    decision *made = &q->ctx->other_plan;
    failure refusal = {0};
    m->rooms[0] = (device_room){.available = m->rooms[m->by_room[m->count - 1]].available,
                                .card = slowest_card(m, m->count, 0)};
    m->count = 1;
    sort_rooms(m);
    make_plan(&q->asked, m, made, &refusal);
    m->count = r->team->size;
    for (int i = 0; i < m->count; i++)
        m->by_room[i] = 0;
    made->plan.ranks = !failed(&refusal);
}

/* NULL if the problems cannot be dealt out. A callback's failure would be that of all. */
static const decision *plan_for_one_device(stack_run *run, preferences prefs) {
    bigeig_context *ctx = run->ctx;
    const problem *p = &run->stack.first;
    if (run->left < 2 || !p->a.entries.data || (p->job.itype && !p->b.entries.data) ||
        failed(failure_of(ctx)))
        return NULL;
    team_run(&ctx->team, 1, plan_on_poorest, &(lone_request){ctx, {p->job, .prefs = prefs}});
    return ctx->other_plan.plan.ranks ? &ctx->other_plan : NULL;
}

/* Each problem has a failure of its own, so that it stops no other halfway through its arrays. */
typedef struct {
    const stack *stack;
    const plan *plan;
    int64_t indices[BIGEIG_MAX_DEVICES];
    outcome outcomes[BIGEIG_MAX_DEVICES];
    failure failures[BIGEIG_MAX_DEVICES];
} deal;

static void solve_own_problem(rank *r, void *argument) {
    deal *d = argument;
    const int own = r->index;
    const problem p = problem_at(d->stack, d->indices[own]);
    if (rank_failed(r))
        return;
    r->quiet = own > 0;
    r->index = 0;
    r->count = 1;
    r->device->failure = &d->failures[own];
    solve(r, &(solve_call){&p, d->plan, &d->outcomes[own]});
    r->device->failure = &r->team->failure;
    r->quiet = false;
}

/* A solve by itself may do better, or else reports the fault in its turn. */
static bool can_repeat(const problem *p, const failure *f, const outcome *result) {
    const bool of_the_matrix = f->status == BIGEIG_ERROR_NOT_FINITE ||
                               f->status == BIGEIG_ERROR_NOT_POSITIVE_DEFINITE ||
                               f->status == BIGEIG_ERROR_NO_CONVERGENCE ||
                               f->status == BIGEIG_ERROR_VERIFY,
               of_memory =
                   f->status == BIGEIG_ERROR_DEVICE_MEMORY || f->status == BIGEIG_ERROR_HOST_MEMORY;
    return (of_the_matrix || of_memory) &&
           !(result->wrote_output && (is_in_place(p) || writes_b(p)));
}

/* One problem to each of at most so many devices. False unless all are solved. */
static bool deal_out(stack_run *run, const plan *p, int devices) {
    bigeig_context *ctx = run->ctx;
    failure *f = failure_of(ctx);
    const int count = (int)ceil_div(run->left, ceil_div(run->left, devices));
    const int64_t left_after = run->left - count;
    deal *d = calloc(1, sizeof *d);
    if (!d)
        return false;
    d->stack = &run->stack;
    d->plan = p;
    for (int i = 0; i < count; i++) {
        d->indices[i] = unsolved_from(&run->stack, i ? d->indices[i - 1] + 1 : run->next);
        d->outcomes[i].found = UNSOLVED;
    }
    run->own_failures = d->failures;
    begin_job(run, count, takes_long(run));
    team_run(&ctx->team, count, solve_own_problem, d);
    run->own_failures = NULL;
    for (int i = 0; i < count; i++) {
        const failure *own = &d->failures[i];
        ctx->outcome.wrote_output = ctx->outcome.wrote_output || d->outcomes[i].wrote_output;
        if (!failed(own) && d->outcomes[i].found != UNSOLVED) {
            note_solved(run, d->indices[i], d->outcomes[i].found);
        } else if (!failed(f) && !can_repeat(&run->stack.first, own, &d->outcomes[i])) {
            fail(f, own->status, "%s", own->message);
            name_matrix(f, d->indices[i]);
        }
    }
    free(d);
    return run->left == left_after && !failed(f);
}

/* False if a matrix is at fault, or needs another method. */
static bool deal_to_lanes(stack_run *run) {
    bigeig_context *ctx = run->ctx;
    const int64_t n = run->stack.first.job.n;
    const int wanted = lanes_wanted(ctx, n, run->left);
    const decision *one = wanted > 1 ? plan_for_one_device(run, lane_preferences(ctx, n)) : NULL;
    const int each = one ? lanes_that_fit(ctx, wanted, (int64_t)one->report.available[0],
                                          (int64_t)one->report.device[0].bytes)
                         : 1;
    bigeig_context *lanes = each > 1 ? begin_lanes(ctx, wanted) : NULL;
    if (!lanes)
        return true;
    if (ctx->team.log)
        fprintf(stderr, "bigeig: stack: %d matrices at a time on each device\n", each);
    bool solved = true;
    for (run->ctx = lanes; solved && run->left;)
        solved = deal_out(run, &one->plan, each * ctx->team.size);
    run->ctx = ctx;
    end_lanes(ctx);
    if (!solved) /* their memory may be needed */
        close_lanes(ctx);
    return solved;
}

/* For as long as the devices are not faster together. */
static void deal_to_devices(stack_run *run) {
    const bigeig_context *ctx = run->ctx;
    const int devices = ctx->team.size;
    const decision *one = devices > 1 ? plan_for_one_device(run, ctx->settings.prefs) : NULL;
    while (one && run->left > 1 &&
           one->report.seconds <=
               (double)min64(run->left, devices) * ctx->last_solve.report.seconds &&
           deal_out(run, &one->plan, devices))
        continue;
}

void deal_problems(stack_run *run) {
    if (deal_to_lanes(run))
        deal_to_devices(run);
}
