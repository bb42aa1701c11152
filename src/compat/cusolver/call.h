/* A call of any of cuSOLVER's dense Hermitian eigensolvers, or of its query for the workspace. The
 * drop-in is built without CUDA's headers, so that one library serves CUDA 12 and 13. */
#ifndef BIGEIG_COMPAT_CUSOLVER_CALL_H
#define BIGEIG_COMPAT_CUSOLVER_CALL_H

#include "compat/request.h"
#include "device/view.h"

/* Of cusolverStatus_t. */
enum {
    STATUS_SUCCESS = 0,
    STATUS_ALLOC_FAILED = 2,
    STATUS_EXECUTION_FAILED = 6,
    STATUS_NOT_SUPPORTED = 9
};

/* Those that a routine lacks are 0. */
typedef struct {
    void *handle, *params;
    int itype, jobz, range, uplo;
    int a_type, b_type, w_type, compute_type;
    int64_t n, lda, ldb, il, iu, count;
    void *a, *b, *w, *work, *host_work;
    int *info;

    /* Only the routines that are named after their precision have these. */
    double vl, vu;
    int *found, lwork, *lwork_answer;

    /* Only the generic ones, whose names have an X, have these. */
    void *vl_address, *vu_address;
    int64_t *wide_found;
    size_t bytes, host_bytes, *bytes_answer, *host_bytes_answer;
} cusolver_arguments;

/* Calls a function that has a certain routine's parameters, and returns its status. */
typedef int cusolver_relay(void *function, const cusolver_arguments *g);

/* An exported solver and its query. */
typedef struct {
    const char *name, *query_name;
    cusolver_relay *solve, *query;
    bool generic, generalized, subset, stacked;
    bool is_complex, is_double; /* unless it is generic */
} cusolver_routine;

/* What the caller would have reached without the drop-in. */
typedef struct {
    void *solve, *query; /* NULL if its cuSOLVER has no such routine */
    int (*get_stream)(void *handle, void **stream);
    bool is_caller; /* cuSOLVER makes the call itself */
} displaced;

typedef struct {
    request request; /* first, so that a context_task can find the rest */
    const cusolver_routine *routine;
    cusolver_arguments given;
    element type;  /* ELEMENT_BYTE for types that bigeig does not have */
    int64_t count; /* of matrices */
    int64_t bytes; /* of the workspace on the device */
    displaced displaced;
    void *stream;
} cusolver_call;

#endif
