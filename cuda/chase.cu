// Band to tridiagonal.
//
// Step k of a sweep works on a window of 64 columns: a diagonal block D, and the block B under it.
// For the next sweep the window moves on by one column. So a thread block keeps one window in
// registers for a whole batch of sweeps, and only its edges travel:
//
//                  the reflector that clears B's first column
//     window k   ---------------------------------------------->   window k + 1
//                <----------------------------------------------
//                  the first column, which becomes the last
//
// A thread holds every 16th row and column of D and of B. They are a ring, in which the row and the
// column that enter take the places of those that leave.
//
// Where a leg ends within a window's batch, the window is parked as it is, and the reflector for
// its next step waits in its mailbox. A column is sent and received on the same front.
#include "chase.cuh"
#include "mailbox.cuh"

namespace {

constexpr int BAND = GPU_BAND, LD = 2 * BAND, SIDE = 16, EACH = BAND / SIDE, THREADS = SIDE * SIDE,
              WARPS = THREADS / 32;
using counter = cuda::atomic_ref<int32_t, cuda::thread_scope_device>;

template <class T> struct window_post {
    mailbox<T> reflector[BAND], column[BAND + 1];
    int32_t stored; // the window is in the band as this sweep needs it
};

// The vectors are in the ring's order, but for `first_column`.
template <class T> struct step_memory {
    T v[2][BAND], tau, next_v[BAND], next_tau, w[BAND], u[BAND];
    T entering_row[BAND], entering_corner, entering_column[BAND]; // of D, and the last of B
    T row_sums[2][WARPS][BAND], old_column[2][BAND];              // of D, then of B
    T first_column[BAND + 1];                                     // after the step
};

// The ring's first row and column are the first of the threads with the number `origin`.
DEVICE int place_of(int i, int origin) {
    return (i + origin) & (BAND - 1);
}

// By one warp, which holds entries lane and lane + 32 of a column. Leaves the reflector in them,
// with tau in place of its leading 1, and returns what is left of the column.
template <class T> DEVICE T make_reflector(T &low, T &high) {
    using W = doubled<T>;
    const int lane = threadIdx.x % 32;
    const W x = convert<W>(low), y = convert<W>(high);
    const reflector<T> h(from_lane(x, 0),
                         warp_sum((lane ? re(conjugate(x) * x) : 0) + re(conjugate(y) * y)));
    low = convert<T>(lane ? h.scale * x : h.tau);
    high = convert<T>(h.scale * y);
    return convert<T>(h.beta);
}

template <class T> DEVICE void unpack_entry(T entry, int i, int origin, T *v, T &tau) {
    v[place_of(i, origin)] = i ? entry : convert<T>(1.0);
    if (i == 0)
        tau = entry;
}

// a conj(b), rounded so that b conj(a) is its conjugate exactly.
DEVICE float mirrored_product(float a, float b) {
    return __fmul_rn(a, b);
}
DEVICE double mirrored_product(double a, double b) {
    return __dmul_rn(a, b);
}
template <class R> DEVICE complex<R> mirrored_product(complex<R> a, complex<R> b) {
    return {mirrored_product(a.re, b.re) + mirrored_product(a.im, b.im),
            mirrored_product(a.im, b.re) - mirrored_product(a.re, b.im)};
}

// A thread's entries of a vector.
template <class T> struct share {
    T at[EACH];
    DEVICE explicit share(const T *first) {
#pragma unroll
        for (int i = 0; i < EACH; i++)
            at[i] = first[SIDE * i];
    }
    DEVICE T operator[](int i) const {
        return at[i];
    }
};

template <class T> struct window {
    T d[EACH][EACH], b[EACH][EACH];
    const int down = threadIdx.x % SIDE, across = threadIdx.x / SIDE;

    template <class Visit> DEVICE static void for_entries(Visit visit) {
#pragma unroll
        for (int j = 0; j < EACH; j++)
#pragma unroll
            for (int i = 0; i < EACH; i++)
                visit(i, j);
    }

    DEVICE void load(const T *corner) {
        for_entries([&](int i, int j) {
            const int r = SIDE * i + down, c = SIDE * j + across;
            const T x = load_fresh(corner + min(r, c) * (LD - 1) + max(r, c));
            d[i][j] = r == c ? convert<T>(re(x)) : r > c ? x : conjugate(x);
            b[i][j] = load_fresh(corner + c * (LD - 1) + BAND + r);
        });
    }

    // Further down, a column may still have the bulge from an earlier batch.
    DEVICE void store(T *corner, int origin, T beta) const {
        for_entries([&](int i, int j) {
            const int r = place_of(SIDE * i + down, -origin),
                      c = place_of(SIDE * j + across, -origin);
            corner[c * (LD - 1) + (r >= c ? r : LD + r)] = r >= c ? d[i][j] : T{};
            corner[c * (LD - 1) + BAND + r] = c ? b[i][j] : r ? T{} : beta;
        });
    }

    // Calls move(entry, its place) on all that the next step needs of the last.
    template <class Move> DEVICE void for_parked(step_memory<T> &s, T *parked, Move move) {
        parked += threadIdx.x;
        for_entries([&](int i, int j) {
            move(d[i][j], parked[(j * EACH + i) * THREADS]);
            move(b[i][j], parked[(j * EACH + i) * THREADS + BAND * BAND]);
        });
        if (threadIdx.x <= 2 * BAND)
            move(threadIdx.x < BAND ? s.entering_row[threadIdx.x]
                                    : s.first_column[threadIdx.x - BAND],
                 parked[2 * BAND * BAND]);
    }

    DEVICE void move_on(const step_memory<T> &s, int origin) {
        const bool has_row = down == origin, has_column = across == origin;
#pragma unroll
        for (int k = 0; k < EACH; k++)
            if (has_row)
                d[0][k] = b[0][k], b[0][k] = T{};
        if (has_column) {
            const share<T> row(s.entering_row + down), column(s.entering_column + down);
#pragma unroll
            for (int k = 0; k < EACH; k++)
                d[k][0] = k == 0 && has_row ? s.entering_corner : conjugate(row[k]),
                b[k][0] = column[k];
        }
    }

    // After every thread has been first, each one's first entries have become its last.
    DEVICE void rotate() {
        const window old = *this;
        for_entries([&](int i, int j) {
            d[i][j] = old.d[(i + 1) % EACH][(j + 1) % EACH];
            b[i][j] = old.b[(i + 1) % EACH][(j + 1) % EACH];
        });
    }

    // Each warp's part of D v and B v.
    DEVICE void multiply(step_memory<T> &s, const T *v, int origin) const {
        const share<T> x(v + across);
        T dv[EACH] = {}, bv[EACH] = {};
        for_entries([&](int i, int j) {
            dv[i] = mad(d[i][j], x[j], dv[i]);
            bv[i] = mad(b[i][j], x[j], bv[i]);
        });
        const bool odd = across % 2;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            s.row_sums[odd][across / 2][SIDE * i + down] =
                (odd ? bv[i] : dv[i]) + from_partner(odd ? dv[i] : bv[i], SIDE);
        if (across == origin)
#pragma unroll
            for (int i = 0; i < EACH; i++)
                s.old_column[0][SIDE * i + down] = d[i][0],
                                           s.old_column[1][SIDE * i + down] = b[i][0];
    }

    // D - v w^H - w v^H. An entry and its mirror image round alike, so D stays Hermitian.
    DEVICE void update_diagonal(const step_memory<T> &s, const T *v) {
        const share<T> v_i(v + down), w_i(s.w + down), v_j(v + across), w_j(s.w + across);
        auto lower = [](T entry, T v_row, T w_row, T v_col, T w_col) {
            return mad(w_row, -conjugate(v_col), mad(v_row, -conjugate(w_col), entry));
        };
        for_entries([&](int i, int j) {
            d[i][j] = i > j   ? lower(d[i][j], v_i[i], w_i[i], v_j[j], w_j[j])
                      : i < j ? conjugate(lower(conjugate(d[i][j]), v_j[j], w_j[j], v_i[i], w_i[i]))
                              : d[i][j] - (mirrored_product(v_i[i], w_j[j]) +
                                           mirrored_product(w_i[i], v_j[j]));
        });
    }

    // B - u v^H, and then the next reflector from the left.
    DEVICE void update_below(step_memory<T> &s, const T *v, int origin) {
        const share<T> u(s.u + down), x(v + across), next(s.next_v + down);
        T sums[EACH] = {};
        for_entries([&](int i, int j) {
            b[i][j] = mad(u[i], -conjugate(x[j]), b[i][j]);
            sums[j] = mad(conjugate(next[i]), b[i][j], sums[j]);
        });
#pragma unroll
        for (int mask = SIDE / 2; mask; mask /= 2)
#pragma unroll
            for (int j = 0; j < EACH; j++)
                sums[j] += from_partner(sums[j], mask);
        const T factor = -conjugate(s.next_tau);
        for_entries([&](int i, int j) { b[i][j] = mad(next[i], factor * sums[j], b[i][j]); });
        if (down == origin)
#pragma unroll
            for (int j = 0; j < EACH; j++)
                s.entering_row[SIDE * j + across] = b[0][j];
    }
};

template <class T> DEVICE T row_total(const T (&sums)[WARPS][BAND], int i) {
    return ((sums[0][i] + sums[1][i]) + (sums[2][i] + sums[3][i])) +
           ((sums[4][i] + sums[5][i]) + (sums[6][i] + sums[7][i]));
}

// The neighbours that a step sends to; null where none waits.
template <class T> struct addressees {
    window_post<T> *before, *after;
    unsigned message;
};

// By one warp: the w of H^H D H = D - v w^H - w v^H, and that matrix's first column.
template <class T>
DEVICE void finish_diagonal(step_memory<T> &s, const T *v, int origin, const addressees<T> &to) {
    const int lane = threadIdx.x % 32,
              at[2] = {place_of(lane, origin), place_of(lane + 32, origin)};
    T x[2], w[2], column[2];
#pragma unroll
    for (int k = 0; k < 2; k++)
        x[k] = v[at[k]], w[k] = s.tau * row_total(s.row_sums[0], at[k]),
        column[k] = s.old_column[0][at[k]];
    const T top = from_lane(w[0], 0),
            half = real_t<T>(-0.5) * conjugate(s.tau) *
                   warp_sum(conjugate(x[0]) * w[0] + conjugate(x[1]) * w[1]);
#pragma unroll
    for (int k = 0, i = lane; k < 2; k++, i += 32) {
        w[k] = mad(half, x[k], w[k]);
        column[k] = mad(x[k], -conjugate(top + half), column[k]) - w[k];
        column[k] = i ? column[k] : convert<T>(re(column[k]));
        if (to.before)
            to.before->column[i].send(column[k], to.message);
        s.w[at[k]] = w[k], s.first_column[i] = column[k];
    }
}

// By one warp: the u of B H = B - u v^H, and the reflector for that matrix's first column.
template <class T>
DEVICE void finish_below(step_memory<T> &s, int origin, const addressees<T> &to) {
    const int lane = threadIdx.x % 32,
              at[2] = {place_of(lane, origin), place_of(lane + 32, origin)};
    T u[2], bulge[2];
#pragma unroll
    for (int k = 0; k < 2; k++)
        u[k] = s.tau * row_total(s.row_sums[1], at[k]), bulge[k] = s.old_column[1][at[k]] - u[k];
    const T beta = make_reflector(bulge[0], bulge[1]);
    if (lane == 0 && to.before)
        to.before->column[BAND].send(beta, to.message);
#pragma unroll
    for (int k = 0, i = lane; k < 2; k++, i += 32) {
        if (to.after)
            to.after->reflector[i].send(bulge[k], to.message);
        s.u[at[k]] = u[k];
        unpack_entry(bulge[k], i, origin, s.next_v, s.next_tau);
    }
    if (lane == 0)
        s.first_column[BAND] = beta;
}

// By one warp: the column that has left window 0 is cleared, and is done.
template <class T> DEVICE void start_sweep(step_memory<T> &s, T *v, int origin, T *column) {
    const int lane = threadIdx.x % 32;
    T low = s.first_column[1 + lane], high = s.first_column[33 + lane];
    const T beta = make_reflector(low, high);
    unpack_entry(low, lane, origin, v, s.tau);
    unpack_entry(high, lane + 32, origin, v, s.tau);
    for (int i = lane; i < LD; i += 32)
        column[i] = i == 0 ? s.first_column[0] : i == 1 ? beta : T{};
}

// One thread block's work on window k, in the batch of sweeps from `first` to `end`.
template <class T> struct task {
    const chase_job<T> &job;
    step_memory<T> &s;
    int k, first, end;
    const int gone = int(job.shape.n) - 1 - k * BAND; // the first sweep with no step k
    const int last = min(end, gone); // the end of its sweeps; in this leg, it makes these:
    const int from = max(first, job.first_front - k), until = min(last, job.end_front - k);
    window_post<T> *const post = reinterpret_cast<window_post<T> *>(job.work) + k;
    T *kept = nullptr;

    DEVICE T *column(int j) const {
        return job.band + int64_t(k * BAND + j) * LD;
    }

    DEVICE void receive(int sweep, int origin) const {
        const int thread = threadIdx.x, entering = thread - BAND;
        if (k == 0 && thread < 32)
            start_sweep(s, s.v[origin % 2], origin % SIDE, column(sweep));
        else if (k > 0 && thread < BAND)
            unpack_entry(post->reflector[thread].receive(sweep + 1), thread, origin % SIDE,
                         s.v[origin % 2], s.tau);
        else if (entering >= 0 && entering <= BAND && sweep > first)
            (entering ? s.entering_column[place_of(entering, origin - 1)] : s.entering_corner) =
                sweep <= gone - BAND ? post->column[entering].receive(sweep) : T{};
        __syncthreads();
    }

    DEVICE void step(window<T> &mine, int sweep, int origin) {
        const int thread = threadIdx.x, warp = thread / 32;
        const T *v = s.v[origin % 2];
        mine.multiply(s, v, origin);
        __syncthreads();
        const addressees<T> to = {k > 0 && sweep + 1 < end ? post - 1 : nullptr,
                                  sweep < gone - BAND ? post + 1 : nullptr, unsigned(sweep + 1)};
        if (warp == 0) {
            finish_diagonal(s, v, origin, to);
        } else if (warp == 1) {
            finish_below(s, origin, to);
        } else if (warp >= WARPS - 2 && job.tiles) {
            kept = sweep > from && sweep % LD
                       ? kept + BAND
                       : job.tiles + reflector_offset(&job.shape, job.origins, sweep, k);
            kept[thread % BAND] = thread % BAND ? v[place_of(thread, origin)] : s.tau;
        }
        __syncthreads();
        mine.update_diagonal(s, v);
        mine.update_below(s, v, origin);
    }

    DEVICE void make_sweeps(window<T> &mine) {
        for (int sweep = from, origin = (from - first) % SIDE;; mine.rotate(), origin = 0)
#pragma unroll 1
            for (; origin < SIDE; origin++) {
                step(mine, sweep, origin);
                if (++sweep == until)
                    return;
                receive(sweep, origin + 1);
                mine.move_on(s, origin);
            }
    }

    DEVICE void begin(window<T> &mine) {
        const int thread = threadIdx.x;
        if (thread < (first <= gone - BAND ? 2 : 1) && first > job.first)
            while (counter(post[thread].stored).load(cuda::memory_order_acquire) < first) {
            }
        __syncthreads();
        if (k == 0 && thread <= BAND)
            s.first_column[thread] = load_fresh(column(first) + thread);
        mine.load(column(first + 1));
        __syncthreads();
        receive(first, 0);
    }

    DEVICE T *parking() const {
        return job.parking + int64_t(k) * PARKED_ENTRIES;
    }

    DEVICE void resume(window<T> &mine) {
        const int origin = (from - 1 - first) % SIDE;
        __syncthreads();
        mine.for_parked(s, parking(), [](T &entry, T &place) { entry = place; });
        __syncthreads();
        receive(from, origin + 1);
        mine.move_on(s, origin);
        if (origin == SIDE - 1)
            mine.rotate();
    }

    DEVICE void run() {
        if (from >= until)
            return;
        window<T> mine;
        from == first ? begin(mine) : resume(mine);
        make_sweeps(mine);
        if (until < last) {
            __syncthreads();
            mine.for_parked(s, parking(), [](T &entry, T &place) { place = entry; });
            return;
        }
        if (gone >= end)
            mine.store(column(end), (end - 1 - first) % SIDE, s.first_column[BAND]);
        __syncthreads();
        if (threadIdx.x == 0)
            counter(post->stored).store(end, cuda::memory_order_release);
    }
};

// The thread blocks take the windows of one batch after another in rotation.
template <class T>
__global__ __launch_bounds__(THREADS, sizeof(T) == 16 ? 1 : 2) void chase(chase_job<T> jobs) {
    __shared__ step_memory<T> s;
    const chase_job<T> job = jobs.for_band(blockIdx.y);
    int k = blockIdx.x;
    for (int first = job.first; first < job.end; first += job.batch) {
        const int end = min(first + job.batch, job.end), lowest = max(job.first_front - end + 1, 0),
                  windows =
                      max(min((int(job.shape.n) - 2 - first) / BAND + 1, job.end_front - first) -
                              lowest,
                          0);
        for (; k < windows; k += gridDim.x)
            task<T>{job, s, lowest + k, first, end}.run();
        k -= windows;
    }
}

} // namespace

// A window cannot finish a batch of m sweeps before the window m further down has begun it. So the
// launch is cooperative, and with twice that many thread blocks none waits for a free one. The
// order of a sweep's sums depends on its place in the ring. Batches are whole turns of it, so the
// bits are the same wherever the chase is cut into parts.
cudaError_t launch_narrow_chase(const gpu *g, const operation *op) {
    return with_type(op->chase.band.type, [&](auto zero) {
        using T = decltype(zero);
        static_assert(sizeof(window_post<T>) <= CHASE_POST_ENTRIES * sizeof(T));
        const int resident = resident_blocks(g, chase<T>, THREADS, 0),
                  most = max(resident / 2 - 2, 1);
        chase_bands(g, op, chase<T>, THREADS, 0, group_steps(&op->shape.sweeps, 0) + 2,
                    most < SIDE ? most : most / SIDE * SIDE);
    });
}
