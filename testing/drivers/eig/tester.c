#include "eig/tester.h"

#include "common/ranks.h"
#include "common/support.h"
#include "eig/model.h"
#include "eig/streamed.h"
#include "eig/verdict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double rounded(char precision, double value) {
    return is_single(precision) ? (double)(float)value : value;
}

/* The ending of the routine that MAGMA's tester of this name calls for --version. NULL if it takes
 * no notice of the flag. */
static const char *magma_routine(const options *o) {
    static const char *const standard[] = {"evd", "evdx", "evr", "evx"};
    static const char *const generalized[] = {"gvdx", "gvr", "gvx"};
    const char *ending = o->routine + 3;
    if (strcmp(ending, "gvd") == 0 || strstr(ending, "_2stage"))
        return NULL;
    bool is_standard = ending[0] == 'e';
    int versions = is_standard ? 4 : 3;
    if (o->version > versions)
        die("--version is %d, but this tester has versions 1 to %d", o->version, versions);
    return (is_standard ? standard : generalized)[o->version - 1];
}

/* Everything but the arrays. Indices are cut to the order, and keep at least one value. */
static eig_call describe_call(const options *o, int64_t n) {
    eig_call call = {.itype = strstr(o->routine, "gvd") ? o->itype : 0,
                     .subset = strchr(o->routine, 'x') || o->subset != SUBSET_ALL ||
                               (o->version > 1 && magma_routine(o)),
                     .align = o->align,
                     .grid = rank_grid(),
                     .jobz = o->jobz,
                     .range = 'A'};
    if (o->subset == SUBSET_VALUE) {
        call.range = 'V';
        call.vl = rounded(o->precision, o->lower);
        call.vu = rounded(o->precision, o->upper);
    } else if (o->subset != SUBSET_ALL) {
        bool fraction = o->subset == SUBSET_FRACTION;
        double first = fraction ? round(o->lower * (double)n) + 1 : o->lower;
        double last = fraction ? round(o->upper * (double)n) : o->upper;
        call.range = 'I';
        call.il = (int64_t)fmax(1, fmin(first, (double)n));
        call.iu = (int64_t)fmin(fmax(first, last), (double)n);
    }
    return call;
}

static void print_call(const options *o) {
    eig_call call = describe_call(o, 0);
    if (o->no_arrays)
        printf("%% bigeig_solve: precision = %c, ", o->precision);
    else
        printf("%% bigeig_%s%.6s%s: ", routine_prefix, o->routine, call.subset ? "x" : "");
    if (call.itype != 0)
        printf("itype = %d, ", call.itype);
    printf("jobz = %c, uplo = %c", o->jobz, o->uplo);
    if (o->subset != SUBSET_ALL) {
        static const char *const names[] = {
            [SUBSET_FRACTION] = "fraction", [SUBSET_INDEX] = "irange", [SUBSET_VALUE] = "vrange"};
        printf(", %s = %.9g,%.9g", names[o->subset], o->lower, o->upper);
    }
    putchar('\n');
    const char *asked = magma_routine(o);
    if (asked && !strchr(asked, 'd'))
        printf(
            "%% --version %d is MAGMA's %.3s%s. bigeig has no such algorithm, and uses its own.\n",
            o->version, o->routine, asked);
}

static bigeig_status plan_call(bench *b, const eig_call *call, int64_t n) {
    bigeig_job job = {.size = sizeof job,
                      .n = n,
                      .columns = call->range == 'I' ? call->iu - call->il + 1 : 0,
                      .precision = b->options->precision,
                      .jobz = call->jobz,
                      .itype = call->itype};
    bigeig_plan plan = {.size = sizeof plan};
    bigeig_status status = bigeig_plan_solve(b->ctx, &job, &plan);
    bench_show_devices(b, &plan);
    return status;
}

static void prepare_call(const problem *p, const eig_call *call) {
    (call->streamed ? streamed_start : problem_fill)(p, call);
}

