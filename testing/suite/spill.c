/* Jobs that the devices cannot hold in the usual way: spill memory, and narrower block columns. */
#include "support/spill.h"
#include "device/host/memory.h"
#include "support/eigen.h"
#include "support/known.h"
#include "support/spy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GIB (INT64_C(1) << 30)

static const request all_vectors = {'V', .uplo = 'L'};

static int64_t spilled_part(const bigeig_memory *host) {
    return (int64_t)(host->by_purpose[BIGEIG_PURPOSE_MATRIX] +
                     host->by_purpose[BIGEIG_PURPOSE_FACTOR] +
                     host->by_purpose[BIGEIG_PURPOSE_SWEEPS] +
                     host->by_purpose[BIGEIG_PURPOSE_SAMPLES]);
}

static bigeig_plan last_plan(const bigeig_context *ctx) {
    bigeig_plan followed = {.size = sizeof followed};
    bigeig_last_plan(ctx, &followed);
    return followed;
}

/* The strict self-check multiplies by both triangles. */
static void any_part_may_be_spilled(void) {
    for (int64_t nth = 0; nth < (gpu_cases ? 32 : 160); nth++) {
        const scope one = begin_scope();
        rig r = splitting(nth / 8 % 2, small_rig(device_count_at(nth / 4)));
        r.prefs.verify = nth % 3 == 0;
        const int64_t n = random_between(2, gpu_cases ? 700 : 70),
                      blocks = ceil_div(n, r.prefs.block);
        const eigenproblem p = random_problem(type_at(nth), (int)random_between(0, 3), n);
        request asked = {"VVVN"[random_between(0, 3)], uplo_at(nth), 'I',
                         .il = random_between(1, n / 2), n};
        asked.on_device = random_between(0, 4) == 0;
        asked.factored = p.itype && random_between(0, 3) == 0;
        const bool samples = random_between(0, 1);
        r.prefs.turns = random_between(1, 3);
        r.prefs.interior = random_between(0, 1) * n / 3;
        const int64_t of_matrix = random_between(0, blocks);
        force_spill(samples, of_matrix, random_between(0, blocks));
        solve_and_check(r, &p, asked);
        end_scope(one);
    }
}

/* Only the order of a product's sums depends on where A is. */
static void spilled_samples_and_factors_change_no_bit(void) {
    for (int64_t nth = 0; nth < 4; nth++) {
        const scope one = begin_scope();
        const rig r = sampled_rig(device_count_at(nth), 50);
        const eigenproblem p = random_problem(type_at(nth), (int)nth, gpu_cases ? 500 : 50);
        const eigen_call held = solve_and_keep(r, &p, all_vectors);
        force_spill(true, 0, 3);
        const eigen_call spilled = solve_and_keep(r, &p, all_vectors);
        EXPECT(same_results(&held, &spilled));
        end_scope(one);
    }
}

