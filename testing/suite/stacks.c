/* Stacks: in batches, dealt out to the devices, and one by one. */
#include "support/stacks.h"
#include "api/creation.h"
#include "support/spy.h"

#include <math.h>

static rig by_default(int64_t devices) {
    return (rig){.devices = devices};
}

/* A matrix that is left over from its batch is planned for anew. */
static bool all_in_batches(rig r) {
    const bigeig_plan *last = &context_for(r)->last_solve.report;
    return last->method == BIGEIG_METHOD_DIRECT && last->block == 0;
}

static void small_matrices_go_in_batches(void) {
    const int64_t *on_cpu = LIST(1, 2, 3, 17, 40), *on_gpu = LIST(1, 2, 3, 16, 33, 130, 530);
    int64_t nth = 0;
    for (const int64_t *n = gpu_cases ? on_gpu : on_cpu; *n >= 0; n++)
        for (int i = 0; i < (*n > 200 ? 4 : 12); i++, nth++) {
            const scope one = begin_scope();
            stack_call c = random_stack(type_at(nth), 0, *n, random_between(4, *n > 40 ? 5 : 40));
            c.asked = (request){"VVN"[random_between(0, 2)],
                                uplo_at(nth),
                                "AAI"[random_between(0, 2)],
                                1 + *n / 3,
                                *n - *n / 4,
                                .separate_z = random_between(0, 1),
                                .on_device = random_between(0, 1)};
            c.padded = random_between(0, 1);
            c.backward = random_between(0, 2) == 0;
            rig r = by_default(device_count_at(nth / 4));
            r.prefs.method = *n > 200 ? BIGEIG_METHOD_DIRECT : BIGEIG_METHOD_AUTO; /* for so few */
            solve_stack_and_check(r, &c);
            expect_equal("whether in batches", all_in_batches(r), gpu_devices || *n <= 128);
            end_scope(one);
        }
}

/* A shared B that is to get its factor does so in a solve of the first problem by itself. */
static void small_pencils_go_in_batches(void) {
    const int64_t *orders = gpu_cases ? LIST(1, 2, 9, 40, 100, 150) : LIST(1, 2, 3, 9, 17, 30);
    for (int nth = 0; nth < 72; nth++) {
        const scope one = begin_scope();
        const int64_t n = orders[nth / 12];
        stack_call c = random_stack(type_at(nth), 1 + nth % 3, n, random_between(5, 7));
        c.asked = (request){"VVN"[random_between(0, 2)],
                            "LU"[random_between(0, 1)],
                            "AAI"[random_between(0, 2)],
                            1 + n / 3,
                            n - n / 4,
                            .separate_z = random_between(0, 1),
                            .on_device = random_between(0, 1)};
        c.fact = "\0NF"[random_between(0, 2)];
        c.asked.factored = c.fact == 'F';
        c.padded = random_between(0, 1);
        c.shares_b = random_between(0, 1);
        for (int64_t i = 1; i < c.count && c.shares_b; i++)
            c.problems[i] = generalized_problem("shared b", type_at(nth), c.problems->itype,
                                                c.problems[i].a, c.problems->b, (view){0});
        const rig r = by_default(device_count_at(nth));
        solve_stack_and_check(r, &c);
        EXPECT(all_in_batches(r) || context_for(r)->team.verify);
        end_scope(one);
    }
}

/* Without scaling, the products with B's factor would leave the range of exponents. */
static void extreme_pencils_leave_their_batch(void) {
    enum { N = 10 };
    for (int nth = 0; nth < 12; nth++) {
        const element type = type_at(nth);
        const int itype = 1 + nth % 3;
        const double tiny = is_single(type) ? 0x1p-125 : 0x1p-1020;
        stack_call c = random_stack(type, itype, N, 5);
        const view a = c.problems[2].a, b = c.problems[2].b;
        for (int64_t j = 0; j < N; j++)
            for (int64_t i = 0; i < N; i++) {
                put(a, i, j, get(a, i, j) * (itype == 1 ? tiny : 0x1p-12 / tiny));
                put(b, i, j, get(b, i, j) * tiny);
            }
        c.problems[2] = generalized_problem("extreme", type, itype, a, b, (view){0});
        c.fact = 'N';
        expect_success(NULL, make_stack_call(by_default(1), &c));
        EXPECT(!all_in_batches(by_default(1)));
        const eigen_call alone = solve_and_keep(by_default(1), &c.problems[2], c.asked);
        EXPECT(same_results(&alone, &c.calls[2]));
    }
}

