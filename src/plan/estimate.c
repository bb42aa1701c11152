#include "plan/estimate.h"

#include "plan/costs.h"
#include "plan/geometry.h"
#include "team/collectives.h"
#include "team/staging.h"

#include <math.h>

/* A worker takes so many times as long to load and store block-cyclic matrices as arrays. */
enum { REDISTRIBUTION = 9 };

/* A callback is one thread for all devices of a process. It is assumed to take so many times as
 * long as all the copiers take to store an array. */
enum { CALLBACK = 6 };

/* What each further part adds to a product; what it takes to start a copier on a piece of a
 * slab's head; and the columns whose work a tail adds to a pass. */
static const double part_seconds = 1e-4, copier_seconds = 1e-4, tail_columns = 64;

/* Where a stage's steps differ with the rows that are left, so many of them are priced. */
enum { HEIGHTS = 16 };

static double bytes_of(const plan *p, double entries) {
    return entries * (double)element_bytes(p->job.type);
}

static double triangle_entries_of(const plan *p) {
    return pow((double)p->job.n, 2) / 2;
}

/* Seconds for `count` collectives that together carry so many triangles of the matrix. */
static double broadcasts(const plan *p, const hardware *h, double count, double triangles) {
    const double entries = triangles * triangle_entries_of(p) / count;
    return count * broadcast_seconds(h, p->ranks, bytes_of(p, entries),
                                     (int)part_count((int64_t)entries, p->part_entries));
}

static double sums(const plan *p, const hardware *h, double count, double triangles) {
    return count *
           sum_seconds(h, p->ranks, bytes_of(p, triangles * triangle_entries_of(p) / count));
}

/* A beat of the pipeline lasts as long as the longest leg and its passing. There is a beat for each
 * leg's worth of sweeps, and one more for each part. */
static double chase_seconds(const plan *p, const hardware *h, stage_cost c) {
    const double n = (double)p->job.n, band = (double)p->band, leg = (double)p->leg,
                 parts = chase_parts(p), arithmetic = c.serial / h->speed;
    if (!p->leg)
        return arithmetic + c.latency +
               (parts - 1) * passing_seconds(h, p->ranks, bytes_of(p, 4 * band * n / 3));
    const double passing = swap_seconds(h, p->ranks, bytes_of(p, 2 * band * band * leg));
    double seconds = 0;
    for (int i = 0; i < HEIGHTS; i++) {
        const double x = (i + 0.5) / HEIGHTS, steps = x * n / band,
                     sweeps = (double)round_up((int64_t)(n / (2 * parts * x)) + 1, 2 * p->band),
                     beat = fmin(sweeps, steps) * leg * arithmetic * 2 * band / (n * n) +
                            fmin(sweeps, steps + leg) * c.latency / n + passing;
        seconds += (n / leg + 2 * x * parts) *
                   fmax(beat, h->block_cyclic ? 2 * agreement_seconds(p->ranks) : 0);
    }
    return seconds / HEIGHTS;
}

/* One pass over the chase's reflectors. A wave takes a broadcast for each rank that holds some. */
static double wave_seconds(const plan *p, const hardware *h) {
    const sweep_shape shape = shape_of_sweeps(p);
    /* About so many waves have tiles on both sides of a cut between two parts. */
    const double cut = -2.0 / 3 * (double)lowest_wave(&shape), whole = (double)wave_count(&shape),
                 waves = whole + (p->turns - 1) * cut, count = whole + (chase_parts(p) - 1) * cut;
    return h->nccl && count >= LEAST_HOLDERS_FOR_SUM * waves ? sums(p, h, waves, 1)
                                                             : broadcasts(p, h, count, 1);
}

/* The part of a reduction that falls to whichever rank has most in each step, on a grid of so many
 * rows. That rank has half a block column and half a block row of its part more than the mean. */
static double busiest_part(const plan *p, int rows) {
    const double even = 1.0 / p->ranks;
    return fmin(even + 1.5 * (1.0 / rows + (rows - 2) * even) * (double)p->block / (double)p->job.n,
                1);
}

