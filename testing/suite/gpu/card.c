/* The library as a guest on a real card. These tests read its free memory, so nothing else may be
 * using it. */
#include "../../../cuda/driver.h"
#include "support/eigen.h"

#include <cuda_runtime_api.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const request with_vectors = {.jobz = 'V', .uplo = 'L'};

static void require(cudaError_t error) {
    if (error != cudaSuccess)
        give_up(cudaGetErrorString(error));
}

static int64_t free_on_card(void) {
    size_t free_bytes = 0, total = 0;
    require(cudaMemGetInfo(&free_bytes, &total));
    return (int64_t)free_bytes;
}

static int64_t used_on_host(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static void pooled_memory_is_told_apart(void) {
    char *plain = NULL, *managed = NULL, *pooled = NULL;
    require(cudaMalloc((void **)&plain, 64));
    require(cudaMallocManaged((void **)&managed, 64, cudaMemAttachGlobal));
    require(cudaMallocAsync((void **)&pooled, 64, NULL));
    EXPECT(is_pooled(pooled + 8) && card_of_address(pooled + 8) == 0);
    EXPECT(!is_pooled(plain + 8) && !is_pooled(managed) && !is_pooled(&plain));
    require(cudaFreeAsync(pooled, NULL));
    require(cudaFree(managed));
    require(cudaFree(plain));
}

static void leaves_the_card_as_it_was(void) {
    static const enum cudaLimit kinds[] = {cudaLimitStackSize, cudaLimitMallocHeapSize,
                                           cudaLimitPrintfFifoSize};
    size_t before[COUNT(kinds)], after = 0;
    for (int64_t i = 0; i < COUNT(kinds); i++)
        require(cudaDeviceGetLimit(&before[i], kinds[i]));
    const int64_t at_start = free_on_card();
    int64_t free_after[2];
    for (int round = 0; round < 2; round++) { /* the first loads the kernels, which stay */
        for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
            const eigenproblem p = random_problem(type, 1, 300);
            solve_and_check(small_rig(1), &p, with_vectors);
            solve_and_check(direct_rig(), &p, with_vectors);
            solve_and_check(one_stage_rig(), &p, with_vectors);
        }
        close_contexts();
        free_after[round] = free_on_card();
    }
    expect_equal("free bytes after a second context", free_after[1], free_after[0]);
    expect_within("bytes taken by kernels", (double)(at_start - free_after[0]),
                  (double)GPU_RESERVE_BYTES);
    for (int64_t i = 0; i < COUNT(kinds); i++) {
        require(cudaDeviceGetLimit(&after, kinds[i]));
        expect_equal("a device limit", (int64_t)after, (int64_t)before[i]);
    }
}

/* A large allocation makes each device give up the small block that it keeps. */
static int64_t free_without_kept_blocks(void) {
    for (const int64_t *devices = device_counts(); *devices > 0; devices++) {
        bigeig_context *ctx = context_for((rig){.devices = *devices});
        bigeig_matrix *large = NULL;
        expect_success(ctx, bigeig_dmatrix_create(ctx, &large, 'G', 20000, 20000, NULL, 20000));
        bigeig_matrix_destroy(large);
    }
    return free_on_card();
}

static void keeps_one_small_block(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 400), q = random_problem(ELEMENT_D, 0, 20);
    solve_and_check(direct_rig(), &q, with_vectors); /* kernels load here */
    solve_and_check(direct_rig(), &p, with_vectors);
    const int64_t at_start = free_without_kept_blocks();
    bigeig_plan plan = {.size = sizeof plan};
    for (int nth = 0; nth < 4; nth++) {
        solve_and_check(direct_rig(), nth == 2 ? &q : &p, with_vectors);
        bigeig_last_plan(context_for(direct_rig()), &plan);
        const int64_t kept = at_start - free_on_card(), planned = (int64_t)plan.device[0].bytes,
                      page = 2 << 20;
        EXPECT(kept >= planned && kept < planned + page);
        expect_within("memory that a plan overlooks",
                      (double)(at_start - GPU_RESERVE_BYTES - (int64_t)plan.available[0]),
                      (double)page);
    }
    expect_equal("free bytes after a large job", free_without_kept_blocks(), at_start);
}

