// The inner products of panels of 64 columns, through short partial sums.
//
// A thread block owns some rows of one panel of a, and a warp 16 by 32 entries of their partial
// sum. That has one term for each CHUNK rows. A second kernel adds the partial sums in a fixed
// order.
#include "mma.cuh"

namespace {

constexpr int WIDTH = GPU_BAND, THREADS = 256, ADDERS = 16;
template <class T> constexpr int CHUNK = 32 / parts_of<T>;

template <class T>
__global__ __launch_bounds__(THREADS, 2 / parts_of<T>) void multiply_parts(matrix<T> a, matrix<T> b,
                                                                           T *partials,
                                                                           int64_t rows) {
    constexpr int STEP = THREADS / CHUNK<T>, LOADS = WIDTH / STEP;
    __shared__ T of_a[WIDTH][CHUNK<T> + 4],
        of_b[WIDTH][CHUNK<T> + 4]; // padded against bank conflicts
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, warp = threadIdx.x / 32;
    const int row = warp % 4 * 16 + g, left = warp / 4 * 32;
    const int own_row = threadIdx.x % CHUNK<T>, own_col = threadIdx.x / CHUNK<T>;
    const int64_t top = blockIdx.y * rows, end = min64(top + rows, a.rows);
    T next_a[LOADS], next_b[LOADS];
    auto fetch = [&](int64_t k) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            next_a[i] = k < end ? a(k, blockIdx.x * WIDTH + own_col + i * STEP) : T{};
            next_b[i] = k < end ? b(k, own_col + i * STEP) : T{};
        }
    };
    wide<T> totals[4][4] = {};
    fetch(top + own_row);
    for (int64_t first = top; first < end; first += CHUNK<T>) {
        __syncthreads();
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            of_a[own_col + i * STEP][own_row] = next_a[i],
                               of_b[own_col + i * STEP][own_row] = next_b[i];
        __syncthreads();
        fetch(first + CHUNK<T> + own_row);
        tile_sum<wide<T>> sums[4];
#pragma unroll
        for (int step = 0, k = t; step < CHUNK<T> / 8; step++, k += 8) {
            wide<T> from_a[4];
#pragma unroll
            for (int i = 0; i < 4; i++)
                from_a[i] = conjugate(convert<wide<T>>(of_a[row + i / 2 * 8][k + i % 2 * 4]));
#pragma unroll
            for (int tile = 0; tile < 4; tile++) {
                const T *column = of_b[left + 8 * tile + g];
                sums[tile].add(from_a, convert<wide<T>>(column[k]),
                               convert<wide<T>>(column[k + 4]));
            }
        }
#pragma unroll
        for (int i = 0; i < 16; i++)
            totals[i / 4][i % 4] += sums[i / 4][i % 4];
    }
    T *out =
        partials + ((blockIdx.y * gridDim.x + blockIdx.x) * WIDTH + left + 2 * t) * WIDTH + row;
#pragma unroll
    for (int tile = 0; tile < 4; tile++)
#pragma unroll
        for (int i = 0; i < 4; i++)
            out[(8 * tile + i % 2) * WIDTH + i / 2 * 8] = convert<T>(totals[tile][i]);
}

// A thread block owns 32 entries in a column of c, and a warp every ADDERS-th of their terms.
template <class T> __global__ void add_partials(matrix<T> c, const T *partials, int count) {
    __shared__ doubled<T> sums[ADDERS][32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, row = blockIdx.x * 32 + lane;
    partials += (row / WIDTH * WIDTH + blockIdx.y) * WIDTH + row % WIDTH;
    doubled<T> sum{};
#pragma unroll 8
    for (int i = warp; i < count; i += ADDERS)
        sum += convert<doubled<T>>(partials[i * c.rows * WIDTH]);
    sums[warp][lane] = sum;
    __syncthreads();
    if (warp)
        return;
    for (int i = 1; i < ADDERS; i++)
        sum += sums[i][lane];
    c(row, blockIdx.y) = convert<T>(sum);
}

} // namespace

cudaError_t launch_inner_products(const gpu *g, const operation *op) {
    const view a = op->inner.a, c = op->inner.c;
    const unsigned panels = blocks_for(a.cols, WIDTH);
    const int64_t most = clamp64(2 * unsigned(g->processors) / panels, 1,
                                 view_bytes(op->inner.work) / view_bytes(c));
    return with_type(c.type, [&](auto zero) {
        using T = decltype(zero);
        const int64_t rows = round_up(ceil_div(a.rows, most), CHUNK<T>);
        const unsigned count = blocks_for(a.rows, rows);
        T *partials = array_of<T>(op->inner.work);
        multiply_parts<<<dim3(panels, count), THREADS, 0, g->stream>>>(
            matrix<T>(a), matrix<T>(op->inner.b), partials, rows);
        add_partials<<<dim3(panels * WIDTH / 32, WIDTH), 32 * ADDERS, 0, g->stream>>>(
            matrix<T>(c), partials, int(count));
    });
}
