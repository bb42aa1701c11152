/* bigeig_solve: every kind of source and sink gives the bits that arrays give. */
#include "support/operands.h"
#include "support/products.h"
#include "support/spill.h"

static void compare_with_arrays(rig r, const eigenproblem *p, request asked, kind a, kind b,
                                kind z) {
    const eigen_call wanted = solve_and_keep(r, p, asked);
    bigeig_context *ctx = context_for(r);
    trial t = prepare_trial(ctx, p, asked, a, b, z);
    const int64_t columns = asked.jobz == 'N' ? 0 : min64(wanted.found, job_of(&wanted).columns);
    const bool truncated = columns && columns < wanted.found;
    expect_status(ctx, run_trial(ctx, &t), truncated ? BIGEIG_ERROR_TRUNCATED : BIGEIG_SUCCESS,
                  NULL);
    const arrays *x = &t.call.now;
    if (t.z.matrix)
        expect_success(ctx, get_resident(t.z.matrix, 0, 0, view_rows(x->z, 0, p->a.rows)));
    expect(t.call.found == wanted.found && same_bits(x->w, wanted.now.w) &&
               same_bits(x->z, wanted.now.z),
           "operands %d, %d and %d give other results", a, b, z);
    EXPECT(same_bits(x->a, t.call.before.a) && same_bits(x->b, t.call.before.b));
    const store *sink = t.z.user;
    if (z > ARRAY)
        expect_equal("columns that the sink got", sink->columns, columns);
    if (z == ON_HOST || z == ON_GPU)
        EXPECT(same_bits(view_rows(sink->w_as_seen, 0, columns), view_rows(x->w, 0, columns)));
}

static void all_kinds(void) {
    for (int64_t nth = 0; nth < (gpu_cases ? 30 : 120); nth++) {
        const scope one = begin_scope();
        const int64_t n = random_between(1, gpu_cases ? 700 : 60), first = random_between(0, n - 1);
        const eigenproblem p =
            random_problem(type_at(nth), nth % 3 ? 0 : (int)random_between(1, 3), n);
        rig r = nth % 7 == 6   ? one_stage_rig()
                : nth % 7 == 5 ? direct_rig()
                : nth % 7 == 4 ? sampled_rig(device_count_at(nth / 7), n)
                               : small_rig(device_count_at(nth / 5));
        r.prefs.tails = nth % 8 < 3 ? 3 : 1;
        r.prefs.verify = nth % 11 == 1;
        request asked = {
            nth % 9 ? 'V' : 'N', uplo_at(nth / 5), "AIV"[random_between(0, 2)], first + 1, n,
            .separate_z = true};
        asked.max_columns = nth % 4 == 3 ? random_between(1, n) : 0;
        if (asked.range == 'V')
            ask_interval(&asked, &p, first, n);
        if (nth % 2)
            force_spill(true, 2, 1);
        const kind b = (kind)random_between(SPARSE, ON_GPU),
                   z = (kind)random_between(GENERAL, ALLOCATED);
        compare_with_arrays(r, &p, asked, (kind)((nth + nth / 12) % ALLOCATED), b, z);
        end_scope(one);
    }
}

static const request all_vectors = {'V', 'U', 'A', .separate_z = true};

/* These methods have one block column, and a callback's buffer has at most 256 columns. */
static void a_wide_block_comes_in_pieces(void) {
    const eigenproblem p = random_problem(ELEMENT_S, 0, 530);
    compare_with_arrays(direct_rig(), &p, all_vectors, ON_HOST, ARRAY, ON_HOST);
}

typedef struct {
    const store *sink;
    int64_t columns; /* that it had at the last report of `band vectors` */
} observer;

static int observe(void *user, bigeig_stage stage, double done) {
    observer *o = user;
    if (stage == BIGEIG_STAGE_BAND_VECTORS && done < 1)
        o->columns = o->sink->columns;
    return 0;
}

static void a_sink_runs_beside_the_tails(void) {
    const int64_t quarter = gpu_cases ? 256 : 16;
    const eigenproblem p = random_problem(ELEMENT_D, 0, 4 * quarter);
    rig r = small_rig(1);
    r.prefs.slab = 4 * quarter;
    r.prefs.tail = quarter;
    r.prefs.tails = 3;
    solve_and_check(r, &p, all_vectors);
    bigeig_context *ctx = context_for(r);
    trial t = prepare_trial(ctx, &p, all_vectors, ARRAY, ARRAY, ON_HOST);
    observer o = {.sink = t.z.user};
    bigeig_set_progress(ctx, observe, &o);
    expect_success(ctx, run_trial(ctx, &t));
    bigeig_set_progress(ctx, NULL, NULL);
    EXPECT(o.columns > 2 * quarter && o.columns <= 3 * quarter);
}

