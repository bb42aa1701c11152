#include "api/creation.h"

#include "processes/election.h"
#include "processes/membership.h"
#include "processes/nccl.h"
#include "processes/sharing.h"
#include "team/exchange.h"
#include "team/links.h"
#include "team/staging.h"
#include "team/thread.h"
#include "team/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    device_list *list;
    failure *failure;
} census;

static void *take_census(void *argument) {
    const census *c = argument;
    find_gpus(c->list, c->failure);
    return NULL;
}

static const backend *backend_for(bool gpus, const settings *s) {
    return gpus ? &cuda_backend : s->strict ? &strict_backend : &host_backend;
}

/* Unless the user named it, a card that cannot be opened is left out, down to the `fewest`. */
static void start_devices(team *t, settings *s, const backend *kind, int fewest) {
    device_list *list = &s->devices;
    for (;;) {
        const int count = (int)(s->max_devices ? min64(list->count, s->max_devices) : list->count);
        t->blas = *s->blas ? s->blas : NULL;
        open_devices(t, kind, count, list->gpus, (int)s->log);
        const failure *f = &t->failure;
        if (!failed(f) || !s->found_devices || f->status == BIGEIG_ERROR_HOST_MEMORY ||
            list->gpus[0] < 0)
            return;
        if (list->count == fewest) {
            failure_append(&t->failure, "; BIGEIG_DEVICES=cpu runs without a GPU");
            return;
        }
        const int bad = f->device;
        if (s->log)
            fprintf(stderr, "bigeig: leaving out GPU %d: %s\n", list->gpus[bad], f->message);
        memmove(list->gpus + bad, list->gpus + bad + 1,
                (size_t)(--list->count - bad) * sizeof *list->gpus);
        close_devices(t);
        memset(t, 0, sizeof *t);
    }
}

static bigeig_context *new_context(void) {
    bigeig_context *made = calloc(1, sizeof *made);
    if (!made)
        fail(thread_failure(), BIGEIG_ERROR_HOST_MEMORY, "no host memory for a context");
    return made;
}

static void start_context(bigeig_context *made, const settings *chosen, const backend *kind,
                          int fewest) {
    team *t = &made->team;
    made->settings = *chosen;
    made->references = 1;
    made->process = getpid();
    pthread_mutex_init(&made->in_use, NULL);
    start_devices(t, &made->settings, kind, fewest);
    t->verify = chosen->prefs.verify;
    if (!chosen->trusted_links)
        open_links(t, !chosen->no_peer_access, chosen->device_memory);
    for (int i = 0; i < t->size; i++)
        t->devices[i].peak = 0;
    made->machine.kind = kind;
    made->machine.count = t->size;
    made->machine.query_device = t->devices;
}

static bigeig_status hand_over(bigeig_context **ctx, bigeig_context *made) {
    const team *t = &made->team;
    if (failed(&t->failure)) {
        fail(thread_failure(), t->failure.status, "%s", t->failure.message);
        bigeig_destroy(made);
        return thread_failure()->status;
    }
    if (t->log && is_speaker(made))
        log_unknown_variables();
    for (int i = 0; t->log && i < t->size; i++) {
        char gpu[32] = "", process[32] = "";
        if (t->devices[i].gpu >= 0)
            snprintf(gpu, sizeof gpu, " (GPU %d)", t->devices[i].gpu);
        if (made->cluster)
            snprintf(process, sizeof process, " on rank %d", made->cluster->net->index);
        fprintf(stderr, "bigeig: device %d: %s%s%s\n", t->first_worker + i, t->devices[i].name, gpu,
                process);
    }
    *ctx = made;
    return BIGEIG_SUCCESS;
}

bigeig_status open_context(bigeig_context **ctx, const settings *chosen, const backend *kind) {
    bigeig_context *made = new_context();
    if (!made)
        return thread_failure()->status;
    start_context(made, chosen, kind, 1);
    made->machine.fast_links = true;
    for (int i = 0; i < made->team.size; i++)
        made->machine.fast_links &= made->team.devices[i].fast_links;
    made->machine.buffer_bytes =
        staging_bytes(kind, made->team.size) +
        (made->team.transport == &host_transport ? 2 * bounce_bytes(kind) : 0);
    return hand_over(ctx, made);
}

static settings read_settings(bigeig_context **ctx, const bigeig_config *config, failure *f) {
    settings chosen = {0};
    failure_clear(f);
    if (!ctx) {
        fail(f, BIGEIG_ERROR_ARGUMENT, "ctx is NULL");
        return chosen;
    }
    *ctx = NULL;
    resolve_settings(config, false, &chosen, f);
    chosen.found_devices = chosen.devices.count == 0;
    return chosen;
}

