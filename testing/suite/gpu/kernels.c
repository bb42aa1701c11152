/* Every kernel against its host reference, on the operands of real jobs. split.c has those of split
 * products. */
#include "../../../cuda/state.h"
#include "api/matrix.h"
#include "api/products.h"
#include "support/eigen.h"
#include "support/products.h"
#include "support/stacks.h"
#include "twin.h"

static void solve_twinned(rig r, const eigenproblem *p, char uplo) {
    r.prefs.leg = 0;
    use_twin(context_for(r), true);
    solve_and_check(splitting(false, r), p, (request){.jobz = 'V', .uplo = uplo});
    use_twin(context_for(r), false);
}

static void solver_kernels(void) {
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
        const eigenproblem standard = random_problem(type, 0, type == ELEMENT_D ? 1100 : 451);
        solve_twinned(rig_for_order(1, standard.a.rows), &standard, 'U');
        solve_twinned(sampled_rig(1, standard.a.rows), &standard, 'L');
        const eigenproblem generalized = random_problem(type, 1 + (int)type % 3, 300);
        solve_twinned(small_rig(4), &generalized, uplo_at(type));
        solve_twinned(on_grid(rig_for_order(type % 2 ? 8 : 4, standard.a.rows)), &standard, 'L');
        solve_twinned(direct_rig(), &generalized, 'L');
        /* Rounding differences grow from column to column, so this one is small. */
        const eigenproblem small = random_problem(type, 0, 35);
        solve_twinned(one_stage_rig(), &small, 'L');
    }
}

/* The second has three interiors, which are chased together. */
static void wide_kernels(void) {
    const eigenproblem complex_pencil = random_problem(ELEMENT_Z, 2, 803),
                       real = random_problem(ELEMENT_D, 0, 2101);
    solve_twinned(emulating(rig_for_order(1, 803)), &complex_pencil, 'L');
    rig r = emulating(sampled_rig(1, 2101));
    r.prefs.interior = 256;
    solve_twinned(r, &real, 'L');
}

/* The two halves of most merges have the same eigenvalues, so they deflate by rotations. */
static void deflation_kernels(void) {
    enum { ORDER = 640 };
    const view a = zeros(ELEMENT_D, ORDER, ORDER);
    for (int64_t i = 0; i < ORDER; i++) {
        put(a, i, i, 2);
        if (i > 0)
            put(a, i, i - 1, -1);
    }
    make_hermitian(a);
    const eigenproblem p = standard_problem("(-1, 2, -1)", ELEMENT_D, a, (view){0});
    solve_twinned(small_rig(1), &p, 'L');
    solve_twinned(sampled_rig(1, ORDER), &p, 'L');
}

/* Half the eigenvalues are equal, so their vectors are redone. */
static void redoing_kernels(void) {
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
        const eigenproblem p = half_empty_problem(type, 400);
        solve_twinned(sampled_rig(1, p.a.rows), &p, 'L');
    }
}

static eigenproblem rising_problem(element type, int64_t n) {
    const view a = random_hermitian(type, n);
    put(a, n - 1, n - 1, 0x1p14);
    return standard_problem("rising", type, a, (view){0});
}

static void reversal_kernels(void) {
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
        const eigenproblem p = rising_problem(type, 301);
        solve_twinned(small_rig(type % 2 ? 1 : 4), &p, 'L');
    }
}

static void multiply_twinned(element type, int64_t devices, int64_t n, int64_t count) {
    name_case("%c, %ld devices, n = %ld, %ld vectors", letter_of(type), devices, n, count);
    bigeig_context *ctx = context_for((rig){.devices = devices, .prefs.block = 512});
    const view a = converted(type, random_hermitian(type, n)),
               x = converted(type, random_matrix(type, n, count)), y = zeros(type, n, count);
    bigeig_matrix *matrix = NULL;
    use_twin(ctx, true);
    if (expect_success(ctx, create_matrix(ctx, &matrix, type, 'U', n, n, false,
                                          (given_matrix){a.data, a.ld, NULL})))
        expect_success(
            ctx,
            multiply_matrix(
                matrix,
                &(product_arguments){
                    type, false, 'T', count, {2, 0}, {0, 0}, x.data, y.data, x.ld, y.ld, false}));
    bigeig_matrix_destroy(matrix);
    use_twin(ctx, false);
}

