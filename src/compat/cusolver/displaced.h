/* The cuSOLVER that a call would have reached without the drop-in. */
#ifndef BIGEIG_COMPAT_CUSOLVER_DISPLACED_H
#define BIGEIG_COMPAT_CUSOLVER_DISPLACED_H

#include "compat/cusolver/call.h"

/* For a call from this address. One process can hold the cuSOLVERs of CUDA 12 and 13, and a handle
 * is good only for the one that made it. */
displaced find_displaced(const cusolver_routine *routine, const void *caller);

#endif
