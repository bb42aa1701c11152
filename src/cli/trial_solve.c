#include "cli/trial_solve.h"

#include "cli/solver.h"

#include <string.h>

/* Evenly spread, but a few come twice, so that the tree has something to deflate. In the trial of
 * samples the lowest quarter are equal, so that their vectors are redone. */
static double eigenvalue(const trial *t, int64_t index, int64_t n) {
    const int64_t place = t->sampled && index < n / 4 ? 0 : index - (index % 32 == 31);
    return (double)(2 * place) / (double)n - 1;
}

typedef struct {
    known a, b, metric; /* Z^H metric Z = I */
} pencil;

static void make_pencil(const trial *t, const dense *like, pencil *p) {
    static double of_a[MAX_KNOWN_ORDER], of_b[MAX_KNOWN_ORDER], of_metric[MAX_KNOWN_ORDER];
    const int64_t n = like->n;
    for (int64_t i = 0; i < n; i++) { /* in random order, which spreads the entries evenly */
        const int64_t other = (int64_t)(noise(i) * (double)(i + 1));
        of_a[i] = of_a[other];
        of_a[other] = eigenvalue(t, i, n);
    }
    for (int64_t i = 0; i < n; i++) {
        of_b[i] = 0.5 + noise(n + i);
        of_metric[i] = t->itype == 3 ? 1 / of_b[i] : of_b[i];
        if (t->itype)
            of_a[i] *= t->itype == 1 ? of_b[i] : 1 / of_b[i];
    }
    make_known(&p->a, n, t->rising ? of_b : of_a, like->type.is_complex, t->rising);
    if (t->itype) {
        make_known(&p->b, n, of_b, like->type.is_complex, false);
        make_known(&p->metric, n, of_metric, like->type.is_complex, false);
    }
}

/* y = M x or M^H x, where M is the first `cols` columns of the matrix, or of its triangle. */
static void multiply(const dense *m, char shape, int64_t cols, bool adjoint, const scalar *x,
                     scalar *y) {
    memset(y, 0, (size_t)m->n * sizeof *y);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = shape == 'L' ? j : 0; i < (shape == 'U' ? j + 1 : m->n); i++)
            if (adjoint)
                y[j] += conj(get_scalar(m, i, j)) * x[i];
            else
                y[i] += get_scalar(m, i, j) * x[j];
}

static void judge_eigenvectors(const trial *t, const bench *on, const pencil *p, int64_t found,
                               const scalar *values, const scalar *x) {
    static scalar left[MAX_KNOWN_ORDER], right[MAX_KNOWN_ORDER], combined[MAX_KNOWN_ORDER];
    for (int64_t j = 0; j < found; j++)
        left[j] = values[j] * x[j];
    multiply(&on->a, 'G', found, false, left, right);
    multiply(&on->a, 'G', found, false, x, combined);
    memcpy(left, combined, sizeof left);
    if (t->itype == 2)
        apply_known(&p->b, left);
    apply_known(&p->a, left);
    if (t->itype == 1 || t->itype == 3)
        apply_known(&p->b, t->itype == 1 ? right : left);
    judge_vectors(on, "the residual", on->a.n, left, right);

    if (t->itype)
        apply_known(&p->metric, combined);
    multiply(&on->a, 'G', found, true, combined, left);
    judge_vectors(on, "the orthogonality", found, left, x);
}

static void judge_factor(const trial *t, const bench *on, const known *b, const scalar *x) {
    static scalar got[MAX_KNOWN_ORDER], right[MAX_KNOWN_ORDER];
    multiply(&on->b, t->shape, b->n, t->shape == 'L', x, right);
    multiply(&on->b, t->shape, b->n, t->shape == 'U', right, got);
    memcpy(right, x, (size_t)b->n * sizeof *x);
    apply_known(b, right);
    judge_vectors(on, "B's factor", b->n, got, right);
}

/* The library solves again by another method if its probe refuses cuSOLVER's answer, and by
 * the exact route where rebuilt vectors are wrong. */
static bool ran_as_asked(const trial *t, const bench *on) {
    bigeig_plan plan = {.size = sizeof plan};
    bigeig_last_plan(on->ctx, &plan);
    if (t->sampled && !plan.interior)
        return note_fault(on->verdict, "the device had no memory for samples");
    if (t->sampled && bigeig_last_rebuilt(on->ctx) < on->a.n / 2)
        return note_fault(on->verdict, "most vectors failed their check, and were redone");
    return plan.method == t->method ? judge_plan(on, &plan)
                                    : note_fault(on->verdict, "the %s method had to take over",
                                                 bigeig_method_name(plan.method));
}

static void *second_copy(const dense *m) {
    const size_t bytes = (size_t)(m->n * m->n) * entry_bytes(m->type);
    return memcpy((char *)m->data + bytes, m->data, bytes);
}

/* A stack of two copies of the pencil. The arrays have room for a larger order. */
static bigeig_status solve_in_stack(const bench *on, bigeig_job job, char uplo, void *w,
                                    int64_t *found) {
    const int64_t n = job.n;
    const bigeig_operand a = {sizeof a, second_copy(&on->a), .ld = n},
                         b = {sizeof b, second_copy(&on->b), .ld = n, .fact = 'N'};
    const bigeig_stack stack = {sizeof stack, 2, -n * n, -n * n, n, -n * n};
    int64_t each[2];
    job.size = sizeof job;
    const bigeig_status status =
        bigeig_solve_stack(on->ctx, &job, &stack, 'A', uplo, &a, &b, 0, 0, 0, 0, each, w, &a);
    *found = each[1];
    return status;
}

void try_solve(const trial *t, const bench *on) {
    static pencil p;
    static double w[MAX_KNOWN_ORDER];
    static scalar values[MAX_KNOWN_ORDER], right[MAX_KNOWN_ORDER], x[MAX_KNOWN_ORDER];
    const int64_t n = on->a.n;
    const subset s = t->subset ? (subset){'I', .first = n / 4, .last = n / 3}
                               : (subset){'A', .first = 1, .last = n};
    const bigeig_job job = {.n = n,
                            .precision = type_letter(on->a.type),
                            .jobz = t->values_only ? 'N' : 'V',
                            .itype = t->itype};
    make_pencil(t, &on->a, &p);
    write_known(&p.a, t->shape, &on->a);
    if (t->itype)
        write_known(&p.b, t->shape, &on->b);
    memset(w, 0, sizeof w);
    int64_t found = 0;
    if (!judge_call(on, t->stacked ? solve_in_stack(on, job, t->shape, w, &found)
                                   : call_solver(on->ctx, &job, s, t->shape, on->a.data, on->b.data,
                                                 w, &found)) ||
        !ran_as_asked(t, on))
        return;
    if (found != s.last - s.first + 1) {
        note_fault(on->verdict, "the count of eigenvalues is wrong");
        return;
    }
    for (int64_t i = 0; i < n; i++) {
        values[i] = get_part(w, on->a.type.single, i);
        right[i] = eigenvalue(t, s.first - 1 + i, n);
        x[i] = random_unit(2 * n + i, on->a.type.is_complex);
    }
    if (!t->rising)
        judge_vectors(on, "the eigenvalues", found, values, right);
    if (!t->values_only)
        judge_eigenvectors(t, on, &p, found, values, x);
    if (t->itype)
        judge_factor(t, on, &p.b, x);
}
