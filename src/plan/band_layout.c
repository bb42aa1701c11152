#include "plan/band_layout.h"

#include "device/tuning.h"

/* ---- The chase ---- */

enum { TILES_AT_ONCE = 64 }; /* have a bundle for each multiprocessor of most cards */

static chase_space take_chase(const builder *b, const sweep_space *s) {
    const view band = take_bands(b, BIGEIG_PURPOSE_WORKSPACE);
    return (chase_space){
        band, .work = scratch_bytes(b, matrices(b) * chase_work_bytes(&s->shape, b->type))};
}

static view take_tiles(const builder *b, const sweep_space *s) {
    int64_t tiles = 0;
    for (int part = b->index; part < s->parts; part += b->plan->ranks)
        tiles = max64(tiles, tiles_held(&s->shape, s->parts, part));
    return take_packed(b->device, BIGEIG_PURPOSE_SWEEPS, b->type, s->shape.group * s->shape.band,
                       matrices(b) * tiles);
}

void for_sweeps(const builder *b, workspace *w) {
    const plan *p = b->plan;
    sweep_space *s = &w->sweeps;
    s->shape = shape_of_sweeps(p);
    s->band = w->band;
    s->parts = chase_parts(p);
    s->leg = p->leg ? p->leg : s->shape.n;
    if (!b->vectors)
        return;
    s->origins =
        take_records(b->device, BIGEIG_PURPOSE_WORKSPACE, sizeof(int64_t), wave_count(&s->shape));
    s->host_origins = host_records(b, sizeof(int64_t), wave_count(&s->shape));
    if (p->turns == 1) {
        s->tiles = take_tiles(b, s);
        return;
    }
    int64_t columns = 0;
    for (int part = b->index; part < s->parts; part += p->ranks)
        columns += part ? saved_columns(&s->shape, s->parts, part) : 0;
    s->saved = take_packed(has_spilled_blocks(p) ? b->spill : b->device, BIGEIG_PURPOSE_SWEEPS,
                           b->type, 2 * p->band, columns);
}

void for_chasing(const builder *b, workspace *w) {
    sweep_space *s = &w->sweeps;
    s->first_pass = take_chase(b, s);
    s->first_pass.parking =
        scratch(b, PARKED_ENTRIES * ceil_div(b->n, GPU_BAND), may_have_legs(b->plan));
}

void for_chase_vectors(const builder *b, workspace *w) {
    sweep_space *s = &w->sweeps;
    if (b->plan->turns > 1)
        s->tiles = take_tiles(b, s);
    const arena_mark before = b->device->now;
    if (b->plan->turns > 1)
        s->again = take_chase(b, s);
    arena_rewind(b->device, before); /* a turn's chase ends before its waves begin */
    for (int i = 0; i < 2; i++)
        s->waves[i] = take_packed(b->device, BIGEIG_PURPOSE_WORKSPACE, b->type,
                                  s->shape.group * s->shape.band,
                                  b->plan->ranks > 1 ? group_steps(&s->shape, 0) : 0);
    if (!b->plan->emulated) {
        s->wave_work = scratch_bytes(b, wave_work_bytes(&s->shape, b->type));
        return;
    }
    const int64_t columns = clamp64(group_steps(&s->shape, 0), 1, TILES_AT_ONCE) * s->shape.group;
    s->bundles.v = scratch(b, 2 * s->shape.band, columns);
    s->bundles.vt = scratch(b, 2 * s->shape.band, columns);
    s->bundles.projection = scratch(b, s->shape.band, b->plan->slab);
}

/* ---- The tree ---- */

/* Everything from the poles to the rotations is copied as one block. */
static merge_level take_level(arena *a, int64_t n) {
    merge_level level;
    level.roots = take_records(a, BIGEIG_PURPOSE_TREE, sizeof(merge_root), n);
    level.poles = take_records(a, BIGEIG_PURPOSE_TREE, sizeof(merge_pole), n);
    level.slots = take_records(a, BIGEIG_PURPOSE_TREE, sizeof(merge_slot), n);
    level.rotation_count = take_records(a, BIGEIG_PURPOSE_TREE, sizeof(int64_t), 1);
    level.rotations = take_records(a, BIGEIG_PURPOSE_TREE, sizeof(merge_rotation), n);
    return level;
}

void for_upper_tree(const builder *b, workspace *w) {
    tree_space *s = &w->tree;
    s->shape = shape_of_tree(b->plan, matrices(b));
    if (!b->vectors)
        return;
    const arena_mark start = b->device->now;
    for (int level = 0; level < s->shape.leaf_level; level++)
        s->levels[level] = take_level(b->device, b->n);
    const level_shape leaves = tree_level(&s->shape, s->shape.leaf_level);
    s->leaves =
        take_matrix(b->device, BIGEIG_PURPOSE_TREE, ELEMENT_D, b->n, merge_largest(&leaves));
    s->order = take_records(b->device, BIGEIG_PURPOSE_TREE, sizeof(int32_t), b->n);
    s->for_slabs = arena_since(b->device, start);
}

