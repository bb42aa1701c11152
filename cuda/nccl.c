/* NCCL as a card network. It is large, so it is opened only by a process that will use it.
 *
 * NCCL may be aborted only if its communicator is non-blocking and no thread is inside it. So every
 * call is made under the link's mutex, and none follows the abort. But older releases launch their
 * kernels on the caller's thread, which can then wait behind a stalled transfer. Only an abort
 * frees it, so the abort goes ahead without the mutex after a while. */
#include "device/cards.h"
#include "driver.h"
#include "errors.h"
#include "spill.h"
#include "state.h"

#include <dlfcn.h>
#include <nccl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

_Static_assert(NCCL_VERSION_CODE >= 21400, "nccl.h is older than 2.14; set BIGEIG_NCCL=OFF");
_Static_assert(sizeof(ncclUniqueId) == CARD_NETWORK_ID_BYTES, "NCCL's id has another size");

enum { MUTEX_SECONDS = 2, ABORT_SECONDS = 10, EAGER_POLLS = 10000 };

/* clang-format off */
#define FUNCTIONS(X) \
    X(ncclGetUniqueId) X(ncclCommInitRankConfig) X(ncclCommAbort) X(ncclCommGetAsyncError) \
    X(ncclGroupStart) X(ncclGroupEnd) X(ncclSend) X(ncclRecv) X(ncclGetErrorString) \
    X(ncclBroadcast) X(ncclAllReduce)
/* clang-format on */

static struct {
#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    FUNCTIONS(MEMBER)
} library;

typedef struct {
    pthread_mutex_t mutex;
    ncclComm_t comm;
    bool aborting; /* until `aborter` has been joined */
    pthread_t aborter;
    atomic_bool joined, broken, aborted;
    char *bounce_buffers;
    size_t stream_bytes;  /* of those */
    atomic_uint queued;   /* the last mark */
    atomic_uint *reached; /* in spill memory, where the card writes each mark that it comes to */
    cudaEvent_t marked;
} link_state;

static link_state *link_of(const device *d) {
    return state_of(d)->network;
}

/* On either thread, so the message has no stage. */
static bool nccl_check(device *d, ncclResult_t result) {
    if (result == ncclSuccess || result == ncclInProgress)
        return true;
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s failed on GPU %d (%s); NCCL_DEBUG=WARN says more",
             link_of(d)->joined ? "a transfer by NCCL" : "starting NCCL", d->gpu,
             library.ncclGetErrorString(result));
    fail_on(d->failure, d->index, BIGEIG_ERROR_DEVICE, message);
    link_of(d)->broken = true;
    return false;
}

/* True, with the mutex held, if NCCL may still be called. */
static bool enter(link_state *link, int (*lock)(pthread_mutex_t *)) {
    if (lock(&link->mutex))
        return false;
    const bool usable = !link->aborted && !link->broken;
    if (!usable)
        pthread_mutex_unlock(&link->mutex);
    return usable;
}

/* Also finds NCCL's asynchronous errors. */
static bool is_in_progress(device *d, int (*lock)(pthread_mutex_t *)) {
    link_state *link = link_of(d);
    ncclResult_t state = ncclSuccess;
    if (!enter(link, lock))
        return false;
    if (link->comm && nccl_check(d, library.ncclCommGetAsyncError(link->comm, &state)))
        nccl_check(d, state);
    pthread_mutex_unlock(&link->mutex);
    return state == ncclInProgress;
}

/* Follows `enter`. A thread of NCCL's carries the call out, and until it has, nothing else may be
 * asked of NCCL, and the call's kernel is not on its stream. */
static void leave(device *d, ncclResult_t result) {
    nccl_check(d, result);
    pthread_mutex_unlock(&link_of(d)->mutex);
    for (int64_t polls = 0; is_in_progress(d, pthread_mutex_lock); polls++)
        if (polls < EAGER_POLLS)
            sched_yield();
        else
            usleep(200);
}

