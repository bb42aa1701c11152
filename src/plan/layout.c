/* Memory is a stack. A phase's buffers are either kept to the end of the solve, or are scratch,
 * whose place the next phase takes. The tables at the end list the phases in order. */
#include "plan/layout.h"

#include "device/tuning.h"
#include "plan/band_layout.h"
#include "team/collectives.h"

#include <stdlib.h>

enum { CALLERS_COLUMNS = 256 }; /* in each of a callback's two buffers */

static view sum_scratch(const builder *b, int64_t rows, int64_t cols) {
    return scratch(b, sum_scratch_entries(rows, cols, b->plan->ranks), 1);
}

static triangle take_triangle(const builder *b, bigeig_purpose purpose, int64_t spilled_blocks) {
    const triangle_shape shape = {b->n, b->plan->block, round_up(b->n + b->plan->band, 32),
                                  b->index, b->plan->ranks};
    const triangle_shape held = triangle_from(&shape, spilled_blocks);
    const int64_t kept = held.n > 0 ? triangle_entries(&held) : 0;
    return (triangle){shape, take_packed(b->device, purpose, b->type, kept, 1),
                      take_packed(b->spill, purpose, b->type, triangle_entries(&shape) - kept, 1),
                      spilled_blocks};
}

/* For a triangle times so many columns. `spilled` says whether it may have spilled block columns.
 */
static product_space take_product(const builder *b, const triangle_shape *shape, int64_t columns,
                                  bool spilled) {
    int64_t bytes = hermitian_work_bytes(shape, b->type, columns);
    if (b->plan->narrowed && columns > THIN_COLUMNS)
        bytes = min64(bytes, ceil_div(shape->block, GPU_BAND) * partial_bytes(b->n, b->type));
    product_space s = {scratch_bytes(b, bytes), .by_gemm = b->plan->emulated && columns > 1};
    for (int i = 0; i < 2; i++)
        s.slots[i] = scratch(b, spilled ? shape->height * b->width : 0, 1);
    return s;
}

/* A split product halves one block column. The emulation pads its factors to 1024 rows. */
static int64_t gemm_bytes(const builder *b) {
    const int64_t side = max64(b->n, is_single(b->type) ? GPU_TILE : 1024);
    return is_single(b->type)
               ? min64(gemm_work_bytes(b->type, side, b->plan->block, side), MOST_SPLIT_BYTES)
               : min64(gemm_work_bytes(b->type, side, side, side), MOST_EMULATION_BYTES);
}

static void inputs_and_values(const builder *b, workspace *w) {
    w->matrix = take_triangle(b, BIGEIG_PURPOSE_MATRIX, b->plan->spilled_matrix);
    if (b->plan->job.itype)
        w->factor = take_triangle(b, BIGEIG_PURPOSE_FACTOR, b->plan->spilled_factor);
    if (b->plan->job.itype && b->vectors) {
        w->generalized.overflow = scratch(b, b->n, 2);
        w->generalized.host_overflow =
            take_packed(b->host, BIGEIG_PURPOSE_WORKSPACE, b->type, b->n, 1);
    }
    if (b->index == 0)
        w->values =
            take_packed(b->device, BIGEIG_PURPOSE_WORKSPACE, real_element(b->type), b->n, 1);
    w->host_entries = take_packed(b->host, BIGEIG_PURPOSE_WORKSPACE, b->type, 2, b->n);
    w->host_values = host_records(b, sizeof(double), b->n);
    if (b->plan->ranks > 1)
        w->shared_values = take_records(b->device, BIGEIG_PURPOSE_WORKSPACE, sizeof(double), b->n);
    w->gemm_work = take_records(b->device, BIGEIG_PURPOSE_LIBRARY, 1,
                                b->plan->has_gemm_work ? gemm_bytes(b) : 0);
    if (b->plan->job.buffered)
        w->callers_block = take_records(
            b->spill, BIGEIG_PURPOSE_STAGING,
            (size_t)(b->n * clamp64(b->width / 2, 1, CALLERS_COLUMNS) * element_bytes(b->type)), 2);
}

