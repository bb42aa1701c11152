/* The CUDA back end: errors, streams and events. Its calls run on the library's own threads, so the
 * caller's current device and last error stay as they are. */
#include "state.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The errors after which, by CUDA's documentation, every later call fails too. */
static bool poisons_context(cudaError_t error) {
    static const cudaError_t fatal[] = {cudaErrorIllegalAddress,     cudaErrorLaunchFailure,
                                        cudaErrorLaunchTimeout,      cudaErrorAssert,
                                        cudaErrorHardwareStackError, cudaErrorIllegalInstruction,
                                        cudaErrorMisalignedAddress,  cudaErrorInvalidAddressSpace,
                                        cudaErrorInvalidPc,          cudaErrorECCUncorrectable};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (error == fatal[i])
            return true;
    return false;
}

bool cuda_check_as(device *d, cudaError_t error, const char *call, bigeig_status out_of_memory) {
    if (error == cudaSuccess)
        return true;
    cudaGetLastError();
    const bool lost = poisons_context(error);
    /* No kernel of this call has run before its first stage. */
    const char *origin = d->stage == BIGEIG_STAGE_SETUP ? "; the error predates this call" : "";
    device_fault(d,
                 lost                                 ? BIGEIG_ERROR_DEVICE_LOST
                 : error == cudaErrorMemoryAllocation ? out_of_memory
                                                      : BIGEIG_ERROR_DEVICE,
                 "%s failed on GPU %d with CUDA error %d (%s)%s%s", call, d->gpu, (int)error,
                 cudaGetErrorString(error), lost ? origin : "",
                 lost ? "; CUDA cannot recover from it, so restart the process" : "");
    return false;
}

bool cuda_check(device *d, cudaError_t error, const char *call) {
    return cuda_check_as(d, error, call, BIGEIG_ERROR_DEVICE_MEMORY);
}

int count_gpus(failure *f) {
    int version = 0, count = 0;
    cudaError_t error = cudaDriverGetVersion(&version);
    if (error == cudaSuccess && version == 0)
        return 0;
    error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess)
        return count;
    cudaGetLastError();
    if (error != cudaErrorNoDevice && error != cudaErrorStubLibrary)
        fail(f, BIGEIG_ERROR_DEVICE,
             "cudaGetDeviceCount failed with CUDA error %d (%s); repair the driver, or set "
             "BIGEIG_DEVICES=cpu",
             (int)error, cudaGetErrorString(error));
    return 0;
}

static void cuda_bind(device *d) {
    CUDA_CALL(d, cudaSetDevice, d->gpu);
}

/* Without it, CUDA passes copies between cards through the host. */
static void enable_peer_access(device *d) {
    for (int i = 0; i < d->count; i++) {
        int possible = 0;
        const int peer = d->siblings[i].gpu;
        if (peer == d->gpu || !CUDA_CALL(d, cudaDeviceCanAccessPeer, &possible, d->gpu, peer) ||
            !possible)
            continue;
        const cudaError_t error = cudaDeviceEnablePeerAccess(peer, 0);
        if (error == cudaErrorPeerAccessAlreadyEnabled || error == cudaErrorTooManyPeers)
            cudaGetLastError();
        else
            cuda_check(d, error, "cudaDeviceEnablePeerAccess");
    }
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
    snprintf(d->name, sizeof d->name, "%.127s", properties.name);
    for (int s = 0; s < STREAM_COUNT; s++)
        CUDA_CALL(d, cudaStreamCreateWithFlags, &state->streams[s], cudaStreamNonBlocking);
    for (int e = 0; e < EVENT_COUNT; e++)
        CUDA_CALL(d, cudaEventCreateWithFlags, &state->events[e], cudaEventDisableTiming);
    /* Kernels built for an older card keep to its shared memory, so a newer card can test them. */
    const int64_t their_limit = built_for < 80 ? 64 << 10 : built_for < 90 ? 163 << 10 : INT_MAX;
    state->card = (gpu){state->streams[STREAM_COMPUTE], properties.multiProcessorCount,
                        (int)min64((int64_t)properties.sharedMemPerBlockOptin, their_limit)};
    enable_peer_access(d);
    if (!failed(d->failure))
        open_libraries(d);
}

