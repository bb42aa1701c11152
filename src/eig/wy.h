/* The mathematics of LAPACK's sytrd_sy2sb and ormqr. A panel's QR factorization gives reflectors in
 * compact WY form, Q = I - V T V^H. Then
 *
 *     Q^H A Q = A - [V W] [W V]^H,   where   Y = A V T   and   W = Y - V (V T)^H Y / 2.
 *
 * The callers decide which rank applies each formula, and when. All tall views end at the same row.
 *
 * The columns of V, V T and W, and the entries of T V^H Z, are at most twice as large as A or Z. So
 * the large products with those may be marked `bounded`. T has no such bound. */
#ifndef BIGEIG_EIG_WY_H
#define BIGEIG_EIG_WY_H

#include "device/tuning.h"
#include "eig/grid.h"
#include "team/collectives.h"

typedef struct {
    view v, t;
} reflectors;

typedef struct {
    view vw, wv; /* [V W] and [W V] of any number of panels, side by side */
} update;

/* Subtracts [V W] [W V]^H from the first columns that it reaches. */
static inline void apply_update(const rank *r, update u, view columns) {
    marked_gemm(r->device, r->bounded, 'N', 'C', -1, u.vw, view_rows(u.wv, 0, columns.cols), 1,
                columns);
}

/* y = beta y - [V W] [W V]^H x, which corrects a product A x for an update that A still lacks. */
static inline void correct_product(device *d, const band_space *s, update u, view x, double beta,
                                   view y) {
    const view overlap = view_rows(s->small, 0, u.vw.cols);
    gemm(d, 'C', 'N', 1, u.wv, last_rows(x, u.wv.rows), 0, overlap);
    gemm(d, 'N', 'N', -1, u.vw, overlap, beta, last_rows(y, u.vw.rows));
}

/* c = a^H b. This does not use gemm: where rows of A repeat, so do the terms, and the errors of one
 * long sum all lean one way. */
static inline void inner_products(device *d, const band_space *s, view a, view b, view c) {
    if (!a.rows)
        zero(d, c);
    for (int64_t left = 0; left < b.cols && a.rows; left += s->strip) {
        const int64_t cols = min64(s->strip, b.cols - left);
        submit(d, &(operation){OP_INNER_PRODUCTS,
                               .inner = {view_cols(c, left, cols), a, view_cols(b, left, cols),
                                         s->product.work}});
    }
}

/* Makes W in the place of Y. The ranks in a column of the grid have the rows between them. */
static inline void form_w(rank *r, const band_space *s, view v, view vt, view y) {
    const view inner = view_rows(s->small, 0, vt.cols);
    inner_products(r->device, s, vt, y, inner);
    sum_among(r, STREAM_COMPUTE, s->grid.column, inner, s->sum);
    gemm(r->device, 'N', 'N', -0.5, v, inner, 1, y);
}

/* Joins q to the first `at` reflectors of `all`, as in larft: V = [V1 V2], and
 * T = [T1, -T1 V1^H V2 T2; 0, T2]. This fills in the corner of T. */
static inline void join_reflectors(device *d, const band_space *s, reflectors all, int64_t at,
                                   reflectors q) {
    const view gram = view_part(s->gram, 0, 0, at, q.v.cols),
               coupling = view_part(s->small, 0, 0, at, q.v.cols);
    inner_products(d, s, view_cols(last_rows(all.v, q.v.rows), 0, at), q.v, gram);
    gemm(d, 'N', 'N', 1, gram, q.t, 0, coupling);
    gemm(d, 'N', 'N', -1, view_part(all.t, 0, 0, at, at), coupling, 0,
         view_part(all.t, 0, at, at, q.v.cols));
}

/* Where so many reflectors from number `at` on lie in `all`, without the zeros above them. */
static inline reflectors some_reflectors(reflectors all, int64_t at, int64_t count) {
    return (reflectors){view_cols(view_below(all.v, at), at, count),
                        view_part(all.t, at, at, count, count)};
}

/* Z = Z - V T V^H Z, as in larfb. Because rows may repeat, each long sum of V^H Z is cut into a
 * few. Split products have short sums already. They want the larger factor first, so this forms the
 * adjoint. */
static inline void apply_reflectors(const rank *r, const slab_space *s, reflectors q, view z) {
    const view zv = view_part(s->overlaps, 0, 0, z.cols, q.v.cols),
               tvz = view_part(s->projection, 0, 0, q.v.cols, z.cols);
    const int64_t length = r->bounded ? z.rows : max64(round_up(z.rows / 4 + 1, GPU_TILE), 2048);
    for (int64_t top = 0; top < z.rows; top += length) {
        const int64_t rows = min64(length, z.rows - top);
        marked_gemm(r->device, r->bounded, 'C', 'N', 1, view_rows(z, top, rows),
                    view_rows(q.v, top, rows), top > 0, zv);
    }
    gemm(r->device, 'N', 'C', 1, q.t, zv, 0, tvz);
    marked_gemm(r->device, r->bounded, 'N', 'N', -1, q.v, tvz, 1, z);
}

#endif
