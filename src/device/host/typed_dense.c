/* Operations that BLAS and LAPACK provide. */
#include "device/hermitian.h"
#include "device/host/scalar.h"

#include <math.h>
#include <string.h>

void TYPED(multiply)(char trans_a, char trans_b, scalar alpha, view a, view b, scalar beta,
                     view c) {
    if (view_empty(c))
        return;
    BLAS(gemm)
    (&trans_a, &trans_b, INTEGER(c.rows), INTEGER(c.cols),
     INTEGER(trans_a == 'N' ? a.cols : a.rows), &alpha, ARRAY(a), ARRAY(b), &beta, ARRAY(c), 1, 1);
}

void TYPED(host_gemm)(const operation *op, void *scratch) {
    (void)scratch;
    TYPED(multiply)
    (op->trans_a, op->trans_b, make_scalar(op->alpha), op->product.a, op->product.b,
     make_scalar(op->beta), op->product.c);
}

/* Each partial sum is formed apart: MKL's gemm would add its terms to c one by one. */
void TYPED(host_inner_products)(const operation *op, void *scratch) {
    const view a = op->inner.a, b = op->inner.b, c = op->inner.c;
    const int64_t length = (int64_t)sqrt((double)a.rows),
                  batch = HOST_SCRATCH_BYTES / (int64_t)sizeof(scalar) / max64(c.cols, 1);
    for (int64_t top = 0; top < c.rows; top += batch) {
        const int64_t count = min64(batch, c.rows - top);
        const view sum = view_of(scratch, c.type, count, c.cols, count);
        for (int64_t row = 0; row < a.rows; row += length) {
            const int64_t rows = min64(length, a.rows - row);
            TYPED(multiply)
            ('C', 'N', 1, view_part(a, row, top, rows, count), view_rows(b, row, rows), 0, sum);
            for (int64_t j = 0; j < c.cols; j++)
                for (int64_t i = 0; i < count; i++)
                    *entry(c, top + i, j) = *entry(sum, i, j) + (row ? *entry(c, top + i, j) : 0);
        }
    }
}

void TYPED(host_trsm)(const operation *op, void *scratch) {
    (void)scratch;
    const view a = op->product.a, c = op->product.c;
    BLAS(trsm)
    (op->right ? "R" : "L", "L", &op->trans_a, "N", INTEGER(c.rows), INTEGER(c.cols), SCALAR(1),
     ARRAY(a), ARRAY(c), 1, 1, 1, 1);
}

void TYPED(host_cholesky)(const operation *op, void *scratch) {
    (void)scratch;
    const view a = op->dense.a;
    BLAS(potrf)("L", INTEGER(a.rows), ARRAY(a), (int32_t *)op->dense.info.data, 1);
}

/* The three steps of syevd, called singly: a program may have replaced syevd itself by this
 * library. host_dense_work_bytes sizes the work. */
static void diagonalize(const operation *op, int64_t index) {
    const view a = view_cols(op->dense.a, index * op->dense.a.rows, op->dense.a.rows);
    const int n = (int)a.rows, blocked = 64 * n + 8192;
    const size_t order = (size_t)n;
    int32_t *info = (int32_t *)op->dense.info.data + index, bad_argument;
    real *d = (real *)view_at(op->dense.values, 0, index);
    scalar *tau = entries(op->dense.work), *work = tau + n;
    real *e = (real *)(work + blocked);
    COMPLEX_OR_REAL(BLAS(hetrd), BLAS(sytrd))
    ("L", &n, ARRAY(a), d, e, tau, work, &blocked, &bad_argument, 1);
    if (!op->vectors) {
        REAL_BLAS(sterf)(&n, d, e, info);
        return;
    }
    /* z starts as real vectors, in its first half if it is complex, and is widened from the end. */
    scalar *z = work + blocked + n;
    real *real_z = (real *)z, *merge_work = (real *)(z + order * order);
    real *copies = e - 2 * order; /* past stedc's integers */
    memcpy(copies, d, order * sizeof *d);
    memcpy(copies + n, e, (order - 1) * sizeof *e);
    REAL_BLAS(stedc)
    ("I", &n, d, e, real_z, &n, merge_work, INTEGER(1 + 4 * n + n * n), (int *)work,
     INTEGER(3 + 5 * n), info, 1);
    /* stedc's values are accurate only beside the largest. */
    if (op->graded && !*info) {
        memcpy(d, copies, order * sizeof *d);
        REAL_BLAS(sterf)(&n, d, copies + n, info);
    }
    for (size_t i = order * order; i-- > 0;)
        z[i] = real_z[i];
    COMPLEX_OR_REAL(BLAS(unmtr), BLAS(ormtr))
    ("L", "L", "N", &n, &n, ARRAY(a), tau, z, &n, work, &blocked, &bad_argument, 1, 1, 1);
    BLAS(lacpy)("A", &n, &n, z, &n, ARRAY(a), 1);
}

void TYPED(host_diagonalize)(const operation *op, void *scratch) {
    (void)scratch;
    for (int64_t i = 0; i < op->dense.values.cols; i++)
        diagonalize(op, i);
}

void TYPED(host_hermitian_product)(const operation *op, void *scratch) {
    (void)scratch;
    const view y = op->hermitian.y;
    for (int64_t j = 0; j < y.cols && op->beta.re == 0; j++)
        memset(entry(y, 0, j), 0, (size_t)y.rows * sizeof(scalar));
    FOR_HERMITIAN_PARTS (j, op)
        for (int mirrored = 0; mirrored < 2; mirrored++) {
            const plain_product p = part_of_hermitian(op, j, mirrored);
            if (!view_empty(p.y))
                TYPED(multiply)(p.trans, 'N', 1, p.a, p.x, 1, p.y);
        }
}
