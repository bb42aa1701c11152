/* Q1 (Q2 Z) takes 4 n^3 flops and (Q1 Q2) Z takes 3.33 n^3, since forming Q1 skips its zeros. The
 * products from the right are made from the left, on the adjoint. Each turn's reflectors are used
 * as soon as they are made, so only that many are kept. */
#include "eig/forward.h"

#include "dist/progress.h"
#include "eig/band.h"
#include "eig/chase.h"
#include "eig/tree.h"

static view square_of(const workspace *w) {
    return view_rows(w->slab.vectors, 0, w->slab.vectors.cols);
}

static void transpose_slab(device *d, const workspace *w) {
    const view x = square_of(w);
    for (int64_t at = 0, width; at < x.rows; at += width) {
        width = min64(w->slab.columns[0].cols, x.rows - at);
        const view column = view_part(x, at, at, x.rows - at, width),
                   row = view_part(x, at, at, width, column.rows),
                   old = view_part(w->slab.columns[0], 0, 0, column.rows, width);
        copy(d, old, column);
        transpose(d, under_diagonal(column), view_cols(row, width, row.cols - width));
        transpose(d, row, old);
    }
}

void chase_forward(rank *r, const workspace *w, int turns) {
    begin_stage(r, BIGEIG_STAGE_BAND_VECTORS);
    form_band_reflectors(r, w);
    transpose_slab(r->device, w);
    r->share = 1 / (double)turns;
    for (int turn = 0; turn < turns && !rank_failed(r); turn++) {
        begin_stage(r, BIGEIG_STAGE_CHASE);
        chase_part(r, w, turns, turn);
        begin_stage(r, BIGEIG_STAGE_CHASE_VECTORS);
        apply_part_adjoint(r, w, turns, turn, w->slab.vectors);
    }
    r->share = 1;
}

void finish_forward(rank *r, const workspace *w) {
    begin_stage(r, BIGEIG_STAGE_TREE_VECTORS);
    apply_tree_adjoint(r, w, square_of(w));
    transpose_slab(r->device, w);
}
