/* A = Q1 B Q1^H, with B banded: LAPACK's sytrd_sy2sb. This is the schedule for wy.h's formulas.
 *
 * As in latrd, A gets the updates of a block column's panels together, after the last panel. Until
 * then they are pending, and whatever is read from A is corrected for them. Several ranks defer
 * the update further, and make it piece by piece during the next block column's collectives. They
 * may also multiply by A in parts, and sum each part while the next is multiplied. For one panel:
 *
 *     compute    factor | deferred  | A V 1 | A V 2 | A V 3 | deferred | W
 *     transfer          | broadcast |       | sum 1 | sum 2 | sum 3    |
 *
 * Meanwhile, the block columns of A lack these updates:
 *
 *     | finished | now |           | stale ...            |
 *                |------ the pending ones of `now` -------|
 *                                  |-- those of `before` -|
 *
 * On a grid, the broadcast and the sum run along its rows. A rank gets the mirrored rows of V and W
 * from its partner, and gives it the part of Y that they make.
 */
#include "eig/band.h"

#include "eig/multiply.h"
#include "eig/panel.h"
#include "team/progress.h"

#include <math.h>

typedef struct {
    const workspace *work;
    block_column now, before;
    int64_t blocks, stale; /* the block columns from `stale` on lack the update of `before` */
} schedule;

/* Brings the block columns before `end` up to date. */
static void apply_deferred(const rank *r, schedule *s, int64_t end) {
    const grid_space *g = s->now.grid;
    const triangle_shape dealt = {.rank = place_in(g->row, r->index), g->row.count};
    end = clamp64(end, s->stale, s->blocks);
    FOR_OWNED_BETWEEN (j, &dealt, s->stale, end)
        apply_update(r, update_of(&s->before, 0, s->before.panels, j * g->part.shape.block),
                     local_column(g, j));
    s->stale = end;
}

/* The block column that the deferred update should reach after so many panels. Each panel gets an
 * even part of the triangle's area, and each rank as many block columns as any other. */
static int64_t due_after(const schedule *s, double panels) {
    const int64_t blocks = s->blocks - s->now.index;
    const double left = sqrt(1 - panels / (double)s->now.panels);
    return s->now.index +
           round_up(blocks - (int64_t)(left * (double)blocks), s->now.grid->row.count);
}

/* Spilled block columns are fetched on the transfer stream, which leaves no room for sums. */
static int64_t product_parts(const rank *r, const schedule *s) {
    return s->work->matrix.spilled_blocks || has_several_rows(s->now.grid)
               ? 1
               : part_count(rows_at(&s->now, 0) * s->now.band, r->part_entries);
}

/* The ranks that have the same rows of the updates share the corrections for them by panels. */
static update own_share(const block_column *b, int64_t panels, int64_t row) {
    const triangle_shape *part = &b->grid->part.shape;
    return update_of(b, part_start(panels, part->ranks, part->rank),
                     part_start(panels, part->ranks, part->rank + 1), row);
}

/* `mirrored` is empty on a rank that is its own partner. */
static void start_sum(rank *r, const band_space *s, view y, view mirrored) {
    const stream beside = start_collectives(r);
    add_mirrored(r, beside, &s->grid, y, mirrored, s->mirrored_vt);
    sum_among(r, beside, s->grid.row, y, s->sum);
}

static void start_hermitian_product(rank *r, const schedule *s, view x, view y) {
    const band_space *space = &s->work->reduction;
    const grid_space *g = &space->grid;
    const int64_t first = g->part.shape.n - x.rows, parts = product_parts(r, s);
    for (int64_t part = 1, top = 0, end; part <= parts; part++, top = end) {
        end = min64(round_up(first + part_start(x.rows, parts, part), g->part.shape.block) - first,
                    x.rows);
        const view rows = view_rows(y, top, end - top);
        add_triangle_product(r, r->bounded, &g->part, first, x, top, rows, &space->product);
        start_sum(r, space, rows, (view){0});
    }
}

/* Once the collectives have finished, own.y = A x on every rank, with A as all earlier panels leave
 * it. Each rank adds its share of the corrections, and the product with its part of A.
 */