static void each_callback_may_cancel(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 1, gpu_cases ? 400 : 30);
    bigeig_context *ctx = context_for(small_rig(3));
    for (int nth = 0; nth < 6; nth++)
        for (int64_t call = 1;; call++) {
            const kind k = nth < 3 ? ON_HOST : ON_GPU;
            trial t = prepare_trial(ctx, &p, all_vectors, k, k, k);
            store *s = (nth % 3 == 0 ? t.a : nth % 3 == 1 ? t.b : t.z).user;
            s->failing_call = call;
            const bigeig_status status = run_trial(ctx, &t);
            if (s->calls < call) {
                EXPECT(call > 2 && status == BIGEIG_SUCCESS);
                break;
            }
            expect_status(ctx, status, BIGEIG_ERROR_CANCELLED,
                          scoped_text("the callback of %c returned -7", "abz"[nth % 3]));
            expect_equal("calls", s->calls, call);
            if (!s->sink)
                expect_untouched(ctx, &t.call);
        }
}

static void a_failed_allocation_cancels(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 30);
    bigeig_context *ctx = context_for(small_rig(3));
    trial t = prepare_trial(ctx, &p, all_vectors, ARRAY, ARRAY, ALLOCATED);
    ((store *)t.z.user)->failing_call = 1;
    expect_status(ctx, run_trial(ctx, &t), BIGEIG_ERROR_CANCELLED, "returned NULL for 30 columns");
    expect_untouched(ctx, &t.call);
}

static void the_factor_is_kept_and_taken(void) {
    for (int nth = 0; nth < 8; nth++) {
        const scope one = begin_scope();
        const eigenproblem p = random_problem(type_at(nth), 1 + nth % 3, gpu_cases ? 300 : 25);
        const rig r = small_rig(device_count_at(nth));
        request asked = {'V', uplo_at(nth / 2), 'A', .separate_z = true, .factored = nth >= 4};
        const eigen_call wanted = solve_and_keep(r, &p, asked);
        trial t = prepare_trial(context_for(r), &p, asked, ARRAY, nth > 5 ? SPARSE : ARRAY, ARRAY);
        t.b.fact = asked.factored ? 'f' : 'N';
        expect_success(context_for(r), run_trial(context_for(r), &t));
        EXPECT(same_results(&t.call, &wanted) && same_bits(t.call.now.b, wanted.now.b));
        end_scope(one);
    }
}

/* Half of its rows and columns are empty. */
static void any_source_fills_a_resident_matrix(void) {
    for (int nth = 0; nth < 12; nth++) {
        const scope one = begin_scope();
        const int64_t n = gpu_cases ? 700 + nth : 50 + nth;
        const element type = type_at(nth + nth / 4);
        const char shape = "GLU"[nth % 3];
        const view whole = view_cols(half_empty_problem(type, n).a, 0, shape == 'G' ? n - 9 : n);
        twin t = {small_rig(device_count_at(nth)), type, shape, whole, NULL};
        bigeig_context *ctx = context_for(t.rig);
        expect_success(ctx, create_resident(ctx, &t.matrix, shape,
                                            converted(type, random_matrix(type, n, whole.cols))));
        const bigeig_operand a = operand_of(ctx, (kind[]){SPARSE, ARRAY, ON_HOST, ON_GPU}[nth % 4],
                                            as_given(type, shape, whole), whole);
        expect_success(ctx, bigeig_matrix_fill(t.matrix, &a));
        check_product(&t, (product_request){'N', 1, 0, 1, 1, .count = 3});
        expect_status(ctx,
                      bigeig_matrix_fill(t.matrix, &(bigeig_operand){sizeof a, .matrix = t.matrix}),
                      BIGEIG_ERROR_ARGUMENT, "a is a resident matrix");
        end_scope(one);
    }
}

