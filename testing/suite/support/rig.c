#include "support/rig.h"

#include "team/staging.h"

#include <inttypes.h>
#include <stdlib.h>

static bigeig_context *contexts[BIGEIG_MAX_DEVICES + 1];

bool gpu_present(void) {
    failure f = {0};
    const int count = count_gpus(&f);
    if (failed(&f))
        give_up(f.message);
    return count > 0;
}

const int64_t *device_counts(void) {
    static const int64_t on_cpu[] = {1, 2, 3, 4, 8, -1}, few[] = {1, 2, 3, 2, 4, -1},
                         on_gpu[] = {1, 4, -1};
    return gpu_cases ? on_gpu : getenv("BIGEIG_TEST_FEW_DEVICES") ? few : on_cpu;
}

int64_t device_count_at(int64_t nth) {
    return device_counts()[nth % (gpu_cases ? 2 : 5)];
}

rig small_rig(int64_t devices) {
    const preferences
        on_cpu = {.method = BIGEIG_METHOD_TWO_STAGE, 4, 8, 4, 5, .part_entries = 48, .tail = 2},
        on_gpu = {.method = BIGEIG_METHOD_TWO_STAGE,
                  GPU_BAND,
                  GPU_TILE,
                  24,
                  150,
                  .part_entries = 6400,
                  .tail = 40};
    rig r = {devices, gpu_cases ? on_gpu : on_cpu, 0};
    r.prefs.leg = devices != 3;
    r.prefs.gridded = devices > 4;
    return r;
}

rig direct_rig(void) {
    return (rig){1, {.method = BIGEIG_METHOD_DIRECT}, 0};
}

rig one_stage_rig(void) {
    return (rig){1, {.method = BIGEIG_METHOD_ONE_STAGE}, 0};
}

rig rig_for_order(int64_t devices, int64_t n) {
    rig r = small_rig(devices);
    if (!gpu_cases && n > 100) {
        r.prefs.band = n > 1000 ? 48 : n > 250 ? 16 : 8;
        r.prefs.block = 2 * r.prefs.band;
        r.prefs.leaf = r.prefs.band;
    }
    if (n > (gpu_cases ? 600 : 100))
        r.prefs.slab = n / devices * 2 / 3;
    return r;
}

rig sampled_rig(int64_t devices, int64_t n) {
    rig r = rig_for_order(devices, n);
    r.prefs.turns = 1 + n % 3;
    r.prefs.interior = clamp64(n / 5, 1, MAX_INTERIOR);
    return r;
}

rig splitting(bool wanted, rig r) {
    r.prefs.split = wanted ? 1 : -1;
    return r;
}

rig on_grid(rig r) {
    r.prefs.gridded = true;
    return r;
}

rig emulating(rig r) {
    r.prefs.emulation = EMULATION_ON;
    return r;
}

const char *rig_text(rig r) {
    const preferences w = r.prefs;
    const char *limit = r.memory ? scoped_text(" memory=%" PRId64, r.memory) : "";
    if (w.method == BIGEIG_METHOD_DIRECT || w.method == BIGEIG_METHOD_ONE_STAGE)
        return scoped_text("devices=%" PRId64 " %s%s", r.devices, bigeig_method_name(w.method),
                           limit);
    return scoped_text("devices=%" PRId64 "%s band=%" PRId64 " block=%" PRId64 " leaf=%" PRId64
                       " slab=%" PRId64 "%s%s%s",
                       r.devices,
                       w.method == BIGEIG_METHOD_AUTO ? " auto"
                       : w.interior ? scoped_text(" sampled turns=%" PRId64, w.turns)
                                    : "",
                       w.band, w.block, w.leaf, w.slab, w.gridded ? " grid" : "",
                       w.emulation == EMULATION_ON ? " emulated"
                       : w.split > 0               ? " split"
                       : w.split                   ? " whole"
                                                   : "",
                       limit);
}

const char *devices_setting(int64_t devices) {
    if (!gpu_devices)
        return scoped_text("cpu:%" PRId64, devices);
    return devices == 1 ? "0" : scoped_text("0,%s", devices_setting(devices - 1));
}

bigeig_context *context_for(rig r) {
    if (!contexts[r.devices]) {
        bigeig_config *config = NULL;
        if (bigeig_config_create(&config) ||
            bigeig_config_set(config, "devices", devices_setting(r.devices)) ||
            bigeig_config_set(config, "max_devices", "0") ||
            bigeig_config_set(config, "strict", gpu_devices ? "0" : "1") ||
            bigeig_create(&contexts[r.devices], config))
            give_up(bigeig_last_error(NULL));
        bigeig_config_destroy(config);
    }
    bigeig_context *ctx = contexts[r.devices];
    ctx->settings.prefs = r.prefs;
    ctx->settings.prefs.host_bounded = true;
    /* The variable, if it is set at all, checks every solve of a suite. */
    ctx->settings.prefs.verify = r.prefs.verify || getenv("BIGEIG_VERIFY");
    if (getenv("BIGEIG_EMULATION")) /* and this one gives each the wide band's steps */
        ctx->settings.prefs.emulation = EMULATION_ON;
    ctx->team.verify = ctx->settings.prefs.verify;
    ctx->settings.device_memory = r.memory;
    return ctx;
}

void close_contexts(void) {
    for (int64_t i = 0; i <= BIGEIG_MAX_DEVICES; i++) {
        for (int d = 0; d < bigeig_device_count(contexts[i]); d++)
            expect_equal("memory still held at the end", contexts[i]->team.devices[d].held, 0);
        bigeig_destroy(contexts[i]);
        contexts[i] = NULL;
    }
}

bigeig_status run_job(bigeig_context *ctx, team_job *job, void *argument) {
    const bigeig_status status = begin_call(ctx);
    if (status)
        return status;
    team_run(&ctx->team, ctx->team.size, job, argument);
    return end_call(ctx);
}

typedef struct {
    bigeig_context *ctx;
    enum { CREATE, FETCH, RELEASE } action;
    view host, array;
} errand;

/* Straight through the back end, since a caller's array is not counted as the context's. */
static void run_errand(rank *r, void *argument) {
    errand *e = argument;
    device *d = r->device;
    if (r->index != r->count - 1)
        return;
    if (e->action == CREATE) {
        e->array.data = d->backend->allocate(d, MEMORY_DEVICE, max64(view_extent(e->host), 1));
        upload(r, e->array, e->host);
    } else if (e->action == FETCH) {
        download(r, e->host, e->array);
    } else {
        d->backend->release(d, MEMORY_DEVICE, e->array.data);
    }
}

static void send_on(errand *e) {
    team *t = &e->ctx->team;
    const int standing = t->failure.status;
    t->failure.status = BIGEIG_SUCCESS;
    team_run(t, t->size, run_errand, e);
    if (failed(&t->failure))
        give_up(t->failure.message);
    t->failure.status = standing;
}

static void release_array(void *argument) {
    errand *e = argument;
    e->action = RELEASE;
    send_on(e);
}

view to_device(bigeig_context *ctx, view host) {
    errand *e = scoped_bytes(sizeof *e);
    *e = (errand){ctx, CREATE, host, host};
    send_on(e);
    at_scope_end(release_array, e);
    return e->array;
}

void from_device(bigeig_context *ctx, view host, view array) {
    send_on(&(errand){ctx, FETCH, host, array});
}
