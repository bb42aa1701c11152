/* The CUDA back end: streams and events. Its calls run on the library's own threads, so the
 * caller's current device and last error stay as they are. */
#include "allocation.h"
#include "copies.h"
#include "driver.h"
#include "errors.h"
#include "libraries.h"
#include "state.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void cuda_bind(device *d) {
    CUDA_CALL(d, cudaSetDevice, d->gpu);
}

/* Cards have atomic operations on each other's memory over NVLink, and not over PCIe. */
static bool has_fast_link(int card, int peer) {
    int atomics = 0;
    return peer != card &&
           cudaDeviceGetP2PAttribute(&atomics, cudaDevP2PAttrNativeAtomicSupported, card, peer) ==
               cudaSuccess &&
           atomics;
}

/* Without it, CUDA passes copies between cards through the host, so a refusal is no failure. Only
 * what was turned on here is turned off again. */
static void cuda_set_peer_access(device *d, bool on) {
    bool *enabled = state_of(d)->peer_enabled;
    d->fast_links = on;
    for (int i = 0; i < d->count; i++) {
        const int peer = d->siblings[i].gpu;
        d->fast_links = d->fast_links && (i == d->index || has_fast_link(d->gpu, peer));
        if (on && peer != d->gpu)
            enabled[i] = cudaDeviceEnablePeerAccess(peer, 0) == cudaSuccess;
        else if (enabled[i])
            enabled[i] = !CUDA_CALL(d, cudaDeviceDisablePeerAccess, peer);
    }
    cudaGetLastError();
}

/* A reset frees everything on the card, and leaves handles that are not safe even to destroy. A
 * fault that poisons the context leaves it its number, and is reported by the next CUDA call. */
static void cuda_resume(device *d) {
    cuda_state *state = state_of(d);
    if (!state || !state->context)
        return;
    state->meets_pools = false;
    const uint64_t now = current_context_id();
    state->was_reset |= !card_is_started(d->gpu) || (now && now != state->context);
    if (state->was_reset)
        device_fault(d, BIGEIG_ERROR_DEVICE_LOST,
                     "the program has reset GPU %d since the context was created; create another",
                     d->gpu);
}

/* An H100 has 132 multiprocessors at 1980 MHz. Each makes 128 multiply-adds in a cycle: in single
 * precision, or with its tensor cores in double. The A100 and B200 make half as many in double. */
static card_rates rates_of(device *d, const struct cudaDeviceProp *card) {
    int kilohertz = 0, ratio = 2;
    CUDA_CALL(d, cudaDeviceGetAttribute, &kilohertz, cudaDevAttrClockRate, d->gpu);
    CUDA_CALL(d, cudaDeviceGetAttribute, &ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio,
              d->gpu);
    return (card_rates){(float)card->multiProcessorCount * (float)kilohertz / (132 * 1980e3F),
                        (card->major == 9 ? 2.0F : 1.0F) / (float)ratio, card->major >= 8};
}

static void cuda_open(device *d) {
    cuda_state *state = d->state = calloc(1, sizeof *state);
    if (!state) {
        device_fault(d, BIGEIG_ERROR_HOST_MEMORY, "no host memory for the device's state");
        return;
    }
    struct cudaDeviceProp properties;
    int built_for = 0;
    if (!CUDA_CALL(d, cudaSetDevice, d->gpu) ||
        !CUDA_CALL(d, cudaGetDeviceProperties, &properties, d->gpu) ||
        !cuda_check(d, kernel_capability(&built_for), "loading the kernels"))
        return;
    state->context = current_context_id();
    snprintf(d->name, sizeof d->name, "%.127s", properties.name);
    /* Other devices wait for the transfer stream, so its kernels go first. */
    for (int s = 0; s < STREAM_COUNT; s++)
        CUDA_CALL(d, cudaStreamCreateWithPriority, &state->streams[s], cudaStreamNonBlocking,
                  s == STREAM_TRANSFER ? -1 : 0);
    for (int e = 0; e < EVENT_COUNT; e++)
        CUDA_CALL(d, cudaEventCreateWithFlags, &state->events[e], cudaEventDisableTiming);
    /* Kernels built for an older card keep to its shared memory, so a newer card can test them. */
    const int64_t their_limit = built_for < 80 ? 64 << 10 : built_for < 90 ? 163 << 10 : INT_MAX;
    state->capability = built_for;
    state->most_kept_bytes =
        max64(SMALL_BLOCK_BYTES, (int64_t)properties.totalGlobalMem / 128) / d->sharers;
    d->rates = rates_of(d, &properties);
    d->shares_host = properties.integrated;
    state->processors = properties.multiProcessorCount;
    state->shared_bytes = (int)min64((int64_t)properties.sharedMemPerBlockOptin, their_limit);
    if (!failed(d->failure))
        open_libraries(d);
}

