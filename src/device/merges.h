/* One level of the divide-and-conquer tree, as the devices hold it.
 *
 * Level l cuts each matrix into 2^l even merges. A merge's eigenvectors are
 * diag(left child's, right child's) * rotations * U. Its positions are first the `kept` roots of
 * its secular equation, ascending, then the deflated values. Position p stands for row `target` of
 * the children's positions. U(i, j) = weight_i * scale_j / (pole_i - root_j) among the kept
 * positions, and the identity among the others. Arrays are indexed by position, counted over the
 * whole level.
 *
 * In a product with U, the roots are the sources of the terms and the poles their targets. With its
 * adjoint it is the other way round. */
#ifndef BIGEIG_DEVICE_MERGES_H
#define BIGEIG_DEVICE_MERGES_H

#include "device/view.h"

#include <float.h>
#include <math.h>

typedef struct {
    double value, weight;
} merge_pole;

/* The root is origin + offset, origin being its nearest pole, so that pole - root loses no digits.
 */
typedef struct {
    double origin, offset, scale;
} merge_root;

typedef struct {
    int32_t first, kept; /* of the merge that this position is in */
    int32_t target;
    int32_t near_first, near_end; /* the sources too close to this chunk to interpolate */
} merge_slot;

/* Rotations are applied last to first. One whose `kept` row is the next one's `deflated` row forms
 * a chain with it; different chains touch different rows. */
typedef struct {
    double cosine, sine;
    int32_t deflated, kept;
} merge_rotation;

/* A merge's matrix is diag(its children's) + u u^T. u has these two entries, on either side of the
 * cut. */
typedef struct {
    double above, below;
} tear;

/* A position's entries in the first and last row of its merge's eigenvectors. */
typedef struct {
    double top, bottom;
} merge_edge;

typedef struct {
    int64_t n, merges;
    int64_t chunk; /* poles that share interpolation nodes; 0: nothing is interpolated */
} level_shape;

/* A root further from a chunk than the chunk's half width is interpolated with a relative error
 * under (2 + sqrt 3)^-32 = 5e-19. Single precision needs only an eighth of the width, for 2^-32. */
enum { CHEBYSHEV_NODES = 32 };

HOST_DEVICE int64_t merge_start(const level_shape *l, int64_t merge) {
    return merge * l->n / l->merges;
}
HOST_DEVICE int64_t merge_cut(const level_shape *l, int64_t merge) {
    return (2 * merge + 1) * l->n / (2 * l->merges);
}
HOST_DEVICE int64_t merge_largest(const level_shape *l) {
    return ceil_div(l->n, l->merges);
}
HOST_DEVICE int64_t merge_chunks(const level_shape *l) {
    return l->chunk ? ceil_div(merge_largest(l), l->chunk) : 0;
}

/* Rows of the far field: the nodes of every chunk of every merge. */
HOST_DEVICE int64_t level_nodes(const level_shape *l) {
    return l->merges * merge_chunks(l) * CHEBYSHEV_NODES;
}

/* With many chunks, GPUs also gather each one's sources at its nodes, as proxies. */
HOST_DEVICE bool level_has_proxies(const level_shape *l) {
    return merge_chunks(l) > 16;
}
HOST_DEVICE int64_t level_work_rows(const level_shape *l) {
    return level_nodes(l) * (level_has_proxies(l) ? 2 : 1);
}

HOST_DEVICE double pole_minus_root(double pole, const merge_root *root) {
    return (pole - root->origin) - root->offset;
}

/* A root, or a pole in the same form. */
HOST_DEVICE merge_root merge_point(const merge_pole *poles, const merge_root *roots, int64_t i,
                                   bool is_root) {
    if (is_root)
        return roots[i];
    const merge_root pole = {poles[i].value, -0.0, poles[i].weight}; /* x + -0 takes no addition */
    return pole;
}

/* No target before position `end` is above this. Root j lies between poles j and j + 1. */
HOST_DEVICE double highest_target(const merge_pole *poles, const merge_root *roots, int64_t end,
                                  int64_t kept_end, bool adjoint) {
    return !adjoint         ? poles[end - 1].value
           : end < kept_end ? poles[end].value
                            : nextafter(roots[end - 1].origin + roots[end - 1].offset, DBL_MAX);
}

#endif