static void long_stacks_of_padded_arrays(void) {
    stack_call c = random_stack(ELEMENT_C, 0, 3, 700);
    c.padded = true;
    solve_stack_and_check(by_default(1), &c);
}

/* Equal values come in order, and neither end of the range of exponents is lost. */
static void awkward_matrices_stay_in_their_batch(void) {
    enum { N = 12 };
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
        stack_call c = random_stack(type, 0, N, 5);
        const view ones = zeros(wide(type), N, N), huge = random_hermitian(type, N),
                   tiny = random_hermitian(type, N);
        const double scale = is_single(type) ? 0x1p100 : 0x1p900;
        for (int64_t j = 0; j < N; j++)
            for (int64_t i = 0; i < N; i++) {
                put(ones, i, j, 1);
                put(huge, i, j, get(huge, i, j) * scale);
                put(tiny, i, j, get(tiny, i, j) / scale);
            }
        const view all[] = {zeros(wide(type), N, N), identity(wide(type), N), ones, huge, tiny};
        for (int64_t i = 0; i < COUNT(all); i++)
            c.problems[i] = standard_problem("awkward", type, all[i], (view){0});
        solve_stack_and_check(by_default(1), &c);
        EXPECT(all_in_batches(by_default(1)));
    }
}

/* Its small eigenvalues need the care that a single solve takes. */
static void a_graded_matrix_is_solved_as_if_alone(void) {
    enum { N = 20 };
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
        stack_call c = random_stack(type, 0, N, 6);
        const view a = random_definite(type, N);
        for (int64_t j = 0; j < N; j++)
            for (int64_t i = 0; i < N; i++)
                put(a, i, j, get(a, i, j) * exp2((double)(i + j)));
        c.problems[2] = standard_problem("graded", type, a, (view){0});
        c.asked.separate_z = type % 2;
        expect_success(NULL, make_stack_call(by_default(1), &c));
        for (int64_t i = 0; i < c.count; i++)
            expect_solved(by_default(1), &c, i);
        const eigen_call alone = solve_and_keep(by_default(1), &c.problems[2], c.asked);
        EXPECT(same_results(&alone, &c.calls[2]));
    }
}

/* Without the solver, the batch holds the matrices for their vectors, and no values. */
static void a_wrong_batch_is_solved_again(void) {
    for (int nth = 0; nth < 8; nth++) {
        const scope one = begin_scope();
        stack_call c = random_stack(type_at(nth), 0, 7, 9);
        c.asked.jobz = "VN"[nth / 4];
        c.asked.separate_z = false;
        spy_on(context_for(by_default(1)))->drop[OP_DIAGONALIZE] = true;
        solve_stack_and_check(by_default(1), &c);
        EXPECT(!all_in_batches(by_default(1)));
        end_scope(one);
    }
}

static const backend *honest;
static int damage;

/* Right values and a right `info`, beside vectors that are not. */
static void run_with_wrong_vectors(device *d, stream s, const operation *op) {
    honest->run(d, s, op);
    if (op->code != OP_DIAGONALIZE || op->dense.values.cols == 1)
        return;
    const view last = view_cols(op->dense.a, op->dense.a.cols - 1, 1),
               all = view_cols(op->dense.a, op->dense.a.cols - op->dense.a.rows, op->dense.a.rows);
    honest->run(d, s,
                damage ? &(operation){OP_REVERSE, .move = {.to = all}}
                       : &(operation){OP_AXPBY, .move = {last, last}, .beta = {1.001, 0}});
}

