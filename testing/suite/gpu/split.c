/* Split products in single precision: against the host's kernels, and beside whole products. */
#include "../../../cuda/state.h"
#include "support/known.h"
#include "twin.h"

#include <math.h>

/* Small results go to cuBLAS unless the card seems small too. */
static void seem_small(rig r) {
    const team *t = &context_for(r)->team;
    for (int i = 0; gpu_devices && i < t->size; i++)
        state_of(&t->devices[i])->processors = 1;
}

static bool card_splits(void) {
    return gpu_devices &&
           HAS_FAST_TENSOR_CORES(state_of(context_for(small_rig(1))->team.devices)->capability);
}

static void split_kernels(void) {
    for (int64_t nth = 0; nth < 6; nth++) {
        const eigenproblem p = random_problem(nth % 2 ? ELEMENT_C : ELEMENT_S, 0, 449 + nth);
        rig r = splitting(true, nth < 2 ? sampled_rig(1, p.a.rows) : small_rig(nth < 4 ? 1 : 4));
        r.prefs.leg = 0;
        r.prefs.gridded = nth == 5;
        seem_small(r);
        use_twin(context_for(r), true);
        solve_and_check(r, &p, (request){.jobz = 'V', .uplo = 'L'});
        use_twin(context_for(r), false);
    }
}

static void submit_job(rank *r, void *op) {
    submit(r->device, op);
}

/* Its columns are aligned, and end within 16 bytes. */
static view random_operand(bigeig_context *ctx, element type, int64_t rows, int64_t cols,
                           view *host) {
    const view padded = converted(type, random_matrix(type, round_up(rows, 4), cols));
    *host = converted(wide(type), view_rows(padded, 0, rows));
    return view_rows(to_device(ctx, padded), 0, rows);
}

static view result_of(bigeig_context *ctx, operation op, view before, bool bounded) {
    const view aligned = zeros(before.type, round_up(before.rows, 4), before.cols);
    for (int64_t j = 0; j < before.cols; j++)
        for (int64_t i = 0; i < before.rows; i++)
            put(aligned, i, j, get(before, i, j));
    const view on_card = to_device(ctx, aligned);
    op.product.c = view_rows(on_card, 0, before.rows);
    op.bounded = bounded;
    expect_success(ctx, run_job(ctx, submit_job, &op));
    from_device(ctx, aligned, on_card);
    expect(norm_one(view_below(aligned, before.rows)) == 0, "rows under the result were written");
    return converted(before.type, view_rows(aligned, 0, before.rows));
}

/* The result is ragged, and higher than one strip of tiles. The complex ones are cut in two. */
static void split_gemms(void) {
    enum { ROWS = 2203, COLS = 131, TERMS = 109 };
    bigeig_context *ctx = context_for(small_rig(1));
    seem_small(small_rig(1));
    for (int64_t nth = 0; nth < 6; nth++) {
        const scope one = begin_scope();
        const element type = nth % 2 ? ELEMENT_C : ELEMENT_S;
        const bool adjoint_a = nth / 2 == 1, adjoint_b = nth / 2 == 2;
        operation op = {OP_GEMM, .alpha = {-1, 0}, .beta = {!adjoint_a, 0},
                        .trans_a = "NC"[adjoint_a], .trans_b = "NC"[adjoint_b]};
        name_case("%c, %c%c", letter_of(type), op.trans_a, op.trans_b);
        const int64_t bytes = gemm_work_bytes(ELEMENT_S, ROWS, 256, 256);
        op.product.work = to_device(ctx, view_of_records(scoped_bytes(bytes), 1, bytes));
        view a, b;
        op.product.a =
            random_operand(ctx, type, adjoint_a ? TERMS : ROWS, adjoint_a ? ROWS : TERMS, &a);
        op.product.b =
            random_operand(ctx, type, adjoint_b ? COLS : TERMS, adjoint_b ? TERMS : COLS, &b);
        const view c = adjoint_a ? zeros(wide(type), ROWS, COLS) : random_matrix(type, ROWS, COLS),
                   before = adjoint_a ? nans(type, ROWS, COLS) : converted(type, c),
                   wanted = difference(c, times(op.trans_a, a, adjoint_b ? adjoint(b) : b)),
                   whole = result_of(ctx, op, before, false),
                   split = result_of(ctx, op, before, true);
        expect_within("error", norm_one(difference(split, wanted)),
                      2 * norm_one(difference(whole, wanted)));
        expect(same_bits(whole, split) != card_splits(), "the product was not split as asked");
        end_scope(one);
    }
}

