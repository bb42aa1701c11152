/* Sources, sinks and resident matrices over MPI give the bits that block-cyclic arrays give. */
#include "support/operands.h"
#include "mpi/grids.h"
#include "support/products.h"
#include "support/spy.h"

static const request all_vectors = {'V', 'U', 'A', .separate_z = true};

static int64_t sum_over_ranks(int64_t mine) {
    MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return mine;
}

/* Each column reaches one rank, which has its eigenvalue by then. */
static void expect_shared_out(const trial *t, const eigen_call *wanted, int64_t columns) {
    const store *sink = t->z.user;
    int64_t mine = 0;
    for (int64_t j = 0; j < columns; j++) {
        const bool here = same_bits(view_cols(t->call.now.z, j, 1), view_cols(wanted->now.z, j, 1));
        expect_equal("ranks with the column", sum_over_ranks(here), 1);
        EXPECT(!here ||
               same_bits(view_rows(sink->w_as_seen, j, 1), view_rows(wanted->now.w, j, 1)));
        mine += here;
    }
    expect_equal("columns that the sink got", sink->columns, mine);
}

static void compare_with_grids(bigeig_context *ctx, const eigenproblem *p, request asked, kind a,
                               kind b, kind z) {
    const eigen_call wanted = solve_on_grids(ctx, MPI_COMM_WORLD, p, asked);
    trial t = prepare_trial(ctx, p, asked, a, b, z);
    t.b.fact = asked.factored ? 'F' : b == ARRAY ? 'N' : 0;
    const int64_t columns = asked.jobz == 'N' ? 0 : min64(wanted.found, job_of(&wanted).columns);
    const bool truncated = columns && columns < wanted.found;
    name_case("n=%ld, operands %d, %d and %d", p->a.rows, a, b, z);
    expect_status(ctx, run_trial(ctx, &t), truncated ? BIGEIG_ERROR_TRUNCATED : BIGEIG_SUCCESS,
                  NULL);
    const arrays *x = &t.call.now;
    EXPECT(t.call.found == wanted.found && same_bits(x->w, wanted.now.w));
    EXPECT(same_bits(x->a, t.call.before.a));
    EXPECT(same_bits(x->b, b == ARRAY ? wanted.now.b : t.call.before.b));
    if (t.z.matrix)
        expect_success(ctx, get_resident(t.z.matrix, 0, 0, view_rows(x->z, 0, p->a.rows)));
    if (z >= ON_HOST)
        expect_shared_out(&t, &wanted, columns);
    else
        EXPECT(same_bits(x->z, wanted.now.z));
    if (!bigeig_device_count(ctx))
        expect_equal("calls on a rank with no worker", ((store *)t.a.user)->calls, 0);
}

static void all_kinds_on(rig r, int each, int64_t turns) {
    const scope all = begin_scope();
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, r, each);
    for (int64_t nth = 0; nth < turns; nth++) {
        const scope one = begin_scope();
        const int64_t n = random_between(1, gpu_cases ? 600 : 50), first = random_between(0, n - 1);
        const eigenproblem p = random_problem(type_at(random_between(0, 3)),
                                              nth % 2 ? 0 : (int)random_between(1, 3), n);
        request asked = {
            nth == 7 ? 'N' : 'V', uplo_at(nth), "AAIV"[random_between(0, 3)], first + 1, n,
            .separate_z = true};
        asked.max_columns = nth % 5 == 4 ? random_between(1, n) : 0;
        if (asked.range == 'V')
            ask_interval(&asked, &p, first, n);
        const kind b = nth % 6 ? (kind)random_between(SPARSE, ON_GPU) : ARRAY;
        compare_with_grids(ctx, &p, asked, (kind)(nth % ALLOCATED), b,
                           (kind)(GENERAL + (nth + nth / 4) % 4));
        end_scope(one);
    }
    end_scope(all);
}

static void all_kinds(void) {
    all_kinds_on(small_rig(world_size), 1, 12);
    rig r = sampled_rig(3, 40);
    r.prefs.verify = 1;
    all_kinds_on(r, 2, 6); /* two workers on the first rank, and none on the last */
    all_kinds_on(direct_rig(), 1, 6);
}

/* The solve is on one worker, and the matrices are on all. Blocks go in messages. */
static void matrices_on_other_workers(void) {
    bigeig_context *ctx = NULL;
    expect_success(NULL,
                   create_with(&ctx, SETTINGS("devices", devices_setting(gpu_devices ? 3 : 1),
                                              "peer_access", "0", "block", "8", "band", "4")));
    const eigenproblem p = random_problem(ELEMENT_Z, 1, 37);
    compare_with_grids(ctx, &p, all_vectors, HERMITIAN, GENERAL, GENERAL);
    expect_equal("workers", ctx->last_solve.report.devices, 1);
}

static void expect_failure(bigeig_context *ctx, bigeig_status got, bigeig_status wanted,
                           const char *part) {
    expect_status(ctx, got, wanted, part);
    expect_one_verdict(ctx, MPI_COMM_WORLD, got);
}

static void one_rank_may_cancel(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(2), 1);
    const eigenproblem p = random_problem(ELEMENT_D, 1, gpu_cases ? 600 : 30);
    for (int nth = 0; nth < 6; nth++) {
        const kind k = nth < 3 ? ON_HOST : ON_GPU;
        trial t = prepare_trial(ctx, &p, all_vectors, k, k, k);
        store *s = (nth % 3 == 0 ? t.a : nth % 3 == 1 ? t.b : t.z).user;
        s->failing_call = ctx->team.size && ctx->team.first_worker == nth % 2;
        expect_failure(ctx, run_trial(ctx, &t), BIGEIG_ERROR_CANCELLED,
                       scoped_text("the callback of %c returned -7", "abz"[nth % 3]));
        if (!s->sink)
            expect_untouched(ctx, &t.call);
    }
    compare_with_grids(ctx, &p, all_vectors, ON_HOST, ON_GPU, ON_HOST);
}

