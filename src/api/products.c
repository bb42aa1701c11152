#include "api/products.h"

#include "api/arguments.h"
#include "api/matrix.h"
#include "matvec/product.h"

#include <stdlib.h>
#include <string.h>

static vector_set check_vectors(failure *f, const product_arguments *g, bool is_x, int64_t length,
                                bool used) {
    const void *data = is_x ? g->x : g->y;
    const int64_t step = is_x ? g->x_step : g->y_step, count = g->one_vector ? 1 : g->count;
    const int64_t longest = MAX_ARRAY_ENTRIES / max64(g->one_vector ? length : count, 1);
    if (used && length > 0 && count > 0)
        check_pointer(f, is_x ? "x" : "y", data);
    if (!g->one_vector) {
        const bool by_rows = is_x && g->x_by_rows;
        check_range(f, is_x ? "ldx" : "ldy", step, max64(by_rows ? count : length, 1), longest);
        return (vector_set){data, length, count, step, 1, by_rows};
    }
    if (step == 0)
        fail(f, BIGEIG_ERROR_ARGUMENT, "%s is 0; a stride must be positive or negative",
             is_x ? "incx" : "incy");
    check_range(f, is_x ? "incx" : "incy", step, -longest, longest);
    return (vector_set){data, length, 1, length, step, false};
}

static terms terms_of_product(const bigeig_matrix *matrix, const product *p) {
    terms t = terms_of_call(CALL_MULTIPLY);
    add_to_terms(&t, "which matrix they mean", matrix->number, 0);
    add_to_terms(&t, "the precision", "sdcz"[p->type], 'c');
    add_to_terms(&t, "trans", p->trans, 'c');
    add_to_terms(&t, "count", p->y.count, 'i');
    add_to_terms(&t, "the sign of incy", p->y.stride < 0, 0);
    add_real_to_terms(&t, "alpha", p->alpha.re);
    add_real_to_terms(&t, "alpha", p->alpha.im);
    add_real_to_terms(&t, "beta", p->beta.re);
    add_real_to_terms(&t, "beta", p->beta.im);
    return t;
}

/* Each worker finishes its rows of y in its process's packed copy. With zeros in the other rows,
 * one merge gives every process all of y. */
static void multiply_on_cluster(bigeig_matrix *matrix, product p, char *buffer) {
    bigeig_context *ctx = matrix->ctx;
    cluster *c = ctx->cluster;
    const vector_set y = p.y;
    const element type = p.type;
    const view packed = view_of(buffer, type, y.length, y.count, y.length);
    const bool strided = y.stride != 1;
    const view theirs = strided ? view_of(y.data, type, 1, y.length, llabs(y.stride))
                                : view_of(y.data, type, y.length, y.count, y.ld),
               ours = packed_like(packed, theirs);
    if (ctx->team.size && (p.beta.re != 0 || p.beta.im != 0))
        copy_with_caller(ctx, ours, theirs, y.data);
    p.y = (vector_set){buffer, y.length, y.count, y.length, y.stride < 0 ? -1 : 1, false};
    run_on_workers(ctx, &matrix->ranks, multiply_resident, &p);
    ctx->outcome.wrote_output = !failed(failure_of(ctx));
    if (failed(failure_of(ctx)))
        return;
    for (int i = 0; i < matrix->ranks.count; i++) {
        const span rows = part_of(y.length, matrix->ranks.count, i);
        const int64_t first = y.stride < 0 ? y.length - rows.first - rows.count : rows.first;
        for (int64_t j = 0;
             c->addresses[matrix->ranks.workers[i]].process != c->net->index && j < y.count; j++)
            memset(view_at(packed, first, j), 0, (size_t)(rows.count * element_bytes(type)));
    }
    merge(c->net, MERGE_OR, buffer, (size_t)round_up(view_bytes(packed), 8));
    copy_with_caller(ctx, theirs, ours, y.data);
    settle(c->net, failure_of(ctx));
}

bigeig_status multiply_matrix(bigeig_matrix *matrix, const product_arguments *given) {
    const bool on_real = matrix && matrix->resident.shape.type == real_element(given->type);
    const bigeig_status status =
        begin_matrix_call(matrix, on_real ? real_element(given->type) : given->type);
    if (status || !matrix)
        return status;
    bigeig_context *ctx = matrix->ctx;
    failure *f = failure_of(ctx);
    const resident_shape *shape = &matrix->resident.shape;
    const bool empty = shape->m == 0 || shape->n == 0, skipped = empty && given->one_vector;
    product p = {&matrix->resident,
                 check_letter(f, "trans", given->trans, "NTC"),
                 empty ? (number){0, 0} : given->alpha,
                 given->beta,
                 .type = given->type,
                 .memory_cap = ctx->settings.device_memory,
                 .wrote_output = &ctx->outcome.wrote_output};
    check_range(f, "count", given->count, 0, INT64_MAX);
    const bool reads_x = p.alpha.re != 0 || p.alpha.im != 0;
    p.x = check_vectors(f, given, true, p.trans == 'N' ? shape->n : shape->m, reads_x);
    p.y = check_vectors(f, given, false, p.trans == 'N' ? shape->m : shape->n, !skipped);
    if (reads_x && p.y.count > 0)
        check_distinct(f, "y", given->y, "x", given->x);
    const bool changes_y = !skipped && p.y.length > 0 && p.y.count > 0 &&
                           (reads_x || p.beta.re != 1 || p.beta.im != 0);
    if (!ctx->cluster) {
        if (changes_y && !failed(f))
            run_on_workers(ctx, &matrix->ranks, multiply_resident, &p);
        return end_call(ctx);
    }
    char *buffer =
        failed(f) ? NULL
                  : calloc((size_t)(p.y.length * p.y.count + 1), (size_t)element_bytes(p.type));
    if (!buffer)
        fail(f, BIGEIG_ERROR_HOST_MEMORY, "no host memory for a copy of y");
    terms t = terms_of_product(matrix, &p);
    add_to_terms(&t, "whether the call is gemv or gemm", given->one_vector, 0);
    if (agree_on_call(ctx, &t) && changes_y && buffer)
        multiply_on_cluster(matrix, p, buffer);
    free(buffer);
    return end_call(ctx);
}
