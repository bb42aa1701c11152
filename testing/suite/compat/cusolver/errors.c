#include "errors.h"

#include "entries.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef double complex number;

static double unit(const job *j) {
    return j->n * (real_bytes(j) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON);
}

/* Unlike fmax, it keeps a NaN. */
static double worse(double x, double y) {
    return x > y || isnan(x) ? x : y;
}

/* to = M x, where one triangle holds M. NULL stands for the identity. */
static void hermitian_times(const job *j, const char *m, int64_t ld, const number *x, number *to) {
    for (int row = 0; row < j->n; row++)
        to[row] = m ? 0 : x[row];
    for (int col = 0; m && col < j->n; col++)
        for (int row = 0; row < j->n; row++)
            if (in_triangle(j, row, col)) {
                const number entry = entry_at(j, m, row + col * ld);
                to[row] += entry * x[col];
                to[col] += row == col ? 0 : conj(entry) * x[row];
            }
}

/* to = Z x, or Z^H x. */
static void vectors_times(const job *j, const char *z, int found, bool adjoint, const number *x,
                          number *to) {
    for (int row = 0; row < j->n; row++)
        to[row] = 0;
    for (int col = 0; col < found; col++)
        for (int row = 0; row < j->n; row++) {
            const number entry = entry_at(j, z, row + (int64_t)col * j->lda);
            to[adjoint ? col : row] += adjoint ? conj(entry) * x[row] : entry * x[col];
        }
}

static double distance(const number *x, const number *y, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += pow(cabs(x[i] - y[i]), 2);
    return sqrt(sum);
}

/* Each identity is applied to a random x. A and B have norms near 1. For itype 3, Z^H A Z = W takes
 * the place of Z^H B^-1 Z = I. */
double error_of_vectors(const job *j, const result *r, int matrix) {
    const int n = j->n, itype = is_generalized(j) ? (int)j->itype : 1;
    const size_t first = (size_t)matrix * (size_t)n * (size_t)j->lda * entry_bytes(j);
    const char *a = r->given_a + first, *b = r->given_b, *z = r->a + first;
    number *x = calloc(8 * (size_t)n, sizeof *x), *wx = x + n, *y = wx + n, *zwx = y + n,
           *ay = zwx + n, *by = ay + n, *product = by + n, *zero = product + n;
    uint64_t state = 1;
    for (int i = 0; i < r->found; i++) {
        x[i] = next_random(&state);
        wx[i] = real_at(j, r->w, i + (int64_t)matrix * n) * x[i];
    }
    vectors_times(j, z, r->found, false, x, y);
    vectors_times(j, z, r->found, false, wx, zwx);
    hermitian_times(j, a, j->lda, y, ay);
    hermitian_times(j, b, j->ldb, y, by);
    if (itype == 2)
        hermitian_times(j, a, j->lda, by, product);
    else
        hermitian_times(j, b, j->ldb, itype == 1 ? zwx : ay, product);
    const double residual = distance(product, itype == 1 ? ay : zwx, n);
    vectors_times(j, z, r->found, true, itype == 3 ? ay : by, product);
    const double error =
        worse(residual, distance(product, itype == 3 ? wx : x, n)) / distance(x, zero, n);
    free(x);
    return error / unit(j);
}

double difference(const job *j, const result *r, const result *other, int matrix) {
    double most = 0;
    for (int64_t first = (int64_t)matrix * j->n, i = first; i < first + r->found; i++)
        most = worse(most, fabs(real_at(j, r->w, i) - real_at(j, other->w, i)));
    for (int64_t i = 0; is_generalized(j) && i < (int64_t)j->ldb * j->n; i++)
        if (in_triangle(j, i % j->ldb, i / j->ldb)) {
            const number change = entry_at(j, r->b, i) - entry_at(j, other->b, i);
            most = worse(most, fabs(creal(change)) + fabs(cimag(change)));
        }
    return most / unit(j);
}

bool spares_the_rest(const job *j, const result *r) {
    bool same = true;
    for (int64_t col = 0; col < (int64_t)j->n * j->count; col++) {
        for (int64_t i = col * j->lda + j->n; i < (col + 1) * j->lda; i++)
            same &= entry_at(j, r->a, i) == entry_at(j, r->given_a, i);
        for (int64_t row = 0; is_generalized(j) && row < j->ldb; row++)
            same &= in_triangle(j, row, col) || entry_at(j, r->b, row + col * j->ldb) ==
                                                    entry_at(j, r->given_b, row + col * j->ldb);
    }
    return same;
}

bool fills_range(const job *j, const result *r) {
    if (!is_subset(j) || j->range != CUSOLVER_EIG_RANGE_V)
        return r->found ==
               (is_subset(j) && j->range == CUSOLVER_EIG_RANGE_I ? j->iu - j->il + 1 : j->n);
    return r->found > 0 && r->found < j->n && real_at(j, r->w, 0) > j->vl &&
           real_at(j, r->w, r->found - 1) <= j->vu;
}

bool values_are_nan(const job *j, const result *r, int matrix) {
    bool all = true;
    for (int i = 0; i < j->n; i++)
        all &= isnan(real_at(j, r->w, i + (int64_t)matrix * j->n)) != 0;
    return all;
}
