/* Where the reduction to a band keeps the operands of wy.h. The updates of a block column's panels
 * lie side by side, as [V0 W0 V1 W1 ...] and [W0 V0 W1 V1 ...], like V and W in latrd. A rank has
 * its own rows of the first, and the mirrored rows of the second. With an odd number of rows cuBLAS
 * runs a quarter slower, so the tall views have rows of zeros under row n. */
#ifndef BIGEIG_EIG_BLOCK_COLUMN_H
#define BIGEIG_EIG_BLOCK_COLUMN_H

#include "eig/wy.h"

typedef struct {
    const grid_space *grid;
    int64_t index, band;
    int64_t first;  /* its first row and column */
    int64_t panels; /* those with rows under the band */
    int owner;
    bool spilled, held; /* the second: by this rank's column of the grid */
    view column;        /* this rank's rows of it, if it is held */
    reflectors kept;    /* on its owner: those of all its panels, with V in the column's place */
    update buffers;     /* on every rank */
} block_column;

static inline block_column block_at(const workspace *w, int64_t j) {
    const triangle_shape *a = &w->matrix.shape;
    const grid_space *g = &w->reduction.grid;
    const int64_t band = w->band.rows / 2, first = j * a->block,
                  panels = min64(a->block, a->n - first - 1) / band, size = panels * band;
    const bool held = place_in(g->row, triangle_owner(a, j)) == place_in(g->row, (int)a->rank);
    return (block_column){
        g,
        j,
        band,
        first,
        panels,
        triangle_owner(a, j),
        triangle_is_spilled(&w->matrix, j),
        held,
        held ? local_column(g, j) : (view){0},
        {view_part(triangle_padded_column(&w->matrix, j), band, 0, padded_rows(a->n) - first - band,
                   size),
         view_part(w->t_factors, 0, triangle_local_index(a, j) * a->block, size, size)},
        {w->reduction.vw[j % 2], w->reduction.wv[j % 2]}};
}

/* The rank's rows from the top of a panel's diagonal block on. */
static inline int64_t rows_at(const block_column *b, int64_t panel) {
    return rows_from(b->grid, b->grid->own, b->first + panel * b->band);
}

/* Without the rows of zeros that its part of A does not count. */
static inline view unpadded(const grid_space *g, view v) {
    return view_rows(v, 0, v.rows - (has_several_rows(g) ? 0 : g->height - g->part.shape.n));
}

/* The update of A(row:, row:) by the panels from `first` to before `end`. */
static inline update update_of(const block_column *b, int64_t first, int64_t end, int64_t row) {
    const grid_space *g = b->grid;
    const int64_t left = 2 * first * b->band, cols = 2 * (end - first) * b->band;
    return (update){
        last_rows(view_part(b->buffers.vw, 0, left, rows_from(g, g->own, b->first), cols),
                  rows_from(g, g->own, row)),
        last_rows(view_part(b->buffers.wv, 0, left, rows_from(g, g->mirrored, b->first), cols),
                  rows_from(g, g->mirrored, row))};
}

/* A panel's V is in its update, with T underneath, so that one broadcast carries both. */
static inline view v_and_t(const block_column *b, int64_t panel) {
    const int64_t rows = rows_at(b, panel + 1);
    return view_part(b->buffers.vw, rows_at(b, 0) - rows, 2 * panel * b->band, rows + b->band,
                     b->band);
}

static inline reflectors v_over_t(view both) {
    return (reflectors){view_rows(both, 0, both.rows - both.cols), last_rows(both, both.cols)};
}

#endif