static void *fill_card_but(int64_t bytes) {
    void *ballast = NULL;
    require(cudaMalloc(&ballast, (size_t)(free_without_kept_blocks() - GPU_RESERVE_BYTES - bytes)));
    return ballast;
}

static void free_ballast(void *ballast) {
    require(cudaFree(ballast));
}

static void card_partly_filled(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 1500);
    const rig r = {.devices = 1, .prefs = {.method = BIGEIG_METHOD_TWO_STAGE, .block = GPU_TILE}};
    bigeig_context *ctx = context_for(r);
    bigeig_plan roomy = {.size = sizeof roomy}, tight = roomy;
    solve_and_check(r, &p, with_vectors);
    bigeig_last_plan(ctx, &roomy);

    void *ballast = fill_card_but((int64_t)(roomy.least_device_bytes + roomy.device[0].bytes) / 2);
    solve_and_check(r, &p, with_vectors);
    bigeig_last_plan(ctx, &tight);
    EXPECT(tight.rounds > roomy.rounds);
    require(cudaFree(ballast));

    ballast = fill_card_but((int64_t)roomy.least_device_bytes / 2);
    eigen_call c = prepare_call(&p, with_vectors);
    expect_status(ctx, make_call(context_for(r), &c), BIGEIG_ERROR_DEVICE_MEMORY, "needs");
    expect_untouched(ctx, &c);
    bigeig_set_reclaim(ctx, free_ballast, ballast);
    solve_and_check(r, &p, with_vectors);
    bigeig_set_reclaim(ctx, NULL, NULL);
}

static void pause_stream(void *unused) {
    (void)unused;
    usleep(200000);
}

static atomic_bool held_too_long, released;

static void hold_stream(void *unused) {
    (void)unused;
    for (int i = 0; i < 10000 && !released; i++)
        usleep(1000);
    held_too_long = !released;
}

