/* Each rank takes an even part of the stack, and cuts it into batches. For a batch:
 *
 *     load -> mirror, scale, y = A x -> cuSOLVER or LAPACK -> check as in probe.c -> store
 *
 * Generalized problems are brought to standard form after the load, and back before the store.
 * The host waits once, for the verdicts. */
#include "eig/batches.h"

#include "device/batch.h"
#include "device/tuning.h"
#include "plan/machine.h"
#include "team/progress.h"
#include "team/staging.h"

#include <stdlib.h>

/* A GPU's batches keep well under the 2^31 entries that cuSOLVER allows. The host's stay in cache.
 */
enum { GPU_BATCH_ENTRIES = 1 << 28, HOST_BATCH_ENTRIES = 1 << 15, MOST_MATRICES = 1 << 16 };

/* Past these orders, whole matrices that are dealt to devices or lanes are as fast. */
enum { LAST_ON_GPU = 768, LAST_PENCIL_ON_GPU = 256, LAST_ON_HOST = 128 };

/* Only a single solve can verify the steps of a generalized problem. */
int ranks_for_batches(const stack *s, preferences prefs, const backend *kind, int devices) {
    const problem *p = &s->first;
    const int64_t last = !kind->is_gpu  ? LAST_ON_HOST
                         : p->job.itype ? LAST_PENCIL_ON_GPU
                                        : LAST_ON_GPU;
    const bool plain = p->job.n > 0 && p->a.entries.data && p->range != 'V' && p->values.rows &&
                       (!p->job.columns ||
                        (p->job.columns == p->values.rows && p->vectors.entries.data)) &&
                       (!p->job.itype || (p->b.entries.data && !prefs.verify)),
               allowed = prefs.method == BIGEIG_METHOD_DIRECT ||
                         (prefs.method == BIGEIG_METHOD_AUTO && p->job.n <= last);
    /* On a GPU, a batch of large matrices takes as long as a dozen single ones, however few it has.
     */
    const int64_t fewest = prefs.method == BIGEIG_METHOD_AUTO ? clamp64(p->job.n / 32, 2, 12) : 2;
    /* A batch takes fewer calls than a solve by itself, and the calls are most of a tiny job. */
    const bool tiny = kind->is_gpu && s->count && p->job.n <= MAX_JACOBI_ORDER;
    return plain && allowed ? (int)clamp64(s->count / fewest, tiny, devices) : 0;
}

/* ---- Memory ---- */

typedef struct {
    view a, factors, info, values, summaries, probes, work;
} batch_space;

static batch_space lay_out_batch(const stack *s, int64_t count, int64_t work_bytes, arena *on) {
    const job j = s->first.job;
    const int64_t factors = !j.itype ? 0 : s->b ? count : 1;
    batch_space b;
    b.a = take_packed(on, BIGEIG_PURPOSE_MATRIX, j.type, j.n, j.n * count);
    b.factors = take_packed(on, BIGEIG_PURPOSE_FACTOR, j.type, j.n, j.n * factors);
    b.info = take_records(on, BIGEIG_PURPOSE_WORKSPACE, sizeof(int32_t), count);
    b.values = take_packed(on, BIGEIG_PURPOSE_WORKSPACE, real_element(j.type), j.n, count);
    b.summaries = take_records(on, BIGEIG_PURPOSE_WORKSPACE, sizeof(batch_summary), count);
    b.probes = take_packed(on, BIGEIG_PURPOSE_WORKSPACE, j.type, j.n, 2 * count);
    b.work = take_records(on, BIGEIG_PURPOSE_LIBRARY, 1, work_bytes);
    return b;
}

typedef struct {
    int64_t batches, most; /* no batches if none fits; the matrices in the largest */
    int64_t work_bytes;
    bigeig_memory memory;
} cutting;

/* Into the fewest even batches that fit. They differ by one matrix at most. */
static cutting cut_into_batches(device *d, const stack *s, int64_t count, int64_t available) {
    const job j = s->first.job;
    const int64_t entries = d->backend->is_gpu ? GPU_BATCH_ENTRIES : HOST_BATCH_ENTRIES,
                  widest = min64(entries / (j.n * j.n), MOST_MATRICES);
    for (int64_t batches = ceil_div(count, max64(widest, 1)); count / batches >= min64(count, 2);
         batches *= 2) {
        const int64_t most = ceil_div(count, batches), least = count / batches,
                      of_most = d->backend->dense_work_bytes(d, j.type, j.n, most, j.columns > 0),
                      of_least = least == most ? of_most
                                               : d->backend->dense_work_bytes(d, j.type, j.n, least,
                                                                              j.columns > 0);
        arena counted = counting_arena();
        lay_out_batch(s, most, max64(max64(of_most, of_least), 0), &counted);
        if (min64(of_most, of_least) >= 0 && (int64_t)counted.peak.bytes <= available)
            return (cutting){batches, most, max64(of_most, of_least), counted.peak};
    }
    return (cutting){0};
}

/* ---- A batch ---- */

/* Column k of `inner` holds the entries of the caller's `outer`, k steps on. */
static void move_arrays(rank *r, direction way, view inner, view outer, int64_t step) {
    if ((outer.ld == outer.rows || outer.cols == 1) && (step >= inner.rows || inner.cols == 1)) {
        const view all =
            view_of(outer.data, outer.type, inner.rows, inner.cols, max64(step, inner.rows));
        transfer_list(r, way, 1, &(view_pair){inner, all});
        return;
    }
    view_pair pairs[256];
    const int64_t room = sizeof pairs / sizeof *pairs;
    for (int64_t k = 0; k < inner.cols; k++) {
        pairs[k % room] =
            (view_pair){packed_like(view_cols(inner, k, 1), outer), stepped(outer, k * step)};
        if (k % room == room - 1 || k == inner.cols - 1)
            transfer_list(r, way, k % room + 1, pairs);
    }
}

