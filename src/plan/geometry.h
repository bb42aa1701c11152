/* The algorithm's policy: how a matrix of a given order is cut up. */
#ifndef BIGEIG_PLAN_GEOMETRY_H
#define BIGEIG_PLAN_GEOMETRY_H

#include "device/device.h"
#include "plan/plan.h"

enum { SLAB_STEP = 128 }; /* columns of one thread block in the slab kernels */

/* The width of equal slabs that finish `columns` in the fewest rounds, none wider than `widest`. */
int64_t even_slab(int64_t columns, int ranks, int64_t widest);

/* The width of block columns for a matrix of order n: a multiple of `unit`. */
int64_t block_width(int64_t n, preferences prefs, const backend *kind, int64_t unit);

/* The tree is applied out of place, to a strip of so many of the slab's columns at a time. */
int64_t strip_columns(const plan *p);

/* Vectors are rebuilt in strips of so many. */
int64_t rebuilt_columns(const plan *p);

/* Of the deferred update, this much runs beside a panel's broadcast, and the rest beside the sum of
 * the last part. */
static inline double broadcast_share(int64_t parts) {
    return (double)parts / (double)(parts + 1);
}

/* The height of a slab or a reflector, with its rows of zeros. */
static inline int64_t padded_rows(int64_t n) {
    return round_up(n, 8);
}

sweep_shape shape_of_sweeps(const plan *p);

/* The sweeps are cut into parts with about as many tiles each. A part has the groups from its first
 * to the next part's. */
int64_t first_group(const sweep_shape *shape, int parts, int part);
int64_t first_sweep(const sweep_shape *shape, int parts, int part);
int64_t tiles_held(const sweep_shape *shape, int parts, int part);

/* Of the band, when a part begins. */
int64_t saved_columns(const sweep_shape *shape, int parts, int part);

/* Into how many parts the chase is cut, and the fewest fronts that their legs may have. */
int chase_parts(const plan *p);
int64_t shortest_leg(const plan *p);

/* The number of turns for which the saved bands and one turn's reflectors take least room. */
int least_memory_turns(const plan *p);

/* The order of interiors at which their samples and their products together cost least. */
int64_t best_interior(int64_t n, int64_t band);

/* With as many colours as the plan has room for. No interiors if the band is too short for any. */
sample_shape shape_of_samples(const plan *p);

/* With as many as an even spectrum needs. */
sample_shape with_fewer_colours(sample_shape shape);

/* How many interiors a rank solves at once. */
int64_t interiors_together(const plan *p);

/* Solving the interiors and multiplying by them takes as long as so many vectors by the exact
 * route.
 */
int64_t interiors_cost(const sample_shape *shape);

enum { MAX_TREE_DEPTH = 24 };

typedef struct {
    int64_t n;
    int64_t matrices; /* of one order, along the diagonal; each has its own top merge */
    int depth;        /* levels of merges; under the last are single rows */
    int leaf_level;   /* this level and those under it are multiplied out into dense leaves */
    bool adjoint;     /* the tree is also applied upward */
    double reach;     /* of a chunk's near sources, as a fraction of its width */
} tree_shape;

/* For so many matrices of the job's order. */
tree_shape shape_of_tree(const plan *p, int64_t matrices);
level_shape tree_level(const tree_shape *tree, int level);

#endif