/* A node's host serves all its devices no faster than it serves one. */
double transfer_part(const plan *p, const hardware *h) {
    return fmax(1 / (double)ceil_div(p->ranks, h->per_node),
                h->block_cyclic ? (double)REDISTRIBUTION / p->ranks : 0);
}

/* Follows the picture in band.c, for a panel with the part x of the rows. Work falls with the
 * square of the rows, and traffic with the rows. `work` is the busiest rank's, for the mean panel.
 * Each rank updates its first block column at once, and defers the rest.
 */
static double panel_seconds(const plan *p, const hardware *h, double x, double work) {
    const int rows = plan_grid_rows(p), cols = p->ranks / rows;
    const double n = (double)p->job.n, entries = x * n * (double)p->band / rows,
                 bytes = bytes_of(p, entries);
    const int64_t pieces = rows > 1 ? 1 : part_count((int64_t)entries, p->part_entries),
                  count = p->spilled_matrix ? 1 : pieces;
    const double parts = (double)count, update = 1.5 * x * x * work,
                 deferred = update * pow(fmax(1 - cols * (double)p->block / (x * n), 0), 2),
                 early = deferred * broadcast_share(count),
                 product = (update + (parts - 1) * part_seconds) / parts,
                 swap = rows > 1 ? swap_seconds(h, p->ranks, bytes) : 0,
                 sum = swap + sum_seconds(h, cols, bytes / parts);
    return update - deferred + fmax(early, broadcast_seconds(h, cols, bytes, (int)pieces) + swap) +
           product + (parts - 1) * fmax(product, sum) + fmax(deferred - early, sum) + swap;
}

/* Only the ranks that hold a panel apply the pending updates to it. Its product is corrected by the
 * ranks that have the same rows, each for whole panels. The stage has 4 n^3 / 3 flops. */
static double undivided_part(const plan *p) {
    const int rows = plan_grid_rows(p);
    const double block = (double)p->block,
                 corrections = fmax(10 * (double)p->band, 4 * block * rows * rows / p->ranks);
    return (1 - 1.0 / p->ranks) * 0.75 * (block + corrections) / rows / (double)p->job.n;
}

/* The matrix moves to the grid and back. In a column of it, each panel has a short matrix summed
 * and its reflectors broadcast, and the inner products for W summed. */
static double grid_seconds(const plan *p, const hardware *h) {
    const int rows = plan_grid_rows(p);
    if (rows == 1)
        return 0;
    const hardware column = seen_by(grid_column(p->ranks, rows), *h);
    const double square = bytes_of(p, (double)(p->band * p->band)), tall = (rows + 2) * square,
                 laps = ceil((double)p->job.n / (double)(p->block * p->ranks));
    return (1 + (p->job.columns > 0)) * laps * (rows - 1) *
               swap_seconds(h, p->ranks,
                            bytes_of(p, (double)(p->job.n * p->block)) * (1 + 1 / laps) / 2 /
                                rows) +
           (double)p->job.n / (double)p->band *
               (sum_seconds(&column, rows, tall) + broadcast_seconds(&column, rows, tall, 1) +
                sum_seconds(&column, rows, square));
}

static double band_seconds(const plan *p, hardware h, double work) {
    const double panels = (double)p->job.n / (double)p->band,
                 joining = sum_seconds(&h, p->ranks, bytes_of(p, 2 * (double)(p->band * p->job.n)));
    h.in_span = true;
    double seconds = 0;
    for (int i = 0; i < HEIGHTS; i++)
        seconds += panel_seconds(p, &h, (i + 0.5) / HEIGHTS,
                                 work * busiest_part(p, plan_grid_rows(p)) / panels);
    return seconds * panels / HEIGHTS + work * undivided_part(p) + grid_seconds(p, &h) + joining;
}

/* `work` is that of all ranks. */
static double reduction_seconds(const plan *p, const hardware *h, bigeig_stage stage, double work) {
    const double blocks = (double)p->job.n / (double)p->block;
    if (p->ranks == 1 || work == 0)
        return work;
    if (stage == BIGEIG_STAGE_BAND)
        return band_seconds(p, *h, work);
    return work * busiest_part(p, 1) + broadcasts(p, h, blocks, 1) +
           (stage == BIGEIG_STAGE_CHOLESKY
                ? 0
                : (p->job.itype == 1 ? broadcasts : sums)(p, h, blocks, 1));
}

