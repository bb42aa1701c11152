#include "api/stack_run.h"

#include "team/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Only the end of the whole stack is reported as 1. */
static int tell_of_stack(void *user, bigeig_stage stage, double done) {
    stack_run *run = user;
    const double count = (double)run->stack.count;
    if (done == 1)
        return 0;
    run->told = fmax(run->told, (count - (double)run->left + done * (double)run->at_work) / count);
    const int cancelled = run->tell(run->user, stage, fmin(run->told, nextafter(1, 0)));
    for (int64_t i = 0; cancelled && run->own_failures && i < run->at_work; i++)
        fail(&run->own_failures[i], BIGEIG_ERROR_CANCELLED, "cancelled");
    return cancelled;
}

void begin_job(stack_run *run, int64_t problems, bool watched) {
    bigeig_context *ctx = run->ctx;
    run->at_work = problems;
    ctx->outcome.rebuilt = 0;
    reset_progress(&ctx->team);
    ctx->team.reporting = true;
    bigeig_set_progress(ctx, run->tell ? tell_of_stack : NULL, run);
    team_call_back(&ctx->team, BIGEIG_STAGE_SETUP, 0);
    if (!watched)
        bigeig_set_progress(ctx, NULL, NULL);
}

bool takes_long(const stack_run *run) {
    return run->stack.first.job.n > (run->ctx->team.kind->is_gpu ? 4096 : 256);
}

int64_t unsolved_from(const stack *s, int64_t index) {
    while (index < s->count && s->found[index] != UNSOLVED)
        index++;
    return index;
}

void note_solved(stack_run *run, int64_t index, int64_t found) {
    run->stack.found[index] = found;
    run->left--;
    run->next = unsolved_from(&run->stack, run->next);
}

void name_matrix(failure *f, int64_t index) {
    char cause[MESSAGE_BYTES];
    memcpy(cause, f->message, sizeof cause);
    snprintf(f->message, sizeof f->message, "matrix %" PRId64 " of the stack: ", index);
    failure_append(f, "%s", cause);
}
