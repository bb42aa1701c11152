/* Jobs past every 32-bit limit, on the tracing back end: each access stays in its buffer, the work
 * and the traffic are what the formulas say, and the devices share them evenly. */
#include "device/host/memory.h"
#include "plan/costs.h"
#include "plan/geometry.h"
#include "safety/trace/tracer.h"
#include "support/eigen.h"
#include "support/products.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

typedef struct {
    int64_t n;
    int devices, gib; /* of each card */
    element type;
    char jobz, uplo;
    int itype;
} huge_job;

MOCK(host_room, host_room_available, void) {
    return (host_room){UINT64_C(1) << 40, NULL};
}

static void destroy_context(void *ctx) {
    bigeig_destroy(ctx);
}

static bigeig_context *cards(int devices, int64_t gib) {
    bigeig_context *ctx = open_traced(&tracing_backend, devices, gib << 30);
    if (!ctx)
        give_up(bigeig_last_error(NULL));
    at_scope_end(destroy_context, ctx);
    return ctx;
}

typedef enum { FLOPS, SENT, RECEIVED } measure;

static double measured(measure what, int index, bigeig_stage stage) {
    const tally *t = traced(index, stage);
    return (double)(what == FLOPS ? t->flops : what == SENT ? t->sent : t->received);
}

/* Over all devices the amount is from `least` to `most`, and no device is more than `skew` over its
 * share. */
static void expect_amount(measure what, bigeig_stage stage, int devices, double least, double most,
                          double skew) {
    const char *name = what == FLOPS ? "flops" : what == SENT ? "bytes sent" : "bytes received";
    double total = 0, largest = 0;
    for (int i = 0; i < devices; i++) {
        total += measured(what, i, stage);
        largest = fmax(largest, measured(what, i, stage));
    }
    expect(least <= total && total <= most, "%s in \"%s\": %.4g, not %.4g to %.4g", name,
           bigeig_stage_name(stage), total, least, most);
    expect(largest * devices <= (1 + skew) * total, "%s in \"%s\": a device has %.3f of its part",
           name, bigeig_stage_name(stage), largest * devices / total);
}

/* `formula` is the leading term; the rest is at most `slack` of it. */
static void expect_flops(const huge_job *j, bigeig_stage stage, double formula, double slack,
                         double skew) {
    expect_amount(FLOPS, stage, j->devices, formula * (1 - slack / 4), formula * (1 + slack), skew);
}

static void expect_traffic(const huge_job *j, bigeig_stage stage, double entries, double slack,
                           double skew) {
    const double bytes = entries * (double)element_bytes(j->type);
    for (measure what = SENT; what <= RECEIVED; what++)
        expect_amount(what, stage, j->devices, bytes * (1 - slack), bytes * (1 + slack), skew);
}

static double chasing_again(const plan *p) {
    return p->turns > 1 ? 6 * (double)p->band * pow((double)p->job.n, 2) : 0;
}

/* The samples go through Q2 and the tree, and each rank then gets its rows of the others'. */
static void expect_sampling(const huge_job *j, const plan *p, double uneven_slabs) {
    const sample_shape s = with_fewer_colours(shape_of_samples(p));
    const double n = (double)j->n, m = (double)sample_count(&s), others = j->devices - 1,
                 batches = passes_of(p, BIGEIG_STAGE_SAMPLES), order = (double)s.order,
                 rows = (double)coefficient_count(&s), columns = (double)basis_columns(&s),
                 least = 2 * n * n * m + batches * chasing_again(p);
    EXPECT(m < n / 10);
    expect_amount(FLOPS, BIGEIG_STAGE_INTERIORS, j->devices, 2 * rows * order * order,
                  5 * rows * order * order, others / (double)s.interiors);
    expect_amount(FLOPS, BIGEIG_STAGE_SAMPLES, j->devices, least, 1.5 * least, 0.02);
    expect_flops(j, BIGEIG_STAGE_REBUILD, 2 * n * rows * columns, 0.02, uneven_slabs);
    expect_traffic(j, BIGEIG_STAGE_INTERIORS, others * rows * columns, 0.01, 1);
    expect_traffic(j, BIGEIG_STAGE_SAMPLES, batches * others * n * n / 2, 0.02, 0.1);
    expect_traffic(j, BIGEIG_STAGE_REBUILD, n * m * others / j->devices, 0.001, 0.1);
}

