// A wide band to tridiagonal, in double precision.
//
// A step's window is a diagonal block D and the block B under it. It is too large for the chip, so
// a thread block makes a whole sweep on the band where it lies, two steps behind the sweep before.
// A warp takes every 16th column of the window, and a lane every 32nd row.
#include "chase.cuh"

namespace {

constexpr int BAND = WIDE_BAND, LD = 2 * BAND - 1, WARPS = 16, EACH = BAND / 32;
using counter = cuda::atomic_ref<int64_t, cuda::thread_scope_device>;

// More than a sweep has steps. A thread block's counter is this times its sweep, plus its steps.
constexpr int64_t SWEEP = int64_t(1) << 32;

template <class T> struct step_memory {
    T v[BAND], tau, next_v[BAND], next_tau;
    T w[BAND], u[BAND]; // H^H D H = D - v w^H - w v^H, and B H = B - u v^H
    static constexpr int SUMS = WARPS / parts_of<T>; // which keeps this within 64 KiB
    T row_sums[SUMS][BAND];
};

// A lane's entries of a vector. Those of the band come past the L1 cache, from row `top` down.
template <class T> struct share {
    T at[EACH];

    template <class Visit> DEVICE void each(Visit visit) {
#pragma unroll
        for (int i = 0; i < EACH; i++)
            visit(at[i], int(32 * i + threadIdx.x % 32));
    }
    DEVICE void load(const T *column, int top) {
        each([&](T &x, int row) { x = row >= top ? load_fresh(column + row) : T{}; });
    }
    DEVICE T projection_on(const T *v) {
        T sum{};
        each([&](T &x, int row) { sum = mad(conjugate(v[row]), x, sum); });
        return warp_sum(sum);
    }
};

// By one warp, which holds a column. It is cleared in the band.
template <class T> DEVICE void make_reflector(step_memory<T> &s, share<T> x, T *column) {
    double squares = 0;
    x.each([&](T &entry, int row) { squares += row ? square(entry) : 0; });
    const reflector<T> h(from_lane(x.at[0], 0), warp_sum(squares));
    x.each([&](T &entry, int row) {
        s.next_v[row] = row ? h.scale * entry : convert<T>(1.0);
        column[row] = convert<T>(row ? 0.0 : h.beta);
    });
    if (threadIdx.x % 32 == 0)
        s.next_tau = h.tau;
}

// result = tau D v, or tau B v. Only D's lower triangle is stored.
template <bool DIAGONAL, class T>
DEVICE void multiply(step_memory<T> &s, const T *block, T *result) {
    const int warp = threadIdx.x / 32;
    share<T> sums = {};
#pragma unroll(2 / parts_of <T>)
    for (int col = warp; col < BAND; col += WARPS) {
        share<T> x;
        x.load(block + col * LD, DIAGONAL ? col : 0);
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const bool on_diagonal = DIAGONAL && 32 * i + threadIdx.x % 32 == col;
            sums.at[i] = mad(on_diagonal ? convert<T>(re(x.at[i])) : x.at[i], s.v[col], sums.at[i]);
            x.at[i] = on_diagonal ? T{} : x.at[i];
        }
        const T mirrored = DIAGONAL ? conjugate(x.projection_on(s.v)) : T{};
        if (threadIdx.x % 32 == 0)
            result[col] = mirrored;
    }
    for (int first = 0; first < WARPS; first += s.SUMS) {
        if (warp >= first && warp < first + s.SUMS)
            sums.each([&](T &x, int row) {
                T &sum = s.row_sums[warp - first][row];
                sum = first ? sum + x : x;
            });
        __syncthreads();
    }
    if (threadIdx.x < BAND) {
        T total = result[threadIdx.x];
        for (int i = 0; i < s.SUMS; i++)
            total += s.row_sums[i][threadIdx.x];
        result[threadIdx.x] = s.tau * total;
    }
    __syncthreads();
}

