/* MAGMA's solvers, allocations and errors, apart from their precision. */
#include "compat/magma_calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static _Thread_local char last_error[REPORT_BYTES];

const char *bigeig_magma_last_error(void) {
    return last_error;
}

/* For failures that are found here: the library logs its own. */
static void log_error(void) {
    if (positive_setting("BIGEIG_LOG"))
        fprintf(stderr, "bigeig: %s\n", last_error);
}

static magma_int_t info_of(bigeig_status status, const request *r) {
    switch (status) {
    case BIGEIG_SUCCESS:
        return MAGMA_SUCCESS;
    case BIGEIG_ERROR_ARGUMENT:
        return MAGMA_ERR_ILLEGAL_VALUE;
    case BIGEIG_ERROR_NOT_FINITE:
        return MAGMA_ERR_NAN;
    case BIGEIG_ERROR_DEVICE_MEMORY:
        return MAGMA_ERR_DEVICE_ALLOC;
    case BIGEIG_ERROR_HOST_MEMORY:
        return MAGMA_ERR_HOST_ALLOC;
    case BIGEIG_ERROR_NO_CONVERGENCE:
        return 1;
    case BIGEIG_ERROR_NOT_POSITIVE_DEFINITE:
        return (magma_int_t)r->n + (magma_int_t)r->minor;
    default:
        return MAGMA_ERR_UNKNOWN;
    }
}

magma_int_t serve_magma_call(magma_int_t ngpu, context_task *solver, request *r) {
    last_error[0] = '\0';
    const bad_argument bad = find_bad_argument(r, (const int64_t[]){1, 1, 1});
    if (bad.position) {
        snprintf(last_error, sizeof last_error, "%s: %s (argument %d) must be %s", r->name,
                 bad.name, bad.position, bad.rule);
        log_error();
        return -bad.position;
    }
    if (is_query(r) || r->n == 0)
        return MAGMA_SUCCESS;
    if (ngpu < 1) {
        snprintf(last_error, sizeof last_error, "%s: ngpu is %lld; it must be at least 1", r->name,
                 (long long)ngpu);
        log_error();
        return MAGMA_ERR_ILLEGAL_VALUE;
    }
    return info_of(run_with_context(ngpu, solver, r, last_error), r);
}

const char *magma_strerror(magma_int_t error) {
    switch (error) {
    case MAGMA_SUCCESS:
        return "success";
    case MAGMA_ERR_NOT_INITIALIZED:
        return "magma_init has not been called";
    case MAGMA_ERR_NOT_SUPPORTED:
        return "not supported";
    case MAGMA_ERR_ILLEGAL_VALUE:
        return "illegal value of an argument or a setting";
    case MAGMA_ERR_NOT_FOUND:
        return "not found";
    case MAGMA_ERR_HOST_ALLOC:
        return "not enough host memory";
    case MAGMA_ERR_DEVICE_ALLOC:
        return "not enough device memory";
    case MAGMA_ERR_INVALID_PTR:
        return "invalid pointer";
    case MAGMA_ERR_NOT_IMPLEMENTED:
        return "not implemented";
    case MAGMA_ERR_NAN:
        return "NaN or Inf in the input, or an eigenvalue that overflows";
    default:
        return error > 0           ? "no convergence or, if above n, B is not positive definite"
               : error > MAGMA_ERR ? "invalid argument"
                                   : "failure; BIGEIG_LOG=1 shows the cause";
    }
}

/* Huge pages make the first touch of a large matrix several times faster. */
void *allocate_array(size_t count, size_t entry_bytes) {
    enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, LARGE = 16 * HUGE_PAGE };
    const size_t bytes = count ? count * entry_bytes : 1;
    void *memory = NULL;
    last_error[0] = '\0';
    if (count > PTRDIFF_MAX / entry_bytes ||
        posix_memalign(&memory, bytes < LARGE ? CACHE_LINE : HUGE_PAGE, bytes)) {
        snprintf(last_error, sizeof last_error, "cannot allocate %zu entries of %zu bytes%s", count,
                 entry_bytes,
                 count > PTRDIFF_MAX ? "; the count was negative, so it may have overflowed" : "");
        log_error();
        return NULL;
    }
    if (bytes >= LARGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

magma_int_t magma_malloc_cpu(void **pointer, size_t bytes) {
    *pointer = allocate_array(bytes, 1);
    return *pointer ? MAGMA_SUCCESS : MAGMA_ERR_HOST_ALLOC;
}

magma_int_t magma_malloc_pinned(void **pointer, size_t bytes) {
    return magma_malloc_cpu(pointer, bytes);
}

magma_int_t magma_imalloc_cpu(magma_int_t **pointer, size_t count) {
    *pointer = allocate_array(count, sizeof **pointer);
    return *pointer ? MAGMA_SUCCESS : MAGMA_ERR_HOST_ALLOC;
}

magma_int_t magma_imalloc_pinned(magma_int_t **pointer, size_t count) {
    return magma_imalloc_cpu(pointer, count);
}

magma_int_t magma_free_cpu(void *pointer) {
    free(pointer);
    return MAGMA_SUCCESS;
}

magma_int_t magma_free_pinned(void *pointer) {
    return magma_free_cpu(pointer);
}

magma_int_t magma_free_pinned_internal(void *pointer, const char *function, const char *file,
                                       int line) {
    (void)function, (void)file, (void)line;
    return magma_free_cpu(pointer);
}
