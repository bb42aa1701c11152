#include "safety/trace/tracer.h"

#include "device/entries.h"
#include "device/signs.h"
#include "eig/crowding.h"
#include "plan/costs.h"
#include "plan/machine.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Regions lie far above any real address, and further apart than a wrapped offset reaches. Those of
 * device i are numbered from i * PER_OWNER, and the caller's come last. */
enum { PER_OWNER = 4, CALLER = BIGEIG_MAX_DEVICES, REGIONS = (CALLER + 1) * PER_OWNER };
enum { FIRST_REGION = 1 << 12, REGION_BITS = 48 };

typedef struct {
    view whole;
    atomic_llong *read, *written; /* by column, for a caller's array */
} region;

typedef struct {
    const int64_t *origins; /* the source of the last upload of such numbers */
} trace_state;

static region regions[REGIONS];
static trace_state states[BIGEIG_MAX_DEVICES];
static tally tallies[BIGEIG_MAX_DEVICES][STAGE_COUNT];
static int64_t card_bytes;
int64_t redone_step;

/* The zero matrix stands for one with an even spectrum. */
MOCK(double, error_growth, const spectrum *s, int64_t colours, int64_t j) {
    (void)s, (void)colours, (void)j;
    return 1;
}

static region *region_at(const void *address) {
    const uintptr_t index = ((uintptr_t)address >> REGION_BITS) - FIRST_REGION;
    return index < REGIONS ? &regions[index] : NULL;
}

static region *claim_region(int owner, view shape) {
    for (int i = owner * PER_OWNER; i < (owner + 1) * PER_OWNER; i++)
        if (!regions[i].whole.data) {
            const uintptr_t middle = (2 * (uintptr_t)(FIRST_REGION + i) + 1) << (REGION_BITS - 1);
            memcpy(&shape.data, &middle, sizeof middle);
            regions[i].whole = shape;
            return &regions[i];
        }
    return NULL;
}

int traced_owner(view v) {
    const region *r = region_at(v.data);
    return r && (r - regions) / PER_OWNER < CALLER ? (int)((r - regions) / PER_OWNER) : -1;
}

static bool is_inside(const region *r, view v) {
    return r && r->whole.data && v.data >= r->whole.data && (v.cols == 1 || v.ld >= v.rows) &&
           v.data - r->whole.data + view_extent(v) <= view_extent(r->whole);
}

view traced_array(element type, int64_t rows, int64_t cols, int64_t ld) {
    region *r = claim_region(CALLER, view_of(NULL, type, rows, cols, ld));
    atomic_llong *counts = r ? calloc(2 * (size_t)cols, sizeof *counts) : NULL;
    if (!counts)
        return view_invalid(type);
    r->read = counts;
    r->written = counts + cols;
    return r->whole;
}

int64_t entries_read(view array, int64_t col) {
    return region_at(array.data)->read[col];
}
int64_t entries_written(view array, int64_t col) {
    return region_at(array.data)->written[col];
}
const tally *traced(int device_index, bigeig_stage stage) {
    return &tallies[device_index][stage];
}

/* False unless the view is a block of the array, clear of its padding. */
static bool count_entries(const region *array, view v, atomic_llong *by_column) {
    const int64_t offset = (v.data - array->whole.data) / element_bytes(v.type),
                  row = offset % array->whole.ld, col = offset / array->whole.ld;
    if (row + v.rows > array->whole.rows || (v.cols > 1 && v.ld != array->whole.ld))
        return false;
    for (int64_t j = 0; j < v.cols; j++)
        by_column[col + j] += v.rows;
    return true;
}

/* The host gets the results of a zero matrix, which it has nothing to say against. The probe of a
 * slab gets its random signs back, as from orthonormal vectors, and some rebuilt vectors may fail
 * their check. */
static void answer_host(const device *d, view to) {
    for (int64_t j = 0; j < to.cols; j++)
        memset(view_at(to, 0, j), 0, (size_t)(to.rows * element_bytes(to.type)));
    for (int64_t i = 0; is_back_pass(d->stage) && to.cols == 3 && i < to.rows; i++)
        set_host_real(view_cols(to, 2, 1), i, random_sign(i));
    for (int64_t i = 0; redone_step && to.cols == CHECKS && i < to.rows; i += redone_step)
        set_host_real(to, i, 1);
}