static bigeig_status solve_untimed(bench *b, eig_solver solve, const problem *p, eig_call *call) {
    prepare_call(p, call);
    bigeig_status status = solve(b->ctx, call);
    bench_clear_progress(b);
    return status;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void ask_lapack(const problem *p, eig_call *call, references *known) {
    problem_fill(p, call);
    double start = wall_seconds();
    solve_with_lapack(call);
    known->lapack_seconds = wall_seconds() - start;
    known->lapack_spectrum = problem_read_values(p, call);
}

/* The first rank makes the whole matrices for itself. */
static void ask_lapack_on_first_rank(const problem *p, eig_call call, references *known) {
    if (rank_index() == 0) {
        call.grid = (grid){0};
        call_create_arrays(&call, call.a.precision, call.a.shape, p->n);
        ask_lapack(p, &call, known);
        call_destroy_arrays(&call);
    } else {
        known->lapack_spectrum = allocate(p->n, sizeof(double));
    }
    add_over_ranks(known->lapack_spectrum, p->n);
}

/* Uses the call's arrays as scratch. */
static bigeig_status find_references(bench *b, const problem *p, eig_call call, references *known) {
    const options *o = b->options;
    if (o->lapack || (o->check && o->jobz == 'N')) {
        if (is_dealt(call.grid))
            ask_lapack_on_first_rank(p, call, known);
        else
            ask_lapack(p, &call, known);
    }
    known->spectrum = p->itype == 0 ? recipe_eigenvalues(&o->matrix, p->n) : NULL;
    if (known->spectrum) {
        qsort(known->spectrum, (size_t)p->n, sizeof(double), ascending);
    } else if (call.range != 'A') {
        call.subset = false;
        call.jobz = 'N';
        bigeig_status status = solve_untimed(b, solve_with_bigeig, p, &call);
        if (status != BIGEIG_SUCCESS)
            return status;
        known->spectrum = problem_read_values(p, &call);
        known->spectrum_is_computed = true;
    }
    return BIGEIG_SUCCESS;
}

static bigeig_status solve_and_judge(bench *b, eig_solver solve, const problem *p, eig_call *call,
                                     const references *known) {
    double start = wall_seconds();
    prepare_call(p, call);
    if (is_dealt(call->grid))
        forget_peak_host_memory();
    wait_for_ranks();
    double filled = wall_seconds();
    bigeig_status status = solve(b->ctx, call);
    wait_for_ranks();
    double solved = wall_seconds();
    double added = bench_added_host_memory(b, array_bytes(&call->a) + array_bytes(&call->b));
    bench_clear_progress(b);
    if (status != BIGEIG_SUCCESS)
        return status;

    bigeig_plan plan = {.size = sizeof plan};
    status = bigeig_last_plan(b->ctx, &plan);
    if (status != BIGEIG_SUCCESS)
        return status;
    bench_show_devices(b, &plan);
    judge_result(b, p, call, known, solved - filled);
    if (is_dealt(call->grid))
        print_workers(&plan, added);
    if (b->options->model)
        compare_solve(&plan, solved - filled);
    if (b->options->verbose) {
        print_plan(&plan);
        print_stage_times(b->ctx);
        if (call->streamed)
            printf("%% timed, in the callbacks: source %.2f s, sink %.2f s\n",
                   call->streamed->source_seconds, call->streamed->sink_seconds);
        printf("%% untimed: fill %.2f s, check %.2f s\n", filled - start, wall_seconds() - solved);
        print_peak_host_memory();
    }
    return BIGEIG_SUCCESS;
}

static bigeig_status test_order(bench *b, eig_solver solve, int64_t n) {
    const options *o = b->options;
    eig_call call = describe_call(o, n);
    bigeig_status status = plan_call(b, &call, n);
    if (status != BIGEIG_SUCCESS)
        return status;

    streamed callbacks = {0};
    call.streamed = o->no_arrays ? &callbacks : NULL;
    call_create_arrays(&call, o->precision, o->uplo, n);
    problem p = problem_create(&o->matrix, o->precision, n, call.itype);
    references known = {0};
    status = find_references(b, &p, call, &known);
    if (status == BIGEIG_SUCCESS && o->warmup)
        status = solve_untimed(b, solve, &p, &call);
    for (int64_t i = 0; status == BIGEIG_SUCCESS && i < o->iterations; i++)
        status = solve_and_judge(b, solve, &p, &call, &known);

    free(known.spectrum);
    free(known.lapack_spectrum);
    streamed_destroy(&callbacks);
    problem_destroy(&p);
    call_destroy_arrays(&call);
    return status;
}

static void check_no_arrays(const options *o) {
    if (*routine_prefix)
        die("--no-arrays is not for the testers that run under MPI");
    if (o->check || o->lapack || o->align != 1)
        die("%s needs the whole matrix in an array, so it cannot go with --no-arrays",
            o->check    ? "-c"
            : o->lapack ? "-l"
                        : "--align");
}

int run_eig_tester(const char *routine, eig_solver solve, int argc, char **argv) {
    start_ranks();
    options o = options_parse(routine, argc, argv);
    if (o.no_arrays)
        check_no_arrays(&o);
    bench b;
    bench_open(&b, &o, eig_columns);
    if (o.model)
        compare_collectives(&b);
    print_call(&o);
    for (int64_t i = 0; i < o.sizes.count; i++) {
        bigeig_status status = test_order(&b, solve, o.sizes.at[i].n);
        if (status != BIGEIG_SUCCESS)
            report_refusal(&b, o.sizes.at[i].n, status);
    }
    options_free(&o);
    return bench_close(&b);
}
