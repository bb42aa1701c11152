/* The network of processes/network.h, on a communicator. */
#include "api/private.h"

#include <bigeig/bigeig_mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(MPI_Request) <= sizeof(handle) && sizeof(MPI_Comm) <= sizeof(handle),
               "a handle must hold MPI's request or communicator");

static MPI_Comm comm_of(const network *net) {
    MPI_Comm comm;
    memcpy(&comm, &net->comm, sizeof(MPI_Comm));
    return comm;
}

/* Every request is ended by `done`, which the analyser cannot see. */
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
static void send(network *net, const void *data, int bytes, int to, int tag, handle *t) {
    MPI_Isend(data, bytes, MPI_BYTE, to, tag, comm_of(net), (MPI_Request *)t);
}

static void receive(network *net, void *data, int bytes, int from, int tag, handle *t) {
    MPI_Irecv(data, bytes, MPI_BYTE, from, tag, comm_of(net), (MPI_Request *)t);
}

static void all_reduce(network *net, merge_kind kind, int64_t *words, int count, handle *t) {
    MPI_Iallreduce(MPI_IN_PLACE, words, count, MPI_INT64_T,
                   kind == MERGE_OR    ? MPI_BOR
                   : kind == MERGE_MAX ? MPI_MAX
                                       : MPI_SUM,
                   comm_of(net), (MPI_Request *)t);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static int sender(network *net, int tag) {
    int waiting = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, comm_of(net), &waiting, &status);
    return waiting ? status.MPI_SOURCE : -1;
}

static bool done(network *net, handle *t) {
    (void)net;
    int finished = 0;
    MPI_Test((MPI_Request *)t, &finished, MPI_STATUS_IGNORE);
    return finished;
}

static bool mpi_is_running(void) {
    int begun = 0, ended = 0;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    return begun && !ended;
}

/* MPI_Comm_free is collective, and destroying a context is not. So its communicator is kept for the
 * next context of the same ranks, or else left to MPI_Finalize. */
enum { MOST_SPARES = 256 };

typedef struct {
    MPI_Comm comm;
    int64_t serial; /* from 1 */
} spare;

static spare spares[MOST_SPARES];
static int spare_count;
static pthread_mutex_t spares_mutex = PTHREAD_MUTEX_INITIALIZER;

static void keep_spare(spare s) {
    pthread_mutex_lock(&spares_mutex);
    if (s.serial && spare_count < MOST_SPARES)
        spares[spare_count++] = s;
    pthread_mutex_unlock(&spares_mutex);
}

/* The newest, so that an old one which only some ranks have given up is not in the way. */
static spare take_spare(MPI_Comm like) {
    spare *newest = NULL, taken = {MPI_COMM_NULL, 0};
    pthread_mutex_lock(&spares_mutex);
    for (spare *s = spares; s < spares + spare_count; s++) {
        int relation = MPI_UNEQUAL;
        MPI_Comm_compare(like, s->comm, &relation);
        if (relation == MPI_CONGRUENT && s->serial > taken.serial)
            taken = *(newest = s);
    }
    if (newest)
        *newest = spares[--spare_count];
    pthread_mutex_unlock(&spares_mutex);
    return taken;
}

static void close_network(network *net) {
    keep_spare((spare){comm_of(net), net->serial});
}

/* A spare serves if all ranks bring the same. The first rank numbers a new communicator. */
static bool open_network(network *net, MPI_Comm comm) {
    static atomic_llong serials;
    MPI_Comm_rank(comm, &net->index);
    MPI_Comm_size(comm, &net->size);
    const spare mine = take_spare(comm);
    int64_t most[] = {mine.serial, -mine.serial, net->index ? 0 : ++serials};
    const bool told =
                   MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_INT64_T, MPI_MAX, comm) == MPI_SUCCESS,
               reused = told && mine.serial && most[0] == -most[1];
    net->serial = reused ? mine.serial : most[2];
    memcpy(&net->comm, &mine.comm, sizeof(MPI_Comm));
    if (!reused)
        keep_spare(mine);
    return reused || (told && MPI_Comm_dup(comm, (MPI_Comm *)&net->comm) == MPI_SUCCESS);
}

static bigeig_status refuse_alone(bigeig_context **ctx, const char *why) {
    failure *f = core()->thread_failure();
    f->status = BIGEIG_SUCCESS;
    if (ctx)
        *ctx = NULL;
    return core()->fail(f, BIGEIG_ERROR_ARGUMENT, "%s", why);
}

/* No error of MPI's is looked at, so none may return. */
bigeig_status bigeig_mpi_create(bigeig_context **ctx, MPI_Comm comm, const bigeig_config *config) {
    int inter = 0;
    if (!mpi_is_running())
        return refuse_alone(ctx, "MPI is not running; call MPI_Init first");
    if (comm == MPI_COMM_NULL || (MPI_Comm_test_inter(comm, &inter), inter))
        return refuse_alone(ctx, "comm is MPI_COMM_NULL or an intercommunicator");
    network net = {.send = send, receive, sender, all_reduce, done, close_network};
    if (!open_network(&net, comm))
        return refuse_alone(ctx, "comm cannot be duplicated");
    MPI_Comm_set_errhandler(comm_of(&net), MPI_ERRORS_ARE_FATAL);
    return core()->create(ctx, config, &net);
}

bigeig_status bigeig_mpi_create_f(bigeig_context **ctx, MPI_Fint comm,
                                  const bigeig_config *config) {
    return bigeig_mpi_create(ctx, mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, config);
}

int64_t bigeig_local_rows(const bigeig_layout *layout, int64_t count) {
    return core()->local_count(layout, count, false);
}

int64_t bigeig_local_cols(const bigeig_layout *layout, int64_t count) {
    return core()->local_count(layout, count, true);
}
