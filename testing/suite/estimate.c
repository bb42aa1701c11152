/* The estimated time: against measurements, and as the planner uses it. */
#include "plan/estimate.h"
#include "plan/planner.h"
#include "support/plans.h"

#include <math.h>

static double estimate_on(int gpus, bigeig_job j) {
    bigeig_plan p;
    expect_success(NULL, plan_on_cards(gpus, 79 * GIB, j, &p));
    return p.seconds;
}

static double exact_route_on(int gpus, int64_t n) {
    bigeig_plan p;
    expect_success(NULL, plan_on_cards(gpus, 79 * GIB, vectors_job(n, 0), &p));
    EXPECT(p.interior && p.seconds < p.exact_seconds);
    return p.exact_seconds;
}

typedef struct {
    int64_t n;
    char precision, jobz;
    int itype;
    double seconds; /* on one H100 */
} timed_run;

static void expect_estimates(const timed_run *runs, int64_t count, double error) {
    for (const timed_run *run = runs; run < runs + count; run++) {
        bigeig_job j = vectors_job(run->n, 0);
        j.precision = run->precision;
        j.jobz = run->jobz;
        j.itype = run->itype;
        expect_within("the relative error", fabs(estimate_on(1, j) / run->seconds - 1), error);
    }
}

/* The costs were fitted to other runs, and to none past n = 32768 for the samples. Small ones vary
 * more with the host. */
static void estimates_are_near_measurements(void) {
    static const timed_run large[] = {{16384, 'd', 'V', 0, 0.578}, {32768, 'd', 'V', 0, 3.373},
                                      {92673, 'd', 'V', 0, 65.20}, {32768, 'd', 'N', 0, 1.486},
                                      {32768, 's', 'V', 0, 1.692}, {16384, 'z', 'V', 0, 1.625},
                                      {16384, 'd', 'V', 1, 0.950}},
                           small[] = {{4096, 'd', 'V', 0, 0.0462}, {8192, 'd', 'V', 0, 0.142}};
    expect_estimates(large, COUNT(large), 0.1);
    expect_estimates(small, COUNT(small), 0.2);
}

static void estimates_hold_for_other_jobs(void) {
    static const timed_run close[] = {{92673, 's', 'V', 0, 27.47},
                                      {16384, 's', 'V', 0, 0.369},
                                      {16384, 'c', 'V', 0, 0.862},
                                      {92673, 'd', 'N', 0, 28.29}},
                           rough[] = {{1024, 'd', 'V', 0, 0.00691}};
    expect_estimates(close, COUNT(close), 0.1);
    expect_estimates(rough, COUNT(rough), 0.2);
}

/* Doubling the cards must save an eighth of the time, and does so later for values only. */
static void the_estimate_chooses_the_count(void) {
    int64_t before = 1;
    for (int64_t n = 4096; n <= 131072; n += 4096) {
        bigeig_plan vectors, values;
        bigeig_job j = vectors_job(n, 0);
        expect_success(NULL, plan_on_cards(8, 79 * GIB, j, &vectors));
        EXPECT(vectors.devices >= before && (n > 8192 || vectors.devices == 1));
        if (vectors.devices > 1 && n < 92673)
            EXPECT(vectors.seconds < 0.875 * estimate_on(1, j));
        before = vectors.devices;
        j.jobz = 'N';
        expect_success(NULL, plan_on_cards(8, 79 * GIB, j, &values));
        EXPECT(values.devices <= vectors.devices);
    }
    expect_equal("cards for the largest", before, 8);
}

/* A tail has costs that do not grow with the slab. */
static double without_tail(int64_t n, int64_t columns) {
    const hardware card = h100s_on_pcie(1);
    return estimate_solve(&(plan){{ELEMENT_D, n, .columns = columns},
                                  BIGEIG_METHOD_TWO_STAGE,
                                  1,
                                  GPU_BAND,
                                  512,
                                  .slab = columns,
                                  .turns = 1},
                          &card);
}

static void estimates_follow_the_job(void) {
    bigeig_job j = vectors_job(92673, 0);
    const double on_one = estimate_on(1, j), on_four = estimate_on(4, j);
    EXPECT(on_four > 1.01 * on_one / 4 && on_four < on_one / 3);
    j.n = 65536; /* in one round, with any number of vectors */
    const double all = estimate_on(1, j);
    EXPECT(estimate_on(4, j) / all > on_four / on_one);
    EXPECT(exact_route_on(4, j.n) < 0.35 * exact_route_on(1, j.n));
    j.columns = 16384;
    const double quarter = estimate_on(1, j);
    j.jobz = 'N';
    const double none = estimate_on(1, j);
    EXPECT(none > 0 && none < quarter && quarter < all);
    expect_within(
        "a quarter of the vectors",
        fabs((without_tail(j.n, j.n / 4) - none) / (without_tail(j.n, j.n) - none) - 0.25), 1e-9);
    EXPECT(all < without_tail(j.n, j.n));
    EXPECT(estimate_on(1, vectors_job(0, 0)) == 0);

    bigeig_plan p;
    EXPECT(plan_on_cards(1, 2 * GIB, j, &p) == BIGEIG_ERROR_DEVICE_MEMORY && p.seconds == 0);
    p = (bigeig_plan){.size = offsetof(bigeig_plan, seconds), .seconds = -1};
    expect_success(NULL, bigeig_plan_solve_on(NULL, 1, 79 * GIB, &j, &p));
    EXPECT(p.devices == 1 && p.seconds == -1);
    EXPECT((plan_of(small_rig(1), vectors_job(50, 0)).seconds > 0) == gpu_devices);
}

static decision plan_for_cards(device_room first, device_room second, int64_t n) {
    static machine m = {&cuda_backend, .count = 2};
    m.rooms[0] = first;
    m.rooms[1] = second;
    sort_rooms(&m);
    decision made;
    failure f = {0};
    make_plan(&(solve_request){.job = {ELEMENT_D, n, .columns = n}}, &m, &made, &f);
    expect(!failed(&f), "%s", f.message);
    return made;
}

/* A workstation may have a small card for its display, under either number. */
static void only_the_cards_of_a_job_count(void) {
    const device_room h100 = {.available = 78 * GIB, .card = {1, 1, true}},
                      display = {.available = 2 * GIB, .card = {0.2F, 1.0F / 64, true}},
                      slow = {.available = 78 * GIB, .card = display.card};
    const double alone = estimate_on(1, vectors_job(32768, 0));
    EXPECT(plan_for_cards(h100, display, 32768).report.seconds == alone);
    EXPECT(plan_for_cards(display, h100, 32768).report.seconds == alone);
    EXPECT(plan_for_cards(h100, display, 8192).report.devices == 1);
    const decision both_slow = plan_for_cards(slow, slow, 32768);
    EXPECT(both_slow.plan.emulated && both_slow.report.seconds > 10 * alone);
}

/* The card cannot hold the samples as well as the matrix. */
static void the_estimate_holds_with_host_memory(void) {
    const device_room h100 = {.available = 78 * GIB, .host = 64 * GIB};
    const decision made = plan_for_cards(h100, (device_room){.host = h100.host}, 131072);
    EXPECT(made.plan.widened && made.plan.spilled_samples && !made.plan.spilled_matrix);
    expect_within("the relative error", fabs(made.report.seconds / 193.5 - 1), 0.1);
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(estimates_are_near_measurements), TEST(estimates_hold_for_other_jobs),
        TEST(the_estimate_chooses_the_count),  TEST(estimates_follow_the_job),
        TEST(only_the_cards_of_a_job_count),   TEST(the_estimate_holds_with_host_memory)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