static void probe_samples(const builder *b, workspace *w) {
    probe_space *s = &w->probe;
    if (!b->plan->probed)
        return;
    s->lenient = b->plan->lenient;
    s->vectors = scratch(b, b->n, 3);
    s->pencil = scratch(b, b->n, b->plan->pencil_probed ? 4 : 0);
    s->dots = scratch(b, b->plan->slab, 3);
    s->host = take_packed(b->host, BIGEIG_PURPOSE_WORKSPACE, b->type, b->n, 3);
    s->sum = sum_scratch(b, b->n, 1);
}

static void probe_products(const builder *b, workspace *w) {
    if (b->plan->probed)
        w->probe.product = take_product(b, &w->matrix.shape, 1, has_spilled_blocks(b->plan));
}

/* It comes back at the end, when B's factor is stored. */
static void loading(const builder *b, workspace *w) {
    load_space *s = &w->load;
    s->surveys = take_packed(b->device, BIGEIG_PURPOSE_WORKSPACE, ELEMENT_D, SURVEY_ROWS, b->n);
    s->host_surveys = take_packed(b->host, BIGEIG_PURPOSE_WORKSPACE, ELEMENT_D, SURVEY_ROWS, b->n);
    s->transposed = scratch(b, b->n * b->width, 1);
    s->column = scratch(b, b->n, b->n > b->width ? b->width : 0);
    /* It also serves the surveys, whose doubles may each take two entries. */
    s->sum = sum_scratch(b, max64(b->n, SURVEY_ROWS), max64(b->width, INT64_C(2) * SURVEY_ROWS));
}

static void standard_form(const builder *b, workspace *w) {
    generalized_space *s = &w->generalized;
    const int64_t owned = triangle_owned(&w->matrix.shape);
    if (!b->plan->job.itype)
        return;
    s->factor_column = inbox(b, b->plan->spilled_factor, b->n, b->width);
    s->matrix_column = scratch(b, b->n, b->width);
    s->row = scratch(b, b->width, owned * b->width);
    s->square = scratch(b, b->width, b->width);
    s->sum = sum_scratch(b, b->n, b->width);
    s->infos = take_records(b->device, BIGEIG_PURPOSE_WORKSPACE, sizeof(int32_t), owned);
    s->host_infos = host_records(b, sizeof(int32_t), owned);
    if (b->plan->job.itype > 1)
        s->product = take_product(b, &w->matrix.shape, GPU_BAND, b->plan->spilled_matrix);
}

static void band_and_t(const builder *b, workspace *w) {
    const int64_t block = b->plan->block;
    if (b->vectors)
        w->t_factors = take_matrix(b->device, BIGEIG_PURPOSE_MATRIX, b->type, block,
                                   triangle_owned(&w->matrix.shape) * block);
    w->band = take_bands(b, BIGEIG_PURPOSE_MATRIX);
}

static grid_space take_grid(const builder *b, const triangle *matrix) {
    const int ranks = b->plan->ranks, rows = plan_grid_rows(b->plan);
    grid_space g = {grid_row(ranks, rows), grid_column(ranks, rows), .partner = b->index,
                    padded_rows(b->n), *matrix};
    if (rows == 1)
        return g;
    const int col = place_in(g.row, b->index);
    g.own = place_in(g.column, b->index);
    g.mirrored = col % rows;
    g.partner = g.mirrored * g.row.count + col - g.mirrored + g.own;
    g.height = round_up(b->n, b->plan->block);
    const int64_t n = max64(rows_from(&g, g.own, 0) - (g.own < g.mirrored) * b->plan->block, 0);
    g.part =
        (triangle){.shape = {n, b->plan->block, round_up(n, 32), col / rows, g.row.count / rows}};
    g.part.storage = take_packed(b->device, BIGEIG_PURPOSE_WORKSPACE, b->type,
                                 triangle_entries(&g.part.shape), 1);
    return g;
}

