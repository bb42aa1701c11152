// Products in single precision on the tensor cores for half precision.
//
// A number is split into a high half, which is its rounding to 11 bits, and a low half, which is
// the rest. Of the four products of halves, low times low is under the rounding error. Half
// precision has a short range, so the factors must be `bounded`, and are scaled to its top.
#pragma once

#include "mma.cuh"

#include <cuda_fp16.h>

constexpr float SPLIT_SCALE = 0x1p14f;
static_assert(FACTOR_BOUND * SPLIT_SCALE < 65504);

// A lane's part of a 16 by 16 left factor, with N = 4, or of a 16 by 8 right one, with N = 2. Each
// is two factors of mma.cuh, which follow each other in the inner index.
template <int N> struct alignas(16) halves { __half2 high[N], low[N]; };

// Splits entry(0) to entry(2 N - 1), which have been scaled.
template <int N, class Entry> DEVICE halves<N> split(Entry entry) {
    halves<N> x;
#pragma unroll
    for (int i = 0; i < N; i++) {
        const auto first = entry(2 * i), second = entry(2 * i + 1);
        x.high[i] = __floats2half2_rn(float(first), float(second));
        x.low[i] = __floats2half2_rn(float(first - __low2float(x.high[i])),
                                     float(second - __high2float(x.high[i])));
    }
    return x;
}

DEVICE unsigned bits_of(const __half2 &x) {
    return reinterpret_cast<const unsigned &>(x);
}

// All lanes' parts of a right factor, in the order that wgmma and ldmatrix read shared memory.
struct alignas(16) right_factor {
    __half2 high[2][32], low[2][32];

    DEVICE void set_lane(const halves<2> &x) {
        for (int i = 0; i < 2; i++)
            high[i][threadIdx.x % 32] = x.high[i], low[i][threadIdx.x % 32] = x.low[i];
    }
};

DEVICE void add_scaled(float (&c)[4], float factor, const float (&product)[4]) {
#pragma unroll
    for (int i = 0; i < 4; i++)
        c[i] = mad(factor, product[i], c[i]);
}

// The share of a split product that a wave still loses to truncation, on average. It is from a
// model of the H100: see docs/algorithm.md#split-products.
constexpr double TRUNCATED = 0.585 * 0x1p-24;

// Calls `launch` with a value of the result's type, and with whether products are split, as a type.
template <class Launch> void for_arithmetic(const gpu *g, const operation *op, Launch launch) {
    for_type(op->views[0].type, [&](auto zero) {
        if constexpr (sizeof(real_t<decltype(zero)>) == 4)
            if (can_split(g, op))
                return launch(zero, std::true_type{});
        launch(zero, std::false_type{});
    });
}
