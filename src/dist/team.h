/* One host thread per device, all running the same job. */
#ifndef BIGEIG_DIST_TEAM_H
#define BIGEIG_DIST_TEAM_H

#include "device/device.h"

#include <pthread.h>

enum { STAGE_COUNT = BIGEIG_STAGE_PRODUCT + 1, NOTE_BYTES = 64 };

typedef struct team team;

typedef struct {
    team *team;
    device *device;
    int index, count; /* among the ranks of the running job */
    pthread_t thread;
    view staging; /* pinned; two columns per lane */

    /* What the other ranks read during a collective. */
    view exposed;
    char note[NOTE_BYTES];

    /* Device memory that the team frees once no rank's work can touch it. */
    view scratch;

    double stage_began, stage_seconds[STAGE_COUNT];
    double done, stage_share; /* of the whole job: before this stage, and in it */
} rank;

typedef void team_job(rank *r, void *argument);

struct team {
    int size, threads;
    rank ranks[BIGEIG_MAX_DEVICES];
    device devices[BIGEIG_MAX_DEVICES];
    failure failure;
    int log;
    bool verify; /* every transfer to or from the host */
    bool reporting;
    bigeig_progress callback;
    void *callback_user;

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    team_job *job;
    void *argument;
    int64_t jobs, barriers; /* how many have begun, and opened */
    int active, at_barrier, drained, finished;
    bool report_pending;
    bigeig_stage report_stage;
    double report_done;
};

/* Opens `count` devices. `t` must be zeroed. team_stop follows even a failure. */
void team_start(team *t, const backend *kind, int count, const int *gpus, int log);
void team_stop(team *t);

/* Runs a job on the first `count` ranks, and returns when their devices are idle. Meanwhile this
 * thread makes the progress callbacks. */
void team_run(team *t, int count, team_job *job, void *argument);

/* Waits for all ranks. False, at once, if the call has failed. */
bool team_barrier(rank *r);

/* A barrier, after which the job goes on with its first `*count` ranks. False on the others, which
 * must return, and if the call has failed. */
bool team_narrow(rank *r, const int *count);

/* Has the calling thread report progress, and waits for its answer. */
void team_report(rank *r, double done);

static inline bool rank_failed(const rank *r) {
    return failed(&r->team->failure);
}

#endif
