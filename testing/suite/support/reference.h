/* BLAS and LAPACK on wide matrices, and the error bounds. Results are new scoped matrices. */
#ifndef BIGEIG_TESTS_REFERENCE_H
#define BIGEIG_TESTS_REFERENCE_H

#include "support/matrices.h"

view times(char trans, view a, view b);

/* inv(op(lower)) c */
view solved(char trans, view lower, view c);

typedef struct {
    view values, vectors; /* wide; with jobz 'N' the vectors have no columns */
} lapack_answer;

/* What syevd, or for itype 1 to 3 sygvd, makes of the triangle `uplo` in the precision `type`. With
 * jobz 'N' they take the steps of syev and sygv. */
lapack_answer solve_by_lapack(element type, int itype, char jobz, char uplo, view a, view b);

/* A column of ascending eigenvalues; itype 0 ignores b. */
view lapack_values(int itype, view a, view b);
view eigenvalues(view a);
view sorted(view values);

/* L, with zeros above its diagonal. */
view cholesky(view b);

/* The standard problem with the eigenvalues of the generalized one. */
view standard_form(int itype, view a, view lower);

/* A dense matrix with the spectrum of a. */
view rotated(view a);

/* The largest column sum, and the largest entry. NaN if any entry is. */
double norm_one(view a);
double norm_max(view a);

/* a - b, wide. */
view difference(view a, view b);

/* Q^H Q - I, and A Q - Q diag(values), for a wide Q. */
view gram_error(view q);
view residual_of(view matrix, view q, view values);

double unit_roundoff(element type);

/* Errors are held to 30 n eps in the 1-norm. That is loose for a large matrix in single precision,
 * so with a `typical` one, whose rounding errors do not add up in step, each column is held to
 * 30 sqrt(n) eps in the 2-norm, which implies it. */
typedef struct {
    element type;
    int64_t n;
    bool typical;
} accuracy;

/* `error` is measured relative to `scale`. */
bool expect_small(accuracy a, const char *what, view error, double scale);
bool expect_close(accuracy a, const char *what, view got, view wanted);
bool expect_values(accuracy a, view got, view wanted, double scale);
bool expect_orthonormal(accuracy a, view q);

/* A Q = Q B, and A Q = Q diag(values). */
bool expect_similar(accuracy a, view matrix, view q, view b);
bool expect_eigenvectors(accuracy a, view matrix, view q, view values);

#endif
