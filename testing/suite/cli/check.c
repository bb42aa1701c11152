/* bigeig check, run in this process on a back end that counts operations and damages copies. */
#include "cli/command.h"
#include "cli/files.h"
#include "cli/matrix.h"
#include "cli/shell.h"
#include "cli/solver.h"
#include "team/team.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum { NO_FAULT, EVERY_COPY, LATER_COPIES, RESULTS, SMALL_DEVICE } fault;

static fault injected;
static const backend *inner;
static atomic_bool on_device[OP_COUNT][BIGEIG_MAX_DEVICES], in_type[OP_COUNT][ELEMENT_BYTE + 1];
static atomic_bool interpolated, one_vector, several_vectors, several_slabs;

/* No device holds more than one allocation at a time. */
static _Atomic(char *) starts[BIGEIG_MAX_DEVICES], ends[BIGEIG_MAX_DEVICES];

static void *allocate(device *d, memory_kind kind, int64_t bytes) {
    char *memory = inner->allocate(d, kind, bytes);
    if (kind == MEMORY_DEVICE && memory) {
        starts[d->index] = memory;
        ends[d->index] = memory + bytes;
    }
    return memory;
}

static void release(device *d, memory_kind kind, void *memory) {
    if (kind == MEMORY_DEVICE)
        starts[d->index] = ends[d->index] = NULL;
    inner->release(d, kind, memory);
}

static bool lies_on(int index, view v) {
    return (uintptr_t)v.data >= (uintptr_t)starts[index] &&
           (uintptr_t)v.data < (uintptr_t)ends[index];
}

/* Only those from device 1 to device 2. The records that solves pass on hold indices. */
static bool is_damaged(const device *d, const operation *op) {
    if (op->code != OP_COPY || !lies_on(1, op->move.from) || !lies_on(2, op->move.to))
        return false;
    return injected == EVERY_COPY || (injected == LATER_COPIES && d->stage != BIGEIG_STAGE_SETUP &&
                                      op->move.to.type != ELEMENT_BYTE);
}

static void run(device *d, stream s, const operation *op) {
    on_device[op->code][d->index] = true;
    for (int i = 0; i < OPERATION_VIEWS; i++)
        if (!view_empty(op->views[i]))
            in_type[op->code][op->views[i].type] = true;
    if (op->code == OP_DESCEND && op->shape.level.chunk)
        interpolated = true;
    if (op->code == OP_HERMITIAN_PRODUCT && d->stage == BIGEIG_STAGE_PRODUCT)
        *(op->hermitian.x.cols == 1 ? &one_vector : &several_vectors) = true;
    inner->run(d, s, op);
    if (is_damaged(d, op))
        inner->run(d, s, &(operation){OP_ZERO, .move = {.to = view_cols(op->move.to, 0, 1)}});
}

