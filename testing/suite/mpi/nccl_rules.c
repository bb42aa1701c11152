/* cuda/nccl.c on a made-up NCCL, which holds it to the rules of NCCL's guide. The linker puts these
 * functions in place of CUDA's and the loader's, so no GPU is needed. */
#include "../../../cuda/state.h"
#include "device/cards.h"
#include "support/check.h"

#include <limits.h>
#include <nccl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NEVER = INT_MAX, GPU = 3 };

static struct ncclComm {
    atomic_int polls_needed, polls_left; /* before a call is carried out */
    atomic_int error, inside, inits, aborts, groups, breaches;
    atomic_int abort_gpu;
    atomic_bool abort_may_end, launch_blocks;
} comm;

/* A call stays inside for a while, so that an abort could meet it there. */
static ncclResult_t call(bool may_be_in_progress) {
    comm.breaches += comm.inside++ || comm.aborts || (comm.polls_left && !may_be_in_progress);
    usleep(300);
    comm.inside--;
    return ncclSuccess;
}

static ncclResult_t begin_work(void) {
    call(false);
    comm.polls_left = comm.polls_needed;
    return ncclInProgress;
}

static ncclResult_t get_id(ncclUniqueId *id) {
    memset(id, 1, sizeof *id);
    return ncclSuccess;
}
static ncclResult_t init(ncclComm_t *made, int count, ncclUniqueId id, int index,
                         const ncclConfig_t *config) {
    comm.breaches += config->blocking != 0 || id.internal[0] != 1 || index >= count;
    *made = &comm;
    comm.inits++;
    return begin_work();
}
static ncclResult_t get_state(ncclComm_t c, ncclResult_t *state) {
    call(true);
    c->polls_left -= c->polls_left > 0;
    *state = c->error ? (ncclResult_t)c->error : c->polls_left ? ncclInProgress : ncclSuccess;
    return ncclSuccess;
}
static ncclResult_t plain_call(void) {
    return call(false);
}
static ncclResult_t end_group(void) {
    comm.groups++;
    while (comm.launch_blocks && !comm.aborts)
        usleep(300);
    return comm.launch_blocks ? ncclSuccess : begin_work();
}

static _Thread_local int current_gpu;

static ncclResult_t abort_comm(ncclComm_t c) {
    c->aborts++;
    c->breaches += c->inside;
    c->abort_gpu = current_gpu;
    while (!c->abort_may_end)
        usleep(300);
    return ncclSuccess;
}
static const char *error_text(ncclResult_t result) {
    return result == ncclRemoteError ? "remote error" : "another error";
}

MOCK(void *, dlopen, const char *name, int flags) {
    (void)flags;
    return strcmp(name, "libnccl.so.2") ? NULL : &comm;
}
MOCK(void *, dlsym, void *library, const char *name) {
    static const struct {
        const char *name;
        void *function;
    } table[] = {{"ncclGetUniqueId", get_id},
                 {"ncclCommInitRankConfig", init},
                 {"ncclCommGetAsyncError", get_state},
                 {"ncclGroupStart", plain_call},
                 {"ncclSend", plain_call},
                 {"ncclRecv", plain_call},
                 {"ncclBroadcast", begin_work},
                 {"ncclAllReduce", begin_work},
                 {"ncclGroupEnd", end_group},
                 {"ncclCommAbort", abort_comm},
                 {"ncclGetErrorString", error_text}};
    for (int64_t i = 0; library && i < COUNT(table); i++)
        if (strcmp(name, table[i].name) == 0)
            return table[i].function;
    return NULL;
}

/* The card writes a mark only when a test lets it. */
static unsigned word, pending[8];
static int pending_count;
static cudaError_t card_error;

MOCK(void *, allocate_spill, device *d, int64_t bytes) {
    (void)d, (void)bytes;
    return &word;
}
MOCK(void, release_spill, device *d, void *memory) {
    (void)d, (void)memory;
}
MOCK(int, write_in_stream, void *on, void *to, unsigned value) {
    (void)on;
    comm.breaches += to != &word || comm.polls_left; /* it would overtake NCCL's kernel */
    pending[pending_count++] = value;
    return (int)card_error;
}
MOCK(cudaError_t, cudaSetDevice, int card) {
    current_gpu = card;
    return cudaSuccess;
}
#define CARD_CALL(name)                                                                            \
    MOCK(cudaError_t, name, void) {                                                                \
        return card_error;                                                                         \
    }
CARD_CALL(cudaMalloc)
CARD_CALL(cudaFree)
CARD_CALL(cudaEventCreateWithFlags)
CARD_CALL(cudaEventRecord)
CARD_CALL(cudaStreamWaitEvent)
CARD_CALL(cudaStreamSynchronize)
CARD_CALL(cudaStreamQuery)

static failure outcome;
static cuda_state state;
static device card = {&cuda_backend, &state, &card, .count = 1, .gpu = GPU, .failure = &outcome};
static const card_network *nccl;
static const rank_group both = {2, 1};
static char id[CARD_NETWORK_ID_BYTES];

static void close_link(void *unused) {
    (void)unused;
    comm.abort_may_end = true;
    state.close_network(&card);
    expect_equal("breaches of NCCL's rules", comm.breaches, 0);
    expect_equal("aborts", comm.aborts, comm.inits);
    expect_equal("the card of the abort", comm.abort_gpu, GPU);
}