static void a_spilled_matrix_is_reversed(void) {
    const int64_t n = gpu_cases ? 600 : 45;
    const view a = random_hermitian(ELEMENT_C, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            put(a, i, j, ldexp(1, (int)(12 * i / n + 12 * j / n)) * get(a, i, j));
    const eigenproblem p = standard_problem("rising", ELEMENT_C, a, (view){0});
    force_spill(true, 3, 0);
    for (const int64_t *count = device_counts(); *count >= 0; count++)
        solve_and_check(small_rig(*count), &p, all_vectors);
}

static void widened_blocks_may_be_spilled(void) {
    const int64_t n = gpu_cases ? 2300 : 150;
    rig r = sampled_rig(1, n);
    r.prefs.block = gpu_cases ? 1024 : 64;
    const eigenproblem p = random_problem(ELEMENT_D, 0, n);
    force_spill(true, 2, 0);
    solve_and_check(r, &p, all_vectors);
    const plan *followed = &context_for(r)->last_solve.plan;
    EXPECT(followed->block == r.prefs.block && followed->spilled_matrix == 2);
}

static bigeig_plan solve_as_planned(rig r, const eigenproblem *p, request asked) {
    const scope one = begin_scope();
    const spy *seen = spy_on(context_for(r));
    solve_and_check(r, p, asked);
    const bigeig_plan followed = last_plan(context_for(r));
    for (int i = 0; i < followed.devices; i++) {
        bigeig_memory on_device, on_host;
        expect_success(NULL, bigeig_plan_memory(&followed, i, &on_device, &on_host));
        expect_equal("bytes on the device", seen->bytes[i], (int64_t)on_device.bytes);
        expect_equal("spilled bytes", seen->spilled_bytes[i], spilled_part(&on_host));
        EXPECT(seen->releases[i] == seen->allocations[i]);
        EXPECT(!r.memory || seen->bytes[i] <= r.memory);
    }
    EXPECT(spilled_part(&followed.host) <= r.prefs.host_memory);
    end_scope(one);
    return followed;
}

/* Each cap is under what the last plan took, until not even the buffers fit. */
static void caps_fall_to_the_floor(void) {
    for (int itype = 0; itype < 2; itype++) {
        const eigenproblem p =
            random_problem(itype ? ELEMENT_C : ELEMENT_D, itype, gpu_cases ? 2500 : 330);
        rig r = {1,
                 {BIGEIG_METHOD_TWO_STAGE, gpu_cases ? GPU_BAND : 4, gpu_cases ? GPU_TILE : 16, 8,
                  .host_memory = GIB},
                 0};
        const request asked = {itype ? 'N' : 'V', .uplo = 'U'};
        bigeig_plan followed = solve_as_planned(r, &p, asked), next = followed;
        EXPECT(spilled_part(&followed.host) == 0);
        const bigeig_job j = job_of(&(eigen_call){.problem = &p, .request = asked});
        for (r.memory = (int64_t)followed.least_device_bytes - 1;
             bigeig_plan_solve(context_for(r), &j, &next) == BIGEIG_SUCCESS;
             r.memory = (int64_t)followed.device[0].bytes * 7 / 8) {
            followed = solve_as_planned(r, &p, asked);
            EXPECT(spilled_part(&followed.host) > 0 &&
                   followed.least_device_bytes > (uint64_t)r.memory);
        }
        EXPECT(followed.host.by_purpose[BIGEIG_PURPOSE_MATRIX] > 0);
    }
}

static void expect_refused(rig r, const eigenproblem *p, const char *why) {
    eigen_call c = prepare_call(p, all_vectors);
    bigeig_context *ctx = context_for(r);
    expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_DEVICE_MEMORY, why);
    expect_untouched(ctx, &c);
}

static void the_host_has_a_limit_too(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, gpu_cases ? 2500 : 330);
    rig r = {1,
             {BIGEIG_METHOD_TWO_STAGE, gpu_cases ? GPU_BAND : 4, gpu_cases ? GPU_TILE : 16, 8,
              .slab = 128},
             0};
    r.memory = (int64_t)solve_as_planned(r, &p, all_vectors).least_device_bytes - 1;
    expect_refused(r, &p, "such devices would do");
    r.prefs.host_memory = 1000;
    expect_refused(r, &p, "has 1000 bytes under the host_memory setting");
}

static void unmap_gib(void *memory) {
    munmap(memory, GIB);
}