static void cuda_close(device *d) {
    cuda_state *state = state_of(d);
    if (!state || state->was_reset) {
        free(state);
        return;
    }
    if (state->close_network)
        state->close_network(d);
    drop_kept_block(d);
    close_libraries(d);
    for (int e = 0; e < EVENT_COUNT; e++)
        if (state->events[e])
            CUDA_CALL(d, cudaEventDestroy, state->events[e]);
    for (int s = 0; s < STREAM_COUNT; s++)
        if (state->streams[s])
            CUDA_CALL(d, cudaStreamDestroy, state->streams[s]);
    free(state);
}

static cudaError_t launch_hermitian_product(const gpu *g, const operation *op) {
    return op->hermitian.x.cols <= THIN_COLUMNS && op->first == 0 && !op->trans_a
               ? launch_thin_product(g, op)
               : launch_wide_product(g, op);
}

static cudaError_t launch_chase(const gpu *g, const operation *op) {
    return (op->shape.sweeps.band == GPU_BAND ? launch_narrow_chase : launch_wide_chase)(g, op);
}

static void cuda_run(device *d, stream s, const operation *op) {
    static launcher *const kernels[OP_COUNT] = {
        [OP_AXPBY] = launch_axpby,
        [OP_TRANSPOSE] = launch_transpose,
        [OP_REVERSE] = launch_reverse,
        [OP_FILL_UPPER] = launch_fill_upper,
        [OP_SURVEY] = launch_survey,
        [OP_SCALE] = launch_scale,
        [OP_HERMITIAN_PRODUCT] = launch_hermitian_product,
        [OP_INNER_PRODUCTS] = launch_inner_products,
        [OP_TRIDIAGONALIZE] = launch_tridiagonalize,
        [OP_FACTOR_PANEL] = launch_factor_panel,
        [OP_CHASE] = launch_chase,
        [OP_APPLY_WAVE] = launch_apply_wave,
        [OP_FORM_BUNDLES] = launch_form_bundles,
        [OP_SOLVE_MERGES] = launch_solve_merges,
        [OP_MERGE_COLUMNS] = launch_merge_columns,
        [OP_DESCEND] = launch_descend,
        [OP_APPLY_LEAVES] = launch_apply_leaves,
        [OP_CONVERT] = launch_convert,
        [OP_WRITE_SAMPLES] = launch_write_samples,
        [OP_FIND_COEFFICIENTS] = launch_find_coefficients,
        [OP_SWAP_COLUMNS] = launch_swap_columns,
        [OP_PREPARE_BATCH] = launch_prepare_batch,
        [OP_CHECK_BATCH] = launch_check_batch,
        [OP_FACTOR_BATCH] = launch_batch_pencils,
        [OP_TRANSFORM_BATCH] = launch_batch_pencils,
    };
    state_of(d)->used[s] = true;
    const gpu card = card_on(d, s);
    launcher *const kernel = kernels[op->code];
    if (kernel)
        cuda_check(d, kernel(&card, op), operation_name(op->code));
    else if (op->code == OP_GEMM)
        run_gemm(d, op);
    else if (op->code == OP_TRSM)
        run_trsm(d, op);
    else if (op->code == OP_CHOLESKY)
        run_cholesky(d, op);
    else if (op->code == OP_DIAGONALIZE && op->dense.a.rows <= MAX_JACOBI_ORDER)
        cuda_check(d, launch_jacobi(&card, op), operation_name(op->code));
    else if (op->code == OP_DIAGONALIZE)
        run_diagonalize(d, op);
    else
        move_memory(d, s, op);
}

static bool cuda_holds(device *d, const void *array) {
    return is_on_current_card(array, d->gpu);
}

static void cuda_record(device *d, stream s, int event) {
    state_of(d)->used[s] = true;
    CUDA_CALL(d, cudaEventRecord, state_of(d)->events[event], state_of(d)->streams[s]);
}

static void cuda_await(device *d, stream s, device *owner, int event) {
    state_of(d)->used[s] = true;
    CUDA_CALL(d, cudaStreamWaitEvent, state_of(d)->streams[s], state_of(owner)->events[event], 0);
}

static void cuda_wait(device *d, int event) {
    CUDA_CALL(d, cudaEventSynchronize, state_of(d)->events[event]);
}

/* Even a wait for an idle stream shows in the time of a small job. NCCL uses them unseen. */
static void cuda_drain(device *d) {
    cuda_state *state = state_of(d);
    for (int s = 0; state && !state->was_reset && s < STREAM_COUNT; s++)
        if (state->streams[s] && (atomic_exchange(&state->used[s], false) || state->network))
            CUDA_CALL(d, cudaStreamSynchronize, state->streams[s]);
}

const backend cuda_backend = {
    .is_gpu = true,
    .open = cuda_open,
    .close = cuda_close,
    .bind = cuda_bind,
    .resume = cuda_resume,
    .set_peer_access = cuda_set_peer_access,
    .free_bytes = cuda_free_bytes,
    .dense_work_bytes = library_work_bytes,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .adopt = cuda_adopt,
    .holds = cuda_holds,
    .run = cuda_run,
    .record = cuda_record,
    .await = cuda_await,
    .wait = cuda_wait,
    .drain = cuda_drain,
};