static void *run_abort(void *argument) {
    const device *d = argument;
    link_state *link = link_of(d);
    const bool locked =
        !pthread_mutex_timedlock(&link->mutex, &(struct timespec){time(NULL) + MUTEX_SECONDS, 0});
    ncclComm_t comm = link->comm;
    if (locked)
        pthread_mutex_unlock(&link->mutex);
    if (comm) {
        cudaSetDevice(d->gpu);
        library.ncclCommAbort(comm);
    }
    return NULL;
}

/* ncclCommAbort ends the transfers at once, but may then wait for the card, or until the node's
 * other processes have called it too. So it has a thread of its own. */
static void abort_link(device *d) {
    link_state *link = link_of(d);
    if (!link || atomic_exchange(&link->aborted, true))
        return;
    link->aborting = !pthread_create(&link->aborter, NULL, run_abort, d);
    if (!link->aborting)
        run_abort(d);
}

static void finish_abort(link_state *link) {
    if (link->aborting && pthread_timedjoin_np(link->aborter, NULL,
                                               &(struct timespec){time(NULL) + ABORT_SECONDS, 0}))
        pthread_detach(link->aborter);
    link->aborting = false;
}

/* Nothing is in flight, but another process may never come to destroy its context. */
static void close_link(device *d) {
    link_state *link = link_of(d);
    abort_link(d);
    finish_abort(link);
    CUDA_CALL(d, cudaFree, link->bounce_buffers);
    if (link->reached)
        release_spill(d, link->reached);
    if (link->marked)
        CUDA_CALL(d, cudaEventDestroy, link->marked);
    pthread_mutex_destroy(&link->mutex);
    free(link);
}

/* NCCL tells only the workers that share a card, and leaves the others waiting. It does take
 * processes that pose as different hosts. */
static bool shares_card(const device *d) {
    for (int i = 0; i < d->count; i++)
        if (i != d->index && d->siblings[i].gpu == d->gpu)
            return true;
    return d->sharers > 1 && !getenv("NCCL_HOSTID");
}

/* The variable overrides what a program asks for. */
static bool is_forced_to_block(void) {
    const char *text = getenv("NCCL_COMM_BLOCKING");
    return text && strtol(text, NULL, 0) == 1;
}

static void prepare(device *d, int64_t bytes, void *id) {
    cuda_state *state = state_of(d);
    if (shares_card(d))
        device_fault(d, BIGEIG_ERROR_ARGUMENT, "NCCL cannot take several workers on GPU %d",
                     d->gpu);
    if (is_forced_to_block())
        device_fault(d, BIGEIG_ERROR_ARGUMENT,
                     "with NCCL_COMM_BLOCKING=1 a fault of NCCL's would hang the job; unset it");
    if (failed(d->failure))
        return;
    if (!state->network && (state->network = calloc(1, sizeof(link_state)))) {
        pthread_mutex_init(&link_of(d)->mutex, NULL);
        state->close_network = close_link;
    }
    link_state *link = link_of(d);
    if (!link) {
        device_fault(d, BIGEIG_ERROR_HOST_MEMORY, "no host memory for NCCL's state");
        return;
    }
    finish_abort(link);
    link->comm = NULL;
    link->aborted = false;
    link->joined = link->broken = false;
    /* Also finds a card that was lost, before the others would wait for it. */
    CUDA_CALL(d, cudaStreamSynchronize, state->streams[STREAM_COMPUTE]);
    link->stream_bytes = (size_t)bytes;
    if (!link->bounce_buffers)
        CUDA_CALL(d, cudaMalloc, (void **)&link->bounce_buffers, STREAM_COUNT * link->stream_bytes);
    if (!link->marked)
        CUDA_CALL(d, cudaEventCreateWithFlags, &link->marked, cudaEventDisableTiming);
    if (link->reached || (link->reached = allocate_spill(d, sizeof *link->reached)))
        *link->reached = link->queued = 0;
    if (id)
        nccl_check(d, library.ncclGetUniqueId(id));
}

