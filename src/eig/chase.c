/* B = Q2 T Q2^H, with T real and tridiagonal: LAPACK's sytrd_sb2st. Back: Z = Q2 Z.
 *
 * Sweep s clears column s under its subdiagonal with one reflector. That makes a bulge one band
 * further down, whose first column the next step clears, and so on to the end. sweeps.h says where
 * the reflectors live, and in which order they are applied. */
#include "eig/chase.h"

#include "dist/collectives.h"
#include "dist/progress.h"
#include "dist/staging.h"

/* The steps of a wave whose tiles a rank holds. */
typedef struct {
    int64_t first, count;
} step_range;

static step_range steps_held(const sweep_shape *shape, int64_t wave, int ranks, int index) {
    const int64_t first = wave_step_of(shape, wave, first_group(shape, ranks, index));
    return (step_range){first,
                        wave_step_of(shape, wave, first_group(shape, ranks, index + 1)) - first};
}

/* The sweeps are cut into parts. This places one part's tiles, wave by wave. */
static void place_tiles(rank *r, const sweep_space *s, int parts, int part) {
    int64_t *origins = (int64_t *)s->host_origins.data, tiles = 0;
    for (int64_t i = 0; i < s->host_origins.cols; i++) {
        const step_range held = steps_held(&s->shape, lowest_wave(&s->shape) + i, parts, part);
        origins[i] = tiles - held.first;
        tiles += held.count;
    }
    upload(r, s->origins, s->host_origins);
}

static view tiles_of(const sweep_space *s, int64_t wave, step_range steps) {
    const int64_t origin = ((const int64_t *)s->host_origins.data)[wave - lowest_wave(&s->shape)];
    return view_cols(s->tiles, origin + steps.first, steps.count);
}

void chase_part(rank *r, const workspace *w, int parts, int part) {
    const sweep_space *s = &w->sweeps;
    const int64_t first = first_group(&s->shape, parts, part) * s->shape.group,
                  end = min64(first_group(&s->shape, parts, part + 1) * s->shape.group,
                              s->shape.n - 1);
    const view tiles = view_empty(s->tiles)
                           ? s->tiles
                           : view_cols(s->tiles, 0, tiles_held(&s->shape, parts, part));
    place_tiles(r, s, parts, part);
    if (first < end)
        submit(r->device, &(operation){OP_CHASE, .chase = {w->band, tiles, s->origins, s->work},
                                       .shape.sweeps = s->shape, .first = first, .end = end});
}

/* The ranks take turns, so that each is left with its part of the reflectors. */
void chase_bulges(rank *r, const workspace *w) {
    const int turns = view_empty(w->sweeps.origins) ? 1 : r->count;
    for (int turn = 0; turn < turns; turn++) {
        if (r->index == turn)
            chase_part(r, w, turns, turn);
        if (turns > 1)
            pass_on(r, turn, (turn + 1) % turns, w->band);
    }
}

void fetch_tridiagonal(rank *r, const workspace *w) {
    if (r->index == 0)
        download(r, w->host_entries, view_part(w->band, 0, 0, 2, w->sweeps.shape.n));
}

typedef struct {
    const workspace *work;
    view vectors, tiles[2];
} back_pass;

static int64_t wave_at(const sweep_shape *shape, int64_t piece) {
    return sweep_groups(shape) - 1 - piece;
}

static void fetch_wave(rank *r, void *context, int64_t piece, int slot) {
    back_pass *pass = context;
    const sweep_space *s = &pass->work->sweeps;
    const int64_t wave = wave_at(&s->shape, piece);
    const step_range all = steps_held(&s->shape, wave, 1, 0);
    const view own = tiles_of(s, wave, steps_held(&s->shape, wave, r->count, r->index));
    const bool in_place = r->count == 1 && !s->far;
    pass->tiles[slot] = in_place ? own : view_cols(pass->work->slab.waves[slot], 0, all.count);
    for (int owner = 0; !in_place && owner < r->count; owner++) {
        const step_range held = steps_held(&s->shape, wave, r->count, owner);
        const view part = view_cols(pass->tiles[slot], held.first - all.first, held.count);
        if (owner == r->index)
            copy_on(r->device, STREAM_TRANSFER, part, own);
        if (held.count)
            broadcast(r, STREAM_TRANSFER, owner, part);
    }
}

static void apply_wave(rank *r, void *context, int64_t piece, int slot) {
    const back_pass *pass = context;
    const sweep_shape *shape = &pass->work->sweeps.shape;
    submit(r->device,
           &(operation){OP_APPLY_WAVE,
                        .wave = {pass->vectors, pass->tiles[slot], pass->work->slab.wave_work},
                        .shape.sweeps = *shape, .first = wave_at(shape, piece),
                        .skipped = wave_step_of(shape, wave_at(shape, piece), 0),
                        .bounded = r->bounded});
    const double reached = (double)piece / (double)wave_count(shape);
    if (piece % 8 == 0)
        checkpoint(r, reached * reached);
}

void apply_sweeps(rank *r, const workspace *w, view padded_vectors) {
    back_pass pass = {.work = w, .vectors = padded_vectors};
    zero(r->device, view_below(padded_vectors, w->sweeps.shape.n));
    with_look_ahead(r, wave_count(&w->sweeps.shape), fetch_wave, apply_wave, &pass);
}

void apply_part_adjoint(rank *r, const workspace *w, int parts, int part, view padded) {
    const sweep_space *s = &w->sweeps;
    const double all = (double)tiles_held(&s->shape, parts, part);
    for (int64_t wave = lowest_wave(&s->shape), done = 0; wave < sweep_groups(&s->shape); wave++) {
        const step_range steps = steps_held(&s->shape, wave, parts, part);
        if (!steps.count)
            continue;
        submit(r->device,
               &(operation){OP_APPLY_WAVE,
                            .wave = {padded, tiles_of(s, wave, steps), w->slab.wave_work},
                            .shape.sweeps = s->shape, .first = wave, .skipped = steps.first,
                            .adjoint = true, .bounded = r->bounded});
        done += steps.count;
        if (wave % 8 == 0)
            checkpoint(r, (double)done / all);
    }
}
