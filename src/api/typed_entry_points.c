/* The public functions that have a precision. Compiled once for each. */
#include "api/eigen.h"
#include "api/matrix.h"
#include "api/precision.h"
#include "api/products.h"

bigeig_status SOLVER(bigeig_, evd)(bigeig_context *ctx, char jobz, char uplo, int64_t n, scalar *a,
                                   int64_t lda, real *w) {
    int64_t found = 0;
    return SOLVER(bigeig_, evdx)(ctx, jobz, 'A', uplo, n, a, lda, 0, 0, 0, 0, &found, w, NULL, 0,
                                 0);
}

bigeig_status SOLVER(bigeig_, evdx)(bigeig_context *ctx, char jobz, char range, char uplo,
                                    int64_t n, scalar *a, int64_t lda, real vl, real vu, int64_t il,
                                    int64_t iu, int64_t *found, real *w, scalar *z, int64_t ldz,
                                    int64_t max_columns) {
    const eigen_arguments given = {.type = TYPE,
                                   .jobz = jobz,
                                   .range = range,
                                   .uplo = uplo,
                                   .n = n,
                                   .a = a,
                                   .lda = lda,
                                   .vl = vl,
                                   .vu = vu,
                                   .il = il,
                                   .iu = iu,
                                   .found = found,
                                   .w = w,
                                   .z = z,
                                   .ldz = ldz,
                                   .max_columns = max_columns};
    return solve_eigenproblem(ctx, &given);
}

bigeig_status SOLVER(bigeig_, gvd)(bigeig_context *ctx, int itype, char jobz, char uplo, int64_t n,
                                   scalar *a, int64_t lda, scalar *b, int64_t ldb, real *w) {
    int64_t found = 0;
    return SOLVER(bigeig_, gvdx)(ctx, itype, 'N', jobz, 'A', uplo, n, a, lda, b, ldb, 0, 0, 0, 0,
                                 &found, w, NULL, 0, 0);
}

bigeig_status SOLVER(bigeig_, gvdx)(bigeig_context *ctx, int itype, char fact, char jobz,
                                    char range, char uplo, int64_t n, scalar *a, int64_t lda,
                                    scalar *b, int64_t ldb, real vl, real vu, int64_t il,
                                    int64_t iu, int64_t *found, real *w, scalar *z, int64_t ldz,
                                    int64_t max_columns) {
    const eigen_arguments given = {.type = TYPE,
                                   .generalized = true,
                                   .itype = itype,
                                   .fact = fact,
                                   .jobz = jobz,
                                   .range = range,
                                   .uplo = uplo,
                                   .n = n,
                                   .a = a,
                                   .lda = lda,
                                   .b = b,
                                   .ldb = ldb,
                                   .vl = vl,
                                   .vu = vu,
                                   .il = il,
                                   .iu = iu,
                                   .found = found,
                                   .w = w,
                                   .z = z,
                                   .ldz = ldz,
                                   .max_columns = max_columns};
    return solve_eigenproblem(ctx, &given);
}

bigeig_status NAME(bigeig_, matrix_create)(bigeig_context *ctx, bigeig_matrix **matrix, char shape,
                                           int64_t m, int64_t n, const scalar *a, int64_t lda) {
    return create_matrix(ctx, matrix, TYPE, shape, m, n, false, (given_matrix){a, lda, NULL});
}

bigeig_status NAME(bigeig_, matrix_set)(bigeig_matrix *matrix, int64_t row, int64_t col,
                                        int64_t rows, int64_t cols, const scalar *block,
                                        int64_t ld) {
    return set_or_get_block(matrix, INWARD, TYPE, row, col, rows, cols, block, ld);
}

bigeig_status NAME(bigeig_, matrix_get)(bigeig_matrix *matrix, int64_t row, int64_t col,
                                        int64_t rows, int64_t cols, scalar *block, int64_t ld) {
    return set_or_get_block(matrix, OUTWARD, TYPE, row, col, rows, cols, block, ld);
}

static number number_of(scalar x) {
    return (number){creal(x), cimag(x)};
}

bigeig_status NAME(bigeig_, gemv)(bigeig_matrix *matrix, char trans, scalar alpha, const scalar *x,
                                  int64_t incx, scalar beta, scalar *y, int64_t incy) {
    return multiply_matrix(matrix, &(product_arguments){TYPE, true, trans, 1, number_of(alpha),
                                                        number_of(beta), x, y, incx, incy, false});
}

bigeig_status NAME(bigeig_, gemm)(bigeig_matrix *matrix, char trans, int64_t count, scalar alpha,
                                  const scalar *x, int64_t ldx, scalar beta, scalar *y,
                                  int64_t ldy) {
    return multiply_matrix(matrix, &(product_arguments){TYPE, false, trans, count, number_of(alpha),
                                                        number_of(beta), x, y, ldx, ldy, false});
}
