#include "safety/trace/kernels.h"

#include "device/tuning.h"

#include <stdlib.h>

static int64_t hermitian_flops(const operation *op) {
    const triangle_shape *t = &op->shape.triangle;
    int64_t entries = 0;
    for (int64_t left = t->rank * t->block; left < t->n; left += t->ranks * t->block) {
        const int64_t first = max64(left, op->first),
                      cols = max64(min64(left + t->block, t->n) - first, 0);
        const int64_t top = op->first + op->skipped, end = top + op->hermitian.y.rows;
        entries += op->trans_a ? cols * (t->n - left)
                               : cols * max64(end - max64(first, top), 0) +
                                     max64(min64(first + cols, end) - max64(first, top), 0) *
                                         (t->n - first - cols);
    }
    return 2 * entries * op->hermitian.x.cols;
}

static const char *hermitian_complaint(const operation *op) {
    const triangle_shape *t = &op->shape.triangle;
    const view x = op->hermitian.x, y = op->hermitian.y;
    int64_t offset = 0;
    for (int64_t j = t->rank; j * t->block < t->n; j += t->ranks) {
        if (triangle_offset(t, j) != offset)
            return "a block column does not follow the one before";
        offset += (t->height - j * t->block) * min64(t->block, t->n - j * t->block);
    }
    if (offset > op->hermitian.storage.rows)
        return "the block columns overrun their storage";
    const int64_t cols = t->n - op->first, rows = cols + op->first % t->block;
    if (x.rows != (op->trans_a == 'C' ? rows : cols) || y.cols != x.cols ||
        (op->trans_a ? y.rows + x.rows != rows + cols : op->skipped + y.rows > x.rows))
        return "the vectors do not match the matrix";
    const bool thin = x.cols <= THIN_COLUMNS && op->first == 0;
    if (op->first == 0 && y.rows != x.rows)
        return "a product from the first row cannot be cut";
    return view_bytes(op->hermitian.work) <
                   (thin ? hermitian_work_bytes(t, x.type, x.cols)
                         : partial_bytes(y.rows +
                                             (op->trans_a == 'N' ? 0 : op->first + op->skipped) %
                                                 GPU_TILE,
                                         x.type))
               ? "too little work space"
               : NULL;
}

static int64_t steps_of(const sweep_shape *s, int64_t sweep) {
    return ceil_div(s->n - 1 - sweep, s->band);
}

/* A step applies its reflector to one block from both sides, and to two from one side. */
static int64_t chase_flops(const operation *op) {
    const sweep_shape *s = &op->shape.sweeps;
    int64_t steps = 0;
    for (int64_t sweep = op->first; sweep < op->end; sweep++)
        steps += clamp64(op->skipped + op->fronts - sweep, 0, steps_of(s, sweep)) -
                 clamp64(op->skipped - sweep, 0, steps_of(s, sweep));
    return 12 * s->band * s->band * steps * bands_in(s, op->chase.band);
}

/* Each step of each group must have a tile to itself, with none left over. */
static const char *tile_complaint(const operation *op, const int64_t *origins, bool *taken) {
    const sweep_shape *s = &op->shape.sweeps;
    const view tiles = column_share(op->chase.tiles, bands_in(s, op->chase.band), 0);
    int64_t count = 0;
    for (int64_t sweep = op->first; sweep < op->end; sweep += s->group)
        for (int64_t step = 0; step < steps_of(s, sweep); step++, count++) {
            const int64_t wave = sweep / s->group - step / s->segment - lowest_wave(s);
            if (wave < 0 || wave >= op->chase.origins.cols)
                return "a wave has no origin";
            const int64_t first = reflector_offset(s, origins, sweep, step),
                          last = reflector_offset(s, origins, sweep + s->group - 1, step);
            if (first < 0 || first % tiles.ld || first / tiles.ld >= tiles.cols ||
                last + s->band != first + tiles.rows)
                return "a reflector is outside the tiles";
            if (taken[first / tiles.ld])
                return "two reflectors share a place";
            taken[first / tiles.ld] = true;
        }
    return count == tiles.cols ? NULL : "a tile is never written";
}

static const char *chase_complaint(const operation *op, const int64_t *origins) {
    const sweep_shape *s = &op->shape.sweeps;
    if (op->chase.band.rows != 2 * s->band || op->chase.band.cols % (s->n + 2 * s->band))
        return "the band has no room for the bulges";
    if (view_bytes(op->chase.work) <
        bands_in(s, op->chase.band) * chase_work_bytes(s, op->chase.band.type))
        return "too little work space";
    if (op->fronts < s->n && op->chase.parking.rows < ceil_div(s->n, GPU_BAND) * PARKED_ENTRIES)
        return "too little room to park the windows";
    if (view_empty(op->chase.tiles) || op->skipped > op->first)
        return NULL;
    bool *taken = calloc((size_t)op->chase.tiles.cols, sizeof *taken);
    const char *complaint = taken ? tile_complaint(op, origins, taken) : "no memory to check it";
    free(taken);
    return complaint;
}

/* How many of the tile's reflectors begin inside the matrix. */
static int64_t reflectors_in(const operation *op, int64_t tile) {
    const sweep_shape *s = &op->shape.sweeps;
    const int64_t top = tile_top(s, op->first, op->skipped + tile);
    return top < 0 ? 0 : clamp64(s->n - 1 - top, 0, s->group);
}

static int64_t wave_flops(const operation *op) {
    int64_t reflectors = 0;
    for (int64_t tile = 0; tile < op->wave.tiles.cols; tile++)
        reflectors += reflectors_in(op, tile);
    return 4 * op->shape.sweeps.band * reflectors * op->wave.z.cols;
}

