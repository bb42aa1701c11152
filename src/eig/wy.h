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
#include "plan/workspace.h"
#include "team/team.h"

typedef struct {
    view v, t;
} reflectors;

typedef struct {
    view vw, wv; /* [V W] and [W V] of any number of panels, side by side */
} update;

static inline view last_rows(view v, int64_t rows) {
    return view_below(v, v.rows - rows);
}

/* Subtracts [V W] [W V]^H from a part of A. Its first row and column are counted from the update's
 * first row. */
static inline void update_part(const rank *r, update u, int64_t row, int64_t col, view part) {
    marked_gemm(r->device, r->bounded, 'N', 'C', -1, view_rows(u.vw, row, part.rows),
                view_rows(u.wv, col, part.cols), 1, part);
}

/* The same for columns that are given from the diagonal down. */
static inline void apply_update(const rank *r, update u, view columns) {
    update_part(r, u, u.vw.rows - columns.rows, u.vw.rows - columns.rows, columns);
}

/* y = beta y - [V W] [W V]^H x, which corrects a product A x for an update that A still lacks. */
static inline void correct_product(device *d, const band_space *s, update u, view x, double beta,
                                   view y) {
    const view overlap = view_rows(s->small, 0, u.vw.cols);
    gemm(d, 'C', 'N', 1, last_rows(u.wv, x.rows), x, 0, overlap);
    gemm(d, 'N', 'N', -1, last_rows(u.vw, x.rows), overlap, beta, y);
}

/* Makes W from Y in one panel's update, which holds [V Y] so far. The inner products do not use
 * gemm: where rows of A repeat, so do the terms, and the errors of one long sum all lean one way.
 */
static inline void complete_update(device *d, const band_space *s, view vt, update u) {
    const view vw = last_rows(u.vw, vt.rows), wv = last_rows(u.wv, vt.rows),
               v = view_cols(vw, 0, vt.cols), w = view_cols(vw, vt.cols, vt.cols),
               inner = view_rows(s->small, 0, vt.cols);
    submit(d, &(operation){OP_INNER_PRODUCTS, .inner = {inner, vt, w, s->product.work}});
    gemm(d, 'N', 'N', -0.5, v, inner, 1, w);
    copy(d, view_cols(wv, 0, vt.cols), w);
    copy(d, view_cols(wv, vt.cols, vt.cols), v);
}

/* Appends q to the first `at` reflectors of `all`, as in larft:
 * V = [V1 V2], and T = [T1, -T1 V1^H V2 T2; 0, T2]. The zeros must be there already. */
static inline void append_reflectors(device *d, const band_space *s, reflectors all, int64_t at,
                                     reflectors q) {
    const view v = last_rows(all.v, q.v.rows), t = view_cols(all.t, at, q.v.cols),
               gram = view_rows(s->gram, 0, at), coupling = view_rows(s->small, 0, at);
    copy(d, view_cols(v, at, q.v.cols), q.v);
    submit(d, &(operation){OP_INNER_PRODUCTS,
                           .inner = {gram, view_cols(v, 0, at), q.v, s->product.work}});
    copy(d, view_rows(t, at, q.v.cols), q.t);
    gemm(d, 'N', 'N', 1, gram, q.t, 0, coupling);
    gemm(d, 'N', 'N', -1, view_part(all.t, 0, 0, at, at), coupling, 0, view_rows(t, 0, at));
}

/* Z = Z - V T V^H Z, as in larfb. Because rows may repeat, each long sum of V^H Z is cut into a
 * few. Split products have short sums already. */
static inline void apply_reflectors(const rank *r, const slab_space *s, reflectors q, view z) {
    const view vz = view_part(s->projection, 0, 0, q.v.cols, z.cols),
               tvz = view_part(s->t_projection, 0, 0, q.v.cols, z.cols);
    const int64_t length = r->bounded ? z.rows : max64(round_up(z.rows / 4 + 1, GPU_TILE), 2048);
    for (int64_t top = 0; top < z.rows; top += length) {
        const int64_t rows = min64(length, z.rows - top);
        marked_gemm(r->device, r->bounded, 'C', 'N', 1, view_rows(q.v, top, rows),
                    view_rows(z, top, rows), top > 0, vz);
    }
    gemm(r->device, 'N', 'N', 1, q.t, vz, 0, tvz);
    marked_gemm(r->device, r->bounded, 'N', 'N', -1, q.v, tvz, 1, z);
}

#endif