static void prepare(int polls_needed) {
    failure_clear(&outcome);
    state = (cuda_state){0};
    comm = (struct ncclComm){.polls_needed = polls_needed};
    card_error = cudaSuccess;
    pending_count = 0;
    if (!(nccl = find_nccl(&outcome)))
        give_up(outcome.message);
    nccl->prepare(&card, 1 << 20);
    if (failed(&outcome))
        return;
    nccl->make_id(&card, id);
    at_scope_end(close_link, NULL);
}

static void *join(void *unused) {
    nccl->join(&card, id, both, 1);
    return unused;
}

static void *transfer(void *unused) {
    nccl->send_receive(&card, STREAM_TRANSFER, 0, (view){0}, 0, (view){0});
    return unused;
}

static void marks_tell_where_the_card_is(void) {
    prepare(3);
    join(NULL);
    const link_report idle = nccl->look(&card);
    EXPECT(!is_in_transfer(idle.reached) && idle.reached == idle.queued);
    for (int piece = 0; piece < 2; piece++) {
        nccl->mark(&card, STREAM_TRANSFER, true);
        transfer(NULL);
    }
    nccl->mark(&card, STREAM_TRANSFER, false);
    unsigned before = idle.reached;
    expect_equal("the mark of a busy card", nccl->look(&card).reached, before);
    expect_equal("marks", pending_count, 3);
    for (int i = 0; i < pending_count; before = pending[i++]) {
        word = pending[i];
        const link_report now = nccl->look(&card);
        EXPECT(now.reached > before && is_in_transfer(now.reached) == (i < 2) &&
               (now.reached == now.queued) == (i == 2) && !now.broken);
    }
    EXPECT(comm.groups == 2 && !failed(&outcome));
}

/* The mark after it must not overtake NCCL's kernel. */
static void a_collective_is_queued_when_it_returns(void) {
    prepare(3);
    join(NULL);
    for (int root = -1; root <= 0; root++) {
        nccl->mark(&card, STREAM_COMPUTE, true);
        nccl->collective(&card, STREAM_COMPUTE, both, root, (view){0});
        nccl->mark(&card, STREAM_COMPUTE, false);
    }
    EXPECT(!comm.breaches && !failed(&outcome));
}

/* Neither the worker nor this thread waits for ncclCommAbort to end. */
static void abort_during(void *(*stuck)(void *)) {
    pthread_t worker;
    comm.polls_needed = NEVER;
    pthread_create(&worker, NULL, stuck, NULL);
    while (!comm.polls_left || comm.polls_left > NEVER - 5)
        usleep(300);
    EXPECT(is_in_transfer(nccl->look(&card).reached) == (stuck == join));
    nccl->abort(&card);
    pthread_join(worker, NULL);
    nccl->abort(&card);
    transfer(NULL);
    EXPECT(!nccl->look(&card).broken);
}

static void start_that_never_ends(void) {
    prepare(0);
    abort_during(join);
}

static void launch_that_never_ends(void) {
    prepare(0);
    join(NULL);
    abort_during(transfer);
}

/* Older releases launch on the caller's thread, which waits if the card's queue is full. */
static void launch_that_blocks(void) {
    pthread_t worker;
    prepare(0);
    join(NULL);
    comm.launch_blocks = true;
    pthread_create(&worker, NULL, transfer, NULL);
    while (!comm.groups)
        usleep(300);
    EXPECT(!nccl->look(&card).broken);
    nccl->abort(&card);
    pthread_join(worker, NULL);
}

/* An abort may wait for the other communicators' transfers, which only their own aborts end. */
static void all_groups_are_aborted_at_once(void) {
    prepare(0);
    for (int count = 2; count < 2 + MOST_GROUPS; count++)
        nccl->join(&card, id, (rank_group){count, 1}, 1);
    nccl->abort(&card);
    for (int waits = 0; comm.aborts < MOST_GROUPS && waits < 20000; waits++)
        usleep(300);
    expect_equal("aborts that have begun", comm.aborts, MOST_GROUPS);
}

static void start_that_fails_later(void) {
    prepare(NEVER);
    comm.error = ncclRemoteError;
    join(NULL);
    EXPECT(nccl->look(&card).broken);
    expect_text(outcome.message, "starting NCCL failed on GPU 3 (remote error)");
}

static void error_while_the_card_waits(void) {
    prepare(2);
    join(NULL);
    transfer(NULL);
    comm.error = ncclRemoteError;
    EXPECT(nccl->look(&card).broken && outcome.status == BIGEIG_ERROR_DEVICE);
    expect_text(outcome.message, "a transfer by NCCL failed on GPU 3 (remote error)");
}

static void lost_card_breaks_the_link(void) {
    prepare(0);
    join(NULL);
    card_error = cudaErrorNotReady;
    nccl->check_card(&card);
    EXPECT(!nccl->look(&card).broken);
    card_error = cudaErrorIllegalAddress;
    nccl->check_card(&card);
    EXPECT(nccl->look(&card).broken && outcome.status == BIGEIG_ERROR_DEVICE_LOST);
}

static void blocking_is_refused(void) {
    setenv("NCCL_COMM_BLOCKING", "1", 1);
    prepare(0);
    unsetenv("NCCL_COMM_BLOCKING");
    expect_text(outcome.message, "NCCL_COMM_BLOCKING=1");
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(marks_tell_where_the_card_is),
                                 TEST(start_that_never_ends),
                                 TEST(launch_that_never_ends),
                                 TEST(start_that_fails_later),
                                 TEST(all_groups_are_aborted_at_once),
                                 TEST(a_collective_is_queued_when_it_returns),
                                 TEST(error_while_the_card_waits),
                                 TEST(lost_card_breaks_the_link),
                                 TEST(launch_that_blocks),
                                 TEST(blocking_is_refused)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
