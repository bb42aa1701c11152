#include "api/matrix.h"

#include "api/arguments.h"
#include "api/copies.h"
#include "api/operands.h"
#include "api/planning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static resident_shape check_shape(bigeig_context *ctx, element type, char letter, int64_t m,
                                  int64_t n) {
    return check_resident(failure_of(ctx), ctx->settings.prefs, ctx->team.kind, type, letter, m, n);
}

static terms terms_of_shape(call_kind call, const resident_shape *s) {
    terms t = terms_of_call(call);
    add_to_terms(&t, "the precision", "sdcz"[s->type], 'c');
    add_to_terms(&t, "shape", s->shape, 'c');
    add_to_terms(&t, "m", s->m, 'i');
    add_to_terms(&t, "n", s->n, 'i');
    return t;
}

bigeig_status bigeig_plan_matrix(bigeig_context *ctx, char precision, char shape, int64_t m,
                                 int64_t n, bigeig_plan *answer) {
    const bigeig_status status = begin_call(ctx);
    if (status)
        return status;
    const resident_shape checked =
        check_shape(ctx, check_precision(failure_of(ctx), precision), shape, m, n);
    check_plan(failure_of(ctx), answer);
    const terms t = terms_of_shape(CALL_PLAN_MATRIX, &checked);
    if (agree_on_call(ctx, &t)) {
        plan_resident(ctx, &checked, &ctx->other_plan);
        export_plan(answer, &ctx->other_plan.report);
    }
    return end_call(ctx);
}

static void release(bigeig_matrix *matrix) {
    team_run_on(&matrix->ctx->team, &matrix->ranks, release_resident, &matrix->resident);
    free(matrix);
}

static void distribute(bigeig_matrix *matrix, const array *entries) {
    bigeig_context *ctx = matrix->ctx;
    plan_resident(ctx, &matrix->resident.shape, &ctx->other_plan);
    if (failed(failure_of(ctx)))
        return;
    if (ctx->team.log && is_speaker(ctx))
        log_plan(&ctx->other_plan.report);
    matrix->number = ctx->matrices_made++;
    matrix->ranks = ctx->other_plan.ranks;
    matrix->resident.shape.ranks = matrix->ranks.count;
    matrix->resident.shape.block = ctx->other_plan.report.block;
    run_on_workers(ctx, &matrix->ranks, allocate_resident, &matrix->resident);
    if (entries && !failed(failure_of(ctx)))
        run_on_workers(ctx, &matrix->ranks, move_block,
                       &(block_move){&matrix->resident, INWARD, 0, 0, entries});
}

bigeig_status create_matrix(bigeig_context *ctx, bigeig_matrix **matrix, element type, char shape,
                            int64_t m, int64_t n, bool dealt, given_matrix a) {
    if (matrix)
        *matrix = NULL;
    const bigeig_status status = begin_call(ctx);
    if (status)
        return status;
    failure *f = failure_of(ctx);
    check_pointer(f, "matrix", matrix);
    const resident_shape checked = check_shape(ctx, type, shape, m, n);
    matrix_list list = {ctx, .dealt = dealt};
    const bool filled = dealt || a.data;
    const void *unused = NULL;
    const array entries =
        filled ? check_matrix(&list, "a", "lda", a, type, m, n, &unused) : (array){0};
    bigeig_matrix *made = calloc(1, sizeof *made);
    if (!made)
        fail(f, BIGEIG_ERROR_HOST_MEMORY, "no host memory for a matrix's description");
    terms t = terms_of_shape(CALL_CREATE_MATRIX, &checked);
    add_to_terms(&t, "whether a is given", filled, 0);
    if (!agree_on_matrices(&list, &t) || !made || !matrix) {
        free(made);
        return end_call(ctx);
    }
    made->ctx = ctx;
    made->resident.shape = checked;
    distribute(made, filled ? &entries : NULL);
    if (failed(f)) {
        release(made);
    } else {
        ctx->references++;
        *matrix = made;
    }
    return end_call(ctx);
}

/* Leaves the last call's results alone, so that a caller can clean up before reading them. */
void bigeig_matrix_destroy(bigeig_matrix *matrix) {
    if (!matrix || matrix->ctx->process != getpid())
        return;
    bigeig_context *ctx = matrix->ctx;
    pthread_mutex_lock(&ctx->in_use);
    release(matrix);
    pthread_mutex_unlock(&ctx->in_use);
    bigeig_destroy(ctx);
}

