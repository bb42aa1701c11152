#include "plan/machine.h"

#include "device/host/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Pinned memory cannot be swapped or given up, so a sixteenth is left to the rest of the system. */
static int64_t pinnable_bytes(host_room host, int64_t promised) {
    const int64_t left = host.bytes == UINT64_MAX ? 0 : (int64_t)host.bytes - promised;
    return left - left / 16;
}

/* For a card that shares the host's memory, CUDA counts the file cache as taken, and knows of no
 * cgroup and of no output that has yet to be written. */
static int64_t free_bytes(device *d, int64_t promised) {
    if (!d->shares_host)
        return d->backend->free_bytes(d) - (d->backend->is_gpu ? GPU_RESERVE_BYTES : 0);
    const host_room host = host_room_available();
    d->limit = host.limit;
    return pinnable_bytes(host, promised);
}

device_room survey_room(device *d, int64_t cap, int64_t promised) {
    device_room room = {.card = d->rates};
    if (failed(d->failure))
        return room;
    room.free = max64(d->loan.confines ? 0 : free_bytes(d, promised), d->loan.bytes);
    room.available = room.free / d->sharers;
    const char *limit = d->limit ? d->limit : "";
    if (cap && cap - d->held < room.available) {
        room.available = max64(cap - d->held, 0);
        limit = "the device_memory setting (BIGEIG_DEVICE_MEMORY)";
    }
    snprintf(room.limit, sizeof room.limit, "%s", limit);
    return room;
}

void survey_host(device_room *room, const device *d, preferences prefs, int devices,
                 int64_t promised) {
    const host_room host = host_room_available();
    const char *limit = host.limit ? host.limit : "";
    const int64_t own = takes_host_memory(d) ? room->available : 0;
    room->host = max64(pinnable_bytes(host, promised) / devices - own, 0);
    if (prefs.host_bounded && prefs.host_memory / devices < room->host) {
        room->host = prefs.host_memory / devices;
        limit = "the host_memory setting (BIGEIG_HOST_MEMORY)";
    }
    snprintf(room->host_limit, sizeof room->host_limit, "%s", limit);
}

/* Devices of one size keep their order. */
void sort_rooms(machine *m) {
    for (int i = 0; i < m->count; i++) {
        int at = i;
        for (; at > 0 && m->rooms[m->by_room[at - 1]].available < m->rooms[i].available; at--)
            m->by_room[at] = m->by_room[at - 1];
        m->by_room[at] = i;
    }
}

card_rates slowest_card(const machine *m, int ranks, int64_t bytes) {
    bool first_will_do = true;
    for (int i = 0; i < ranks; i++)
        first_will_do &= m->rooms[i].available >= bytes;
    card_rates slowest = {INFINITY, INFINITY, true};
    for (int i = 0; i < ranks; i++) {
        const card_rates card = m->rooms[first_will_do ? i : m->by_room[i]].card;
        slowest = (card_rates){fminf(slowest.size, card.size), fminf(slowest.doubles, card.doubles),
                               slowest.emulates && card.emulates};
    }
    return slowest;
}

static int64_t group_bytes(const machine *m) {
    return m->kind->is_gpu && m->nodes && m->count >= LEAST_GROUPED_WORKERS ? 2 * NCCL_GROUP_BYTES
                                                                            : 0;
}

int64_t overhead_bytes(const machine *m) {
    if (!m->kind->is_gpu)
        return 0;
    if (!m->nodes || m->count == 1)
        return GPU_OVERHEAD_BYTES;
    const int64_t peers = ceil_div(m->count, m->nodes) - 1;
    return GPU_OVERHEAD_BYTES + NCCL_OVERHEAD_BYTES + peers * NCCL_PEER_BYTES + group_bytes(m);
}

static double fullness(int64_t needed, const device_room *room) {
    return needed <= room->available
               ? 0
               : 1 + (double)(needed - room->available) / (double)(room->available + 1);
}

static int64_t bytes_on(demand d, int index, bigeig_plan *report) {
    arena on_device = counting_arena(), on_host = counting_arena();
    d.lay_out(d.subject, index, &on_device, &on_host);
    if (report && index < BIGEIG_MAX_DEVICES)
        report->device[index] = on_device.peak;
    if (report)
        add_memory(&report->host, &on_host.peak);
    return (int64_t)on_device.peak.bytes;
}

bool demand_fits(demand d, const machine *m) {
    bool in_order = true, by_room = true;
    for (int i = 0; i < d.ranks && (in_order || by_room); i++) {
        const int64_t bytes = bytes_on(d, i, NULL);
        in_order &= bytes <= m->rooms[i].available;
        by_room &= bytes <= m->rooms[m->by_room[i]].available;
    }
    return in_order || by_room;
}