static int64_t free_bytes(device *d) {
    const int64_t bytes = inner->free_bytes(d);
    return injected != SMALL_DEVICE ? bytes : d->index == 1 ? 4096 : INT64_C(8) << 30;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(team_start) __real_team_start, __wrap_team_start;
__typeof__(call_solver) __real_call_solver, __wrap_call_solver;

void __wrap_team_start(team *t, const backend *kind, int count, const int *gpus, int log) {
    static backend table;
    if (!inner) {
        table = *(inner = kind);
        table.allocate = allocate;
        table.release = release;
        table.run = run;
        table.free_bytes = free_bytes;
    }
    __real_team_start(t, &table, count, gpus, log);
}

/* Spoils, in double precision, a different result of each kind of solve. */
bigeig_status __wrap_call_solver(bigeig_context *ctx, const bigeig_job *job, subset s, char uplo,
                                 void *a, void *b, void *w, int64_t *found) {
    const bigeig_status status = __real_call_solver(ctx, job, s, uplo, a, b, w, found);
    bigeig_plan plan = {.size = sizeof plan};
    bigeig_last_plan(ctx, &plan);
    several_slabs |= plan.rounds > 1;
    if (injected != RESULTS || job->precision != 'd')
        return status;
    if (job->jobz == 'N')
        ((double *)w)[5] += 1e-9;
    else if (s.range == 'I')
        ((double *)a)[5] += 1e-9;
    else if (job->itype == 1)
        ((double *)b)[5] += 1e-9;
    else if (job->itype == 2)
        ((double *)a)[5] = NAN;
    for (int64_t i = 0; job->itype == 3 && i < job->n; i++)
        ((double *)a)[i] *= 1 + 1e-9;
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int device_count(void) {
    return gpu_devices ? 4 : 3;
}

static const char *expect_ending(fault f, exit_status status, int argc, char **argv) {
    injected = f;
    setenv("BIGEIG_MAX_DEVICES", f == RESULTS ? "1" : "", 1);
    setenv("BIGEIG_DEVICES", gpu_devices ? "0,0,0,0" : "cpu:3", 1);
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO),
              file = open("report", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    dup2(file, STDOUT_FILENO);
    const exit_status got = run_command(argc, argv);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(file);
    const char *report = load_file("report").data;
    expect(got == status, "status %d:\n%s", (int)got, report);
    return report;
}

static const char *expect_check(fault f, exit_status status) {
    return expect_ending(f, status, 2, (char *[]){"bigeig", "check", NULL});
}

/* With `why` NULL, the row passes. */
static void expect_row(const char *report, const char *name, const char *why) {
    name_case("%s", name);
    const char *row = strstr(report, scoped_text("\n%s  ", name));
    if (!row) {
        expect(false, "there is no such row");
        return;
    }
    const char *end = strchr(row + 1, '\n');
    const bool failed = strstr(scoped_text("%.*s", (int)(end - row), row), "FAIL");
    if (expect(failed == (why != NULL), "%s", report) && why)
        expect_text(scoped_text("%.*s", (int)strcspn(end + 1, "\n"), end + 1), why);
}

static void reaches_everything(void) {
    const char *report = expect_check(NO_FAULT, EXIT_DONE);
    expect_text(report, scoped_text("bigeig %s on Linux", bigeig_version()));
    expect_text(report, scoped_text("passed: %d checks on %d ",
                                    69 + device_count() * (device_count() - 1), device_count()));
    for (opcode code = 0; code < OP_COUNT; code++) {
        name_case("%s", operation_name(code));
        const bool first_only = code == OP_DIAGONALIZE || code == OP_TRIDIAGONALIZE ||
                                code == OP_SOLVE_MERGES || code >= OP_PREPARE_BATCH;
        const bool untyped =
            code == OP_SOLVE_MERGES || code == OP_MERGE_COLUMNS || code == OP_DESCEND;
        for (int i = 0; i < (first_only ? 1 : device_count()); i++)
            expect(on_device[code][i], "not on device %d", i);
        for (element type = ELEMENT_S; type <= ELEMENT_Z && !untyped; type++)
            expect(in_type[code][type] || (code == OP_FORM_BUNDLES && is_single(type)),
                   "not in precision %c", "sdcz"[type]);
    }
    EXPECT(interpolated && one_vector && several_vectors && several_slabs);
}

/* The library goes round the link, so the solves are right. */
static void a_broken_link(void) {
    const char *report = expect_check(EVERY_COPY, EXIT_FAILED);
    expect_row(report, "from 0", NULL);
    expect_row(report, "from 1", "from device 1 to device 2 delivered wrong data");
    expect_text(report, "FAILED: 1 of ");
}

static void a_link_that_breaks_later(void) {
    setenv("BIGEIG_PROBE", "0", 1);
    const char *report = expect_check(LATER_COPIES, EXIT_FAILED);
    unsetenv("BIGEIG_PROBE");
    expect_row(report, "from 1", NULL);
    expect_row(report, "two-stage", "the error of");
    expect_row(report, "direct", NULL);
    expect_row(report, "its adjoint times 11", "the error of the product");
    expect_row(report, "Hermitian times 1 vector", "the error of the product");
}

static void wrong_results(void) {
    const char *report = expect_check(RESULTS, EXIT_FAILED);
    expect_row(report, "values only, upper", "the eigenvalues");
    expect_row(report, "a subset", "the residual");
    expect_row(report, "generalized 1", "B's factor");
    expect_row(report, "generalized 2, upper", "nan");
    expect_row(report, "generalized 3", "the orthogonality");
    expect_text(report, "FAILED: 5 of ");
}

static void a_device_that_is_passed_over(void) {
    const char *report = expect_check(SMALL_DEVICE, EXIT_FAILED);
    expect_row(report, "two-stage", "of the devices had the memory");
    expect_row(report, "general times 1 vector", "of the devices had the memory");
    setenv("BIGEIG_METHOD", "two-stage", 1);
    report =
        expect_ending(SMALL_DEVICE, EXIT_DONE, 4, (char *[]){"bigeig", "plan", "-n", "2000", NULL});
    unsetenv("BIGEIG_METHOD");
    expect_text(report, gpu_devices ? "on 3 devices (0, 2, 3)\n" : "on 2 devices (0, 2)\n");
}

static void one_device(void) {
    const ending e =
        shell(gpu_devices ? "BIGEIG_DEVICES=0 bigeig check" : "BIGEIG_DEVICES=cpu bigeig check");
    expect(e.status == 0 && !*e.err, "status %d: %s%s", e.status, e.out, e.err);
    expect_text(e.out, "passed: 69 checks on 1 ");
    expect_refusal("BIGEIG_DEVICES=gpu bigeig check", 2, "BIGEIG_DEVICES is \"gpu\"");
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(reaches_everything),           TEST(a_broken_link),
                                 TEST(a_link_that_breaks_later),     TEST(wrong_results),
                                 TEST(a_device_that_is_passed_over), TEST(one_device)};
    return run_in_scratch(argc, argv, tests, COUNT(tests));
}
