/* T = Z diag(values) Z^T by divide and conquer: LAPACK's stedc, but Z is never stored.
 *
 * A merge joins two halves as T = diag(T1, T2) + u u^T. In the halves' eigenvectors that is
 * diag(poles) + z z^T, whose eigenvalues are the roots of 1 + sum of z_i^2 / (pole_i - x).
 *
 * The way up keeps O(n) numbers per level and finds all eigenvalues. Only rank 0 takes it, since
 * cards that rounded differently could deflate differently, and their vectors would not be
 * orthogonal to each other. The way down turns any range of columns into eigenvectors. The samples
 * go up once more instead, to be multiplied by Z^T. */
#include "eig/tree.h"

#include "device/entries.h"
#include "eig/deflate.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

#include <float.h>
#include <math.h>

/* Takes an off-diagonal entry e out, with |e| t^2 from the diagonal entry above it and |e| / t^2
 * from the one below. Usually t is 1. Where the three entries fall steeply, that would drown the
 * small one, so t is a power of two that lays more on the large one. */
static tear tear_at(double *values, double above, double e, double below) {
    const double size = fabs(e), large = fmax(fabs(above), fabs(below)),
                 small = fmin(fabs(above), fabs(below));
    const int shift =
                  small < size && size < large ? ilogb(fmin(large / size, size / small)) / 2 : 0,
              up = fabs(above) > fabs(below) ? shift : -shift;
    values[0] -= ldexp(size, 2 * up);
    values[1] -= ldexp(size, -2 * up);
    return (tear){ldexp(sqrt(size), up), copysign(ldexp(sqrt(size), -up), e)};
}

/* The end of the part that begins at `first`: as in LAPACK, the matrix splits where an off-diagonal
 * entry is negligible beside its two neighbours. */
static int64_t part_end(view entries, int64_t first) {
    int64_t end = first + 1;
    while (end < entries.cols && fabs(host_real(entries, 1, end - 1)) >
                                     DBL_EPSILON / 2 * sqrt(fabs(host_real(entries, 0, end - 1))) *
                                         sqrt(fabs(host_real(entries, 0, end))))
        end++;
    return end;
}

/* Scales one part to a largest entry near 1, and tears it into single rows. A merge has weights in
 * one part only, so values of different scales never meet. */
static void tear_part(const tree_space *tree, int64_t first, int64_t end) {
    const host_tree *host = &tree->host;
    double *values = (double *)tree->host.values.data, largest = 0;
    for (int64_t i = first; i < end; i++)
        for (int row = 0; row < (i + 1 < end ? 2 : 1); row++)
            largest = fmax(largest, fabs(host_real(tree->host.entries, row, i)));
    int exponent = 0;
    frexp(largest, &exponent);
    for (int64_t i = first; i < end; i++) {
        values[i] = ldexp(host_real(tree->host.entries, 0, i), -exponent);
        ((int32_t *)host->exponents.data)[i] = exponent;
        ((merge_edge *)host->edges.data)[i] = (merge_edge){1, 1};
        ((tear *)host->tears.data)[i] = (tear){0, 0};
    }
    for (int64_t i = first; i + 1 < end; i++)
        ((tear *)host->tears.data)[i] =
            tear_at(values + i, ldexp(host_real(tree->host.entries, 0, i), -exponent),
                    ldexp(host_real(tree->host.entries, 1, i), -exponent),
                    ldexp(host_real(tree->host.entries, 0, i + 1), -exponent));
}

/* The bytes of a level that deflation fills. In a small solve, each copy saved counts. */
static view deflated_part(const merge_level *level, int64_t rotations) {
    const int64_t bytes =
        level->rotations.data - level->poles.data + rotations * (int64_t)sizeof(merge_rotation);
    return view_of_records(level->poles.data, (size_t)bytes, 1);
}

static void merge_one_level(rank *r, const tree_space *tree, int index) {
    const host_tree *host = &tree->host;
    const merge_level *level = &tree->levels[index];
    const level_shape shape = tree_level(&tree->shape, index);
    double *values = (double *)tree->host.values.data;
    int64_t *rotations = (int64_t *)host->level.rotation_count.data;
    *rotations = 0;
    for (int64_t merge = 0; merge < shape.merges; merge++)
        deflate_merge(host, values, &shape, merge);

    const view_pair there[] = {
        {deflated_part(level, *rotations), deflated_part(&host->level, *rotations)},
        {tree->pole_edges, host->pole_edges}};
    const view_pair back[] = {{level->roots, host->level.roots},
                              {tree->root_edges, host->root_edges}};
    transfer_list(r, INWARD, sizeof there / sizeof *there, there);
    submit(r->device, &(operation){OP_SOLVE_MERGES,
                                   .tree = {tree->root_edges, tree->pole_edges, .level = *level},
                                   .shape.level = shape});
    transfer_list(r, OUTWARD, sizeof back / sizeof *back, back);

    for (int64_t i = 0; i < shape.n && !rank_failed(r); i++) {
        const merge_slot slot = ((const merge_slot *)host->level.slots.data)[i];
        const merge_root root = ((const merge_root *)host->level.roots.data)[i];
        const bool kept = i - slot.first < slot.kept;
        values[i] = kept ? root.origin + root.offset
                         : ((const merge_pole *)host->level.poles.data)[i].value;
        ((merge_edge *)host->edges.data)[i] =
            ((const merge_edge *)(kept ? host->root_edges : host->pole_edges).data)[i];
        if (!isfinite(values[i] + root.scale))
            device_fault(r->device, BIGEIG_ERROR_NO_CONVERGENCE,
                         "the secular equation did not converge in a merge with %d poles",
                         slot.kept);
    }
    if (!shape.chunk || view_empty(tree->leaves))
        return;
    for (int64_t merge = 0; merge < shape.merges && !rank_failed(r); merge++)
        find_near_sources(&host->level, &shape, merge, &tree->shape);
    upload(r, level->slots, host->level.slots);
}

