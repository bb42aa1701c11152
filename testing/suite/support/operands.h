/* Calls of bigeig_solve with any kinds of source and sink. */
#ifndef BIGEIG_TESTS_OPERANDS_H
#define BIGEIG_TESTS_OPERANDS_H

#include "support/eigen.h"

#include <pthread.h>

/* Sources are those before ALLOCATED, and sinks all but the first two. */
typedef enum { SPARSE, HERMITIAN, GENERAL, ARRAY, ON_HOST, ON_GPU, ALLOCATED } kind;

/* What a callback reads or writes. */
typedef struct {
    view entries;
    bool sink, on_gpu;
    pthread_t caller;
    int64_t calls, failing_call, columns;
    view w, w_as_seen;
} store;

/* `given` is a caller's array with its padding, and `whole` the matrix. */
bigeig_operand operand_of(bigeig_context *ctx, kind k, view given, view whole);

typedef struct {
    eigen_call call;
    bigeig_operand a, b, z;
} trial;

trial prepare_trial(bigeig_context *ctx, const eigenproblem *p, request asked, kind a, kind b,
                    kind z);
bigeig_status run_trial(bigeig_context *ctx, trial *t);

#endif
