#include "plan/costs.h"

#include "device/tuning.h"
#include "plan/geometry.h"
#include "team/team.h"

#include <math.h>

enum { UNIT_ORDER = 32768 };

/* The first three are seconds on one card, in real double precision at n = UNIT_ORDER, of the parts
 * that grow as n^3, n^2 and n. The last of them is latency, which no precision changes. */
typedef struct {
    double cubic, square, linear;
    double if_single, if_complex; /* factors on the other two parts */
} fitted_cost;

/* Fitted to an H100 80GB and an H200, from n = 8192 to 92673; the direct method from 256 to 32768.
 * Single precision is taken to have split products. */
static const fitted_cost fitted[STAGE_COUNT] = {
    [BIGEIG_STAGE_LOAD] = {.square = 0.11, .if_single = 0.6, .if_complex = 2},
    [BIGEIG_STAGE_CHOLESKY] = {.cubic = 0.26, .square = 0.09, .if_single = 1, .if_complex = 4},
    [BIGEIG_STAGE_STANDARD_FORM] = {.cubic = 0.75, .square = 0.18, .if_single = 1, .if_complex = 4},
    [BIGEIG_STAGE_BAND] =
        {.cubic = 1.1, .square = 0.07, .linear = 0.09, .if_single = 0.47, .if_complex = 3.6},
    [BIGEIG_STAGE_CHASE] = {.square = 0.075, .linear = 0.04, .if_single = 0.7, .if_complex = 2.3},
    [BIGEIG_STAGE_TREE] = {.square = 0.0135, .linear = 0.022, .if_single = 1, .if_complex = 1},
    [BIGEIG_STAGE_TREE_VECTORS] = {.cubic = 0.04,
                                   .square = 0.31,
                                   .if_single = 0.87,
                                   .if_complex = 1},
    [BIGEIG_STAGE_CHASE_VECTORS] = {.cubic = 1.73,
                                    .square = 0.08,
                                    .if_single = 0.49,
                                    .if_complex = 3.3},
    [BIGEIG_STAGE_BAND_VECTORS] = {.cubic = 1.49, .if_single = 0.35, .if_complex = 3.8},
    [BIGEIG_STAGE_FACTOR_VECTORS] = {.cubic = 0.74, .if_single = 1, .if_complex = 4},
    [BIGEIG_STAGE_DIRECT] =
        {.cubic = 23.7, .square = 3.2, .linear = 0.22, .if_single = 0.6, .if_complex = 2.1},
    [BIGEIG_STAGE_STORE] = {.square = 0.175, .if_single = 0.5, .if_complex = 2},
    [BIGEIG_STAGE_INTERIORS] = {.linear = 0.13, .if_single = 1, .if_complex = 1},
    [BIGEIG_STAGE_SAMPLES] = {.cubic = 1.85, .square = 0.8, .if_single = 0.62, .if_complex = 2.7},
    [BIGEIG_STAGE_REBUILD] = {.square = 0.085, .if_single = 1, .if_complex = 2.6},
};

/* The stages that differ with a wide band, on an H100 with cuBLAS's emulation forced. The complex
 * factors are from n = 12288, and the last two are taken from the stages most like them. */
static const fitted_cost emulated[STAGE_COUNT] = {
    [BIGEIG_STAGE_CHOLESKY] = {.cubic = 0.67, .square = 0.2, .if_complex = 3.1},
    [BIGEIG_STAGE_STANDARD_FORM] = {.cubic = 2.07, .square = 0.35, .if_complex = 3.4},
    [BIGEIG_STAGE_BAND] = {.cubic = 5.4, .square = 0.15, .linear = 0.36, .if_complex = 3.4},
    [BIGEIG_STAGE_CHASE] = {.square = 0.7, .linear = 3.1, .if_complex = 7},
    [BIGEIG_STAGE_CHASE_VECTORS] = {.cubic = 7, .square = 3, .if_complex = 4},
    [BIGEIG_STAGE_BAND_VECTORS] = {.cubic = 4, .square = 0.45, .if_complex = 4},
    [BIGEIG_STAGE_FACTOR_VECTORS] = {.cubic = 2, .if_complex = 4},
    [BIGEIG_STAGE_INTERIORS] = {.linear = 1.8, .if_complex = 1},
    [BIGEIG_STAGE_SAMPLES] = {.cubic = 7, .square = 26, .if_complex = 4},
    [BIGEIG_STAGE_REBUILD] = {.square = 0.21, .if_complex = 4},
};