static void sort_values(rank *r, const tree_space *tree) {
    const host_tree *host = &tree->host;
    const int64_t n = tree->host.values.cols;
    double *values = (double *)tree->host.values.data, *unsorted = (double *)host->z.data;
    int32_t *order = (int32_t *)host->order.data;
    for (int64_t i = 0; i < n; i++)
        unsorted[i] = ldexp(values[i], ((const int32_t *)host->exponents.data)[i]);
    if (tree->shape.matrices == 1)
        sort_rows(unsorted, 0, n, order, (int32_t *)host->spare_order.data);
    for (int64_t i = 0; i < n; i++) {
        order[i] = tree->shape.matrices == 1 ? order[i] : (int32_t)i;
        values[i] = unsorted[order[i]];
    }
    if (!view_empty(tree->order))
        upload(r, tree->order, host->order);
}

/* Writes the chosen columns of level `top`, and takes them down through the levels before `end`.
 * Each level swaps the two buffers. Returns the one with the result. */
static view descend(rank *r, const tree_space *tree, int top, int end, view chosen, view here,
                    view other, view far) {
    submit(r->device,
           &(operation){OP_MERGE_COLUMNS, .tree = {here, chosen, .level = tree->levels[top]},
                        .shape.level = tree_level(&tree->shape, top)});
    for (int level = top + 1; level < end; level++) {
        const view from = here;
        here = other;
        other = from;
        submit(r->device, &(operation){OP_DESCEND, .tree = {here, from, far, tree->levels[level]},
                                       .shape.level = tree_level(&tree->shape, level)});
    }
    return here;
}

static void multiply_out_leaves(rank *r, const tree_space *tree) {
    const bool odd_swaps = (tree->shape.depth - 1 - tree->shape.leaf_level) % 2;
    descend(r, tree, tree->shape.leaf_level, tree->shape.depth, (view){0},
            odd_swaps ? tree->spare_leaves : tree->leaves,
            odd_swaps ? tree->leaves : tree->spare_leaves, (view){0});
}

/* The input was finite, so only a fault can break this. A NaN would never let the sorts end. */
static bool is_finite(rank *r, view entries) {
    for (int64_t i = 0; i < entries.cols && !rank_failed(r); i++)
        if (!isfinite(host_real(entries, 0, i)) ||
            (i + 1 < entries.cols && !isfinite(host_real(entries, 1, i))))
            device_fault(r->device, BIGEIG_ERROR_VERIFY,
                         "the reduction of a finite matrix gave NaN or Inf");
    return !rank_failed(r);
}

void build_merge_tree(rank *r, const tree_space *tree) {
    if (r->index == 0 && is_finite(r, tree->host.entries)) {
        for (int64_t first = 0, end; first < tree->host.entries.cols; first = end)
            tear_part(tree, first, end = part_end(tree->host.entries, first));
        for (int level = tree->shape.depth - 1; level >= 0 && !rank_failed(r); level--)
            merge_one_level(r, tree, level);
        if (!rank_failed(r))
            sort_values(r, tree);
        if (!view_empty(tree->leaves))
            multiply_out_leaves(r, tree);
    }
    broadcast(r, STREAM_COMPUTE, 0, tree->for_slabs);
}

void apply_tree(rank *r, const tree_space *tree, view positions, view vectors) {
    for (int64_t col = 0; col < vectors.cols && !rank_failed(r); col += tree->strips[0].cols) {
        const int64_t cols = min64(tree->strips[0].cols, vectors.cols - col);
        const view strip =
            descend(r, tree, 0, tree->shape.leaf_level, view_cols(positions, col, cols),
                    view_cols(tree->strips[0], 0, cols), view_cols(tree->strips[1], 0, cols),
                    view_cols(tree->far, 0, cols));
        submit(r->device,
               &(operation){OP_APPLY_LEAVES,
                            .leaves = {view_cols(vectors, col, cols), strip, tree->leaves},
                            .shape.level = tree_level(&tree->shape, tree->shape.leaf_level)});
        checkpoint(r, (double)col / (double)vectors.cols);
    }
}

void apply_tree_adjoint(rank *r, const tree_space *tree, view rows) {
    const int64_t parts = 1 + is_complex(rows.type), width = tree->strips[0].cols / parts;
    for (int64_t col = 0; col < rows.cols && !rank_failed(r); col += width) {
        const view part = view_cols(rows, col, min64(width, rows.cols - col)),
                   strips[] = {view_cols(tree->strips[0], 0, parts * part.cols),
                               view_cols(tree->strips[1], 0, parts * part.cols)};
        int level = tree->shape.leaf_level;
        submit(r->device,
               &(operation){OP_CONVERT, .convert = {strips[1 - level % 2], .from = part}});
        submit(r->device,
               &(operation){OP_APPLY_LEAVES,
                            .leaves = {strips[level % 2], strips[1 - level % 2], tree->leaves},
                            .shape.level = tree_level(&tree->shape, level), .adjoint = true});
        while (level-- > 0)
            submit(
                r->device,
                &(operation){OP_DESCEND,
                             .tree = {strips[level % 2], strips[1 - level % 2],
                                      view_cols(tree->far, 0, strips[0].cols), tree->levels[level]},
                             .shape.level = tree_level(&tree->shape, level), .adjoint = true});
        submit(r->device, &(operation){OP_CONVERT, .convert = {part, strips[0], tree->order}});
        checkpoint(r, (double)col / (double)rows.cols);
    }
}
