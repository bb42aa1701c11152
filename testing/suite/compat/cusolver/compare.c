/* Makes each call twice, through the linked drop-in and straight to the library behind it, and
 * compares the two. That library is cuSOLVER or its stand-in. Arguments name the cases to run. */
#include "errors.h"

#include "../expect.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* bigeig takes both orders. On a GPU they get different methods. It must work in a workspace of
 * ENOUGH_BYTES. */
#ifdef WITH_STAND_IN
#include "stand_in.h"
enum { ORDER = 41, LARGE_ORDER = 70, ENOUGH_BYTES = 32 << 20 };
#else
enum { ORDER = 523, LARGE_ORDER = 3001, ENOUGH_BYTES = 256 << 20 };
#endif

static const char solved[] = "solved by bigeig", passed_on[] = "left to cuSOLVER";

/* A capture that fails in cuSOLVER changes the status of its next call. So before a captured call,
 * a plain one clears that. */
static result run(void *library, const trial *t) {
    if (t->captured) {
        result plain = run_trial(real_cusolver(), &(trial){.job = t->job});
        free_result(&plain);
    }
    snprintf(current_case, sizeof current_case, "%s", describe(t->claimed ? t->claimed : &t->job));
    return run_trial(library, t);
}

static void show(const char *side, const result *r) {
    printf("  %s: status %d, graph %d, info %d %d %d, found %d, workspace %zu + %zu bytes%s\n%s",
           side, r->status, r->graph_status, r->info[0], r->info[1], r->info[2], r->found,
           r->sizes.on_device, r->sizes.on_host, r->used_workspace ? ", used" : "", r->log);
}

static double worst;

static bool is_accurate(const char *what, double error) {
    worst = fmax(worst, error);
    if (!(error <= TOLERANCE))
        printf("%s: %g n eps\n", what, error);
    return error <= TOLERANCE;
}

static void check_answer(const job *j, const result *ours, const result *theirs) {
    EXPECT(ours->found == theirs->found && ours->found > 0 && ours->found <= j->n);
    EXPECT(fills_range(j, ours));
    for (int k = 0; k < j->count && ours->found == theirs->found && ours->found <= j->n; k++) {
        EXPECT(ours->info[k] == 0 &&
               is_accurate("values and factor", difference(j, ours, theirs, k)));
        if (j->jobz == CUSOLVER_EIG_MODE_VECTOR)
            EXPECT(is_accurate("vectors", error_of_vectors(j, ours, k)));
    }
}

/* `fate` is what the log must say of each matrix, or of the call if it is passed on. */
static void compare(trial t, const char *fate) {
    const int before = failures;
    result theirs = run(real_cusolver(), &t), ours = run(RTLD_DEFAULT, &t);
    EXPECT(times_logged(&theirs, "left to") == 0);
    EXPECT(times_logged(&ours, fate) == (fate == solved ? t.job.count : 1));
    EXPECT(ours.status == theirs.status && ours.graph_status == theirs.graph_status);
    EXPECT(memcmp(ours.info, theirs.info, sizeof ours.info) == 0);
    EXPECT(ours.sizes.on_device <= theirs.sizes.on_device);
    if (fate == solved) {
        EXPECT(!ours.status && ours.kept_inside && spares_the_rest(&t.job, &ours));
        EXPECT(ours.used_workspace || ours.sizes.on_device < ENOUGH_BYTES);
    }
    if (t.bad_minor)
        EXPECT(ours.info[0] == t.job.n + t.bad_minor);
    else if (fate == solved || (t.captured && !ours.status && !ours.graph_status))
        check_answer(&t.job, &ours, &theirs);
    if (failures > before || t.captured || t.job.n == LARGE_ORDER) {
        printf("%s\n", current_case);
        show("cuSOLVER", &theirs);
        show("drop-in", &ours);
    }
    free_result(&ours);
    free_result(&theirs);
}

static void test_results(routine which) {
    static const cusolverEigRange_t ranges[] = {CUSOLVER_EIG_RANGE_ALL, CUSOLVER_EIG_RANGE_I,
                                                CUSOLVER_EIG_RANGE_V};
    for (int p = 0; p < 4; p++)
        for (int v = 0; v < 4; v++) {
            job j = job_of(which, "sdcz"[p], ORDER);
            j.jobz = v == p ? CUSOLVER_EIG_MODE_NOVECTOR : CUSOLVER_EIG_MODE_VECTOR;
            j.uplo = v % 2 ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
            j.range = ranges[v % 3];
            j.itype = (cusolverEigType_t)(1 + (v + p) % 3);
            compare((trial){j, .offset = v % 2 ? 16 : 0}, solved);
        }
}

static void test_stream(routine which) {
    compare((trial){job_of(which, 'd', ORDER), .side_stream = true}, solved);
}

