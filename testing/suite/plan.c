/* The planner against what solves really take, and solves drawn at random under memory limits. */
#include "support/eigen.h"
#include "support/plans.h"
#include "support/products.h"
#include "support/spy.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t largest_part(const bigeig_plan *p) {
    uint64_t most = 0;
    for (int i = 0; i < p->devices; i++)
        most = p->device[i].bytes > most ? p->device[i].bytes : most;
    return most;
}

static void expect_adds_up(const bigeig_memory *memory) {
    uint64_t sum = 0;
    for (int purpose = 0; purpose < BIGEIG_MAX_PURPOSES; purpose++)
        sum += memory->by_purpose[purpose];
    expect_equal("the sum over purposes", (int64_t)sum, (int64_t)memory->bytes);
}

static void expect_peaks(const bigeig_context *ctx, const bigeig_plan *p) {
    expect_adds_up(&p->host);
    for (int i = 0; i < bigeig_device_count(ctx); i++) {
        expect_adds_up(&p->device[i]);
        expect_equal("the peak", (int64_t)bigeig_device_peak_bytes(ctx, i),
                     (int64_t)p->device[i].bytes);
    }
}

/* The spy sees what the back end is really asked for: one allocation, given back. */
static void solve_as_planned(rig r, const eigenproblem *p, request asked) {
    const scope one = begin_scope();
    eigen_call c = prepare_call(p, asked);
    name_call(&c, r);
    bigeig_context *ctx = context_for(r);
    const spy *seen = spy_on(ctx);
    const bigeig_plan planned = plan_of(r, job_of(&c));
    const bigeig_status status = make_call(ctx, &c);
    expect_answer(ctx, &c, status);
    expect_peaks(ctx, &planned);
    EXPECT(!r.memory || largest_part(&planned) <= (uint64_t)r.memory);
    for (int i = 0; i < r.devices && !asked.on_device; i++) {
        expect_equal("allocated bytes", seen->bytes[i], (int64_t)planned.device[i].bytes);
        EXPECT(seen->allocations[i] <= 1 && seen->releases[i] == seen->allocations[i]);
    }
    end_scope(one);
}

static void expect_too_little(rig r, const eigenproblem *p, request asked) {
    const scope one = begin_scope();
    eigen_call c = prepare_call(p, asked);
    name_call(&c, r);
    bigeig_context *ctx = context_for(r);
    expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_DEVICE_MEMORY,
                  scoped_text("free (%" PRId64 " bytes)", r.memory));
    expect_untouched(ctx, &c);
    EXPECT(bigeig_device_peak_bytes(ctx, 0) == 0);
    end_scope(one);
}

static int64_t least_bytes(rig r, const eigenproblem *p, request asked) {
    const eigen_call c = {.problem = p, .request = asked};
    r.memory = 0;
    return (int64_t)plan_of(r, job_of(&c)).least_device_bytes;
}

static void least_memory_runs(void) {
    int64_t nth = 0;
    for (bigeig_method method = 0; bigeig_method_name(method); method++)
        for (const int64_t *count = device_counts(); *count >= 0; count++)
            for (int vectors = 0; vectors < 2; vectors++, nth++) {
                const eigenproblem p = random_problem(type_at(nth / 2 + method), (int)(nth % 5 % 4),
                                                      gpu_cases ? 300 : 60);
                const request asked = {.jobz = "NV"[vectors], .uplo = uplo_at(nth)};
                rig r = small_rig(*count);
                r.prefs.method = method;
                r.prefs.slab = 0;
                solve_as_planned(r, &p, asked);
                r.memory = least_bytes(r, &p, asked);
                solve_as_planned(r, &p, asked);
                r.memory--;
                expect_too_little(r, &p, asked);
            }
}

/* Forming V^H V early takes a third matrix, so the least plan must do without. */
static void one_stage_needs_two_matrices(void) {
    const int64_t n = 2560, matrix = n * n * (int64_t)sizeof(double);
    const bigeig_plan p = plan_of(one_stage_rig(), vectors_job(n, 1));
    EXPECT(p.least_device_bytes < (uint64_t)(matrix * 5 / 2));
    EXPECT(largest_part(&p) > (uint64_t)(3 * matrix));
}