bigeig_status bigeig_create(bigeig_context **ctx, const bigeig_config *config) {
    failure *f = thread_failure();
    settings chosen = read_settings(ctx, config, f);
    if (!failed(f) && (chosen.found_devices || chosen.devices.gpus[0] >= 0))
        run_on_own_stack(take_census, &(census){&chosen.devices, f}, f);
    return failed(f)
               ? (bigeig_status)f->status
               : open_context(ctx, &chosen, backend_for(chosen.devices.gpus[0] >= 0, &chosen));
}

/* Each process may have its own devices, cap and log. */
static terms terms_of_settings(const settings *s) {
    terms t = terms_of_call(CALL_CREATE);
    add_to_terms(&t, "the setting max_devices", s->max_devices, 'i');
    add_to_terms(&t, "the setting host_memory", s->prefs.host_bounded ? s->prefs.host_memory : -1,
                 0);
    add_to_terms(&t, "the setting peer_access", !s->no_peer_access, 'i');
    add_to_terms(&t, "the setting transport", s->transport, 0);
    add_to_terms(&t, "the setting nccl_timeout", s->nccl_timeout, 'i');
    add_to_terms(&t, "the setting strict", s->strict, 'i');
    add_to_terms(&t, "the setting method", s->prefs.method, 0);
    add_to_terms(&t, "the setting emulation", s->prefs.emulation, 0);
    add_to_terms(&t, "the setting probe", !s->prefs.unprobed, 'i');
    add_to_terms(&t, "the setting verify", s->prefs.verify, 'i');
    add_to_terms(&t, "the setting band", s->prefs.band, 'i');
    add_to_terms(&t, "the setting block", s->prefs.block, 'i');
    add_to_terms(&t, "the setting leaf", s->prefs.leaf, 'i');
    add_to_terms(&t, "the setting slab", s->prefs.slab, 'i');
    add_to_terms(&t, "the setting turns", s->prefs.turns, 'i');
    add_to_terms(&t, "the setting interior", s->prefs.interior, 'i');
    add_to_terms(&t, "the setting sample", !s->prefs.unsampled, 'i');
    return t;
}

static void join_cluster(bigeig_context *made, network *net, const election *elected) {
    team *t = &made->team;
    for (int i = 0, seat = 0; i < t->size; i++, seat++) {
        while (elected->mine.gpus[seat] != t->devices[i].gpu) /* it was left out */
            seat++;
        t->devices[i].sharers = elected->sharers[seat];
    }
    cluster *c = made->cluster = form_cluster(net, t, elected->node);
    if (!c)
        return;
    if (c->workers == 0)
        fail(&t->failure, BIGEIG_ERROR_DEVICE,
             "no rank could open a GPU; BIGEIG_LOG=1 says why, and BIGEIG_DEVICES=cpu runs without "
             "one");
    if (!made->settings.no_peer_access)
        share_buffers(c, elected->node);
    c->nccl_refused = !elected->gpus || made->settings.transport == TRANSPORT_MPI ||
                      (made->settings.no_peer_access && made->settings.transport == TRANSPORT_AUTO);
    c->nccl_timeout =
        made->settings.nccl_timeout ? (double)made->settings.nccl_timeout : DEFAULT_NCCL_TIMEOUT;
    made->machine.nccl = !c->nccl_refused;
    made->machine.count = c->workers;
    made->machine.nodes = c->nodes;
    made->machine.buffer_bytes = staging_bytes(t->kind, 1) + worker_bytes(t->kind);
    made->machine.process_bytes = server_bytes(t->kind);
}

bigeig_status create_on_network(bigeig_context **ctx, const bigeig_config *config, network *net) {
    failure *f = thread_failure();
    settings chosen = read_settings(ctx, config, f);
    bigeig_context *made = new_context();
    const terms t = terms_of_settings(&chosen);
    const int most =
        (int)(chosen.max_devices ? min64(chosen.max_devices, MAX_WORKERS) : MAX_WORKERS);
    const election elected =
        agree_on(net, f, &t) ? elect(net, chosen.devices, most, f) : (election){0};
    if (failed(f) || !made) {
        free(made);
        net->close(net);
        return f->status;
    }
    chosen.devices = elected.mine;
    chosen.found_devices &= elected.gpus;
    start_context(made, &chosen, backend_for(elected.gpus, &chosen), 0);
    join_cluster(made, net, &elected);
    if (!made->cluster)
        net->close(net);
    return hand_over(ctx, made);
}

static void free_context(bigeig_context *ctx) {
    close_devices(&ctx->team);
    dissolve_cluster(ctx->cluster);
    pthread_mutex_destroy(&ctx->in_use);
    free(ctx);
}

void close_lanes(bigeig_context *ctx) {
    if (ctx->lanes)
        free_context(ctx->lanes);
    ctx->lanes = NULL;
}

/* The child of a fork has the context's memory but not its threads, so it can only leave it be. */
void bigeig_destroy(bigeig_context *ctx) {
    if (!ctx || ctx->process != getpid() || --ctx->references > 0)
        return;
    close_lanes(ctx);
    free_context(ctx);
}
