#include "api/eigen.h"

#include "api/arguments.h"
#include "api/layouts.h"
#include "api/operands.h"
#include "api/planning.h"
#include "api/solving.h"
#include "api/stacks.h"

static void add_problem_terms(terms *t, const problem *p, char jobz, bool separate_z) {
    add_to_terms(t, "the precision", "sdcz"[p->job.type], 'c');
    add_to_terms(t, "itype, which is 0 for a standard problem", p->job.itype, 'i');
    add_to_terms(t, "fact", p->factored ? 'F' : p->keeps_b ? '0' : 'N', 'c');
    add_to_terms(t, "jobz", jobz, 'c');
    add_to_terms(t, "range", p->range, 'c');
    add_to_terms(t, "uplo", p->upper ? 'U' : 'L', 'c');
    add_to_terms(t, "n", p->job.n, 'i');
    add_real_to_terms(t, "vl", p->range == 'V' ? p->vl : 0);
    add_real_to_terms(t, "vu", p->range == 'V' ? p->vu : 0);
    add_to_terms(t, "il", p->range == 'I' ? p->il : 0, 'i');
    add_to_terms(t, "iu", p->range == 'I' ? p->iu : 0, 'i');
    add_to_terms(t, "max_columns", p->job.columns, 'i');
    add_to_terms(t, "whether lz is given", separate_z, 0);
}

static array check_argument(matrix_list *matrices, const eigen_arguments *g, char which,
                            int64_t cols, const void **first) {
    const struct {
        const char *name, *ld_name;
        given_matrix matrix;
        const bigeig_operand *operand;
    } all[] = {{"a", "lda", {g->a, g->lda, g->la}, g->source_a},
               {"b", "ldb", {g->b, g->ldb, g->lb}, g->source_b},
               {"z", "ldz", {g->z, g->ldz, g->lz}, g->sink}},
      *one = &all[place_of_matrix(which)];
    return g->by_operands ? check_operand(matrices->ctx, one->name, one->operand,
                                          which == 'z' ? OUTWARD : INWARD,
                                          view_of(NULL, g->type, g->n, cols, g->n), first)
                          : check_matrix(matrices, one->name, one->ld_name, one->matrix, g->type,
                                         g->n, cols, first);
}

static problem check_arguments(matrix_list *matrices, terms *t, const eigen_arguments *g) {
    failure *f = failure_of(matrices->ctx);
    problem p = {.job = {g->type, g->n, .itype = g->itype},
                 .vl = g->vl,
                 .vu = g->vu,
                 .il = g->il,
                 .iu = g->iu};
    if (matrices->ctx->cluster && !g->dealt && !g->by_operands)
        fail(f, BIGEIG_ERROR_ARGUMENT,
             "the context is from bigeig_mpi_create, so its solvers are those of bigeig_mpi.h, "
             "bigeig_solve and bigeig_solve_stack");
    if (g->source_b && !g->generalized)
        fail(f, BIGEIG_ERROR_ARGUMENT, "b is given, but itype is 0, which is a standard problem");
    check_options(f, g->generalized ? g->itype : 1, g->jobz, g->range, g->uplo);
    if (g->generalized) {
        const int fact =
            g->by_operands ? check_fact(f, g->source_b) : check_letter(f, "fact", g->fact, "NF");
        p.factored = fact == 'F';
        p.keeps_b = !fact;
    }
    const char jobz = capital(g->jobz);
    p.range = capital(g->range);
    p.upper = capital(g->uplo) == 'U';
    check_range(f, "n", g->n, 0, BIGEIG_MAX_ORDER);
    const void *a = NULL, *b = NULL, *z = NULL;
    p.a = p.vectors = check_argument(matrices, g, 'a', g->n, &a);
    if (g->generalized)
        p.b = check_argument(matrices, g, 'b', g->n, &b);
    check_bounds(f, p.range, g->n, g->vl, g->vu, g->il, g->iu);
    const int64_t most = p.range != 'I' ? g->n : failed(f) ? 0 : g->iu - g->il + 1;
    check_pointer(f, "found", g->found);
    p.values = check_array(f, "w", "n", g->w, real_element(g->type), most, 1, max64(most, 1));
    check_range(f, "max_columns", g->max_columns, 0, INT64_MAX);
    if (jobz == 'V')
        p.job.columns = g->max_columns ? min64(g->max_columns, most) : most;
    const bool separate_z =
        jobz == 'V' && (g->by_operands || (g->dealt ? g->lz != NULL : g->z != NULL));
    if (separate_z)
        p.vectors = check_argument(matrices, g, 'z', p.job.columns, &z);
    p.job.buffered = p.a.buffered || p.b.buffered || p.vectors.buffered;
    p.job.to_callback = separate_z && p.vectors.buffered;
    if (g->n > 0) {
        check_distinct(f, "b", b, "a", a);
        check_distinct(f, "b", b, "z", z);
    }
    if (most > 0) {
        check_distinct(f, "w", g->w, "a", a);
        check_distinct(f, "w", g->w, "b", b);
        check_distinct(f, "w", g->w, "z", z);
    }
    add_problem_terms(t, &p, jobz, separate_z);
    if (g->by_operands) {
        add_operand_terms(t, f, "a", g->source_a, g->n);
        if (g->generalized)
            add_operand_terms(t, f, "b", g->source_b, g->n);
        if (separate_z)
            add_operand_terms(t, f, "z", g->sink, 0);
    }
    return p;
}