/* On several devices, each panel also meets the last block column's update, on the rows that have
 * yet to get it: the mean of sqrt(k / 8) for k under 8, or 0.6 of them. Each row of the grid does
 * that for itself. */
static void expect_band(const huge_job *j, const plan *p, double edge, double cycle) {
    const double n = (double)j->n, cube = n * n * n, rows = plan_grid_rows(p),
                 backlog = j->devices > 1 ? 0.6 * 4 * rows * edge * cube : 0;
    expect_flops(j, BIGEIG_STAGE_BAND, 4 * cube / 3 + backlog, 4 * rows * edge + cycle / 2,
                 2 * cycle);
    /* In triangles: along the rows, a panel is broadcast, and its update summed and gathered. The
     * ranks that have partners swap three such, and the matrix moves to the grid and back. */
    const double along = 3 * (j->devices / rows - 1), swapped = 3 * j->devices / rows,
                 away = 1 - 1 / rows, all = along + away * (swapped + 1 + (j->jobz == 'V'));
    expect_traffic(j, BIGEIG_STAGE_BAND, all * n * n / 2, rows * rows * edge,
                   cycle + (rows > 1 ? swapped / rows / all : 0));
}

/* Two things fall with n: the part of a block column in the matrix, and that of one round of them,
 * by which the first device leads the last. */
static void expect_work(const huge_job *j, const plan *p) {
    const double n = (double)j->n, cube = n * n * n, band = (double)p->band,
                 edge = (double)p->block / n, cycle = edge * j->devices, others = j->devices - 1,
                 prefetched = (double)plan_rounds(p) * others * n * n / 2,
                 passes = (double)(1 + (p->tail ? p->tails : 0));
    const double uneven_slabs = (double)(p->slab * plan_rounds(p) * j->devices) / n - 1 + 1e-9;
    expect_band(j, p, edge, cycle);
    expect_flops(j, BIGEIG_STAGE_CHASE, 6 * band * n * n, edge,
                 j->jobz == 'V' ? cycle * sqrt(p->turns) : others);
    if (j->itype) {
        expect_flops(j, BIGEIG_STAGE_CHOLESKY, cube / 3, 3 * edge, 2 * cycle);
        expect_flops(j, BIGEIG_STAGE_STANDARD_FORM, cube, 3 * edge, 2 * cycle);
        expect_traffic(j, BIGEIG_STAGE_CHOLESKY, others * n * n / 2, 2 * edge, cycle);
        expect_traffic(j, BIGEIG_STAGE_STANDARD_FORM, (j->itype == 1 ? 2 : 3) * others * n * n / 2,
                       2 * edge, cycle);
    }
    if (j->jobz == 'N')
        return;
    /* Each part passes on the columns that are left, and the two diagonals are summed. */
    const int parts = j->devices > 1 ? j->devices * p->turns : 0;
    double passed = 2 * others * 2 * n;
    for (int part = 1; part < parts; part++)
        passed += sqrt(1 - (double)part / parts) * 2 * band * n;
    expect_traffic(j, BIGEIG_STAGE_CHASE, passed, edge, 2.0 / p->turns);
    if (p->interior)
        expect_sampling(j, p, uneven_slabs);
    /* The part of the vectors that takes the exact route. */
    const double exact = !p->interior ? 1 : redone_step ? 1 / (double)redone_step : 0;
    /* Interpolation makes the tree cheaper than one product of dense matrices, by far. */
    expect_amount(FLOPS, BIGEIG_STAGE_TREE_VECTORS, j->devices, exact * n * n * sqrt(n),
                  exact * cube / 2, uneven_slabs + edge);
    expect_flops(j, BIGEIG_STAGE_CHASE_VECTORS,
                 exact * 2 * cube + (exact > 0) * (double)plan_rounds(p) * chasing_again(p), edge,
                 uneven_slabs + edge);
    expect_flops(j, BIGEIG_STAGE_BAND_VECTORS, 2 * cube, 2 * edge, uneven_slabs);
    expect_traffic(j, BIGEIG_STAGE_CHASE_VECTORS, (exact > 0) * prefetched, edge, cycle * p->turns);
    expect_traffic(j, BIGEIG_STAGE_BAND_VECTORS, passes * prefetched, 4 * edge, cycle);
    if (j->itype) {
        expect_flops(j, BIGEIG_STAGE_FACTOR_VECTORS, cube, 2 * edge, uneven_slabs);
        expect_traffic(j, BIGEIG_STAGE_FACTOR_VECTORS, passes * prefetched, 2 * edge, cycle);
    }
}

