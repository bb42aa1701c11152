// Householder QR of a well-conditioned panel A from G = A^H A, which takes one sum over the rows.
//
// Each step of the factorization subtracts multiples of one column from the later ones. So under
// the top 64 rows V = A X, for a triangle X. One thread block finds X, R and the top of V from G
// and the top of A. Its step j gets row j of R as the Cholesky factorization of G does.
#include "mma.cuh"
#include "panel_work.cuh"

namespace {

// G's rounding errors may grow by this factor in the squares under a column's diagonal.
constexpr double MOST_GROWTH = 4;

// G is rounded to T, so underflow adds errors like those of an entry this large.
template <class T> constexpr double UNDERFLOW_SIZE = sizeof(real_t<T>) == 4 ? 1e-25 : 1e-280;

constexpr int LOWER_THREADS = 128, LOWER_ROWS = LOWER_THREADS / 32 * 16;

// Column j of G and of B, row j of B, and their reflector.
template <class W> struct pivots {
    W g[WIDTH], b[WIDTH], row[WIDTH], scale;
    double beta, over_beta;
};

// The threads hold two squares, G and B. Before step j, they are these:
//
//     rows from j on    G: inner products of A's rows from j on    B: the top of A, or of V
//     earlier rows      G: minus (top of V)^H R X                  B: X
//
// The earlier rows of G end as the inverse of T, which is V^H V above its diagonal. `square_of_a`
// has A^H A at first, and collects R.
template <class T>
__global__ __launch_bounds__(THREADS) void factor_top(matrix<T> a, matrix<T> v,
                                                      matrix<T> square_of_a,
                                                      panel_work<doubled<T>> work) {
    using W = doubled<T>;
    __shared__ pivots<W> posted[2];
    __shared__ W taus[WIDTH];
    __shared__ double tails[WIDTH]; // the squares of V under its diagonal
    __shared__ double growth[WIDTH][WIDTH + 1];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const matrix<T> &r = square_of_a;
    W g[2][EACH], b[2][EACH];
    double sizes[2];
    auto for_entries = [&](auto visit) {
#pragma unroll
        for (int i = 0; i < 2 * EACH; i++)
            visit(g[i % 2][i / 2], b[i % 2][i / 2], lane + i % 2 * 32, warp + i / 2 * WARPS);
    };
    for_entries([&](W &in_g, W &in_b, int row, int col) {
        in_g = convert<W>(square_of_a(row, col)), in_b = convert<W>(a(row, col));
    });
    for (int half = 0; half < 2; half++)
        sizes[half] = re(square_of_a(lane + 32 * half, lane + 32 * half)) + UNDERFLOW_SIZE<T>;

#pragma unroll
    for (int now = 0; now < EACH; now++)
#pragma unroll 1
        for (int j = now * WARPS; j < (now + 1) * WARPS; j++) {
            const int own_half = now * WARPS / 32;
            const bool has_row = lane == j % 32, has_column = warp == j % WARPS;
            const W head = b[own_half][now];
            const double squares = re(g[own_half][now]);
            pivots<W> &p = posted[j % 2];
#pragma unroll
            for (int q = 0, col = warp; q < EACH && has_row; q++, col += WARPS) {
                const bool is_pivot = q == now && has_column;
                p.row[col] = is_pivot ? convert<W>(1.0) : b[own_half][q];
                if (q > now || (q == now && col >= j))
                    g[own_half][q] = W{}, b[own_half][q] = convert<W>(double(is_pivot));
            }
            for (int half = 0; half < 2 && has_column; half++)
                p.g[lane + 32 * half] = g[half][now], p.b[lane + 32 * half] = b[half][now];
            // All wait for this thread. A long tail needs none of make_householder's precautions.
            if (has_row && has_column) {
                p.over_beta = -copysign(rsqrt(squares), re(head));
                p.beta = squares * p.over_beta;
                const W pivot = head - convert<W>(p.beta);
                p.scale = reciprocal(square(pivot)) * conjugate(pivot);
                taus[j] = -p.over_beta * pivot;
                tails[j] = (squares - square(head)) * square(p.scale);
            }
            __syncthreads();

            // Each later column gains a multiple of column j, and G loses row j of R.
            W by_r[2], g_j[2], b_j[2];
#pragma unroll
            for (int half = 0, row = lane; half < 2; half++, row += 32) {
                const bool later = half > own_half || (half == own_half && row > j);
                by_r[half] = later ? -p.over_beta * p.g[row] : -conjugate(p.row[row]);
                g_j[half] = later ? W{} : p.g[row] + p.beta * by_r[half];
                b_j[half] = p.b[row];
                if (warp == (j + WARPS / 2) % WARPS && row >= j)
                    r(j, row) = convert<T>(later ? -conjugate(by_r[half]) : convert<W>(p.beta));
            }
#pragma unroll
            for (int q = now, col = warp + now * WARPS; q < EACH; q++, col += WARPS) {
                const W in_r = p.over_beta * conjugate(p.g[col]),
                        multiple = p.scale * (in_r - p.row[col]);
#pragma unroll
                for (int half = 0; half < 2; half++)
                    if (q > now || col > j) {
                        g[half][q] = mad(g_j[half], multiple, mad(by_r[half], in_r, g[half][q]));
                        b[half][q] = mad(b_j[half], multiple, b[half][q]);
                    } else if (has_column) {
                        g[half][q] = p.scale * g_j[half], b[half][q] = p.scale * b_j[half];
                    }
            }
        }

    // A column of V is a sum of A's columns. Their squares must not be much larger than its own,
    // and no column of A may have a large part in many of V's.
    for_entries([&](W, W in_b, int row, int col) {
        growth[row][col] =
            row > col ? 0 : (row < 32 ? sizes[0] : sizes[1]) * square(in_b) / fmax(tails[col], 0.0);
    });
    __syncthreads();
    double sum = 0;
    for (int i = 0, own = threadIdx.x % WIDTH; i < WIDTH && threadIdx.x < 2 * WIDTH; i++)
        sum += threadIdx.x < WIDTH ? growth[i][own] : growth[own][i];
    const bool accurate = __syncthreads_and(sum < MOST_GROWTH);
    if (threadIdx.x == 0)
        work.factored() = accurate;
    if (threadIdx.x < WIDTH)
        work.tau(threadIdx.x) = taus[threadIdx.x];
    if (accurate)
        for_entries([&](W in_g, W in_b, int row, int col) {
            v(row, col) = convert<T>(row > col ? in_b : convert<W>(double(row == col)));
            work.totals(col)[row] = row > col ? W{} : in_b;
            work.gram(row, col) = in_g;
            if (row <= col)
                a(row, col) = r(row, col);
        });
}

// V = A X under the top. A warp owns 16 rows, and `totals` holds the columns of X.
template <class T>
__global__ __launch_bounds__(LOWER_THREADS) void form_lower_v(matrix<T> a, matrix<T> v,
                                                              panel_work<doubled<T>> work) {
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const int64_t row = WIDTH + int64_t(blockIdx.x) * LOWER_ROWS + threadIdx.x / 32 * 16 + g;
    if (!work.factored())
        return;
    tile_sum<wide<T>> sums[WIDTH / 8];
#pragma unroll
    for (int k = 0; k < WIDTH; k += 8) {
        wide<T> from_a[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            from_a[i] = convert<wide<T>>(a(min64(row + i / 2 * 8, a.rows - 1), k + 2 * t + i % 2));
#pragma unroll
        for (int tile = k / 8; tile < WIDTH / 8; tile++) {
            const doubled<T> *x = work.totals(8 * tile + g) + k + 2 * t;
            sums[tile].add(from_a, convert<wide<T>>(x[0]), convert<wide<T>>(x[1]));
        }
    }
#pragma unroll
    for (int tile = 0; tile < WIDTH / 8; tile++)
#pragma unroll
        for (int i = 0; i < 4; i++)
            if (row + i / 2 * 8 < a.rows)
                v(row + i / 2 * 8, 8 * tile + 2 * t + i % 2) = convert<T>(sums[tile][i]);
}

} // namespace

// The partial sums of G lie where those of the columns would, and G where T will.
cudaError_t launch_panel_from_gram(const gpu *g, const operation *op) {
    const view a = op->panel.a, v = op->panel.v, t = op->panel.t, all = op->panel.work;
    const int64_t kept = lay_out_panel_work(WIDTH, 0).partials * element_bytes(ELEMENT_Z);
    operation products = {};
    products.inner = {t, a, a, view_of_records(all.data + kept, 1, view_bytes(all) - kept)};
    if (const cudaError_t error = launch_inner_products(g, &products))
        return error;
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        const panel_work<doubled<T>> work = {array_of<doubled<T>>(all)};
        factor_top<<<1, THREADS, 0, g->stream>>>(matrix<T>(a), matrix<T>(v), matrix<T>(t), work);
        form_lower_v<<<blocks_for(a.rows - WIDTH, LOWER_ROWS), LOWER_THREADS, 0, g->stream>>>(
            matrix<T>(a), matrix<T>(v), work);
    });
}
