#include "processes/jobs.h"

#include "processes/agreement.h"
#include "processes/server.h"
#include "processes/transports.h"
#include "processes/waiting.h"
#include "processes/watch.h"
#include "team/progress.h"

#include <string.h>

static void find_owners(cluster *c, int index, const char *name) {
    const dealt_matrix *m = &c->matrices[index];
    const int height = m->rows.processes, places = height * m->cols.processes;
    memset(m->owners, -1, (size_t)places * sizeof *m->owners);
    for (int process = 0; process < c->net->size; process++) {
        const int place = c->introductions[process].places[index] - 1;
        if (place >= 0 && m->owners[place] >= 0)
            fail(&c->team->failure, BIGEIG_ERROR_ARGUMENT,
                 "ranks %d and %d are both at row %d, column %d of the grid of %s",
                 m->owners[place], process, place % height, place / height, name);
        else if (place >= 0)
            m->owners[place] = process;
    }
    for (int place = 0; place < places; place++)
        if (m->owners[place] < 0)
            fail(&c->team->failure, BIGEIG_ERROR_ARGUMENT,
                 "no rank is at row %d, column %d of the grid of %s", place % height,
                 place / height, name);
}

void introduce(cluster *c, int count, const char *const *names) {
    const size_t bytes = (size_t)c->net->size * sizeof *c->introductions;
    introduction *mine = (introduction *)memset(c->introductions, 0, bytes) + c->net->index;
    mine->listens = c->team->callback != NULL;
    for (int i = 0; i < count; i++) {
        const dealt_matrix *m = &c->matrices[i];
        mine->places[i] = m->my_row < 0 ? 0 : 1 + m->my_row + m->my_col * m->rows.processes;
    }
    merge(c->net, MERGE_OR, c->introductions, bytes);
    for (int i = 0; i < count; i++)
        find_owners(c, i, names[i]);
    c->announced_percent = -1;
}

bool spans_processes(const cluster *c, const rank_map *ranks) {
    for (int i = 1; i < ranks->count; i++)
        if (c->addresses[ranks->workers[i]].process != c->addresses[ranks->workers[0]].process)
            return true;
    return false;
}

typedef struct {
    team_job *job;
    void *argument;
    bool spread;
} cluster_job;

static void run_worker(rank *r, void *argument) {
    const cluster_job *call = argument;
    cluster *c = cluster_of(r);
    const int *workers = r->team->active.workers;
    r->neighbours = 0;
    r->ungrouped = !c->grouped;
    r->shared_process = false;
    for (int i = 0; i < r->count; i++) {
        r->shared_process |= i > 0 && c->addresses[i].process == c->addresses[i - 1].process;
        r->neighbours += c->addresses[workers[i]].node == c->addresses[workers[r->index]].node;
        r->ungrouped |= workers[i] != i;
    }
    if (call->spread)
        r->transport = !c->nccl                 ? &mpi_transport
                       : r->count == c->workers ? &nccl_transport
                                                : &nccl_pairs_transport;
    call->job(r, call->argument);
    if (call->spread) {
        leave_job(r);
        r->device->backend->drain(r->device);
        leave_job(r); /* the card may have failed only now, and others may still wait for it */
    }
    sem_post(&c->dispatcher.wakeup);
}

/* A worker's requests have all been answered when it ends. So once the workers of all processes
 * have, no new request comes. */
static void serve_until_all_end(cluster *c, watch *w) {
    bool working = true, all_ended = false;
    for (double idle_since = seconds_now(); !all_ended || is_serving(c);) {
        const bool delivered = poll_dispatcher(&c->dispatcher), served = serve_requests(c);
        working = working && !team_attend(c->team, false);
        const double patience =
            c->dispatcher.under_way || is_serving(c) ? LONG_PATIENCE : SHORT_PATIENCE;
        if (!all_ended && keep_watch(c, w, working))
            all_ended = true;
        else if (delivered || served || rest(idle_since, patience, &c->dispatcher.wakeup))
            idle_since = seconds_now();
    }
}

static void check_card(rank *r, void *unused) {
    (void)unused;
    cluster_of(r)->nccl->check_card(r->device);
}

/* What a lost card does to NCCL may have been noticed first. */
static void blame_lost_card(team *t) {
    const failure first = t->failure;
    if (first.status == BIGEIG_ERROR_DEVICE_LOST)
        return;
    failure_clear(&t->failure);
    team_run(t, t->size, check_card, NULL);
    fail_on(&t->failure, first.device, first.status, first.message);
}

void run_on_cluster(cluster *c, const rank_map *ranks, team_job *job, void *argument) {
    cluster_job call = {job, argument, spans_processes(c, ranks)};
    watch w = {.on = call.spread && c->nccl, .last = seconds_now()};
    team_launch(c->team, ranks, run_worker, &call);
    serve_until_all_end(c, &w);
    if (w.aborted) {
        blame_lost_card(c->team);
        c->nccl = NULL;
    }
    settle(c->net, &c->team->failure);
}
