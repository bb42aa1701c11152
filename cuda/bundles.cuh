// What the kernels share that apply a wave of the chase's reflectors to a slab.
//
// A thread block owns one segment of the wave and a few columns. Each warp keeps a window of 192
// rows of its 16 columns, transposed, and slides it down by 64 rows a step. A complex warp has 8
// columns: their real parts, then their imaginary parts. A bundle of reflectors acts on tiles of 8
// rows as Z - Y (V^H Z), with Y = V T packed beforehand in the order that the lanes read it.
// Without tensor cores its reflectors act one by one.
//
// For the adjoint, the window slides UP. Its tiles are then numbered from the bottom, and the
// reflectors are packed to match, so that applying them is the same.
#pragma once

#include "split_products.cuh"

constexpr int BAND = GPU_BAND, GROUP = 2 * BAND;
constexpr int WINDOW = (BAND + GROUP) / 8; // tiles in registers
constexpr int SLIDE = BAND / 8;

// The bundles for one type of entry and one kind of product. The kernels call it B.
template <class T, bool SPLIT> struct bundling {
    using entry = T;
    using real = std::conditional_t<SPLIT, float, wide_real<T>>; // in the window
    using fragment = std::conditional_t<SPLIT, halves<2>, pack<real, 2>>;
    static constexpr bool SPLITS = SPLIT, TOGETHER = SPLIT || ON_TENSOR_CORES<T>;
    static constexpr float SCALE = SPLIT ? SPLIT_SCALE : 1; // of the window and the fragments
    static constexpr int PARTS = parts_of<T>;
    // A bundle has STRIDE times 8 reflectors, and covers SPAN tiles. A step has COUNT of them.
    static constexpr int STRIDE = SPLIT ? 2 : 1, WIDTH = 8 * STRIDE, SPAN = SLIDE + STRIDE,
                         COUNT = GROUP / WIDTH;
    // Its fragments: V, by tile, by real and imaginary part, by lane. Then -Y in the same way, or
    // without tensor cores -tau.
    static constexpr int V_SIZE = SPAN * PARTS * 32, SIZE = V_SIZE + (TOGETHER ? V_SIZE : 32);
};

struct wave_place {
    sweep_shape shape;
    int64_t wave, first_step, steps;
};

// w += Z V, with Z transposed as it is in the window.
template <class B>
DEVICE void project(double (*w)[1][4], const double (*tiles)[4], const pack<double, 2> *v) {
#pragma unroll
    for (int i = 0; i < B::SPAN * B::PARTS; i++) {
        const pack<double, 2> b = v[32 * i + threadIdx.x % 32];
        mma(w[i % B::PARTS][0], tiles[i / B::PARTS], b.at[0], b.at[1]);
    }
}

template <class B>
DEVICE void project(float (*w)[2][4], const float (*tiles)[4], const halves<2> *v) {
    struct shape {
        enum : int {
            LEFTS = B::SPAN / 2,
            TILES = 2 * B::PARTS,
            STEPS = 1,
            NEXT_LEFT = TILES,
            NEXT_TILE = 1,
            NEXT_STEP = 0
        };
    };
    split_products<shape>(
        reinterpret_cast<const right_factor *>(v),
        [&](int r, int) { return split<4>([&](int i) { return tiles[2 * r + i / 4][i % 4]; }); },
        [&](int, int i, const float(&product)[4]) {
            add_scaled(w[i % B::PARTS][i / B::PARTS], 1 / SPLIT_SCALE, product);
        });
}

// Z += w Y, likewise.
template <class B>
DEVICE void update(double (*tiles)[4], const double (*w)[1][4], const pack<double, 2> *y) {
#pragma unroll
    for (int i = 0; i < B::PARTS * B::SPAN; i++) {
        const int part = i / B::SPAN, r = i % B::SPAN;
        const pack<double, 2> b = y[32 * (r * B::PARTS + part) + threadIdx.x % 32];
        mma(tiles[r], w[part][0], b.at[0], b.at[1]);
    }
}

template <class B>
DEVICE void update(float (*tiles)[4], const float (*w)[2][4], const halves<2> *y) {
    struct shape {
        enum : int {
            LEFTS = B::PARTS,
            TILES = B::SPAN,
            STEPS = 1,
            NEXT_LEFT = 1,
            NEXT_TILE = B::PARTS,
            NEXT_STEP = 0
        };
    };
    split_products<shape>(
        reinterpret_cast<const right_factor *>(y),
        [&](int part, int) { return split<4>([&](int i) { return w[part][i / 4][i % 4]; }); },
        [&](int, int r, const float(&product)[4]) {
            add_scaled(tiles[r], 1 / SPLIT_SCALE, product);
        });
}

