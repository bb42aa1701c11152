// The reflectors of a wide band's chase, as V and V T for gemm.
//
// A thread block owns a bundle, and a thread one of its rows. Column j of V T is
// tau_j (v_j - V T V^H v_j), where only the columns before j count.
#include "scalar.cuh"

namespace {

constexpr int BAND = WIDE_BAND, ROWS = 2 * BAND;

template <class T>
__global__ __launch_bounds__(ROWS) void form_wide_bundles(matrix<T> v, matrix<T> vt,
                                                          matrix<T> tiles, sweep_shape shape,
                                                          int64_t wave, int64_t skipped) {
    __shared__ T column[ROWS], overlaps[BAND];
    const int row = threadIdx.x, lane = row % 32;
    const int64_t left = int64_t(blockIdx.x) * BAND,
                  count = bundle_size(&shape, bundle_top(&shape, wave, skipped, blockIdx.x));
    const T *stored = &tiles(blockIdx.x % 2 * BAND * BAND, blockIdx.x / 2);
    for (int j = 0; j < count; j++) {
        const int i = row - 1 - j;
        const T entry = i > 0 && i < BAND ? stored[j * BAND + i] : convert<T>(double(i == 0));
        v(row, left + j) = column[row] = entry;
        __syncthreads();
        for (int l = row / 32; l < j; l += ROWS / 32) {
            T sum{};
            for (int k = j - l + lane; k < BAND; k += 32)
                sum = mad(conjugate(stored[l * BAND + k]), column[l + 1 + k], sum);
            sum = warp_sum(sum);
            if (lane == 0)
                overlaps[l] = sum;
        }
        __syncthreads();
        T sum{};
#pragma unroll 8
        for (int l = max(row - BAND, 0); l < j; l++)
            sum = mad(vt(row, left + l), overlaps[l], sum);
        vt(row, left + j) = stored[j * BAND] * (entry - sum);
    }
}

template <class T> void launch(const gpu *g, const operation *op) {
    form_wide_bundles<<<unsigned(2 * op->bundles.tiles.cols), ROWS, 0, g->stream>>>(
        matrix<T>(op->bundles.v), matrix<T>(op->bundles.vt), matrix<T>(op->bundles.tiles),
        op->shape.sweeps, op->first, op->skipped);
}

} // namespace

cudaError_t launch_form_bundles(const gpu *g, const operation *op) {
    (is_complex(op->bundles.v.type) ? launch<complex<double>> : launch<double>)(g, op);
    return cudaGetLastError();
}
