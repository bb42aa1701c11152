/* The product with a triangle, some of whose block columns may be spilled. */
#ifndef BIGEIG_EIG_MULTIPLY_H
#define BIGEIG_EIG_MULTIPLY_H

#include "plan/workspace.h"
#include "team/team.h"

/* y = A(first:, first:) x, over this rank's block columns only. */
void multiply_triangle(rank *r, const triangle *a, int64_t first, view x, view y,
                       const product_space *space);

/* Adds that product to y; operation.h defines `bounded`. If no block column is spilled, y may be
 * only some of its rows: those after the first `skipped`. */
void add_triangle_product(rank *r, bool bounded, const triangle *a, int64_t first, view x,
                          int64_t skipped, view y, const product_space *space);

typedef struct {
    view x, y;
} operands;

/* For a triangle L that is not Hermitian, and its columns from `first` on: adds L x to the y that
 * goes by L's rows, and L^H x to the other. The first two end with L's last row, and the second two
 * begin with that column. All may be longer than L needs. */
void add_both_products(rank *r, const triangle *a, int64_t first, operands by_rows,
                       operands by_columns, const product_space *space);

#endif
