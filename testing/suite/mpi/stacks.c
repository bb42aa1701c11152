/* Stacks over MPI: every rank checks every problem's results. */
#include "support/stacks.h"
#include "mpi/grids.h"

static const rig by_default = {.devices = 3};

static stack_call stack_on(bigeig_context *ctx, element type, int itype, int64_t n, int64_t count) {
    stack_call c = random_stack(type, itype, n, count);
    c.ctx = ctx;
    return c;
}

/* With two workers on the first rank and none on the last, and then with one on each. */
static void problems_are_shared(void) {
    for (int each = 2; each > 0; each--) {
        const rig r = each == 2 ? by_default : small_rig(3);
        bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, r, each);
        for (int nth = 0; nth < 8; nth++) {
            const int64_t n = nth == 7 ? 0 : gpu_cases ? 20 << nth % 5 : 5 + 4 * nth;
            stack_call c =
                stack_on(ctx, type_at(nth), nth % 4, n, LIST(7, 2, 9, 5, 1, 8, 4, 3)[nth]);
            c.asked.uplo = uplo_at(nth);
            c.asked.jobz = nth == 6 ? 'N' : 'V';
            c.asked.separate_z = nth != 2;
            c.padded = nth % 2;
            c.backward = nth % 3 == 0;
            c.fact = nth % 4 == 1 || nth == 2 ? 'N' : 0;
            if (nth == 3)
                c.asked.range = 'I', c.asked.il = 2, c.asked.iu = 6;
            c.shares_b = nth == 5;
            for (int64_t i = 1; c.shares_b && i < c.count; i++)
                c.problems[i] = generalized_problem("shared b", type_at(nth), nth % 4,
                                                    c.problems[i].a, c.problems[0].b, (view){0});
            solve_stack_and_check(r, &c);
            if (nth == 0 && !gpu_devices)
                expect_equal("devices in this rank's last solve", ctx->last_solve.report.devices,
                             ctx->team.size);
        }
    }
}

/* The interval holds fewer values of each problem than of the one before. */
static void too_large_for_one_rank(void) {
    const int64_t n = gpu_cases ? 1500 : 100;
    rig r = rig_for_order(1, n);
    r.prefs.host_bounded = true;
    bigeig_plan plan = {.size = sizeof plan};
    expect_success(NULL, bigeig_plan_solve(
                             context_for(r),
                             &(bigeig_job){sizeof(bigeig_job), n, 0, 'd', 'V', .itype = 0}, &plan));
    r.devices = 3;
    r.memory = (int64_t)plan.least_device_bytes - 1;
    stack_call c = stack_on(context_on_ranks(MPI_COMM_WORLD, r, 1), ELEMENT_D, 0, n, 3);
    for (int64_t i = 0; i < c.count; i++) {
        const view a = zeros(ELEMENT_D, n, n);
        for (int64_t j = 0; j < n; j++)
            put(a, j, j, (double)((j + 1) * (i + 1)));
        c.problems[i] = standard_problem("diagonal", ELEMENT_D, a, (view){0});
    }
    c.asked.range = 'V';
    c.asked.vu = 12.5;
    solve_stack_and_check(r, &c);
    EXPECT(c.ctx->last_solve.report.devices > 1);
}

/* Problems 4 and 7 are on different ranks. */
static void the_first_failure_is_told(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, by_default, 1);
    stack_call c = stack_on(ctx, ELEMENT_D, 1, 10, 9);
    put(c.problems[4].b, 2, 2, -1);
    put(c.problems[7].b, 6, 6, -1);
    const bigeig_status status = make_stack_call(by_default, &c);
    expect_status(ctx, status, BIGEIG_ERROR_NOT_POSITIVE_DEFINITE, "matrix 4 of the stack");
    expect_one_verdict(ctx, MPI_COMM_WORLD, status);
    expect_equal("the minor", bigeig_last_minor(ctx), 3);
    EXPECT(c.found[4] == -1 && c.found[7] == -1);
    for (int64_t i = 0; i < c.count; i++)
        if (i < 4 || c.found[i] >= 0)
            expect_solved(by_default, &c, i);
    c.count = 2 + (world_rank == 1);
    expect_status(ctx, make_stack_call(by_default, &c), BIGEIG_ERROR_ARGUMENT,
                  "disagree about count");
}

typedef struct {
    double last;
    bool cancels;
} listener;

static int hear(void *user, bigeig_stage stage, double done) {
    (void)stage;
    listener *l = user;
    EXPECT(done >= l->last);
    l->last = done;
    return l->cancels && done > 0;
}

/* On cpu devices there are two rounds. */
static void a_rank_without_a_worker_may_cancel(void) {
    const rig r = {.devices = 2};
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, r, 1);
    stack_call c = stack_on(ctx, ELEMENT_S, 0, 12, 200);
    listener l = {0};
    bigeig_set_progress(ctx, hear, &l);
    solve_stack_and_check(r, &c);
    EXPECT(l.last == 1);
    if (gpu_devices)
        return;
    l = (listener){.cancels = world_rank == 2};
    const bigeig_status status = make_stack_call(r, &c);
    expect_status(ctx, status, BIGEIG_ERROR_CANCELLED, "rank 2: cancelled");
    expect_one_verdict(ctx, MPI_COMM_WORLD, status);
    EXPECT(c.found[99] == 12 && c.found[100] == -1);
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(problems_are_shared), TEST(too_large_for_one_rank),
                                 TEST(the_first_failure_is_told),
                                 TEST(a_rank_without_a_worker_may_cancel)};
    return run_mpi_tests(argc, argv, tests, COUNT(tests));
}