static bigeig_status solve_and_end_call(bigeig_context *ctx, const eigen_arguments *given) {
    failure *f = failure_of(ctx);
    terms t = terms_of_call(given->stacked       ? CALL_SOLVE_STACK
                            : given->by_operands ? CALL_SOLVE_OPERANDS
                                                 : CALL_SOLVE);
    matrix_list matrices = {ctx, .dealt = given->dealt};
    const problem p = check_arguments(&matrices, &t, given);
    if (given->stacked) {
        const stack s = check_stack(f, &t, &p, given->stack, given->found);
        if (agree_on_matrices(&matrices, &t))
            solve_stack(ctx, &s);
        return end_call(ctx);
    }
    if (agree_on_matrices(&matrices, &t)) {
        plan_problem(ctx, &p, ctx->settings.prefs);
        solve_as_planned(ctx, &p);
    }
    if (!failed(f)) {
        *given->found = ctx->outcome.found;
        refuse_truncation(f, &p, ctx->outcome.found,
                          given->by_operands ? "columns" : "max_columns");
    }
    return end_call(ctx);
}

bigeig_status solve_eigenproblem(bigeig_context *ctx, const eigen_arguments *given) {
    const bigeig_status status = begin_call(ctx);
    return status ? status : solve_and_end_call(ctx, given);
}

/* `g` has all but what the job says. */
static bigeig_status solve_operands(bigeig_context *ctx, const bigeig_job *given,
                                    eigen_arguments g) {
    const bigeig_status status = begin_call(ctx);
    if (status)
        return status;
    const job j = check_job(failure_of(ctx), given, NULL);
    g.type = j.type;
    g.generalized = j.itype != 0;
    g.itype = j.itype;
    g.jobz = (char)(failed(failure_of(ctx)) ? 'N' : given->jobz);
    g.n = j.n;
    g.max_columns = j.columns;
    return solve_and_end_call(ctx, &g);
}

#define OPERANDS                                                                                   \
    .range = range, .uplo = uplo, .il = il, .iu = iu, .vl = vl, .vu = vu, .w = w, .found = found,  \
    .by_operands = true, .source_a = a, .source_b = b, .sink = z

bigeig_status bigeig_solve(bigeig_context *ctx, const bigeig_job *given, char range, char uplo,
                           const bigeig_operand *a, const bigeig_operand *b, double vl, double vu,
                           int64_t il, int64_t iu, int64_t *found, void *w,
                           const bigeig_operand *z) {
    return solve_operands(ctx, given, (eigen_arguments){OPERANDS});
}

bigeig_status bigeig_solve_stack(bigeig_context *ctx, const bigeig_job *given,
                                 const bigeig_stack *stack, char range, char uplo,
                                 const bigeig_operand *a, const bigeig_operand *b, double vl,
                                 double vu, int64_t il, int64_t iu, int64_t *found, void *w,
                                 const bigeig_operand *z) {
    return solve_operands(ctx, given, (eigen_arguments){OPERANDS, .stacked = true, .stack = stack});
}