/* Tiles go down the matrix, so the first and the last are the ones that could leave it. */
static const char *wave_complaint(const operation *op) {
    const sweep_shape *s = &op->shape.sweeps;
    const int64_t tiles = op->wave.tiles.cols;
    if (op->wave.z.rows < round_up(s->n, 8))
        return "the vectors lack their rows of zeros";
    if (tiles && (!reflectors_in(op, 0) || !reflectors_in(op, tiles - 1)))
        return "a tile is outside the vectors";
    const bool ends_segment = tiles % s->segment == 0;
    if (reflectors_in(op, tiles) && !ends_segment)
        return "the wave lacks its last tile";
    return tiles > group_steps(s, 0) ||
                   view_bytes(op->wave.work) < wave_work_bytes(s, op->wave.z.type)
               ? "too little work space"
               : NULL;
}

static const char *tree_complaint(const operation *op) {
    const level_shape *l = &op->shape.level;
    const merge_level *level = &op->tree.level;
    const view to = op->tree.to, work = op->tree.work;
    if (level->poles.cols != l->n || level->roots.cols != l->n || level->slots.cols != l->n ||
        (op->code == OP_SOLVE_MERGES ? to.cols : to.rows) != l->n ||
        merge_start(l, l->merges) != l->n)
        return "the level does not match its operands";
    return op->code == OP_DESCEND && l->chunk &&
                   (work.rows < level_work_rows(l) || work.cols < to.cols)
               ? "too little work space"
               : NULL;
}

static const char *sample_complaint(const operation *op) {
    const sample_shape *s = &op->shape.samples;
    const view to = op->samples.to, from = op->samples.from;
    if (op->samples.poles.cols != coefficient_count(s) || interior_top(s, s->interiors) > s->n)
        return "the interiors do not match the band";
    const bool matches = op->code == OP_WRITE_SAMPLES
                             ? to.rows == s->n && op->first + to.cols <= sample_count(s) &&
                                   from.rows == coefficient_count(s) &&
                                   from.cols == basis_columns(s)
                             : to.cols == coefficient_count(s) && from.cols == s->colours &&
                                   from.rows == to.rows && op->samples.values.cols == to.rows;
    return matches ? NULL : "the samples do not match their operands";
}

const char *kernel_complaint(const operation *op, const int64_t *origins) {
    const view c = op->product.c, a = op->product.a;
    switch (op->code) {
    case OP_HERMITIAN_PRODUCT:
        return hermitian_complaint(op);
    case OP_CHASE:
        return chase_complaint(op, origins);
    case OP_APPLY_WAVE:
        return wave_complaint(op);
    case OP_SOLVE_MERGES:
    case OP_MERGE_COLUMNS:
    case OP_DESCEND:
        return tree_complaint(op);
    case OP_WRITE_SAMPLES:
    case OP_FIND_COEFFICIENTS:
        return sample_complaint(op);
    case OP_APPLY_LEAVES:
        return op->leaves.leaves.cols < merge_largest(&op->shape.level) ? "a leaf is cut off"
                                                                        : NULL;
    case OP_FACTOR_PANEL:
        return view_bytes(op->panel.work) < panel_work_bytes(op->panel.a.rows, op->panel.a.cols)
                   ? "too little work space"
                   : NULL;
    case OP_INNER_PRODUCTS:
        return view_bytes(op->inner.work) < view_bytes(op->inner.c) ? "too little work space"
                                                                    : NULL;
    case OP_TRSM:
        return a.rows != a.cols || a.rows != (op->right ? c.cols : c.rows)
                   ? "the triangle does not match"
                   : NULL;
    default:
        return NULL;
    }
}

/* With no deflation, and with evenly spread poles, which have two chunks' worth of near roots. */
static int64_t descend_flops(const operation *op) {
    const level_shape *l = &op->shape.level;
    const int64_t chunks = merge_chunks(l),
                  far = level_has_proxies(l) ? chunks * CHEBYSHEV_NODES / l->chunk + 8 : chunks + 1,
                  per_row = l->chunk ? 2 * l->chunk + far * CHEBYSHEV_NODES : merge_largest(l);
    return 2 * per_row * l->n * op->tree.to.cols;
}

/* Work that is bound by memory counts as none. */
int64_t operation_flops(const operation *op) {
    const view result = op->views[0], a = op->product.a;
    const int64_t entries = result.rows * result.cols;
    switch (op->code) {
    case OP_GEMM:
        return 2 * entries * (op->trans_a == 'N' ? a.cols : a.rows);
    case OP_INNER_PRODUCTS:
        return 2 * entries * op->inner.a.rows;
    case OP_TRSM:
        return entries * a.rows;
    case OP_CHOLESKY:
        return entries * result.rows / 3;
    case OP_FACTOR_PANEL:
        return 3 * entries * result.cols;
    case OP_HERMITIAN_PRODUCT:
        return hermitian_flops(op);
    case OP_CHASE:
        return chase_flops(op);
    case OP_APPLY_WAVE:
        return wave_flops(op);
    case OP_FORM_BUNDLES:
        return 5 * op->bundles.tiles.cols * op->shape.sweeps.band * op->shape.sweeps.band *
               op->shape.sweeps.band;
    case OP_SOLVE_MERGES: /* a few sums over all poles for each root */
        return 32 * op->shape.level.n * merge_largest(&op->shape.level);
    case OP_DESCEND:
        return descend_flops(op);
    case OP_APPLY_LEAVES:
        return 2 * entries * merge_largest(&op->shape.level);
    default:
        return 0;
    }
}
