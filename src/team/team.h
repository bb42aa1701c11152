/* One host thread per device, all running the same job. */
#ifndef BIGEIG_TEAM_TEAM_H
#define BIGEIG_TEAM_TEAM_H

#include "device/device.h"
#include "team/handoff.h"

#include <pthread.h>

/* A worker is a device of any process that takes part. Without MPI there is one process. */
enum { STAGE_COUNT = BIGEIG_STAGE_REBUILD + 1, MAX_WORKERS = BIGEIG_MAX_WORKERS };

typedef struct team team;
typedef struct rank rank;

/* The workers of a job, by their numbers in the context: rank i is workers[i]. */
typedef struct {
    int count;
    int workers[MAX_WORKERS];
} rank_map;

typedef struct {
    int64_t most[2];
} votes;

/* How the ranks of a job reach each other. All make the same calls in the same order, until the
 * call has failed; from then on a rank makes none. */
typedef struct {
    /* A barrier that leaves the largest of each vote. False if the call has failed on any rank. */
    bool (*agree)(rank *r, votes *cast);
    /* Later work on the stream sees what was received, and may overwrite what was sent. */
    void (*exchange)(rank *r, stream s, const exchange *e);
    /* Between packed views on the host. Either peer may be NOBODY. */
    void (*send_receive)(rank *r, int to, view sent, int from, view received);
    /* In each group, a broadcast from the place `root`, or with NOBODY for that a sum. As an
     * exchange, but by the network's own routes. NULL if it has none, and both are made of
     * exchanges. */
    void (*collective)(rank *r, stream s, rank_group among, int root, view data);
} transport;

struct rank {
    team *team;
    device *device;
    const transport *transport;
    int index, count;     /* among the ranks of the running job */
    int neighbours;       /* those of them on this node, with this one */
    int64_t part_entries; /* for part_count, in this job */
    bool bounded;         /* this job's large products are, as operation.h defines it */
    bool quiet;           /* it reports no progress */
    bool ungrouped; /* the transport has no collectives for the rows and columns of this job's grid
                     */
    bool shared_process; /* some MPI process has several workers */
    bool in_span;        /* as exchange.h defines it */
    pthread_t thread;
    atomic_int core; /* where that last began a job */
    view staging;    /* pinned; two columns per copier */

    /* What the other ranks read during a collective. */
    exchange exchange;
    view bounce_buffers; /* two columns on the host, if exchanges go through it */
    view outbox;         /* until `addressee` has taken it */
    int addressee;
    bool all_know; /* ranks in other processes have agreed that the call has failed */

    /* Memory that the team frees once no rank's work can touch it. */
    view scratch;
    void *host_scratch, *spill_scratch;
    view callers_block; /* in spill_scratch: two columns of bytes, for callbacks to fill or read */

    double stage_began, stage_seconds[STAGE_COUNT];
    double fractions[STAGE_COUNT]; /* of the whole job's time, by stage */
    double share;                  /* of a stage's work, that is done in one entry from now on */
    double done, stage_fraction;   /* before this stage, and in it */
};

typedef void team_job(rank *r, void *argument);

typedef void errand_function(team *t, void *argument);
typedef struct {
    errand_function *run;
    void *argument;
} team_errand;

struct team {
    const backend *kind;
    int size, threads;
    int first_worker; /* the number of devices[0] */
    const transport *transport;
    rank ranks[BIGEIG_MAX_DEVICES];
    device devices[BIGEIG_MAX_DEVICES];
    rank *leader; /* the first rank of the last job that was here */
    bool damaged_links[BIGEIG_MAX_DEVICES][BIGEIG_MAX_DEVICES];
    failure failure;
    int log;
    const char *blas; /* for the devices; set before team_start */
    bool verify;      /* every transfer to or from the host */
    bool reporting;
    bigeig_progress callback;
    void *callback_user;
    void (*announce)(rank *r, double done); /* reports to other processes, or NULL */
    void *cluster;

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    team_job *job;
    void *argument;
    _Atomic int64_t jobs; /* how many have begun */
    int64_t barriers;     /* how many have opened */
    rank_map active;
    int present, at_barrier, drained; /* of its ranks, in this process */
    atomic_int finished;
    votes counted, agreed;
    const team_errand *_Atomic asked; /* of the calling thread */
    atomic_int callers_core;
    bool polls; /* each thread and the caller can have a core */
    double report_done;
};

/* Starts a thread for each of `count` devices. `t` must be zeroed. team_stop follows even a
 * failure. */
void team_start(team *t, const backend *kind, int count, const int *gpus, int log);
void team_stop(team *t);

/* Runs a job, and returns when its devices are idle. Meanwhile this thread makes the callbacks. */
void team_run_on(team *t, const rank_map *ranks, team_job *job, void *argument);

/* The same on the first `count` devices of this process. */
void team_run(team *t, int count, team_job *job, void *argument);

/* team_run_on in two halves. team_attend makes a callback if one is due, and returns whether the
 * job has ended. With `wait`, it blocks until one of the two is so. */
void team_launch(team *t, const rank_map *ranks, team_job *job, void *argument);
bool team_attend(team *t, bool wait);

/* Calls the progress callback, on the calling thread. */
void team_call_back(team *t, bigeig_stage stage, double done);

/* Has the calling thread run a function, and waits for that. One rank does so at a time. */
void team_ask(rank *r, errand_function *run, void *argument);

static inline bool rank_failed(const rank *r) {
    return failed(r->device->failure);
}

static inline rank_group all_ranks(const rank *r) {
    return (rank_group){r->count, 1};
}

/* Stands for r in work that it does without the others. */
static inline rank by_itself(const rank *r) {
    return (rank){r->team,
                  r->device,
                  .count = 1,
                  .neighbours = r->neighbours,
                  .bounded = r->bounded,
                  .quiet = true,
                  .staging = r->staging};
}

static inline bool agree(rank *r, votes *cast) {
    return !rank_failed(r) && (r->count == 1 || r->transport->agree(r, cast));
}

/* Waits for all ranks. False, at once, if the call has failed. */
static inline bool team_barrier(rank *r) {
    return agree(r, &(votes){{0}});
}

#endif