static void slabs_give_way(void) {
    const int64_t n = gpu_cases ? 1300 : 400;
    const eigenproblem p = random_problem(ELEMENT_D, 0, n);
    rig r = {1, {.method = BIGEIG_METHOD_TWO_STAGE, gpu_cases ? GPU_BAND : 8, 32, 16, 0}, 0};
    r.prefs.turns = 1;
    bigeig_plan wider = plan_of(r, vectors_job(n, 0));
    expect_equal("rounds with no limit", wider.rounds, 1);
    while (largest_part(&wider) > wider.least_device_bytes) {
        r.memory = (int64_t)largest_part(&wider) - 1;
        const bigeig_plan narrower = plan_of(r, vectors_job(n, 0));
        if (!EXPECT(narrower.slab < wider.slab && narrower.rounds > wider.rounds))
            return;
        solve_as_planned(r, &p, (request){.jobz = 'V', .uplo = 'L'});
        wider = narrower;
    }
    EXPECT(wider.rounds > 1);
}

static int reclaims;

static void lift_limit(void *ctx) {
    reclaims++;
    ((bigeig_context *)ctx)->settings.device_memory = 0;
}

/* With too little for the job, with too little for one round, and with plenty. */
static void memory_is_reclaimed(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 400);
    const request asked = {.jobz = 'V', .uplo = 'L'};
    rig r = {1, {.method = BIGEIG_METHOD_TWO_STAGE, gpu_cases ? GPU_BAND : 8, 32, 16, 0}, 0};
    for (const int64_t *limit = LIST(1000, least_bytes(r, &p, asked), 0); *limit >= 0; limit++) {
        r.memory = *limit;
        bigeig_context *ctx = context_for(r);
        bigeig_plan used = {.size = sizeof used};
        eigen_call c = prepare_call(&p, asked);
        reclaims = 0;
        bigeig_set_reclaim(ctx, lift_limit, ctx);
        expect_answer(ctx, &c, make_call(ctx, &c));
        bigeig_set_reclaim(ctx, NULL, NULL);
        bigeig_last_plan(ctx, &used);
        EXPECT(reclaims == (*limit > 0) && used.rounds == 1);
    }
}

static rig draw_rig(void) {
    rig r = small_rig(gpu_cases ? device_count_at(random_between(0, 1)) : random_between(1, 8));
    const int64_t method = random_between(0, 8);
    r.prefs.method =
        bigeig_method_name((bigeig_method)method) ? (bigeig_method)method : BIGEIG_METHOD_TWO_STAGE;
    r.prefs.band = gpu_cases ? GPU_BAND : random_between(2, 9);
    r.prefs.block = gpu_cases ? GPU_TILE * random_between(1, 3) : random_between(1, 30);
    r.prefs.turns = random_between(0, 3);
    r.prefs.interior = random_between(0, 1) * random_between(1, gpu_cases ? 200 : 30);
    r.prefs.leaf = random_between(1, gpu_cases ? 150 : 20);
    r.prefs.slab = random_between(0, 1) * random_between(gpu_cases ? 60 : 2, gpu_cases ? 300 : 20);
    return r;
}

static request draw_request(const eigenproblem *p) {
    const int64_t n = p->a.rows, first = random_between(0, n - 1),
                  end = random_between(first + 1, n);
    request q = {.il = first + 1, .iu = end};
    q.jobz = "VVVN"[random_between(0, 3)];
    q.uplo = "LU"[random_between(0, 1)];
    q.range = "\0AIV"[random_between(0, 3)];
    q.on_device = random_between(0, 4) == 0;
    if (!q.range)
        return q;
    if (q.range == 'V')
        ask_interval(&q, p, first, end);
    q.separate_z = random_between(0, 1);
    q.factored = p->itype && random_between(0, 2) == 0;
    q.max_columns = random_between(0, 3) ? 0 : random_between(1, n);
    return q;
}

/* BIGEIG_TEST_SEED draws other cases. */
static void random_solves(void) {
    const char *seed = getenv("BIGEIG_TEST_SEED");
    seed_random(seed ? strtoull(seed, NULL, 10) : 1);
    for (int draw = 0; draw < (gpu_cases ? 60 : 300); draw++) {
        const scope one = begin_scope();
        const element type = type_at(random_between(0, 3));
        const int itype = (int)max64(random_between(-2, 3), 0);
        const eigenproblem p = random_problem(type, itype, random_between(1, gpu_cases ? 560 : 80));
        const request asked = draw_request(&p);
        rig r = draw_rig();
        const int64_t least = least_bytes(r, &p, asked);
        r.memory = random_between(least - least / 10, 2 * least);
        (r.memory < least ? expect_too_little : solve_as_planned)(r, &p, asked);
        end_scope(one);
    }
}