/* The matrix reaches its array on a stream of the caller's, well after the call has begun. */
static void solve_late_matrix(bool named) {
    enum { ORDER = 200 };
    const eigenproblem p = random_problem(ELEMENT_D, 0, ORDER);
    bigeig_context *ctx = context_for(small_rig(1));
    const view early = to_device(ctx, p.a), late = to_device(ctx, nans(ELEMENT_D, ORDER, ORDER)),
               w = zeros(ELEMENT_D, ORDER, 1);
    cudaStream_t theirs = NULL, other = NULL;
    require(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    require(cudaStreamCreateWithFlags(&theirs, cudaStreamNonBlocking));
    bigeig_set_stream(ctx, named ? theirs : NULL);
    require(cudaLaunchHostFunc(theirs, pause_stream, NULL));
    require(cudaMemcpyAsync(late.data, early.data, (size_t)view_bytes(early),
                            cudaMemcpyDeviceToDevice, theirs));
    if (named) {
        cudaEvent_t copied = NULL; /* CUDA runs host functions one at a time, so they are ordered */
        require(cudaEventCreate(&copied));
        require(cudaEventRecord(copied, theirs));
        require(cudaStreamWaitEvent(other, copied, 0));
        require(cudaLaunchHostFunc(other, hold_stream, NULL));
        require(cudaEventDestroy(copied));
    }
    if (expect_success(ctx, bigeig_dsyevd(ctx, 'N', 'L', ORDER, (double *)late.data, late.ld,
                                          (double *)w.data)))
        expect_values(p.accuracy, w, p.values, norm_max(p.values));
    released = named;
    bigeig_set_stream(ctx, NULL);
    require(cudaDeviceSynchronize());
    EXPECT(!held_too_long);
    require(cudaStreamDestroy(theirs));
    require(cudaStreamDestroy(other));
}

/* The first solve also loads the kernels and allocates, which wait for the whole card. */
static void waits_for_the_callers_stream(void) {
    solve_late_matrix(false);
    solve_late_matrix(true);
}

/* Every seventh is refused for memory, and every eleventh fails on a NaN after it has allocated. */
static void mixed_solve(const eigenproblem *p, int64_t nth) {
    const scope one = begin_scope();
    rig r = nth % 3 ? small_rig(nth % 5 ? 1 : 4) : nth % 4 ? one_stage_rig() : direct_rig();
    r.memory = nth % 7 ? 0 : 1000;
    bigeig_context *ctx = context_for(r);
    eigen_call c =
        prepare_call(p, (request){.jobz = nth % 2 ? 'V' : 'N', .uplo = uplo_at(nth / 3)});
    name_call(&c, r);
    if (nth % 11 == 0)
        put(c.now.a, 0, 0, NAN);
    const bigeig_status status = make_call(ctx, &c);
    if (r.memory || nth % 11 == 0)
        expect_status(ctx, status, r.memory ? BIGEIG_ERROR_DEVICE_MEMORY : BIGEIG_ERROR_NOT_FINITE,
                      NULL);
    else
        expect_answer(ctx, &c, status);
    end_scope(one);
}

static void memory_stays_level(void) {
    enum { PROBLEMS = 13, WARM_UP = 6 * PROBLEMS * 5, SOLVES = 2000 };
    eigenproblem problems[PROBLEMS];
    for (int64_t i = 0; i < PROBLEMS; i++)
        problems[i] = random_problem(type_at(i), i % 3 ? 0 : 1 + (int)(i / 3 % 3), 3 + 17 * i);
    int64_t on_card = 0, on_host = 0;
    for (int64_t nth = 0; nth < WARM_UP + SOLVES; nth++) {
        if (nth == WARM_UP) {
            on_card = free_without_kept_blocks();
            on_host = used_on_host();
        }
        mixed_solve(&problems[nth % PROBLEMS], nth);
    }
    const int64_t card_growth = on_card - free_without_kept_blocks(),
                  host_growth = used_on_host() - on_host;
    printf("over %d solves, the card lost %ld bytes and the heap grew by %ld\n", SOLVES,
           card_growth, host_growth);
    name_case("after the last solve");
    expect_equal("bytes lost on the card", card_growth, 0);
    /* CUDA's own pools move by a few pages. The smallest allocation of a solve would add more. */
    expect_within("growth of the heap", (double)host_growth, 256.0 * SOLVES);
}

/* The old context must neither be used nor crash when it is destroyed, whether or not the program
 * has started the card again. */
static void card_reset_by_the_program(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 200);
    for (int restarted = 0; restarted < 2; restarted++) {
        solve_and_check(small_rig(4), &p, with_vectors);
        require(cudaDeviceReset());
        if (restarted)
            require(cudaFree(NULL));
        bigeig_context *ctx = context_for(small_rig(4));
        eigen_call c = prepare_call(&p, with_vectors);
        expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_DEVICE_LOST, "has reset GPU 0");
        expect_untouched(ctx, &c);
        close_contexts();
    }
}

static void run_astray(device *d, stream s, const operation *op) {
    operation changed = *op;
    if (op->code == OP_CHASE)
        changed.chase.band.data = NULL;
    cuda_backend.run(d, s, &changed);
}

/* Must come last: nothing works in this process afterwards. */
static void poisoned_context(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 200);
    bigeig_context *ctx = context_for(small_rig(4));
    static backend astray;
    astray = cuda_backend;
    astray.run = run_astray;
    ctx->team.devices->backend = &astray;
    eigen_call c = prepare_call(&p, with_vectors);
    expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_DEVICE_LOST, "restart the process");
    expect_text(bigeig_last_error(ctx), "CUDA error 700");
    EXPECT(!strstr(bigeig_last_error(ctx), "predates"));
    expect_untouched(ctx, &c);
    expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_DEVICE_LOST, "predates this call");
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(leaves_the_card_as_it_was), TEST(keeps_one_small_block),
        TEST(card_partly_filled),        TEST(waits_for_the_callers_stream),
        TEST(memory_stays_level),        TEST(pooled_memory_is_told_apart),
        TEST(card_reset_by_the_program), TEST(poisoned_context)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