template <class B, class R, class Fragment>
DEVICE void apply_together(R (*tiles)[4], const Fragment *bundle) {
    R w[B::PARTS][B::STRIDE][4] = {};
    project<B>(w, tiles, bundle);
    if constexpr (B::PARTS == 2) { // from the products with V's two parts to V^H Z and i V^H Z
#pragma unroll
        for (int i = 0; i < 2 * B::STRIDE; i++) {
            R *first = w[0][i / 2] + i % 2, *second = w[1][i / 2] + i % 2;
            const R real_part = first[0] + second[2], imaginary_part = first[2] - second[0];
            first[0] = second[2] = real_part;
            first[2] = imaginary_part;
            second[0] = -imaginary_part;
        }
    }
    update<B>(tiles, w, bundle + B::V_SIZE);
}

template <class B, class R, class Fragment>
DEVICE void apply_singly(R (*tiles)[4], const Fragment *bundle) {
    using W = wide<typename B::entry>;
    constexpr int OWN = 4 / B::PARTS; // entries of a tile: two rows of two columns, or of one
    auto entry = [&](int r, int i) { return make<W>(tiles[r][i], tiles[r][2 + i % 2]); };
#pragma unroll 1
    for (int c = 7; c >= 0; c--) {
        const Fragment *column = bundle + 4 * c + threadIdx.x % 4;
        W v[B::SPAN][2], dots[OWN] = {};
#pragma unroll
        for (int r = 0; r < B::SPAN; r++) {
            const Fragment real_parts = column[32 * r * B::PARTS],
                           imaginary_parts = column[32 * ((r + 1) * B::PARTS - 1)];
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
            dots[i] = dots[i + 1] = make<W>(column[B::V_SIZE].at[0], column[B::V_SIZE].at[1]) * sum;
        }
#pragma unroll
        for (int r = 0; r < B::SPAN; r++)
#pragma unroll
            for (int i = 0; i < OWN; i++) {
                const W x = mad(v[r][i % 2], dots[i], entry(r, i));
                tiles[r][i] = re(x);
                if (B::PARTS == 2)
                    tiles[r][2 + i % 2] = im(x);
            }
    }
}

template <class B>
DEVICE void apply_bundle(typename B::real (*tiles)[4], const typename B::fragment *bundle) {
    if constexpr (B::TOGETHER)
        apply_together<B>(tiles, bundle);
    else
        apply_singly<B>(tiles, bundle);
}

// A lane's part of a warp's columns, in the slab or in shared memory. Its four numbers of a tile
// are two pairs: from two columns, or two complex entries.
template <class B> struct lane_rows {
    using T = typename B::entry;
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
        auto scaled = [](R x) { return x * B::SCALE; };
        tile[0] = scaled(a.at[0]), tile[SECOND] = scaled(a.at[1]);
        tile[THIRD] = scaled(b.at[0]), tile[3] = scaled(b.at[1]);
    }

    template <class R> DEVICE void store(const R (&tile)[4], int r, bool exists) const {
        auto unscaled = [&](int i) { return real_t<T>(tile[i] * (1 / B::SCALE)); };
        if (exists && has(0))
            first[r * TILE] = {{unscaled(0), unscaled(SECOND)}};
        if (exists && has(1))
            first[r * TILE + gap] = {{unscaled(THIRD), unscaled(3)}};
    }
};

// Of `count` tiles, the one that has number r.
template <bool UP> DEVICE int mirrored(int r, int count = WINDOW) {
    return UP ? count - 1 - r : r;
}

// The segment and the columns of the calling warp. `tiles` exist from the window's top on.
template <class B, bool UP> struct warp_segment {
    using T = typename B::entry;
    T *corner;
    int64_t ld;
    int cols, tiles, steps;
    const typename B::fragment *bundles;

    DEVICE warp_segment(const matrix<T> &z, const wave_place &place, const void *packed)
        : ld(z.ld) {
        const int64_t step = blockIdx.y * place.shape.segment;
        steps = int(min64(place.shape.segment, place.steps - step));
        const int64_t top =
            tile_top(&place.shape, place.wave, place.first_step + step + mirrored<UP>(0, steps));
        const int64_t left =
            (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) / 32 * lane_rows<B>::COLS;
        corner = &z(top, left);
        cols = int(clamp64(z.cols - left, 0, lane_rows<B>::COLS));
        tiles = int((z.rows - top) / 8);
        bundles = static_cast<const typename B::fragment *>(packed) + step * B::COUNT * B::SIZE;
    }

    template <class R> DEVICE void load(R (*window)[4], int r) const {
        lane_rows<B>(corner, ld, cols).load(window[r], mirrored<UP>(r), mirrored<UP>(r) < tiles);
    }
    template <class R> DEVICE void store(const R (*window)[4], int r) const {
        lane_rows<B>(corner, ld, cols).store(window[r], mirrored<UP>(r), mirrored<UP>(r) < tiles);
    }
    DEVICE void slide() {
        corner += UP ? -BAND : BAND;
        tiles += UP ? SLIDE : -SLIDE;
    }
};

template <class B> dim3 segment_grid(const operation *op, const wave_place &place, int warps) {
    return {blocks_for(op->wave.z.cols, warps * lane_rows<B>::COLS),
            blocks_for(place.steps, place.shape.segment)};
}