static void cards_that_are_absent(void) {
    static const struct {
        int gpus;
        uint64_t gib;
        bigeig_job job;
    } fitting[] = {{4, 40, {sizeof(bigeig_job), 92673, 0, 'd', 'V', .itype = 0}},
                   {1, 79, {sizeof(bigeig_job), 92673, 0, 'd', 'V', .itype = 0}},
                   {1, 40, {sizeof(bigeig_job), 92673, 0, 'd', 'N', .itype = 0}},
                   {1, 79, {sizeof(bigeig_job), 131073, 0, 's', 'N', .itype = 0}},
                   {1, 79, {sizeof(bigeig_job), 50000, 0, 'z', 'V', .itype = 0}},
                   {1, 79, {sizeof(bigeig_job), 65536, 0, 'd', 'V', .itype = 1}}};
    for (int64_t k = 0; k < COUNT(fitting); k++) {
        bigeig_plan p;
        const uint64_t card = fitting[k].gib * GIB, n = (uint64_t)fitting[k].job.n;
        if (!expect_success(NULL, plan_on_cards(fitting[k].gpus, card, fitting[k].job, &p)))
            continue;
        EXPECT(p.method == BIGEIG_METHOD_TWO_STAGE && p.devices == fitting[k].gpus);
        EXPECT(p.device_overhead > 0 && largest_part(&p) + p.device_overhead <= card);
        EXPECT(p.host.bytes < GIB);
        uint64_t matrix = 0;
        for (int i = 0; i < p.devices; i++) {
            expect_adds_up(&p.device[i]);
            matrix += p.device[i].by_purpose[BIGEIG_PURPOSE_MATRIX];
        }
        EXPECT(matrix >= n * n / 2 * (fitting[k].job.precision == 's' ? 4 : 8));
    }
}

static void methods_by_order(void) {
    static const struct {
        int64_t n;
        char precision;
        bigeig_method method;
    } edges[] = {{63, 'd', BIGEIG_METHOD_DIRECT},      {64, 'd', BIGEIG_METHOD_ONE_STAGE},
                 {1472, 's', BIGEIG_METHOD_ONE_STAGE}, {1473, 's', BIGEIG_METHOD_TWO_STAGE},
                 {1216, 'z', BIGEIG_METHOD_ONE_STAGE}, {1217, 'z', BIGEIG_METHOD_TWO_STAGE},
                 {1216, 'c', BIGEIG_METHOD_ONE_STAGE}, {1217, 'c', BIGEIG_METHOD_TWO_STAGE}};
    for (int64_t k = 0; k < COUNT(edges); k++) {
        bigeig_plan p;
        bigeig_job j = vectors_job(edges[k].n, 0);
        j.precision = edges[k].precision;
        if (expect_success(NULL, plan_on_cards(4, 40 * GIB, j, &p)))
            EXPECT(p.method == edges[k].method && p.devices == 1);
    }
}

static void subsets_take_less(void) {
    bigeig_plan all, tenth, none;
    bigeig_job j = vectors_job(32768, 0);
    expect_success(NULL, plan_on_cards(1, 79 * GIB, j, &all));
    j.columns = 3277;
    expect_success(NULL, plan_on_cards(1, 79 * GIB, j, &tenth));
    j.jobz = 'N';
    expect_success(NULL, plan_on_cards(1, 79 * GIB, j, &none));
    const uint64_t slab = tenth.device->by_purpose[BIGEIG_PURPOSE_SLAB];
    EXPECT(slab > 0 && 9 * slab < all.device->by_purpose[BIGEIG_PURPOSE_SLAB]);
    EXPECT(none.device->bytes < tenth.device->bytes && tenth.device->bytes < all.device->bytes);
    EXPECT(none.device->by_purpose[BIGEIG_PURPOSE_SWEEPS] == 0 && none.slab == 0);
}

static bigeig_plan plan_alone(uint64_t gib, bigeig_job j) {
    bigeig_plan p;
    expect_success(NULL, plan_on_cards(1, gib * GIB, j, &p));
    EXPECT(p.host.bytes < GIB &&
           (p.interior ? p.exact_seconds > p.seconds : p.exact_seconds == p.seconds));
    return p;
}