static void band_reduction(const builder *b, workspace *w) {
    band_space *s = &w->reduction;
    s->grid = take_grid(b, &w->matrix);
    s->keeps_reflectors = b->vectors;
    const int64_t band = b->plan->band, block = b->plan->block, rows = rows_from(&s->grid, 0, 0),
                  sliced = has_several_rows(&s->grid) ? band : 0,
                  short_rows = (s->grid.column.count + 2) * sliced;
    for (int i = 0; i < 2; i++) {
        const bool own = i == 0 || b->plan->ranks > 1;
        s->vw[i] = own ? scratch(b, rows + band, 2 * block) : s->vw[0];
        s->wv[i] = own ? scratch(b, rows, 2 * block) : s->wv[0];
    }
    s->vt = scratch(b, rows, band);
    s->mirrored_vt = scratch(b, rows, sliced);
    s->small = scratch(b, 2 * block, band);
    s->gram = scratch(b, block, band);
    s->sum =
        sum_scratch(b, 2 * band, max64(s->grid.height + 2 * band, short_rows * s->grid.row.count));
    s->strip = b->plan->emulated ? ceil_div(band, WIDE_BAND / GPU_BAND) : band;
    s->panel_work = scratch_bytes(b, panel_work_bytes(max64(rows, short_rows), s->strip));
    s->product = take_product(b, &w->matrix.shape, band, b->plan->spilled_matrix);
    s->slices.t = scratch(b, band, sliced);
    s->slices.triangle = scratch(b, band, sliced);
    s->slices.short_panel = scratch(b, short_rows, sliced);
    s->slices.short_v = scratch(b, short_rows, sliced);
}

static void slab(const builder *b, workspace *w) {
    w->slab.vectors =
        take_matrix(b->device, BIGEIG_PURPOSE_SLAB, b->type, padded_rows(b->n), b->plan->slab);
}

static void band_and_factor_vectors(const builder *b, workspace *w) {
    slab_space *s = &w->slab;
    for (int i = 0; i < 2; i++) {
        s->columns[i] = inbox(b, has_spilled_blocks(b->plan), s->vectors.rows, b->width);
        s->t_factors[i] = inbox(b, false, b->plan->block, b->plan->block);
    }
    s->overlaps = scratch(b, b->plan->slab, b->plan->block);
    s->projection = scratch(b, b->plan->block, b->plan->slab);
}

static void taus_and_gram(const builder *b, workspace *w) {
    if (b->plan->early_gram)
        w->slab.gram = scratch(b, b->n, b->n);
    w->inverse_taus = take_packed(b->device, BIGEIG_PURPOSE_MATRIX, b->type, 1, b->n);
}

static void one_stage_reduction(const builder *b, workspace *w) {
    w->band = take_packed(b->device, BIGEIG_PURPOSE_MATRIX, b->type, 2, b->n);
    w->work = scratch_bytes(b, tridiagonal_work_bytes(b->n, b->type));
}

static void one_stage_vectors(const builder *b, workspace *w) {
    if (!b->plan->early_gram)
        w->slab.gram = scratch(b, b->n, b->n);
    w->slab.projection = scratch(b, b->n, b->plan->slab);
}

static void library_call(const builder *b, workspace *w) {
    w->info = take_records(b->device, BIGEIG_PURPOSE_WORKSPACE, sizeof(int32_t), 1);
    w->work = take_records(b->device, BIGEIG_PURPOSE_LIBRARY, 1, b->plan->diagonalize_bytes);
}

static void direct_factor_vectors(const builder *b, workspace *w) {
    if (b->plan->job.itype == 3)
        w->slab.projection = scratch(b, b->n, b->plan->slab);
}

enum { KEPT = 0, SCRATCH = 1, IF_VECTORS = 2, IF_SAMPLED = 4 };

typedef struct {
    void (*take)(const builder *b, workspace *w);
    int flags;
} phase;

// clang-format off
static const phase every_method[] = {
    {inputs_and_values,       KEPT},
    {probe_samples,           KEPT},
    {probe_products,          SCRATCH},
    {loading,                 SCRATCH},
    {standard_form,           SCRATCH},
    {0}};

