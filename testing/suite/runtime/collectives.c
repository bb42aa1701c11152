#include "runtime/runtime.h"

#include <inttypes.h>

typedef struct trial trial;
typedef void collective(rank *r, const trial *e, view data, view spare);

struct trial {
    element type;
    int ranks, root;
    collective *run;
    view before[BIGEIG_MAX_DEVICES], after[BIGEIG_MAX_DEVICES];
};

/* The data comes from queued work and is overwritten at once, so a peer that reads it too early or
 * too late gets zeros. */
static void run_trial(rank *r, void *argument) {
    const trial *e = argument;
    const view mine = e->before[r->index];
    const int64_t rows = mine.rows, cols = mine.cols;
    arena memory = job_memory(r, 5 * (rows + 32) * (cols + 1) * element_bytes(e->type) + 4096);
    const view landing = take_packed(&memory, 0, e->type, rows, cols),
               data = take_matrix(&memory, 0, e->type, rows, cols),
               spare = take_packed(&memory, 0, e->type,
                                   rows * cols + sum_scratch_entries(rows, cols, r->count), 1);
    zero(r->device, data);
    upload(r, landing, mine);
    copy(r->device, data, landing);
    e->run(r, e, data, spare);
    copy(r->device, landing, data);
    zero(r->device, data);
    download(r, e->after[r->index], landing);
}

static void for_trials(collective *run, void (*check)(const trial *e, int rank)) {
    static const int64_t shapes[][2] = {{1, 1}, {3, 2}, {5, 67}, {1029, 17}};
    for (const int64_t *count = device_counts(); *count >= 0; count++)
        for (int64_t nth = 0; nth < 4 * COUNT(shapes); nth++) {
            const scope one = begin_scope();
            const int64_t rows = shapes[nth / 4][0], cols = shapes[nth / 4][1];
            trial e = {type_at(nth), (int)*count, (int)((nth + nth / 4) % *count), .run = run};
            name_case("%c %" PRId64 "x%" PRId64 ", root %d of %d", letter_of(e.type), rows, cols,
                      e.root, e.ranks);
            for (int i = 0; i < e.ranks; i++) {
                e.before[i] = converted(e.type, random_matrix(e.type, rows, cols));
                e.after[i] = nans(e.type, rows, cols);
            }
            bigeig_context *ctx = context_for(small_rig(*count));
            if (expect_success(ctx, run_job(ctx, run_trial, &e)))
                for (int i = 0; i < e.ranks; i++)
                    check(&e, i);
            end_scope(one);
        }
}

static void run_broadcast(rank *r, const trial *e, view data, view spare) {
    (void)spare;
    broadcast(r, STREAM_COMPUTE, e->root, data);
}
static void run_broadcast_beside(rank *r, const trial *e, view data, view spare) {
    broadcast(r, start_collectives(r), e->root, data);
    zero(r->device, spare);
    finish_collectives(r);
}
static void run_broadcast_in_parts(rank *r, const trial *e, view data, view spare) {
    r->part_entries = 2;
    run_broadcast_beside(r, e, data, spare);
}
static void check_broadcast(const trial *e, int i) {
    expect(same_bits(e->after[i], e->before[e->root]), "rank %d lacks the root's data", i);
}
void broadcasts(void) {
    for_trials(run_broadcast, check_broadcast);
    for_trials(run_broadcast_beside, check_broadcast);
    for_trials(run_broadcast_in_parts, check_broadcast);
}

/* All send but the root. */
static void run_pass(rank *r, const trial *e, view data, view spare) {
    const view sent = packed_like(spare, data);
    copy(r->device, sent, data);
    const int before = (r->index + e->ranks - 1) % e->ranks;
    pass_on(r, STREAM_COMPUTE,
            (handoff){(r->index + 1) % e->ranks, before, r->index == e->root ? (view){0} : sent,
                      before == e->root ? (view){0} : data},
            (view){0});
}
static void check_pass(const trial *e, int i) {
    const int before = (i + e->ranks - 1) % e->ranks;
    expect(same_bits(e->after[i], e->before[before == e->root ? i : before]),
           "rank %d has the wrong data", i);
}
void passing_on(void) {
    for_trials(run_pass, check_pass);
}

/* The root's column of the grid adds up its data, and then sends that along the rows. */
static void run_on_grid(rank *r, const trial *e, view data, view spare) {
    const rank_group row = grid_row(r->count, grid_rows(r->count)),
                     column = grid_column(r->count, grid_rows(r->count));
    sum_among(r, STREAM_COMPUTE, column,
              place_in(row, r->index) == place_in(row, e->root) ? data : (view){0}, spare);
    broadcast_among(r, STREAM_COMPUTE, row, place_in(row, e->root), data);
}
static void check_grid(const trial *e, int i) {
    view rest = e->after[i];
    for (int k = e->root % (e->ranks / grid_rows(e->ranks)); k < e->ranks;
         k += e->ranks / grid_rows(e->ranks))
        rest = difference(rest, e->before[k]);
    expect(norm_max(rest) <= 4 * unit_roundoff(e->type) * norm_max(e->after[i]),
           "rank %d lacks the column's sum", i);
}
void rows_and_columns(void) {
    for_trials(run_on_grid, check_grid);
}

