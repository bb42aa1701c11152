#include "team/links.h"

#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"
#include "team/threads.h"

#include <stdio.h>
#include <stdlib.h>

enum { SENDER, RECEIVER };

typedef struct {
    int64_t words;
    uint64_t seed;
    bool damaged;
    double seconds;
} trial;

static uint64_t pattern_word(const trial *t, int64_t i) {
    return (t->seed + (uint64_t)i) * UINT64_C(0x9e3779b97f4a7c15);
}

/* The receiver starts with every bit wrong. */
static void copy_pattern(rank *r, void *argument) {
    trial *t = argument;
    device *d = r->device;
    const int64_t bytes = t->words * (int64_t)sizeof(uint64_t);
    uint64_t *words = calloc((size_t)t->words, sizeof *words);
    if (!words) {
        device_fault(d, BIGEIG_ERROR_HOST_MEMORY, "no host memory to test a copy");
        return;
    }
    const view on_host = view_of_records(words, (size_t)bytes, 1);
    r->scratch = view_of_records(device_allocate(d, bytes), (size_t)bytes, 1);
    for (int64_t i = 0; i < t->words; i++)
        words[i] = r->index == SENDER ? pattern_word(t, i) : ~pattern_word(t, i);
    upload(r, r->scratch, on_host);
    d->backend->drain(d);
    team_barrier(r);
    const double began = seconds_now();
    pass_on(r, STREAM_COMPUTE,
            r->index == SENDER ? (handoff){RECEIVER, .sent = r->scratch}
                               : (handoff){.from = SENDER, .received = r->scratch},
            (view){0});
    if (r->index == RECEIVER) {
        d->backend->drain(d);
        t->seconds = seconds_now() - began;
        download(r, on_host, r->scratch);
        for (int64_t i = 0; i < t->words && !rank_failed(r); i++)
            t->damaged |= words[i] != pattern_word(t, i);
    }
    free(words);
}

/* The copy is as large as so many staging buffers. */
static trial try_link(team *t, int from, int to, int64_t buffers, int64_t limit) {
    int64_t bytes = buffers * t->ranks[from].staging.rows;
    if (limit)
        bytes = min64(bytes, limit - max64(t->devices[from].held, t->devices[to].held));
    trial result = {max64(bytes / (int64_t)sizeof(uint64_t), 1),
                    (uint64_t)(from * t->size + to + 1) << 32, false, 0};
    if (!failed(&t->failure))
        team_run_on(t, &(rank_map){2, {t->first_worker + from, t->first_worker + to}}, copy_pattern,
                    &result);
    return result;
}

static void refuse_link(team *t, int from, int to, const char *more) {
    fail(&t->failure, BIGEIG_ERROR_VERIFY,
         "a copy from device %d to device %d delivered wrong data%s", from, to, more);
}

static void choose_route(rank *r, void *direct) {
    if (r->device->backend->set_peer_access)
        r->device->backend->set_peer_access(r->device, *(const bool *)direct);
    if (!*(const bool *)direct)
        open_bounce_buffers(r);
}

static bool links_hold(team *t, bool direct, int64_t limit) {
    bool good = true;
    t->transport = direct ? &peer_transport : &host_transport;
    team_run(t, t->size, choose_route, &direct);
    for (int from = 0; from < t->size; from++)
        for (int to = 0; to < t->size; to++) {
            if (from == to || !try_link(t, from, to, 1, limit).damaged)
                continue;
            good = false;
            t->damaged_links[from][to] = true;
            if (!direct)
                refuse_link(t, from, to, ", even through the host");
            else if (t->log)
                fprintf(stderr, "bigeig: a copy from device %d to device %d delivered wrong data\n",
                        from, to);
        }
    return good;
}

void open_links(team *t, bool direct, int64_t limit) {
    if (t->size < 2 || failed(&t->failure) || (direct && links_hold(t, true, limit)))
        return;
    if (t->log)
        fprintf(stderr, "bigeig: copies between devices go through the host\n");
    links_hold(t, false, limit);
}

double check_link(team *t, int from, int to, int64_t limit) {
    if (t->damaged_links[from][to])
        refuse_link(t, from, to,
                    ", so copies now go through the host; an IOMMU can cause that, and "
                    "BIGEIG_PEER_ACCESS=0 avoids direct copies from the start");
    const trial result = try_link(t, from, to, 64, limit);
    if (result.damaged)
        refuse_link(t, from, to, "");
    return failed(&t->failure) ? 0 : (double)result.words * sizeof(uint64_t) / result.seconds;
}
