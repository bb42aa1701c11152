/* Kinds of matrix on which other solvers have failed, in every precision and by every method. */
#include "support/known.h"

#include <math.h>

static void by_every_method(const eigenproblem *p, request asked) {
    const int64_t n = p->a.rows, nth = random_between(0, 9);
    asked.uplo = "LU"[nth / 5];
    solve_and_check(rig_for_order(device_count_at(nth), n), p, asked);
    solve_and_check(direct_rig(), p, asked);
    solve_and_check(one_stage_rig(), p, asked);
    solve_and_check(sampled_rig(device_count_at(nth + 1), n), p, asked);
    if (is_single(p->accuracy.type))
        solve_and_check(splitting(!gpu_devices, nth % 2 ? sampled_rig(1, n)
                                                        : rig_for_order(device_count_at(nth), n)),
                        p, asked);
}

static void in_precision(const char *name, element type, known k) {
    const scope one = begin_scope();
    const eigenproblem p = known_problem(name, type, k);
    by_every_method(&p, (request){.jobz = 'V'});
    end_scope(one);
}

static void in_every_precision(const char *name, known k) {
    for (int64_t t = 0; t < 4; t++)
        in_precision(name, type_at(t), k);
}

static known outer_product(view v) {
    const known k = {times('N', v, adjoint(v)), zeros(ELEMENT_D, v.rows, 1)};
    put(k.values, 0, 0, get(times('C', v, v), 0, 0));
    return k;
}

/* A complex solve has four times the flops, so on cpu devices it gets the smaller matrix. */
static void large_if_real(const char *name, known large, known small) {
    for (int64_t t = 0; t < 4; t++)
        in_precision(name, type_at(t), gpu_cases || !is_complex(type_at(t)) ? large : small);
}

static known all_ones(int64_t n) {
    const view ones = zeros(ELEMENT_D, n, 1);
    for (int64_t i = 0; i < n; i++)
        put(ones, i, 0, 1);
    return outer_product(ones);
}

static void low_rank(void) {
    const view graded = zeros(ELEMENT_D, 200, 1);
    in_every_precision("zero", outer_product(graded));
    large_if_real("all ones", all_ones(1024), all_ones(384));
    for (int rising = 0; rising < 2; rising++) {
        for (int64_t i = 0; i < graded.rows; i++)
            put(graded, rising ? graded.rows - 1 - i : i, 0,
                pow(10, -25.0 * (double)i / (double)(graded.rows - 1)));
        in_every_precision(rising ? "v v^T, rising" : "v v^T, falling", outer_product(graded));
    }
}

/* With `steps`, the constant is only under the band of the first panel. */
static known diagonal_and_constant(int64_t n, bool steps) {
    const view a = zeros(ELEMENT_D, n, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j; i < n; i++)
            put(a, i, j, i == j ? 1.03 : !steps || (j < GPU_BAND && i >= j + GPU_BAND) ? 5e-4 : 0);
    make_hermitian(a);
    return (known){.a = a};
}

/* Each panel's reflectors are nearly parallel, or would be if its rounding errors were reflected.
 * With a large diagonal, any error in their inner products shows in the eigenvalues. */
static void repeated_rows(void) {
    for (int64_t nth = 0; nth < 8; nth++) {
        const scope one = begin_scope();
        const bool steps = nth / 2 % 2;
        const eigenproblem p = known_problem(
            steps ? "diagonal and steps" : "diagonal and a constant",
            nth % 2 ? ELEMENT_D : ELEMENT_S, diagonal_and_constant(nth < 4 ? 365 : 320, steps));
        solve_and_check((rig){1, {.method = BIGEIG_METHOD_TWO_STAGE}, 0}, &p,
                        (request){'V', .uplo = 'L'});
        solve_and_check(one_stage_rig(), &p, (request){'V', .uplo = 'L'});
        end_scope(one);
    }
}

/* With a GPU's band. Four devices form a grid, and each panel is factored in two slices. */
static void sliced_panels(void) {
    enum { N = 645 };
    const known kinds[] = {diagonal_and_constant(N, false), diagonal_and_constant(N, true),
                           all_ones(N), minimum_matrix(N)};
    for (int64_t nth = 0; nth < (gpu_cases ? 16 : 6); nth++) {
        const scope one = begin_scope();
        const rig r = {
            4, {.method = BIGEIG_METHOD_TWO_STAGE, .block = GPU_TILE, .gridded = true}, 0};
        const eigenproblem p = known_problem(scoped_text("kind %d", (int)nth % 4),
                                             type_at(nth + nth / 4), kinds[nth % 4]);
        solve_and_check(r, &p, (request){'V', .uplo = 'L'});
        end_scope(one);
    }
}