static void wrong_vectors_are_noticed(void) {
    device *d = context_for(by_default(1))->team.devices;
    backend lying = *(honest = d->backend);
    lying.run = run_with_wrong_vectors;
    d->backend = &lying;
    for (int nth = 0; nth < 8; nth++) {
        stack_call c = random_stack(type_at(nth), 0, 10, 4);
        damage = nth / 4;
        solve_stack_and_check(by_default(1), &c);
        EXPECT(!all_in_batches(by_default(1)));
    }
    d->backend = honest;
}

static void batches_keep_to_the_memory(void) {
    stack_call c = random_stack(ELEMENT_D, 0, 24, 24);
    rig r = by_default(1);
    solve_stack_and_check(r, &c);
    r.memory = (int64_t)bigeig_device_peak_bytes(context_for(r), 0) - 1;
    solve_stack_and_check(r, &c);
    EXPECT(all_in_batches(r) && context_for(r)->last_solve.report.rounds > 1);
    EXPECT(bigeig_device_peak_bytes(context_for(r), 0) <= (uint64_t)r.memory);
    r.memory = 100;
    expect_status(context_for(r), make_stack_call(r, &c), BIGEIG_ERROR_DEVICE_MEMORY, "needs");
    for (int64_t i = 0; i < c.count; i++)
        expect_untouched(context_for(r), &c.calls[i]);
}

static void other_problems_go_one_to_a_device(void) {
    for (int nth = 0; nth < 20; nth++) {
        const scope one = begin_scope();
        stack_call c = random_stack(type_at(nth), nth / 4 % 4, gpu_cases ? 150 : 19, 2 + nth % 7);
        const rig r = nth % 3 ? small_rig(device_count_at(nth)) : by_default(device_count_at(nth));
        c.asked.separate_z = nth % 5;
        c.asked.on_device = nth % 2;
        c.shares_b = c.problems->itype && nth % 2;
        for (int64_t i = 1; i < c.count && c.shares_b; i++)
            c.problems[i] = generalized_problem("shared b", type_at(nth), c.problems->itype,
                                                c.problems[i].a, c.problems->b, (view){0});
        if (nth > 15)
            ask_interval(&c.asked, c.problems, 0, c.problems->a.rows);
        solve_stack_and_check(r, &c);
        end_scope(one);
    }
}

/* A second factorization would be of the first one's result, and give other eigenvalues. */
static void a_shared_b_is_factored_once(void) {
    for (int nth = 0; nth < 12; nth++) {
        const scope one = begin_scope();
        stack_call c = random_stack(type_at(nth), 1 + nth % 3, gpu_cases ? 200 : 21, 6);
        c.fact = 'N';
        c.shares_b = nth < 8;
        c.asked.uplo = uplo_at(nth / 2);
        c.asked.on_device = nth % 5 < 2;
        for (int64_t i = 1; i < c.count && c.shares_b; i++)
            c.problems[i] = generalized_problem("shared b", type_at(nth), c.problems->itype,
                                                c.problems[i].a, c.problems->b, (view){0});
        solve_stack_and_check(small_rig(device_count_at(nth)), &c);
        end_scope(one);
    }
}

/* A device that had a whole matrix does the same for it as one by itself. */
static void dealing_changes_no_bit(void) {
    stack_call c = random_stack(ELEMENT_D, 0, gpu_cases ? 300 : 40, 8);
    expect_success(NULL, make_stack_call(small_rig(4), &c));
    for (int64_t i = 0; i < c.count; i++) {
        const eigen_call alone = solve_and_keep(small_rig(1), &c.problems[i], c.asked);
        EXPECT(same_results(&alone, &c.calls[i]));
    }
}

static rig with_lanes(rig r) {
    r.prefs.lanes = 3;
    return r;
}