static void samples_are_for_many_vectors_of_a_large_matrix(void) {
    EXPECT(plan_alone(79, vectors_job(32768, 0)).interior > 0);
    EXPECT(plan_alone(79, vectors_job(32768, 16384)).interior > 0);
    EXPECT(plan_alone(79, vectors_job(32768, 3277)).interior == 0);
    EXPECT(plan_alone(79, vectors_job(4096, 0)).interior == 0);
}

/* The reflectors of order 92673 would take 32 GiB. */
/* Whatever plan is the fastest with plenty of room, its own bytes must do for some plan. */
static void a_plan_fits_in_what_it_takes(void) {
    for (const int64_t *n = LIST(3000, 20000, 90000); *n >= 0; n++)
        for (int cards = 4; cards <= 32; cards *= 2) {
            const bigeig_job j = vectors_job(*n, 0);
            bigeig_config *config = NULL;
            bigeig_plan p = {.size = sizeof p};
            name_case("n = %ld on %d cards", *n, cards);
            bigeig_config_create(&config);
            bigeig_config_set(config, "method", "two-stage");
            bigeig_config_set(config, "block", "128");
            bigeig_config_set(config, "slab", "64");
            expect_success(NULL, bigeig_plan_solve_on(config, cards, UINT64_C(1) << 40, &j, &p));
            uint64_t most = 0;
            for (int i = 0; i < p.devices; i++)
                most = most > p.device[i].bytes ? most : p.device[i].bytes;
            EXPECT(p.least_device_bytes <= most);
            bigeig_config_destroy(config);
        }
}

static void the_chase_takes_turns_where_memory_is_short(void) {
    EXPECT(plan_alone(79, vectors_job(32768, 0)).turns == 0);
    const bigeig_plan p = plan_alone(48, vectors_job(92673, 0));
    EXPECT(p.turns > 1 && p.interior > 0 && p.device->by_purpose[BIGEIG_PURPOSE_SWEEPS] < 6 * GIB);
    const bigeig_job j = vectors_job(4001, 0);
    if (!gpu_devices)
        plan_of((rig){1, .memory = j.n * j.n * 8}, j);
}

/* The number that follows `words` in a message, or -1. */
static int64_t number_after(const char *message, const char *words) {
    return expect_text(message, words) ? strtoll(strstr(message, words) + strlen(words), NULL, 10)
                                       : -1;
}

static void refusal_says_what_would_fit(void) {
    bigeig_plan p;
    const bigeig_job j = vectors_job(92673, 0);
    expect_status(NULL, plan_on_cards(1, 16 * GIB, j, &p), BIGEIG_ERROR_DEVICE_MEMORY,
                  "such devices would do");
    const char *message = scoped_text("%s", bigeig_last_error(NULL));
    expect_equal("the bytes needed", number_after(message, "GiB ("), (int64_t)p.device->bytes);
    expect_equal("the bytes free", number_after(message, "free ("), (int64_t)p.available[0]);
    const int64_t gpus = number_after(message, "bytes); "), n = number_after(message, "n up to ");
    expect_success(NULL, plan_on_cards((int)gpus, 16 * GIB, j, &p));
    EXPECT(plan_on_cards((int)gpus - 1, 16 * GIB, j, &p) == BIGEIG_ERROR_DEVICE_MEMORY);
    expect_success(NULL, plan_on_cards(1, 16 * GIB, vectors_job(n, 0), &p));
    EXPECT(plan_on_cards(1, 16 * GIB, vectors_job(n + 1, 0), &p) == BIGEIG_ERROR_DEVICE_MEMORY);
}

static void check_resident_plan(rig r, element type, char shape, int64_t m, int64_t n) {
    const scope one = begin_scope();
    bigeig_plan planned = {.size = sizeof planned};
    bigeig_context *ctx = context_for(r);
    expect_success(ctx, bigeig_plan_matrix(ctx, letter_of(type), shape, m, n, &planned));
    EXPECT(planned.seconds == 0);
    uint64_t entries = 0;
    for (int i = 0; i < planned.devices; i++)
        entries +=
            planned.device[i].by_purpose[BIGEIG_PURPOSE_MATRIX] / (uint64_t)element_bytes(type);
    EXPECT(entries < (uint64_t)(m * n) * (shape == 'G' ? 11 : 7) / 10);

    bigeig_matrix *refused = NULL;
    r.memory = (int64_t)planned.least_device_bytes - 1;
    expect_status(ctx,
                  create_resident(context_for(r), &refused, shape, view_of(NULL, type, m, n, 0)),
                  BIGEIG_ERROR_DEVICE_MEMORY, "such devices would do");
    EXPECT(refused == NULL);
    r.memory++;
    random_twin(r, type, shape, m, n);
    expect_peaks(ctx, &planned);
    end_scope(one);
}

