/* Where the reflectors of the bulge chase live, and in which order they are applied.
 *
 * Step k of sweep s makes a reflector on the `band` rows from s + 1 + k * band; it exists if that
 * row is below n. It is stored as `band` entries, tau in place of the leading 1. A tile is step k
 * of a group of consecutive sweeps. Wave u is the tiles (group u + k / segment, step k) for all k.
 * Within a wave, different segments of steps touch different rows, so they are applied at once.
 * Waves are applied from the highest down; within a segment, steps ascend and sweeps descend.
 *
 * The chase makes step k of sweep s after step k - 1, and after step k + 1 of the sweep before. So
 * it can stop after any front, which is the steps that have one value of s + k. */
#ifndef BIGEIG_DEVICE_SWEEPS_H
#define BIGEIG_DEVICE_SWEEPS_H

#include "device/view.h"

typedef struct {
    int64_t n, band;
    int64_t group;   /* sweeps in a tile: twice the band */
    int64_t segment; /* steps in a segment */
} sweep_shape;

/* Of a band's storage, with the zeros after it. */
HOST_DEVICE int64_t band_columns(const sweep_shape *s) {
    return s->n + 2 * s->band;
}

/* How many of those lie side by side. */
HOST_DEVICE int64_t bands_in(const sweep_shape *s, view bands) {
    return bands.cols / band_columns(s);
}

HOST_DEVICE int64_t sweep_groups(const sweep_shape *s) {
    return ceil_div(s->n - 1, s->group);
}

HOST_DEVICE int64_t group_steps(const sweep_shape *s, int64_t group) {
    return ceil_div(max64(s->n - 1 - group * s->group, 0), s->band);
}

/* The lowest that has a tile of this group or a later one. */
HOST_DEVICE int64_t first_wave(const sweep_shape *s, int64_t group) {
    return group + 1 - ceil_div(group_steps(s, group), s->segment);
}
HOST_DEVICE int64_t lowest_wave(const sweep_shape *s) {
    return first_wave(s, 0);
}
HOST_DEVICE int64_t wave_count(const sweep_shape *s) {
    return s->n > 1 ? sweep_groups(s) - lowest_wave(s) : 0;
}

/* The step at which a wave ends. Each segment starts a group further down, so has 2 steps less
 * room. */
HOST_DEVICE int64_t wave_end(const sweep_shape *s, int64_t wave) {
    const int64_t room = ceil_div(s->n - 1 - wave * s->group, s->band),
                  stride = s->segment + s->group / s->band;
    return room / stride * s->segment + min64(room % stride, s->segment);
}

/* The first step of a wave that belongs to `group` or a later one. */
HOST_DEVICE int64_t wave_step_of(const sweep_shape *s, int64_t wave, int64_t group) {
    return clamp64((group - wave) * s->segment, 0, wave_end(s, wave));
}

/* The row that the tile's window starts at: one above its first reflector, so that it is aligned.
 */
HOST_DEVICE int64_t tile_top(const sweep_shape *s, int64_t wave, int64_t step) {
    return (wave + step / s->segment) * s->group + step * s->band;
}

/* For gemm, each half of a tile is a bundle, with a window of twice the band. Here they are counted
 * from the tile of step `skipped`. */
HOST_DEVICE int64_t bundle_top(const sweep_shape *s, int64_t wave, int64_t skipped,
                               int64_t bundle) {
    return tile_top(s, wave, skipped + bundle / 2) + bundle % 2 * s->band;
}

/* How many reflectors it has. */
HOST_DEVICE int64_t bundle_size(const sweep_shape *s, int64_t top) {
    return clamp64(s->n - 1 - top, 0, s->band);
}

/* A device stores its tiles wave by wave. Step k of wave u is tile origins[u - lowest_wave] + k. */
HOST_DEVICE int64_t reflector_offset(const sweep_shape *s, const int64_t *origins, int64_t sweep,
                                     int64_t step) {
    const int64_t wave = sweep / s->group - step / s->segment;
    return ((origins[wave - lowest_wave(s)] + step) * s->group + sweep % s->group) * s->band;
}

#endif
