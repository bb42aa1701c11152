/* What a batch of small matrices needs before and after its solver. */
#include "device/batch.h"
#include "device/host/scalar.h"
#include "device/signs.h"

typedef COMPLEX_OR_REAL(double complex, double) doubled;

static double square(doubled x) {
    return creal(x) * creal(x) + cimag(x) * cimag(x);
}

/* The larger part; infinite for NaN. */
static double magnitude(scalar x) {
    const double re = fabs(creal(x)), im = fabs(cimag(x));
    return isnan(re + im) ? INFINITY : re > im ? re : im;
}

/* Returns the largest entry. */
static double mirror(scalar *a, int64_t n, bool upper) {
    double largest = 0;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j; i < n; i++) {
            scalar *lower = &a[i + j * n], *image = &a[j + i * n];
            *lower = i == j ? (real)creal(*lower) : upper ? conjugate(*image) : *lower;
            *image = conjugate(*lower);
            largest = fmax(largest, magnitude(*lower));
        }
    return largest;
}

static bool is_graded(const scalar *a, int64_t n, double largest) {
    for (int64_t j = 0; j < n; j++) {
        double coupling = 0;
        for (int64_t i = 0; i < n; i++)
            coupling = fmax(coupling, i == j ? 0 : magnitude(a[i + j * n]));
        if (is_graded_row(creal(a[j + j * n]), coupling, largest))
            return true;
    }
    return false;
}

static batch_summary prepare(scalar *a, int64_t n, bool upper, scalar *y) {
    const double largest = mirror(a, n, upper);
    batch_summary s = {.declined = isinf(largest) || is_graded(a, n, largest)};
    frexp(s.declined ? 0 : largest, &s.exponent);
    for (int64_t i = 0; i < n * n * COMPLEX_OR_REAL(2, 1); i++)
        ((real *)a)[i] = s.declined ? 0 : (real)ldexp(((real *)a)[i], -s.exponent);
    for (int64_t j = 0; j < n; j++) {
        doubled sum = 0;
        for (int64_t i = 0; i < n; i++) {
            sum += conjugate(a[i + j * n]) * random_sign(i);
            s.matrix.squares += square(a[i + j * n]);
        }
        y[j] = (scalar)sum;
        s.matrix.sum += creal(a[j + j * n]);
    }
    return s;
}

void TYPED(host_prepare_batch)(const operation *op, void *scratch) {
    (void)scratch;
    const int64_t n = op->batch.a.rows;
    for (int64_t k = 0; k < op->batch.summaries.cols; k++)
        ((batch_summary *)op->batch.summaries.data)[k] =
            prepare(entry(op->batch.a, 0, k * n), n, op->upper, entry(op->batch.probes, 0, 2 * k));
}

static bool vectors_pass(view z, const real *values, const scalar *y, scalar *zx) {
    const int64_t n = z.rows;
    const scalar *all = entries(z);
    for (int64_t i = 0; i < n; i++) {
        doubled sum = 0;
        for (int64_t j = 0; j < n; j++)
            sum += all[i + j * n] * random_sign(j);
        zx[i] = (scalar)sum;
    }
    const double norm = largest_value(values, z.type, n), limit = probe_limit(z.type, n);
    double squares = 0;
    for (int64_t j = 0; j < n; j++) {
        doubled residual = 0, drift = -random_sign(j);
        for (int64_t i = 0; i < n; i++) {
            const doubled own = conjugate(all[i + j * n]);
            residual += own * (y[i] - values[j] * random_sign(i));
            drift += own * zx[i];
        }
        if (!(square(residual / norm) <= limit * limit && square(drift) <= limit * limit))
            return false;
        squares += square(residual / norm) + square(drift);
    }
    return sqrt(squares) <= ALL_VECTORS * limit;
}

void TYPED(host_check_batch)(const operation *op, void *scratch) {
    (void)scratch;
    const view a = op->batch.a, probes = op->batch.probes;
    for (int64_t k = 0; k < op->batch.summaries.cols; k++) {
        real *values = (real *)view_at(op->batch.values, 0, k);
        const bool pass =
            !op->vectors || vectors_pass(view_cols(a, k * a.rows, a.rows), values,
                                         entry(probes, 0, 2 * k), entry(probes, 0, 2 * k + 1));
        const batch_summary s = ((const batch_summary *)op->batch.summaries.data)[k];
        ((int32_t *)op->batch.info.data)[k] |= !finish_values(values, a.type, a.rows, s) || !pass;
    }
}

/* ---- Generalized problems ---- */

void TYPED(host_factor_batch)(const operation *op, void *scratch) {
    (void)scratch;
    const int64_t n = op->pencils.a.rows;
    for (int64_t left = 0; left < op->pencils.a.cols; left += n) {
        const view b = view_cols(op->pencils.a, left, n);
        int32_t info = 0;
        if (!op->factored)
            BLAS(potrf)(op->upper ? "U" : "L", INTEGER(n), ARRAY(b), &info, 1);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = j; i < n; i++) {
                const scalar x = op->upper ? *entry(b, j, i) : *entry(b, i, j);
                info |= !suits_factor(creal(x), cimag(x), i == j, b.type);
            }
        if (info)
            *entries(b) = NAN;
    }
}

/* x = M x or x M, or the same with M^-1 to `solve`. M is L or its `adjoint`. */
static void apply(const char *side, bool solve, bool adjoint, view factor, bool upper, view x) {
    trsm_routine *const routine = solve ? BLAS(trsm) : BLAS(trmm);
    routine(side, upper ? "U" : "L", adjoint == upper ? "N" : "C", "N", INTEGER(x.rows),
            INTEGER(x.cols), SCALAR(1), ARRAY(factor), ARRAY(x), 1, 1, 1, 1);
}

static void standardize(view a, view factor, bool upper, int itype) {
    const double squares = square(mirror(entries(a), a.rows, upper)),
                 most = moderate_squares(a.type);
    if (squares > most || squares < 1 / most || isnan(creal(*entries(factor)))) {
        *entries(a) = NAN;
        return;
    }
    apply("R", itype == 1, itype == 1, factor, upper, a);
    apply("L", itype == 1, itype != 1, factor, upper, a);
}

/* False if a vector is not finite. */
static bool restore(view z, view factor, bool upper, int itype) {
    apply("L", itype != 3, itype != 3, factor, upper, z);
    bool finite = true;
    for (int64_t i = 0; i < z.rows * z.cols; i++)
        finite = finite && !isinf(magnitude(entries(z)[i]));
    return finite;
}

void TYPED(host_transform_batch)(const operation *op, void *scratch) {
    (void)scratch;
    const view all = op->pencils.a, factors = op->pencils.factors;
    for (int64_t left = 0, n = all.rows; left < all.cols; left += n) {
        const view a = view_cols(all, left, n), factor = view_cols(factors, left % factors.cols, n);
        if (!op->vectors)
            standardize(a, factor, op->upper, op->itype);
        else if (!restore(a, factor, op->upper, op->itype))
            ((int32_t *)op->pencils.info.data)[left / n] = 1;
    }
}