static bool is_emulated(const plan *p, bigeig_stage stage) {
    return p->emulated && emulated[stage].if_complex > 0;
}

/* How many times as long the plan's card takes as an H100, for work that keeps so much of the
 * H100's units for double precision busy. */
static double on_card(const plan *p, double busy) {
    return p->card.size > 0 ? fmax(busy / p->card.doubles, 1) / p->card.size : 1;
}

/* The same for a stage's products. In single precision, a card with slow doubles does not split
 * them, and is about as fast as an H100 is in double. */
static double products_on_card(const plan *p, bigeig_stage stage) {
    if (stage == BIGEIG_STAGE_LOAD || stage == BIGEIG_STAGE_STORE)
        return 1;
    if (is_emulated(p, stage))
        return on_card(p, 0);
    if (stage == BIGEIG_STAGE_TREE_VECTORS)
        return on_card(p, 0.4);
    return is_single(p->job.type) && has_slow_doubles(p->card)
               ? on_card(p, 0) / fitted[stage].if_single
               : on_card(p, 0.8);
}

double sample_share(const plan *p) {
    if (!p->interior)
        return 0;
    const sample_shape shape = with_fewer_colours(shape_of_samples(p));
    return (double)sample_count(&shape) / (double)p->job.n;
}

double passes_of(const plan *p, bigeig_stage stage) {
    return stage == BIGEIG_STAGE_SAMPLES && p->interior
               ? ceil(sample_share(p) * (double)p->job.n / (double)(p->slab * p->ranks))
               : (double)plan_rounds(p);
}

/* How much of the table's work the plan has. */
static double portion(const plan *p, bigeig_stage stage) {
    const bool direct = p->method == BIGEIG_METHOD_DIRECT, generalized = p->job.itype != 0,
               chased = p->method == BIGEIG_METHOD_TWO_STAGE;
    const double vectors = (double)p->job.columns / (double)p->job.n;
    switch (stage) {
    case BIGEIG_STAGE_LOAD:
        return generalized ? 2 : 1;
    case BIGEIG_STAGE_CHOLESKY:
    case BIGEIG_STAGE_STANDARD_FORM:
        return generalized;
    case BIGEIG_STAGE_BAND: /* the one-stage method takes about twice as long */
        return chased ? 1 : 2 * !direct;
    case BIGEIG_STAGE_TREE:
        return !direct;
    case BIGEIG_STAGE_CHASE:
        return chased * (p->leg ? 1 : 0.99 + 0.01 * p->turns);
    case BIGEIG_STAGE_INTERIORS: /* over half is latency, which those that go together share */
        return p->interior ? 0.45 + 0.55 / (double)interiors_together(p) : 0;
    case BIGEIG_STAGE_SAMPLES:
        return sample_share(p);
    case BIGEIG_STAGE_REBUILD: /* the table has interiors of the order that suits UNIT_ORDER */
        return vectors * (double)p->interior / (double)best_interior(UNIT_ORDER, GPU_BAND);
    case BIGEIG_STAGE_CHASE_VECTORS:
        return chased && !p->interior ? vectors : 0;
    case BIGEIG_STAGE_TREE_VECTORS:
        return direct || p->interior ? 0 : vectors;
    case BIGEIG_STAGE_BAND_VECTORS:
        return direct ? 0 : vectors;
    case BIGEIG_STAGE_FACTOR_VECTORS:
        return generalized ? vectors : 0;
    case BIGEIG_STAGE_DIRECT:
        return direct;
    case BIGEIG_STAGE_STORE:
        return vectors;
    default:
        return 0;
    }
}

/* Bytes a second for spill memory: to the card, pinned and given back, and loaded with a matrix. */
static const double link_rate = 46e9, pinning_rate = 14e9, loading_rate = 3.4e9;

/* Of a triangle whose first `blocks` are spilled, in units of n^2 entries. */
static double spilled_area(const plan *p, int64_t blocks) {
    const double part = fmin((double)(blocks * p->block) / (double)p->job.n, 1);
    return part - part * part / 2;
}

/* The mean of what is left of that area, over the steps of a factorization. */
static double spilled_area_left(const plan *p, int64_t blocks) {
    const double part = fmin((double)(blocks * p->block) / (double)p->job.n, 1);
    return part * part * (1.0 / 2 - part / 3);
}

