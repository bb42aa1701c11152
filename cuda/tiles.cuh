// The factors of a large product, a tile at a time in shared memory.
//
// A tile is DEPTH long in the inner index, and up to GPU_TILE in the outer one. Its columns are
// those of the stored matrix, so it is DOWN if the sums go down them.
#pragma once

#include "split.cuh"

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

// One part of a left factor's 16 rows, with N = 4, or of a right one's 8 columns, with N = 2.
template <int N, bool DOWN, class T>
DEVICE halves<N> split_part(const T *tile, int outer, int inner, int part) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    return split<N>([&](int i) {
        const T x = tile[place_in_tile<T, DOWN>(outer + g + i % N / 2 * 8,
                                                inner + t + (i / N * 2 + i % 2) * 4)];
        return SPLIT_SCALE * (part ? im(x) : re(x));
    });
}

// A tile's halves, in the order that the lanes read them. Splitting takes nearly as long as the
// products, so the warps share it out.
template <class T, int N, int LENGTH = GPU_TILE> struct split_tile {
    static constexpr int PARTS = parts_of<T>, STEPS = tiling<T>::DEPTH / 16, OUTER = 4 * N;
    uint4 words[LENGTH / OUTER * STEPS * PARTS * N / 2][32];

    template <bool DOWN> DEVICE void fill(const T *tile) {
        constexpr int SHARE = LENGTH / OUTER / (tiling<T>::THREADS / 32),
                      COUNT = SHARE * STEPS * PARTS;
        const int first = threadIdx.x / 32 * SHARE;
        halves<N> x[COUNT];
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            x[i] = split_part<N, DOWN>(tile, (first + i / PARTS / STEPS) * OUTER,
                                       i / PARTS % STEPS * 16, i % PARTS);
#pragma unroll
        for (int w = 0; w < COUNT * N / 2; w++)
            words[first * STEPS * PARTS * N / 2 + w][threadIdx.x % 32] =
                reinterpret_cast<const uint4 *>(x)[w];
    }

    DEVICE halves<N> operator()(unsigned outer, unsigned inner, int part) const {
        const unsigned index = (outer / OUTER * STEPS + inner / 16) * PARTS + part;
        halves<N> x;
#pragma unroll
        for (int w = 0; w < N / 2; w++)
            reinterpret_cast<uint4 *>(&x)[w] = words[index * N / 2 + w][threadIdx.x % 32];
        return x;
    }
};

// Adds to a warp's results the split product of two tiles, or of their conjugates. The factors come
// as a(row, inner, part) and b(column, inner, part), counted from the warp's first.
template <bool CONJUGATE_A, bool CONJUGATE_B, class T, int M, int N, class Left, class Right>
DEVICE void multiply_split(tile_sum<T> (&sums)[M][N], Left a, Right b) {
    constexpr int PARTS = parts_of<T>;
    constexpr float UNIT = 1 / (SPLIT_SCALE * SPLIT_SCALE), SIGN_A = CONJUGATE_A ? -1 : 1,
                    SIGN_B = CONJUGATE_B ? -1 : 1;
#pragma unroll 1
    for (int k = 0; k < tiling<T>::DEPTH; k += 16) {
        halves<2> cols[N * PARTS];
#pragma unroll
        for (int j = 0; j < N * PARTS; j++)
            cols[j] = b(j / PARTS * 8, k, j % PARTS);
#pragma unroll
        for (int i = 0; i < M * PARTS; i++) {
            const halves<4> rows = a(i / PARTS * 16, k, i % PARTS);
#pragma unroll
            for (int j = 0; j < N * PARTS; j++) {
                const int p = i % PARTS, q = j % PARTS;
                const float sign = (p ? SIGN_A : 1) * (q ? SIGN_B : 1) * (p && q ? -1 : 1);
                mma(sums[i / PARTS][j / PARTS].part[p ^ q], rows, cols[j], sign * UNIT);
            }
        }
    }
}
