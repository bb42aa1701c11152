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

template <class T, bool ADJOINT_A, bool ADJOINT_B>
__global__ __launch_bounds__(tiling<T>::THREADS,
                             2 / parts_of<T>) void split_gemm(matrix<T> c, matrix<T> a, matrix<T> b,
                                                              T alpha, T beta, int slots) {
    using S = tiling<T>;
    extern __shared__ __align__(16) char shared[];
    auto tile_at = [&](int slot, int which) {
        return reinterpret_cast<T *>(shared) + (2 * slot + which) * S::SIZE;
    };
    const int64_t top = (int64_t(blockIdx.z) * gridDim.x + blockIdx.x) * GPU_TILE,
                  left = int64_t(blockIdx.y) * GPU_TILE;
    if (top >= c.rows)
        return;
    const int warp = threadIdx.x / 32, warp_top = warp % 2 * 64,
              warp_left = warp / 2 * 8 * S::WARP_TILES;
    tile_sum<T> sums[4][S::WARP_TILES];
    int inner = 0;
    pipeline(
        int(ceil_div(ADJOINT_A ? a.rows : a.cols, S::DEPTH)), slots,
        [&](int slot) {
            load_factor<ADJOINT_A>(tile_at(slot, 0), a, top, inner);
            load_factor<!ADJOINT_B>(tile_at(slot, 1), b, left, inner);
            inner += S::DEPTH;
        },
        [&](int slot) {
            multiply_split<ADJOINT_A, ADJOINT_B>(sums, tile_at(slot, 0), warp_top, tile_at(slot, 1),
                                                 warp_left);
        });

    const int64_t first_row = top + warp_top + threadIdx.x % 32 / 4,
                  first_col = left + warp_left + threadIdx.x % 4 * 2;
    const bool adds = re(beta) != 0 || im(beta) != 0;
#pragma unroll
    for (int n = 0; n < S::WARP_TILES; n++) {
        auto entry = [&](int i) {
            const int64_t row = first_row + i / 2 * 8, col = first_col + 8 * n + i % 2;
            return row < c.rows && col < c.cols ? &c(row, col) : nullptr;
        };
        T old[16]; // read together, so that their latencies overlap
#pragma unroll
        for (int i = 0; i < 16; i++)
            old[i] = adds && entry(i) ? *entry(i) : T{};
#pragma unroll
        for (int i = 0; i < 16; i++)
            if (entry(i))
                *entry(i) = mad(alpha, sums[i / 4][n][i % 4], beta * old[i]);
    }
}

template <class T> void launch(const gpu *g, const operation *op) {
    constexpr int SLOT_BYTES = 2 * tiling<T>::SIZE * sizeof(T);
    const view c = op->product.c;
    const int slots = min(3, g->shared_bytes / SLOT_BYTES);
    const unsigned tiles = blocks_for(c.rows, GPU_TILE), strip = min(tiles, unsigned(STRIP));
    auto *kernel = op->trans_a != 'N'   ? split_gemm<T, true, false>
                   : op->trans_b != 'N' ? split_gemm<T, false, true>
                                        : split_gemm<T, false, false>;
    allow_shared(kernel, slots * SLOT_BYTES);
    kernel<<<dim3(strip, blocks_for(c.cols, GPU_TILE), blocks_for(tiles, strip)),
             tiling<T>::THREADS, size_t(slots * SLOT_BYTES), g->stream>>>(
        matrix<T>(c), matrix<T>(op->product.a), matrix<T>(op->product.b),
        make<T>(op->alpha.re, op->alpha.im), make<T>(op->beta.re, op->beta.im), slots);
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
