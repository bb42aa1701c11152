#include "compat/cusolver/routing.h"

#include "compat/cusolver/arguments.h"
#include "compat/cusolver/displaced.h"
#include "compat/cusolver/workspace.h"
#include "compat/policy.h"
#include "compat/programs_gpus.h"

/* Up to this order, cuSOLVER is about as fast on an H100, and at times faster. */
enum { SMALL_ORDER = 511 };

/* bigeig solves a stack one matrix at a time, and cuSOLVER all at once. That is faster for small
 * matrices, and for many of the middle sizes. */
enum { SMALL_IN_STACK = 2047, MIDDLE_IN_STACK = 4095, FEW_MATRICES = 8 };

static int64_t small_order(const cusolver_call *c) {
    return c->count <= 1              ? SMALL_ORDER
           : c->count <= FEW_MATRICES ? SMALL_IN_STACK
                                      : MIDDLE_IN_STACK;
}

static cusolver_call begin(const cusolver_routine *routine, const cusolver_arguments *given,
                           const void *caller) {
    cusolver_call c = read_call(routine, given);
    c.request.variables = first_variables();
    c.displaced = find_displaced(routine, caller);
    return c;
}

/* A workspace that was sized for bigeig and a larger order can be too small for cuSOLVER. */
static bool lacks_room(const cusolver_call *c) {
    return c->bytes >= MODEST_BYTES && ask_cusolver(c).bytes > c->bytes;
}

/* NULL if the arguments suit bigeig. cuSOLVER gets the bad ones, so its statuses stay its own. */
static const char *why_not_ours(cusolver_call *c) {
    if (is_small(&c->request, small_order(c)) && !lacks_room(c))
        return c->count > 1 ? "it is a stack of small matrices" : "it is small";
    if (!has_good_arguments(c))
        return c->request.failure.message;
    return c->displaced.get_stream(c->given.handle, &c->stream) ? "its handle is bad" : NULL;
}

/* Gives the request the caller's card. NULL if bigeig may work there now. */
static const char *why_not_now(cusolver_call *c) {
    int gpu = 0;
    if (!find_current_gpu(&gpu) || gpu >= BIGEIG_MAX_DEVICES)
        return "the thread is not in a CUDA context that bigeig can use";
    c->request.devices = only_gpu(gpu);
    return is_captured(c->stream) ? "a graph is being captured" : NULL;
}

int route_cusolver_query(const cusolver_routine *routine, const cusolver_arguments *given,
                         const void *caller) {
    cusolver_call c = begin(routine, given, caller);
    if (!c.displaced.query)
        return STATUS_NOT_SUPPORTED;
    if (!c.displaced.is_caller && !why_not_ours(&c)) {
        const cusolver_needs theirs = ask_cusolver(&c);
        if (theirs.bytes > MODEST_BYTES && !why_not_now(&c) && answer_for_bigeig(&c, theirs))
            return STATUS_SUCCESS;
    }
    return routine->query(c.displaced.query, given);
}

/* As in cuSOLVER, `info` alone tells of a fault of the matrix. */
static int status_of(bigeig_status status) {
    switch (status) {
    case BIGEIG_SUCCESS:
    case BIGEIG_ERROR_NOT_FINITE:
    case BIGEIG_ERROR_NO_CONVERGENCE:
    case BIGEIG_ERROR_NOT_POSITIVE_DEFINITE:
        return STATUS_SUCCESS;
    case BIGEIG_ERROR_DEVICE_MEMORY:
    case BIGEIG_ERROR_HOST_MEMORY:
        return STATUS_ALLOC_FAILED;
    default:
        return STATUS_EXECUTION_FAILED;
    }
}

/* Sets `info`, and returns the status. Many programs look at neither, so a failure fills w with set
 * bits, which are NaN in either precision. */
static int report(const cusolver_call *c, fate what) {
    const request *r = &c->request;
    const int64_t info = what == B_INDEFINITE ? r->n + r->minor : what == FAILED,
                  words = most_values(r) * (1 + r->is_double);
    const bool told =
        (what != FAILED || fill_in_stream(c->stream, c->given.w, UINT32_MAX, (size_t)words)) &&
        fill_in_stream(c->stream, c->given.info, (uint32_t)info, 1);
    return told ? status_of(r->failure.status) : STATUS_EXECUTION_FAILED;
}

/* Earlier work in the stream may be using the workspace too, so the wait comes before all else. */
static int solve_each(cusolver_call *c, const char *obstacle, bool may_pass) {
    int status = STATUS_SUCCESS;
    for (; c->count > 0; finish_matrix(c)) {
        if (obstacle)
            fail(&c->request.failure, BIGEIG_ERROR_DEVICE,
                 "%s, and the workspace is too small for cuSOLVER", obstacle);
        else if (!wait_for_stream(c->stream))
            fail(&c->request.failure, BIGEIG_ERROR_DEVICE, "earlier work in the stream has failed");
        const fate what = try_solve(&c->request, solve_in_workspace, may_pass);
        const int latest =
            what == FELL_BACK ? c->routine->solve(c->displaced.solve, &c->given) : report(c, what);
        status = status ? status : latest;
        if (what == FELL_BACK) /* with the rest of the stack */
            break;
    }
    return status;
}

static int pass_on(const cusolver_call *c, const char *why) {
    log_call(&c->request, PASSED_ON, why);
    return c->routine->solve(c->displaced.solve, &c->given);
}

int route_cusolver_solve(const cusolver_routine *routine, const cusolver_arguments *given,
                         const void *caller) {
    cusolver_call c = begin(routine, given, caller);
    if (!c.displaced.solve) {
        log_call(&c.request, FAILED, "the program has no cuSOLVER with this routine");
        return STATUS_NOT_SUPPORTED;
    }
    if (c.displaced.is_caller)
        return routine->solve(c.displaced.solve, given);
    const char *why = why_not_ours(&c);
    if (why || !has_addresses(&c))
        return pass_on(&c, why ? why : "an address is NULL");
    const cusolver_needs theirs = ask_cusolver(&c);
    if (theirs.bytes < 0)
        return pass_on(&c, "its query refuses these arguments");
    if (c.bytes < min64(theirs.bytes, MODEST_BYTES))
        return pass_on(&c, "its workspace is too small");
    const bool has_room = c.bytes >= theirs.bytes && given->host_bytes >= theirs.host_bytes;
    why = why_not_now(&c);
    return why && has_room ? pass_on(&c, why) : solve_each(&c, why, has_room);
}
