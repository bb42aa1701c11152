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
 */
#include "eig/band.h"

#include "eig/multiply.h"
#include "eig/panel.h"
#include "team/collectives.h"
#include "team/progress.h"

#include <math.h>

typedef struct {
    const workspace *work;
    block_column now, before;
    int64_t blocks, stale; /* the block columns from `stale` on lack the update of `before` */
} schedule;

/* Brings the block columns before `end` up to date. */
static void apply_deferred(const rank *r, schedule *s, int64_t end) {
    end = clamp64(end, s->stale, s->blocks);
    FOR_OWNED_BETWEEN (j, &s->work->matrix.shape, s->stale, end)
        apply_update(r, update_of(&s->before, 0, s->before.panels), block_at(s->work, j).column);
    s->stale = end;
}

/* The block column that the deferred update should reach after so many panels. Each panel gets an
 * even part of the triangle's area, and each rank as many block columns as any other. */
static int64_t due_after(const rank *r, const schedule *s, double panels) {
    const int64_t blocks = s->blocks - s->now.index;
    const double left = sqrt(1 - panels / (double)s->now.panels);
    return s->now.index + round_up(blocks - (int64_t)(left * (double)blocks), r->count);
}

/* Spilled block columns are fetched on the transfer stream, which leaves no room for sums. */
static int64_t product_parts(const rank *r, const schedule *s) {
    return s->work->matrix.spilled_blocks ? 1
                                          : part_count(s->now.rows * s->now.band, r->part_entries);
}

/* Every rank has all the updates, so the ranks share the corrections for them by panels. */
static update own_share(const rank *r, const block_column *b, int64_t panels) {
    return update_of(b, part_start(panels, r->count, r->index),
                     part_start(panels, r->count, r->index + 1));
}

/* Once the collectives have finished, y = A x on every rank, with A as all earlier panels leave it.
 * Each rank adds its share of the corrections, and the product with its own block columns. */
static void start_product(rank *r, const schedule *s, int64_t panel, view x, view y) {
    const band_space *space = &s->work->reduction;
    const triangle *a = &s->work->matrix;
    correct_product(r->device, space, own_share(r, &s->now, panel), x, 0, y);
    if (s->stale < s->blocks) {
        const int64_t rows = block_at(s->work, s->stale).rows;
        correct_product(r->device, space, own_share(r, &s->before, s->before.panels),
                        last_rows(x, rows), 1, last_rows(y, rows));
    }
    x = unpadded(&s->now, x);
    const int64_t first = a->shape.n - x.rows, parts = product_parts(r, s);
    for (int64_t part = 1, top = 0, end; part <= parts; part++, top = end) {
        end = min64(round_up(first + part_start(x.rows, parts, part), a->shape.block) - first,
                    x.rows);
        const view rows = view_rows(y, top, end - top);
        add_triangle_product(r, r->bounded, a, first, x, top, rows, &space->product);
        start_sum(r, rows, space->sum);
    }
}

/* The first picture at the top, from the broadcast on. */
static void form_update(rank *r, schedule *s, int64_t panel) {
    const block_column *b = &s->now;
    const reflectors q = reflectors_of(b, panel);
    const update u = update_of(b, panel, panel + 1);
    const view vt = view_rows(s->work->reduction.vt, 0, q.v.rows),
               y = view_cols(last_rows(u.vw, q.v.rows), b->band, b->band);
    start_broadcast(r, b->owner, v_and_t(b, panel));
    apply_deferred(r, s, due_after(r, s, (double)panel + broadcast_share(product_parts(r, s))));
    finish_collectives(r);

    gemm(r->device, 'N', 'N', 1, q.v, q.t, 0, vt);
    start_product(r, s, panel, vt, y);
    apply_deferred(r, s, due_after(r, s, (double)panel + 1));
    finish_collectives(r);
    complete_update(r->device, &s->work->reduction, vt, u);
}

/* The block column's part of the band is final, and its reflectors then take its place. */
static void keep_results(device *d, const workspace *w, const block_column *b) {
    const triangle *a = &w->matrix;
    copy(d, view_part(w->band, 0, b->index * a->shape.block, b->band + 1, b->column.cols),
         view_diagonals(triangle_padded_column(a, b->index), b->band + 1));
    if (!b->panels || view_empty(w->t_factors))
        return;
    const view home = b->kept.v,
               v = b->spilled ? packed_like(w->reduction.product.slots[0], home) : home;
    zero(d, view_rows(v, 0, min64(v.cols, v.rows)));
    zero(d, b->kept.t);
    for (int64_t panel = 0; panel < b->panels; panel++) {
        const reflectors all = {v, b->kept.t}, q = reflectors_of(b, panel),
                         place = some_reflectors(all, panel * b->band, b->band);
        copy(d, place.v, q.v);
        copy(d, place.t, q.t);
        join_reflectors(d, &w->reduction, all, panel * b->band, q);
    }
    if (b->spilled)
        copy(d, home, v);
}

static void reduce_block(rank *r, schedule *s) {
    const workspace *w = s->work;
    const block_column *b = &s->now;
    /* A lone rank has no collectives to wait for. Several each update their next block column. */
    apply_deferred(r, s, r->count == 1 ? s->blocks : b->index + r->count);
    zero(r->device, last_rows(update_of(b, 0, b->panels).vw, b->padding));
    deal_slices(r, &w->reduction, b);
    for (int64_t panel = 0; panel * b->band < triangle_width(&w->matrix.shape, b->index); panel++) {
        factor_panel(r, &w->reduction, b, panel);
        if (panel < b->panels)
            form_update(r, s, panel);
    }
    if (r->index == b->owner)
        keep_results(r->device, w, b);
}

void reduce_to_band(rank *r, const workspace *w) {
    const int64_t blocks = triangle_blocks(&w->matrix.shape);
    schedule s = {w, .blocks = blocks, .stale = blocks};
    zero(r->device, w->band);
    for (int64_t j = 0; j < blocks && !rank_failed(r); j++) {
        s.now = block_at(w, j);
        reduce_block(r, &s);
        s.before = s.now;
        s.stale = j + 1;
        const double left = (double)(s.now.rows - s.now.padding) / (double)w->matrix.shape.n;
        checkpoint(r, 1 - left * left * left);
    }
    sum_all(r, w->band, w->reduction.sum);
}
