/* What the CUDA back end keeps for a device. */
#ifndef BIGEIG_CUDA_STATE_H
#define BIGEIG_CUDA_STATE_H

#include "device/device.h"
#include "launchers.h"
#include "vendor.h"

/* A small allocation, which outlives its call in case the next asks for the same size. */
typedef struct {
    void *memory;
    int64_t bytes;
} kept_block;

typedef struct {
    int capability, processors, shared_bytes;
    cudaStream_t streams[STREAM_COUNT];
    atomic_bool used[STREAM_COUNT]; /* since the last drain */
    cudaEvent_t events[EVENT_COUNT];
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    kept_block kept;
    int64_t most_kept_bytes;
    bool peer_enabled[BIGEIG_MAX_DEVICES];
    uint64_t context; /* current_context_id when the device was opened */
    bool was_reset;
    bool meets_pools; /* this job has an array in pooled memory of another card */
    void *network;    /* NCCL's state, once that is started */
    void (*close_network)(device *d);
} cuda_state;

static inline cuda_state *state_of(const device *d) {
    return (cuda_state *)d->state;
}

static inline gpu card_on(const device *d, stream s) {
    const cuda_state *state = state_of(d);
    return (gpu){state->streams[s], state->capability, state->processors, state->shared_bytes};
}

/* On the current card. Another thread's per-thread stream cannot be named. */
static inline cudaError_t wait_for_caller(void *named) {
    return named && named != cudaStreamPerThread ? cudaStreamSynchronize((cudaStream_t)named)
                                                 : cudaDeviceSynchronize();
}

#endif