/* Of rank 5. The rounding errors have that rank too, so many reflectors lie in one small space. */
static void constant_blocks(void) {
    const int64_t n = gpu_cases ? 700 : 200;
    const view core = random_hermitian(ELEMENT_S, 5), a = zeros(ELEMENT_D, n, n);
    for (int cyclic = 0; cyclic < 2; cyclic++) {
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++)
                put(a, i, j, cyclic ? get(core, i % 5, j % 5) : get(core, i * 5 / n, j * 5 / n));
        in_precision("constant blocks", ELEMENT_S, (known){.a = a});
        in_precision("constant blocks", ELEMENT_D, (known){.a = a});
    }
}

static known repeated(known k, int64_t copies) {
    const int64_t n = k.a.rows;
    const known all = {zeros(ELEMENT_D, copies * n, copies * n), zeros(ELEMENT_D, copies * n, 1)};
    for (int64_t i = 0; i < copies; i++) {
        assign(view_part(all.a, i * n, i * n, n, n), k.a);
        assign(view_rows(all.values, i * n, n), k.values);
    }
    return all;
}

static known squared_difference(int64_t n) {
    const known t = second_difference(n);
    for (int64_t i = 0; i < n; i++)
        put(t.values, i, 0, get(t.values, i, 0) * get(t.values, i, 0));
    return (known){times('N', t.a, t.a), t.values};
}

static void nothing_to_eliminate(void) {
    const view counting = zeros(ELEMENT_D, 300, 1);
    for (int64_t i = 0; i < counting.rows; i++)
        put(counting, i, 0, (double)i + 1);
    in_every_precision("diag(1..300)", diagonal_matrix(counting));
    large_if_real("T^2", squared_difference(500), squared_difference(300));
    in_every_precision("K(23) twice", repeated(minimum_matrix(23), 2));
}

static known grid_laplacian(int64_t side) {
    const known t = second_difference(side), grid = repeated(t, side);
    for (int64_t j = 0; j < grid.a.cols; j++) {
        put(grid.values, j, 0, get(grid.values, j, 0) + get(t.values, j / side, 0));
        for (int64_t i = j % side; i < grid.a.rows; i += side)
            put(grid.a, i, j, get(grid.a, i, j) + get(t.a, i / side, j / side));
    }
    return grid;
}

static known glued_wilkinson(int64_t copies, double glue) {
    const view a = zeros(ELEMENT_D, 21 * copies, 21 * copies);
    for (int64_t i = 0; i < a.rows; i++) {
        put(a, i, i, fabs((double)(i % 21) - 10));
        if (i > 0)
            put(a, i, i - 1, i % 21 ? 1 : glue);
    }
    make_hermitian(a);
    return (known){a, eigenvalues(a)};
}

static void heavy_deflation(void) {
    large_if_real("T x I + I x T", grid_laplacian(32), grid_laplacian(19));
    in_every_precision("Wilkinson, glue 1e-14", glued_wilkinson(10, 1e-14));
    in_every_precision("Wilkinson, glue 1e-7", glued_wilkinson(10, 1e-7));
}

static known two_clusters(int64_t half) {
    const view values = zeros(ELEMENT_D, 2 * half, 1);
    for (int64_t i = 0; i < values.rows; i++)
        put(values, i, 0, (i >= half) + pow(10, -16.0 * (double)(i % half + 1) / (double)half));
    return (known){rotated(diagonal_matrix(values).a), values};
}

static void roots_near_poles(void) {
    const known large = two_clusters(330);
    large_if_real("two clusters", large, two_clusters(165));
}

static void scale_entries(view a, int exponent) {
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++)
            put(a, i, j, ldexp(creal(get(a, i, j)), exponent));
}

static void extreme_norms(void) {
    static const struct {
        int exponent;
        bool single;
    } scalings[] = {{-1000, false}, {-500, false}, {500, false},
                    {1000, false},  {-120, true},  {100, true}};
    for (int64_t i = 0; i < COUNT(scalings); i++) {
        const known k = minimum_matrix(300);
        const char *name = scoped_text("2^%d K(300)", scalings[i].exponent);
        scale_entries(k.a, scalings[i].exponent);
        scale_entries(k.values, scalings[i].exponent);
        in_precision(name, scalings[i].single ? ELEMENT_S : ELEMENT_D, k);
        in_precision(name, scalings[i].single ? ELEMENT_C : ELEMENT_Z, k);
    }
}

/* By every method. Returns the two-stage method's context. */
static bigeig_context *expect_refused(const eigenproblem *p, char uplo, bigeig_status status,
                                      const char *part) {
    const rig rigs[] = {direct_rig(), one_stage_rig(),
                        rig_for_order(device_count_at(random_between(0, 9)), p->a.rows)};
    bigeig_context *ctx = NULL;
    for (int64_t i = 0; i < COUNT(rigs); i++) {
        const scope one = begin_scope();
        eigen_call c = prepare_call(p, (request){.jobz = 'V', .uplo = uplo});
        name_call(&c, rigs[i]);
        ctx = context_for(rigs[i]);
        expect_status(ctx, make_call(ctx, &c), status, part);
        expect_untouched(ctx, &c);
        end_scope(one);
    }
    return ctx;
}

