// Split products of left factors in registers with right ones in shared memory.
//
// Four warps in a row call split_products<S> together, with the same right factors. It makes
// S::LEFTS products, each S::TILES wide and S::STEPS long, from left(product, step). The right
// factors lie S::NEXT_LEFT, S::NEXT_TILE and S::NEXT_STEP apart. Each tile of a result goes to
// use(product, tile, its four numbers).
//
// Tensor cores truncate their sums, and such errors all lean one way. So a product is short, starts
// from zero and takes its large terms last, and `use` adds it to the others with rounding.
#pragma once

#include "split.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// The tensor cores read the right factors themselves, while the warps do other work.
constexpr bool HAS_WGMMA = true;

// Whoever writes right factors calls this before the barrier.
DEVICE void publish_right_factors() {
    order_with_copy_engine();
}

#define TWO_TILES(i)                                                                               \
    "+f"(c[i][0]), "+f"(c[i][1]), "+f"(c[i][2]), "+f"(c[i][3]), "+f"(c[i + 1][0]),                 \
        "+f"(c[i + 1][1]), "+f"(c[i + 1][2]), "+f"(c[i + 1][3])
#define FIRST_16 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define FIRST_32 FIRST_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define WGMMA(width, operands, ...)                                                                \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #width "k16.f32.f16.f16 " operands ",1,1,0;"  \
                 : __VA_ARGS__                                                                     \
                 : "r"(bits_of(a[0])), "r"(bits_of(a[1])), "r"(bits_of(a[2])), "r"(bits_of(a[3])), \
                   "l"(b), "n"(int(ADDS)))

// Starts c = a b, or c += a b.
template <bool ADDS, int N>
DEVICE void start_product(float (&c)[N][4], const __half2 (&a)[4], uint64_t b) {
    static_assert(N == 2 || N == 4 || N == 8 || N == 10);
    if constexpr (N == 2)
        WGMMA(16, "{%0,%1,%2,%3,%4,%5,%6,%7},{%8,%9,%10,%11},%12,%13", TWO_TILES(0));
    else if constexpr (N == 4)
        WGMMA(32, FIRST_16 "},{%16,%17,%18,%19},%20,%21", TWO_TILES(0), TWO_TILES(2));
    else if constexpr (N == 8)
        WGMMA(64, FIRST_32 "},{%32,%33,%34,%35},%36,%37", TWO_TILES(0), TWO_TILES(2), TWO_TILES(4),
              TWO_TILES(6));
    else
        WGMMA(80, FIRST_32 ",%32,%33,%34,%35,%36,%37,%38,%39},{%40,%41,%42,%43},%44,%45",
              TWO_TILES(0), TWO_TILES(2), TWO_TILES(4), TWO_TILES(6), TWO_TILES(8));
}

// Wide products are cut into pieces. Each piece is used while the next one runs.
template <class S, class Left, class Use>
DEVICE void split_products(const right_factor *factors, Left left, Use use) {
    constexpr int N = S::TILES % 8 ? S::TILES : 8, PIECES = S::TILES / N, COUNT = S::LEFTS * PIECES;
    // A descriptor has, in units of 16 bytes, an address, the distance to the next 8 terms, and
    // that to the next tile.
    constexpr int SIZE = sizeof(right_factor) / 16, HIGH = 0, LOW = SIZE / 2;
    const unsigned start = address_of(factors) / 16 % (1 << 14);
    halves<4> a[S::STEPS];
    float sums[2][N][4];
#pragma unroll
    for (int p = 0; p <= COUNT; p++) {
        auto b = [&](int step, int half) {
            const int index =
                p / PIECES * S::NEXT_LEFT + p % PIECES * N * S::NEXT_TILE + step * S::NEXT_STEP;
            return uint64_t(S::NEXT_TILE * SIZE) << 32 |
                   (start + index * SIZE + half + (SIZE / 4 << 16));
        };
        if (p < COUNT) {
#pragma unroll
            for (int step = 0; step < S::STEPS; step++)
                if (p % PIECES == 0)
                    a[step] = left(p / PIECES, step);
            asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
            for (int step = 0; step < S::STEPS; step++) {
                if (step == 0)
                    start_product<false>(sums[p % 2], a[step].low, b(step, HIGH));
                else
                    start_product<true>(sums[p % 2], a[step].low, b(step, HIGH));
                start_product<true>(sums[p % 2], a[step].high, b(step, LOW));
            }
#pragma unroll
            for (int step = 0; step < S::STEPS; step++)
                start_product<true>(sums[p % 2], a[step].high, b(step, HIGH));
            asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        }
        if (p == 0)
            continue;
        if (p < COUNT)
            asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
        else
            asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
        for (int tile = 0; tile < N; tile++) {
            float(&sum)[4] = sums[(p - 1) % 2][tile];
            // Or the compiler could read them before the wait.
            asm volatile("" : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3]));
            use((p - 1) / PIECES, (p - 1) % PIECES * N + tile, sum);
        }
    }
}

#else

constexpr bool HAS_WGMMA = false;

DEVICE void publish_right_factors() {}

// The lane's high halves, then its low ones.
DEVICE uint4 read_lane(const right_factor *x) {
    uint4 b = {};
#if __CUDA_ARCH__ >= 800
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];"
                 : "=r"(b.x), "=r"(b.y), "=r"(b.z), "=r"(b.w)
                 : "r"(address_of(x) + threadIdx.x % 32 * 16)
                 : "memory");
#else
    (void)x, __trap();
#endif
    return b;
}

DEVICE void mma(float (&c)[4], const __half2 (&a)[4], unsigned b0, unsigned b1) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(bits_of(a[0])), "r"(bits_of(a[1])), "r"(bits_of(a[2])), "r"(bits_of(a[3])),
                   "r"(b0), "r"(b1));
#else
    (void)c, (void)a, (void)b0, (void)b1, __trap();
#endif
}

// Products that share their right factors are made together.
template <class S, class Left, class Use>
DEVICE void split_products(const right_factor *factors, Left left, Use use) {
    constexpr int TOGETHER = S::NEXT_LEFT ? 1 : S::LEFTS;
#pragma unroll
    for (int first = 0; first < S::LEFTS; first += TOGETHER, factors += S::NEXT_LEFT) {
        halves<4> a[TOGETHER][S::STEPS];
#pragma unroll
        for (int i = 0; i < TOGETHER * S::STEPS; i++)
            a[i / S::STEPS][i % S::STEPS] = left(first + i / S::STEPS, i % S::STEPS);
#pragma unroll
        for (int tile = 0; tile < S::TILES; tile++) {
            uint4 b[S::STEPS];
#pragma unroll
            for (int step = 0; step < S::STEPS; step++)
                b[step] = read_lane(factors + tile * S::NEXT_TILE + step * S::NEXT_STEP);
#pragma unroll
            for (int i = 0; i < TOGETHER; i++) {
                float sum[4] = {};
#pragma unroll
                for (int step = 0; step < S::STEPS; step++) {
                    mma(sum, a[i][step].low, b[step].x, b[step].y);
                    mma(sum, a[i][step].high, b[step].z, b[step].w);
                }
#pragma unroll
                for (int step = 0; step < S::STEPS; step++)
                    mma(sum, a[i][step].high, b[step].x, b[step].y);
                use(first + i, tile, sum);
            }
        }
    }
}

#endif