static void join(device *d, const void *id, int count, int index) {
    link_state *link = link_of(d);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    ncclUniqueId copy;
    memcpy(&copy, id, sizeof copy);
    *link->reached = link->queued = next_mark(link->queued, true);
    if (enter(link, pthread_mutex_lock))
        leave(d, library.ncclCommInitRankConfig(&link->comm, count, copy, index, &config));
    *link->reached = link->queued = next_mark(link->queued, false);
    link->joined = true;
}

static view bounce_buffers(device *d, stream s) {
    const link_state *link = link_of(d);
    return view_of_records(link->bounce_buffers + s * link->stream_bytes, link->stream_bytes / 2,
                           2);
}

/* NCCL runs a communicator's operations in order, whatever their streams. So the event, which keeps
 * the marks in order too, delays nothing. */
static void mark(device *d, stream s, bool inside) {
    link_state *link = link_of(d);
    cudaStream_t on = state_of(d)->streams[s];
    const unsigned before = link->queued, next = next_mark(before, inside);
    if (!inside && !is_in_transfer(before))
        return;
    link->queued = next;
    if (!((is_in_transfer(before) || CUDA_CALL(d, cudaStreamWaitEvent, on, link->marked, 0)) &&
          cuda_check(d, (cudaError_t)write_in_stream(on, link->reached, next),
                     "cuStreamWriteValue32") &&
          (inside || CUDA_CALL(d, cudaEventRecord, link->marked, on))))
        link->broken = true;
}

static void send_receive(device *d, stream s, int to, view sent, int from, view received) {
    link_state *link = link_of(d);
    cudaStream_t on = state_of(d)->streams[s];
    if (!enter(link, pthread_mutex_lock))
        return;
    nccl_check(d, library.ncclGroupStart());
    if (to >= 0)
        nccl_check(
            d, library.ncclSend(sent.data, (size_t)view_bytes(sent), ncclChar, to, link->comm, on));
    if (from >= 0)
        nccl_check(d, library.ncclRecv(received.data, (size_t)view_bytes(received), ncclChar, from,
                                       link->comm, on));
    leave(d, library.ncclGroupEnd());
}

static void collective(device *d, stream s, int root, view data) {
    link_state *link = link_of(d);
    cudaStream_t on = state_of(d)->streams[s];
    const size_t bytes = (size_t)view_bytes(data);
    const bool single = is_single(data.type);
    if (!enter(link, pthread_mutex_lock))
        return;
    leave(d,
          root >= 0
              ? library.ncclBroadcast(data.data, data.data, bytes, ncclChar, root, link->comm, on)
              : library.ncclAllReduce(data.data, data.data,
                                      bytes / (single ? sizeof(float) : sizeof(double)),
                                      single ? ncclFloat : ncclDouble, ncclSum, link->comm, on));
}

static void check_card(device *d) {
    if (state_of(d)->was_reset)
        return; /* it has queued nothing */
    const cudaError_t error = cudaStreamQuery(state_of(d)->streams[STREAM_COMPUTE]);
    if (error != cudaErrorNotReady && !cuda_check(d, error, "cudaStreamQuery"))
        link_of(d)->broken = true;
}

static link_report look(device *d) {
    const link_state *link = link_of(d);
    is_in_progress(d, pthread_mutex_trylock);
    return (link_report){link->broken, link->queued, *link->reached};
}

static bool complete;

static void open_library(void) {
    void *handle = dlopen("libnccl.so.2", RTLD_LAZY);
    complete = handle;
#define FIND(name) complete = complete && (*(void **)&library.name = dlsym(handle, #name));
    FUNCTIONS(FIND)
}

const card_network *find_nccl(failure *f) {
    static const card_network table = {prepare,    join,         bounce_buffers,
                                       mark,       send_receive, collective,
                                       check_card, look,         abort_link};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    if (!complete)
        fail(f, BIGEIG_ERROR_ARGUMENT, "libnccl.so.2 is not found, or is older than 2.14");
    return complete ? &table : NULL;
}
