/* One card plays one of many in a huge solve, on random numbers and with no exchanges. That checks
 * the planner's prices for the steps that only such a solve has. */
#include "api/creation.h"
#include "device/signs.h"
#include "device/tuning.h"
#include "eig/band.h"
#include "plan/estimate.h"
#include "plan/layout.h"
#include "plan/sizing.h"
#include "team/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEGS = 16 };

static bool agree_alone(rank *r, votes *cast) {
    (void)r, (void)cast;
    return true;
}
static void exchange_nothing(rank *r, stream s, const exchange *e) {
    (void)r, (void)s, (void)e;
}

static double seconds_when_idle(device *d) {
    d->backend->drain(d);
    return seconds_now();
}

/* Returns the time at which they are there. */
static double fill_randomly(rank *r, view memory) {
    enum { COUNT = 10007 };
    const int64_t entries = view_extent(memory) / 8;
    const view all = view_of(memory.data, ELEMENT_D, entries, 1, entries);
    double values[COUNT];
    for (int64_t i = 0; i < COUNT; i++)
        values[i] = 1e-4 * (0x1p-52 * (double)(scrambled(i) >> 11) - 1);
    upload(r, view_rows(all, 0, COUNT), view_of(values, ELEMENT_D, COUNT, 1, COUNT));
    for (int64_t done = COUNT; done < entries; done *= 2) {
        const int64_t more = min64(done, entries - done);
        copy(r->device, view_rows(all, done, more), view_rows(all, 0, more));
    }
    return seconds_when_idle(r->device);
}

/* The mean of a part's first legs. */
static void time_legs(rank *r, const workspace *w, int64_t sweeps, int64_t fronts) {
    const chase_space *in = &w->sweeps.first_pass;
    const double began = fill_randomly(r, in->band);
    for (int64_t leg = 0; leg < LEGS; leg++)
        submit(r->device, &(operation){OP_CHASE, .chase = {in->band, .work = in->work, in->parking},
                                       .shape.sweeps = w->sweeps.shape, .end = sweeps,
                                       .skipped = leg * fronts, .fronts = fronts});
    printf("A leg of %" PRId64 " sweeps and %" PRId64 " fronts: %.3f ms\n", sweeps, fronts,
           1e3 * (seconds_when_idle(r->device) - began) / LEGS);
}

/* The panel, its V and its T lie side by side in the slab. */
static void time_panel(rank *r, const workspace *w, int64_t rows) {
    const int64_t band = w->sweeps.shape.band;
    const view all = view_part(w->slab.vectors, 0, 0, rows, 3 * band),
               work = view_of_records(w->matrix.storage.data, 1, panel_work_bytes(rows, band));
    const double began = fill_randomly(r, all);
    submit(r->device, &(operation){OP_FACTOR_PANEL,
                                   .panel = {column_share(all, 3, 0), column_share(all, 3, 1),
                                             view_rows(column_share(all, 3, 2), 0, band), work}});
    printf("A panel of %" PRId64 " rows: %.3f ms\n", rows,
           1e3 * (seconds_when_idle(r->device) - began));
}

/* The rank in the first column of the grid's last row has the most work. */
static void play(rank *r, void *argument) {
    static const transport alone = {.agree = agree_alone, exchange_nothing};
    const plan *p = argument;
    r->count = p->ranks;
    r->index = p->ranks - p->ranks / plan_grid_rows(p);
    r->transport = &alone;
    workspace w;
    if (!allocate_workspace(r, p, &w))
        return;
    const double began = fill_randomly(r, r->scratch);
    reduce_to_band(r, &w);
    printf(
        "band, on a grid of %d rows: %.2f s; the estimate with free exchanges: %.2f s\n",
        plan_grid_rows(p), seconds_when_idle(r->device) - began,
        estimate_stage(p, &(hardware){1, {INFINITY, 0}, .per_node = p->ranks}, BIGEIG_STAGE_BAND));
    for (int64_t sweeps = 256; sweeps <= 512; sweeps *= 2)
        for (int64_t fronts = 128; fronts <= 512; fronts *= 2)
            time_legs(r, &w, sweeps, fronts);
    for (int64_t rows = p->job.n; rows >= p->job.n / 16; rows /= 2)
        time_panel(r, &w, rows);
}

int main(int argc, char **argv) {
    const int64_t n = argc == 3 ? strtol(argv[1], NULL, 10) : 0,
                  cards = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (cards < 3 || cards > MAX_WORKERS || n < 512 * cards || n > BIGEIG_MAX_ORDER) {
        fprintf(stderr,
                "usage: bench_prices ORDER CARDS, with 3 cards or more, and 512 rows for each\n");
        return 2;
    }
    bigeig_context *ctx = NULL;
    bigeig_status status = bigeig_create(&ctx, NULL);
    if (!status && !(status = begin_call(ctx))) {
        static machine m;
        m.kind = ctx->team.kind;
        plan p = least_plan((job){ELEMENT_D, n, .columns = n},
                            (preferences){.slab = 256, .gridded = true}, &m,
                            BIGEIG_METHOD_TWO_STAGE, (int)cards);
        team_run(&ctx->team, 1, play, &p);
        status = end_call(ctx);
    }
    if (status)
        fprintf(stderr, "%s\n", bigeig_last_error(ctx));
    bigeig_destroy(ctx);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