/* A column's entries in the triangle, whose diagonal blocks travel whole. */
static int64_t in_triangle(view a, char shape, int64_t block, int64_t col) {
    const int64_t start = col / block * block;
    return shape == 'G' ? a.rows : shape == 'L' ? a.rows - start : min64(start + block, a.rows);
}

/* Each entry of the triangle is read once, and `written` entries of each column are written. */
static void expect_input(view a, char shape, int64_t block, int64_t written) {
    int64_t col = 0;
    while (col < a.cols && entries_read(a, col) == in_triangle(a, shape, block, col) &&
           entries_written(a, col) == written)
        col++;
    expect_equal("the first column moved wrongly", col, a.cols);
}

static void expect_factor_returned(view b, char uplo, int64_t block) {
    int64_t col = 0;
    while (col < b.cols && entries_written(b, col) == in_triangle(b, uplo, block, col))
        col++;
    expect_equal("the first column of the factor moved wrongly", col, b.cols);
}

static bigeig_plan trace_solve(const huge_job *j) {
    const scope one = begin_scope();
    const int64_t n = j->n;
    name_case("%c n=%" PRId64 " %c %c itype=%d on %d x %d GiB", letter_of(j->type), n, j->jobz,
              j->uplo, j->itype, j->devices, j->gib);
    bigeig_context *ctx = cards(j->devices, j->gib);
    const eigenproblem p = {.itype = j->itype};
    eigen_call c = {&p,
                    {j->jobz, .uplo = j->uplo},
                    .now = {traced_array(j->type, n, n, n + 3), traced_array(j->type, n, n, n),
                            .w = traced_array(real_element(j->type), n, 1, n)}};
    bigeig_plan followed = {.size = sizeof followed};
    if (expect_success(ctx, make_call(ctx, &c)) &&
        expect_success(ctx, bigeig_last_plan(ctx, &followed))) {
        expect_input(c.now.a, j->uplo, followed.block, j->jobz == 'V' ? n : 0);
        expect_equal("values written", entries_written(c.now.w, 0), n);
        if (j->itype)
            expect_factor_returned(c.now.b, j->uplo, followed.block);
        expect_work(j, &ctx->last_solve.plan);
    }
    end_scope(one);
    return followed;
}

/* 46341^2 passes 2^31 and 65537^2 passes 2^32; at 92673 a triangle does. Each order has both
 * triangles, and each count of devices comes at least once. */
static void standard_problems(void) {
    static const huge_job jobs[] = {
        {46341, 5, 16, ELEMENT_D, 'V', 'L', 0},   {46341, 7, 16, ELEMENT_Z, 'V', 'U', 0},
        {65537, 6, 40, ELEMENT_C, 'V', 'L', 0},   {65537, 3, 16, ELEMENT_S, 'V', 'U', 0},
        {92673, 1, 80, ELEMENT_D, 'V', 'L', 0},   {92673, 4, 80, ELEMENT_D, 'V', 'U', 0},
        {92673, 8, 40, ELEMENT_D, 'V', 'L', 0},   {131073, 2, 141, ELEMENT_D, 'V', 'L', 0},
        {131073, 1, 80, ELEMENT_D, 'N', 'U', 0},  {300000, 1, 1024, ELEMENT_D, 'V', 'U', 0},
        {300000, 8, 141, ELEMENT_S, 'V', 'L', 0}, {300000, 3, 141, ELEMENT_D, 'N', 'U', 0},
        {102000, 1, 80, ELEMENT_D, 'V', 'L', 0}};
    for (int64_t i = 0; i < COUNT(jobs); i++) {
        redone_step = i % 3 * 2;
        const bigeig_plan followed = trace_solve(&jobs[i]);
        EXPECT((followed.interior > 0) == (jobs[i].jobz == 'V'));
    }
}

