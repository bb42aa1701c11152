/* The routines that are named after their precision. Compiled once for each. */
#include "compat/cusolver/entry_points.h"
#include "compat/precision.h"

#if defined(PRECISION_S)
#define NAMED(name) cusolverDnSsy##name
#elif defined(PRECISION_D)
#define NAMED(name) cusolverDnDsy##name
#elif defined(PRECISION_C)
#define NAMED(name) cusolverDnChe##name
#else
#define NAMED(name) cusolverDnZhe##name
#endif

/* clang-format off */
#define MATRIX(X) X(int, uplo) X(int, n) X(void *, a) X(int, lda)
#define PENCIL(X) MATRIX(X) X(void *, b) X(int, ldb)
#define SUBSET(X) X(real, vl) X(real, vu) X(int, il) X(int, iu) X(int *, found)

#define OF_EVD(X)  X(int, jobz) MATRIX(X)
#define OF_EVDX(X) X(int, jobz) X(int, range) MATRIX(X) SUBSET(X)
#define OF_GVD(X)  X(int, itype) X(int, jobz) PENCIL(X)
#define OF_GVDX(X) X(int, itype) X(int, jobz) X(int, range) PENCIL(X) SUBSET(X)

#define QUERY(X) X(void *, w) X(int *, lwork_answer)
#define SOLVE(X) X(void *, w) X(void *, work) X(int, lwork) X(int *, info)

ROUTINE(NAMED(evd),  OF_EVD,  QUERY, SOLVE, IN_THIS_PRECISION)
ROUTINE(NAMED(evdx), OF_EVDX, QUERY, SOLVE, IN_THIS_PRECISION, .subset = true)
ROUTINE(NAMED(gvd),  OF_GVD,  QUERY, SOLVE, IN_THIS_PRECISION, .generalized = true)
ROUTINE(NAMED(gvdx), OF_GVDX, QUERY, SOLVE, IN_THIS_PRECISION, .generalized = true, .subset = true)
/* clang-format on */
