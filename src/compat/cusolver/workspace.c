#include "compat/cusolver/workspace.h"

#include "api/private.h"
#include "compat/cusolver/arguments.h"
#include "compat/kept_context.h"
#include "compat/native.h"

enum { ALIGNMENT = 256 };

/* Past this order, cuSOLVER's length can wrap round an int and look good again. */
enum { LAST_32_BIT_ORDER = 32767 };

/* From so many entries on, cuSOLVER's refusal of good arguments is put down to their size. */
#define MANY_ENTRIES 0x1p29

/* For the small matrices that follow one for which cuSOLVER has no answer. */
enum { SPARE_HOST_BYTES = 1 << 20 };

/* The fastest plan takes over 2 n^2 numbers. Beyond this size, the room is worth more to the caller
 * than the tenth of the time that it saves. */
#define AMPLE_BYTES (INT64_C(8) << 30)

#define CUDA_STREAM_LEGACY ((void *)1)

cusolver_needs ask_cusolver(const cusolver_call *c) {
    int lwork = 0;
    size_t bytes = 0, host_bytes = 0;
    cusolver_arguments g = c->given;
    g.lwork_answer = &lwork;
    g.bytes_answer = &bytes;
    g.host_bytes_answer = &host_bytes;
    const bool refused = c->routine->query(c->displaced.query, &g) != STATUS_SUCCESS;
    if (refused && (double)g.n * (double)g.n * (double)c->count < MANY_ENTRIES)
        return (cusolver_needs){.bytes = -1};
    if (refused || (!c->routine->generic && (lwork <= 0 || g.n > LAST_32_BIT_ORDER)))
        return (cusolver_needs){INT64_MAX, SPARE_HOST_BYTES};
    return (cusolver_needs){(int64_t)bytes + lwork * element_bytes(c->type), host_bytes};
}

static const private_calls *library(void) {
    return NATIVE(bigeig_private)(PRIVATE_VERSION);
}

/* Sets the call's `bytes`. They do not depend on the memory that is free, which the caller's own
 * allocator may be holding. Nor do they depend on the range, since a program may change that. */
static bigeig_status plan_workspace(bigeig_context *ctx, request *r) {
    cusolver_call *c = (cusolver_call *)r;
    const bigeig_job whole = {sizeof whole, r->n, .precision = "sdcz"[c->type], .jobz = r->jobz,
                              .itype = c->given.itype};
    bigeig_plan fastest = {.size = sizeof fastest};
    library()->lend(ctx, (loan){.bytes = INT64_C(1) << 56, .confines = true});
    const bigeig_status status = NATIVE(bigeig_plan_solve)(ctx, &whole, &fastest);
    library()->lend(ctx, (loan){0});
    const int64_t ample = max64((int64_t)fastest.least_device_bytes / 2 * 3, AMPLE_BYTES);
    c->bytes = round_up(min64((int64_t)fastest.device[0].bytes, ample), ALIGNMENT) + ALIGNMENT;
    return status;
}

/* If the length does not fit an int, the solve will find its own memory. */
bool answer_for_bigeig(cusolver_call *c, cusolver_needs theirs) {
    const cusolver_arguments *g = &c->given;
    if (!(g->lwork_answer || (g->bytes_answer && g->host_bytes_answer)) ||
        run_with_context(&c->request, plan_workspace))
        return false;
    const bool overflows = g->lwork_answer && c->bytes / element_bytes(c->type) > INT32_MAX;
    const int64_t bytes = overflows ? MODEST_BYTES : max64(c->bytes, MODEST_BYTES);
    if (bytes >= theirs.bytes)
        return false;
    if (g->lwork_answer) {
        *g->lwork_answer = (int)(bytes / element_bytes(c->type));
    } else {
        *g->bytes_answer = (size_t)bytes;
        *g->host_bytes_answer = theirs.host_bytes;
    }
    return true;
}

static bigeig_status solve_with(bigeig_context *ctx, cusolver_call *c, bool confined) {
    const int64_t skipped = (int64_t)(-(uintptr_t)c->given.work % ALIGNMENT);
    const eigen_arguments arguments = native_arguments(c);
    if (c->bytes > skipped)
        library()->lend(ctx, (loan){(char *)c->given.work + skipped, c->bytes - skipped, confined});
    const bigeig_status status = library()->solve(ctx, &arguments);
    library()->lend(ctx, (loan){0});
    return status;
}

/* A modest workspace has cuSOLVER's size, which may be too little for bigeig's fastest method. A
 * larger one is left only by a job that cannot fit it. */
bigeig_status solve_in_workspace(bigeig_context *ctx, request *r) {
    cusolver_call *c = (cusolver_call *)r;
    const bool confined = c->bytes >= MODEST_BYTES;
    NATIVE(bigeig_set_stream)(ctx, c->stream ? c->stream : CUDA_STREAM_LEGACY);
    const bigeig_status status = solve_with(ctx, c, confined);
    return confined && status == BIGEIG_ERROR_DEVICE_MEMORY &&
                   !NATIVE(bigeig_last_wrote_output)(ctx)
               ? solve_with(ctx, c, false)
               : status;
}
