/* Who takes which call, with the drop-in preloaded. This is a module, and it alone links the
 * stand-in, as PyTorch's does cuSOLVER. */
#include "errors.h"
#include "stand_in.h"

#include "../expect.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MODEST_BYTES = 256 << 20 };

static job without_vectors(job j) {
    j.jobz = CUSOLVER_EIG_MODE_NOVECTOR;
    return j;
}

static job stack_of(int count, int n) {
    job j = job_of(X_BATCHED, 'd', n);
    j.count = count;
    return j;
}

/* The log has one line for the call. `solves` reach the stand-in, with those that it makes itself.
 */
static result run(trial t, const char *line, int solves) {
    snprintf(current_case, sizeof current_case, "%s", describe(&t.job));
    stand_in.solves = 0;
    const result r = run_trial(RTLD_DEFAULT, &t);
    const int before = failures;
    EXPECT(times_logged(&r, line) == 1 && times_logged(&r, "bigeig: cusolverDn") == 1);
    EXPECT(stand_in.solves == solves);
    if (failures > before)
        printf("%s", r.log);
    return r;
}

static void expect_passed_on(trial t, const char *why) {
    result r = run(t, why, t.job.routine == X_BATCHED ? 1 + t.job.count : 1);
    EXPECT(!r.status && times_logged(&r, "left to cuSOLVER") == 1 && !r.used_workspace);
    EXPECT(memcmp(r.a, r.given_a, (size_t)t.job.n * (size_t)t.job.lda * entry_bytes(&t.job)) == 0);
    free_result(&r);
}

static void expect_solved(trial t, bool in_workspace) {
    result r = run(t, "solved by bigeig", 0);
    EXPECT(!r.status && !r.info[0] && r.kept_inside && r.used_workspace == in_workspace);
    EXPECT(t.job.jobz == CUSOLVER_EIG_MODE_NOVECTOR ||
           error_of_vectors(&t.job, &r, 0) <= TOLERANCE);
    free_result(&r);
}

static void expect_failure(trial t, int status) {
    result r = run(t, "failed: ", 0);
    EXPECT(r.status == status && r.info[0] == 1 && values_are_nan(&t.job, &r, 0));
    free_result(&r);
}

/* The bytes that the drop-in's query answers, or 0 if that is the stand-in's own answer. */
static size_t own_answer(job j) {
    snprintf(current_case, sizeof current_case, "%s", describe(&j));
    cusolverDnHandle_t handle = NULL;
    sizes ours, theirs;
    cusolverDnCreate(&handle);
    EXPECT(!query(RTLD_DEFAULT, handle, &j, &ours));
    EXPECT(!query(real_cusolver(), handle, &j, &theirs));
    EXPECT(ours.on_host == theirs.on_host);
    cusolverDnDestroy(handle);
    return ours.on_device == theirs.on_device ? 0 : ours.on_device;
}

static void test_orders(void) {
    expect_passed_on((trial){.job = job_of(X_EVD, 's', 511)}, "it is small");
    expect_passed_on((trial){.job = without_vectors(job_of(EVD, 's', 511))}, "it is small");
    expect_passed_on((trial){.job = job_of(GVD, 's', 511)}, "it is small");
    expect_passed_on((trial){.job = stack_of(2, 512)}, "it is a stack of small matrices");
    EXPECT(!own_answer(job_of(X_EVD, 'd', 2000)));
    EXPECT(!dlopen(BIGEIG_SONAME, RTLD_LAZY | RTLD_NOLOAD));
    expect_solved((trial){.job = job_of(X_EVD, 's', 512)}, true);
    expect_solved((trial){.job = without_vectors(job_of(EVD, 's', 512))}, true);
    expect_solved((trial){.job = stack_of(1, 512)}, true);
    EXPECT(dlopen(BIGEIG_SONAME, RTLD_LAZY | RTLD_NOLOAD));
}

static void test_queries(void) {
    EXPECT(!own_answer(stack_of(8, 2047)) && own_answer(stack_of(8, 2048)) == MODEST_BYTES);
    EXPECT(!own_answer(stack_of(9, 4095)) && own_answer(stack_of(9, 4096)) > 0);
    const size_t matrix = sizeof(double) * 50000 * 50000,
                 bytes = own_answer(job_of(X_EVD, 'd', 50000));
    EXPECT(bytes > matrix / 2 && bytes < matrix);
    EXPECT(own_answer(job_of(X_EVDX, 'd', 50000)) == bytes &&
           own_answer(stack_of(1, 50000)) == bytes);
    for (int n = 24000; n <= 40000; n += 8000) /* the stand-in's length is negative, 0, and wraps */
        EXPECT(own_answer(job_of(EVD, 'd', n)) == own_answer(job_of(X_EVD, 'd', n)));
    EXPECT(own_answer(job_of(EVD, 'd', 100000)) == MODEST_BYTES);
}

/* Each is an obstacle to bigeig. */
static void short_of_memory(bool on) {
    setenv("BIGEIG_DEVICE_MEMORY", on ? "1000" : "", true);
}
static void with_bad_setting(bool on) {
    setenv("BIGEIG_BAND", on ? "wide" : "", true);
}
static void without_gpu(bool on) {
    stand_in.gpu = on ? 0 : -1;
}
static void in_own_context(bool on) {
    stand_in.own_context = on;
}

static void test_obstacles(void) {
    static const struct {
        void (*set)(bool on);
        int status;
    } obstacles[] = {{short_of_memory, CUSOLVER_STATUS_ALLOC_FAILED},
                     {with_bad_setting, CUSOLVER_STATUS_EXECUTION_FAILED},
                     {without_gpu, CUSOLVER_STATUS_EXECUTION_FAILED},
                     {in_own_context, CUSOLVER_STATUS_EXECUTION_FAILED}};
    const job j = job_of(X_EVD, 'd', 512);
    stand_in.extra_bytes = 1 << 30;
    for (size_t i = 0; i < sizeof obstacles / sizeof *obstacles; i++) {
        obstacles[i].set(true);
        EXPECT(!own_answer(j));
        expect_passed_on((trial){.job = j}, "left to cuSOLVER");
        expect_failure((trial){j, .told_bytes = MODEST_BYTES}, obstacles[i].status);
        obstacles[i].set(false);
    }
    expect_failure((trial){j, .side_stream = true, .captured = true},
                   CUSOLVER_STATUS_EXECUTION_FAILED);
}

static void test_workspaces(void) {
    const job j = job_of(EVD, 'd', 512);
    stand_in.extra_bytes = 1 << 30;
    EXPECT(own_answer(j) == MODEST_BYTES);
    expect_solved((trial){.job = j}, true);
    expect_solved((trial){j, .asked = real_cusolver()}, true);
    expect_solved((trial){job_of(EVD, 'd', 40), .told_bytes = MODEST_BYTES}, true);
    stand_in.extra_bytes = 8192 - INT64_C(4) * 8 * 512 * 512; /* too little for bigeig */
    expect_solved((trial){.job = j}, false);
}

int run_tests(void) {
    stand_in.idle = true;
    test_orders();
    test_queries();
    test_obstacles();
    test_workspaces();
    return failures > 0;
}