/* For values only, all levels use one set of buffers. */
void for_tree_building(const builder *b, workspace *w) {
    tree_space *s = &w->tree;
    if (b->index != 0)
        return;
    for (int level = b->vectors ? s->shape.leaf_level : 0; level < s->shape.depth; level++)
        s->levels[level] = b->vectors || level == 0 ? take_level(b->device, b->n) : s->levels[0];
    s->pole_edges = take_records(b->device, BIGEIG_PURPOSE_TREE, sizeof(merge_edge), b->n);
    s->root_edges = take_records(b->device, BIGEIG_PURPOSE_TREE, sizeof(merge_edge), b->n);
    s->spare_leaves =
        take_matrix(b->device, BIGEIG_PURPOSE_TREE, ELEMENT_D, s->leaves.rows, s->leaves.cols);
    host_tree *h = &s->host;
    h->entries = w->host_entries;
    h->values = w->host_values;
    h->level = take_level(b->host, b->n);
    h->pole_edges = take_records(b->host, BIGEIG_PURPOSE_TREE, sizeof(merge_edge), b->n);
    h->root_edges = take_records(b->host, BIGEIG_PURPOSE_TREE, sizeof(merge_edge), b->n);
    h->edges = take_records(b->host, BIGEIG_PURPOSE_TREE, sizeof(merge_edge), b->n);
    h->z = take_records(b->host, BIGEIG_PURPOSE_TREE, sizeof(double), b->n);
    h->exponents = take_records(b->host, BIGEIG_PURPOSE_TREE, sizeof(int32_t), b->n);
    h->tears = take_records(b->host, BIGEIG_PURPOSE_TREE, sizeof(tear), b->n);
    h->order = take_records(b->host, BIGEIG_PURPOSE_TREE, sizeof(int32_t), b->n);
    h->spare_order = take_records(b->host, BIGEIG_PURPOSE_TREE, sizeof(int32_t), b->n);
}

void for_tree_vectors(const builder *b, workspace *w) {
    tree_space *s = &w->tree;
    const int64_t strip = strip_columns(b->plan);
    int64_t nodes = 0;
    for (int level = 0; level < s->shape.leaf_level; level++) {
        const level_shape shape = tree_level(&s->shape, level);
        nodes = max64(nodes, level_work_rows(&shape));
    }
    for (int i = 0; i < 2; i++)
        s->strips[i] = take_matrix(b->device, BIGEIG_PURPOSE_WORKSPACE, ELEMENT_D, b->n, strip);
    s->far = take_matrix(b->device, BIGEIG_PURPOSE_WORKSPACE, ELEMENT_D, nodes, strip);
}

/* ---- Sampled vectors ---- */

/* A buffer on the device, with its twin on the host. */
static view mirrored(const builder *b, size_t bytes, int64_t count, view *on_host) {
    *on_host = host_records(b, bytes, count);
    return take_records(b->device, BIGEIG_PURPOSE_WORKSPACE, bytes, count);
}

void for_samples(const builder *b, workspace *w) {
    const plan *p = b->plan;
    sample_space *s = &w->samples;
    s->shape = shape_of_samples(p);
    s->spectrum = host_records(b, sizeof(double), b->n);
    s->basis = take_matrix(b->device, BIGEIG_PURPOSE_SAMPLES, b->type, coefficient_count(&s->shape),
                           basis_columns(&s->shape));
    s->poles = mirrored(b, sizeof(sample_pole), coefficient_count(&s->shape), &s->host_poles);
    s->products = take_matrix(p->spilled_samples ? b->spill : b->device, BIGEIG_PURPOSE_SAMPLES,
                              b->type, p->job.columns, ceil_div(sample_count(&s->shape), p->ranks));
    s->partners = mirrored(b, sizeof(int32_t), p->slab, &s->host_partners);
    s->positions = mirrored(b, sizeof(int32_t), p->slab, &s->host_positions);
}

/* Interiors have the buffers of a lone rank that finds all vectors of bands of their order. */
void for_interiors(const builder *b, workspace *w) {
    interior_space *s = &w->samples.interior;
    const int64_t order = w->samples.shape.order, count = coefficient_count(&w->samples.shape);
    const plan small = {{b->type, order, .columns = order},
                        .ranks = 1,
                        .band = b->plan->band,
                        .leaf = b->plan->leaf,
                        .slab = order,
                        .turns = 1,
                        .emulated = b->plan->emulated};
    const builder own = {&small,
                         0,
                         b->device,
                         b->host,
                         b->spill,
                         b->type,
                         interiors_together(b->plan) * order,
                         .vectors = true};
    workspace one = {.band = take_bands(&own, BIGEIG_PURPOSE_WORKSPACE)};
    one.host_entries = take_packed(b->host, BIGEIG_PURPOSE_WORKSPACE, b->type, 2, own.n);
    one.host_values = host_records(b, sizeof(double), own.n);
    for_sweeps(&own, &one);
    for_chasing(&own, &one);
    for_upper_tree(&own, &one);
    for_tree_building(&own, &one);
    for_tree_vectors(&own, &one);
    for_chase_vectors(&own, &one);
    s->sweeps = one.sweeps;
    s->tree = one.tree;
    s->values = mirrored(b, sizeof(double), count, &s->host_values);
    s->host_order = host_records(b, sizeof(int32_t), 2 * count);
}

void for_rebuilding(const builder *b, workspace *w) {
    const plan *p = b->plan;
    sample_space *s = &w->samples;
    s->fetched = scratch(b, p->ranks * p->slab, p->spilled_samples ? s->products.cols : 0);
    s->gathered = inbox(b, false, p->slab, sample_count(&s->shape));
    s->values = mirrored(b, sizeof(sample_value), p->slab, &s->host_values);
    s->coefficients = scratch(b, rebuilt_columns(p), coefficient_count(&s->shape));
    s->checks = scratch(b, b->n, CHECKS);
    s->errors = scratch(b, p->slab, CHECKS);
    s->host_errors = take_packed(b->host, BIGEIG_PURPOSE_WORKSPACE, b->type, p->slab, CHECKS);
}