static const phase two_stage[] = {
    {band_and_t,              KEPT},
    {band_reduction,          SCRATCH},
    {for_sweeps,              KEPT},
    {for_chasing,             SCRATCH},
    {for_upper_tree,          KEPT},
    {for_tree_building,       SCRATCH},
    {for_samples,             KEPT | IF_SAMPLED},
    {for_interiors,           SCRATCH | IF_SAMPLED},
    {slab,                    KEPT | IF_VECTORS},
    {for_rebuilding,          SCRATCH | IF_SAMPLED},
    {for_tree_vectors,        SCRATCH | IF_VECTORS},
    {for_chase_vectors,       SCRATCH | IF_VECTORS},
    {band_and_factor_vectors, SCRATCH | IF_VECTORS},
    {0}};

static const phase one_stage[] = {
    {taus_and_gram,           KEPT},
    {one_stage_reduction,     SCRATCH},
    {for_upper_tree,          KEPT},
    {for_tree_building,       SCRATCH},
    {slab,                    KEPT | IF_VECTORS},
    {for_tree_vectors,        SCRATCH | IF_VECTORS},
    {one_stage_vectors,       SCRATCH | IF_VECTORS},
    {0}};

static const phase direct[] = {
    {library_call,            SCRATCH},
    {direct_factor_vectors,   SCRATCH | IF_VECTORS},
    {0}};
// clang-format on

/* Buffers on the host are all kept. */
static void take_phases(const builder *b, const phase *p, workspace *w) {
    for (; p->take; p++) {
        const arena_mark before = b->device->now;
        if ((b->vectors || !(p->flags & IF_VECTORS)) &&
            (b->plan->interior || !(p->flags & IF_SAMPLED)))
            p->take(b, w);
        if (p->flags & SCRATCH)
            arena_rewind(b->device, before);
    }
}

void lay_out(const plan *p, int index, arena *on_device, arena *on_host, arena *spill,
             workspace *w) {
    static const phase *const methods[] = {[BIGEIG_METHOD_TWO_STAGE] = two_stage,
                                           [BIGEIG_METHOD_DIRECT] = direct,
                                           [BIGEIG_METHOD_ONE_STAGE] = one_stage};
    const builder b = {p,
                       index,
                       on_device,
                       on_host,
                       spill,
                       p->job.type,
                       p->job.n,
                       .width = min64(p->block, p->job.n),
                       .vectors = p->job.columns > 0};
    *w = (workspace){0};
    take_phases(&b, every_method, w);
    take_phases(&b, methods[p->method], w);
}

int64_t bytes_to_spill(const plan *p, int index) {
    arena on_device = counting_arena(), on_host = counting_arena(), spill = counting_arena();
    lay_out(p, index, &on_device, &on_host, &spill, &(workspace){0});
    return (int64_t)(spill.peak.bytes - spill.peak.by_purpose[BIGEIG_PURPOSE_STAGING]);
}

bool allocate_workspace(rank *r, const plan *p, workspace *w) {
    device *d = r->device;
    arena on_device = counting_arena(), on_host = counting_arena(), spill = counting_arena();
    lay_out(p, r->index, &on_device, &on_host, &spill, w);
    const int64_t host_bytes = (int64_t)on_host.peak.bytes, bytes = (int64_t)on_device.peak.bytes;
    r->host_scratch = malloc((size_t)host_bytes + 1);
    if (!r->host_scratch)
        device_fault(d, BIGEIG_ERROR_HOST_MEMORY, "cannot allocate %s of host memory",
                     format_bytes(host_bytes).text);
    on_host = arena_on(r->host_scratch, host_bytes);
    on_device = arena_on(device_allocate(d, bytes), bytes);
    r->scratch = on_device.memory;
    if (spill.peak.bytes && !rank_failed(r))
        r->spill_scratch = d->backend->allocate(d, MEMORY_SPILL, (int64_t)spill.peak.bytes);
    spill = arena_on(r->spill_scratch, (int64_t)spill.peak.bytes);
    lay_out(p, r->index, &on_device, &on_host, &spill, w);
    r->callers_block = w->callers_block;
    d->gemm_work = w->gemm_work;
    return team_barrier(r);
}
