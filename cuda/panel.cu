// Householder QR of a tall panel of 64 columns. panel_gram.cu has the fast way for most panels. The
// others are factored here, column by column, in one launch.
//
// A thread block owns a range of rows, and a warp four of their columns. The first rows stay in
// registers, and of the others as many in shared memory as fit. Each column takes one sum over the
// grid: its products with all 64 columns give its norm, the update of the later columns, and V^H v
// for T. Columns stay unscaled until the end. Sums are in double precision, so that
// single-precision squares cannot underflow.
#include "panel_work.cuh"
#include "posting.cuh"

namespace {

constexpr int STATIC_SHARED = 8 << 10;
constexpr int FEW_BLOCKS = 32; // can each add up all partial sums, which saves an exchange
constexpr int LEAST_FOR_GRAM = 4 * WIDTH; // rows; shorter panels are seldom well-conditioned
constexpr int ROWS_OF_T = 4;              // that one thread block forms

// The rows that a lane has in registers.
template <class T> constexpr int OWN_ROWS = 8 / parts_of<T>;

// The sum of every STEP-th of `count` numbers, at most MOST of them, once all have been posted.
template <int MOST, int STEP = 32, class W> DEVICE W collect(const W *first, int count) {
    for (;;) {
        W x[MOST], sum{};
        bool complete = true;
#pragma unroll
        for (int i = 0; i < MOST; i++)
            x[i] = STEP * i < count ? peek(first + STEP * i) : W{};
#pragma unroll
        for (int i = 0; i < MOST; i++)
            complete = complete && has_arrived(x[i]), sum += x[i];
        if (complete)
            return sum;
    }
}

// Gives the thread block column j's products, summed over the grid, and then its pivot row.
template <class W> DEVICE void gather(W *totals, const panel_work<W> &work, int j) {
    const int thread = threadIdx.x, blocks = gridDim.x;
    if (blocks > FEW_BLOCKS)
        for (int col = blockIdx.x + (WARPS - 1 - thread / 32) * blocks; col < WIDTH;
             col += WARPS * blocks) {
            const W sum = warp_sum(collect<PANEL_MAX_BLOCKS / 32>(
                work.partials(j, col) + thread % 32, blocks - thread % 32));
            if (thread % 32 == 0)
                post(work.totals(j) + col, sum);
        }
    if (thread < 2 * WIDTH && (thread >= WIDTH || blocks > FEW_BLOCKS))
        totals[thread] = collect<1>(work.totals(j) + thread, 1);
    if (thread >= THREADS - 4 * WIDTH && blocks <= FEW_BLOCKS) {
        const int col = thread / 4 % WIDTH;
        W sum = collect<FEW_BLOCKS / 4, 4>(work.partials(j, col) + thread % 4, blocks - thread % 4);
        sum += from_partner(sum, 1);
        sum += from_partner(sum, 2);
        if (thread % 4 == 0)
            totals[col] = sum;
    }
    __syncthreads();
}

template <class T>
__global__ __launch_bounds__(THREADS, 1) void factor(matrix<T> a, matrix<T> v,
                                                     panel_work<doubled<T>> work, int rows_each,
                                                     int cached) {
    using W = doubled<T>;
    constexpr int OWN = 32 * OWN_ROWS<T>;
    extern __shared__ __align__(16) char shared[];
    __shared__ W totals[2 * WIDTH], scales[WIDTH];
    __shared__ double above[WIDTH]; // the squares of each column's finished entries of R
    __shared__ W pivots[2][OWN]; // columns j and j + 1 under the diagonal, of the rows in registers
    if (a.rows >= LEAST_FOR_GRAM && work.factored())
        return;
    T *cache = reinterpret_cast<T *>(shared);
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int64_t top = int64_t(blockIdx.x) * rows_each;
    const int rows = int(min64(rows_each, a.rows - top)), held = min(rows, OWN + cached);
    const bool leader = blockIdx.x == 0; // has the top 64 rows

    // Each calls visit(a row's entries in the warp's columns, its entry in column j, its number).
    W own[OWN_ROWS<T>][EACH] = {};
    auto for_own_rows = [&](int j, auto visit) {
#pragma unroll
        for (int i = 0; i < OWN_ROWS<T>; i++) {
            if (i % 2 == 0 && 32 * i >= rows)
                break;
            visit(own[i], pivots[j % 2][32 * i + lane], 32 * i + lane);
        }
    };
    auto for_other_rows = [&](int j, bool changes, auto visit) {
        auto visit_at = [&](T *first, auto pitch, int row) {
            W entries[EACH];
#pragma unroll
            for (int q = 0; q < EACH; q++)
                entries[q] = convert<W>(first[(warp + WARPS * q) * pitch]);
            visit(entries, convert<W>(first[j * pitch]), row);
#pragma unroll
            for (int q = 0; q < EACH; q++)
                if (changes && warp + WARPS * q > j)
                    first[(warp + WARPS * q) * pitch] = convert<T>(entries[q]);
        };
        if (rows <= OWN)
            return;
#pragma unroll 2
        for (int row = OWN + lane; row < held; row += 32)
            visit_at(cache + row - OWN, cached, row);
#pragma unroll 1
        for (int row = held + lane; row < rows; row += 32)
            visit_at(&a(top + row, 0), a.ld, row);
    };
    auto share_column = [&](int j) {
        if (j % WARPS != warp)
            return;
#pragma unroll
        for (int q = 0; q < EACH; q++)
            if (q == j / WARPS)
                for_own_rows(j, [&](const W *entries, W &x, int row) {
                    x = !leader || row > j ? entries[q] : W{};
                });
    };

    for_own_rows(0, [&](W *entries, W &, int row) {
#pragma unroll
        for (int q = 0; q < EACH; q++)
            entries[q] = convert<W>(row < rows ? a(top + row, warp + WARPS * q) : T{});
    });
    share_column(0);
    for (int col = warp; col < WIDTH; col += WARPS)
#pragma unroll 4
        for (int row = OWN + lane; row < held; row += 32)
            cache[col * cached + row - OWN] = a(top + row, col);
    if (threadIdx.x < WIDTH)
        above[threadIdx.x] = 0;
    __syncthreads();

    const int mine = warp + WARPS * (lane % EACH); // the column whose totals this lane works out
    for (int j = 0; j < WIDTH; j++) {
        if (leader && lane == j % 32)
#pragma unroll
            for (int q = 0; q < EACH; q++)
                post(work.totals(j) + WIDTH + warp + WARPS * q, j < 32 ? own[0][q] : own[1][q]);
        W dots[EACH] = {};
        auto add_products = [&](const W *entries, W x, int) {
#pragma unroll
            for (int q = 0; q < EACH; q++)
                dots[q] = mad(conjugate(x), entries[q], dots[q]);
        };
        for_own_rows(j, add_products);
        for_other_rows(j, false, add_products);
        // Two exchanges leave each lane with one column, and three more add it up.
        for (int q = 0; q < 2; q++)
            dots[q] = (lane & 2 ? dots[q + 2] : dots[q]) +
                      from_partner(lane & 2 ? dots[q] : dots[q + 2], 2);
        W sum = (lane & 1 ? dots[1] : dots[0]) + from_partner(lane & 1 ? dots[0] : dots[1], 1);
        for (int mask = EACH; mask < 32; mask *= 2)
            sum += from_partner(sum, mask);
        if (lane < EACH)
            post(work.partials(j, mine) + blockIdx.x, sum);
        gather(totals, work, j);

        const W dot = totals[mine], pivot = totals[WIDTH + mine];
        const reflector<T> h(totals[WIDTH + j], re(totals[j]), above[j]);
        const W projection = mad(conjugate(h.scale), dot, pivot),
                change = conjugate(h.tau) * projection;
        if (threadIdx.x == 0)
            scales[j] = h.scale;
        if (lane < EACH && mine > j)
            above[mine] += re(conjugate(pivot - change) * (pivot - change));
        if (leader && lane < EACH) {
            if (mine < j)
                work.gram(mine, j) = conjugate(scales[mine] * projection);
            else if (j < rows)
                a(j, mine) = convert<T>(mine == j ? make<W>(h.beta, 0.0) : pivot - change);
            if (mine == j)
                work.tau(j) = h.tau;
        }
        W factors[EACH];
#pragma unroll
        for (int q = 0; q < EACH; q++)
            factors[q] = from_lane(mine > j ? -(h.scale * change) : W{}, q);
        auto update = [&](W *entries, W x, int) {
#pragma unroll
            for (int q = 0; q < EACH; q++)
                entries[q] = mad(x, factors[q], entries[q]);
        };
        for_own_rows(j, update);
        share_column(j + 1);
        for_other_rows(j, true, update);
        __syncthreads();
    }

    auto write_v = [&](const W *entries, W, int row) {
#pragma unroll
        for (int q = 0, col = warp; q < EACH; q++, col += WARPS)
            if (row < rows)
                v(top + row, col) = top + row > col ? convert<T>(scales[col] * entries[q])
                                                    : convert<T>(double(top + row == col));
    };
    for_own_rows(0, write_v);
    for_other_rows(0, false, write_v);
}

// A warp owns row i of T: T(i, j) = -tau_j * sum over l < j of T(i, l) gram(l, j).
template <class T>
__global__ __launch_bounds__(32 * ROWS_OF_T) void form_t(matrix<T> t, panel_work<doubled<T>> work) {
    using W = doubled<T>;
    __shared__ W gram[32][WIDTH];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, i = blockIdx.x * ROWS_OF_T + warp;
    const W tau[2] = {work.tau(lane), work.tau(lane + 32)};
    W sum[2] = {}, result[2] = {};
#pragma unroll
    for (int half = 0; half < 2; half++) {
        __syncthreads();
#pragma unroll
        for (int n = 0; n < WIDTH / ROWS_OF_T; n++) {
            const int l = warp + n / 2 * ROWS_OF_T, j = lane + n % 2 * 32;
            gram[l][j] = j > 32 * half + l ? work.gram(32 * half + l, j) : W{};
        }
        __syncthreads();
#pragma unroll 4
        for (int l = 0; l < 32; l++) {
            const W value = from_lane(32 * half + l == i ? tau[half] : -(tau[half] * sum[half]), l);
            if (lane == l)
                result[half] = value;
#pragma unroll
            for (int part = half; part < 2; part++)
                sum[part] = mad(value, gram[l][lane + 32 * part], sum[part]);
        }
    }
    t(i, lane) = convert<T>(result[0]);
    t(i, lane + 32) = convert<T>(result[1]);
}

} // namespace