static void lanes_share_a_device(void) {
    for (int nth = 0; nth < 8; nth++) {
        const scope one = begin_scope();
        stack_call c = random_stack(type_at(nth), nth / 2, gpu_cases ? 200 : 19, 7 + nth % 2);
        const rig r = with_lanes(small_rig(nth % 3 ? 1 : 2));
        c.asked.separate_z = nth % 2;
        c.asked.on_device = gpu_devices && nth % 3; /* a strict device knows only its siblings */
        c.fact = nth == 5 ? 'N' : 0;
        solve_stack_and_check(r, &c);
        const bigeig_context *ctx = context_for(r);
        expect_equal("lanes", bigeig_device_count(ctx->lanes), 3 * r.devices);
        EXPECT(bigeig_device_peak_bytes(ctx, 0) > bigeig_device_peak_bytes(ctx->lanes, 0));
        end_scope(one);
    }
}

static void lanes_keep_to_the_memory(void) {
    stack_call c = random_stack(ELEMENT_D, 0, gpu_cases ? 200 : 19, 6);
    rig r = with_lanes(small_rig(1));
    solve_stack_and_check(r, &c);
    r.memory = (int64_t)bigeig_device_peak_bytes(context_for(r), 0) - 1;
    solve_stack_and_check(r, &c);
    EXPECT(bigeig_device_peak_bytes(context_for(r), 0) <= (uint64_t)r.memory);
    r.memory = 100;
    expect_status(context_for(r), make_stack_call(r, &c), BIGEIG_ERROR_DEVICE_MEMORY, "needs");
    EXPECT(!context_for(r)->lanes);
}

static void only_a_gpu_has_lanes_by_default(void) {
    stack_call c = random_stack(ELEMENT_S, 0, gpu_devices ? 830 : 130, 10);
    bigeig_context *ctx = context_for(by_default(1));
    close_lanes(ctx);
    solve_stack_and_check(by_default(1), &c);
    expect_equal("whether there are lanes", ctx->lanes != NULL, gpu_devices);
}

static void the_first_fault_is_reported(void) {
    for (int nth = 0; nth < 18; nth++) {
        const scope one = begin_scope();
        const int itype = nth % 2;
        const int64_t bad = nth % 7;
        const rig r = nth >= 12 ? with_lanes(small_rig(1))
                      : nth % 3 ? by_default(device_count_at(nth))
                                : small_rig(device_count_at(nth));
        stack_call c = random_stack(type_at(nth), itype, 9, 11);
        c.asked.separate_z = nth % 4 > 1;
        for (int64_t i = bad; i < c.count; i += 2)
            itype ? put(c.problems[i].b, 4, 4, -1) : put(c.problems[i].a, 5, 2, NAN);
        expect_status(context_for(r), make_stack_call(r, &c),
                      itype ? BIGEIG_ERROR_NOT_POSITIVE_DEFINITE : BIGEIG_ERROR_NOT_FINITE,
                      scoped_text("matrix %ld of the stack: %s", bad, itype ? "B is" : "A(6,3)"));
        expect_equal("the minor", bigeig_last_minor(context_for(r)), itype ? 5 : 0);
        EXPECT(c.found[bad] == -1 && same_bits(c.calls[bad].now.a, c.calls[bad].before.a));
        for (int64_t i = 0; i < c.count; i++)
            if (i < bad || c.found[i] >= 0)
                expect_solved(r, &c, i);
        end_scope(one);
    }
}

static void a_truncated_problem_stops_no_other(void) {
    stack_call c = random_stack(ELEMENT_D, 0, 8, 3);
    c.asked.max_columns = 5;
    expect_status(context_for(by_default(1)), make_stack_call(by_default(1), &c),
                  BIGEIG_ERROR_TRUNCATED, "matrix 0 of the stack: the range holds 8");
    EXPECT(c.found[0] == 8 && c.found[2] == 8);
}

typedef struct {
    double done, limit;
    int reports, ends;
} watcher;

static int watch(void *user, bigeig_stage stage, double done) {
    (void)stage;
    watcher *w = user;
    EXPECT(done >= w->done && !w->ends);
    w->done = done;
    w->reports++;
    w->ends += done == 1;
    return done > w->limit;
}

