/* B = Q2 T Q2^H, with T real and tridiagonal: LAPACK's sytrd_sb2st. Back: Z = Q2 Z.
 *
 * Sweep s clears column s under its subdiagonal with one reflector. That makes a bulge one band
 * further down, whose first column the next step clears, and so on to the end. sweeps.h says where
 * the reflectors live, and in which order they are applied.
 *
 * The sweeps are cut into turns, and each turn into a part for every rank:
 *
 *     sweeps   |  rank 0 | rank 1 |  rank 0  |  rank 1  |   rank 0   |     rank 1     |
 *              |      turn 0      |       turn 1        |           turn 2            |
 *
 * A rank has room for the reflectors of one part. With one turn they are kept. With more, it saves
 * the band at the start of each of its parts, and chases a part again whenever it is needed. */
#include "eig/chase.h"

#include "eig/bundles.h"
#include "plan/traffic.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

/* Some steps of a wave. */
typedef struct {
    int64_t first, count;
} step_range;

/* Those that belong to the parts from `part` to before `end`. */
static step_range steps_in(const sweep_space *s, int64_t wave, int part, int end) {
    const int64_t first = wave_step_of(&s->shape, wave, first_group(&s->shape, s->parts, part));
    return (step_range){
        first, wave_step_of(&s->shape, wave, first_group(&s->shape, s->parts, end)) - first};
}

static int64_t band_count(const sweep_space *s) {
    return s->band.cols / band_columns(&s->shape);
}

/* Makes room for one part's tiles, wave by wave. */
static view place_tiles(rank *r, const sweep_space *s, int part) {
    int64_t *origins = (int64_t *)s->host_origins.data, tiles = 0;
    for (int64_t i = 0; i < s->host_origins.cols; i++) {
        const step_range held = steps_in(s, lowest_wave(&s->shape) + i, part, part + 1);
        origins[i] = tiles - held.first;
        tiles += held.count;
    }
    upload(r, s->origins, s->host_origins);
    return view_cols(s->tiles, 0, band_count(s) * tiles);
}

static view tiles_of(const sweep_space *s, int64_t wave, step_range steps) {
    const int64_t origin = ((const int64_t *)s->host_origins.data)[wave - lowest_wave(&s->shape)];
    return view_cols(s->tiles, origin + steps.first, steps.count);
}

static void chase_part(rank *r, const sweep_space *s, int part, view band, view work, bool keep) {
    const int64_t first = first_sweep(&s->shape, s->parts, part),
                  end = first_sweep(&s->shape, s->parts, part + 1);
    const view tiles = keep ? place_tiles(r, s, part) : (view){0};
    if (first < end)
        submit(r->device,
               &(operation){OP_CHASE, .chase = {band, tiles, keep ? s->origins : (view){0}, work},
                            .shape.sweeps = s->shape, .first = first, .end = end});
}

/* The columns that a part still has to clear. */
static view rest_of(const sweep_space *s, view band, int part) {
    const int64_t cols = saved_columns(&s->shape, s->parts, part);
    return view_cols(band, band.cols - cols, cols);
}

/* What they hold when the part begins. */
static view saved_band(const rank *r, const sweep_space *s, int part) {
    int64_t before = 0;
    for (int earlier = part - r->count; earlier > 0; earlier -= r->count)
        before += saved_columns(&s->shape, s->parts, earlier);
    return part ? view_cols(s->saved, before, saved_columns(&s->shape, s->parts, part)) : s->band;
}

static bool chases_again(const rank *r, const sweep_space *s) {
    return s->parts > r->count;
}

void chase_bulges(rank *r, const sweep_space *s, view host_entries) {
    const view band = s->first_pass.band;
    if (r->index == 0)
        copy(r->device, band, s->band);
    for (int part = 0; part < s->parts; part++) {
        const int owner = part % r->count, next = (part + 1) % s->parts % r->count;
        if (r->index == owner && part > 0 && chases_again(r, s))
            copy(r->device, saved_band(r, s, part), rest_of(s, band, part));
        if (r->index == owner)
            chase_part(r, s, part, band, s->first_pass.work,
                       !view_empty(s->origins) && !chases_again(r, s));
        if (next != owner)
            pass_on(r, owner, next, band);
    }
    for (int64_t i = 0; i < band_count(s) && r->index == 0; i++)
        download(r, column_share(host_entries, band_count(s), i),
                 view_part(column_share(band, band_count(s), i), 0, 0, 2, s->shape.n));
}

