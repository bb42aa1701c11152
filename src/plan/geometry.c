#include "plan/geometry.h"

#include "device/tuning.h"

#include <math.h>

enum { DEFAULT_BLOCK = 512 };

int64_t even_slab(int64_t columns, int ranks, int64_t widest) {
    if (columns == 0)
        return 0;
    const int64_t width = ceil_div(columns, ceil_div(columns, ranks * widest) * ranks);
    return min64(min64(widest, columns),
                 width < INT64_C(8) * SLAB_STEP ? width : round_up(width, SLAB_STEP));
}

int64_t block_width(int64_t n, preferences wish, const backend *kind, int64_t unit) {
    return round_up(clamp64(n, 1, wish.block ? wish.block : DEFAULT_BLOCK),
                    kind->is_gpu ? GPU_TILE : unit);
}

/* Each group has two steps fewer than the one before. */
static int64_t tiles_before(const sweep_shape *shape, int64_t group) {
    return group * (group_steps(shape, 0) - group + 1);
}

int64_t first_group(const sweep_shape *shape, int ranks, int index) {
    const int64_t wanted = part_start(tiles_before(shape, sweep_groups(shape)), ranks, index);
    int64_t low = 0, high = sweep_groups(shape);
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (tiles_before(shape, middle) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t tiles_held(const sweep_shape *shape, int ranks, int index) {
    return tiles_before(shape, first_group(shape, ranks, index + 1)) -
           tiles_before(shape, first_group(shape, ranks, index));
}

/* Each segment loads and stores its rows once more, so long ones are faster. But they must be short
 * enough that a wave has work for every multiprocessor, even with a narrow slab. */
sweep_shape shape_of_sweeps(const plan *p) {
    const int64_t steps = p->job.n / p->band,
                  for_slab = min64(steps / 8, steps * ceil_div(p->slab, SLAB_STEP) / 1024);
    return (sweep_shape){p->job.n, p->band, 2 * p->band,
                         clamp64(for_slab, clamp64(steps / 32, 4, 24), 64)};
}

tree_shape shape_of_tree(const plan *p) {
    const int64_t n = p->job.n;
    tree_shape tree = {n, .depth = 2, .leaf_level = 1, .adjoint = p->turns,
                       .reach = is_single(p->job.type) ? 0.125 : 0.5};
    while ((INT64_C(1) << tree.depth) < n)
        tree.depth++;
    while (tree.leaf_level < tree.depth - 1 && (p->leaf << tree.leaf_level) < n)
        tree.leaf_level++;
    return tree;
}

/* In chunks of c, each of m poles costs 2c near roots, and 32 m / c far ones or 32^2 m / c^2
 * proxies. These c are the best for each. */
level_shape tree_level(const tree_shape *tree, int level) {
    level_shape shape = {tree->n, INT64_C(1) << level, 0};
    const int64_t size = merge_largest(&shape);
    if ((level > 0 || tree->adjoint) && level < tree->leaf_level && size >= 512)
        shape.chunk = round_up(
            (int64_t)(size < 4096 ? sqrt(16.0 * (double)size) : cbrt(1024.0 * (double)size) - 32),
            64);
    return shape;
}

/* Strips are wide enough to fill a card, and otherwise a small part of the slab. In the forward
 * order they take the place of a turn's reflectors, and a complex column is two of theirs. */
int64_t strip_columns(const plan *p) {
    const int64_t part = p->slab / (p->turns ? 6 * p->turns : 24),
                  most = p->slab * (p->turns && is_complex(p->job.type) ? 2 : 1);
    return min64(most, round_up(max64(part, (INT64_C(1) << 25) / p->job.n), GPU_TILE));
}
