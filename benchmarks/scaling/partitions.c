#include "partitions.h"

#include "../../cuda/state.h"
#include "driver.h"

/* Hopper and later cards are split in multiples of this. */
enum { GRAIN = 8 };

static CUgreenCtx parts[BIGEIG_MAX_DEVICES];
static int partition_count;

/* The transfer stream stays on the whole card, as a real link takes no multiprocessors. The only
 * kernel there adds up what has arrived. */
static void move_kernels(cuda_state *state, CUgreenCtx part, int processors) {
    cudaStream_t *compute = &state->streams[STREAM_COMPUTE], old = *compute;
    DRIVER(cuGreenCtxStreamCreate, compute, part, CU_STREAM_NON_BLOCKING, 0);
    state->processors = processors;
    RUNTIME(vendor.cublasSetStream, state->blas, *compute);
    RUNTIME(vendor.cusolverDnSetStream, state->solver, *compute);
    RUNTIME(cublasSetSmCountTarget, state->blas, processors);
    RUNTIME(cudaStreamDestroy, old);
}

double partition_card(team *t) {
    const int card = t->devices->gpu;
    CUdevResource whole, shares[BIGEIG_MAX_DEVICES];
    unsigned count = (unsigned)t->size;
    RUNTIME(cudaSetDevice, card);
    DRIVER(cuDeviceGetDevResource, card, &whole, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER(cuDevSmResourceSplitByCount, shares, &count, &whole, NULL, 0,
           whole.sm.smCount / (unsigned)t->size / GRAIN * GRAIN);
    require((int)count != t->size, "splitting the card into so many parts");
    for (partition_count = 0; partition_count < t->size; partition_count++) {
        CUdevResourceDesc description = NULL;
        DRIVER(cuDevResourceGenerateDesc, &description, &shares[partition_count], 1);
        DRIVER(cuGreenCtxCreate, &parts[partition_count], description, card,
               CU_GREEN_CTX_DEFAULT_STREAM);
        move_kernels(state_of(&t->devices[partition_count]), parts[partition_count],
                     (int)shares[partition_count].sm.smCount);
    }
    return (double)shares->sm.smCount / whole.sm.smCount;
}

void end_partitions(void) {
    for (; partition_count > 0; partition_count--)
        DRIVER(cuGreenCtxDestroy, parts[partition_count - 1]);
}
