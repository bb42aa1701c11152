/* The host's part of a merge: sorting its poles, and setting aside those that need no root. */
#ifndef BIGEIG_EIG_DEFLATE_H
#define BIGEIG_EIG_DEFLATE_H

#include "plan/workspace.h"

/* order[0 .. count) = first, first + 1, ... sorted by value, ties in that order. */
void sort_rows(const double *values, int64_t first, int64_t count, int32_t *order, int32_t *spare);

/* Fills in one merge of the host's level from its children's `values` and edges. Every position
 * gets a pole and an edge; for a deflated one they are final. */
void deflate_merge(const host_tree *tree, double *values, const level_shape *shape, int64_t merge);

/* Once a merge with chunks has its roots: narrows each chunk's near sources, which were all. A lone
 * pole has no width to interpolate over, and keeps them. */
void find_near_sources(const merge_level *level, const level_shape *shape, int64_t merge,
                       const tree_shape *tree);

#endif