static void not_finite(void) {
    const known k = minimum_matrix(300);
    for (int64_t t = 0; t < 4; t++)
        for (int variant = 0; variant < 4; variant++) {
            const scope one = begin_scope();
            const eigenproblem p = known_problem("K(300), not finite", type_at(t), k);
            const bool corner = variant / 2, upper = (variant + t) % 2;
            put(p.a, corner ? 299 : 0, 0, variant % 2 ? INFINITY : NAN);
            make_hermitian(p.a);
            expect_refused(&p, "LU"[upper], BIGEIG_ERROR_NOT_FINITE,
                           !corner ? "A(1,1)"
                           : upper ? "A(1,300)"
                                   : "A(300,1)");
            end_scope(one);
        }
}

/* Every call gets NaN in the other triangle and in 3 rows of padding, and 7i on the diagonal. */
static void unused_entries(void) {
    in_every_precision("K(257)", minimum_matrix(257));
}

static void devices_that_own_nothing(void) {
    int64_t nth = 0;
    for (const int64_t *n = gpu_cases ? LIST(0, 1, 2, 3, 4, 63, 65, 127, 129)
                                      : LIST(0, 1, 2, 3, 4, 5, 7, 8, 9);
         *n >= 0; n++, nth++) {
        const known k = minimum_matrix(*n);
        for (int64_t t = 0; t < 4; t++) {
            const eigenproblem p = known_problem("K", type_at(t), k);
            const request asked = {.jobz = 'V', .uplo = uplo_at(nth + t)};
            for (const int64_t *count = gpu_cases ? LIST(4) : LIST(1, 2, 3, 4, 5, 6, 7, 8);
                 *count >= 0; count++) {
                solve_and_check(small_rig(*count), &p, asked);
                solve_and_check((rig){*count, direct_rig().prefs, 0}, &p, asked);
            }
        }
    }
}

static void expect_repeatable(rig r, element type) {
    const int64_t n = gpu_cases ? 451 : 45;
    const request asked = {.jobz = 'V', .uplo = 'L'};
    const eigenproblem p = random_problem(type, 0, n), other = random_problem(type, 1, n / 2);
    const eigen_call first = solve_and_keep(r, &p, asked);
    solve_and_check(r, &other, asked);
    eigen_call failing = prepare_call(&p, asked), again = prepare_call(&p, asked);
    put(failing.now.a, n - 1, 1, NAN);
    name_call(&again, r);
    bigeig_context *ctx = context_for(r);
    expect_status(ctx, make_call(ctx, &failing), BIGEIG_ERROR_NOT_FINITE, NULL);
    expect_success(ctx, make_call(ctx, &again));
    expect(same_results(&first, &again), "the second solve gave other bits");
}

static void same_bits_every_time(void) {
    for (int64_t t = 0; t < 4; t++) {
        expect_repeatable(direct_rig(), type_at(t));
        expect_repeatable(one_stage_rig(), type_at(t));
        expect_repeatable(sampled_rig(device_count_at(t), 45 + t), type_at(t));
        for (const int64_t *count = device_counts(); *count >= 0; count++)
            expect_repeatable(small_rig(*count), type_at(t));
    }
}

static void indefinite_b(void) {
    const known k = minimum_matrix(40);
    for (int64_t t = 0; t < 4; t++) {
        const element type = type_at(t);
        const eigenproblem p = generalized_problem("B(5,5) = -1", type, 1, phased(type, k.a),
                                                   identity(wide(type), 40), k.values);
        put(p.b, 4, 4, -1);
        const bigeig_context *ctx =
            expect_refused(&p, uplo_at(t), BIGEIG_ERROR_NOT_POSITIVE_DEFINITE, "order 5 ");
        expect_equal("the minor", bigeig_last_minor(ctx), 5);
    }
}

/* Both ends of the range, and the slabs' edges, fall inside groups of equal eigenvalues. */
static void range_through_equal_values(void) {
    const known k = repeated(minimum_matrix(5), 40), dense = {rotated(k.a), k.values};
    for (int64_t t = 0; t < 4; t++)
        for (int rotate = 0; rotate < 2; rotate++) {
            const eigenproblem p = known_problem("K(5) 40 times", type_at(t), rotate ? dense : k);
            by_every_method(&p, (request){.jobz = 'V', .range = 'I', .il = 17, .iu = 190});
        }
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(low_rank),
                                 TEST(repeated_rows),
                                 TEST(sliced_panels),
                                 TEST(constant_blocks),
                                 TEST(nothing_to_eliminate),
                                 TEST(heavy_deflation),
                                 TEST(roots_near_poles),
                                 TEST(extreme_norms),
                                 TEST(not_finite),
                                 TEST(unused_entries),
                                 TEST(devices_that_own_nothing),
                                 TEST(same_bits_every_time),
                                 TEST(indefinite_b),
                                 TEST(range_through_equal_values)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
