#include "matvec/placing.h"

#include "device/tuning.h"

static void lay_out_rank(const void *shape, int index, arena *on_device, arena *on_host) {
    (void)on_host;
    resident_part unused;
    lay_out_resident(shape, index, on_device, &unused);
}

demand demand_of_resident(const resident_shape *shape) {
    return (demand){shape->ranks, lay_out_rank, shape};
}

static bool any_fits(const void *subject, const machine *m) {
    resident_shape shape = *(const resident_shape *)subject;
    for (shape.ranks = m->count; shape.ranks > 0; shape.ranks = fewer_devices(shape.ranks))
        if (demand_fits(demand_of_resident(&shape), m))
            return true;
    return false;
}

/* Or else as nearly as it can. */
static void place_where_it_fits(const resident_shape *shape, const machine *m, decision *made) {
    resident_shape trial = *shape;
    trial.ranks = m->count;
    place_demand(demand_of_resident(&trial), m, made);
    while (made->fullness > 0 && (trial.ranks = fewer_devices(trial.ranks)) > 0) {
        decision other;
        place_demand(demand_of_resident(&trial), m, &other);
        if (other.fullness < made->fullness)
            *made = other;
    }
    made->report.block = shape->shape == 'G' ? 0 : shape->block;
}

/* A small matrix is kept whole, since one call of cuBLAS is then the fastest product. Wide block
 * columns would be shared unevenly by several devices. */
static int64_t fastest_block(const resident_shape *s, int devices) {
    if (s->may_widen && s->n * s->n * element_bytes(s->type) <= SMALL_BLOCK_BYTES)
        return round_up(max64(s->n, 1), GPU_TILE);
    return s->may_widen && devices == 1 ? WIDE_BLOCK : s->block;
}

void place_resident(const resident_shape *shape, const machine *m, decision *made, failure *f) {
    resident_shape fastest = *shape;
    fastest.block = fastest_block(shape, m->count);
    place_where_it_fits(&fastest, m, made);
    if (made->fullness > 0)
        place_where_it_fits(shape, m, made);
    if (made->fullness > 0)
        refuse(f, made, m, any_fits, shape);
}

int64_t bytes_of_vectors(job j, int holders, int index) {
    arena counted = counting_arena();
    if (index < holders)
        lay_out_rank(&(resident_shape){j.type, 'G', j.n, j.columns, .ranks = holders}, index,
                     &counted, NULL);
    return (int64_t)counted.peak.bytes;
}

static int64_t bytes_on_worker(job j, const decision *held, int worker) {
    int index = 0;
    while (index < held->ranks.count && held->ranks.workers[index] != worker)
        index++;
    return bytes_of_vectors(j, held->ranks.count, index);
}

/* The machine that a resident matrix of the eigenvectors leaves. */
static void hold_vectors(job j, machine *m, decision *held) {
    place_where_it_fits(&(resident_shape){j.type, 'G', j.n, j.columns, .ranks = 0}, m, held);
    for (int i = 0; i < m->count; i++)
        m->rooms[i].available = max64(m->rooms[i].available - bytes_on_worker(j, held, i), 0);
    sort_rooms(m);
}

static bool fits_beside_vectors(const void *subject, const machine *m) {
    machine rest = *m;
    decision held;
    hold_vectors(((const solve_request *)subject)->job, &rest, &held);
    return held.fullness == 0 && solve_fits(subject, &rest);
}

int plan_beside_vectors(const solve_request *asked, const machine *m, decision *made, failure *f) {
    machine rest = *m;
    decision held;
    hold_vectors(asked->job, &rest, &held);
    make_plan(asked, &rest, made, f);
    bigeig_plan *report = &made->report;
    report->least_device_bytes += held.report.least_device_bytes;
    for (int i = 0; i < m->count; i++) {
        const int worker = made->ranks.workers[i];
        const uint64_t bytes = (uint64_t)bytes_on_worker(asked->job, &held, worker);
        if (bytes && i >= report->devices)
            report->devices = i + 1;
        if (i >= BIGEIG_MAX_DEVICES)
            continue;
        report->device[i].bytes += bytes;
        report->device[i].by_purpose[BIGEIG_PURPOSE_RESIDENT] = bytes;
        report->available[i] = (uint64_t)m->rooms[worker].available;
    }
    if (failed(f) ? f->status != BIGEIG_ERROR_DEVICE_MEMORY : held.fullness == 0)
        return held.ranks.count;
    if (!failed(f)) /* only the vectors do not fit */
        *made = held;
    else
        made->fullest_bytes += bytes_on_worker(asked->job, &held, (int)made->fullest);
    failure_clear(f);
    refuse(f, made, m, fits_beside_vectors, asked);
    failure_append(f, "; that includes %s of resident eigenvectors",
                   format_bytes(bytes_on_worker(asked->job, &held, (int)made->fullest)).text);
    return held.ranks.count;
}