static void generalized_problems(void) {
    static const huge_job jobs[] = {{92673, 4, 80, ELEMENT_D, 'V', 'L', 1},
                                    {131073, 1, 512, ELEMENT_Z, 'V', 'U', 2},
                                    {65537, 3, 40, ELEMENT_S, 'V', 'U', 3}};
    for (int64_t i = 0; i < COUNT(jobs); i++)
        trace_solve(&jobs[i]);
}

/* The work and the traffic between cards are the same as with room for all. */
static void spilled_data(void) {
    static const huge_job jobs[] = {{131072, 1, 80, ELEMENT_D, 'V', 'L', 0},
                                    {92673, 1, 23, ELEMENT_D, 'V', 'U', 0},
                                    {131073, 3, 16, ELEMENT_C, 'V', 'L', 1},
                                    {92673, 2, 8, ELEMENT_S, 'V', 'U', 3}};
    for (int64_t i = 0; i < COUNT(jobs); i++) {
        const bigeig_plan followed = trace_solve(&jobs[i]);
        EXPECT(followed.host.by_purpose[i ? BIGEIG_PURPOSE_SWEEPS : BIGEIG_PURPOSE_SAMPLES] > 0);
        EXPECT((followed.host.by_purpose[BIGEIG_PURPOSE_MATRIX] > 0) == (i > 0));
    }
}

/* Of a solve with all vectors, on one card with those rates. */
static double wide_share(card_rates rates, element type, int64_t n, int64_t gib) {
    const scope one = begin_scope();
    bigeig_context *ctx = cards(1, gib);
    ctx->team.devices->rates = rates;
    const eigenproblem p = {.itype = 0};
    eigen_call c = {
        &p,
        {'V', .uplo = 'L'},
        .now = {traced_array(type, n, n, n), .w = traced_array(real_element(type), n, 1, n)}};
    double wide = 0, all = 0;
    expect_success(ctx, make_call(ctx, &c));
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++) {
        wide += (double)traced(0, stage)->wide_flops;
        all += measured(FLOPS, 0, stage);
    }
    end_scope(one);
    printf("%c, n = %ld: %.1f%% of %.2f n^3 flops are wide\n", letter_of(type), n, 100 * wide / all,
           all / pow((double)n, 3));
    return wide / all;
}

/* The card is like an L40S. A small matrix, or an old cuBLAS, leaves the band narrow. */
static void slow_doubles_are_left_to_cublas(void) {
    const card_rates slow = {1.37F, 1.0F / 64, true}, old = {1.37F, 1.0F / 64, false},
                     h100 = {1, 1, true};
    for (redone_step = 0; redone_step < 2; redone_step++)
        EXPECT(wide_share(slow, ELEMENT_D, 32768, 48) > 0.9);
    redone_step = 0;
    EXPECT(wide_share(slow, ELEMENT_Z, 32768, 24) > 0.9);
    EXPECT(wide_share(slow, ELEMENT_D, 2600, 48) == 0);
    EXPECT(wide_share(old, ELEMENT_D, 32768, 48) == 0);
    EXPECT(wide_share(h100, ELEMENT_D, 32768, 48) == 0);
}

static bool plan_on_card(bool shared, int64_t n, view output, bigeig_plan *report) {
    const scope one = begin_scope();
    bigeig_context *ctx = cards(1, 1024); /* as much as the host has */
    ctx->team.devices->shares_host = shared;
    EXPECT(bigeig_device_takes_host_memory(ctx, 0) == shared);
    plan_solve(
        ctx, &(solve_request){{ELEMENT_D, n, n, .itype = 0}, ctx->settings.prefs, .output = output},
        &ctx->last_solve);
    *report = ctx->last_solve.report;
    const bool fits = !failed(&ctx->team.failure);
    end_scope(one);
    return fits;
}

