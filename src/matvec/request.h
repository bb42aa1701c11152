/* What a caller asks of a resident matrix: y = alpha op(A) x + beta y. */
#ifndef BIGEIG_MATVEC_REQUEST_H
#define BIGEIG_MATVEC_REQUEST_H

#include "matvec/resident.h"

/* A caller's vectors: the columns of a matrix, or a single one with any stride but 0. */
typedef struct {
    const void *data;
    int64_t length, count, ld, stride;
    bool by_rows; /* they are the matrix's rows instead; only x may be so */
} vector_set;

typedef struct {
    const resident *matrix;
    char trans;
    number alpha, beta;
    vector_set x, y;
    element type;       /* of the vectors: the matrix's, or complex in the same precision */
    int64_t memory_cap; /* the device_memory setting */
    atomic_bool *wrote_output;
} product;

#endif
