/* Every buffer of a solve, on one rank. layout.c says when each is alive. */
#ifndef BIGEIG_PLAN_WORKSPACE_H
#define BIGEIG_PLAN_WORKSPACE_H

#include "plan/geometry.h"

typedef struct {
    view surveys, host_surveys; /* of all columns */
    view transposed;            /* a block column, for transposing */
    view column, sum;           /* for reversing */
} load_space;

typedef struct {
    view work;
    bool by_gemm;
    view slots[2]; /* each holds a spilled block column */
} product_space;

typedef struct {
    view factor_column, matrix_column; /* copies of spilled block columns, or other devices' */
    view row;                          /* one block row of this device's block columns */
    view square, sum, infos, host_infos;
    view overflow, host_overflow; /* zeros, and the finished vectors' products with them */
    product_space product;
} generalized_space;

/* A rank's place in the grid, and its part of A. grid.h has the picture. */
typedef struct {
    rank_group row, column;
    int own, mirrored; /* the sets of rows that its part's rows and columns belong to */
    int partner;       /* the rank that has those two swapped */
    int64_t height;    /* of A, with the rows of zeros that the reduction works on */
    triangle part;
} grid_space;

static inline bool has_several_rows(const grid_space *g) {
    return g->column.count > 1;
}

/* How many rows of a set are in row `first` or under it. */
static inline int64_t rows_from(const grid_space *g, int set, int64_t first) {
    const triangle_shape dealt = {.block = g->part.shape.block, .rank = set, g->column.count};
    return triangle_columns_before(&dealt, g->height) -
           triangle_columns_before(&dealt, min64(first, g->height));
}

/* For panels that are factored in slices, on a grid of several rows. */
typedef struct {
    view t, triangle;
    view short_panel, short_v;
} slice_space;

typedef struct {
    /* [V W] and [W V] of each panel in a block column, side by side. Block columns take the two of
     * each alternately. A lone rank is done with one before it needs the other, so they coincide.
     */
    view vw[2], wv[2];
    view vt, mirrored_vt, small, gram, sum, panel_work;
    int64_t strip; /* the columns of a panel that one kernel takes */
    bool keeps_reflectors;
    product_space product;
    grid_space grid;
    slice_space slices;
} band_space;

typedef struct {
    view vectors; /* x, A x, and Z x */
    view pencil;  /* four more, for the steps of a generalized problem */
    view dots, host, sum;
    product_space product;
    bool lenient;
} probe_space;

typedef struct {
    view band, work, parking; /* the band is a copy, since the chase destroys it */
} chase_space;

typedef struct {
    view v, vt, projection;
} bundle_space;

typedef struct {
    sweep_shape shape;
    int parts;        /* that the sweeps are cut into: one for each rank in each turn */
    int64_t leg;      /* the fronts that a part makes before it passes columns on */
    view band, saved; /* before the first part, and before this rank's others */
    chase_space first_pass, again;
    view tiles, origins, host_origins;
    view waves[2], wave_work;
    bundle_space bundles; /* only if they are applied by gemm */
} sweep_space;

/* Rank 0's host copy of the level being merged. */
typedef struct {
    view entries, values; /* the tridiagonal matrix by diagonals, and its eigenvalues so far */
    merge_level level;
    view pole_edges, root_edges;
    view edges, z, order, spare_order; /* by row of the children */
    view exponents;                    /* likewise: the true value is 2^exponent times the tree's */
    view tears;                        /* by off-diagonal entry */
} host_tree;

typedef struct {
    tree_shape shape;
    merge_level levels[MAX_TREE_DEPTH];
    view leaves;
    view order;     /* the top merge's positions by ascending eigenvalue */
    view for_slabs; /* the bytes of all that the slabs need, to broadcast at once */
    view pole_edges, root_edges, spare_leaves;
    view strips[2], far; /* the tree is applied out of place, to a few columns at a time */
    host_tree host;
} tree_space;

typedef struct {
    sweep_space sweeps; /* for those that are solved together */
    tree_space tree;
    view values, host_values, host_order; /* the eigenvalues of all, and room to sort them */
} interior_space;

typedef struct {
    sample_shape shape; /* with as many colours as there is room for, until the routes are chosen */
    view spectrum;      /* the band's eigenvalues, on the host */
    view basis, poles, host_poles;
    interior_space interior;
    view products; /* of this rank's samples, with a row for each wanted eigenvector */

    /* For one slab. */
    view fetched, gathered; /* products from spill memory, and from all ranks */
    view values, host_values, coefficients;
    view checks, errors, host_errors;
    view partners, host_partners, positions, host_positions; /* of the vectors to redo */
} sample_space;

typedef struct {
    view vectors;                  /* with rows of zeros under row n */
    view columns[2], t_factors[2]; /* prefetched block columns and their T */
    view gram;                     /* V^H V of the one-stage method */
    view overlaps, projection;     /* Z^H V, and T V^H Z */
} slab_space;

typedef struct {
    triangle matrix, factor;
    view t_factors;     /* T of each block of band reflectors, side by side */
    view inverse_taus;  /* of the one-stage method */
    view band;          /* by diagonals */
    view values;        /* real, in the job's precision */
    view host_values;   /* doubles */
    view shared_values; /* on their way to the other ranks */
    view host_entries;  /* 2 by n in the precision of the job: the tridiagonal, later the values */
    view callers_block, gemm_work;
    view info, work; /* of the one call that the direct and the one-stage method begin with */
    load_space load;
    generalized_space generalized;
    probe_space probe;
    band_space reduction;
    sweep_space sweeps;
    tree_space tree;
    sample_space samples;
    slab_space slab;
} workspace;

/* Room for the eigenvalues in the job's precision. */
static inline view rounded_values(const workspace *w) {
    const view room = w->host_entries;
    return view_of(room.data, real_element(room.type), room.cols, 1, room.cols);
}

#endif
