/* bigeig_check_collective: a solve's broadcast or sum among all workers, checked and timed. */
#include "api/arguments.h"
#include "api/planning.h"
#include "plan/sizing.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

#include <stdlib.h>

enum { MOST_BYTES = 1 << 30, MOST_REPEATS = 50, REPEATED_BYTES = 1 << 28 };

typedef struct {
    bool sum;
    int64_t entries, cap; /* the device_memory setting */
    double seconds;       /* of one, on the first rank */
} trial;

static void run_once(rank *r, const trial *t, int64_t nth, view data, view scratch) {
    if (t->sum)
        sum_all(r, data, scratch);
    else
        broadcast(r, STREAM_COMPUTE, (int)(nth % r->count), data);
}

static double when_all_are_idle(rank *r) {
    r->device->backend->drain(r->device);
    team_barrier(r);
    return seconds_now();
}

/* Rank k starts with entries of i + k, whose sums are exact. The checked run is not timed. */
static void try_collective(rank *r, void *argument) {
    trial *t = argument;
    const int64_t spare = t->sum ? sum_scratch_entries(t->entries, 1, r->count) : 0,
                  size = sizeof(double), all = t->entries + spare,
                  repeats = clamp64(REPEATED_BYTES / (t->entries * size), 2, MOST_REPEATS);
    if (survey_room(r->device, t->cap, 0).available < all * size) {
        device_fault(r->device, BIGEIG_ERROR_DEVICE_MEMORY, "no room for the %s of this test",
                     format_bytes(all * size).text);
        return;
    }
    double *entries = r->host_scratch = malloc((size_t)(t->entries * size));
    if (!entries) {
        device_fault(r->device, BIGEIG_ERROR_HOST_MEMORY, "no host memory to test a collective");
        return;
    }
    r->scratch = view_of(device_allocate(r->device, all * size), ELEMENT_D, all, 1, all);
    const view data = view_rows(r->scratch, 0, t->entries),
               scratch = view_below(r->scratch, t->entries),
               on_host = view_of(entries, ELEMENT_D, t->entries, 1, t->entries);
    for (int64_t i = 0; i < t->entries; i++)
        entries[i] = (double)(i + r->index);
    upload(r, data, on_host);
    run_once(r, t, 0, data, scratch);
    download(r, on_host, data);
    for (int64_t i = 0; i < t->entries && !rank_failed(r); i++)
        if (entries[i] != (t->sum ? r->count * ((double)i + (r->count - 1) / 2.0) : (double)i))
            device_fault(r->device, BIGEIG_ERROR_VERIFY, "a %s of %s delivered wrong data",
                         t->sum ? "sum" : "broadcast", format_bytes(view_bytes(data)).text);
    const double began = when_all_are_idle(r);
    for (int64_t nth = 0; nth < repeats; nth++)
        run_once(r, t, nth, data, scratch);
    const double ended = when_all_are_idle(r);
    if (r->index == 0)
        t->seconds = (ended - began) / (double)repeats;
}

static double price_of(const trial *t, const machine *m) {
    const hardware h = hardware_of(m, m->count);
    const double bytes = (double)t->entries * sizeof(double);
    return t->sum ? sum_seconds(&h, m->count, bytes) : broadcast_seconds(&h, m->count, bytes, 1);
}

bigeig_status bigeig_check_collective(bigeig_context *ctx, char kind, int64_t bytes,
                                      double *seconds, double *model_seconds) {
    const bigeig_status status = begin_call(ctx);
    if (status)
        return status;
    failure *f = failure_of(ctx);
    kind = check_letter(f, "kind", kind, "BS");
    check_range(f, "bytes", bytes, sizeof(double), MOST_BYTES);
    check_pointer(f, "seconds", seconds);
    check_pointer(f, "model_seconds", model_seconds);
    terms agreed = terms_of_call(CALL_CHECK_COLLECTIVE);
    add_to_terms(&agreed, "kind", kind, 'c');
    add_to_terms(&agreed, "bytes", bytes, 'i');
    trial t = {kind == 'S', bytes / (int64_t)sizeof(double), ctx->settings.device_memory, 0};
    rank_map all = {.count = ctx->machine.count};
    for (int i = 0; i < all.count; i++)
        all.workers[i] = i;
    if (agree_on_call(ctx, &agreed))
        start_network(ctx, &all);
    if (!failed(f))
        run_on_workers(ctx, &all, try_collective, &t);
    if (failed(f))
        return end_call(ctx);
    if (ctx->cluster)
        merge(ctx->cluster->net, MERGE_OR, &t.seconds, sizeof t.seconds);
    *seconds = t.seconds;
    *model_seconds = price_of(&t, &ctx->machine);
    return end_call(ctx);
}