/* The first ranks need the most. */
void place_demand(demand d, const machine *m, decision *placed) {
    *placed = (decision){.ranks.count = d.ranks};
    bigeig_plan *report = &placed->report;
    report->size = sizeof *report;
    report->devices = d.ranks;
    report->device_overhead = (uint64_t)overhead_bytes(m);
    report->rank_overhead = (uint64_t)m->process_bytes;
    report->host.bytes = report->host.by_purpose[BIGEIG_PURPOSE_STAGING] =
        (uint64_t)(m->count * m->buffer_bytes);
    bool in_order = true;
    for (int i = 0; i < d.ranks; i++) {
        const int64_t bytes = bytes_on(d, i, report);
        report->least_device_bytes = (uint64_t)max64((int64_t)report->least_device_bytes, bytes);
        in_order &= bytes <= m->rooms[i].available;
        if (fullness(bytes, &m->rooms[m->by_room[i]]) > placed->fullness) {
            placed->fullness = fullness(bytes, &m->rooms[m->by_room[i]]);
            placed->fullest = m->by_room[i];
            placed->fullest_bytes = bytes;
        }
    }
    if (in_order)
        placed->fullness = 0;
    for (int i = 0; i < m->count; i++) {
        const int worker = placed->ranks.workers[i] = in_order ? i : m->by_room[i];
        if (i < BIGEIG_MAX_DEVICES) {
            report->context_device[i] = worker;
            report->available[i] = (uint64_t)m->rooms[worker].available;
        }
    }
}

int fewer_devices(int count) {
    return count > BIGEIG_MAX_DEVICES ? (int)max64(count * 7 / 8, BIGEIG_MAX_DEVICES) : count - 1;
}

/* The cpu devices of a node split one memory. */
static const machine *with_devices(machine *m, int count, device_room room) {
    if (!m->kind->is_gpu)
        room.available = min64(room.available, room.free / ceil_div(count, max64(m->nodes, 1)));
    m->count = count;
    room.available -= group_bytes(m);
    for (int i = 0; i < count; i++) {
        m->by_room[i] = i;
        m->rooms[i] = room;
    }
    return m;
}

/* 0 if no number does. */
static int enough_devices(const machine *m, device_room room, fit_test *fits, const void *subject) {
    machine like = *m;
    int enough = 0;
    room.available += group_bytes(m);
    for (int count = m->nodes ? MAX_WORKERS : BIGEIG_MAX_DEVICES; count > 1;
         count = fewer_devices(count))
        enough = fits(subject, with_devices(&like, count, room)) ? count : enough;
    for (int too_few = fewer_devices(enough); enough - too_few > 1;) {
        const int count = (too_few + enough) / 2;
        *(fits(subject, with_devices(&like, count, room)) ? &enough : &too_few) = count;
    }
    return enough;
}

void refuse(failure *f, const decision *placed, const machine *m, fit_test *fits,
            const void *subject) {
    const device_room room = m->rooms[placed->fullest];
    fail(f, BIGEIG_ERROR_DEVICE_MEMORY,
         "device %" PRId64 " needs %s (%" PRId64 " bytes) and has %s free (%" PRId64 " bytes)%s%s",
         placed->fullest, format_bytes(placed->fullest_bytes).text, placed->fullest_bytes,
         format_bytes(room.available).text, room.available, *room.limit ? " under " : "",
         room.limit);
    const int enough = enough_devices(m, room, fits, subject);
    if (enough)
        failure_append(f, "; %d such devices would do", enough);
    else
        failure_append(f, "; more such devices would not help%s",
                       m->kind->is_gpu ? "" : ", since cpu devices share the host's memory");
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
    if (report->turns)
        fprintf(stderr, "bigeig: plan: the chase in %" PRId64 " turns\n", report->turns);
    if (report->interior)
        fprintf(stderr, "bigeig: plan: samples, with interiors of %" PRId64 "\n", report->interior);
    const int digits = report->seconds < 10 ? 3 : 0;
    if (report->seconds > 0)
        fprintf(stderr, "bigeig: estimate: %.*f s on %d GPU%s\n", digits, report->seconds,
                report->devices, report->devices > 1 ? "s (a model)" : "");
    if (report->seconds > 0 && report->interior)
        fprintf(stderr, "bigeig: estimate: %.*f s if the spectrum is too crowded for samples\n",
                digits, report->exact_seconds);
    for (int i = 0; i < min64(report->devices, BIGEIG_MAX_DEVICES); i++) {
        char where[32];
        snprintf(where, sizeof where, "device %d", report->context_device[i]);
        log_memory(where, &report->device[i]);
    }
    log_memory("host", &report->host);
}