/* The output of a solve looks like free memory until it is written. */
static void untouched_output_is_counted(void) {
    FILE *file = tmpfile();
    if (!file || ftruncate(fileno(file), GIB))
        give_up("cannot make a file");
    char *fresh = mmap(NULL, GIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
         *mapped = mmap(NULL, GIB, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    fclose(file);
    at_scope_end(unmap_gib, fresh);
    at_scope_end(unmap_gib, mapped);
    expect_equal("of a file", (int64_t)untouched_bytes(mapped, GIB), 0);
    memset(fresh, 1, GIB / 8);
    const int64_t left = (int64_t)untouched_bytes(fresh + 8, GIB - 8);
    /* Some sandboxes call every page resident. */
    unsigned char last = 0;
    mincore(fresh + GIB / 2, 1, &last);
    expect_within("untouched bytes", fabs((double)(left - (last & 1 ? 0 : GIB / 8 * 7))),
                  GIB / 256.0);
    device_room idle = {0}, busy = {0};
    const device cpu = {.backend = &host_backend};
    survey_host(&idle, &cpu, (preferences){0}, 1, 0);
    survey_host(&busy, &cpu, (preferences){0}, 1, 2 * idle.host);
    EXPECT(idle.host > 0 && busy.host == 0);
}

static bigeig_config *config_with(const char *name, const char *value, const char *devices) {
    bigeig_config *config = NULL;
    if (bigeig_config_create(&config) || bigeig_config_set(config, name, value) ||
        bigeig_config_set(config, "devices", devices))
        give_up(bigeig_last_error(NULL));
    return config;
}

/* With no setting but a cap. */
static bigeig_context *capped_context(int devices, int64_t cap) {
    bigeig_config *config =
        config_with("device_memory", scoped_text("%ld", cap), devices_setting(devices));
    bigeig_context *ctx = NULL;
    if (bigeig_create(&ctx, config))
        give_up(bigeig_last_error(NULL));
    bigeig_config_destroy(config);
    return ctx;
}

/* The probes check the vectors. */
static void solve_in_a_share(int devices, int64_t n, double share) {
    const int64_t cap = (int64_t)(share * 8 * (double)(n * n));
    const known k = minimum_matrix(n);
    const view a = converted(ELEMENT_D, k.a), w = zeros(ELEMENT_D, n, 1);
    bigeig_context *ctx = capped_context(devices, cap);
    if (expect_success(ctx,
                       bigeig_dsyevd(ctx, 'V', 'L', n, (double *)a.data, n, (double *)w.data))) {
        const accuracy wanted = {ELEMENT_D, n, false};
        const view last = view_cols(a, n - 40, 40);
        expect_eigenvectors(wanted, k.a, last, view_rows(w, n - 40, 40));
        expect_orthonormal(wanted, last);
        EXPECT(gpu_devices || last_plan(ctx).devices == devices);
        for (int i = 0; i < devices; i++)
            EXPECT(bigeig_device_peak_bytes(ctx, i) <= (uint64_t)cap);
    }
    bigeig_destroy(ctx);
}

/* On cpu devices, order 4001 is only planned. In the smaller solves, buffers take a larger share.
 */
static void solves_in_less_than_their_matrix(void) {
    const bigeig_job large = {sizeof large, 4001, 4001, 'd', 'V', .itype = 0};
    for (int devices = 1; devices <= 2; devices++) {
        const double share = devices == 1 ? 0.8 : 0.45;
        bigeig_context *ctx = capped_context(devices, (int64_t)(share * 8 * 4001 * 4001));
        bigeig_plan made = {.size = sizeof made};
        expect_success(ctx, bigeig_plan_solve(ctx, &large, &made));
        EXPECT(gpu_devices || made.devices == devices);
        bigeig_destroy(ctx);
        if (gpu_cases)
            solve_in_a_share(devices, large.n, share);
        else
            solve_in_a_share(devices, 1801, devices == 1 ? 0.8 : 0.7);
    }
}

static bigeig_status plan_on(const char *host, int gpus, int64_t bytes, int64_t n,
                             bigeig_plan *made) {
    bigeig_config *config = host ? config_with("host_memory", host, "cpu") : NULL;
    *made = (bigeig_plan){.size = sizeof *made};
    const bigeig_status status =
        bigeig_plan_solve_on(config, gpus, (uint64_t)bytes,
                             &(bigeig_job){sizeof(bigeig_job), n, 0, 'd', 'V', .itype = 0}, made);
    bigeig_config_destroy(config);
    return status;
}

static void absent_cards_get_the_host_that_is_offered(void) {
    bigeig_plan roomy, p, q;
    expect_status(NULL, plan_on(NULL, 1, 32 * GIB, 92673, &p), BIGEIG_ERROR_DEVICE_MEMORY,
                  "2 such");
    expect_status(NULL, plan_on("1GiB", 1, 32 * GIB, 92673, &p), BIGEIG_ERROR_DEVICE_MEMORY,
                  "the host needs");
    expect_status(NULL, plan_on("1TiB", 1, 2 * GIB, 131072, &p), BIGEIG_ERROR_DEVICE_MEMORY,
                  "with the rest on the host, one device needs");
    expect_status(NULL, plan_on("0GiB", 1, 32 * GIB, 92673, &p), BIGEIG_ERROR_DEVICE_MEMORY,
                  "2 such");
    expect_success(NULL, plan_on(NULL, 1, 80 * GIB, 92673, &roomy));
    expect_success(NULL, plan_on("1TiB", 1, 42 * GIB, 92673, &p));
    EXPECT(spilled_part(&p.host) == (int64_t)p.host.by_purpose[BIGEIG_PURPOSE_SAMPLES]);
    expect_success(NULL, plan_on("1TiB", 1, 24 * GIB, 92673, &q));
    EXPECT(q.host.by_purpose[BIGEIG_PURPOSE_MATRIX] && q.host.by_purpose[BIGEIG_PURPOSE_SWEEPS]);
    EXPECT(roomy.seconds < p.seconds && p.seconds < q.seconds);

    expect_success(NULL, plan_on("1TiB", 1, 80 * GIB, 92673, &p));
    EXPECT(spilled_part(&p.host) == 0 && p.seconds == roomy.seconds);
    expect_success(NULL, plan_on("1TiB", 1, 52 * GIB, 92673, &p));
    EXPECT(spilled_part(&p.host) == 0); /* it would gain a hundredth */
    expect_success(NULL, plan_on(NULL, 1, 80 * GIB, 131072, &p));
    expect_success(NULL, plan_on("1TiB", 1, 80 * GIB, 131072, &q));
    EXPECT(spilled_part(&p.host) == 0 && spilled_part(&q.host) > 0 && q.seconds < p.seconds);
}

static void the_floor_follows_the_matrix(void) {
    for (const int64_t *n = LIST(3000, 6000, 12000); *n >= 0; n++) {
        bigeig_plan one, four;
        const double matrix = 8 * (double)(*n * *n);
        expect_success(NULL, plan_on(NULL, 1, 80 * GIB, *n, &one));
        expect_success(NULL, plan_on(NULL, 4, 80 * GIB, *n, &four));
        expect_within("the least on one card", (double)one.least_device_bytes, 1.5 * matrix);
        expect_within("the least on four", (double)four.least_device_bytes, 0.8 * matrix);
    }
    const eigenproblem p = random_problem(ELEMENT_S, 2, gpu_cases ? 1500 : 300);
    rig r = {1, {.method = BIGEIG_METHOD_TWO_STAGE}, 0};
    const bigeig_plan usual = solve_as_planned(r, &p, all_vectors);
    r.memory = (int64_t)usual.least_device_bytes;
    EXPECT(solve_as_planned(r, &p, all_vectors).block < usual.block);
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(any_part_may_be_spilled),
                                 TEST(spilled_samples_and_factors_change_no_bit),
                                 TEST(a_spilled_matrix_is_reversed),
                                 TEST(widened_blocks_may_be_spilled),
                                 TEST(caps_fall_to_the_floor),
                                 TEST(the_host_has_a_limit_too),
                                 TEST(untouched_output_is_counted),
                                 TEST(solves_in_less_than_their_matrix),
                                 TEST(absent_cards_get_the_host_that_is_offered),
                                 TEST(the_floor_follows_the_matrix)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
