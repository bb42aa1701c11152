/* On a grid of several rows, the ranks of a column each have a slice A_i of a panel's lower rows,
 * and factor it as U_i R_i, where U_i has orthonormal columns. That leaves a short matrix to
 * factor:
 *
 *     [ top ]   [ I          ] [ top ]          [ top ]
 *     [ A_0 ] = [   U_0      ] [ R_0 ]          [ R_0 ] = (I - V' T V'^H) R
 *     [ A_1 ]   [       U_1  ] [ R_1 ]          [ R_1 ]
 *
 * The first factor keeps inner products, and leaves the rows of R alone. So the panel has the same
 * R and T as the short matrix, and its V is that factor times V'. */
#include "eig/panel.h"

/* A wide panel goes strip by strip, as in geqrf. */
static void factor(device *d, const band_space *s, view a, reflectors q) {
    if (a.cols > s->strip) {
        zero(d, view_rows(q.v, 0, min64(a.rows, a.cols)));
        zero(d, q.t);
    }
    for (int64_t at = 0; at < min64(a.rows, a.cols); at += s->strip) {
        const int64_t cols = min64(s->strip, a.cols - at), after = a.cols - at - cols;
        const reflectors own = some_reflectors(q, at, cols);
        const view rows = view_below(a, at), rest = view_cols(rows, at + cols, after),
                   overlap = view_part(s->gram, 0, 0, after, cols),
                   weights = view_part(s->small, 0, 0, after, cols);
        submit(d, &(operation){OP_FACTOR_PANEL,
                               .panel = {view_cols(rows, at, cols), own.v, own.t, s->panel_work}});
        join_reflectors(d, s, q, at, own);
        inner_products(d, s, rest, own.v, overlap);
        gemm(d, 'N', 'N', 1, overlap, own.t, 0, weights);
        gemm(d, 'N', 'C', -1, own.v, weights, 1, rest);
    }
}

/* The factorization passes over its panel many times, so a spilled one is fetched. */
static void factor_whole(device *d, const band_space *s, const block_column *b, view home,
                         reflectors q) {
    const view a = b->spilled ? view_rows(s->vt, 0, home.rows) : home;
    const int64_t r_rows = min64(a.rows, a.cols);
    if (b->spilled)
        copy(d, a, home);
    factor(d, s, a, q);
    if (b->spilled)
        copy(d, view_rows(home, 0, r_rows), view_rows(a, 0, r_rows));
}

/* The panel's columns, from the top of their diagonal block on. */
static view columns_of(const block_column *b, int64_t panel) {
    const int64_t left = panel * b->band;
    return last_rows(view_cols(b->column, left, min64(b->band, b->column.cols - left)),
                     rows_at(b, panel));
}

/* This rank's rows of the diagonal block and of the top, which it may or may not have. */
static view head_of(const block_column *b, int64_t panel) {
    return view_rows(columns_of(b, panel), 0, rows_at(b, panel) - rows_at(b, panel + 2));
}

/* Leaves the diagonal block over the short matrix, on all ranks that hold the panel. Returns the
 * reflectors whose first columns are U_i. */
static reflectors shorten(rank *r, const band_space *s, const block_column *b, int64_t panel) {
    device *d = r->device;
    const view all = b->held ? s->slices.short_panel : (view){0}, triangle = s->slices.triangle;
    const reflectors q = {view_rows(s->vt, 0, b->held ? rows_at(b, panel + 2) : 0), s->slices.t};
    zero(d, all);
    if (b->held) {
        const view head = head_of(b, panel);
        copy(d, view_rows(all, rows_at(b, panel) > rows_at(b, panel + 1) ? 0 : b->band, head.rows),
             head);
    }
    if (q.v.rows) {
        const view slice = last_rows(columns_of(b, panel), q.v.rows);
        factor(d, s, slice, q);
        transpose(d, triangle, view_rows(slice, 0, b->band));
        fill_upper(d, triangle, UPPER_ZERO);
        transpose(d, view_rows(all, (2 + b->grid->own) * b->band, b->band), triangle);
    }
    sum_among(r, STREAM_COMPUTE, b->grid->column, all, s->sum);
    return q;
}

