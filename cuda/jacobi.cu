// OP_DIAGONALIZE for tiny matrices, by Jacobi's method: one launch, where cuSOLVER makes dozens.
//
// A thread block owns one matrix A and its eigenvectors V, in shared memory.
// In each round the rows are paired off, and one rotation for each pair (p, q) clears
// A(p, q). Thread (k, l) applies the rotations to the four entries in the rows of pair k and the
// columns of pair l. A sweep is the rounds in which every row meets every other.
#include "device/probe_limits.h"
#include "scalar.cuh"

namespace {

constexpr int MOST_PAIRS = MAX_JACOBI_ORDER / 2, MOST_SWEEPS = 40;

// The matrix [c s; -conj(s) c], on rows or columns p and q.
template <class T> struct rotation {
    T s;
    real_t<T> c, transfer; // it moves this much from A(p, p) to A(q, q)
    int p, q;

    DEVICE void from_right(T &x, T &y) const {
        const T old = x;
        x = c * old - conjugate(s) * y, y = s * old + c * y;
    }
    DEVICE void from_left(T &x, T &y) const {
        const T old = x;
        x = c * old - s * y, y = conjugate(s) * old + c * y;
    }
};

template <class T> struct square_matrix {
    T *data;
    int ld;
    DEVICE T &operator()(int row, int col) const {
        return data[col * ld + row];
    }
};

// An entry is negligible beside its two diagonal entries, or beside the root of `floor`.
template <class T>
DEVICE rotation<T> rotation_for(square_matrix<T> a, int p, int q, double floor, double roundoff) {
    const auto b = convert<doubled<T>>(a(p, q));
    const double first = re(a(p, p)), second = re(a(q, q)), gap = (second - first) / 2;
    if (square(b) <= roundoff * roundoff * fmax(fabs(first * second), floor))
        return {T{}, 1, 0, p, q};
    const auto tangent = reciprocal(gap + copysign(sqrt(gap * gap + square(b)), gap)) * b;
    const double c = rsqrt(1 + square(tangent));
    return {convert<T>(c * tangent), real_t<T>(c), real_t<T>(re(conjugate(tangent) * b)), p, q};
}

// Returns whether a rotation of this thread's was needed.
template <class T>
DEVICE bool sweep(square_matrix<T> a, square_matrix<T> v, int pairs, double floor,
                  double roundoff) {
    __shared__ rotation<T> rotations[MOST_PAIRS];
    const int k = threadIdx.x % pairs, l = threadIdx.x / pairs, last = 2 * pairs - 1;
    bool rotated = false;
    for (int round = 0; round < last; round++) {
        if (l == 0) {
            const int p = round + k - (round + k >= last ? last : 0),
                      q = k ? round - k + (round < k ? last : 0) : last;
            rotations[k] = rotation_for(a, p, q, floor, roundoff);
            rotated |= square(rotations[k].s) != 0;
        }
        __syncthreads();
        const rotation<T> rows = rotations[k], cols = rotations[l];
        T pp = a(rows.p, cols.p), pq = a(rows.p, cols.q), qp = a(rows.q, cols.p),
          qq = a(rows.q, cols.q);
        if (k == l) {
            pp = convert<T>(re(pp) - rows.transfer), qq = convert<T>(re(qq) + rows.transfer);
            pq = qp = T{};
        } else {
            cols.from_right(pp, pq), cols.from_right(qp, qq);
            rows.from_left(pp, qp), rows.from_left(pq, qq);
        }
        a(rows.p, cols.p) = pp, a(rows.p, cols.q) = pq;
        a(rows.q, cols.p) = qp, a(rows.q, cols.q) = qq;
        for (int i = k; v.data && i <= last; i += pairs)
            cols.from_right(v(i, cols.p), v(i, cols.q));
        __syncthreads();
    }
    return rotated;
}

// An odd order gets a last row and column of zeros, which no rotation touches.
template <class T>
__global__
__launch_bounds__(MOST_PAIRS *MOST_PAIRS) void jacobi(matrix<T> all, matrix<real_t<T>> values,
                                                      int32_t *info, element type, bool vectors) {
    extern __shared__ __align__(16) char shared[];
    __shared__ double sizes[MAX_JACOBI_ORDER];
    __shared__ int places[MAX_JACOBI_ORDER];
    const int n = int(all.rows), m = n + n % 2, first = threadIdx.x, step = blockDim.x;
    const int64_t left = int64_t(blockIdx.x) * n;
    const square_matrix<T> a = {reinterpret_cast<T *>(shared), m + 1},
                           v = {vectors ? &a(0, m) : nullptr, m + 1};
    for (int at = first; at < m * m; at += step) {
        const int i = at % m, j = at / m;
        const T x = max(i, j) < n ? all(max(i, j), left + min(i, j)) : T{};
        a(i, j) = i > j ? x : i < j ? conjugate(x) : convert<T>(re(x));
        if (vectors)
            v(i, j) = convert<T>(double(i == j));
    }
    __syncthreads();
    for (int i = first; i < n; i += step) {
        sizes[i] = 0;
        for (int j = 0; j < n; j++)
            sizes[i] = fmax(sizes[i], square(a(i, j)));
    }
    __syncthreads();
    double floor = 0;
    for (int i = 0; i < n; i++)
        floor = fmax(floor, 0x1p-26 * sizes[i]);

    int sweeps = 0;
    while (__syncthreads_or(sweep(a, v, m / 2, floor, spacing_at_one(type) / 2)) &&
           ++sweeps < MOST_SWEEPS)
        continue;

    for (int j = first; j < n; j += step) {
        const double own = re(a(j, j));
        int place = 0;
        double squares = 0;
        for (int i = 0; i < n; i++) {
            place += re(a(i, i)) < own || (re(a(i, i)) == own && i < j);
            squares += vectors ? square(v(i, j)) : 1;
        }
        values(place, blockIdx.x) = real_t<T>(own);
        places[j] = place, sizes[j] = rsqrt(squares);
    }
    __syncthreads();
    for (int at = first; vectors && at < n * n; at += step)
        all(at % n, left + places[at / n]) =
            convert<T>(sizes[at / n] * convert<doubled<T>>(v(at % n, at / n)));
    if (first == 0)
        info[blockIdx.x] = sweeps == MOST_SWEEPS;
}

} // namespace

cudaError_t launch_jacobi(const gpu *g, const operation *op) {
    const view a = op->dense.a;
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        const size_t m = size_t(round_up(a.rows, 2));
        jacobi<<<unsigned(op->dense.values.cols), unsigned(m * m / 4),
                 (1 + op->vectors) * m *(m + 1) * sizeof(T), g->stream>>>(
            matrix<T>(a), matrix<real_t<T>>(op->dense.values), array_of<int32_t>(op->dense.info),
            a.type, op->vectors);
    });
}
