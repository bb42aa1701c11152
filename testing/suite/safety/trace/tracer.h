/* A back end with no memory and no arithmetic, on which the real schedule of a huge job runs in
 * seconds. It plans as a GPU does, hands out addresses with nothing behind them, fails the call if
 * an operation reaches outside them, and counts the work. One context at a time. */
#ifndef BIGEIG_TESTS_TRACER_H
#define BIGEIG_TESTS_TRACER_H

#include "api/creation.h"
#include "device/tuning.h"
#include "safety/trace/kernels.h"

extern const backend tracing_backend;

/* Every so many rebuilt vectors, one fails its check. None does if this is 0. */
extern int64_t redone_step;

/* Forgets all arrays and counts, and opens a context of `devices` cards of `bytes` each on `table`,
 * which is tracing_backend or wraps it. NULL on failure, as bigeig_last_error(NULL) explains. */
bigeig_context *open_traced(const backend *table, int devices, int64_t bytes);

/* A caller's array. It passes for device memory, so nothing is staged. */
view traced_array(element type, int64_t rows, int64_t cols, int64_t ld);

/* Entries of a column of such an array that devices have read, and written. */
int64_t entries_read(view array, int64_t col);
int64_t entries_written(view array, int64_t col);

/* A multiplication and an addition count as two flops, in any precision. Bytes between devices are
 * `sent` and `received`; those from and to the caller or the host are `loaded` and `stored`. */
typedef struct {
    atomic_llong flops, sent, received, loaded, stored;
    atomic_llong wide_flops; /* those that cuBLAS may emulate, with no dimension under 256 */
} tally;

const tally *traced(int device_index, bigeig_stage stage);

/* The device whose memory holds a view, or -1. */
int traced_owner(view v);

#endif