bigeig_status begin_matrix_call(bigeig_matrix *matrix, element type) {
    const bigeig_status status = begin_call(matrix ? matrix->ctx : NULL);
    if (!status && matrix && type != matrix->resident.shape.type)
        fail(failure_of(matrix->ctx), BIGEIG_ERROR_ARGUMENT,
             "matrix has precision '%c', but the call is for '%c'",
             "sdcz"[matrix->resident.shape.type], "sdcz"[type]);
    return status;
}

static terms terms_of_move(call_kind call, const bigeig_matrix *matrix, block_move move) {
    terms t = terms_of_call(call);
    add_to_terms(&t, "which matrix they mean", matrix->number, 0);
    add_to_terms(&t, "row", move.row, 'i');
    add_to_terms(&t, "col", move.col, 'i');
    add_to_terms(&t, "rows", move.block->entries.rows, 'i');
    add_to_terms(&t, "cols", move.block->entries.cols, 'i');
    return t;
}

static void read_on_cluster(bigeig_matrix *matrix, block_move move) {
    bigeig_context *ctx = matrix->ctx;
    const view block = move.block->entries;
    const array first = on_first_rank(ctx, 'a', block);
    move.block = &first;
    run_on_workers(ctx, &matrix->ranks, move_block, &move);
    if (failed(failure_of(ctx)))
        return;
    copies c = {.ctx = ctx};
    copy_to_all(&c, block, is_speaker(ctx));
    finish_copies(&c);
    settle(ctx->cluster->net, failure_of(ctx));
}

static bigeig_status move_and_end_call(bigeig_matrix *matrix, block_move move, const terms *t) {
    bigeig_context *ctx = matrix->ctx;
    if (!agree_on_call(ctx, t))
        return end_call(ctx);
    ctx->outcome.wrote_output = true;
    if (ctx->cluster && move.way == OUTWARD)
        read_on_cluster(matrix, move);
    else
        run_on_workers(ctx, &matrix->ranks, move_block, &move);
    return end_call(ctx);
}

bigeig_status set_or_get_block(bigeig_matrix *matrix, direction way, element type, int64_t row,
                               int64_t col, int64_t rows, int64_t cols, const void *block,
                               int64_t ld) {
    const bigeig_status status = begin_matrix_call(matrix, type);
    if (status || !matrix)
        return status;
    failure *f = failure_of(matrix->ctx);
    const resident_shape *shape = &matrix->resident.shape;
    check_range(f, "row", row, 0, shape->m);
    check_range(f, "col", col, 0, shape->n);
    check_range(f, "rows", rows, 0, shape->m - max64(row, 0));
    check_range(f, "cols", cols, 0, shape->n - max64(col, 0));
    const array entries =
        array_in_memory(check_array(f, "block", "ld", block, type, rows, cols, ld));
    const block_move move = {&matrix->resident, way, row, col, &entries};
    const terms t = terms_of_move(way == INWARD ? CALL_SET_MATRIX : CALL_GET_MATRIX, matrix, move);
    return move_and_end_call(matrix, move, &t);
}

bigeig_status bigeig_matrix_fill(bigeig_matrix *matrix, const bigeig_operand *a) {
    const bigeig_status status = begin_call(matrix ? matrix->ctx : NULL);
    if (status || !matrix)
        return status;
    bigeig_context *ctx = matrix->ctx;
    const resident_shape *s = &matrix->resident.shape;
    const void *unused = NULL;
    array entries =
        check_operand(ctx, "a", a, INWARD, view_of(NULL, s->type, s->m, s->n, s->m), &unused);
    if (!failed(failure_of(ctx)) && a->matrix)
        fail(failure_of(ctx), BIGEIG_ERROR_ARGUMENT,
             "a is a resident matrix, which cannot fill one");
    entries.buffered = false; /* only a solve has those buffers; the copiers' own will do */
    const block_move move = {&matrix->resident, INWARD, 0, 0, &entries};
    terms t = terms_of_move(CALL_FILL_MATRIX, matrix, move);
    add_operand_terms(&t, failure_of(ctx), "a", a, s->n);
    return move_and_end_call(matrix, move, &t);
}
