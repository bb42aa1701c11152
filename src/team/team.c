#include "team/team.h"

#include "team/thread.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Waking a thread can take longer than a small job. So it looks for its cue this long before it
 * sleeps: the caller for the end of a job, and a rank for the next one. */
#define POLLING_SECONDS 300e-6

typedef bool cue(const team *t, int64_t jobs_seen);

/* Polling would only hold up the thread that is to give the cue, if that is on the same core. */
static void lock_on_cue(team *t, cue *has_come, int64_t jobs_seen, const atomic_int *its_core) {
    const double end = seconds_now() + POLLING_SECONDS;
    while (t->polls && *its_core != sched_getcpu() && seconds_now() < end)
        if (has_come(t, jobs_seen) && pthread_mutex_trylock(&t->mutex) == 0)
            return;
    pthread_mutex_lock(&t->mutex);
    while (!has_come(t, jobs_seen))
        pthread_cond_wait(&t->changed, &t->mutex);
}

static bool has_new_job(const team *t, int64_t jobs_seen) {
    return t->jobs != jobs_seen;
}

static bool needs_caller(const team *t, int64_t jobs_seen) {
    (void)jobs_seen;
    return t->finished == t->present || t->asked;
}

static bool take_place(rank *r) {
    const team *t = r->team;
    r->count = t->active.count;
    r->neighbours = t->present;
    r->part_entries = 0;
    r->bounded = false;
    r->transport = t->transport;
    for (r->index = 0; r->index < r->count; r->index++)
        if (t->active.workers[r->index] == t->first_worker + r->device->index)
            return true;
    return false;
}

static void run_job(rank *r) {
    team *t = r->team;
    r->device->awaited = -1;
    if (r->device->backend->resume)
        r->device->backend->resume(r->device);
    t->job(r, t->argument);
    r->device->backend->drain(r->device);

    /* Peers may still be copying from this rank's memory until they have drained too. */
    pthread_mutex_lock(&t->mutex);
    t->drained++;
    if (t->present > 1)
        pthread_cond_broadcast(&t->changed);
    while (t->drained < t->present)
        pthread_cond_wait(&t->changed, &t->mutex);
    pthread_mutex_unlock(&t->mutex);
    device_release(r->device, r->scratch.data, view_bytes(r->scratch));
    r->scratch = (view){0};
    free(r->host_scratch);
    if (r->spill_scratch)
        r->device->backend->release(r->device, MEMORY_SPILL, r->spill_scratch);
    r->host_scratch = r->spill_scratch = NULL;
}

static void *serve(void *argument) {
    rank *r = argument;
    team *t = r->team;
    for (int64_t seen = 0;;) {
        lock_on_cue(t, has_new_job, seen, &t->callers_core);
        r->core = sched_getcpu();
        seen = t->jobs;
        const bool stops = !t->job, takes_part = !stops && take_place(r);
        pthread_mutex_unlock(&t->mutex);
        if (stops)
            return NULL;
        if (!takes_part)
            continue;
        run_job(r);
        pthread_mutex_lock(&t->mutex);
        t->finished++;
        pthread_cond_broadcast(&t->changed);
        pthread_mutex_unlock(&t->mutex);
    }
}

void team_launch(team *t, const rank_map *ranks, team_job *job, void *argument) {
    pthread_mutex_lock(&t->mutex);
    t->callers_core = sched_getcpu();
    t->job = job;
    t->argument = argument;
    t->active = *ranks;
    t->present = t->at_barrier = t->drained = 0;
    t->finished = 0;
    for (int i = ranks->count; i-- > 0;) {
        const int here = ranks->workers[i] - t->first_worker;
        if (here < 0 || here >= t->size)
            continue;
        t->leader = &t->ranks[here];
        t->leader->addressee = NOBODY;
        t->present++;
    }
    t->jobs++;
    pthread_cond_broadcast(&t->changed);
    pthread_mutex_unlock(&t->mutex);
}

/* At 1 the results are complete, and there is nothing left to cancel. */
void team_call_back(team *t, bigeig_stage stage, double done) {
    if (t->callback && t->callback(t->callback_user, stage, done) && done < 1)
        fail(&t->failure, BIGEIG_ERROR_CANCELLED,
             "cancelled by the progress callback in stage \"%s\"", bigeig_stage_name(stage));
}

bool team_attend(team *t, bool wait) {
    if (wait)
        lock_on_cue(t, needs_caller, 0, &t->leader->core);
    else
        pthread_mutex_lock(&t->mutex);
    const team_errand *asked = t->asked;
    if (asked) {
        pthread_mutex_unlock(&t->mutex);
        asked->run(t, asked->argument);
        pthread_mutex_lock(&t->mutex);
        t->asked = NULL;
        pthread_cond_broadcast(&t->changed);
    }
    const bool ended = t->finished == t->present;
    pthread_mutex_unlock(&t->mutex);
    return ended;
}

void team_run_on(team *t, const rank_map *ranks, team_job *job, void *argument) {
    team_launch(t, ranks, job, argument);
    while (!team_attend(t, true))
        continue;
}

void team_run(team *t, int count, team_job *job, void *argument) {
    rank_map first = {.count = count};
    for (int i = 0; i < count; i++)
        first.workers[i] = t->first_worker + i;
    team_run_on(t, &first, job, argument);
}

void team_ask(rank *r, errand_function *run, void *argument) {
    team *t = r->team;
    const team_errand mine = {run, argument};
    pthread_mutex_lock(&t->mutex);
    while (t->asked)
        pthread_cond_wait(&t->changed, &t->mutex);
    t->asked = &mine;
    pthread_cond_broadcast(&t->changed);
    while (t->asked == &mine)
        pthread_cond_wait(&t->changed, &t->mutex);
    pthread_mutex_unlock(&t->mutex);
}

void team_start(team *t, const backend *kind, int count, const int *gpus, int log) {
    t->size = count;
    t->log = log;
    t->kind = kind;
    t->leader = t->ranks;
    cpu_set_t cores;
    t->polls = sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) > count;
    pthread_mutex_init(&t->mutex, NULL);
    pthread_cond_init(&t->changed, NULL);
    for (int i = 0; i < count; i++) {
        t->devices[i] = (device){.backend = kind,
                                 .siblings = t->devices,
                                 .index = i,
                                 .count = count,
                                 .gpu = gpus[i],
                                 .blas = t->blas,
                                 .failure = &t->failure,
                                 .log_transfers = log >= 2};
        for (int other = 0; other < count; other++)
            t->devices[i].sharers += gpus[other] == gpus[i];
        t->ranks[i] = (rank){.team = t, .device = &t->devices[i], .index = i};
    }
    int error = 0;
    while (t->threads < count && !error) {
        error = start_thread(&t->ranks[t->threads].thread, COMPUTING_STACK_BYTES, serve,
                             &t->ranks[t->threads]);
        t->threads += !error;
    }

    if (error)
        fail(&t->failure, BIGEIG_ERROR_HOST_MEMORY, "cannot start a thread for device %d: %s",
             t->threads, strerror(error));
}

void team_stop(team *t) {
    team_run(t, 0, NULL, NULL);
    for (int i = 0; i < t->threads; i++)
        pthread_join(t->ranks[i].thread, NULL);
    pthread_cond_destroy(&t->changed);
    pthread_mutex_destroy(&t->mutex);
}
