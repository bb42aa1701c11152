// The factors of a Hermitian product, a tile at a time in shared memory.
//
// A tile is DEPTH long in the inner index, and up to GPU_TILE in the outer one. Its columns are
// those of the stored matrix, so it is DOWN if the sums go down them.
#pragma once

#include "split_products.cuh"

// A warp's results are WARP_TILES times 8 columns wide. The pitches spread the lanes of a fragment
// over all banks.
template <class T> struct tiling {
    static constexpr int THREADS = 128 * parts_of<T>, WARP_TILES = 8 / parts_of<T>;
    static constexpr int VECTOR = 16 / sizeof(T), DEPTH = 8 * VECTOR;
    static constexpr int INNER_PITCH = DEPTH + 4, ROW_PITCH = GPU_TILE + 2 * VECTOR;
    static constexpr int SIZE = GPU_TILE * INNER_PITCH;
    static_assert(DEPTH * ROW_PITCH <= SIZE);
};

template <class T, bool DOWN> DEVICE int place_in_tile(int outer, int inner) {
    return DOWN ? outer * tiling<T>::INNER_PITCH + inner : inner * tiling<T>::ROW_PITCH + outer;
}

// Copies HEIGHT by WIDTH entries, of which `rows` by `cols` exist. A last row that splits 16 bytes
// is slow, so matrices are read with their rows of zeros.
template <class T, int HEIGHT, int WIDTH>
DEVICE void load_tile(T *to, int pitch, const T *from, int64_t ld, int rows, int cols) {
    using S = tiling<T>;
    constexpr int PER_COLUMN = HEIGHT / S::VECTOR, STRIDE = S::THREADS / PER_COLUMN;
    const int row = threadIdx.x % PER_COLUMN * S::VECTOR, first = threadIdx.x / PER_COLUMN;
    const int valid = max(0, min(rows - row, S::VECTOR)) * int(sizeof(T));
    from += first * ld + row;
    if (valid % 16) { // the matrix ends within this thread's 16 bytes
#pragma unroll 1
        for (int col = 0; col < WIDTH; col += STRIDE, from += STRIDE * ld)
            for (int i = 0; i < S::VECTOR; i++)
                to[(first + col) * pitch + row + i] =
                    first + col < cols && row + i < rows ? from[i] : T{};
        return;
    }
#pragma unroll
    for (int col = 0; col < WIDTH; col += STRIDE, from += STRIDE * ld)
        copy_async<16>(to + (first + col) * pitch + row, from, first + col < cols && valid);
}

template <class T> DEVICE float scaled_part(T x, int part) {
    return SPLIT_SCALE * (part ? im(x) : re(x));
}

// The halves of a tile of WIDTH columns, by 16 terms, by 8 columns, by real and imaginary part.
template <class T, int WIDTH> struct split_tile {
    using S = tiling<T>;
    static constexpr int PARTS = parts_of<T>, STEPS = S::DEPTH / 16;
    right_factor factors[STEPS][WIDTH / 8][PARTS];

    // A thread splits 8 terms of a column at a time. Lane t multiplies terms t and t + 4.
    DEVICE void fill(const T *tile) {
        constexpr unsigned COUNT = WIDTH * 2 * STEPS;
#pragma unroll
        for (unsigned first = 0; first < COUNT; first += S::THREADS) {
            if (COUNT < S::THREADS && threadIdx.x >= COUNT)
                break;
            const unsigned col = threadIdx.x % WIDTH,
                           eight = first / WIDTH + threadIdx.x % S::THREADS / WIDTH;
            const T *terms = tile + place_in_tile<T, true>(col, 8 * eight);
            pack<T, S::VECTOR> x[8 / S::VECTOR];
#pragma unroll
            for (int i = 0; i < 8; i += S::VECTOR)
                x[i / S::VECTOR] = *reinterpret_cast<const pack<T, S::VECTOR> *>(terms + i);
#pragma unroll
            for (int part = 0; part < PARTS; part++) {
                const halves<4> h = split<4>([&](int i) {
                    const int k = i / 2 + i % 2 * 4;
                    return scaled_part(x[k / S::VECTOR].at[k % S::VECTOR], part);
                });
                right_factor &to = factors[eight / 2][col / 8][part];
                reinterpret_cast<uint4 *>(to.high[eight % 2])[col % 8] = as_words(h.high);
                reinterpret_cast<uint4 *>(to.low[eight % 2])[col % 8] = as_words(h.low);
            }
        }
    }

    static DEVICE uint4 as_words(const __half2 (&x)[4]) {
        return {bits_of(x[0]), bits_of(x[1]), bits_of(x[2]), bits_of(x[3])};
    }
};

// Adds op(a) b to the warps' results, for two tiles. A warp owns 32 rows, of all the columns or
// of half the complex ones.
template <bool ADJOINT_A, class T, int N, int WIDTH>
DEVICE void multiply_split(tile_sum<T> (&sums)[2][N], const T *a, const T *b,
                           split_tile<T, WIDTH> &split_b) {
    constexpr int PARTS = parts_of<T>;
    constexpr float UNIT = 1 / (SPLIT_SCALE * SPLIT_SCALE), SIGN_A = ADJOINT_A ? -1 : 1;
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, warp = threadIdx.x / 32;
    split_b.fill(b);
    publish_right_factors();
    __syncthreads();
    a += place_in_tile<T, ADJOINT_A>(warp % 4 * 32 + g, t);
    struct shape {
        enum : int {
            LEFTS = 2 * PARTS,
            TILES = WIDTH / 8,
            STEPS = tiling<T>::DEPTH / 16,
            NEXT_LEFT = 0,
            NEXT_TILE = 1,
            NEXT_STEP = TILES * PARTS
        };
    };
    split_products<shape>(
        split_b.factors[0][PARTS == 2 ? from_lane(warp / 4, 0) * N : 0],
        [&](int i, int step) {
            return split<4>([&](int e) {
                const int row = i / PARTS * 16 + e % 4 / 2 * 8,
                          term = 16 * step + e / 4 * 8 + e % 2 * 4;
                return scaled_part(a[place_in_tile<T, ADJOINT_A>(row, term)], i % PARTS);
            });
        },
        [&](int i, int j, const float(&product)[4]) {
            const int p = i % PARTS, q = j % PARTS;
            const float sign = (p ? SIGN_A : 1) * (p && q ? -1 : 1);
            add_scaled(sums[i / PARTS][j / PARTS].part[p ^ q], sign * UNIT, product);
        });
}
