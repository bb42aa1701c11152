/* Each half of a tile is a bundle I - V T V^H, with twice as many rows as reflectors. Half of V is
 * zeros, so this takes twice the flops of the kernel for a narrow band. */
#include "eig/bundles.h"

/* The order is that of sweeps.h: tiles ascend, and the two bundles of each descend. */
static void apply_tiles(device *d, const operation *wave, const bundle_space *s, int64_t first,
                        int64_t tiles) {
    const sweep_shape *shape = &wave->shape.sweeps;
    const int64_t band = shape->band, skipped = wave->skipped + first;
    submit(d, &(operation){OP_FORM_BUNDLES,
                           .bundles = {s->v, s->vt, view_cols(wave->wave.tiles, first, tiles)},
                           .shape.sweeps = *shape, .first = wave->first, .skipped = skipped});
    for (int64_t i = 0; i < 2 * tiles; i++) {
        const int64_t bundle = (wave->adjoint ? 2 * tiles - 1 - i : i) ^ 1,
                      top = bundle_top(shape, wave->first, skipped, bundle),
                      size = bundle_size(shape, top);
        if (!size)
            continue;
        const view z = view_rows(wave->wave.z, top, min64(2 * band, wave->wave.z.rows - top)),
                   v = view_part(s->v, 0, bundle * band, z.rows, size),
                   vt = view_part(s->vt, 0, bundle * band, z.rows, size),
                   projection = view_part(s->projection, 0, 0, size, z.cols);
        gemm(d, 'C', 'N', 1, wave->adjoint ? vt : v, z, 0, projection);
        gemm(d, 'N', 'N', -1, wave->adjoint ? v : vt, projection, 1, z);
    }
}

/* As many tiles at a time as there is room for. */
void apply_wave_by_gemm(device *d, const operation *wave, const bundle_space *s) {
    const int64_t most = s->v.cols / wave->shape.sweeps.group, all = wave->wave.tiles.cols;
    for (int64_t done = 0; done < all && !view_empty(wave->wave.z); done += most) {
        const int64_t tiles = min64(most, all - done);
        apply_tiles(d, wave, s, wave->adjoint ? all - done - tiles : done, tiles);
    }
}
