#include "plan/sizing.h"

#include "device/tuning.h"
#include "plan/costs.h"
#include "plan/estimate.h"
#include "plan/layout.h"

#include <math.h>

enum {
    DEFAULT_LEAF = 256,
    LEAST_SAMPLED_ORDER = 2048,
    LEAST_WIDENED_ORDER = 16384,
    PART_ENTRIES = 8192 * GPU_BAND
};

/* cuSOLVER's needs are bounded by a formula, so that a plan is the same with and without the card.
 * A release that asks for more than the formula gets it. -1 if it refuses the order, as those of
 * CUDA 12 do from about 27000 or 32768 on. */
static int64_t library_bytes(const machine *m, job j) {
    const int64_t asked =
        m->query_device ? m->kind->dense_work_bytes(m->query_device, j.type, j.n, 1, j.columns > 0)
                        : 0;
    const int64_t entries = 4 * j.n * j.n + 1024 * j.n + (1 << 20);
    return asked < 0 ? asked : max64(asked, m->kind->is_gpu ? entries * element_bytes(j.type) : 0);
}

static bool has_two_stages_in_double(const plan *p) {
    return p->method == BIGEIG_METHOD_TWO_STAGE && !is_single(p->job.type);
}

plan least_plan(job j, preferences prefs, const machine *m, bigeig_method method, int ranks) {
    plan p = {.job = j, .method = method, .ranks = ranks, .turns = 1};
    p.card = slowest_card(
        m, ranks,
        (int64_t)fmin(0.6 * pow((double)j.n, 2) * (double)element_bytes(j.type) / ranks, 0x1p62));
    const bool gpu = m->kind->is_gpu;
    const bool direct = method == BIGEIG_METHOD_DIRECT;
    /* Only LAPACK is taken on trust. cuSOLVER 13.0 can return wrong vectors, and no error, when
     * entries span many decades. */
    p.probed = prefs.verify || (!prefs.unprobed && (gpu || !direct));
    p.pencil_probed = prefs.verify && j.itype;
    p.lenient = !prefs.verify && !direct;
    if (direct) {
        p.block = round_up(j.n, GPU_TILE);
        p.slab = j.columns;
        p.diagonalize_bytes = library_bytes(m, j);
    } else {
        const bool one_stage = method == BIGEIG_METHOD_ONE_STAGE;
        p.emulated = prefs.emulation == EMULATION_ON && has_two_stages_in_double(&p);
        p.band = one_stage            ? 1
                 : prefs.band && !gpu ? prefs.band
                 : p.emulated         ? WIDE_BAND
                                      : GPU_BAND;
        p.block = one_stage ? round_up(j.n, GPU_TILE) : block_width(j.n, prefs, m->kind, p.band);
        p.split = (prefs.split ? prefs.split > 0 : gpu) && !one_stage && is_single(j.type);
        p.has_gemm_work = gpu && (p.split ? !has_slow_doubles(p.card)
                                          : p.emulated && (p.card.emulates || p.card.size == 0));
        p.leaf = prefs.leaf ? prefs.leaf : DEFAULT_LEAF;
        p.slab = even_slab(j.columns, ranks, prefs.slab ? prefs.slab : SLAB_STEP);
        if (!one_stage && j.columns)
            p.turns = prefs.turns ? (int)prefs.turns : least_memory_turns(&p);
        p.gridded = prefs.gridded;
    }
    return p;
}

plan with_emulation(plan least, preferences prefs, const machine *m) {
    if (prefs.emulation != EMULATION_AUTO || !least.card.emulates || !has_slow_doubles(least.card))
        return least;
    prefs.emulation = EMULATION_ON;
    return least_plan(least.job, prefs, m, least.method, least.ranks);
}

int64_t narrowest_block(const plan *p, preferences prefs, const machine *m) {
    return prefs.block || p->method != BIGEIG_METHOD_TWO_STAGE
               ? p->block
               : min64(p->block, round_up(m->kind->is_gpu ? GPU_TILE : GPU_BAND, p->band));
}

plan with_narrowest_blocks(plan p, preferences prefs, const machine *m) {
    const int64_t narrowest = narrowest_block(&p, prefs, m);
    p.narrowed = narrowest < p.block;
    p.block = narrowest;
    return p;
}

