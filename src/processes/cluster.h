/* The processes of an MPI context. Those with devices have workers, which run the same steps as the
 * threads of one process do. All processes, with workers or not, serve their own part of the
 * caller's matrices. */
#ifndef BIGEIG_PROCESSES_CLUSTER_H
#define BIGEIG_PROCESSES_CLUSTER_H

#include "device/cards.h"
#include "processes/cyclic.h"
#include "processes/dispatcher.h"
#include "team/tiles.h"

enum { MAX_ARRAYS = 3, REQUEST_SLOTS = 4 };

/* A worker is number `seat` among the devices of its process. */
typedef struct {
    int process, seat, node;
} address;

/* A caller's block-cyclic or resident matrix, during one call. */
typedef struct {
    axis rows, cols;
    int my_row, my_col; /* or -1 */
    view mine;          /* this process's part */
    int card;           /* the GPU that holds it, or -1 */
    int *owners;        /* the process at each place of the grid, by columns */
    tiling tiles;       /* of a resident matrix, in place of all the above */
} dealt_matrix;

typedef enum { REQUEST_READ, REQUEST_WRITE, REQUEST_REPORT } request_kind;

/* What a worker asks of a process. */
typedef struct {
    request_kind kind;
    int thread; /* which of the asking process's; it gives the tags */
    int matrix;
    bigeig_stage stage;
    double done;
    int64_t row, col, rows, cols; /* in `mine`, or in all of a resident matrix */
    bool shared;
    int64_t at; /* if so, where the entries are in the asking process's shared buffer */
} remote_request;

/* Where a process deals with one request at a time. */
typedef struct {
    enum { SLOT_FREE, SLOT_LISTENING, SLOT_RECEIVING, SLOT_ANSWERING } state;
    int client;
    remote_request asked;
    int64_t failed; /* every answer ends with this */
    message messages[2];
    message_group group;
    char *buffer;
} request_slot;

/* What a process brings to a call. */
typedef struct {
    int32_t places[MAX_ARRAYS]; /* in each grid, counted from 1; or 0 */
    int32_t listens;            /* to progress reports */
} introduction;

/* A process's `parts`, as the others on its node find it. */
typedef struct {
    int64_t node, pid, file, bytes;
    uint64_t token;
    char *memory; /* where this process has it, or NULL */
} shared_buffer;

typedef struct {
    network net[1];
    team *team;
    dispatcher dispatcher;
    int workers, nodes, most_seats;
    address addresses[MAX_WORKERS];

    introduction *introductions; /* by process */
    dealt_matrix matrices[MAX_ARRAYS];
    request_slot slots[REQUEST_SLOTS];
    char *parts;            /* a piece for each copier of each device here */
    shared_buffer *buffers; /* by process */
    bool shares;
    bigeig_stage announced_stage;
    int announced_percent;

    const card_network *nccl; /* NULL unless the workers have joined it */
    bool nccl_refused;        /* it is not wanted or does not work, so it is not tried again */
    bool grouped;             /* it has the rows and columns of their grid too */
    double nccl_timeout;      /* in seconds */
} cluster;

static inline cluster *cluster_of(const rank *r) {
    return r->team->cluster;
}

/* Each of a device's copiers makes requests under a number of its own. */
enum { THREADS_PER_SEAT = MAX_COPIERS, TAG_REQUEST = 0 };

static inline int tag_of(int thread, bool to_server) {
    return 1 + 2 * thread + to_server;
}
static inline int tag_between(address from, address to) {
    return tag_of(BIGEIG_MAX_DEVICES * THREADS_PER_SEAT, false) + from.seat * BIGEIG_MAX_DEVICES +
           to.seat;
}

#endif
