/* What the devices have to offer, and reports of what is asked of them. */
#include "plan/plan.h"

#include "dist/collectives.h"
#include "dist/staging.h"

#include <inttypes.h>
#include <stdio.h>

bool survey_machine(rank *r, int64_t limit, machine *m) {
    device *d = r->device;
    int sharers = 1;
    for (int i = 0; i < d->count; i++)
        sharers += i != d->index && d->siblings[i].gpu == d->gpu;
    int64_t mine =
        (d->backend->free_bytes(d) - (d->backend->is_gpu ? GPU_RESERVE_BYTES : 0)) / sharers;
    if (limit)
        mine = min64(mine, limit - d->held);
    mine = max64(mine, 0);
    *m = (machine){.kind = d->backend, .count = r->count, .probe = d};
    return gather_notes(r, &mine, m->available, sizeof mine);
}

bigeig_plan empty_report(const machine *m) {
    bigeig_plan report = {.size = sizeof report,
                          .device_overhead = m->kind->is_gpu ? GPU_OVERHEAD_BYTES : 0};
    report.host.bytes = report.host.by_purpose[BIGEIG_PURPOSE_STAGING] =
        (uint64_t)(m->count * staging_bytes(m->kind, m->count));
    for (int i = 0; i < m->count; i++)
        report.available[i] = (uint64_t)m->available[i];
    return report;
}

int first_overfull(const bigeig_plan *report) {
    for (int i = 0; i < report->devices; i++)
        if (report->device[i].bytes > report->available[i])
            return i;
    return -1;
}

void refuse(failure *f, const bigeig_plan *report) {
    const int i = first_overfull(report);
    const int64_t needed = (int64_t)report->device[i].bytes,
                  available = (int64_t)report->available[i];
    fail(f, BIGEIG_ERROR_DEVICE_MEMORY,
         "device %d needs %s (%" PRId64 " bytes) and has %s free (%" PRId64 " bytes)", i,
         format_bytes(needed).text, needed, format_bytes(available).text, available);
}

static void log_memory(const char *where, const bigeig_memory *memory) {
    fprintf(stderr, "bigeig: %s: %s", where, format_bytes((int64_t)memory->bytes).text);
    for (bigeig_purpose purpose = 0; bigeig_purpose_name(purpose); purpose++)
        if (memory->by_purpose[purpose])
            fprintf(stderr, ", %s %s", bigeig_purpose_name(purpose),
                    format_bytes((int64_t)memory->by_purpose[purpose]).text);
    fputc('\n', stderr);
}

void log_plan(const bigeig_plan *report) {
    if (report->method == BIGEIG_METHOD_TWO_STAGE)
        fprintf(stderr,
                "bigeig: plan: two-stage on %d device(s), band %" PRId64 ", block %" PRId64
                ", leaf %" PRId64 ", %" PRId64 " round(s) of %" PRId64 " columns\n",
                report->devices, report->band, report->block, report->leaf, report->rounds,
                report->slab);
    else if (report->method != BIGEIG_METHOD_AUTO)
        fprintf(stderr, "bigeig: plan: %s\n", bigeig_method_name(report->method));
    if (report->seconds > 0)
        fprintf(stderr, "bigeig: estimate: %.*f s on %d H100%s\n", report->seconds < 10 ? 3 : 0,
                report->seconds, report->devices, report->devices > 1 ? "s (a model)" : "");
    for (int i = 0; i < report->devices; i++) {
        char where[32];
        snprintf(where, sizeof where, "device %d", i);
        log_memory(where, &report->device[i]);
    }
    log_memory("host", &report->host);
}
