/* A panel is factored by its owner, unless it is far taller than the kernel can hold on chip. Then
 * the ranks of the owner's node each take a slice A_i of its lower rows, and factor it as U_i R_i,
 * where U_i has orthonormal columns. That leaves the owner a short matrix to factor:
 *
 *     [ top ]   [ I          ] [ top ]          [ top ]
 *     [ A_0 ] = [   U_0      ] [ R_0 ]          [ R_0 ] = (I - V' T V'^H) R
 *     [ A_1 ]   [       U_1  ] [ R_1 ]          [ R_1 ]
 *
 * The first factor keeps inner products, and leaves the rows of R alone. So the panel has the same
 * R and T as the short matrix, and its V is that factor times V'. */
#include "eig/panel.h"

#include "team/collectives.h"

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

/* Where the rank's slice begins among the sliced rows, or for `after` = 1 where it ends. */
static int64_t slice_edge(const rank *r, const block_column *b, int after) {
    return part_start(b->sliced, b->slicers.count, r->index - b->slicers.first + after);
}

static view own_slice(const rank *r, const slice_space *s, const block_column *b) {
    return view_rows(s->own, 0, slice_edge(r, b, 1) - slice_edge(r, b, 0));
}

void deal_slices(rank *r, const band_space *s, const block_column *b) {
    if (b->sliced)
        scatter_rows(r, b->slicers, b->owner, last_rows(unpadded(b, b->column), b->sliced),
                     own_slice(r, &s->slices, b));
}

/* U_i is the first columns of I - V_i T_i V_i^H. Returns those of V_i T_i V_i^H, over R_i^H. */
static view factor_slice(const rank *r, const band_space *s, const block_column *b, int64_t panel) {
    device *d = r->device;
    const view a = view_cols(own_slice(r, &s->slices, b), panel * b->band, b->band),
               sent = view_rows(s->slices.sent, 0, a.rows + b->band),
               small = view_rows(s->small, 0, b->band);
    const reflectors q = {view_rows(s->slices.v, 0, a.rows), s->slices.t};
    update_part(r, update_of(b, 0, panel), b->rows - b->padding - b->sliced + slice_edge(r, b, 0),
                panel * b->band, a);
    factor(d, s, a, q);
    gemm(d, 'N', 'C', 1, q.t, view_rows(q.v, 0, b->band), 0, small);
    gemm(d, 'N', 'N', 1, q.v, small, 0, view_rows(sent, 0, a.rows));
    transpose(d, last_rows(sent, b->band), view_rows(a, 0, b->band));
    fill_upper(d, last_rows(sent, b->band), UPPER_ZERO);
    return sent;
}

/* On the owner. `gathered` has what factor_slice returned on each rank. */
static void join_slices(device *d, const band_space *s, const block_column *b, view top,
                        view gathered, reflectors q) {
    const int count = b->slicers.count;
    const view a = view_rows(s->slices.short_panel, 0, top.rows + count * b->band),
               v = view_rows(s->slices.short_v, 0, a.rows);
    copy(d, view_rows(a, 0, top.rows), top);
    for (int i = 0; i < count; i++)
        transpose(d, view_rows(a, top.rows + i * b->band, b->band),
                  last_rows(row_slice(gathered, count, i), b->band));
    factor(d, s, a, (reflectors){v, q.t});
    copy(d, view_rows(top, 0, b->band), view_rows(a, 0, b->band));
    copy(d, view_rows(q.v, 0, top.rows), view_rows(v, 0, top.rows));
    for (int i = 0; i < count; i++) {
        const view from = view_rows(v, top.rows + i * b->band, b->band),
                   to = row_slice(view_below(q.v, top.rows), count, i);
        gemm(d, 'N', 'N', -1, view_rows(row_slice(gathered, count, i), 0, to.rows), from, 0, to);
        axpby(d, 1, from, 1, view_rows(to, 0, b->band));
    }
}

void factor_panel(rank *r, const band_space *s, const block_column *b, int64_t panel) {
    const int64_t left = panel * b->band;
    const view gathered = view_rows(s->slices.gathered, 0, b->sliced + b->slicers.count * b->band);
    if (b->sliced)
        gather_rows(r, b->slicers, b->owner,
                    is_among(b->slicers, r->index) ? factor_slice(r, s, b, panel) : (view){0},
                    gathered);
    if (r->index != b->owner)
        return;
    const int64_t rows = b->rows - left - (b->sliced ? b->sliced + b->padding : 0);
    const view columns =
        view_part(b->column, left, left, rows, min64(b->band, b->column.cols - left));
    update_part(r, update_of(b, 0, panel), left, left, columns);
    if (panel >= b->panels)
        return;
    const reflectors padded = reflectors_of(b, panel), q = {unpadded(b, padded.v), padded.t};
    if (b->sliced)
        join_slices(r->device, s, b, view_below(columns, b->band), gathered, q);
    else
        factor_whole(r->device, s, b, unpadded(b, view_below(columns, b->band)), q);
}
