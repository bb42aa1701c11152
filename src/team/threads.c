#include "team/threads.h"

#include "team/exchange.h"

#include <string.h>

static rank *peer(const rank *r, int index) {
    return &r->team->ranks[r->team->active.workers[index] - r->team->first_worker];
}

/* The threads have one failure flag. A rank that fails wakes the others when its job ends. */
static bool agree_in_memory(rank *r, votes *cast) {
    team *t = r->team;
    pthread_mutex_lock(&t->mutex);
    const int64_t opened = t->barriers;
    for (int i = 0; i < 2; i++)
        t->counted.most[i] =
            t->at_barrier ? max64(t->counted.most[i], cast->most[i]) : cast->most[i];
    if (++t->at_barrier == r->count) {
        t->agreed = t->counted;
        t->at_barrier = 0;
        t->barriers++;
        pthread_cond_broadcast(&t->changed);
    }
    while (t->barriers == opened && !rank_failed(r))
        pthread_cond_wait(&t->changed, &t->mutex);
    *cast = t->agreed;
    pthread_mutex_unlock(&t->mutex);
    return !rank_failed(r);
}

/* Between two barriers, each rank copies from its peers' memory. Events order the copies on the
 * devices, so the host threads run ahead. */
static void exchange_directly(rank *r, stream s, const exchange *e) {
    r->exchange = *e;
    record(r->device, s, EVENT_READY);
    if (!team_barrier(r))
        return;
    for (int step = 0; step < e->steps; step++) {
        const handoff mine = step_of(e, r->index, step);
        if (mine.from == NOBODY)
            continue;
        const rank *sender = peer(r, mine.from);
        await(r->device, s, sender->device, EVENT_READY);
        copy_on(r->device, s, landing(e, mine.received),
                step_of(&sender->exchange, mine.from, step).sent);
        add_term(r, s, e, mine.received);
    }
    record(r->device, s, EVENT_DONE);
    team_barrier(r);
    for (int i = 0; i < r->count; i++)
        if (i != r->index)
            await(r->device, s, peer(r, i)->device, EVENT_DONE);
}

/* After a failure, a peer may still be reading the outbox: it lives as long as the context. */
static void send_receive(rank *r, int to, view sent, int from, view received) {
    team *t = r->team;
    rank *sender = from == NOBODY ? NULL : peer(r, from);
    pthread_mutex_lock(&t->mutex);
    if (!rank_failed(r)) {
        r->outbox = sent;
        r->addressee = to;
    }
    pthread_cond_broadcast(&t->changed);
    while (sender && sender->addressee != r->index && !rank_failed(r))
        pthread_cond_wait(&t->changed, &t->mutex);
    if (sender && !rank_failed(r)) {
        pthread_mutex_unlock(&t->mutex);
        memcpy(received.data, sender->outbox.data, (size_t)view_bytes(received));
        pthread_mutex_lock(&t->mutex);
        sender->addressee = NOBODY;
        pthread_cond_broadcast(&t->changed);
    }
    while (r->addressee != NOBODY && !rank_failed(r))
        pthread_cond_wait(&t->changed, &t->mutex);
    pthread_mutex_unlock(&t->mutex);
}

const transport peer_transport = {agree_in_memory, exchange_directly, send_receive, NULL},
                host_transport = {agree_in_memory, exchange_through_host, send_receive, NULL};
