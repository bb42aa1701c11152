/* The function behind the products' entry points. */
#ifndef BIGEIG_API_PRODUCTS_H
#define BIGEIG_API_PRODUCTS_H

#include "device/operation.h"

#include <bigeig/bigeig.h>

/* The steps are strides for one vector (`count` is then ignored), or else leading dimensions. */
typedef struct {
    element type;
    bool one_vector;
    char trans;
    int64_t count;
    number alpha, beta;
    const void *x, *y;
    int64_t x_step, y_step;
    bool x_by_rows; /* x holds the transpose of X. The Python module asks for this. */
} product_arguments;

bigeig_status multiply_matrix(bigeig_matrix *matrix, const product_arguments *given);

#endif
