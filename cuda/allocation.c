/* cudaMalloc and cudaFree would take a large fraction of a small solve's
 * time, so a device keeps its last small block for a call that asks for the same size. */
#include "allocation.h"

#include "errors.h"
#include "spill.h"
#include "state.h"

#include <stdio.h>

int64_t cuda_free_bytes(device *d) {
    size_t free_now = 0, total = 0;
    CUDA_CALL(d, cudaMemGetInfo, &free_now, &total);
    return (int64_t)free_now + d->idle_bytes;
}

void drop_kept_block(device *d) {
    kept_block *kept = &state_of(d)->kept;
    if (d->idle_bytes)
        CUDA_CALL(d, cudaFree, kept->memory);
    d->idle_bytes = 0;
    *kept = (kept_block){0};
}

static void *allocate_anew(device *d, memory_kind kind, int64_t bytes) {
    void *memory = NULL;
    char call[64];
    snprintf(call, sizeof call, "%s of %s", kind == MEMORY_DEVICE ? "cudaMalloc" : "cudaHostAlloc",
             format_bytes(bytes).text);
    const bool done =
        kind == MEMORY_DEVICE
            ? cuda_check(d, cudaMalloc(&memory, (size_t)bytes), call)
            : cuda_check_as(d, cudaHostAlloc(&memory, (size_t)bytes, cudaHostAllocPortable), call,
                            BIGEIG_ERROR_HOST_MEMORY);
    return done ? memory : NULL;
}

void *cuda_allocate(device *d, memory_kind kind, int64_t bytes) {
    if (kind == MEMORY_SPILL)
        return allocate_spill(d, bytes);
    if (kind == MEMORY_PINNED)
        return allocate_anew(d, kind, bytes);
    kept_block *kept = &state_of(d)->kept;
    if (d->idle_bytes && d->idle_bytes == bytes) {
        d->idle_bytes = 0;
        return kept->memory;
    }
    drop_kept_block(d);
    void *memory = allocate_anew(d, kind, bytes);
    if (bytes <= state_of(d)->most_kept_bytes)
        *kept = (kept_block){memory, bytes};
    return memory;
}

void cuda_release(device *d, memory_kind kind, void *memory) {
    if (state_of(d)->was_reset)
        return;
    if (kind == MEMORY_SPILL)
        release_spill(d, memory);
    else if (kind == MEMORY_PINNED)
        CUDA_CALL(d, cudaFreeHost, memory);
    else if (memory == state_of(d)->kept.memory)
        d->idle_bytes = state_of(d)->kept.bytes;
    else
        CUDA_CALL(d, cudaFree, memory);
}
