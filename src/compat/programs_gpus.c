/* The drop-ins are built without CUDA's headers, so each call is declared where it is made. */
#include "compat/programs_gpus.h"

#include <dlfcn.h>

enum { CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9 };

/* A driver that is found stays open. */
static void *driver_symbol(const char *name) {
    static void *_Atomic driver;
    if (!driver)
        driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, name) : NULL;
}

/* Declares `function` with these parameters. It is NULL without a driver. */
#define FROM_DRIVER(function, ...)                                                                 \
    int (*function)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */                         \
    *(void **)&(function) = driver_symbol(#function)

int gpu_of_array(const void *array) {
    FROM_DRIVER(cuPointerGetAttribute, void *answer, int attribute, uintptr_t address);
    int gpu = -1;
    if (!cuPointerGetAttribute ||
        cuPointerGetAttribute(&gpu, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (uintptr_t)array) != 0)
        return -1;
    return gpu;
}

void wait_for_current_gpu(void) {
    FROM_DRIVER(cuCtxSynchronize, void);
    if (cuCtxSynchronize)
        cuCtxSynchronize();
}

/* Retaining a primary context that is not active would start it. A thread that has no context yet
 * gets the first card's, as it would from CUDA's runtime. */
bool find_current_gpu(int *gpu) {
    FROM_DRIVER(cuCtxGetCurrent, void **context);
    FROM_DRIVER(cuCtxSetCurrent, void *context);
    FROM_DRIVER(cuCtxGetDevice, int *gpu);
    FROM_DRIVER(cuDevicePrimaryCtxGetState, int gpu, unsigned *flags, int *active);
    FROM_DRIVER(cuDevicePrimaryCtxRetain, void **context, int gpu);
    FROM_DRIVER(cuDevicePrimaryCtxRelease_v2, int gpu);
    void *current = NULL, *primary = NULL;
    unsigned flags = 0;
    int active = 0;
    *gpu = 0;
    if (!cuCtxGetCurrent || cuCtxGetCurrent(&current) || (current && cuCtxGetDevice(gpu)) ||
        cuDevicePrimaryCtxGetState(*gpu, &flags, &active) || !active ||
        cuDevicePrimaryCtxRetain(&primary, *gpu))
        return false;
    cuDevicePrimaryCtxRelease_v2(*gpu);
    return current ? current == primary : !cuCtxSetCurrent(primary);
}

/* The question fails for the default stream while a stream that it waits for is captured. */
bool is_captured(void *stream) {
    FROM_DRIVER(cuStreamIsCapturing, void *stream, int *state);
    int state = 0;
    return cuStreamIsCapturing && (cuStreamIsCapturing(stream, &state) || state);
}

bool wait_for_stream(void *stream) {
    FROM_DRIVER(cuStreamSynchronize, void *stream);
    return cuStreamSynchronize && !cuStreamSynchronize(stream);
}

bool fill_in_stream(void *stream, void *words, uint32_t value, size_t count) {
    FROM_DRIVER(cuMemsetD32Async, uintptr_t address, unsigned value, size_t count, void *stream);
    return cuMemsetD32Async && !cuMemsetD32Async((uintptr_t)words, value, count, stream);
}