static void product_kernels(void) {
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
        multiply_twinned(type, 1, 1111, 9);
        multiply_twinned(type, 4, 1111, 3);
        multiply_twinned(type, type % 2 ? 1 : 4, 1111, 81);
    }
}

static void batch_kernels(void) {
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
        stack_call c = random_stack(type, 0, type % 2 ? 70 : 9, 5);
        c.asked.uplo = uplo_at(type);
        c.problems[3] = rising_problem(type, c.problems->a.rows);
        use_twin(context_for(direct_rig()), true);
        solve_stack_and_check(direct_rig(), &c);
        for (int itype = 1; itype <= 3; itype++) {
            stack_call pencils = random_stack(type, itype, itype == 2 ? 32 : 45, 3);
            pencils.asked.uplo = uplo_at(type + (unsigned)itype);
            solve_stack_and_check(direct_rig(), &pencils);
        }
        use_twin(context_for(direct_rig()), false);
    }
}

static void every_kernel(void) {
    batch_kernels();
    solver_kernels();
    wide_kernels();
    deflation_kernels();
    redoing_kernels();
    reversal_kernels();
    product_kernels();
    name_case("coverage");
    for (opcode code = OP_AXPBY; code < OP_COUNT; code++)
        expect(twin_comparisons(code) > 0, "%s was never compared", operation_name(code));
}

/* The chase then has fewer thread blocks than windows, and batches of one sweep or a few. */
static void few_multiprocessors(void) {
    int *processors = &state_of(context_for(small_rig(1))->team.devices)->processors;
    const int all = *processors;
    for (int64_t nth = 0; nth < 8; nth++) {
        const eigenproblem p = random_problem(type_at(nth), 0, 1024 + nth);
        *processors = nth < 4 ? 1 : 7;
        solve_and_check(rig_for_order(1, p.a.rows), &p, (request){.jobz = 'V', .uplo = 'L'});
    }
    *processors = all;
}

/* Every kernel again, as briefly as can be, for compute-sanitizer. */
static void small_job(element type) {
    const int64_t n = type == ELEMENT_D ? 195 : 131;
    const eigenproblem p = random_problem(type, (int)type, n);
    solve_and_check(splitting(false, small_rig(type == ELEMENT_S ? 4 : 1)), &p,
                    (request){.jobz = 'V', .uplo = uplo_at(type)});
    const eigenproblem longer = half_empty_problem(type, 259);
    if (type == ELEMENT_D)
        solve_and_check(on_grid(small_rig(4)), &longer, (request){.jobz = 'N', .uplo = 'L'});
    solve_and_check(splitting(false, sampled_rig(1, 259)), &longer,
                    (request){.jobz = 'V', .uplo = 'L'});
    const eigenproblem small = rising_problem(type, 35);
    solve_and_check(one_stage_rig(), &small, (request){.jobz = 'V', .uplo = 'L'});
    stack_call tiny = random_stack(type, (int)type, 7, 2);
    solve_stack_and_check(direct_rig(), &tiny);
    const twin t = random_twin(small_rig(1), type, uplo_at(type), n, n);
    check_product(&t, (product_request){'T', 2, 3, 1, 1, .count = 9});
}

static void small_s(void) {
    small_job(ELEMENT_S);
}
static void small_d(void) {
    small_job(ELEMENT_D);
}
static void small_c(void) {
    small_job(ELEMENT_C);
}
static void small_z(void) {
    small_job(ELEMENT_Z);
}

/* The least orders at which the tree interpolates. */
static void small_tree(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 1025);
    rig r = small_rig(1);
    r.prefs.leaf = MAX_LEAF / 2 + 1;
    solve_and_check(r, &p, (request){.jobz = 'V', .uplo = 'L', .range = 'I', .il = 500, .iu = 504});
    const eigenproblem whole = random_problem(ELEMENT_D, 0, 512);
    r.prefs.interior = 128;
    solve_and_check(r, &whole, (request){.jobz = 'V', .uplo = 'L'});
}

/* Two thread blocks chase it. */
static void small_wide(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 300);
    solve_and_check(emulating(small_rig(1)), &p, (request){.jobz = 'V', .uplo = 'L'});
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(every_kernel), TEST(few_multiprocessors),
                                 TEST(small_s),      TEST(small_d),
                                 TEST(small_c),      TEST(small_z),
                                 TEST(small_tree),   TEST(small_wide)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