static void ranks_must_agree(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(2), 1);
    const eigenproblem p = random_problem(ELEMENT_D, 0, 6), q = half_empty_problem(ELEMENT_D, 6);
    const trial sparse = prepare_trial(ctx, &p, all_vectors, SPARSE, ARRAY, GENERAL),
                others[] = {prepare_trial(ctx, &p, all_vectors, ON_HOST, ARRAY, ARRAY),
                            prepare_trial(ctx, &q, all_vectors, SPARSE, ARRAY, ARRAY),
                            prepare_trial(ctx, &p, all_vectors, SPARSE, ARRAY, GENERAL),
                            prepare_trial(ctx, &p, all_vectors, SPARSE, ARRAY, ALLOCATED)};
    const char *why[] = {"what kind of operand a is", "the number of entries of a",
                         "which matrix z is", "rank 2: z.allocate is set"};
    for (int64_t i = 0; i < COUNT(others); i++) {
        trial t = world_rank == 2 ? others[i] : sparse;
        expect_failure(ctx, run_trial(ctx, &t), BIGEIG_ERROR_ARGUMENT, why[i]);
    }
}

static void filling_and_reading(void) {
    const rig r = small_rig(3);
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, r, 2);
    for (int nth = 0; nth < 6; nth++) {
        const int64_t n = gpu_cases ? 700 + nth : 50 + nth;
        const element type = type_at(nth);
        const char shape = "GLU"[nth % 3];
        const view whole = view_rows(half_empty_problem(type, n).a, 0, shape == 'G' ? n - 9 : n),
                   wanted = converted(type, view_part(whole, 3, 5, 30, n - 7)),
                   got = nans(type, wanted.rows, wanted.cols);
        bigeig_matrix *m = NULL;
        expect_success(ctx, create_resident(ctx, &m, shape, view_of(NULL, type, whole.rows, n, 1)));
        const bigeig_operand a = operand_of(ctx, (kind[]){SPARSE, ARRAY, ON_HOST, ON_GPU}[nth % 4],
                                            as_given(type, shape, whole), whole);
        expect_success(ctx, bigeig_matrix_fill(m, &a));
        expect_success(ctx, get_resident(m, 3, 5, got));
        EXPECT(norm_max(difference(got, wanted)) == 0);
        expect_failure(ctx, (world_rank ? get_resident : set_resident)(m, 3, 5, got),
                       BIGEIG_ERROR_ARGUMENT, "which function");
    }
}

/* The matrix has columns to spare, so it is cut by columns. */
static void a_wide_matrix_takes_the_vectors(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(3), 1);
    const eigenproblem p = random_problem(ELEMENT_D, 0, 30);
    trial t = prepare_trial(ctx, &p, all_vectors, SPARSE, ARRAY, GENERAL);
    expect_success(ctx, create_resident(ctx, &t.z.matrix, 'G', zeros(ELEMENT_D, 30, 41)));
    const bigeig_status status = run_trial(ctx, &t);
    expect_success(ctx, get_resident(t.z.matrix, 0, 0, view_rows(t.call.now.z, 0, 30)));
    expect_answer(ctx, &t.call, status);
}

static void a_plan_counts_resident_vectors(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, gpu_cases ? 1500 : 101);
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, rig_for_order(3, p.a.rows), 1);
    const bigeig_job job = {sizeof job, p.a.rows, 0, 'd', 'V', .resident = 1};
    bigeig_plan plan = {.size = sizeof plan};
    expect_success(ctx, bigeig_plan_solve(ctx, &job, &plan));
    trial t = prepare_trial(ctx, &p, all_vectors, SPARSE, ARRAY, GENERAL);
    expect_success(ctx, run_trial(ctx, &t));
    if (ctx->team.size)
        expect_equal("the peak", (int64_t)bigeig_device_peak_bytes(ctx, 0),
                     (int64_t)plan.device[ctx->team.first_worker].bytes);
}

static void collectives_are_timed(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(3), 2);
    double seconds = 0, model = 0;
    for (int nth = 0; nth < 4; nth++) {
        expect_success(
            ctx, bigeig_check_collective(ctx, "Bs"[nth % 2], nth < 2 ? 8 : 8000, &seconds, &model));
        EXPECT(seconds > 0 && model > 0);
    }
    expect_failure(ctx, bigeig_check_collective(ctx, 'B', 8 + world_rank, &seconds, &model),
                   BIGEIG_ERROR_ARGUMENT, "disagree about bytes");
    if (ctx->team.size && ctx->team.first_worker == 0)
        spy_on(ctx)->drop[OP_COPY] = true; /* the root's data does not reach its device */
    expect_failure(ctx, bigeig_check_collective(ctx, 'B', 800, &seconds, &model),
                   BIGEIG_ERROR_VERIFY, "delivered wrong data");
    ctx->settings.device_memory = ctx->team.first_worker ? 4000 : 0;
    expect_failure(ctx, bigeig_check_collective(ctx, 'S', 8000, &seconds, &model),
                   BIGEIG_ERROR_DEVICE_MEMORY, "no room");
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(all_kinds),
                                 TEST(matrices_on_other_workers),
                                 TEST(one_rank_may_cancel),
                                 TEST(ranks_must_agree),
                                 TEST(filling_and_reading),
                                 TEST(a_wide_matrix_takes_the_vectors),
                                 TEST(a_plan_counts_resident_vectors),
                                 TEST(collectives_are_timed)};
    return run_mpi_tests(argc, argv, tests, COUNT(tests));
}
