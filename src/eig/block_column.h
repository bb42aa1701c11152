/* Where the reduction to a band keeps the operands of wy.h. The updates of a block column's panels
 * lie side by side, as [V0 W0 V1 W1 ...] and [W0 V0 W1 V1 ...], like V and W in latrd. With an odd
 * number of rows cuBLAS runs a quarter slower, so the tall views have rows of zeros under row n. */
#ifndef BIGEIG_EIG_BLOCK_COLUMN_H
#define BIGEIG_EIG_BLOCK_COLUMN_H

#include "eig/wy.h"

typedef struct {
    int64_t index, band;
    int64_t rows, padding; /* from the diagonal down; the last `padding` are the rows of zeros */
    int64_t panels;        /* those with rows under the band */
    int owner;
    bool spilled;
    view column;        /* on its owner */
    reflectors kept;    /* there too: those of all its panels, with V in the column's place */
    update buffers;     /* on every rank */
    rank_range slicers; /* the owner's node */
    int64_t sliced; /* its ranks share so many of the last rows, above the zeros; usually none */
} block_column;

static inline block_column block_at(const workspace *w, int64_t j) {
    const triangle_shape *a = &w->matrix.shape;
    const int64_t band = w->band.rows / 2, padding = padded_rows(a->n) - a->n,
                  rows = a->n - j * a->block, panels = min64(a->block, rows - 1) / band,
                  size = panels * band, place = triangle_local_index(a, j) * a->block;
    const view column = view_rows(triangle_padded_column(&w->matrix, j), 0, rows + padding);
    const slice_space *slices = &w->reduction.slices;
    const rank_range slicers = range_around(triangle_owner(a, j), slices->ranks, (int)a->ranks);
    const int64_t under = rows - a->block - band;
    return (block_column){j,
                          band,
                          rows + padding,
                          padding,
                          panels,
                          triangle_owner(a, j),
                          triangle_is_spilled(&w->matrix, j),
                          column,
                          {view_cols(view_below(column, band), 0, size),
                           view_part(w->t_factors, 0, place, size, size)},
                          {w->reduction.vw[j % 2], w->reduction.wv[j % 2]},
                          slicers,
                          slicers.count > 1 && under >= slices->least_rows ? under : 0};
}

static inline view unpadded(const block_column *b, view v) {
    return view_rows(v, 0, v.rows - b->padding);
}

/* The update of the panels from `first` to before `end`. */
static inline update update_of(const block_column *b, int64_t first, int64_t end) {
    const int64_t left = 2 * first * b->band, cols = 2 * (end - first) * b->band;
    return (update){view_part(b->buffers.vw, 0, left, b->rows, cols),
                    view_part(b->buffers.wv, 0, left, b->rows, cols)};
}

/* A panel's V is in its update, with T underneath, so that one broadcast carries both. */
static inline view v_and_t(const block_column *b, int64_t panel) {
    const int64_t top = (panel + 1) * b->band;
    return view_part(b->buffers.vw, top, 2 * panel * b->band, b->rows - top + b->band, b->band);
}

static inline reflectors reflectors_of(const block_column *b, int64_t panel) {
    const view both = v_and_t(b, panel);
    return (reflectors){view_rows(both, 0, both.rows - b->band), last_rows(both, b->band)};
}

#endif
