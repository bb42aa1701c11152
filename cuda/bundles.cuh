// What the kernels share that apply a wave of the chase's reflectors to a slab.
//
// A thread block owns one segment of the wave and a few columns. Each warp keeps a window of 192
// rows of its 16 columns, transposed, and slides it down by 64 rows a step. A complex warp has 8
// columns: their real parts, then their imaginary parts. Eight reflectors at a time act on nine
// tiles of 8 rows as Z - Y (V^H Z), with Y = V T packed beforehand in the order that the lanes read
// it. Without tensor cores they act one by one.
//
// For the adjoint, the window slides UP. Its tiles are then numbered from the bottom, and the
// reflectors are packed to match, so that applying them is the same.
#pragma once

#include "mma.cuh"

constexpr int BAND = GPU_BAND, GROUP = 2 * BAND;
constexpr int BUNDLES = GROUP / 8;         // bundles of eight reflectors in a step
constexpr int SPAN = BAND / 8 + 1;         // tiles under one bundle
constexpr int WINDOW = (BAND + GROUP) / 8; // tiles in registers
constexpr int SLIDE = BAND / 8;

template <class T> using fragment = pack<wide_real<T>, 2>;

// Fragments of one bundle: V, by tile, by real and imaginary part, by lane. Then -Y in the same
// way, or without tensor cores -tau.
template <class T> constexpr int V_SIZE = SPAN *parts_of<T> * 32;
template <class T> constexpr int BUNDLE_SIZE = V_SIZE<T> + (ON_TENSOR_CORES<T> ? V_SIZE<T> : 32);

struct wave_place {
    sweep_shape shape;
    int64_t wave, first_step, steps;
};

template <class T, class R> DEVICE void apply_together(R (*tiles)[4], const fragment<T> *bundle) {
    R w[parts_of<T>][4] = {};
#pragma unroll
    for (int i = 0; i < SPAN * parts_of<T>; i++) {
        const fragment<T> v = bundle[32 * i];
        mma(w[i % parts_of<T>], tiles[i / parts_of<T>], v.at[0], v.at[1]);
    }
    if constexpr (parts_of<T> == 2) { // from the products with V's two parts to V^H Z and i V^H Z
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const R real_part = w[0][i] + w[1][2 + i], imaginary_part = w[0][2 + i] - w[1][i];
            w[0][i] = w[1][2 + i] = real_part;
            w[0][2 + i] = imaginary_part;
            w[1][i] = -imaginary_part;
        }
    }
#pragma unroll
    for (int part = 0; part < parts_of<T>; part++)
#pragma unroll
        for (int r = 0; r < SPAN; r++) {
            const fragment<T> y = bundle[32 * ((SPAN + r) * parts_of<T> + part)];
            mma(tiles[r], w[part], y.at[0], y.at[1]);
        }
}

template <class T, class R> DEVICE void apply_singly(R (*tiles)[4], const fragment<T> *bundle) {
    using W = wide<T>;
    constexpr int OWN = 4 / parts_of<T>; // entries of a tile: two rows of two columns, or of one
    auto entry = [&](int r, int i) { return make<W>(tiles[r][i], tiles[r][2 + i % 2]); };
#pragma unroll 1
    for (int c = 7; c >= 0; c--) {
        const fragment<T> *column = bundle + 4 * (c - int(threadIdx.x % 32 / 4));
        W v[SPAN][2], dots[OWN] = {};
#pragma unroll
        for (int r = 0; r < SPAN; r++) {
            const fragment<T> real_parts = column[32 * r * parts_of<T>],
                              imaginary_parts = column[32 * ((r + 1) * parts_of<T> - 1)];
#pragma unroll
            for (int i = 0; i < OWN; i++) {
                v[r][i % 2] = make<W>(real_parts.at[i % 2], imaginary_parts.at[i % 2]);
                dots[i] = mad(conjugate(v[r][i % 2]), entry(r, i), dots[i]);
            }
        }
#pragma unroll
        for (int i = 0; i < OWN; i += 2) {
            W sum = dots[i] + dots[i + 1];
            sum += from_partner(sum, 1);
            sum += from_partner(sum, 2);
            dots[i] = dots[i + 1] = make<W>(column[V_SIZE<T>].at[0], column[V_SIZE<T>].at[1]) * sum;
        }
#pragma unroll
        for (int r = 0; r < SPAN; r++)
#pragma unroll
            for (int i = 0; i < OWN; i++) {
                const W x = mad(v[r][i % 2], dots[i], entry(r, i));
                tiles[r][i] = re(x);
                if (parts_of<T> == 2)
                    tiles[r][2 + i % 2] = im(x);
            }
    }
}