static void resident_matrices_are_planned(void) {
    for (int64_t t = 0; t < 4; t++)
        check_resident_plan(rig_for_order(device_count_at(t), 700), type_at(t), "GLUG"[t],
                            t ? 700 : 900, t < 3 ? 700 : 900);
}

static void resident_matrices_elsewhere(void) {
    enum { N = 92673 };
    bigeig_plan p = {.size = sizeof p}, here = p;
    expect_success(NULL, bigeig_plan_matrix_on(NULL, 4, 40 * GIB, 'd', 'L', N, N, &p));
    const double share = (double)p.device->by_purpose[BIGEIG_PURPOSE_MATRIX] / ((double)N * N);
    EXPECT(p.devices == 4 && share > 1 && share < 1.05);
    const uint64_t least = p.least_device_bytes + p.device_overhead;
    expect_success(NULL, bigeig_plan_matrix_on(NULL, 4, least, 'd', 'L', N, N, &p));
    expect_status(NULL, bigeig_plan_matrix_on(NULL, 4, least - 1, 'd', 'L', N, N, &p),
                  BIGEIG_ERROR_DEVICE_MEMORY, "5 such devices would do");
    expect_status(NULL, bigeig_plan_matrix_on(NULL, 4, GIB, 'd', 'U', 2, 3, &p),
                  BIGEIG_ERROR_ARGUMENT, "needs them equal");
    expect_status(NULL, bigeig_plan_matrix_on(NULL, 0, GIB, 'd', 'G', 2, 3, &p),
                  BIGEIG_ERROR_ARGUMENT, "gpus is 0");

    bigeig_context *ctx = context_for((rig){.devices = 2});
    expect_success(ctx, bigeig_plan_matrix(ctx, 'c', 'G', 3000, 500, &here));
    expect_success(NULL, bigeig_plan_matrix_on(NULL, 2, 8 * GIB, 'c', 'G', 3000, 500, &p));
    EXPECT(p.device[0].bytes == here.device[0].bytes && p.device[1].bytes == here.device[1].bytes);
}

static void resident_matrices_are_counted(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 50);
    const request asked = {.jobz = 'V', .uplo = 'L'};
    rig r = small_rig(1);
    const int64_t least = least_bytes(r, &p, asked);
    bigeig_context *ctx = context_for(r);
    const scope while_resident = begin_scope();
    const twin t = random_twin(r, ELEMENT_D, 'G', 100, 100);
    r.memory = least + (int64_t)bigeig_device_peak_bytes(ctx, 0);
    solve_and_check(r, &p, asked);
    expect_equal("the peak", (int64_t)bigeig_device_peak_bytes(ctx, 0), r.memory);
    check_product(&t, (product_request){'N', 1, 0, .incx = 1, 1});

    r.memory--;
    eigen_call c = prepare_call(&p, asked);
    expect_status(ctx, make_call(context_for(r), &c), BIGEIG_ERROR_DEVICE_MEMORY, NULL);
    end_scope(while_resident);
    solve_as_planned(r, &p, asked);
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(least_memory_runs),
                                 TEST(one_stage_needs_two_matrices),
                                 TEST(slabs_give_way),
                                 TEST(memory_is_reclaimed),
                                 TEST(cards_that_are_absent),
                                 TEST(methods_by_order),
                                 TEST(subsets_take_less),
                                 TEST(samples_are_for_many_vectors_of_a_large_matrix),
                                 TEST(a_plan_fits_in_what_it_takes),
                                 TEST(the_chase_takes_turns_where_memory_is_short),
                                 TEST(refusal_says_what_would_fit),
                                 TEST(resident_matrices_are_planned),
                                 TEST(resident_matrices_elsewhere),
                                 TEST(resident_matrices_are_counted),
                                 TEST(random_solves)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