static void cuda_close(device *d) {
    cuda_state *state = state_of(d);
    if (!state)
        return;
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

static bool cuda_adopt(device *d, const void *array) {
    struct cudaPointerAttributes where;
    if (!CUDA_CALL(d, cudaPointerGetAttributes, &where, array) ||
        (where.type != cudaMemoryTypeDevice && where.type != cudaMemoryTypeManaged))
        return false;
    if (CUDA_CALL(d, cudaSetDevice, where.device))
        cuda_check(d, cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    cuda_bind(d);
    return true;
}

static void move_memory(device *d, cudaStream_t stream, const operation *op) {
    const bool copying = op->code == OP_COPY;
    const view to = op->move.to, from = copying ? op->move.from : to;
    const size_t size = (size_t)element_bytes(to.type), width = (size_t)to.rows * size;
    const size_t to_pitch = (size_t)to.ld * size, from_pitch = (size_t)from.ld * size;
    const bool one_run = to.cols == 1 || (to_pitch == width && from_pitch == width);
    if (!one_run && to_pitch <= INT_MAX && from_pitch <= INT_MAX) { /* CUDA's limit on a pitch */
        if (copying)
            CUDA_CALL(d, cudaMemcpy2DAsync, to.data, to_pitch, from.data, from_pitch, width,
                      (size_t)to.cols, cudaMemcpyDefault, stream);
        else
            CUDA_CALL(d, cudaMemset2DAsync, to.data, to_pitch, 0, width, (size_t)to.cols, stream);
        return;
    }
    const size_t bytes = one_run ? (size_t)view_bytes(to) : width;
    for (int64_t j = 0; j < (one_run ? 1 : to.cols); j++)
        if (copying)
            CUDA_CALL(d, cudaMemcpyAsync, view_cols(to, j, 1).data, view_cols(from, j, 1).data,
                      bytes, cudaMemcpyDefault, stream);
        else
            CUDA_CALL(d, cudaMemsetAsync, view_cols(to, j, 1).data, 0, bytes, stream);
}

static cudaError_t launch_hermitian_product(const gpu *g, const operation *op) {
    return op->hermitian.x.cols <= THIN_COLUMNS && op->first == 0 ? launch_thin_product(g, op)
                                                                  : launch_wide_product(g, op);
}

/* Only copies ever come on the transfer stream. */
static void cuda_run(device *d, stream s, const operation *op) {
    static launcher *const kernels[OP_COUNT] = {
        [OP_COMBINE] = launch_combine,
        [OP_TRANSPOSE] = launch_transpose,
        [OP_FILL_UPPER] = launch_fill_upper,
        [OP_SURVEY] = launch_survey,
        [OP_SCALE] = launch_scale,
        [OP_HERMITIAN_PRODUCT] = launch_hermitian_product,
        [OP_INNER_PRODUCTS] = launch_inner_products,
        [OP_TRIDIAGONALIZE] = launch_tridiagonalize,
        [OP_FACTOR_PANEL] = launch_factor_panel,
        [OP_CHASE] = launch_chase,
        [OP_APPLY_WAVE] = launch_apply_wave,
        [OP_SOLVE_MERGES] = launch_solve_merges,
        [OP_MERGE_COLUMNS] = launch_merge_columns,
        [OP_DESCEND] = launch_descend,
        [OP_APPLY_LEAVES] = launch_apply_leaves,
    };
    if (kernels[op->code])
        cuda_check(d, kernels[op->code](&state_of(d)->card, op), operation_name(op->code));
    else if (op->code == OP_GEMM)
        run_gemm(d, op);
    else if (op->code == OP_TRSM)
        run_trsm(d, op);
    else if (op->code == OP_CHOLESKY)
        run_cholesky(d, op);
    else if (op->code == OP_DIAGONALIZE)
        run_diagonalize(d, op);
    else
        move_memory(d, state_of(d)->streams[s], op);
}

static void cuda_record(device *d, stream s, int event) {
    CUDA_CALL(d, cudaEventRecord, state_of(d)->events[event], state_of(d)->streams[s]);
}

static void cuda_await(device *d, stream s, device *owner, int event) {
    CUDA_CALL(d, cudaStreamWaitEvent, state_of(d)->streams[s], state_of(owner)->events[event], 0);
}

static void cuda_wait(device *d, int event) {
    CUDA_CALL(d, cudaEventSynchronize, state_of(d)->events[event]);
}

static void cuda_drain(device *d) {
    for (int s = 0; d->state && s < STREAM_COUNT; s++)
        if (state_of(d)->streams[s])
            CUDA_CALL(d, cudaStreamSynchronize, state_of(d)->streams[s]);
}

const backend cuda_backend = {
    .is_gpu = true,
    .open = cuda_open,
    .close = cuda_close,
    .bind = cuda_bind,
    .free_bytes = cuda_free_bytes,
    .dense_work_bytes = library_work_bytes,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .adopt = cuda_adopt,
    .run = cuda_run,
    .record = cuda_record,
    .await = cuda_await,
    .wait = cuda_wait,
    .drain = cuda_drain,
};
