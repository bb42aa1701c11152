/* The routines that take their types as arguments, and have 64-bit sizes. */
#include "compat/cusolver/entry_points.h"

/* clang-format off */
#define MATRIX(X) X(int, uplo) X(int64_t, n) X(int, a_type) X(void *, a) X(int64_t, lda)
#define PENCIL(X) MATRIX(X) X(int, b_type) X(void *, b) X(int64_t, ldb)
#define SUBSET(X) X(void *, vl_address) X(void *, vu_address) X(int64_t, il) X(int64_t, iu) \
                  X(int64_t *, wide_found)
#define VALUES(X) X(int, w_type) X(void *, w) X(int, compute_type)

#define OF_EVD(X)  X(void *, params) X(int, jobz) MATRIX(X) VALUES(X)
#define OF_EVDX(X) X(void *, params) X(int, jobz) X(int, range) MATRIX(X) SUBSET(X) VALUES(X)
#define OF_GVD(X)  X(void *, params) X(int, itype) X(int, jobz) PENCIL(X) VALUES(X)

#define QUERY(X) X(size_t *, bytes_answer) X(size_t *, host_bytes_answer)
#define SOLVE(X) X(void *, work) X(size_t, bytes) X(void *, host_work) X(size_t, host_bytes) \
                 X(int *, info)
#define STACK_QUERY(X) QUERY(X) X(int64_t, count)
#define STACK_SOLVE(X) SOLVE(X) X(int64_t, count)
#define GENERIC        .generic = true

ROUTINE(cusolverDnXsyevd,       OF_EVD,  QUERY,       SOLVE,       GENERIC)
ROUTINE(cusolverDnXsyevdx,      OF_EVDX, QUERY,       SOLVE,       GENERIC, .subset = true)
ROUTINE(cusolverDnXsygvd,       OF_GVD,  QUERY,       SOLVE,       GENERIC, .generalized = true)
ROUTINE(cusolverDnXsyevBatched, OF_EVD,  STACK_QUERY, STACK_SOLVE, GENERIC, .stacked = true)
/* clang-format on */
