/* Any of the solvers and its query, called as NVIDIA's header declares them. */
#ifndef BIGEIG_TESTS_COMPAT_CUSOLVER_CALLS_H
#define BIGEIG_TESTS_COMPAT_CUSOLVER_CALLS_H

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdbool.h>

typedef enum { EVD, EVDX, GVD, GVDX, X_EVD, X_EVDX, X_GVD, X_BATCHED, ROUTINES } routine;

typedef struct {
    routine routine;
    char precision; /* s, d, c or z */
    cusolverEigType_t itype;
    cusolverEigMode_t jobz;
    cusolverEigRange_t range;
    cublasFillMode_t uplo;
    int n, lda, ldb, il, iu, count;
    double vl, vu;
    bool mixed_types; /* w is said to have the other precision */
} job;

typedef struct {
    size_t on_device, on_host; /* bytes */
} sizes;

typedef struct {
    void *a, *b, *w, *work, *host_work;
    int *info;
} arrays;

/* A good job for all the vectors, whose arrays have gaps between their columns. */
job job_of(routine which, char precision, int n);

/* The text lasts until the next call. */
const char *describe(const job *j);

static inline bool is_generalized(const job *j) {
    return j->routine == GVD || j->routine == GVDX || j->routine == X_GVD;
}
static inline bool is_subset(const job *j) {
    return j->routine == EVDX || j->routine == GVDX || j->routine == X_EVDX;
}
static inline size_t real_bytes(const job *j) {
    return j->precision == 's' || j->precision == 'c' ? sizeof(float) : sizeof(double);
}
static inline size_t entry_bytes(const job *j) {
    return real_bytes(j) * (j->precision == 'c' || j->precision == 'z' ? 2 : 1);
}

/* cuSOLVER itself, as a `library` for the calls below. RTLD_DEFAULT stands for the drop-in. */
void *real_cusolver(void);

/* Older releases lack some. */
bool has_routine(void *library, routine which);

/* Both return the status. */
int query(void *library, cusolverDnHandle_t handle, const job *j, sizes *answer);
int solve(void *library, cusolverDnHandle_t handle, const job *j, const arrays *at, sizes given,
          int *found);

#endif
