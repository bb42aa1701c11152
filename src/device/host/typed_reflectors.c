/* Operations that make or apply Householder reflectors. */
#include "device/host/scalar.h"
#include "device/reflector.h"

#include <string.h>

static double sum_of_squares(int length, const scalar *x) {
    long double squares = 0; /* equal terms round the same way */
    for (int i = 0; i < length; i++)
        squares += creal(x[i]) * creal(x[i]) + cimag(x[i]) * cimag(x[i]);
    return (double)squares;
}

/* Converts a column into a reflector v, leaves beta e_1 in its place, and returns tau. In a panel,
 * the column has `above` more entries before its head. */
static scalar eliminate(int length, scalar *column, int above, scalar *v) {
    const householder h = make_householder(
        (number){creal(column[0]), cimag(column[0])}, sum_of_squares(length - 1, column + 1),
        sum_of_squares(above, column - above), sizeof(real) == sizeof(float));
    v[0] = 1;
    column[0] = (real)h.beta;
    for (int i = 1; i < length; i++) {
        v[i] = (scalar)(column[i] * (COMPLEX_OR_REAL(h.scale.re + h.scale.im * I, h.scale.re)));
        column[i] = 0;
    }
    return make_scalar(h.tau);
}

/* Not LAPACK's geqr2, which would not stop at a negligible column as make_householder does. */
void TYPED(host_factor_panel)(const operation *op, void *scratch) {
    const view a = op->panel.a, v = op->panel.v, t = op->panel.t;
    const int rows = (int)a.rows, cols = (int)a.cols, count = rows < cols ? rows : cols;
    scalar *tau = scratch;
    BLAS(laset)("A", &rows, &cols, SCALAR(0), SCALAR(0), ARRAY(v), 1);
    BLAS(laset)("A", &cols, &cols, SCALAR(0), SCALAR(0), ARRAY(t), 1);
    for (int j = 0; j < count; j++) {
        tau[j] = eliminate(rows - j, entry(a, j, j), j, entry(v, j, j));
        BLAS(larfx)
        ("L", INTEGER(rows - j), INTEGER(cols - j - 1), entry(v, j, j), SCALAR(conjugate(tau[j])),
         entry(a, j, j + 1), INTEGER(a.ld), tau + cols, 1);
    }
    BLAS(larft)("F", "C", &rows, &count, ARRAY(v), tau, ARRAY(t), 1, 1);
}

/* block = H^H block H, on the lower triangle. */
static void reflect_both_sides(int size, scalar *block, int ld, const scalar *v, scalar tau,
                               scalar *w) {
    COMPLEX_OR_REAL(BLAS(hemv), BLAS(symv))
    ("L", &size, &tau, block, &ld, v, INTEGER(1), SCALAR(0), w, INTEGER(1), 1);
    COMPLEX_OR_REAL(long double complex, long double) dot = 0; /* as in sum_of_squares */
    for (int i = 0; i < size; i++)
        dot += conjugate(v[i]) * w[i];
    BLAS(axpy)(&size, SCALAR(-conjugate(tau) * (scalar)dot / 2), v, INTEGER(1), w, INTEGER(1));
    COMPLEX_OR_REAL(BLAS(her2), BLAS(syr2))
    ("L", &size, SCALAR(-1), v, INTEGER(1), w, INTEGER(1), block, &ld, 1);
}

void TYPED(host_tridiagonalize)(const operation *op, void *scratch) {
    const view a = op->tridiagonal.a, diagonals = op->tridiagonal.diagonals;
    const int n = (int)a.rows;
    scalar *v = scratch, *next = v + n, tau = 0;
    for (int j = 0; j < n; j++) {
        const int below = n - j - 1;
        scalar *column = entry(a, j, j);
        const scalar next_tau = below ? eliminate(below, column + 1, 0, next) : 0;
        *entry(diagonals, 0, j) = (real)creal(column[0]);
        *entry(diagonals, 1, j) = below ? column[1] : 0;
        *entry(op->tridiagonal.inverse_taus, 0, j) = tau == 0 ? 1 : 1 / conjugate(tau);
        for (int i = 0; i <= below; i++)
            column[i] = tau == 0 ? 0 : v[i];
        memcpy(v, next, (size_t)below * sizeof *v);
        tau = next_tau;
        if (below)
            reflect_both_sides(below, entry(a, j + 1, j + 1), (int)a.ld, v, tau, next);
    }
}

static void keep_reflector(scalar *to, const scalar *v, scalar tau, int size) {
    memcpy(to, v, (size_t)size * sizeof *v);
    to[0] = tau;
}

