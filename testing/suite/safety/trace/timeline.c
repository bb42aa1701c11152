#include "safety/trace/timeline.h"

#include "eig/solve.h"
#include "plan/costs.h"
#include "support/rig.h"
#include "team/exchange.h"
#include "team/staging.h"

#include <math.h>
#include <stdlib.h>

/* All ranks come to the same meetings: an exchange on a stream, or an agreement of the hosts. */
typedef enum { WORK, HOST_WORK, RECORD, AWAIT, WAIT, DRAIN, EXCHANGE, AGREEMENT } action;

typedef struct {
    float seconds;
    uint8_t action, stream, event; /* a drain has its stage for the event */
} entry;

typedef struct {
    entry *entries;
    int64_t count, room, next;
    double host, streams[STREAM_COUNT], events[EVENT_COUNT], drained;
} script;

/* ---- Writing a rank's script ---- */

static struct {
    script *script;
    const plan *plan;
    const hardware *hardware;
    const costs *prices;
} now;

static void note(action what, stream s, int event, double seconds) {
    script *to = now.script;
    if (what == WORK && seconds == 0)
        return;
    if (to->count == to->room &&
        !(to->entries = reallocarray(to->entries, (size_t)(to->room = 5 * to->room / 4 + 1024),
                                     sizeof *to->entries)))
        give_up("no memory for a script");
    to->entries[to->count++] = (entry){(float)seconds, (uint8_t)what, (uint8_t)s, (uint8_t)event};
}

static int64_t sweeps_made(const operation *op) {
    const sweep_shape *s = &op->shape.sweeps;
    int64_t count = 0;
    for (int64_t sweep = op->first; sweep < min64(op->end, op->skipped + op->fronts); sweep++)
        count += sweep + 1 + (op->skipped - sweep) * s->band < s->n;
    return count;
}

static double duration(const device *d, const operation *op) {
    const costs *price = now.prices;
    const view result = op->views[0];
    if (op->code == OP_FACTOR_PANEL)
        return price->panel_seconds;
    if (op->code == OP_CHASE && d->stage == BIGEIG_STAGE_CHASE)
        return (double)operation_flops(op) * price->seconds_per_flop[d->stage] +
               (double)sweeps_made(op) * price->sweep_seconds;
    const bool with_block = op->code == OP_TRSM && op->right, /* once for each block column */
        with_panel = d->stage == BIGEIG_STAGE_BAND && op->code == OP_GEMM &&
                     op->alpha.re == -0.5; /* makes W */
    return (double)operation_flops(op) * price->seconds_per_flop[d->stage] +
           (with_panel ? (double)result.rows * price->panel_row_seconds *
                             (plan_grid_rows(now.plan) > 1 ? THIN_WORK_ON_GRID : 1)
                       : 0) +
           (with_block ? (double)result.rows * price->block_seconds[d->stage] : 0);
}

static void note_run(device *d, stream s, const operation *op) {
    note(WORK, s, 0, duration(d, op));
    tracing_backend.run(d, s, op);
}
static void note_record(device *d, stream s, int event) {
    (void)d;
    note(RECORD, s, event, 0);
}
static void note_await(device *d, stream s, device *owner, int event) {
    (void)d, (void)owner;
    note(AWAIT, s, event, 0);
}
static void note_wait(device *d, int event) {
    (void)d;
    note(WAIT, 0, event, 0);
}
static void note_drain(device *d) {
    note(DRAIN, 0, (int)d->stage, 0);
}

static void note_piece(const array *a, rank *r, int copier, direction way, int64_t row, int64_t col,
                       view buffer) {
    (void)a, (void)r, (void)copier, (void)row, (void)col;
    note(HOST_WORK, 0, 0,
         (double)view_bytes(buffer) * now.prices->seconds_per_host_byte[way == OUTWARD]);
}

static bool note_agreement(rank *r, votes *cast) {
    note(AGREEMENT, 0, 0, now.hardware->block_cyclic ? agreement_seconds(r->count) : 0);
    cast->most[1] = now.plan->job.n; /* the only second vote is on the count of eigenvalues */
    return true;
}

static void note_transfer(rank *r, stream s, double seconds) {
    if (!r->in_span)
        note_agreement(r, &(votes){{0}});
    note(EXCHANGE, s, 0, seconds);
    if (!r->in_span)
        note_agreement(r, &(votes){{0}});
}

/* Threads fetch what they receive, so a step costs a sender nothing but its link. */
static double seconds_with(const rank *r, int peer, view data, bool sending) {
    const hardware *h = now.hardware;
    const link_speed link = peer / h->per_node == r->index / h->per_node ? h->link : network_link;
    const double step = sending && !h->block_cyclic ? 0 : link.step_seconds;
    const double bytes = (double)view_bytes(data);
    return peer == NOBODY ? 0 : step + bytes / link.bytes_per_second + packing_seconds(h, bytes);
}