/* A card like the GB10. The matrix of order 540000 takes 1.06 TiB. */
static void shared_memory_counts_once(void) {
    const int64_t pool = INT64_C(1) << 40, n = 300000;
    bigeig_plan p;
    EXPECT(plan_on_card(true, n, (view){0}, &p));
    EXPECT((int64_t)p.available[0] == pool - pool / 16);
    EXPECT(plan_on_card(false, 540000, (view){0}, &p));
    EXPECT(!plan_on_card(true, 540000, (view){0}, &p));

    view output = view_of(NULL, ELEMENT_D, n, 100, n);
    const size_t bytes = (size_t)view_bytes(output);
    output.data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const int64_t left = pool - (int64_t)untouched_bytes(output.data, bytes);
    EXPECT(plan_on_card(true, n, output, &p));
    expect_equal("bytes beside an untouched output", (int64_t)p.available[0], left - left / 16);
    munmap(output.data, bytes);
}

static void trace_product(int devices, element type, char shape, int64_t m, int64_t n, char trans) {
    enum { VECTORS = 9 };
    const scope one = begin_scope();
    name_case("%c %c %" PRId64 "x%" PRId64 " %c on %d", letter_of(type), shape, m, n, trans,
              devices);
    bigeig_context *ctx = cards(devices, 1024);
    const int64_t in = trans == 'N' ? n : m, out = trans == 'N' ? m : n;
    const view a = traced_array(type, m, n, m + 1), x = traced_array(type, in, VECTORS, in),
               y = traced_array(type, out, VECTORS, out + 1);
    bigeig_plan planned = {.size = sizeof planned};
    bigeig_matrix *matrix = NULL;
    if (expect_success(ctx, bigeig_plan_matrix(ctx, letter_of(type), shape, m, n, &planned)) &&
        expect_success(ctx, create_resident(ctx, &matrix, shape, a)) &&
        expect_success(ctx,
                       call_gemm(matrix, (product_request){trans, 2, 1, .count = VECTORS}, x, y))) {
        const double flops = 2.0 * VECTORS * (double)m * (double)n,
                     cycle = (double)(max64(planned.block, 1) * devices) / (double)max64(m, n);
        expect_input(a, shape, max64(planned.block, 1), 0);
        expect_input(y, 'G', 1, out);
        expect_amount(FLOPS, BIGEIG_STAGE_PRODUCT, devices, flops, flops, cycle);
        /* At most, each device gives the others their parts of one sum. */
        expect_amount(SENT, BIGEIG_STAGE_PRODUCT, devices, 0,
                      (double)((devices - 1) * min64(m, n) * VECTORS * element_bytes(type)), 0.01);
    }
    end_scope(one);
}

static void resident_matrices(void) {
    int64_t nth = 0;
    for (const int64_t *n = LIST(46341, 65537, 92673, 131073, 300000); *n >= 0; n++)
        for (const char *shape = "GLU"; *shape; shape++, nth++)
            trace_product(8 - (int)(nth % 8), (element)(nth % 3), *shape, *n, *n, "NC"[nth % 2]);
    for (const char *trans = "NT"; *trans; trans++) {
        trace_product(1, ELEMENT_S, 'G', (INT64_C(1) << 32) + 5, 3, *trans);
        trace_product(3, ELEMENT_Z, 'G', 70000, 1 << 20, *trans);
    }
}

static void run_stray(rank *r, void *argument) {
    const view memory = view_of(device_allocate(r->device, 800), ELEMENT_D, 100, 1, 100);
    r->scratch = memory;
    zero(r->device, view_of(view_at(memory, *(const int64_t *)argument, 0), ELEMENT_D, 10, 1, 10));
}

/* The tracer's own check can fail: by one entry at either end, and by a wrapped offset. */
static void strays_are_caught(void) {
    bigeig_context *ctx = cards(1, 16);
    int64_t rows[] = {0, 90, -1, 91, INT32_MIN};
    for (int64_t i = 0; i < COUNT(rows); i++)
        expect_status(ctx, run_job(ctx, run_stray, &rows[i]),
                      i < 2 ? BIGEIG_SUCCESS : BIGEIG_ERROR_DEVICE, i < 2 ? NULL : "outside");
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(strays_are_caught),
                                 TEST(standard_problems),
                                 TEST(generalized_problems),
                                 TEST(spilled_data),
                                 TEST(shared_memory_counts_once),
                                 TEST(resident_matrices),
                                 TEST(slow_doubles_are_left_to_cublas)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
