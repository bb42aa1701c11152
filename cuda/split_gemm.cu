// c = alpha op(a) op(b) + beta c, by split products.
//
// b should be the smaller factor. One kernel splits it into the work space, and the other splits a
// as it multiplies. Both see a real product: a complex term is two real ones, and so is a column.
//
// A thread block owns 128 by 128 real entries of c, and a warp 32 of their rows. A stage is 32
// terms. Of each 16, lane 4 g + t has the four from 4 t on, in four rows.
#include "split_products.cuh"

namespace {

constexpr int THREADS = 128, COLS = GPU_TILE, TERMS = SPLIT_TERMS, SLOTS = 3;

// Thread blocks go through c in strips that are so many tiles high. Then those that run together
// share their factors in the cache.
constexpr int STRIP = 16;

struct shape {
    enum : int {
        LEFTS = 2,
        TILES = COLS / 8,
        STEPS = TERMS / 16,
        NEXT_LEFT = 0,
        NEXT_TILE = 1,
        NEXT_STEP = TILES
    };
};

using quad = pack<float, 4>;

struct right_stage {
    right_factor factors[shape::STEPS][shape::TILES];
};

// A warp's part of a is 32 lines of 128 bytes, which run down the columns of a.
struct stage {
    right_stage b;
    quad a[THREADS / 32][32][8];
};

// A thread block writes one stage of some columns, and a warp 8 of those columns.
template <class T>
__global__ void split_right(right_stage *to, matrix<T> b, bool adjoint_a, bool adjoint_b) {
    constexpr int PARTS = parts_of<T>;
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, tile = threadIdx.x / 32;
    const int64_t col = int64_t(blockIdx.y) * COLS + 8 * tile + g;
    for (int step = 0; step < shape::STEPS; step++)
        to[int64_t(blockIdx.y) * gridDim.x + blockIdx.x].factors[step][tile].set_lane(
            split<2>([&](int q) {
                const int64_t term = int64_t(blockIdx.x) * TERMS + 16 * step + 4 * t + q,
                              i = (adjoint_b ? col : term) / PARTS,
                              j = (adjoint_b ? term : col) / PARTS;
                T x = i < b.rows && j < b.cols ? b(i, j) : T{};
                x = adjoint_b ? conjugate(x) : x;
                if (q % PARTS) // it meets the imaginary part of a
                    x = make<T>(0, adjoint_a ? -1 : 1) * x;
                return SPLIT_SCALE * (col % PARTS ? im(x) : re(x));
            }));
}

template <class T, bool ADJOINT> struct lane_part {
    static constexpr int PARTS = parts_of<T>, VECTOR = 4 / PARTS;
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, g = lane / 4, t = lane % 4;
    const int64_t top = (int64_t(blockIdx.z) * gridDim.x + blockIdx.x) * THREADS + 32 * warp;

    // Row i of the lanes with that g, counted from `top`.
    static DEVICE int row(int g, int i) {
        return (i / VECTOR * 8 + g) * VECTOR + i % VECTOR;
    }

    // The quads of a line change places, so that no access has bank conflicts.
    static DEVICE int place(int line, int index) {
        return index ^ (ADJOINT ? line / VECTOR % 2 * 4 : line / 4 % 4 * 2);
    }

    // Starts to copy a stage. Eight neighbouring lanes take a line, which makes it one request.
    DEVICE void load(stage &to, const matrix<T> &a, int index) const {
        const int64_t term = int64_t(index) * TERMS / PARTS;
        const int parts = ADJOINT ? 1 : PARTS;
        const int64_t down = (ADJOINT ? term : top) + lane % (8 * parts) * VECTOR,
                      across = (ADJOINT ? top : term) + lane / (8 * parts);
        const int bytes = max(0, min(int(a.rows - down), VECTOR)) * int(sizeof(T)),
                  cols = int(a.cols - across);
        const T *from = &a(down, across);
#pragma unroll
        for (int first = 0; first < 32; first += 4, from += 4 / parts * a.ld)
            copy_some_async(&to.a[warp][first + lane / 8][place(first + lane / 8, lane % 8)], from,
                            first / parts < cols ? bytes : 0);
    }

    // Its real term q of row i.
    DEVICE float entry(const stage &from, int step, int i, int q) const {
        const int line = ADJOINT ? row(g, i) : 16 * step + 4 * t + q / PARTS * PARTS + i / VECTOR;
        const quad run = from.a[warp][line][place(line, ADJOINT ? 4 * step + t : g)];
        return run.at[ADJOINT ? q : i % VECTOR * PARTS + q % PARTS];
    }

    // In each tile a lane has two runs of c: in two real columns, or in one complex column.
    DEVICE void store(const matrix<T> &c, const float (&sums)[2][shape::TILES][4], T alpha,
                      T beta) const {
        constexpr int BATCH = 16; // read together, so that their latencies overlap
        using run = pack<T, VECTOR>;
        const int64_t first_row = top + row(g, 0),
                      left = (int64_t(blockIdx.y) * COLS + 2 * t) / PARTS;
        const int rows = int(c.rows - first_row), cols = int(c.cols - left);
        const bool adds = re(beta) != 0 || im(beta) != 0;
        T *corner = &c(first_row, left);
        auto down = [](int k) { return row(0, k % PARTS * VECTOR); };
        auto across = [](int k) { return (k / 2 * 8 + k % 2) / PARTS; };
#pragma unroll
        for (int first = 0; first < 2 * shape::TILES; first += BATCH) {
            run old[BATCH] = {};
#pragma unroll
            for (int k = first; k < first + BATCH; k++)
                if (adds && across(k) < cols && down(k) + VECTOR <= rows)
                    old[k - first] =
                        *reinterpret_cast<const run *>(corner + across(k) * c.ld + down(k));
#pragma unroll
            for (int k = first; k < first + BATCH; k++) {
                T *to = corner + across(k) * c.ld + down(k);
                run result;
#pragma unroll
                for (int e = 0; e < VECTOR; e++) {
                    const int i = k % PARTS * VECTOR + e;
                    const float(&sum)[4] = sums[i / 2][k / 2];
                    result.at[e] =
                        mad(alpha, make<T>(sum[i % 2 * 2 + k % 2 / PARTS], sum[i % 2 * 2 + 1]),
                            beta * old[k - first].at[e]);
                }
                if (across(k) < cols && down(k) + VECTOR <= rows)
                    *reinterpret_cast<run *>(to) = result;
                else if (across(k) < cols)
                    store_ragged(to, result, rows - down(k), adds, beta);
            }
        }
    }

    static DEVICE void store_ragged(T *to, pack<T, VECTOR> result, int rows, bool adds, T beta) {
#pragma unroll
        for (int e = 0; e < VECTOR - 1; e++)
            if (e < rows)
                to[e] = adds ? mad(beta, to[e], result.at[e]) : result.at[e];
    }
};

template <class T, bool ADJOINT>
__global__ __launch_bounds__(THREADS, 2) void split_gemm(matrix<T> c, matrix<T> a,
                                                         const right_stage *b, int stages, T alpha,
                                                         T beta) {
    extern __shared__ __align__(16) char shared[];
    stage *slots = reinterpret_cast<stage *>(shared);
    if ((int64_t(blockIdx.z) * gridDim.x + blockIdx.x) * THREADS >= c.rows)
        return;
    const lane_part<T, ADJOINT> mine{};
    auto load = [&](int index) {
        if (index < stages) {
            stage &to = slots[unsigned(index) % SLOTS];
            const quad *from =
                reinterpret_cast<const quad *>(b + int64_t(blockIdx.y) * stages + index);
#pragma unroll
            for (int i = 0; i < int(sizeof(right_stage) / sizeof(quad)); i += THREADS)
                copy_async<16>(reinterpret_cast<quad *>(&to.b) + i + threadIdx.x,
                               from + i + threadIdx.x);
            mine.load(to, a, index);
        }
        commit_copies();
    };
    float sums[2][shape::TILES][4] = {};
    for (int index = 0; index < SLOTS - 1; index++)
        load(index);
#pragma unroll 1
    for (int index = 0; index < stages; index++) {
        const stage &now = slots[unsigned(index) % SLOTS];
        wait_for_copies<SLOTS - 2>();
        publish_right_factors();
        __syncthreads();
        load(index + SLOTS - 1);
        split_products<shape>(
            now.b.factors[0],
            [&](int left, int step) {
                return split<4>([&](int e) {
                    return SPLIT_SCALE *
                           mine.entry(now, step, 2 * left + e / 2 % 2, e / 4 * 2 + e % 2);
                });
            },
            [&](int left, int tile, const float(&product)[4]) {
                add_scaled(sums[left][tile], 1 / (SPLIT_SCALE * SPLIT_SCALE), product);
            });
    }
    mine.store(c, sums, alpha, beta);
}

template <class T> void launch(const gpu *g, const operation *op) {
    const view c = op->product.c, a = op->product.a;
    const bool adjoint = op->trans_a != 'N';
    const unsigned tiles = blocks_for(c.rows, THREADS), strip = min(tiles, unsigned(STRIP)),
                   across = blocks_for(c.cols * parts_of<T>, COLS),
                   stages = blocks_for((adjoint ? a.rows : a.cols) * parts_of<T>, TERMS);
    right_stage *b = array_of<right_stage>(op->product.work);
    split_right<<<dim3(stages, across), 32 * shape::TILES, 0, g->stream>>>(
        b, matrix<T>(op->product.b), adjoint, op->trans_b != 'N');
    auto *kernel = adjoint ? split_gemm<T, true> : split_gemm<T, false>;
    allow_shared(kernel, SLOTS * sizeof(stage));
    kernel<<<dim3(strip, across, blocks_for(tiles, strip)), THREADS, SLOTS * sizeof(stage),
             g->stream>>>(matrix<T>(c), matrix<T>(a), b, int(stages),
                          make<T>(op->alpha.re, op->alpha.im), make<T>(op->beta.re, op->beta.im));
}

bool is_aligned(view v) {
    return uintptr_t(v.data) % 16 == 0 && v.ld * element_bytes(v.type) % 16 == 0;
}

} // namespace

// A small result would leave most of the card idle, where cuBLAS cuts its sums.
bool suits_split_gemm(const gpu *g, const operation *op) {
    const view c = op->product.c;
    return can_split(g, op) && !view_empty(op->product.work) && op->trans_a != 'T' &&
           op->trans_b != 'T' && int(SLOTS * sizeof(stage)) <= g->shared_bytes &&
           is_aligned(op->product.a) && is_aligned(c) &&
           2 * c.rows * c.cols >= int64_t(g->processors) * GPU_TILE * GPU_TILE;
}

cudaError_t launch_split_gemm(const gpu *g, const operation *op) {
    (is_complex(op->product.c.type) ? launch<complex<float>> : launch<float>)(g, op);
    return cudaGetLastError();
}