// `bundle` is the lane's first fragment.
template <class T, class R> DEVICE void apply_bundle(R (*tiles)[4], const fragment<T> *bundle) {
    if constexpr (ON_TENSOR_CORES<T>)
        apply_together<T>(tiles, bundle);
    else
        apply_singly<T>(tiles, bundle);
}

// A lane's part of a warp's columns, in the slab or in shared memory. Its four numbers of a tile
// are two pairs: from two columns, or two complex entries.
template <class T> struct lane_rows {
    using pair = pack<real_t<T>, 2>;
    static constexpr int COLS = 16 / parts_of<T>, TILE = 4 * parts_of<T>,
                         SECOND = parts_of<T> == 2 ? 2 : 1, THIRD = 3 - SECOND;
    pair *first;
    int64_t gap; // to the second pair
    int cols;    // how many exist, from the lane's first on

    DEVICE lane_rows(T *corner, int64_t ld, int existing_cols)
        : first(reinterpret_cast<pair *>(corner + threadIdx.x % 32 / 4 * ld + threadIdx.x % 4 * 2)),
          gap(parts_of<T> == 2 ? 1 : 4 * ld), cols(existing_cols - int(threadIdx.x % 32 / 4)) {}

    DEVICE bool has(int which) const {
        return cols > (parts_of<T> == 2 ? 0 : 8 * which);
    }

    template <class R> DEVICE void load(R (&tile)[4], int r, bool exists) const {
        const pair a = exists && has(0) ? first[r * TILE] : pair{},
                   b = exists && has(1) ? first[r * TILE + gap] : pair{};
        tile[0] = a.at[0], tile[SECOND] = a.at[1], tile[THIRD] = b.at[0], tile[3] = b.at[1];
    }

    template <class R> DEVICE void store(const R (&tile)[4], int r, bool exists) const {
        if (exists && has(0))
            first[r * TILE] = {{real_t<T>(tile[0]), real_t<T>(tile[SECOND])}};
        if (exists && has(1))
            first[r * TILE + gap] = {{real_t<T>(tile[THIRD]), real_t<T>(tile[3])}};
    }
};

// Of `count` tiles, the one that has number r.
template <bool UP> DEVICE int mirrored(int r, int count = WINDOW) {
    return UP ? count - 1 - r : r;
}

// The segment and the columns of the calling warp. `tiles` exist from the window's top on.
template <class T, bool UP> struct warp_segment {
    T *corner;
    int64_t ld;
    int cols, tiles, steps;
    const fragment<T> *bundles;

    DEVICE warp_segment(const matrix<T> &z, const wave_place &place, const void *packed)
        : ld(z.ld) {
        const int64_t step = blockIdx.y * place.shape.segment;
        steps = int(min64(place.shape.segment, place.steps - step));
        const int64_t top =
            tile_top(&place.shape, place.wave, place.first_step + step + mirrored<UP>(0, steps));
        const int64_t left =
            (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) / 32 * lane_rows<T>::COLS;
        corner = &z(top, left);
        cols = int(clamp64(z.cols - left, 0, lane_rows<T>::COLS));
        tiles = int((z.rows - top) / 8);
        bundles = static_cast<const fragment<T> *>(packed) + step * BUNDLES * BUNDLE_SIZE<T>;
    }

    template <class R> DEVICE void load(R (*window)[4], int r) const {
        lane_rows<T>(corner, ld, cols).load(window[r], mirrored<UP>(r), mirrored<UP>(r) < tiles);
    }
    template <class R> DEVICE void store(const R (*window)[4], int r) const {
        lane_rows<T>(corner, ld, cols).store(window[r], mirrored<UP>(r), mirrored<UP>(r) < tiles);
    }
    DEVICE void slide() {
        corner += UP ? -BAND : BAND;
        tiles += UP ? SLIDE : -SLIDE;
    }
};

template <class T> dim3 segment_grid(const operation *op, const wave_place &place, int warps) {
    return {blocks_for(op->wave.z.cols, warps * lane_rows<T>::COLS),
            blocks_for(place.steps, place.shape.segment)};
}
