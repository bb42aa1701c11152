/* A stand-in for cuSOLVER, CUDA's driver and CUDA's runtime, in one library that has the driver's
 * name. Its device memory is the host's. */
#ifndef BIGEIG_TESTS_COMPAT_CUSOLVER_STAND_IN_H
#define BIGEIG_TESTS_COMPAT_CUSOLVER_STAND_IN_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int solves;          /* that have reached its cuSOLVER */
    bool idle;           /* they return without solving */
    int64_t extra_bytes; /* that a query asks for, besides 4 n^2 numbers for each matrix */
    int gpu;             /* the current card. For -1, the drop-in starts a cpu device. */
    bool own_context;    /* the thread is not in the primary one */
    bool capturing;
} stand_in_state;

extern stand_in_state stand_in;

#endif
