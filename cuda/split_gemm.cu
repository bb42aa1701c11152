// c = alpha op(a) op(b) + beta c, by split products.
//
// A thread block owns 128 by 128 entries of c, and a warp 64 rows of 64 real or 32 complex columns.
#include "tiles.cuh"

namespace {

// Thread blocks go through c in strips that are so many tiles high. Then those that run together
// share their factors in the cache.
constexpr int STRIP = 16;

// A factor's tile, from those indices on.
template <bool DOWN, class T>
DEVICE void load_factor(T *tile, const matrix<T> &x, int64_t outer, int64_t inner) {
    using S = tiling<T>;
    const int64_t row = DOWN ? inner : outer, col = DOWN ? outer : inner;
    load_tile<T, DOWN ? S::DEPTH : GPU_TILE, DOWN ? GPU_TILE : S::DEPTH>(
        tile, DOWN ? S::INNER_PITCH : S::ROW_PITCH, &x(row, col), x.ld, int(x.rows - row),
        int(x.cols - col));
}

template <class T> struct factor_memory {
    T a[2][tiling<T>::SIZE], b[2][tiling<T>::SIZE];
    split_tile<T, 4> left;
    split_tile<T, 2> right;
};

template <class T> union gemm_memory {
    factor_memory<T> factors;
    T sums[GPU_TILE][GPU_TILE + tiling<T>::VECTOR]; // by columns, with no bank conflicts
};

// A thread stores a row of the sums, or half of a complex one.
template <class T>
DEVICE void store_sums(const matrix<T> &c, int64_t top, int64_t left, const gemm_memory<T> &memory,
                       T alpha, T beta) {
    constexpr int BATCH = 64 / parts_of<T>; // read together, so that their latencies overlap
    const bool adds = re(beta) != 0 || im(beta) != 0;
    const int row = threadIdx.x % GPU_TILE,
              cols = top + row < c.rows ? int(min64(c.cols - left, GPU_TILE)) : 0;
#pragma unroll 1
    for (int first = threadIdx.x / GPU_TILE * BATCH; first < cols; first += 64) {
        T *entry = &c(top + row, left + first), old[BATCH] = {};
        const T *next = entry;
#pragma unroll
        for (int j = 0; j < BATCH; j++, next += c.ld)
            if (adds && first + j < cols)
                old[j] = *next;
#pragma unroll
        for (int j = 0; j < BATCH; j++, entry += c.ld) {
            const T result = mad(alpha, memory.sums[first + j][row], beta * old[j]);
            if (first + j < cols)
                *entry = result;
        }
    }
}

template <class T, bool ADJOINT_A, bool ADJOINT_B>
__global__ __launch_bounds__(tiling<T>::THREADS,
                             2 / parts_of<T>) void split_gemm(matrix<T> c, matrix<T> a, matrix<T> b,
                                                              T alpha, T beta) {
    using S = tiling<T>;
    extern __shared__ __align__(16) char shared[];
    gemm_memory<T> &all = *reinterpret_cast<gemm_memory<T> *>(shared);
    factor_memory<T> &memory = all.factors;
    const int64_t top = (int64_t(blockIdx.z) * gridDim.x + blockIdx.x) * GPU_TILE,
                  left = int64_t(blockIdx.y) * GPU_TILE;
    if (top >= c.rows)
        return;
    const unsigned warp = threadIdx.x / 32, warp_top = warp % 2 * 64,
                   warp_left = warp / 2 * 8 * S::WARP_TILES;
    const int count = int(ceil_div(ADJOINT_A ? a.rows : a.cols, S::DEPTH));
    tile_sum<T> sums[4][S::WARP_TILES];
    for (int i = -2; i < count; i++) { // a slot is free again as soon as its tiles are split
        if (i >= 0) {
            wait_for_copies<1>();
            __syncthreads();
            memory.left.template fill<ADJOINT_A>(memory.a[i & 1]);
            memory.right.template fill<!ADJOINT_B>(memory.b[i & 1]);
            __syncthreads();
        }
        if (i + 2 < count) {
            load_factor<ADJOINT_A>(memory.a[i & 1], a, top, (i + 2) * S::DEPTH);
            load_factor<!ADJOINT_B>(memory.b[i & 1], b, left, (i + 2) * S::DEPTH);
        }
        commit_copies();
        if (i >= 0)
            multiply_split<ADJOINT_A, ADJOINT_B>(
                sums,
                [&](int row, int k, int part) { return memory.left(warp_top + row, k, part); },
                [&](int col, int k, int part) { return memory.right(warp_left + col, k, part); });
    }
    __syncthreads();
    const int row = warp_top + threadIdx.x % 32 / 4, col = warp_left + threadIdx.x % 4 * 2;
#pragma unroll
    for (int n = 0; n < S::WARP_TILES; n++)
#pragma unroll
        for (int i = 0; i < 16; i++)
            all.sums[col + 8 * n + i % 2][row + i / 2 * 8] = sums[i / 4][n][i % 4];
    __syncthreads();
    store_sums(c, top, left, all, alpha, beta);
}

template <class T> void launch(const gpu *g, const operation *op) {
    const view c = op->product.c;
    const unsigned tiles = blocks_for(c.rows, GPU_TILE), strip = min(tiles, unsigned(STRIP));
    auto *kernel = op->trans_a != 'N'   ? split_gemm<T, true, false>
                   : op->trans_b != 'N' ? split_gemm<T, false, true>
                                        : split_gemm<T, false, false>;
    allow_shared(kernel, sizeof(gemm_memory<T>));
    kernel<<<dim3(strip, blocks_for(c.cols, GPU_TILE), blocks_for(tiles, strip)),
             tiling<T>::THREADS, sizeof(gemm_memory<T>), g->stream>>>(
        matrix<T>(c), matrix<T>(op->product.a), matrix<T>(op->product.b),
        make<T>(op->alpha.re, op->alpha.im), make<T>(op->beta.re, op->beta.im));
}

bool is_aligned(view v) {
    return uintptr_t(v.data) % 16 == 0 && v.ld * element_bytes(v.type) % 16 == 0;
}

} // namespace

// A small result would leave most of the card idle, where cuBLAS cuts its sums.
bool suits_split_gemm(const gpu *g, const operation *op) {
    const view c = op->product.c;
    const bool one_adjoint_at_most =
        (op->trans_a == 'N' && op->trans_b != 'T') || (op->trans_a == 'C' && op->trans_b == 'N');
    return op->code == OP_GEMM && can_split(g, op) && one_adjoint_at_most &&
           is_aligned(op->product.a) && is_aligned(op->product.b) &&
           2 * c.rows * c.cols >= int64_t(g->processors) * GPU_TILE * GPU_TILE;
}

cudaError_t launch_split_gemm(const gpu *g, const operation *op) {
    (is_complex(op->product.c.type) ? launch<complex<float>> : launch<float>)(g, op);
    return cudaGetLastError();
}