static view matrix_per_column(view a) {
    return view_reshape(a, a.type, a.rows * a.rows, a.cols / a.rows, a.rows * a.rows);
}

/* `run` counts within the batch, which begins at `first` in the stack. */
static void store_run(rank *r, const batches_call *call, const batch_space *b, int64_t first,
                      selection run) {
    const stack *s = call->stack;
    const problem p = problem_at(s, first + run.first);
    const int64_t n = p.job.n, lowest = p.range == 'I' ? p.il - 1 : 0, count = p.values.rows;
    if (rank_failed(r) || run.count == 0)
        return;
    call->outcome->wrote_output = true;
    move_arrays(r, OUTWARD, view_part(b->values, lowest, run.first, count, run.count), p.values,
                s->values);
    if (p.job.columns)
        move_arrays(r, OUTWARD,
                    view_part(matrix_per_column(b->a), lowest * n, run.first, count * n, run.count),
                    p.vectors.entries, s->vectors);
    if (writes_b(&p))
        move_arrays(r, OUTWARD, view_cols(matrix_per_column(b->factors), run.first, run.count),
                    p.b.entries, s->b);
    for (int64_t k = 0; k < run.count && !rank_failed(r); k++)
        s->found[first + run.first + k] = count;
}

static void solve_batch(rank *r, const batches_call *call, const batch_space *b, int64_t first) {
    const problem p = problem_at(call->stack, first);
    const int64_t count = b->info.cols;
    int32_t *refused = r->host_scratch;
    operation op = {OP_PREPARE_BATCH, .batch = {b->a, b->info, b->values, b->summaries, b->probes},
                    .vectors = p.job.columns > 0, .upper = p.upper};
    operation transform = {OP_TRANSFORM_BATCH, .pencils = {b->a, b->factors, b->info},
                           .itype = p.job.itype, .upper = p.upper};
    move_arrays(r, INWARD, matrix_per_column(b->a), p.a.entries, call->stack->a);
    if (p.job.itype) {
        move_arrays(r, INWARD, matrix_per_column(b->factors), p.b.entries, call->stack->b);
        submit(r->device, &(operation){OP_FACTOR_BATCH, .pencils = {.a = b->factors},
                                       .upper = p.upper, .factored = p.factored});
        submit(r->device, &transform);
    }
    submit(r->device, &op);
    submit(r->device, &(operation){OP_DIAGONALIZE, .dense = {b->a, b->info, b->values, b->work},
                                   .vectors = op.vectors});
    op.code = OP_CHECK_BATCH;
    submit(r->device, &op);
    transform.vectors = op.vectors;
    if (p.job.itype && op.vectors)
        submit(r->device, &transform);
    download(r, view_of(refused, ELEMENT_BYTE, b->info.rows, count, b->info.rows), b->info);
    for (int64_t begin = 0, end = 0; end <= count && !rank_failed(r); end++)
        if (end == count || refused[end]) {
            store_run(r, call, b, first, (selection){begin, end - begin});
            begin = end + 1;
        }
}

void solve_batches(rank *r, void *argument) {
    const batches_call *call = argument;
    device *d = r->device;
    const job j = call->stack->first.job;
    const int64_t first = part_start(call->stack->count, r->count, r->index),
                  count = part_start(call->stack->count, r->count, r->index + 1) - first;
    /* Asking for the free memory is slow beside a small batch, and a kept block needs no asking. */
    cutting c = cut_into_batches(d, call->stack, count, INT64_MAX);
    const int64_t available =
        d->idle_bytes && (int64_t)c.memory.bytes == d->idle_bytes && !call->cap
            ? d->idle_bytes
            : survey_room(d, call->cap, 0).available;
    if ((int64_t)c.memory.bytes > available)
        c = cut_into_batches(d, call->stack, count, available);
    call->report->device[r->index] = c.memory;
    call->report->available[r->index] = (uint64_t)available;
    call->report->context_device[r->index] = r->index;
    if (r->index == 0) {
        call->report->slab = c.most * j.columns;
        call->report->rounds = c.batches;
    }
    if (!team_barrier(r) || !c.batches)
        return;
    if (!(r->host_scratch = malloc((size_t)c.most * sizeof(int32_t))))
        device_fault(d, BIGEIG_ERROR_HOST_MEMORY, "no host memory for the verdicts of a batch");
    const arena all =
        arena_on(device_allocate(d, (int64_t)c.memory.bytes), (int64_t)c.memory.bytes);
    r->scratch = all.memory;
    d->stage = BIGEIG_STAGE_DIRECT;
    r->stage_fraction = 1;
    for (int64_t i = 0; i < c.batches && !rank_failed(r); i++) {
        const int64_t begin = part_start(count, c.batches, i);
        arena room = all;
        const batch_space b = lay_out_batch(
            call->stack, part_start(count, c.batches, i + 1) - begin, c.work_bytes, &room);
        if (i)
            checkpoint(r, (double)begin / (double)count);
        solve_batch(r, call, &b, first + begin);
    }
}
