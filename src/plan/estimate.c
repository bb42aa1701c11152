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

static double bytes_of(const plan *p, double entries) {
    return entries * (double)element_bytes(p->job.type);
}

static double triangle_entries_of(const plan *p) {
    return pow((double)p->job.n, 2) / 2;
}

/* Seconds for `count` collectives that together carry so many triangles of the matrix. */
static double broadcasts(const plan *p, const hardware *h, double count, double triangles) {
    const double entries = triangles * triangle_entries_of(p) / count;
    const int parts = p->ranks > 2 ? (int)part_count((int64_t)entries, p->part_entries) : 1;
    return p->ranks > 1 ? count * broadcast_seconds(h, p->ranks, bytes_of(p, entries), parts) : 0;
}

static double sums(const plan *p, const hardware *h, double count, double triangles) {
    return count *
           sum_seconds(h, p->ranks, bytes_of(p, triangles * triangle_entries_of(p) / count));
}

/* The ranks add up their parts of the band, and each passes it on after its part of the chase. */
static double band_traffic(const plan *p, const hardware *h, bigeig_stage stage) {
    const double bytes = bytes_of(p, 2 * (double)(p->band * p->job.n));
    return stage == BIGEIG_STAGE_BAND ? sum_seconds(h, p->ranks, bytes)
           : stage == BIGEIG_STAGE_CHASE && p->job.columns
               ? p->ranks * p->turns * passing_seconds(h, p->ranks, bytes)
               : 0;
}

/* One pass over the chase's reflectors. A wave takes a broadcast for each rank that holds some. */
static double wave_seconds(const plan *p, const hardware *h) {
    const sweep_shape shape = shape_of_sweeps(p);
    const double waves = (double)wave_count(&shape),
                 count = waves - 2.0 / 3 * (double)((p->ranks - 1) * lowest_wave(&shape));
    return h->nccl && count >= LEAST_HOLDERS_FOR_SUM * waves ? sums(p, h, waves, 1)
                                                             : broadcasts(p, h, count, 1);
}

/* The part of a reduction that falls to whichever rank has most in each step. With m block columns
 * left, that rank has m / 2 square blocks more than the last. */
static double busiest_part(const plan *p) {
    const double even = 1.0 / p->ranks;
    return fmin(even + 1.5 * (1 - even) * (double)p->block / (double)p->job.n, 1);
}

/* A node's host serves all its devices no faster than it serves one. */
double transfer_part(const plan *p, const hardware *h) {
    return fmax(1 / (double)ceil_div(p->ranks, h->per_node),
                h->block_cyclic ? (double)REDISTRIBUTION / p->ranks : 0);
}

/* Follows the picture in band.c. Work falls with the square of the rows and traffic with the rows,
 * so this takes the mean of what the stage would cost with all panels at each of a few heights. */
static double band_seconds(const plan *p, const hardware *h, double work) {
    enum { HEIGHTS = 16 };
    const double n = (double)p->job.n, panels = n / (double)p->band;
    double seconds = 0;
    for (int i = 0; i < HEIGHTS; i++) {
        const double x = (i + 0.5) / HEIGHTS, update = 1.5 * x * x * work;
        const int64_t count =
            p->spilled_matrix ? 1 : part_count((int64_t)(x * n) * p->band, p->part_entries);
        const double parts = (double)count, early = update * broadcast_share(count),
                     product = (update + (parts - 1) * panels * part_seconds) / parts,
                     sum = sums(p, h, panels, 2 * x / parts);
        seconds += fmax(early, broadcasts(p, h, panels, 2 * x)) + product +
                   (parts - 1) * fmax(product, sum) + fmax(update - early, sum);
    }
    return seconds / HEIGHTS;
}

/* A panel's owner alone applies the pending updates to it, and only as many ranks as there are
 * panels correct its product. That is (block + 10 band) n^2 of the stage's 4 n^3 / 3 flops. */
static double undivided_seconds(const plan *p, const hardware *h) {
    return cost_of_stage(p, BIGEIG_STAGE_BAND).divided / h->speed * (1 - 1.0 / p->ranks) * 0.75 *
           (double)(p->block + 10 * p->band) / (double)p->job.n;
}

/* What the slices of panel.c save, taken at their panels' mean height. The ranks share the rows off
 * the chip and the pending updates. In return the rows travel out and back, the owner has a second
 * factorization, and V takes another product. */
static double seconds_saved_by_slices(const plan *p, const hardware *h) {
    if (!slices_panels(p))
        return 0;
    const stage_cost c = cost_of_stage(p, BIGEIG_STAGE_BAND);
    const double n = (double)p->job.n, band = (double)p->band, block = (double)p->block,
                 rows = (n + (double)p->sliced_rows) / 2, own = 1.0 / p->slicers,
                 flops = 2 * rows * band * ((1 - own) * (block - band) - (1 + own) * band),
                 links = exchange_seconds(h, p->slicers, 2 * (1 - own) * bytes_of(p, rows * band),
                                          (p->slicers - 1) * (1 + band / block));
    return (n - (double)p->sliced_rows) / band *
           (off_chip_seconds(p->job.type, rows) - off_chip_seconds(p->job.type, own * rows) +
            flops * c.divided / h->speed / (4 * pow(n, 3) / 3) - links - c.latency * band / n);
}

static double reduction_seconds(const plan *p, const hardware *h, bigeig_stage stage, double work) {
    const double blocks = (double)p->job.n / (double)p->block;
    if (p->ranks == 1 || work == 0)
        return work;
    if (stage == BIGEIG_STAGE_CHOLESKY)
        return work + broadcasts(p, h, blocks, 1);
    if (stage == BIGEIG_STAGE_STANDARD_FORM)
        return work + broadcasts(p, h, blocks, 1) +
               (p->job.itype == 1 ? broadcasts : sums)(p, h, blocks, 1);
    return band_seconds(p, h, work) + undivided_seconds(p, h) - seconds_saved_by_slices(p, h);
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
    return reduction_seconds(p, h, stage, work * busiest_part(p)) + c.serial / h->speed +
           c.latency + c.off_chip + spill + band_traffic(p, h, stage);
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