static void progress_is_that_of_the_whole_stack(void) {
    for (int nth = 0; nth < 6; nth++) {
        stack_call c = random_stack(ELEMENT_D, nth % 2, 20, 32);
        rig r = nth == 5 ? with_lanes(small_rig(1))
                         : (nth % 2 ? small_rig : by_default)(nth / 2 ? 4 : 1);
        expect_success(NULL, make_stack_call(r, &c));
        r.memory = nth % 2 ? 0 : (int64_t)bigeig_device_peak_bytes(context_for(r), 0) - 1;
        watcher whole = {.limit = 2}, part = {.limit = 0.2};
        bigeig_set_progress(context_for(r), watch, &whole);
        solve_stack_and_check(r, &c);
        EXPECT(whole.reports > 2 && whole.ends == 1);
        bigeig_set_progress(context_for(r), watch, &part);
        expect_status(context_for(r), make_stack_call(r, &c), BIGEIG_ERROR_CANCELLED, "cancelled");
        EXPECT(!part.ends);
        bigeig_set_progress(context_for(r), NULL, NULL);
    }
}

static int take_nothing(void *user, const bigeig_block *block) {
    (void)user, (void)block;
    return 0;
}

static void bad_arguments(void) {
    bigeig_context *ctx = context_for(by_default(1));
    double a[] = {1, 2}, w[] = {0, 0}, z[2];
    int64_t found[] = {7, 7};
    const bigeig_job job = {sizeof job, 1, 0, 'd', 'V', .itype = 0};
    const bigeig_operand of_a = {sizeof of_a, a, .ld = 1}, of_z = {sizeof of_z, z, .ld = 1},
                         sink = {sizeof sink, .callback = take_nothing};
    const size_t size = sizeof(bigeig_stack);
    const struct {
        const bigeig_stack *stack;
        const bigeig_operand *z;
        const char *why;
    } cases[] = {{NULL, &of_z, "stack is NULL"},
                 {&(bigeig_stack){8, 2, 1, 0, 1, 1}, &of_z, "stack->size"},
                 {&(bigeig_stack){size, -1, 1, 0, 1, 1}, &of_z, "count is -1"},
                 {&(bigeig_stack){size, 2, INT64_MIN, 0, 1, 1}, &of_z, "a_stride"},
                 {&(bigeig_stack){size, 2, 1, 0, 0, 1}, &of_z, "w_stride is 0"},
                 {&(bigeig_stack){size, 2, 1, 0, 1, 0}, &of_z, "z_stride is 0"},
                 {&(bigeig_stack){size, 2, 1, 0, 1, 1}, &sink, "z is no array"},
                 {&(bigeig_stack){size, 2, 0, 0, 1, 1}, &of_a, "z is a's own"},
                 {&(bigeig_stack){size, 0, 0, 0, 0, 0}, &of_z, NULL}};
    for (int64_t i = 0; i < COUNT(cases); i++) {
        expect_status(ctx,
                      bigeig_solve_stack(ctx, &job, cases[i].stack, 'A', 'L', &of_a, NULL, 0, 0, 0,
                                         0, found, w, cases[i].z),
                      cases[i].why ? BIGEIG_ERROR_ARGUMENT : BIGEIG_SUCCESS, cases[i].why);
        EXPECT(w[0] == 0 && found[0] == 7);
    }
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(small_matrices_go_in_batches),
                                 TEST(long_stacks_of_padded_arrays),
                                 TEST(awkward_matrices_stay_in_their_batch),
                                 TEST(a_graded_matrix_is_solved_as_if_alone),
                                 TEST(a_wrong_batch_is_solved_again),
                                 TEST(wrong_vectors_are_noticed),
                                 TEST(batches_keep_to_the_memory),
                                 TEST(other_problems_go_one_to_a_device),
                                 TEST(a_shared_b_is_factored_once),
                                 TEST(dealing_changes_no_bit),
                                 TEST(the_first_fault_is_reported),
                                 TEST(a_truncated_problem_stops_no_other),
                                 TEST(progress_is_that_of_the_whole_stack),
                                 TEST(bad_arguments),
                                 TEST(small_pencils_go_in_batches),
                                 TEST(extreme_pencils_leave_their_batch),
                                 TEST(lanes_share_a_device),
                                 TEST(lanes_keep_to_the_memory),
                                 TEST(only_a_gpu_has_lanes_by_default)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
