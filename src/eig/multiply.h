/* The product with a triangle, some of whose block columns may be far. */
#ifndef BIGEIG_EIG_MULTIPLY_H
#define BIGEIG_EIG_MULTIPLY_H

#include "dist/team.h"
#include "plan/workspace.h"

/* y = A(first:, first:) x, over this rank's block columns only. */
void multiply_triangle(rank *r, const triangle *a, int64_t first, view x, view y,
                       const product_space *space);

/* Adds that product to y, as one of the job's large products. If no block column is far, y may be
 * only some of its rows: those after the first `skipped`. */
void add_triangle_product(rank *r, const triangle *a, int64_t first, view x, int64_t skipped,
                          view y, const product_space *space);

#endif