/* The plan is made before the matrix exists. The last two jobs take several rounds. */
static void a_plan_counts_resident_vectors(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, gpu_cases ? 1500 : 201);
    for (int nth = 0; nth < 4; nth++) {
        const scope one = begin_scope();
        rig r = rig_for_order(nth % 2 ? 3 : 1, p.a.rows);
        r.prefs.host_bounded = true;
        const eigen_call asked = prepare_call(&p, all_vectors);
        bigeig_job job = job_of(&asked);
        job.resident = 1;
        bigeig_plan plan = {.size = sizeof plan};
        expect_success(NULL, bigeig_plan_solve(context_for(r), &job, &plan));
        if (nth >= 2) {
            r.memory = (int64_t)plan.least_device_bytes - 1;
            expect_status(context_for(r), bigeig_plan_solve(context_for(r), &job, &plan),
                          BIGEIG_ERROR_DEVICE_MEMORY, "of resident eigenvectors");
            r.memory++;
            expect_success(NULL, bigeig_plan_solve(context_for(r), &job, &plan));
            EXPECT(plan.rounds > 1);
        }
        bigeig_context *ctx = context_for(r);
        trial t = prepare_trial(ctx, &p, all_vectors, SPARSE, ARRAY, GENERAL);
        expect_success(ctx, run_trial(ctx, &t));
        for (int i = 0; i < plan.devices; i++) {
            bigeig_memory on_device, on_host;
            expect_success(NULL, bigeig_plan_memory(&plan, i, &on_device, &on_host));
            expect_equal("the peak", (int64_t)bigeig_device_peak_bytes(ctx, plan.context_device[i]),
                         (int64_t)on_device.bytes);
            EXPECT(on_device.by_purpose[BIGEIG_PURPOSE_RESIDENT] > 0);
        }
        end_scope(one);
    }
}

static void a_refusal_says_how_many_cards_hold_the_vectors(void) {
    const bigeig_job job = {sizeof job, 262144, 0, 'd', 'V', .resident = 1};
    bigeig_plan plan = {.size = sizeof plan};
    const uint64_t card = UINT64_C(75) << 30;
    int least = 1;
    while (bigeig_plan_solve_on(NULL, least, card, &job, &plan) && least < BIGEIG_MAX_DEVICES)
        least++;
    for (int cards = 2; cards <= 10; cards += 4) {
        EXPECT(bigeig_plan_solve_on(NULL, cards, card, &job, &plan) == BIGEIG_ERROR_DEVICE_MEMORY);
        expect_text(bigeig_last_error(NULL), scoped_text("; %d such devices would do", least));
    }
}

/* A plan's own arrays end before its last devices. */
static void a_plan_across_nodes_counts_resident_vectors(void) {
    const bigeig_job job = {sizeof job, 500000, 0, 'd', 'V', .resident = 1};
    const uint64_t card = UINT64_C(80) << 30, share = UINT64_C(500000) * 500000 * 8 / 64;
    bigeig_plan plan = {.size = sizeof plan};
    expect_success(NULL, bigeig_plan_solve_across(NULL, 8, 8, card, &job, &plan));
    expect_equal("devices", plan.devices, 64);
    for (int i = 0; i < plan.devices; i += 21) {
        bigeig_memory on_device, on_host;
        expect_success(NULL, bigeig_plan_memory(&plan, i, &on_device, &on_host));
        const uint64_t held = on_device.by_purpose[BIGEIG_PURPOSE_RESIDENT];
        EXPECT(held > share && held < share + share / 20);
        EXPECT(on_device.bytes >= held && on_device.bytes <= plan.available[0]);
        EXPECT(i > 42 || on_device.bytes > held + share / 2); /* the solve may leave out the last */
    }
    EXPECT(bigeig_plan_solve_across(NULL, 4, 9, card, &job, &plan) == BIGEIG_ERROR_DEVICE_MEMORY);
    expect_text(bigeig_last_error(NULL), "of resident eigenvectors");
}

static void expect_bad(bigeig_context *ctx, trial t, const char *why) {
    expect_status(ctx, run_trial(ctx, &t), BIGEIG_ERROR_ARGUMENT, why);
    expect_untouched(ctx, &t.call);
}