plan with_widened_blocks(plan p, preferences prefs, const machine *m) {
    p.widened = m->kind->is_gpu && p.ranks == 1 && has_two_stages_in_double(&p) && !p.emulated &&
                !prefs.block && p.job.n >= LEAST_WIDENED_ORDER && !has_slow_doubles(p.card);
    p.block *= 1 + p.widened;
    return p;
}

plan with_grid(plan p, const machine *m) {
    p.gridded |= m->kind->is_gpu && grid_rows(p.ranks) > 1;
    return p;
}

static void lay_out_rank(const void *p, int index, arena *on_device, arena *on_host) {
    workspace unused;
    lay_out(p, index, on_device, on_host, on_host, &unused);
}

demand demand_of_solve(const plan *p) {
    return (demand){p->ranks, lay_out_rank, p};
}

bool plan_fits(const plan *p, const machine *m) {
    return demand_fits(demand_of_solve(p), m);
}

/* Slabs are as wide as the fewest rounds need and no wider, so the plan changes only when a whole
 * round is gained or lost. */
void widen_slabs(plan *p, const machine *m) {
    plan trial = *p;
    int64_t fitting = 1, too_wide = ceil_div(p->job.columns, (int64_t)p->ranks * SLAB_STEP) + 1;
    while (too_wide - fitting > 1) {
        const int64_t steps = (fitting + too_wide) / 2;
        trial.slab = even_slab(p->job.columns, p->ranks, steps * SLAB_STEP);
        if (plan_fits(&trial, m)) {
            fitting = steps;
            *p = trial;
        } else {
            too_wide = steps;
        }
    }
}

hardware hardware_of(const machine *m, int ranks) {
    return (hardware){1, m->fast_links ? nvlink_link : pcie_link,
                      (int)ceil_div(m->count, max64(m->nodes, 1)), m->nodes > 0,
                      .nccl = m->nccl && m->nodes && ranks == m->count};
}

double seconds_on(const plan *p, const machine *m) {
    const hardware h = hardware_of(m, p->ranks);
    return estimate_solve(p, &h);
}

static void keep_if_faster(plan *best, const plan *other, const machine *m) {
    if (seconds_on(other, m) < seconds_on(best, m))
        *best = *other;
}

void choose_overlap(plan *p, preferences prefs, const machine *m) {
    if (p->method == BIGEIG_METHOD_ONE_STAGE && p->job.columns) {
        plan early = *p;
        early.early_gram = true;
        p->early_gram = plan_fits(&early, m);
    }
    if (p->method != BIGEIG_METHOD_TWO_STAGE)
        return;
    p->part_entries = p->ranks > 1 ? prefs.part_entries : 0;
    p->leg = may_have_legs(p) && prefs.leg ? max64(prefs.leg, shortest_leg(p)) : 0;
    p->tails = max64(prefs.tails, 1);
    p->tail = min64(prefs.tail, p->slab / (p->tails + 1));
    if (!m->kind->is_gpu)
        return;
    plan other = *p;
    other.part_entries = PART_ENTRIES;
    if (!prefs.part_entries)
        keep_if_faster(p, &other, m);
    other = *p;
    for (int64_t leg = 128; leg <= 512 && may_have_legs(p) && !prefs.leg; leg *= 2) {
        other.leg = max64(leg, shortest_leg(p));
        keep_if_faster(p, &other, m);
    }
    other = *p;
    for (int sixteenths = 2; sixteenths <= 8 && !prefs.tail; sixteenths++) {
        other.tail = p->slab * sixteenths / 16 / SLAB_STEP * SLAB_STEP;
        keep_if_faster(p, &other, m);
    }
    /* These sinks are about as slow as the devices, so they should start early and have little left
     * when those end. */
    other.tails = 3;
    other.tail = p->slab / 4 / SLAB_STEP * SLAB_STEP;
    if (!prefs.tail && (p->job.to_callback || m->nodes || p->ranks > 1))
        keep_if_faster(p, &other, m);
}

plan with_samples(plan p, preferences prefs) {
    if (p.method != BIGEIG_METHOD_TWO_STAGE || !p.job.columns || prefs.unsampled)
        return p;
    p.interior = prefs.interior ? prefs.interior : best_interior(p.job.n, p.band);
    p.always_sampled = prefs.interior;
    const sample_shape shape = with_fewer_colours(shape_of_samples(&p));
    if (!shape.interiors ||
        (!prefs.interior && (p.job.n < LEAST_SAMPLED_ORDER ||
                             p.job.columns < sample_count(&shape) + interiors_cost(&shape))))
        p.interior = 0;
    return p;
}