/* As briefly as can be, for compute-sanitizer. */
static void small_split(void) {
    for (int64_t nth = 0; nth < 4; nth++) {
        const eigenproblem p = random_problem(nth % 2 ? ELEMENT_C : ELEMENT_S, 0, 261);
        const rig r = splitting(true, nth / 2 ? sampled_rig(1, p.a.rows) : small_rig(1));
        seem_small(r);
        solve_and_check(r, &p, (request){.jobz = 'V', .uplo = 'L'});
    }
}

typedef struct {
    double residual, orthogonality;
    double drift; /* the mean of |z|^2 - 1 */
} errors;

static errors errors_of(const eigenproblem *p, view values, view vectors) {
    const int64_t n = p->a.rows;
    const view z = converted(p->a.type, view_rows(vectors, 0, n)), gram = gram_error(z);
    double drift = 0;
    for (int64_t j = 0; j < n; j++)
        drift += creal(get(gram, j, j)) / (double)n;
    return (errors){norm_one(residual_of(p->a, z, values)), norm_one(gram), drift};
}

/* The bound of other tests would hardly notice if a low half were lost. */
static void beside_whole_products(const char *name, view a, int64_t nth) {
    const scope one = begin_scope();
    const element type = nth % 2 ? ELEMENT_C : ELEMENT_S;
    const eigenproblem p = known_problem(name, type, (known){.a = a});
    const rig r = nth / 2 ? sampled_rig(1, a.rows) : rig_for_order(1, a.rows);
    const request asked = {.jobz = 'V', .uplo = 'L'};
    seem_small(r);
    const lapack_answer theirs = solve_by_lapack(type, 0, 'V', 'L', p.a, p.b);
    const eigen_call whole = solve_and_keep(splitting(false, r), &p, asked),
                     split = solve_and_keep(splitting(true, r), &p, asked);
    const errors lapack = errors_of(&p, theirs.values, theirs.vectors),
                 usual = errors_of(&p, whole.now.w, whole.now.a),
                 got = errors_of(&p, split.now.w, split.now.a);
    expect_within("residual", got.residual, 2 * fmax(usual.residual, lapack.residual));
    expect_within("orthogonality", got.orthogonality,
                  2 * fmax(usual.orthogonality, lapack.orthogonality));
    /* A third of what truncation would take, if the waves did not make up for it. */
    expect_within("drift", fabs(got.drift), 0.015 * (double)a.rows * unit_roundoff(type));
    expect(same_results(&whole, &split) != card_splits(), "the products were not split as asked");
    end_scope(one);
}

static void split_accuracy(void) {
    enum { ORDER = 1000 };
    const view random = random_hermitian(ELEMENT_S, ORDER),
               repeated = zeros(ELEMENT_D, ORDER, ORDER), clusters = zeros(ELEMENT_D, ORDER, 1),
               factor = random_matrix(ELEMENT_D, 5, ORDER);
    for (int64_t j = 0; j < ORDER; j++) {
        put(clusters, j, 0, (double)(j % 3) + 1e-9 * (double)j);
        for (int64_t i = 0; i < ORDER; i++)
            put(repeated, i, j, i == j ? 1.03 : 5e-4);
    }
    const view clustered = rotated(diagonal_matrix(clusters).a),
               low_rank = times('C', factor, factor);
    for (int64_t nth = 0; nth < 4; nth++) {
        beside_whole_products("random", random, nth);
        beside_whole_products("repeated rows", repeated, nth);
        beside_whole_products("three clusters", clustered, nth);
        beside_whole_products("rank 5", low_rank, nth);
    }
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(split_kernels), TEST(split_gemms), TEST(small_split),
                                 TEST(split_accuracy)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
