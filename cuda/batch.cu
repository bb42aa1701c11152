// The preparation and the check of a batch of small matrices. A thread block owns one matrix, and a
// thread some of its rows. Both take O(n^2) operations beside the solver's O(n^3).
#include "device/batch.h"
#include "device/signs.h"
#include "scalar.cuh"

namespace {

constexpr int MOST_THREADS = 512;

struct add {
    DEVICE double operator()(double a, double b) const {
        return a + b;
    }
};

struct larger {
    DEVICE double operator()(double a, double b) const {
        return fmax(a, b);
    }
};

// Every thread gets the same bits, and sees what the others wrote before.
template <class Join> DEVICE double over_block(double x, Join join) {
    __shared__ double of_warps[MOST_THREADS / 32];
    for (int mask = 16; mask; mask /= 2)
        x = join(x, from_partner(x, mask));
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = x;
    __syncthreads();
    x = of_warps[0];
    for (unsigned warp = 1; warp < blockDim.x / 32; warp++)
        x = join(x, of_warps[warp]);
    return x;
}

// The larger part; infinite for NaN.
template <class T> DEVICE double magnitude(T x) {
    return isnan(re(x)) || isnan(im(x)) ? INFINITY : fmax(fabs(re(x)), fabs(im(x)));
}

template <class T>
__global__ __launch_bounds__(MOST_THREADS) void prepare(matrix<T> all, matrix<T> probes,
                                                        batch_summary *summaries, bool upper) {
    const int n = int(all.rows), first = threadIdx.x, step = blockDim.x;
    T *a = &all(0, int64_t(blockIdx.x) * n);
    double largest = 0;
#pragma unroll 4
    for (int at = first; at < n * n; at += step) {
        const int i = at % n, j = at / n;
        if (i == j || (i < j) == upper) {
            const T x = i == j ? convert<T>(re(a[at])) : a[at];
            a[j + i * n] = conjugate(x);
            largest = fmax(largest, magnitude(x));
        }
    }
    largest = over_block(largest, larger{});

    bool graded = false;
    for (int i = first; i < n; i += step) {
        double coupling = 0;
#pragma unroll 8
        for (int j = 0; j < n; j++)
            coupling = fmax(coupling, i == j ? 0 : magnitude(a[i + j * n]));
        graded |= is_graded_row(re(a[i + i * n]), coupling, largest);
    }
    batch_summary s = {{0, 0}, 0, __syncthreads_or(graded || isinf(largest)) != 0};
    frexp(s.declined ? 0 : largest, &s.exponent);

#pragma unroll 4
    for (int at = first; at < n * n; at += step)
        a[at] = s.declined ? T{}
                           : make<T>(ldexp(re(a[at]), -s.exponent), ldexp(im(a[at]), -s.exponent));
    __syncthreads();
    for (int i = first; i < n; i += step) {
        doubled<T> sum = {};
#pragma unroll 8
        for (int j = 0; j < n; j++) {
            sum += random_sign(j) * convert<doubled<T>>(a[i + j * n]);
            s.matrix.squares += square(a[i + j * n]);
        }
        probes(i, 2 * int64_t(blockIdx.x)) = convert<T>(sum);
        s.matrix.sum += re(a[i + i * n]);
    }
    s.matrix = {over_block(s.matrix.sum, add{}), over_block(s.matrix.squares, add{})};
    if (first == 0)
        summaries[blockIdx.x] = s;
}

// A warp owns some of the vectors.
template <class T>
DEVICE bool vectors_pass(const T *z, int n, element type, const real_t<T> *values, const T *y,
                         T *zx) {
    using W = doubled<T>;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        W sum = {};
#pragma unroll 8
        for (int j = 0; j < n; j++)
            sum += random_sign(j) * convert<W>(z[i + j * n]);
        zx[i] = convert<T>(sum);
    }
    __syncthreads();
    const double inverse_norm = 1 / largest_value(values, type, n), limit = probe_limit(type, n);
    double squares = 0;
    for (int j = threadIdx.x / 32; j < n; j += blockDim.x / 32) {
        W residual = {}, drift = {};
#pragma unroll 4
        for (int i = threadIdx.x % 32; i < n; i += 32) {
            const W own = conjugate(convert<W>(z[i + j * n]));
            residual += own * (convert<W>(y[i]) - convert<W>(values[j] * random_sign(i)));
            drift += own * convert<W>(zx[i]);
        }
        const double of_residual = square(inverse_norm * warp_sum(residual)),
                     of_drift = square(warp_sum(drift) - convert<W>(random_sign(j)));
        const bool good = of_residual <= limit * limit && of_drift <= limit * limit;
        squares += threadIdx.x % 32 ? 0 : good ? of_residual + of_drift : INFINITY;
    }
    return sqrt(over_block(squares, add{})) <= ALL_VECTORS * limit;
}

template <class T>
__global__ __launch_bounds__(MOST_THREADS) void check(matrix<T> all, matrix<T> probes,
                                                      const batch_summary *summaries,
                                                      matrix<real_t<T>> all_values, int32_t *info,
                                                      element type, bool vectors) {
    const int64_t k = blockIdx.x, n = all.rows;
    real_t<T> *values = &all_values(0, k);
    const bool pass = !vectors || vectors_pass(&all(0, k * n), int(n), type, values,
                                               &probes(0, 2 * k), &probes(0, 2 * k + 1));
    if (threadIdx.x == 0)
        info[k] |= !finish_values(values, type, n, summaries[k]) || !pass;
}

unsigned threads_for(const operation *op) {
    return unsigned(min64(round_up(op->batch.a.rows, 32), MOST_THREADS));
}

} // namespace

cudaError_t launch_prepare_batch(const gpu *g, const operation *op) {
    return with_type(op->batch.a.type, [&](auto zero) {
        using T = decltype(zero);
        prepare<<<unsigned(op->batch.summaries.cols), threads_for(op), 0, g->stream>>>(
            matrix<T>(op->batch.a), matrix<T>(op->batch.probes),
            array_of<batch_summary>(op->batch.summaries), op->upper);
    });
}

cudaError_t launch_check_batch(const gpu *g, const operation *op) {
    return with_type(op->batch.a.type, [&](auto zero) {
        using T = decltype(zero);
        check<<<unsigned(op->batch.summaries.cols), threads_for(op), 0, g->stream>>>(
            matrix<T>(op->batch.a), matrix<T>(op->batch.probes),
            array_of<batch_summary>(op->batch.summaries), matrix<real_t<T>>(op->batch.values),
            array_of<int32_t>(op->batch.info), op->batch.a.type, op->vectors);
    });
}