/* The band by diagonals is a dense matrix with a leading dimension one smaller. */
static void chase_band(const operation *op, view band, view tiles, void *scratch) {
    const sweep_shape *shape = &op->shape.sweeps;
    const int size = (int)shape->band, ld = (int)band.ld - 1;
    scalar *v = scratch, *work = v + size;
    scalar *const waiting = entries(op->chase.work); /* by step, the reflector of a cut sweep */
    const int64_t end_front = op->skipped + op->fronts;
    for (int64_t sweep = op->first; sweep < min64(op->end, end_front); sweep++) {
        int64_t step = max64(op->skipped - sweep, 0), first = sweep + 1 + step * size;
        if (first >= shape->n)
            continue;
        scalar tau = step ? waiting[step * size] : eliminate(size, entry(band, 1, sweep), 0, v);
        if (step) {
            memcpy(v, waiting + step * size, (size_t)size * sizeof *v);
            v[0] = 1;
        }
        for (; first < shape->n; step++, first += size) {
            if (sweep + step == end_front) {
                keep_reflector(waiting + step * size, v, tau, size);
                break;
            }
            if (!view_empty(tiles))
                keep_reflector(entries(tiles) +
                                   reflector_offset(shape, (const int64_t *)op->chase.origins.data,
                                                    sweep, step),
                               v, tau, size);
            scalar *below = entry(band, size, first);
            reflect_both_sides(size, entry(band, 0, first), ld, v, tau, work);
            BLAS(larfx)("R", &size, &size, v, &tau, below, &ld, work, 1);
            tau = eliminate(size, below, 0, v);
            BLAS(larfx)
            ("L", &size, INTEGER(size - 1), v, SCALAR(conjugate(tau)), below + ld, &ld, work, 1);
        }
    }
}

void TYPED(host_chase)(const operation *op, void *scratch) {
    for (int64_t i = 0, count = bands_in(&op->shape.sweeps, op->chase.band); i < count; i++)
        chase_band(op, column_share(op->chase.band, count, i),
                   column_share(op->chase.tiles, count, i), scratch);
}

enum { TOGETHER = 16, BATCH = 256 };

/* Applies `count` stored reflectors, each starting a row under the one before, to the top of z. */
static void apply_staircase(view z, const scalar *stored, int64_t band, int64_t count, bool adjoint,
                            scalar *scratch) {
    const int64_t rows = min64(band + count - 1, z.rows);
    scalar *tau = scratch, *t = tau + TOGETHER, *work = t + (ptrdiff_t)TOGETHER * TOGETHER,
           *v = work + (ptrdiff_t)TOGETHER * BATCH;
    memset(v, 0, (size_t)(rows * count) * sizeof *v);
    for (int64_t c = 0; c < count; c++) {
        memcpy(v + c * rows + c, stored + c * band, (size_t)min64(band, rows - c) * sizeof *v);
        tau[c] = stored[c * band];
        v[c * rows + c] = 1;
    }
    BLAS(larft)
    ("F", "C", INTEGER(rows), INTEGER(count), v, INTEGER(rows), tau, t, INTEGER(TOGETHER), 1, 1);
    const view reflectors = view_of(v, z.type, rows, count, rows);
    for (int64_t col = 0; col < z.cols; col += BATCH) {
        const view part = view_part(z, 0, col, rows, min64(BATCH, z.cols - col)),
                   w = view_of(work, z.type, count, part.cols, TOGETHER);
        TYPED(multiply)('C', 'N', 1, reflectors, part, 0, w);
        BLAS(trmm)
        ("L", "U", adjoint ? "C" : "N", "N", INTEGER(count), INTEGER(w.cols), SCALAR(1), t,
         INTEGER(TOGETHER), ARRAY(w), 1, 1, 1, 1);
        TYPED(multiply)('N', 'N', -1, reflectors, w, 1, part);
    }
}

void TYPED(host_apply_wave)(const operation *op, void *scratch) {
    const sweep_shape *shape = &op->shape.sweeps;
    const view z = view_rows(op->wave.z, 0, shape->n);
    for (int64_t i = 0, tiles = op->wave.tiles.cols; i < tiles; i++) {
        const int64_t tile = op->adjoint ? tiles - 1 - i : i,
                      first = tile_top(shape, op->first, op->skipped + tile) + 1,
                      sweeps = min64(shape->group, shape->n - first);
        for (int64_t done = 0; done < sweeps; done += TOGETHER) {
            const int64_t count = min64(TOGETHER, sweeps - done),
                          sweep = op->adjoint ? done : sweeps - done - count;
            apply_staircase(view_below(z, first + sweep),
                            entry(op->wave.tiles, sweep * shape->band, tile), shape->band, count,
                            op->adjoint, scratch);
        }
    }
}

void TYPED(host_form_bundles)(const operation *op, void *scratch) {
    const sweep_shape *shape = &op->shape.sweeps;
    const int64_t band = shape->band;
    for (int64_t bundle = 0; bundle < 2 * op->bundles.tiles.cols; bundle++) {
        const view v = view_cols(op->bundles.v, bundle * band, band),
                   vt = view_cols(op->bundles.vt, bundle * band, band);
        const int64_t count = bundle_size(shape, bundle_top(shape, op->first, op->skipped, bundle));
        for (int64_t j = 0; j < count; j++) {
            const scalar *stored =
                entry(op->bundles.tiles, (bundle % 2 * band + j) * band, bundle / 2);
            const view overlaps = view_of(scratch, v.type, j, 1, j);
            for (int64_t row = 0, i = -1 - j; row < v.rows; row++, i++)
                *entry(vt, row, j) = *entry(v, row, j) = i > 0 && i < band ? stored[i] : i == 0;
            if (j) {
                TYPED(multiply)('C', 'N', 1, view_cols(v, 0, j), view_cols(v, j, 1), 0, overlaps);
                TYPED(multiply)
                ('N', 'N', -1, view_cols(vt, 0, j), overlaps, 1, view_cols(vt, j, 1));
            }
            for (int64_t row = 0; row < v.rows; row++)
                *entry(vt, row, j) *= stored[0];
        }
    }
}