/* With the workspace that either library asks for, and for a stack. */
static void test_large(routine which) {
    job j = job_of(which, 'd', LARGE_ORDER);
    j.count = which == X_BATCHED ? 2 : 1;
    if (which == X_EVD || which == X_BATCHED)
        compare((trial){j, .side_stream = true}, solved);
    if (which == GVDX)
        compare((trial){j, .asked = real_cusolver()}, solved);
}

/* cuSOLVER promises nothing here, so it is not asked. */
static void test_nan(routine which) {
    trial t = {job_of(which, "sdcz"[which % 4], ORDER), .nan_in = 1};
    if (which == X_BATCHED)
        t = (trial){job_of(which, 's', LARGE_ORDER), .nan_in = 2};
    t.job.count = which == X_BATCHED ? 3 : 1;
    const int before = failures;
    result r = run(RTLD_DEFAULT, &t);
    EXPECT(!r.status && times_logged(&r, "failed: ") == 1 && (!is_subset(&t.job) || !r.found));
    for (int k = 0; k < t.job.count; k++)
        EXPECT(k + 1 == t.nan_in
                   ? r.info[k] == 1 && values_are_nan(&t.job, &r, k)
                   : r.info[k] == 0 && is_accurate("vectors", error_of_vectors(&t.job, &r, k)));
    if (failures > before)
        show("drop-in", &r);
    free_result(&r);
}

static void test_indefinite(routine which) {
    for (int p = 0; p < 4; p++) {
        const job j = job_of(which, "sdcz"[p], ORDER);
        if (is_generalized(&j))
            compare((trial){j, .bad_minor = 1 + p * (ORDER - 1) / 3}, "bigeig found that B");
    }
}

/* False if the routine has no such argument. */
static bool spoil(job *j, int argument) {
    switch (argument) {
    case 0:
        return j->n = -1, true;
    case 1:
        return j->lda = j->n - 1, true;
    case 2:
        return j->jobz = (cusolverEigMode_t)7, true;
    case 3:
        return j->uplo = (cublasFillMode_t)7, true;
    case 4:
        return j->ldb = j->n - 1, is_generalized(j);
    case 5:
        return j->itype = (cusolverEigType_t)4, is_generalized(j);
    case 6:
        return j->range = (cusolverEigRange_t)7, is_subset(j);
    case 7:
        return j->range = CUSOLVER_EIG_RANGE_I, j->il = 0, is_subset(j);
    case 8:
        return j->range = CUSOLVER_EIG_RANGE_I, j->iu = j->n + 1, is_subset(j);
    case 9:
        return j->range = CUSOLVER_EIG_RANGE_V, j->vl = 1, is_subset(j);
    case 10:
        return j->count = -1, j->routine == X_BATCHED;
    default:
        return j->mixed_types = true, j->routine >= X_EVD;
    }
}

static void test_arguments(routine which) {
    cusolverDnHandle_t handle = NULL;
    EXPECT(!cusolverDnCreate(&handle));
    for (int argument = 0; argument < 12; argument++) {
        const job good = job_of(which, "sdcz"[(argument + (int)which) % 4], ORDER);
        job bad = good;
        sizes ours, theirs;
        if (!spoil(&bad, argument))
            continue;
        compare((trial){good, .claimed = &bad}, passed_on);
        EXPECT(query(RTLD_DEFAULT, handle, &bad, &ours) ==
               query(real_cusolver(), handle, &bad, &theirs));
        EXPECT(ours.on_device == theirs.on_device);
    }
    compare((trial){job_of(which, 'd', ORDER), .told_bytes = 8}, "its workspace is too small");
    cusolverDnDestroy(handle);
}

static void test_capture(routine which) {
    if (which == X_EVD || which == X_BATCHED)
        compare((trial){job_of(which, 'd', ORDER), .side_stream = true, .captured = true},
                "a graph is being captured");
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*test)(routine which);
    } cases[] = {{"results", test_results},       {"stream", test_stream},
                 {"large", test_large},           {"nan", test_nan},
                 {"indefinite", test_indefinite}, {"arguments", test_arguments},
                 {"capture", test_capture}};
    int gpus = 0, ran = 0;
    if (cudaGetDeviceCount(&gpus) || !gpus) {
        puts("skipped: no GPU");
        return 77;
    }
#ifdef WITH_STAND_IN
    stand_in.extra_bytes = ENOUGH_BYTES;
#endif
    setvbuf(stdout, NULL, _IOLBF, 0);
    setenv("BIGEIG_LOG", "1", true);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bool wanted = argc == 1;
        for (int arg = 1; arg < argc; arg++)
            wanted |= strcmp(argv[arg], cases[i].name) == 0;
        int routines = 0;
        worst = 0;
        for (routine which = 0; wanted && which < ROUTINES; which++)
            if (has_routine(real_cusolver(), which)) {
                cases[i].test(which);
                routines++;
            }
        if (wanted)
            printf("%s: %d routines, errors up to %.3f n eps, %d failures so far\n", cases[i].name,
                   routines, worst, failures);
        ran += routines;
    }
    return failures || !ran;
}
