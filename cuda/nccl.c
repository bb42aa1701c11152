/* NCCL as a card network. It is large, so it is opened only by a process that will use it.
 *
 * NCCL may be aborted only if its communicators are non-blocking and no thread is inside it. So
 * every call is made under the link's mutex, and none follows the abort. But older releases launch
 * their kernels on the caller's thread, which can then wait behind a stalled transfer. Only an
 * abort frees it, so the abort goes ahead without the mutex after a while. */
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
    const device *device;
    rank_group group;
    ncclComm_t comm;
    bool aborting; /* until `aborter` has been joined */
    pthread_t aborter;
} communicator;

typedef struct {
    pthread_mutex_t mutex;
    communicator all[MOST_GROUPS]; /* the first has all devices */
    int count;
    atomic_int unready; /* of the aborters */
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
    bool busy = false;
    if (!enter(link, lock))
        return false;
    for (int i = 0; i < link->count; i++) {
        ncclResult_t state = ncclSuccess;
        if (link->all[i].comm &&
            nccl_check(d, library.ncclCommGetAsyncError(link->all[i].comm, &state)))
            nccl_check(d, state);
        busy |= state == ncclInProgress;
    }
    pthread_mutex_unlock(&link->mutex);
    return busy;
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

/* Once one aborter waits for the card, the others may not get through a call of CUDA's. */
static void *run_abort(void *argument) {
    const communicator *c = argument;
    link_state *link = link_of(c->device);
    cudaSetDevice(c->device->gpu);
    const bool locked =
        !pthread_mutex_timedlock(&link->mutex, &(struct timespec){time(NULL) + MUTEX_SECONDS, 0});
    ncclComm_t comm = c->comm;
    if (locked)
        pthread_mutex_unlock(&link->mutex);
    link->unready--;
    for (int waits = 0; link->unready > 0 && waits < 1000; waits++)
        usleep(1000);
    if (comm)
        library.ncclCommAbort(comm);
    return NULL;
}

/* ncclCommAbort ends its communicator's transfers at once. But it may then wait for those of the
 * others, or until the node's other processes have called it too. So each call has a thread. */
static void abort_link(device *d) {
    link_state *link = link_of(d);
    if (!link || atomic_exchange(&link->aborted, true))
        return;
    link->unready = MOST_GROUPS;
    for (communicator *c = link->all; c < link->all + MOST_GROUPS; c++) {
        c->device = d;
        c->aborting = !pthread_create(&c->aborter, NULL, run_abort, c);
    }
    for (communicator *c = link->all; c < link->all + MOST_GROUPS; c++)
        if (!c->aborting)
            run_abort(c);
}

static void finish_abort(link_state *link) {
    const struct timespec limit = {time(NULL) + ABORT_SECONDS, 0};
    for (communicator *c = link->all; c < link->all + MOST_GROUPS; c++) {
        if (c->aborting && pthread_timedjoin_np(c->aborter, NULL, &limit))
            pthread_detach(c->aborter);
        c->aborting = false;
        c->comm = NULL;
    }
    link->count = 0;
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

static void prepare(device *d, int64_t bytes) {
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
}

static void make_id(device *d, void *id) {
    nccl_check(d, library.ncclGetUniqueId(id));
}

static void join(device *d, const void *id, rank_group among, int index) {
    link_state *link = link_of(d);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    ncclUniqueId copy;
    memcpy(&copy, id, sizeof copy);
    link->joined = false;
    *link->reached = link->queued = next_mark(link->queued, true);
    if (enter(link, pthread_mutex_lock)) {
        communicator *c = &link->all[link->count++];
        c->group = among;
        leave(d, library.ncclCommInitRankConfig(&c->comm, among.count, copy, place_in(among, index),
                                                &config));
    }
    *link->reached = link->queued = next_mark(link->queued, false);
    link->joined = true;
}

static view bounce_buffers(device *d, stream s) {
    const link_state *link = link_of(d);
    return view_of_records(link->bounce_buffers + s * link->stream_bytes, link->stream_bytes / 2,
                           2);
}

/* The event keeps the exchanges of both streams in one order, as NCCL requires of several
 * communicators, and with them the marks. */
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
        nccl_check(d, library.ncclSend(sent.data, (size_t)view_bytes(sent), ncclChar, to,
                                       link->all->comm, on));
    if (from >= 0)
        nccl_check(d, library.ncclRecv(received.data, (size_t)view_bytes(received), ncclChar, from,
                                       link->all->comm, on));
    leave(d, library.ncclGroupEnd());
}

static void collective(device *d, stream s, rank_group among, int root, view data) {
    link_state *link = link_of(d);
    cudaStream_t on = state_of(d)->streams[s];
    const size_t bytes = (size_t)view_bytes(data);
    const bool single = is_single(data.type);
    if (!enter(link, pthread_mutex_lock))
        return;
    const communicator *c = link->all;
    while (c->group.count != among.count || c->group.stride != among.stride)
        c++;
    leave(d, root >= 0
                 ? library.ncclBroadcast(data.data, data.data, bytes, ncclChar, root, c->comm, on)
                 : library.ncclAllReduce(data.data, data.data,
                                         bytes / (single ? sizeof(float) : sizeof(double)),
                                         single ? ncclFloat : ncclDouble, ncclSum, c->comm, on));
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
    static const card_network table = {prepare, make_id,      join,       bounce_buffers,
                                       mark,    send_receive, collective, check_card,
                                       look,    abort_link};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    if (!complete)
        fail(f, BIGEIG_ERROR_ARGUMENT, "libnccl.so.2 is not found, or is older than 2.14");
    return complete ? &table : NULL;
}
