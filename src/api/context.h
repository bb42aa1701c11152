/* The context, and the frame around every call on it. */
#ifndef BIGEIG_API_CONTEXT_H
#define BIGEIG_API_CONTEXT_H

#include "api/settings.h"
#include "eig/problem.h"
#include "plan/machine.h"
#include "processes/agreement.h"
#include "processes/cluster.h"

#include <sys/types.h>

struct bigeig_context {
    team team;
    settings settings;
    pthread_mutex_t in_use;
    atomic_int references; /* the caller's, and one for each resident matrix */
    pid_t process;
    int64_t matrices_made;
    outcome outcome;
    void *callers_stream;
    bigeig_reclaim reclaim;
    void *reclaim_user;
    cluster *cluster;      /* NULL without MPI */
    bigeig_context *lanes; /* see lanes.h; NULL until a stack has needed them */
    /* These are too large for the caller's stack. */
    machine machine;
    decision last_solve, other_plan;
};

/* Takes the context and clears the last call's results. If it succeeds, end_call must follow. */
bigeig_status begin_call(bigeig_context *ctx);
bigeig_status end_call(bigeig_context *ctx);

static inline failure *failure_of(bigeig_context *ctx) {
    return &ctx->team.failure;
}

/* To the first device, for the solves and plans up to the next loan. The memory must be idle and
 * aligned to 256 bytes. A plan needs only its size. */
void lend_memory(bigeig_context *ctx, loan lent);

/* Whether the arguments were good. Over MPI: on every process, and the same on all. */
bool agree_on_call(bigeig_context *ctx, const terms *t);

typedef enum {
    CALL_CREATE = 1,
    CALL_PLAN_SOLVE,
    CALL_SOLVE,
    CALL_PLAN_MATRIX,
    CALL_CREATE_MATRIX,
    CALL_SET_MATRIX,
    CALL_MULTIPLY,
    CALL_SOLVE_OPERANDS,
    CALL_SOLVE_STACK,
    CALL_GET_MATRIX,
    CALL_FILL_MATRIX,
    CALL_CHECK_COLLECTIVE
} call_kind;

static inline terms terms_of_call(call_kind which) {
    return (terms){1, {{"which function they are calling", which, 0}}};
}

/* Runs a job. Over MPI, every process is left with its verdict, its outcome and its stage times. */
void run_on_workers(bigeig_context *ctx, const rank_map *ranks, team_job *job, void *argument);

/* Of the processes, one writes what all would. */
static inline bool is_speaker(const bigeig_context *ctx) {
    return !ctx->cluster || ctx->cluster->net->index == 0;
}

#endif