typedef struct {
    const sweep_space *sweeps;
    view vectors, tiles[2];
    bool adjoint;
    int part;              /* the turn's first */
    int64_t lowest, waves; /* of the turn */
    double done, all;      /* tiles */
} sweep_pass;

static int64_t wave_at(const sweep_pass *pass, int64_t piece) {
    return pass->lowest + (pass->adjoint ? piece : pass->waves - 1 - piece);
}

static void fetch_wave(rank *r, void *context, int64_t piece, int slot) {
    sweep_pass *pass = context;
    const sweep_space *s = pass->sweeps;
    const int64_t wave = wave_at(pass, piece);
    const step_range all = steps_in(s, wave, pass->part, pass->part + r->count);
    pass->tiles[slot] =
        r->count == 1 ? tiles_of(s, wave, all) : view_cols(s->waves[slot], 0, all.count);
    if (r->count == 1)
        return;
    int holders = 0;
    for (int part = pass->part; part < pass->part + r->count; part++)
        holders += steps_in(s, wave, part, part + 1).count > 0;
    const bool as_sum = r->transport->collective && holders >= LEAST_HOLDERS_FOR_SUM;
    if (as_sum)
        submit_on(r->device, STREAM_TRANSFER,
                  &(operation){OP_ZERO, .move = {.to = pass->tiles[slot]}});
    for (int owner = 0; owner < r->count; owner++) {
        const step_range held = steps_in(s, wave, pass->part + owner, pass->part + owner + 1);
        const view place = view_cols(pass->tiles[slot], held.first - all.first, held.count);
        if (owner == r->index)
            copy_on(r->device, STREAM_TRANSFER, place, tiles_of(s, wave, held));
        if (held.count && !as_sum)
            broadcast(r, STREAM_TRANSFER, owner, place);
    }
    if (as_sum)
        run_collective(r, STREAM_TRANSFER, NOBODY, pass->tiles[slot]);
}

static void apply_wave(rank *r, void *context, int64_t piece, int slot) {
    sweep_pass *pass = context;
    const sweep_space *s = pass->sweeps;
    const int64_t wave = wave_at(pass, piece),
                  skipped = steps_in(s, wave, pass->part, pass->part).first;
    const operation op = {OP_APPLY_WAVE,
                          .wave = {pass->vectors, pass->tiles[slot], s->wave_work},
                          .shape.sweeps = s->shape,
                          .first = wave,
                          .skipped = skipped,
                          .adjoint = pass->adjoint,
                          .bounded = r->bounded};
    if (view_empty(s->bundles.v))
        submit(r->device, &op);
    else
        apply_wave_by_gemm(r->device, &op, &s->bundles);
    pass->done += (double)pass->tiles[slot].cols;
    if (piece % 8 == 0)
        checkpoint(r, pass->done / pass->all);
}

void apply_sweeps(rank *r, const sweep_space *s, bool adjoint, view padded_vectors) {
    sweep_pass pass = {s, padded_vectors, .adjoint = adjoint,
                       .all = (double)tiles_held(&s->shape, 1, 0)};
    zero(r->device, view_below(padded_vectors, s->shape.n));
    for (int done = 0; done < s->parts && !rank_failed(r); done += r->count) {
        pass.part = adjoint ? done : s->parts - r->count - done;
        const int mine = pass.part + r->index;
        if (chases_again(r, s)) {
            copy(r->device, rest_of(s, s->again.band, mine), saved_band(r, s, mine));
            chase_part(r, s, mine, s->again.band, s->again.work, true);
        }
        const int64_t first = first_group(&s->shape, s->parts, pass.part),
                      end = first_group(&s->shape, s->parts, pass.part + r->count);
        pass.lowest = first_wave(&s->shape, first);
        pass.waves = first < end ? end - pass.lowest : 0;
        with_look_ahead(r, pass.waves, fetch_wave, apply_wave, &pass);
    }
}
