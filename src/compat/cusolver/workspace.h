/* How large the caller's workspace on the device is to be, and the solve in it. */
#ifndef BIGEIG_COMPAT_CUSOLVER_WORKSPACE_H
#define BIGEIG_COMPAT_CUSOLVER_WORKSPACE_H

#include "compat/cusolver/call.h"

/* A workspace up to this size stays as cuSOLVER wants it, and a larger one is cut no further. So
 * one that was made for a large matrix also serves the small ones, which cuSOLVER gets. */
enum { MODEST_BYTES = 256 << 20 };

/* What cuSOLVER wants for a call. */
typedef struct {
    int64_t bytes; /* INT64_MAX if the job is too large for it; -1 if it has another objection */
    size_t host_bytes;
} cusolver_needs;

cusolver_needs ask_cusolver(const cusolver_call *c);

/* Answers a query with bigeig's needs, if bigeig can start and they are less than cuSOLVER's.
 * Returns whether it did. */
bool answer_for_bigeig(cusolver_call *c, cusolver_needs theirs);

/* A context_task for the request of a cusolver_call. The call's stream must be idle. */
bigeig_status solve_in_workspace(bigeig_context *ctx, request *r);

#endif
