/* Operations that BLAS and LAPACK provide. */
#include "device/host/scalar.h"

#include <math.h>
#include <string.h>

static enum CBLAS_TRANSPOSE blas_trans(char trans) {
    return trans == 'N' ? CblasNoTrans : trans == 'T' ? CblasTrans : CblasConjTrans;
}

void TYPED(multiply)(view c, scalar beta, scalar alpha, char trans_a, view a, char trans_b,
                     view b) {
    if (view_empty(c))
        return;
    BLAS(gemm)
    (CblasColMajor, blas_trans(trans_a), blas_trans(trans_b), (int)c.rows, (int)c.cols,
     (int)(trans_a == 'N' ? a.cols : a.rows), BLAS_SCALAR(alpha), entries(a), (int)a.ld, entries(b),
     (int)b.ld, BLAS_SCALAR(beta), entries(c), (int)c.ld);
}

void TYPED(host_gemm)(const operation *op, void *scratch) {
    (void)scratch;
    TYPED(multiply)
    (op->product.c, make_scalar(op->beta), make_scalar(op->alpha), op->trans_a, op->product.a,
     op->trans_b, op->product.b);
}

void TYPED(host_inner_products)(const operation *op, void *scratch) {
    (void)scratch;
    const view a = op->inner.a, b = op->inner.b;
    const int64_t run = (int64_t)sqrt((double)a.rows);
    for (int64_t row = 0; row < a.rows; row += run) {
        const int64_t rows = min64(run, a.rows - row);
        TYPED(multiply)
        (op->inner.c, row ? 1 : 0, 1, 'C', view_rows(a, row, rows), 'N', view_rows(b, row, rows));
    }
}

void TYPED(host_trsm)(const operation *op, void *scratch) {
    (void)scratch;
    const view a = op->product.a, c = op->product.c;
    BLAS(trsm)
    (CblasColMajor, op->right ? CblasRight : CblasLeft, CblasLower, blas_trans(op->trans_a),
     CblasNonUnit, (int)c.rows, (int)c.cols, BLAS_SCALAR(1), entries(a), (int)a.ld, entries(c),
     (int)c.ld);
}

void TYPED(host_cholesky)(const operation *op, void *scratch) {
    (void)scratch;
    const view a = op->dense.a;
    *(int32_t *)op->dense.info.data =
        LAPACK(potrf)(LAPACK_COL_MAJOR, 'L', (int)a.rows, entries(a), (int)a.ld);
}

/* The three steps of syevd, called singly: a program may have replaced syevd itself by this
 * library. host_dense_work_bytes sizes the work. */
void TYPED(host_diagonalize)(const operation *op, void *scratch) {
    (void)scratch;
    const view a = op->dense.a;
    const int n = (int)a.rows, lda = (int)a.ld, blocked = 64 * n + 8192;
    const size_t order = (size_t)n;
    int32_t *info = (int32_t *)op->dense.info.data;
    real *d = (real *)op->dense.values.data;
    scalar *tau = entries(op->dense.work), *work = tau + n;
    real *e = (real *)(work + blocked);
    COMPLEX_OR_REAL(LAPACK(hetrd), LAPACK(sytrd))
    (LAPACK_COL_MAJOR, 'L', n, entries(a), lda, d, e, tau, work, blocked);
    if (!op->vectors) {
        *info = REAL_LAPACK(sterf)(n, d, e);
        return;
    }
    /* z starts as real vectors, in its first half if it is complex, and is widened from the end. */
    scalar *z = work + blocked + n;
    real *real_z = (real *)z, *merge_work = (real *)(z + order * order);
    *info = REAL_LAPACK(stedc)(LAPACK_COL_MAJOR, 'I', n, d, e, real_z, n, merge_work,
                               1 + 4 * n + n * n, (int *)work, 3 + 5 * n);
    for (size_t i = order * order; i-- > 0;)
        z[i] = real_z[i];
    COMPLEX_OR_REAL(LAPACK(unmtr), LAPACK(ormtr))
    (LAPACK_COL_MAJOR, 'L', 'L', 'N', n, n, entries(a), lda, tau, z, n, work, blocked);
    LAPACK(lacpy)(LAPACK_COL_MAJOR, 'A', n, n, z, n, entries(a), lda);
}

void TYPED(host_hermitian_product)(const operation *op, void *scratch) {
    (void)scratch;
    const triangle a = {op->shape.triangle, op->hermitian.storage};
    const view x = op->hermitian.x, y = op->hermitian.y;
    for (int64_t j = 0; j < y.cols; j++)
        memset(entry(y, 0, j), 0, (size_t)y.rows * sizeof(scalar));
    for (int64_t j = triangle_next_owned(&a.shape, op->first / a.shape.block);
         j < triangle_blocks(&a.shape); j += a.shape.ranks) {
        const view whole = triangle_column(&a, j);
        const int64_t skip = max64(op->first - j * a.shape.block, 0),
                      top = j * a.shape.block + skip - op->first;
        const view column = view_part(whole, skip, skip, whole.rows - skip, whole.cols - skip);
        TYPED(multiply)(view_below(y, top), 1, 1, 'N', column, 'N', view_rows(x, top, column.cols));
        TYPED(multiply)
        (view_rows(y, top, column.cols), 1, 1, 'C', under_diagonal(column), 'N',
         view_below(x, top + column.cols));
    }
}