static const char *trace_copy(device *d, view to, view from) {
    const bool inward = traced_owner(to) == d->index;
    const view home = inward ? to : from, away = inward ? from : to;
    const region *there = region_at(away.data);
    const int peer = traced_owner(away);
    tally *mine = &tallies[d->index][d->stage];
    if (traced_owner(home) != d->index || !is_inside(region_at(home.data), home) ||
        (there && !is_inside(there, away)))
        return "an operand is outside its memory";
    if (peer >= 0 && peer != d->index) {
        (inward ? &tallies[peer][d->stage] : mine)->sent += view_bytes(to);
        (inward ? mine : &tallies[peer][d->stage])->received += view_bytes(to);
    }
    if (peer >= 0)
        return NULL;
    *(inward ? &mine->loaded : &mine->stored) += view_bytes(to);
    if (there && !count_entries(there, away, inward ? there->read : there->written))
        return "an operand is no block of the caller's array";
    if (!there && !inward)
        answer_host(d, to);
    else if (!there && to.type == ELEMENT_BYTE && to.rows == sizeof(int64_t))
        states[d->index].origins = (const int64_t *)from.data;
    return NULL;
}

static const char *trace_kernel(device *d, const operation *op) {
    trace_state *state = d->state;
    for (int i = 0; i < OPERATION_VIEWS; i++) {
        const view v = op->views[i];
        if (!view_empty(v) && (traced_owner(v) != d->index || !is_inside(region_at(v.data), v)))
            return "an operand is outside the device's memory";
    }
    tallies[d->index][d->stage].flops += operation_flops(op);
    if (op->code == OP_GEMM && !view_empty(op->product.work) &&
        min64(min64(op->product.a.rows, op->product.a.cols), op->product.c.cols) >= 256)
        tallies[d->index][d->stage].wide_flops += operation_flops(op);
    return kernel_complaint(op, state->origins);
}

static void trace_run(device *d, stream s, const operation *op) {
    (void)s;
    const char *complaint =
        op->code == OP_COPY ? trace_copy(d, op->move.to, op->move.from) : trace_kernel(d, op);
    if (complaint)
        device_fault(d, BIGEIG_ERROR_DEVICE, "%s: %s", operation_name(op->code), complaint);
}

static void *trace_allocate(device *d, memory_kind kind, int64_t bytes) {
    const bool fits = kind != MEMORY_DEVICE || d->held + bytes <= card_bytes - GPU_OVERHEAD_BYTES;
    const region *r = fits ? claim_region(d->index, view_of_records(NULL, 1, bytes)) : NULL;
    if (!r)
        device_fault(d, BIGEIG_ERROR_DEVICE_MEMORY, "cannot allocate %s", format_bytes(bytes).text);
    return r ? r->whole.data : NULL;
}

static void trace_release(device *d, memory_kind kind, void *memory) {
    (void)d, (void)kind;
    region_at(memory)->whole.data = NULL;
}

static int64_t trace_free_bytes(device *d) {
    return card_bytes - GPU_OVERHEAD_BYTES + GPU_RESERVE_BYTES - d->held;
}

static int64_t trace_dense_work_bytes(device *d, element type, int64_t n, int64_t count,
                                      bool vectors) {
    (void)d, (void)type, (void)n, (void)count, (void)vectors;
    return 0; /* the planner's own bound stands */
}

static void trace_open(device *d) {
    snprintf(d->name, sizeof d->name, "traced");
    d->state = &states[d->index];
}

static bool trace_adopt(device *d, const void *array) {
    (void)d, (void)array;
    return true;
}

/* Work is counted when it is submitted, so there is nothing to wait for. */
static void trace_record(device *d, stream s, int event) {
    (void)d, (void)s, (void)event;
}
static void trace_await(device *d, stream s, device *owner, int event) {
    (void)d, (void)s, (void)owner, (void)event;
}
static void trace_wait(device *d, int event) {
    (void)d, (void)event;
}
static void trace_nothing(device *d) {
    (void)d;
}

const backend tracing_backend = {
    .is_gpu = true,
    .open = trace_open,
    .close = trace_nothing,
    .bind = trace_nothing,
    .free_bytes = trace_free_bytes,
    .dense_work_bytes = trace_dense_work_bytes,
    .allocate = trace_allocate,
    .release = trace_release,
    .adopt = trace_adopt,
    .run = trace_run,
    .record = trace_record,
    .await = trace_await,
    .wait = trace_wait,
    .drain = trace_nothing,
};

bigeig_context *open_traced(const backend *table, int devices, int64_t bytes) {
    for (int i = 0; i < REGIONS; i++)
        free(regions[i].read);
    memset(regions, 0, sizeof regions);
    memset(states, 0, sizeof states);
    memset(tallies, 0, sizeof tallies);
    card_bytes = bytes;
    settings chosen = {
        .devices.count = devices, .trusted_links = true, .prefs.method = BIGEIG_METHOD_TWO_STAGE};
    for (int i = 0; i < devices; i++)
        chosen.devices.gpus[i] = i;
    bigeig_context *ctx = NULL;
    failure_clear(thread_failure());
    open_context(&ctx, &chosen, table);
    return ctx;
}
