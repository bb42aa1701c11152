/* One card plays the first of many in a huge solve, and times single steps on random numbers. The
 * planner's prices for the work that cards do not share come from here. */
#include "api/creation.h"
#include "device/signs.h"
#include "eig/block_column.h"
#include "eig/multiply.h"
#include "plan/layout.h"
#include "plan/sizing.h"
#include "team/progress.h"
#include "team/staging.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The operands of a panel with so many rows. */
typedef struct {
    rank *rank;
    workspace work;
    block_column column;
    reflectors panel;
    view vt, y;
    int64_t sweeps, fronts;
} scene;

static void factor_panel(const scene *s) {
    submit(s->rank->device, &(operation){OP_FACTOR_PANEL, .panel = {s->y, s->panel.v, s->panel.t,
                                                                    s->work.reduction.panel_work}});
}
static void thin_products(const scene *s) {
    gemm(s->rank->device, 'N', 'N', 1, s->panel.v, s->panel.t, 0, s->vt);
    complete_update(s->rank->device, &s->work.reduction, s->vt, update_of(&s->column, 0, 1));
}
static void correction(const scene *s) {
    correct_product(s->rank->device, &s->work.reduction, update_of(&s->column, 1, 2), s->vt, 0,
                    s->y);
}
static void product(const scene *s) {
    const view x = unpadded(&s->column, s->vt);
    add_triangle_product(s->rank, false, &s->work.matrix, s->work.matrix.shape.n - x.rows, x, 0,
                         unpadded(&s->column, s->y), &s->work.reduction.product);
}
static void packing(const scene *s) {
    copy(s->rank->device, packed_like(s->work.reduction.vt, s->y), s->y);
}
static void band_vectors(const scene *s) {
    apply_reflectors(s->rank, &s->work.slab, s->column.kept,
                     last_rows(s->work.slab.vectors, s->column.kept.v.rows));
}

/* The first legs of a part, of which the last is the first whole one. */
static void legs(const scene *s) {
    const chase_space *in = &s->work.sweeps.first_pass;
    for (int64_t front = 0; front < s->sweeps + 8 * s->fronts; front += s->fronts)
        submit(s->rank->device,
               &(operation){OP_CHASE, .chase = {in->band, .work = in->work, in->parking},
                            .shape.sweeps = s->work.sweeps.shape, .end = s->sweeps,
                            .skipped = front, .fronts = s->fronts});
}

static double milliseconds(const scene *s, void (*step)(const scene *s)) {
    device *d = s->rank->device;
    double least = INFINITY;
    for (int run = 0; run < 4; run++) {
        d->backend->drain(d);
        const double start = seconds_now();
        step(s);
        d->backend->drain(d);
        least = fmin(least, seconds_now() - start);
    }
    return 1e3 * least;
}

static void fill_randomly(rank *r, view all) {
    enum { COUNT = 10007 };
    double values[COUNT];
    for (int64_t i = 0; i < COUNT; i++)
        values[i] = 1e-3 * (0x1p-52 * (double)(scrambled(i) >> 11) - 1);
    upload(r, view_rows(all, 0, COUNT), view_of(values, ELEMENT_D, COUNT, 1, COUNT));
    for (int64_t done = COUNT; done < all.rows; done *= 2) {
        const int64_t more = min64(done, all.rows - done);
        copy(r->device, view_rows(all, done, more), view_rows(all, 0, more));
    }
}

static void time_steps(rank *r, void *argument) {
    const plan *p = argument;
    scene s = {.rank = r};
    if (!allocate_workspace(r, p, &s.work))
        return;
    const int64_t entries = view_bytes(r->scratch) / 8, blocks = ceil_div(p->job.n, p->block);
    const view all = view_of(r->scratch.data, ELEMENT_D, entries, 1, entries);
    printf("Milliseconds:\n\n| Rows | Panel | V T and W | A correction | A V | A copy | Q1 |\n"
           "|---|---|---|---|---|---|---|\n");
    for (int64_t j = 0; j + 1 < blocks && !rank_failed(r); j += p->ranks) {
        s.column = block_at(&s.work, j);
        s.panel = reflectors_of(&s.column, 0);
        s.vt = view_rows(s.work.reduction.vt, 0, s.panel.v.rows);
        s.y = view_cols(last_rows(s.column.buffers.vw, s.vt.rows), p->band, p->band);
        void (*const steps[])(const scene *) = {factor_panel, thin_products, correction,
                                                product,      packing,       band_vectors};
        printf("| %" PRId64 " |", s.vt.rows);
        for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
            fill_randomly(r, all);
            printf(" %.3f |", milliseconds(&s, steps[i]));
        }
        putchar('\n');
    }
    printf("\n| Sweeps | Fronts in a leg | Legs | Milliseconds |\n|---|---|---|---|\n");
    for (s.sweeps = 128; s.sweeps <= min64(1024, p->job.n / 64); s.sweeps *= 2)
        for (s.fronts = 64; s.fronts <= 512; s.fronts *= 2) {
            fill_randomly(r, all);
            printf("| %" PRId64 " | %" PRId64 " | %" PRId64 " | %.3f |\n", s.sweeps, s.fronts,
                   ceil_div(s.sweeps, s.fronts) + 8, milliseconds(&s, legs));
        }
}

int main(int argc, char **argv) {
    const int64_t n = argc == 3 ? strtol(argv[1], NULL, 10) : 0,
                  cards = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (n < 1024 || n > BIGEIG_MAX_ORDER || cards < 3 || cards > MAX_WORKERS) {
        fprintf(stderr, "usage: bench_prices ORDER CARDS, with at least 1024 and 3\n");
        return 2;
    }
    bigeig_context *ctx = NULL;
    if (!bigeig_create(&ctx, NULL) && !begin_call(ctx)) {
        static machine m;
        m.kind = ctx->team.kind;
        plan p = least_plan((job){ELEMENT_D, n, .columns = n}, (preferences){0}, &m,
                            BIGEIG_METHOD_TWO_STAGE, (int)cards);
        p.slab = even_slab(n, p.ranks, n);
        team_run(&ctx->team, 1, time_steps, &p);
        if (!end_call(ctx)) {
            bigeig_destroy(ctx);
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "%s\n", bigeig_last_error(ctx));
    bigeig_destroy(ctx);
    return EXIT_FAILURE;
}
