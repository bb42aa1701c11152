/* Z = Q1 Z: LAPACK's ormqr. Each rank has its own columns of Z, and needs every block column's
 * reflectors, starting with the last:
 *
 *     compute                   | apply 3     | apply 2     | apply 1
 *     transfer    broadcast 3   | broadcast 2 | broadcast 1 |
 */
#include "eig/band.h"

#include "eig/block_column.h"
#include "team/progress.h"

#include <math.h>

typedef struct {
    const workspace *work;
    view vectors;
    int64_t blocks;
    delivery *finished;
    reflectors slots[2];
} back_pass;

static void fetch_block(rank *r, void *context, int64_t piece, int slot) {
    back_pass *pass = context;
    const slab_space *s = &pass->work->slab;
    const block_column b = block_at(pass->work, pass->blocks - 1 - piece);
    const int64_t size = b.panels * b.band;
    const view v = view_part(s->columns[slot], b.band, 0, s->vectors.rows - b.first - b.band, size),
               t = view_part(s->t_factors[slot], 0, 0, size, size);
    pass->slots[slot].v = broadcast_from(r, STREAM_TRANSFER, b.owner, b.kept.v, b.spilled, v);
    pass->slots[slot].t = broadcast_from(r, STREAM_TRANSFER, b.owner, b.kept.t, false, t);
}

static void apply_block(rank *r, void *context, int64_t piece, int slot) {
    const back_pass *pass = context;
    const reflectors q = pass->slots[slot];
    apply_reflectors(r, &pass->work->slab, q, last_rows(pass->vectors, q.v.rows));
    /* A checkpoint waits. Without one, the device keeps work for as long as a larger part takes. */
    const double done = pow((double)(piece + 1) / (double)pass->blocks, 2);
    if (!is_worth_sending(r, pass->finished, done))
        return;
    checkpoint(r, pow((double)piece / (double)pass->blocks, 2));
    send_part(r, pass->finished, done);
}

void apply_band_reflectors(rank *r, const workspace *w, view padded_vectors, delivery *finished) {
    const int64_t count = max64(w->matrix.shape.n - w->band.rows / 2, 0);
    back_pass pass = {w, padded_vectors, ceil_div(count, w->matrix.shape.block),
                      .finished = finished};
    with_look_ahead(r, pass.blocks, fetch_block, apply_block, &pass);
}