/* The time that a stage's traffic with spill memory takes. An update reads and writes it. */
static double spill_seconds(const plan *p, bigeig_stage stage) {
    const double n = (double)p->job.n, blocks = n / (double)p->block,
                 rounds = (double)plan_rounds(p),
                 pass = n * n * (double)element_bytes(p->job.type) / link_rate;
    const double matrix = spilled_area(p, p->spilled_matrix),
                 factor = spilled_area(p, p->spilled_factor),
                 samples = p->spilled_samples * sample_share(p),
                 left = spilled_area_left(p, p->spilled_matrix);
    switch (stage) {
    case BIGEIG_STAGE_LOAD:
        return pass * link_rate *
               ((matrix + factor + 1.5 * samples) / pinning_rate +
                (matrix + factor) / loading_rate);
    case BIGEIG_STAGE_CHOLESKY:
        return pass * blocks * 2 * spilled_area_left(p, p->spilled_factor);
    case BIGEIG_STAGE_STANDARD_FORM:
        return p->job.itype ? pass * blocks * (4 * left + matrix) : 0;
    case BIGEIG_STAGE_BAND:
        return p->spilled_matrix ? pass * (n / (double)p->band + 2 * blocks) * left : 0;
    case BIGEIG_STAGE_SAMPLES:
    case BIGEIG_STAGE_REBUILD:
        return pass * samples;
    case BIGEIG_STAGE_BAND_VECTORS:
        return pass * rounds * matrix;
    case BIGEIG_STAGE_FACTOR_VECTORS:
        return pass * rounds * factor;
    default:
        return 0;
    }
}

/* With block columns of twice the usual width, products run faster, but have more flops in the
 * triangles at their top and in the pending updates. */
static double with_long_sums(const plan *p, bigeig_stage stage) {
    const double n = (double)p->job.n;
    return !p->widened                          ? 1
           : stage == BIGEIG_STAGE_BAND         ? 0.99 + 1600 / n
           : stage == BIGEIG_STAGE_BAND_VECTORS ? 0.925 + 700 / n
                                                : 1;
}

/* Every pass but the first costs as much as 400 more columns in its slab. Products of a lower rank
 * than the usual 512 run slower. */
static double slowdown(const plan *p, bigeig_stage stage) {
    const double rounds = is_back_pass(stage) ? passes_of(p, stage) : 1;
    const bool by_blocks = stage == BIGEIG_STAGE_CHOLESKY || stage == BIGEIG_STAGE_STANDARD_FORM ||
                           stage == BIGEIG_STAGE_BAND || stage == BIGEIG_STAGE_BAND_VECTORS ||
                           stage == BIGEIG_STAGE_FACTOR_VECTORS;
    return (rounds > 1 ? 1 + (1 - 1 / rounds) * 400 / (double)p->slab : 1) *
           (by_blocks && p->narrowed ? 29.0 / 32 + 48 / (double)p->block
                                     : with_long_sums(p, stage));
}

/* In a reduction, the part that grows as n^2 is the panels and the thin products around them. */
stage_cost cost_of_stage(const plan *p, bigeig_stage stage) {
    const fitted_cost *c = is_emulated(p, stage) ? &emulated[stage] : &fitted[stage];
    const element type = p->job.type;
    const double x = (double)p->job.n / UNIT_ORDER,
                 linear = portion(p, stage) * slowdown(p, stage) * x,
                 square = linear * x * (is_single(type) ? c->if_single : 1) *
                          (is_complex(type) ? c->if_complex : 1);
    const bool reduction = stage >= BIGEIG_STAGE_CHOLESKY && stage <= BIGEIG_STAGE_TREE;
    stage_cost cost = {.divided = square * (x * c->cubic + (reduction ? 0 : c->square)) *
                                  products_on_card(p, stage),
                       .serial = reduction ? square * c->square * on_card(p, 0.1) : 0,
                       .latency = linear * c->linear * on_card(p, 0.06) / on_card(p, 0),
                       .spill = spill_seconds(p, stage)};
    if (stage == BIGEIG_STAGE_BAND && plan_grid_rows(p) > 1) {
        cost.serial *= THIN_WORK_ON_GRID / plan_grid_rows(p);
        cost.latency *= 2; /* of a slice, and of the short matrix */
    }
    if (applies_sweeps(stage) && p->turns > 1 && linear > 0) {
        const stage_cost chase = cost_of_stage(p, BIGEIG_STAGE_CHASE);
        cost.again = passes_of(p, stage) * (chase.serial + chase.latency);
    }
    return cost;
}