static double tail_share(const plan *p) {
    return p->tail ? (double)p->tail / (double)p->slab : 0;
}

static double store_seconds(const plan *p, const hardware *h) {
    return cost_of_stage(p, BIGEIG_STAGE_STORE).divided * (!p->job.to_callback ? transfer_part(p, h)
                                                           : h->block_cyclic
                                                               ? (double)CALLBACK / p->ranks
                                                               : CALLBACK);
}

/* The reflectors are fetched beside the work. Each tail fetches them again, and the first of its
 * stages also stores the head or tail before it. */
static double back_pass_seconds(const plan *p, const hardware *h, bigeig_stage stage, double work,
                                double spill) {
    if (work == 0 || stage == BIGEIG_STAGE_TREE_VECTORS)
        return work;
    if (stage == BIGEIG_STAGE_REBUILD) /* each rank sends and receives its part of the products */
        return work + spill +
               exchange_seconds(h, p->ranks,
                                bytes_of(p, 2 * triangle_entries_of(p) * sample_share(p) *
                                                (p->ranks - 1) / pow(p->ranks, 2)),
                                (double)(plan_rounds(p) * (p->ranks - 1)));
    const double blocks = (double)p->job.n / (double)p->block,
                 count = stage == BIGEIG_STAGE_BAND_VECTORS ? 2 * blocks : blocks,
                 fetch = spill + passes_of(p, stage) * (applies_sweeps(stage)
                                                            ? wave_seconds(p, h)
                                                            : broadcasts(p, h, count, 1));
    if (!p->tail || applies_sweeps(stage))
        return fmax(work, fetch);
    const double head = 1 - (double)p->tails * tail_share(p),
                 copiers = p->job.to_callback
                               ? 0
                               : blocks * (double)(plan_rounds(p) * copier_count(p->ranks));
    double seconds = fmax(head * work, fetch);
    for (int64_t i = 0; i < p->tails; i++) {
        const double store =
            stage == BIGEIG_STAGE_BAND_VECTORS
                ? (i ? tail_share(p) : head) * store_seconds(p, h) + copiers * copier_seconds
                : 0;
        seconds += fmax(work * ((double)p->tail + tail_columns) / (double)p->slab, fetch + store);
    }
    return seconds;
}

/* The ranks share the solves, and then broadcast each interior's vectors. */
static double interiors_seconds(const plan *p, const hardware *h, double alone) {
    const sample_shape shape = shape_of_samples(p);
    const double count = (double)shape.interiors;
    return alone * (double)ceil_div(shape.interiors, p->ranks) / count +
           broadcasts(p, h, 2 * fmin(count, p->ranks),
                      2 * (double)basis_columns(&shape) / (double)shape.n);
}

double estimate_stage(const plan *p, const hardware *h, bigeig_stage stage) {
    const stage_cost c = cost_of_stage(p, stage);
    const double spill = c.spill / p->ranks, work = c.divided / h->speed;
    if (stage == BIGEIG_STAGE_LOAD)
        return c.divided * transfer_part(p, h) + spill;
    if (stage == BIGEIG_STAGE_STORE)
        return store_seconds(p, h) * (p->tail ? tail_share(p) : 1);
    if (is_back_pass(stage))
        return back_pass_seconds(p, h, stage, work / p->ranks, spill) + c.again / p->ranks;
    if (stage == BIGEIG_STAGE_INTERIORS)
        return p->interior ? interiors_seconds(p, h, c.latency) : 0;
    if (stage == BIGEIG_STAGE_CHASE)
        return chase_seconds(p, h, c);
    return reduction_seconds(p, h, stage, work) + c.serial / h->speed + c.latency + spill;
}

double estimate_solve(const plan *p, const hardware *h) {
    double seconds = 0;
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++)
        seconds += estimate_stage(p, h, stage);
    return seconds;
}

void estimate_fractions(const plan *p, double *by_stage) {
    const hardware h = h100s_on_pcie(p->ranks);
    const double total = estimate_solve(p, &h);
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++)
        by_stage[stage] = estimate_stage(p, &h, stage) / total;
}