static void start_product(rank *r, const schedule *s, int64_t panel, operands own,
                          operands mirrored) {
    const band_space *space = &s->work->reduction;
    const grid_space *g = &space->grid;
    correct_product(r->device, space,
                    own_share(&s->now, panel, s->now.first + (panel + 1) * s->now.band), mirrored.x,
                    0, own.y);
    if (s->stale < s->blocks)
        correct_product(r->device, space,
                        own_share(&s->before, s->before.panels, s->stale * g->part.shape.block),
                        mirrored.x, 1, own.y);
    if (g->partner == r->index) {
        start_hermitian_product(r, s, unpadded(g, own.x), own.y);
        return;
    }
    zero(r->device, mirrored.y);
    add_both_products(r, &g->part, rows_from(g, g->mirrored, 0) - mirrored.x.rows, own, mirrored,
                      &space->product);
    start_sum(r, space, own.y, mirrored.y);
}

/* The first picture at the top, from the broadcast on. */
static void form_update(rank *r, schedule *s, int64_t panel) {
    const block_column *b = &s->now;
    const band_space *space = &s->work->reduction;
    const grid_space *g = b->grid;
    const reflectors q = v_over_t(v_and_t(b, panel));
    const update u = update_of(b, panel, panel + 1, b->first + (panel + 1) * b->band);
    const view mirrored_v = column_share(u.wv, 2, 1);
    const operands own = {view_rows(space->vt, 0, u.vw.rows), column_share(u.vw, 2, 1)},
                   mirrored = {g->partner == r->index ? own.x
                                                      : view_rows(space->mirrored_vt, 0, u.wv.rows),
                               column_share(u.wv, 2, 0)};
    const stream beside = start_collectives(r);
    broadcast_among(r, beside, g->row, place_in(g->row, b->owner), v_and_t(b, panel));
    mirror(r, beside, g, mirrored_v, q.v);
    keep_panel(r, s->work, b, panel);
    apply_deferred(r, s, due_after(s, (double)panel + broadcast_share(product_parts(r, s))));
    finish_collectives(r);

    gemm(r->device, 'N', 'N', 1, q.v, q.t, 0, own.x);
    if (g->partner != r->index)
        gemm(r->device, 'N', 'N', 1, mirrored_v, q.t, 0, mirrored.x);
    start_product(r, s, panel, own, mirrored);
    apply_deferred(r, s, due_after(s, (double)panel + 1));
    finish_collectives(r);
    form_w(r, space, q.v, own.x, own.y);
    mirror(r, STREAM_COMPUTE, g, mirrored.y, own.y);
}

static void reduce_block(rank *r, schedule *s) {
    const workspace *w = s->work;
    const block_column *b = &s->now;
    const view vw = update_of(b, 0, b->panels, b->first).vw;
    /* A lone rank has no collectives to wait for. Several each update their next block column. */
    apply_deferred(r, s, r->count == 1 ? s->blocks : b->index + b->grid->row.count);
    zero(r->device, view_below(vw, unpadded(b->grid, vw).rows));
    begin_span(r);
    for (int64_t panel = 0; panel * b->band < triangle_width(&w->matrix.shape, b->index); panel++) {
        factor_panel(r, &w->reduction, b, panel);
        if (panel < b->panels)
            form_update(r, s, panel);
        else
            keep_panel(r, w, b, panel);
    }
    end_span(r);
}

void reduce_to_band(rank *r, const workspace *w) {
    const triangle_shape *a = &w->matrix.shape;
    const int64_t blocks = triangle_blocks(a);
    schedule s = {w, .before = block_at(w, 0), blocks, .stale = blocks};
    zero(r->device, w->band);
    zero(r->device, w->t_factors);
    move_to_grid(r, w);
    for (int64_t j = 0; j < blocks && !rank_failed(r); j++) {
        s.now = block_at(w, j);
        reduce_block(r, &s);
        s.before = s.now;
        s.stale = j + 1;
        checkpoint(r, 1 - pow(1 - (double)s.now.first / (double)a->n, 3));
    }
    sum_all(r, w->band, w->reduction.sum);
    if (!w->reduction.keeps_reflectors)
        return;
    move_from_grid(r, w);
    FOR_OWNED (j, a) {
        const block_column b = block_at(w, j);
        join_panels(r->device, w, &b);
    }
}
