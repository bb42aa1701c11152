/* Work in a stream is done only when someone waits for that stream. */
#include "stand_in.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-unused-parameters, performance-no-int-to-ptr) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

stand_in_state stand_in = {.gpu = -1};

/* A copy, or without `from` a fill. */
static struct work {
    void *stream, *to;
    const void *from;
    uint32_t word;
    size_t bytes;
} queue[64];
static int queued;

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    int left = 0;
    for (const struct work *w = queue; w < queue + queued; w++)
        if (w->stream != stream)
            queue[left++] = *w;
        else if (w->from)
            memcpy(w->to, w->from, w->bytes);
        else
            for (size_t at = 0; at < w->bytes; at += sizeof w->word)
                memcpy((char *)w->to + at, &w->word, sizeof w->word);
    queued = left;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    queue[queued++] = (struct work){stream, to, from, .bytes = bytes};
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    queue[queued++] = (struct work){stream, to, NULL, 0x01010101U * (uint32_t)value, bytes};
    return cudaSuccess;
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t count, CUstream stream) {
    queue[queued++] = (struct work){stream, (void *)to, NULL, word, count * sizeof word};
    return CUDA_SUCCESS;
}

/* clang-format off */
#define RUNTIME(function, effect) cudaError_t function { effect; return cudaSuccess; }
#define DRIVER(function, effect)  CUresult function { effect; return CUDA_SUCCESS; }

RUNTIME(cudaGetDeviceCount(int *count), *count = 1)
RUNTIME(cudaGetLastError(void), )
RUNTIME(cudaMalloc(void **memory, size_t bytes), *memory = malloc(bytes))
RUNTIME(cudaFree(void *memory), free(memory))
RUNTIME(cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags), *stream = (void *)queue)
RUNTIME(cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *argument), )
RUNTIME(cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode),
        stand_in.capturing = true)
RUNTIME(cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph), stand_in.capturing = false)
RUNTIME(cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph,
                                      unsigned long long flags), )
RUNTIME(cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream), )

DRIVER(cuCtxGetCurrent(CUcontext *context),
        *context = stand_in.own_context ? (void *)queue : &stand_in)
DRIVER(cuCtxGetDevice(CUdevice *gpu), *gpu = stand_in.gpu)
DRIVER(cuDevicePrimaryCtxGetState(CUdevice gpu, unsigned *flags, int *active), *active = 1)
DRIVER(cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice gpu), *context = (void *)&stand_in)
DRIVER(cuDevicePrimaryCtxRelease(CUdevice gpu), )
DRIVER(cuPointerGetAttributes(unsigned count, CUpointer_attribute *asked, void **answers,
                              CUdeviceptr at), )
DRIVER(cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *state),
        *state = stand_in.capturing)
DRIVER(cuStreamSynchronize(CUstream stream), cudaStreamSynchronize(stream))
/* clang-format on */
/* NOLINTEND(misc-unused-parameters, performance-no-int-to-ptr) */
