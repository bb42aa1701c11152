// The generalized problems of a batch, to standard form and back. A thread block owns one matrix,
// and a thread some of its rows. So every product with the factor L is made from the right, and one
// from the left is that between two transpositions.
#include "device/batch.h"
#include "scalar.cuh"

namespace {

constexpr int MOST_THREADS = 256;

// The lower triangle of a packed matrix, or the conjugate transpose of its upper one.
template <class T> struct lower_triangle {
    T *data;
    int n;
    bool upper;
    DEVICE T operator()(int i, int j) const {
        return upper ? conjugate(data[j + i * n]) : data[i + j * n];
    }
    DEVICE void set(int i, int j, T x) const {
        data[upper ? j + i * n : i + j * n] = upper ? conjugate(x) : x;
    }
};

template <class T> DEVICE T *own_matrix(matrix<T> all) {
    return &all(0, all.cols > all.rows ? blockIdx.x * all.rows : 0);
}

// Calls visit(i, j) for i >= j, and then waits for the block. Returns whether any call gave true.
template <class Visit> DEVICE bool in_triangle(int n, Visit visit) {
    bool any = false;
    for (int at = threadIdx.x; at < n * n; at += blockDim.x)
        any |= at % n >= at / n && visit(at % n, at / n);
    return __syncthreads_or(any);
}

template <class T> DEVICE void cholesky(lower_triangle<T> l) {
    for (int k = 0; k < l.n; k++) {
        for (int j = k + threadIdx.x; j < l.n; j += blockDim.x) {
            T sum = l(j, k);
#pragma unroll 8
            for (int i = 0; i < k; i++)
                sum = mad(-l(j, i), conjugate(l(k, i)), sum);
            l.set(j, k, sum);
        }
        __syncthreads();
        const real_t<T> pivot = sqrt(re(l(k, k)));
        __syncthreads();
        for (int j = k + threadIdx.x; j < l.n; j += blockDim.x)
            l.set(j, k, j == k ? convert<T>(pivot) : (1 / pivot) * l(j, k));
        __syncthreads();
    }
}

template <class T>
__global__ __launch_bounds__(MOST_THREADS) void factor(matrix<T> all, element type, bool upper,
                                                       bool factored) {
    const lower_triangle<T> l = {own_matrix(all), int(all.rows), upper};
    if (!factored)
        cholesky(l);
    if (in_triangle(l.n, [&](int i, int j) {
            return !suits_factor(re(l(i, j)), im(l(i, j)), i == j, type);
        }))
        *l.data = make<T>(NAN, NAN);
}

template <class T> DEVICE void transpose(T *x, int n) {
    in_triangle(n, [&](int i, int j) {
        const T lower = x[i + j * n], upper = x[j + i * n];
        x[i + j * n] = conjugate(upper), x[j + i * n] = conjugate(lower);
        return false;
    });
}

// X = X M, or X M^-1 to `solve`, where M is L or its `adjoint`.
template <class T> DEVICE void from_right(T *x, lower_triangle<T> l, bool solve, bool adjoint) {
    const int n = l.n;
    for (int j = threadIdx.x; j < n; j += blockDim.x)
        for (int step = 0; step < n; step++) {
            const int k = solve == adjoint ? step : n - 1 - step;
            T sum{};
#pragma unroll 8
            for (int i = adjoint ? 0 : k + 1; i < (adjoint ? k : n); i++)
                sum = mad(x[j + i * n], adjoint ? conjugate(l(k, i)) : l(i, k), sum);
            const real_t<T> diagonal = re(l(k, k));
            T &own = x[j + k * n];
            own = solve ? (1 / diagonal) * (own - sum) : diagonal * own + sum;
        }
    __syncthreads();
}

template <class T>
__global__ __launch_bounds__(MOST_THREADS) void standardize(matrix<T> all, matrix<T> factors,
                                                            element type, bool upper, int itype) {
    const int n = int(all.rows);
    const lower_triangle<T> a = {own_matrix(all), n, upper}, l = {own_matrix(factors), n, upper};
    const bool too_large = in_triangle(n, [&](int i, int j) {
        const T x = i == j ? convert<T>(re(a(i, j))) : a(i, j);
        a.set(j, i, conjugate(x));
        return !(square(x) <= moderate_squares(type));
    });
    const bool large_enough =
        in_triangle(n, [&](int i, int j) { return square(a(i, j)) >= 1 / moderate_squares(type); });
    if (too_large || !large_enough || isnan(re(*l.data))) {
        *a.data = make<T>(NAN, NAN);
        return;
    }
    from_right(a.data, l, itype == 1, itype == 1);
    transpose(a.data, n);
    from_right(a.data, l, itype == 1, itype == 1);
}

template <class T>
__global__ __launch_bounds__(MOST_THREADS) void restore(matrix<T> all, matrix<T> factors,
                                                        int32_t *info, bool upper, int itype) {
    const int n = int(all.rows);
    T *z = own_matrix(all);
    transpose(z, n);
    from_right(z, lower_triangle<T>{own_matrix(factors), n, upper}, itype != 3, itype == 3);
    transpose(z, n);
    for (int at = threadIdx.x; at < n * n; at += blockDim.x)
        if (!isfinite(re(z[at])) || !isfinite(im(z[at])))
            info[blockIdx.x] = 1;
}

} // namespace

cudaError_t launch_batch_pencils(const gpu *g, const operation *op) {
    const view a = op->pencils.a;
    const auto blocks = unsigned(a.cols / a.rows),
               threads = unsigned(min64(round_up(a.rows, 32), MOST_THREADS));
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        const matrix<T> all(a), factors(op->pencils.factors);
        if (op->code == OP_FACTOR_BATCH)
            factor<<<blocks, threads, 0, g->stream>>>(all, a.type, op->upper, op->factored);
        else if (op->vectors)
            restore<<<blocks, threads, 0, g->stream>>>(
                all, factors, array_of<int32_t>(op->pencils.info), op->upper, op->itype);
        else
            standardize<<<blocks, threads, 0, g->stream>>>(all, factors, a.type, op->upper,
                                                           op->itype);
    });
}