static void factor_in_slices(rank *r, const band_space *s, const block_column *b, int64_t panel) {
    device *d = r->device;
    const reflectors u = shorten(r, s, b, panel), of_short = v_over_t(s->slices.short_v);
    if (panel >= b->panels)
        return;
    if (r->index == b->owner)
        factor(d, s, view_below(s->slices.short_panel, b->band), of_short);
    broadcast_among(r, STREAM_COMPUTE, b->grid->column, place_in(b->grid->column, b->owner),
                    b->held ? s->slices.short_v : (view){0});
    if (!b->held)
        return;
    const reflectors q = v_over_t(v_and_t(b, panel));
    const int64_t top = q.v.rows - u.v.rows;
    copy(d, q.t, of_short.t);
    copy(d, view_rows(q.v, 0, top), view_rows(of_short.v, 0, top));
    if (!u.v.rows)
        return;
    const view own = view_rows(of_short.v, (1 + b->grid->own) * b->band, b->band),
               small = view_rows(s->small, 0, b->band);
    gemm(d, 'C', 'N', 1, view_rows(u.v, 0, b->band), own, 0, s->slices.triangle);
    gemm(d, 'N', 'N', 1, u.t, s->slices.triangle, 0, small);
    gemm(d, 'N', 'N', -1, u.v, small, 0, view_below(q.v, top));
    axpby(d, 1, own, 1, view_rows(q.v, top, b->band));
}

void factor_panel(rank *r, const band_space *s, const block_column *b, int64_t panel) {
    const grid_space *g = b->grid;
    if (b->held)
        apply_update(r, update_of(b, 0, panel, b->first + panel * b->band), columns_of(b, panel));
    if (has_several_rows(g)) {
        factor_in_slices(r, s, b, panel);
    } else if (b->held && panel < b->panels) {
        const reflectors q = v_over_t(v_and_t(b, panel));
        factor_whole(r->device, s, b, unpadded(g, view_below(columns_of(b, panel), b->band)),
                     (reflectors){unpadded(g, q.v), q.t});
    }
}

void keep_panel(const rank *r, const workspace *w, const block_column *b, int64_t panel) {
    device *d = r->device;
    const int64_t left = panel * b->band,
                  cols = min64(b->band, triangle_width(&w->matrix.shape, b->index) - left);
    if (r->index == b->owner) {
        const view reduced = has_several_rows(b->grid)
                                 ? view_cols(w->reduction.slices.short_panel, 0, cols)
                                 : view_part(triangle_padded_column(&w->matrix, b->index), left,
                                             left, b->band + cols, cols);
        copy(d, view_part(w->band, 0, b->first + left, b->band + 1, cols),
             view_diagonals(reduced, b->band + 1));
    }
    if (!b->held || panel >= b->panels || !w->reduction.keeps_reflectors)
        return;
    const reflectors q = v_over_t(v_and_t(b, panel));
    copy_panel(d, STREAM_COMPUTE, last_rows(columns_of(b, panel), q.v.rows), q.v);
    if (r->index == b->owner)
        copy(d, some_reflectors(b->kept, left, b->band).t, q.t);
}

/* The inner products read V many times, so a spilled one is fetched. */
void join_panels(device *d, const workspace *w, const block_column *b) {
    if (!b->panels)
        return;
    const int64_t size = b->kept.t.cols;
    reflectors all = b->kept;
    fill_upper(d, view_part(triangle_padded_column(&w->matrix, b->index), b->band, 0, size, size),
               UPPER_ZERO);
    if (b->spilled)
        copy(d, all.v = packed_like(w->reduction.product.slots[0], all.v), b->kept.v);
    for (int64_t at = b->band; at < size; at += b->band)
        join_reflectors(d, &w->reduction, all, at, some_reflectors(all, at, b->band));
}