/* No more than a sum says that it needs. */
static view scratch_for(const rank *r, view data, view spare) {
    return view_rows(spare, 0, sum_scratch_entries(data.rows, data.cols, r->count));
}
static void run_sum(rank *r, const trial *e, view data, view spare) {
    (void)e;
    sum_all(r, data, scratch_for(r, data, spare));
}
static void run_sums_beside(rank *r, const trial *e, view data, view spare) {
    (void)e;
    const view left = view_cols(data, 0, data.cols / 2);
    sum_among(r, start_collectives(r), all_ranks(r), left, scratch_for(r, data, spare));
    sum_among(r, start_collectives(r), all_ranks(r),
              view_cols(data, left.cols, data.cols - left.cols), scratch_for(r, data, spare));
    finish_collectives(r);
}
static void check_sum(const trial *e, int i) {
    if (i > 0) {
        expect(same_bits(e->after[i], e->after[0]), "rank %d has other bits than rank 0", i);
        return;
    }
    view rest = e->after[0];
    for (int k = 0; k < e->ranks; k++)
        rest = difference(rest, e->before[k]);
    expect_within("error", norm_max(rest), 2 * e->ranks * e->ranks * unit_roundoff(e->type));
}
void sums(void) {
    for_trials(run_sum, check_sum);
    for_trials(run_sums_beside, check_sum);
}

enum { ROUNDS = 20, PIECES = 7, PIECE_ROWS = 5000 };

static void cast_votes(rank *r, void *right) {
    for (int64_t round = 0; round < ROUNDS; round++) {
        votes cast = {{100 * round + r->index, -round - r->index}};
        *(atomic_llong *)right +=
            agree(r, &cast) && cast.most[0] == 100 * round + r->count - 1 && cast.most[1] == -round;
    }
}

void agreements(void) {
    for (const int64_t *count = device_counts(); *count >= 0; count++) {
        atomic_llong right = 0;
        bigeig_context *ctx = context_for(small_rig(*count));
        expect_success(ctx, run_job(ctx, cast_votes, &right));
        expect_equal("the count of right results", right, ROUNDS * *count);
    }
}

/* A piece is a column, and comes from each rank in turn. */
typedef struct {
    view own, slots, collected, arrived[2];
} look_ahead_buffers;

static void fetch_piece(rank *r, void *context, int64_t piece, int slot) {
    look_ahead_buffers *b = context;
    b->arrived[slot] =
        broadcast_from(r, STREAM_TRANSFER, (int)(piece % r->count), view_cols(b->own, piece, 1),
                       piece % 3 == 0, view_cols(b->slots, slot, 1));
}

static void use_piece(rank *r, void *context, int64_t piece, int slot) {
    const look_ahead_buffers *b = context;
    copy(r->device, view_cols(b->collected, piece, 1), b->arrived[slot]);
}

static void run_look_ahead(rank *r, void *argument) {
    const trial *e = argument;
    arena memory = job_memory(r, 3 * view_bytes(e->before[0]));
    look_ahead_buffers b = {0};
    b.own = take_packed(&memory, 0, e->type, PIECE_ROWS, PIECES);
    b.slots = take_packed(&memory, 0, e->type, PIECE_ROWS, 2);
    b.collected = take_packed(&memory, 0, e->type, PIECE_ROWS, PIECES);
    upload(r, b.own, e->before[r->index]);
    with_look_ahead(r, PIECES, fetch_piece, use_piece, &b);
    download(r, e->after[r->index], b.collected);
}

void pieces_fetched_ahead(void) {
    for (const int64_t *count = device_counts(); *count >= 0; count++) {
        trial e = {.type = ELEMENT_D, .ranks = (int)*count};
        name_case("%d ranks", e.ranks);
        for (int i = 0; i < e.ranks; i++) {
            e.before[i] = random_matrix(e.type, PIECE_ROWS, PIECES);
            e.after[i] = nans(e.type, PIECE_ROWS, PIECES);
        }
        bigeig_context *ctx = context_for(small_rig(*count));
        expect_success(ctx, run_job(ctx, run_look_ahead, &e));
        for (int i = 0; i < e.ranks; i++)
            for (int piece = 0; piece < PIECES; piece++)
                expect(same_bits(view_cols(e.after[i], piece, 1),
                                 view_cols(e.before[piece % e.ranks], piece, 1)),
                       "piece %d is wrong on rank %d", piece, i);
    }
}
