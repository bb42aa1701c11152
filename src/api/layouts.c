#include "api/layouts.h"

#include "api/arguments.h"
#include "device/entries.h"
#include "processes/jobs.h"
#include "processes/requests.h"

#include <inttypes.h>
#include <stdio.h>

/* Bounds a block or an offset, so that no index overflows. */
#define MAX_INDEX (INT64_C(1) << 40)

static void check_field(failure *f, const char *layout, const char *field, int64_t value,
                        int64_t least, int64_t most) {
    char name[32];
    snprintf(name, sizeof name, "%s->%s", layout, field);
    check_range(f, name, value, least, most);
}

static bool check_layout(failure *f, const char *name, const bigeig_layout *l, int processes) {
    import_struct(f, name, (const size_t *)l, sizeof *l, &(bigeig_layout){0}, sizeof *l);
    if (failed(f))
        return false;
    check_field(f, name, "grid_rows", l->grid_rows, 1, processes);
    check_field(f, name, "grid_cols", l->grid_cols, 1, processes / max64(l->grid_rows, 1));
    if (l->my_row != -1 || l->my_col != -1) {
        check_field(f, name, "my_row", l->my_row, 0, (int64_t)l->grid_rows - 1);
        check_field(f, name, "my_col", l->my_col, 0, (int64_t)l->grid_cols - 1);
    }
    check_field(f, name, "block_rows", l->block_rows, 1, MAX_INDEX);
    check_field(f, name, "block_cols", l->block_cols, 1, MAX_INDEX);
    check_field(f, name, "first_row", l->first_row, 0, (int64_t)l->grid_rows - 1);
    check_field(f, name, "first_col", l->first_col, 0, (int64_t)l->grid_cols - 1);
    check_field(f, name, "row", l->row, 0, MAX_INDEX);
    check_field(f, name, "col", l->col, 0, MAX_INDEX);
    return !failed(f);
}

static axis axis_of(const bigeig_layout *l, bool of_columns) {
    return of_columns ? (axis){l->block_cols, l->col, l->grid_cols, l->first_col}
                      : (axis){l->block_rows, l->row, l->grid_rows, l->first_row};
}

static int64_t held(const bigeig_layout *l, int64_t count, bool of_columns) {
    return l->my_row < 0
               ? 0
               : dealt_before(axis_of(l, of_columns), of_columns ? l->my_col : l->my_row, count);
}

int64_t local_count(const bigeig_layout *layout, int64_t count, bool of_columns) {
    failure f = {0};
    return check_layout(&f, "layout", layout, 1 << 22) && count >= 0
               ? held(layout, count, of_columns)
               : -1;
}

static void add_layout_terms(terms *t, char matrix, const bigeig_layout *l) {
#define NAMES(of)                                                                                  \
    {                                                                                              \
        of "->grid_rows", of "->grid_cols", of "->block_rows", of "->block_cols",                  \
            of "->first_row", of "->first_col", of "->row", of "->col"                             \
    }
    static const char *const names[][8] = {NAMES("la"), NAMES("lb"), NAMES("lz")};
    const int64_t values[] = {l->grid_rows, l->grid_cols, l->block_rows, l->block_cols,
                              l->first_row, l->first_col, l->row,        l->col};
    for (int i = 0; i < 8; i++)
        add_to_terms(t, names[place_of_matrix(matrix)][i], values[i], 'i');
}

/* This process's part of the matrix. */
static view check_local_part(failure *f, const char *name, const char *layout_name,
                             given_matrix given, element type, int64_t rows, int64_t cols) {
    const bigeig_layout *l = given.layout;
    const int64_t top = held(l, l->row, false), bottom = held(l, l->row + rows, false),
                  left = held(l, l->col, true), right = held(l, l->col + cols, true);
    if (top == bottom || left == right)
        return view_of(NULL, type, 0, 0, 1);
    check_pointer(f, name, given.data);
    check_field(f, layout_name, "ld", l->ld, bottom, MAX_ARRAY_ENTRIES / right);
    return failed(f) ? view_invalid(type)
                     : view_part(view_of(given.data, type, bottom, right, l->ld), top, left,
                                 bottom - top, right - left);
}

static array describe(bigeig_context *ctx, dealt_matrix *m, const bigeig_layout *l, view mine,
                      int64_t rows, int64_t cols) {
    *m = (dealt_matrix){axis_of(l, false),
                        axis_of(l, true),
                        l->my_row,
                        l->my_col,
                        mine,
                        mine.data ? card_holding(mine.data) : -1,
                        .owners = m->owners};
    if (m->card >= 0)
        wait_for_card(m->card, ctx->callers_stream, failure_of(ctx));
    return array_on_grid(m, mine.type, rows, cols);
}

array check_matrix(matrix_list *list, const char *name, const char *ld_name, given_matrix given,
                   element type, int64_t rows, int64_t cols, const void **first) {
    failure *f = failure_of(list->ctx);
    cluster *c = list->ctx->cluster;
    *first = list->dealt ? NULL : given.data;
    if (!list->dealt)
        return array_in_memory(
            check_array(f, name, ld_name, given.data, type, rows, cols, given.ld));
    if (!c)
        fail(f, BIGEIG_ERROR_ARGUMENT,
             "a block-cyclic matrix needs a context from bigeig_mpi_create");
    const char layout_name[] = {'l', *name, '\0'};
    if (!c || !check_layout(f, layout_name, given.layout, c->net->size))
        return (array){0};
    dealt_matrix *m = &c->matrices[list->count];
    list->layouts[list->count] = given.layout;
    list->names[list->count++] = name;
    const view mine = check_local_part(f, name, layout_name, given, type, rows, cols);
    *first = mine.data;
    return describe(list->ctx, m, given.layout, mine, rows, cols);
}

array on_first_rank(bigeig_context *ctx, char name, view whole) {
    dealt_matrix *m = &ctx->cluster->matrices[place_of_matrix(name)];
    const bigeig_layout alone = {
        .grid_rows = 1, .grid_cols = 1, .block_rows = MAX_INDEX, .block_cols = MAX_INDEX};
    m->owners[0] = 0;
    return describe(ctx, m, &alone, is_speaker(ctx) ? whole : view_of(NULL, whole.type, 0, 0, 1),
                    whole.rows, whole.cols);
}

bool agree_on_matrices(const matrix_list *list, terms *t) {
    add_to_terms(t, "whether the matrix is block-cyclic", list->dealt, 0);
    for (int i = 0; i < list->count; i++)
        add_layout_terms(t, *list->names[i], list->layouts[i]);
    if (agree_on_call(list->ctx, t) && list->ctx->cluster)
        introduce(list->ctx->cluster, list->count, list->names);
    return !failed(failure_of(list->ctx));
}

void copy_with_caller(bigeig_context *ctx, view to, view from, const void *callers) {
    if (view_empty(to))
        return;
    const int card = card_holding(callers);
    if (card < 0) {
        copy_on_host(to, from);
        return;
    }
    wait_for_card(card, ctx->callers_stream, failure_of(ctx));
    copy_with_card(card, to, from, failure_of(ctx));
}
