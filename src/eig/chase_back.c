/* Z = Q2 Z, or its adjoint. Each rank has its own columns of Z, and needs all the reflectors of the
 * chase. They come turn by turn and wave by wave, with look-ahead. */
#include "eig/chase.h"

#include "eig/bundles.h"
#include "plan/traffic.h"
#include "team/collectives.h"
#include "team/progress.h"

static view tiles_of(const sweep_space *s, int64_t wave, step_range steps) {
    const int64_t origin = ((const int64_t *)s->host_origins.data)[wave - lowest_wave(&s->shape)];
    return view_cols(s->tiles, origin + steps.first, steps.count);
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
        run_collective(r, STREAM_TRANSFER, all_ranks(r), NOBODY, pass->tiles[slot]);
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
        recover_tiles(r, s, pass.part + r->index);
        const int64_t first = first_group(&s->shape, s->parts, pass.part),
                      end = first_group(&s->shape, s->parts, pass.part + r->count);
        pass.lowest = first_wave(&s->shape, first);
        pass.waves = first < end ? end - pass.lowest : 0;
        with_look_ahead(r, pass.waves, fetch_wave, apply_wave, &pass);
    }
}
