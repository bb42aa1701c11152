/* The one-stage method's own steps: a small matrix straight to tridiagonal form, and back. */
#include "eig/solve.h"

void reduce_to_tridiagonal(rank *r, const workspace *w) {
    const view a = triangle_column(&w->matrix, 0);
    submit(r->device,
           &(operation){OP_TRIDIAGONALIZE, .tridiagonal = {a, w->band, w->triangular, w->work}});
    download(r, w->host_entries, w->band);
    if (!view_empty(w->slab.vectors))
        fill_upper(r->device, a, UPPER_ZERO);
}

/* All the reflectors together are I - V inv(L)^H V^H. L is the lower triangle of V^H V, with the
 * weights on its diagonal. */
void apply_tridiagonal_reflectors(rank *r, const workspace *w, view vectors) {
    device *d = r->device;
    const view v = triangle_column(&w->matrix, 0), l = w->slab.triangular[0],
               projection = view_cols(w->slab.projection, 0, vectors.cols);
    gemm(d, l, 0, 1, 'C', v, 'N', v);
    copy(d, view_diagonals(l, 1), w->triangular);
    gemm(d, projection, 0, 1, 'C', v, 'N', vectors);
    solve_left(d, 'C', l, projection);
    gemm(d, vectors, 1, -1, 'N', v, 'N', projection);
}