static void note_exchange(rank *r, stream s, const exchange *e) {
    double out = 0, in = 0;
    for (int step = 0; step < e->steps; step++) {
        const handoff mine = step_of(e, r->index, step);
        out += seconds_with(r, mine.to, mine.sent, true);
        in += seconds_with(r, mine.from, mine.received, false);
    }
    note_transfer(r, s, fmax(out, in));
}

static void note_collective(rank *r, stream s, rank_group among, int root, view data) {
    const int64_t room = collective_bytes(r->count);
    const hardware h = seen_by(among, *now.hardware);
    double seconds = 0;
    for (int64_t i = 0; i < piece_count(data, room); i++)
        seconds += nccl_seconds(&h, among.count, root == NOBODY,
                                (double)view_bytes(piece_of(data, room, i).inner));
    note_transfer(r, s, seconds);
}

typedef struct {
    solve_call call;
    int index;
} part;

static void play_part(rank *r, void *argument) {
    static const transport own = {.agree = note_agreement, note_exchange},
                           nccl = {note_agreement, note_exchange, .collective = note_collective};
    part *p = argument;
    r->index = p->index;
    r->count = now.plan->ranks;
    r->neighbours = INT32_MAX; /* leaves it one copier */
    r->transport = now.hardware->nccl ? &nccl : &own;
    solve(r, &p->call);
}

static void write_script(script *to, int index) {
    static backend table;
    table = tracing_backend;
    table.run = note_run;
    table.record = note_record;
    table.await = note_await;
    table.wait = note_wait;
    table.drain = note_drain;
    now.script = to;
    const job j = now.plan->job;
    bigeig_context *ctx = open_traced(&table, 1, INT64_C(1) << 44);
    const array a = {view_of(NULL, j.type, j.n, j.n, j.n), .move = note_piece};
    const problem p = {j,           .a = a, a, a, traced_array(real_element(j.type), j.n, 1, j.n),
                       .range = 'A'};
    if (!ctx || run_job(ctx, play_part, &(part){{&p, now.plan, &ctx->outcome}, index}))
        give_up(bigeig_last_error(ctx));
    bigeig_destroy(ctx);
}

/* ---- Playing them ---- */

/* Returns the meeting, or NULL at the end. */
static const entry *play_to_meeting(script *s, double *stage_seconds) {
    while (s->next < s->count) {
        const entry *e = &s->entries[s->next++];
        double *clock = &s->streams[e->stream];
        if (e->action == WORK || e->action == RECORD || e->action == EXCHANGE)
            *clock = fmax(*clock, s->host);
        if (e->action == WORK)
            *clock += (double)e->seconds;
        else if (e->action == HOST_WORK)
            s->host += (double)e->seconds;
        else if (e->action == RECORD)
            s->events[e->event] = *clock;
        else if (e->action == AWAIT)
            *clock = fmax(*clock, s->events[e->event]);
        else if (e->action == WAIT)
            s->host = fmax(s->host, s->events[e->event]);
        else if (e->action != DRAIN)
            return e;
        if (e->action == DRAIN) { /* every stage ends with one */
            s->host = fmax(s->host, fmax(s->streams[STREAM_COMPUTE], s->streams[STREAM_TRANSFER]));
            stage_seconds[e->event] += s->host - s->drained;
            s->drained = s->host;
        }
    }
    return NULL;
}

static double *clock_of(script *s, const entry *meeting) {
    return meeting->action == AGREEMENT ? &s->host : &s->streams[meeting->stream];
}

/* A meeting begins when the last rank comes, and lasts as long as the busiest needs. */
timing play_solve(const plan *p, const hardware *h, const costs *prices) {
    script *all = calloc((size_t)p->ranks, sizeof *all);
    if (!all)
        give_up("no memory for the scripts");
    now.plan = p;
    now.hardware = h;
    now.prices = prices;
    for (int i = 0; i < p->ranks; i++)
        write_script(&all[i], i);
    timing result = {0}, of_others = {0};
    for (const entry *first; (first = play_to_meeting(all, result.stage_seconds));) {
        double start = *clock_of(all, first), seconds = (double)first->seconds;
        for (script *s = all + 1; s < all + p->ranks; s++) {
            const entry *own = play_to_meeting(s, of_others.stage_seconds);
            if (!own || own->action != first->action || own->stream != first->stream)
                give_up("the ranks come to different meetings");
            start = fmax(start, *clock_of(s, own));
            seconds = fmax(seconds, (double)own->seconds);
        }
        for (script *s = all; s < all + p->ranks; s++)
            *clock_of(s, first) = start + seconds;
    }
    for (script *s = all; s < all + p->ranks; s++) {
        if (play_to_meeting(s, of_others.stage_seconds))
            give_up("a rank comes to a meeting after the first has ended");
        result.seconds = fmax(result.seconds, s->host);
        free(s->entries);
    }
    free(all);
    return result;
}