cudaError_t launch_factor_panel(const gpu *g, const operation *op) {
    if (op->panel.a.rows >= LEAST_FOR_GRAM)
        if (const cudaError_t error = launch_panel_from_gram(g, op))
            return error;
    return with_type(op->panel.a.type, [&](auto zero) {
        using T = decltype(zero);
        matrix<T> a(op->panel.a), v(op->panel.v);
        panel_work<doubled<T>> work = {array_of<doubled<T>>(op->panel.work)};
        const int room = g->shared_bytes - STATIC_SHARED;
        const int64_t on_few = round_up(ceil_div(a.rows, min64(g->processors, FEW_BLOCKS)), 32),
                      on_all =
                          round_up(ceil_div(a.rows, min64(g->processors, PANEL_MAX_BLOCKS)), 32);
        int rows_each = int(max64(PANEL_LEAST_ROWS, on_few <= 32 * OWN_ROWS<T> ? on_few : on_all));
        int cached =
            min(max(rows_each - 32 * OWN_ROWS<T>, 0), room / int(WIDTH * sizeof(T)) / 32 * 32);
        void *arguments[] = {&a, &v, &work, &rows_each, &cached};
        const unsigned blocks = blocks_for(a.rows, rows_each);
        const panel_work_layout at = lay_out_panel_work(WIDTH, blocks);
        mark_unwritten(g, work.entries + at.totals,
                       size_t(at.end - at.totals) * sizeof *work.entries);
        allow_shared(factor<T>, room);
        // A cooperative launch, because the thread blocks wait for each other.
        if (cudaLaunchCooperativeKernel((const void *)factor<T>, blocks, THREADS, arguments,
                                        size_t(cached) * WIDTH * sizeof(T),
                                        g->stream) == cudaSuccess)
            form_t<<<WIDTH / ROWS_OF_T, 32 * ROWS_OF_T, 0, g->stream>>>(matrix<T>(op->panel.t),
                                                                        work);
    });
}