static void bad_operands(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 6), other = random_problem(ELEMENT_D, 0, 7),
                       single = random_problem(ELEMENT_S, 0, 6);
    bigeig_context *second = context_for(small_rig(4)), *ctx = context_for(small_rig(1));
    const trial good = prepare_trial(ctx, &p, all_vectors, ARRAY, ARRAY, ARRAY);
    trial t = good;
    t.a.ld = 5;
    expect_bad(ctx, t, "a.ld is 5");
    t.a.callback = operand_of(ctx, ON_HOST, p.a, p.a).callback;
    expect_bad(ctx, t, "a must have one of array, matrix, callback and allocate, but has 2");
    t.a = (bigeig_operand){.size = sizeof t.a};
    expect_bad(ctx, t, "but has 0");
    t.a.size = 0;
    expect_bad(ctx, t, "size");
    t.a = prepare_trial(second, &p, all_vectors, GENERAL, ARRAY, ARRAY).a;
    expect_bad(ctx, t, "of another context");
    t.a = prepare_trial(ctx, &other, all_vectors, HERMITIAN, ARRAY, ARRAY).a;
    expect_bad(ctx, t, "a is 7 by 7");
    t.a = prepare_trial(ctx, &single, all_vectors, HERMITIAN, ARRAY, ARRAY).a;
    expect_bad(ctx, t, "in precision 's'");
    t = good;
    t.z = prepare_trial(ctx, &p, all_vectors, HERMITIAN, ARRAY, ARRAY).a;
    expect_bad(ctx, t, "it must be 'G'");
    t.z = prepare_trial(ctx, &p, all_vectors, SPARSE, ARRAY, ARRAY).a;
    expect_bad(ctx, t, "starts is set, which z cannot have");
    t.z = operand_of(ctx, ALLOCATED, p.a, p.a);
    t.z.ld = 5;
    expect_bad(ctx, t, "z.ld is 5");
    t.a = t.z;
    expect_bad(ctx, t, "allocate is set, which a cannot have");
    t = good;
    t.a.fact = 'F';
    expect_bad(ctx, t, "fact is set, which a cannot have");
    const eigenproblem pencil = random_problem(ELEMENT_D, 1, 6);
    t = prepare_trial(ctx, &pencil, all_vectors, ARRAY, SPARSE, ARRAY);
    t.b.fact = 'N';
    expect_bad(ctx, t, "only a dense array can get the factor");
    t.b.fact = 256 + 'F';
    expect_bad(ctx, t, "b.fact is 326");
    const bigeig_job j = job_of(&good.call);
    int64_t found = 0;
    void *w = good.call.now.w.data;
    expect_status(ctx,
                  bigeig_solve(ctx, &j, 'A', 'L', &good.a, &good.b, 0, 0, 0, 0, &found, w, &good.z),
                  BIGEIG_ERROR_ARGUMENT, "b is given, but itype is 0");
    expect_status(ctx,
                  bigeig_solve(ctx, NULL, 'A', 'L', &good.a, NULL, 0, 0, 0, 0, &found, w, &good.z),
                  BIGEIG_ERROR_ARGUMENT, "job is NULL");
    expect_status(ctx, bigeig_solve(ctx, &j, 'A', 'L', &good.a, NULL, 0, 0, 0, 0, &found, w, NULL),
                  BIGEIG_ERROR_ARGUMENT, "z is NULL");
}

static void bad_sparse_operands(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 2);
    bigeig_context *ctx = context_for(small_rig(1));
    trial t = prepare_trial(ctx, &p, all_vectors, SPARSE, ARRAY, ARRAY);
    const struct {
        const int64_t *starts, *rows;
        const char *why;
    } cases[] = {{LIST(2, 3, 4), LIST(2, 3), "a.starts begins with 2"},
                 {LIST(0, 2, 1), LIST(0, 1), "falls from 2 to 1 at the end of column 1"},
                 {LIST(0, 1, 2), NULL, "a.rows is NULL"},
                 {NULL, LIST(0, 1), "a has rows, but no starts"},
                 {LIST(0, 1, 2), LIST(0, 2), "row 2 of column 1, but its rows go from 0 to 1"},
                 {LIST(1, 2, 3), LIST(0, 2), "row 0 of column 1, but its rows go from 1 to 2"},
                 {LIST(0, 2, 2), LIST(1, 0), "row 0 after row 1 in column 0"}};
    for (int64_t i = 0; i < COUNT(cases); i++) {
        t.a.starts = cases[i].starts;
        t.a.rows = cases[i].rows;
        expect_bad(ctx, t, cases[i].why);
    }
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(all_kinds),
                                 TEST(a_wide_block_comes_in_pieces),
                                 TEST(a_sink_runs_beside_the_tails),
                                 TEST(each_callback_may_cancel),
                                 TEST(a_failed_allocation_cancels),
                                 TEST(the_factor_is_kept_and_taken),
                                 TEST(any_source_fills_a_resident_matrix),
                                 TEST(a_plan_counts_resident_vectors),
                                 TEST(a_refusal_says_how_many_cards_hold_the_vectors),
                                 TEST(a_plan_across_nodes_counts_resident_vectors),
                                 TEST(bad_operands),
                                 TEST(bad_sparse_operands)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