template <class T> DEVICE void step(step_memory<T> &s, T *d) {
    const int warp = threadIdx.x / 32;
    T *b = d + BAND;
    share<T> x;
    multiply<true>(s, d, s.w);
    multiply<false>(s, b, s.u);
    if (warp == 0) {
        x.load(b, 0);
        x.each([&](T &entry, int row) { entry = entry - s.u[row]; });
        make_reflector(s, x, b);
    } else if (warp == 1) {
        x.each([&](T &entry, int row) { entry = s.w[row]; });
        const T half = -0.5 * conjugate(s.tau) * x.projection_on(s.v);
        x.each([&](T &entry, int row) { s.w[row] = mad(half, s.v[row], entry); });
    }
    __syncthreads();
    for (int col = warp; col < BAND; col += WARPS) {
        const T v = -conjugate(s.v[col]), w = -conjugate(s.w[col]);
        share<T> y;
        x.load(d + col * LD, col);
        y.load(b + col * LD, col ? 0 : BAND);
        x.each([&](T &entry, int row) {
            const T result = mad(s.w[row], v, mad(s.v[row], w, entry));
            if (row >= col)
                d[col * LD + row] = row > col ? result : convert<T>(re(result));
        });
        y.each([&](T &entry, int row) { entry = mad(s.u[row], v, entry); });
        const T factor = -(conjugate(s.next_tau) * y.projection_on(s.next_v));
        if (col)
            y.each(
                [&](T &entry, int row) { b[col * LD + row] = mad(s.next_v[row], factor, entry); });
    }
    __syncthreads();
}

template <class T> __global__ __launch_bounds__(32 * WARPS) void chase_wide(chase_job<T> jobs) {
    extern __shared__ __align__(16) char shared[];
    step_memory<T> &s = *reinterpret_cast<step_memory<T> *>(shared);
    const chase_job<T> job = jobs.for_band(blockIdx.y);
    int64_t *counters = reinterpret_cast<int64_t *>(job.work);
    counter own(counters[blockIdx.x]), before(counters[(blockIdx.x + gridDim.x - 1) % gridDim.x]);
    const int thread = threadIdx.x;
    for (int sweep = job.first + blockIdx.x; sweep < job.end; sweep += gridDim.x)
        for (int64_t k = 0, first = sweep + 1; first < job.shape.n; k++, first += BAND) {
            while (thread == 0 && sweep > job.first &&
                   before.load(cuda::memory_order_acquire) < (sweep - 1) * SWEEP + k + 2) {
            }
            __syncthreads();
            if (k == 0 && thread < 32) {
                T *column = job.band + int64_t(sweep) * 2 * BAND + 1;
                share<T> x;
                x.load(column, 0);
                make_reflector(s, x, column);
            }
            __syncthreads();
            if (thread < BAND) {
                s.v[thread] = s.next_v[thread];
                if (thread == 0)
                    s.tau = s.next_tau;
                if (job.tiles)
                    job.tiles[reflector_offset(&job.shape, job.origins, sweep, k) + thread] =
                        thread ? s.next_v[thread] : s.next_tau;
            }
            __syncthreads();
            step(s, job.band + first * 2 * BAND);
            if (thread == 0)
                own.store(sweep * SWEEP + (first + BAND < job.shape.n ? k + 1 : SWEEP - 1),
                          cuda::memory_order_release);
        }
}

template <class T> void launch(const gpu *g, const operation *op) {
    static_assert(sizeof(step_memory<T>) <= 64 << 10, "Turing has no more");
    allow_shared(chase_wide<T>, sizeof(step_memory<T>));
    chase_bands(g, op, chase_wide<T>, 32 * WARPS, sizeof(step_memory<T>),
                group_steps(&op->shape.sweeps, 0) / 2 + 1, 0);
}

} // namespace

cudaError_t launch_wide_chase(const gpu *g, const operation *op) {
    (is_complex(op->chase.band.type) ? launch<complex<double>> : launch<double>)(g, op);
    return cudaGetLastError();
}
