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

int64_t block_width(int64_t n, preferences prefs, const backend *kind, int64_t unit) {
    return round_up(clamp64(n, 1, prefs.block ? prefs.block : max64(DEFAULT_BLOCK, 4 * unit)),
                    kind->is_gpu ? max64(GPU_TILE, unit) : unit);
}

/* Without vectors there is nothing to keep, so one rank may as well make all the sweeps. */
int chase_parts(const plan *p) {
    return p->job.columns || p->leg ? p->turns * p->ranks : 1;
}

/* A part takes a beat for each leg of its steps, and must end before the rank's next begins. */
int64_t shortest_leg(const plan *p) {
    return ceil_div(ceil_div(p->job.n, p->band), p->ranks - 1);
}

/* Each group has two steps fewer than the one before. */
static int64_t tiles_before(const sweep_shape *shape, int64_t group) {
    return group * (group_steps(shape, 0) - group + 1);
}

/* The least with so many tiles before it. The root of the quadratic comes within one of it. */
int64_t first_group(const sweep_shape *shape, int parts, int part) {
    const int64_t wanted = part_start(tiles_before(shape, sweep_groups(shape)), parts, part);
    const double top = (double)(group_steps(shape, 0) + 1) / 2;
    const int64_t under = (int64_t)(top - sqrt(fmax(top * top - (double)wanted, 0)));
    return under + (tiles_before(shape, under) < wanted);
}

int64_t first_sweep(const sweep_shape *shape, int parts, int part) {
    return min64(first_group(shape, parts, part) * shape->group, shape->n - 1);
}

int64_t tiles_held(const sweep_shape *shape, int parts, int part) {
    return tiles_before(shape, first_group(shape, parts, part + 1)) -
           tiles_before(shape, first_group(shape, parts, part));
}

int64_t saved_columns(const sweep_shape *shape, int parts, int part) {
    return band_columns(shape) - first_sweep(shape, parts, part);
}

/* A rank has n^2 / (2 ranks turns) numbers of reflectors, and at most 2 b n for each turn. */
int least_memory_turns(const plan *p) {
    return (int)clamp64((int64_t)sqrt((double)p->job.n / (double)(4 * p->band * p->ranks)), 1,
                        MAX_TURNS);
}

/* Separators cost 2 n^3 b / L flops, and the interiors' products 2 n^2 L. */
int64_t best_interior(int64_t n, int64_t band) {
    return min64((int64_t)sqrt((double)(n * band)), MAX_INTERIOR);
}

/* The order is a multiple of 8, so that an interior's vectors need no rows of zeros. */
sample_shape shape_of_samples(const plan *p) {
    const int64_t b = p->band, rows = p->job.n - 2 * b,
                  count = max64(rows / (round_up(max64(p->interior, b), 8) + b), 0),
                  order = count ? (rows / count - b) / 8 * 8 : 0;
    return (sample_shape){p->job.n, b, count, order, min64(ceil_div(p->job.n, 16), count * order)};
}

sample_shape with_fewer_colours(sample_shape shape) {
    shape.colours = ceil_div(shape.colours, 2);
    return shape;
}

/* Their buffers take the slab's place, and an interior's are under 8 times its vectors. */
int64_t interiors_together(const plan *p) {
    const sample_shape shape = shape_of_samples(p);
    if (!shape.order)
        return 1;
    const int64_t own = ceil_div(shape.interiors, p->ranks),
                  most = clamp64(p->job.n * p->slab / (8 * shape.order * shape.order), 1, own);
    return ceil_div(own, ceil_div(own, most));
}

/* The solves are bound by latency, which is as long as 3e7 / n vectors on an H100. */
int64_t interiors_cost(const sample_shape *shape) {
    return shape->order + min64(30000000 / shape->n, shape->n / 4);
}

/* Each segment loads and stores its rows once more, so long ones are faster. But they must be short
 * enough that a wave has work for every multiprocessor, even with a narrow slab, or with the
 * samples. */
sweep_shape shape_of_sweeps(const plan *p) {
    const int64_t steps = p->job.n / p->band,
                  columns = p->interior ? min64(p->slab, p->job.n / 8 / p->ranks) : p->slab,
                  for_slab = min64(steps / 8, steps * ceil_div(columns, SLAB_STEP) / 1024);
    return (sweep_shape){p->job.n, p->band, 2 * p->band,
                         clamp64(for_slab, clamp64(steps / 32, 4, 24), 64)};
}

tree_shape shape_of_tree(const plan *p, int64_t matrices) {
    const int64_t n = p->job.n;
    tree_shape tree = {n * matrices,
                       matrices,
                       .depth = 2,
                       .leaf_level = 1,
                       .adjoint = p->interior,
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
    level_shape shape = {tree->n, tree->matrices << level, 0};
    const int64_t size = merge_largest(&shape);
    if ((level > 0 || tree->adjoint) && level < tree->leaf_level && size >= 512)
        shape.chunk = round_up(
            (int64_t)(size < 4096 ? sqrt(16.0 * (double)size) : cbrt(1024.0 * (double)size) - 32),
            64);
    return shape;
}

/* Strips are wide enough to fill a card, and otherwise a small part of the slab. A complex sample
 * takes two of their columns. */
int64_t strip_columns(const plan *p) {
    const int64_t most = p->slab * (p->interior && is_complex(p->job.type) ? 2 : 1);
    return min64(most, round_up(max64(p->slab / 24, (INT64_C(1) << 25) / p->job.n), GPU_TILE));
}

/* Their coefficients may always take the place of a turn's reflectors. A few GiB are plenty. */
int64_t rebuilt_columns(const plan *p) {
    const int64_t in_place = p->turns > 1 ? p->job.n / (2 * (int64_t)p->ranks * p->turns) : 0,
                  widest = clamp64(max64(p->slab / 4, in_place), GPU_TILE,
                                   clamp64((INT64_C(1) << 29) / p->job.n, 1024, 4096));
    return even_slab(p->slab, 1, widest / GPU_TILE * GPU_TILE);
}
