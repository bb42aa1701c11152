// A Hermitian matrix times 64 columns.
//
// A thread block owns 128 rows of the result and a part of their sums: along those rows up to the
// end of their diagonal block, then down their columns. Of a triangle or its adjoint, it is only
// one or the other. A warp owns 32 rows of 64 real or 32 complex columns. A second kernel adds the
// partial sums in order.
#include "tiles.cuh"

namespace {

constexpr int ROWS = GPU_TILE, COLS = GPU_BAND;

// A tile of A, and one of x.
template <class T> constexpr int SLOT = tiling<T>::SIZE + COLS *tiling<T>::INNER_PITCH;

template <class T> __shared__ split_tile<T, COLS> split_x;

template <bool SPLIT, bool TRANSPOSED, class W, class T>
DEVICE void multiply_slot(tile_sum<W> (&sums)[2][tiling<T>::WARP_TILES], const T *slot) {
    using S = tiling<T>;
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, warp = threadIdx.x / 32;
    auto a = [&](int row, int k) {
        const T entry = slot[place_in_tile<T, TRANSPOSED>(warp % 4 * 32 + g + row, k)];
        return convert<wide<T>>(TRANSPOSED ? conjugate(entry) : entry);
    };
    const T *x = slot + S::SIZE + warp / 4 * 32 * S::INNER_PITCH;
    if constexpr (SPLIT) {
        multiply_split<TRANSPOSED>(sums, slot, slot + S::SIZE, split_x<T>);
    } else if constexpr (ON_TENSOR_CORES<T>) {
#pragma unroll
        for (int k = 0; k < S::DEPTH; k += 8) {
            wide<T> left[2][4];
#pragma unroll
            for (int i = 0; i < 8; i++)
                left[i / 4][i % 4] = a(i / 2 * 8, t + k + i % 2 * 4);
#pragma unroll
            for (int j = 0; j < S::WARP_TILES; j++) {
                const T *right = x + (8 * j + g) * S::INNER_PITCH + t + k;
                const wide<T> b0 = convert<wide<T>>(right[0]), b1 = convert<wide<T>>(right[4]);
                sums[0][j].add(left[0], b0, b1);
                sums[1][j].add(left[1], b0, b1);
            }
        }
    } else {
#pragma unroll 1
        for (int k = 0; k < S::DEPTH; k += S::VECTOR)
#pragma unroll
            for (int j = 0; j < 2 * S::WARP_TILES; j++) {
                const auto right = *reinterpret_cast<const pack<T, S::VECTOR> *>(
                    x + (j / 2 * 8 + 2 * t + j % 2) * S::INNER_PITCH + k);
#pragma unroll
                for (int i = 0; i < 4 * S::VECTOR; i++)
                    sums[i % 4 / 2][j / 2].add_to(i % 2 * 2 + j % 2, a(i % 4 * 8, k + i / 4),
                                                  convert<wide<T>>(right.at[i / 4]));
            }
    }
}

// The result's tiles of rows, and the thread blocks of each. A tile is the device's own if it holds
// those columns too. Only then does its sum go down them, which on P devices makes it P times as
// long. So the own tiles are cut into more parts, and come first.
struct cutting {
    triangle_shape a;
    int first, tiles, own_parts, other_parts;
    int own_before = int(triangle_columns_before(&a, first *int64_t(ROWS)) / ROWS),
        own = own_above(tiles);

    __host__ DEVICE int own_above(int tile) const {
        return a.ranks == 1
                   ? tile
                   : int(triangle_columns_before(&a, (first + tile) * int64_t(ROWS)) / ROWS) -
                         own_before;
    }
    __host__ DEVICE bool is_own(int tile) const {
        return a.ranks == 1 || triangle_owns(&a, (first + tile) * int64_t(ROWS) / a.block);
    }
    __host__ DEVICE int parts_in(int tile) const {
        return is_own(tile) ? own_parts : other_parts;
    }

    // Where a tile's first partial sum is, and how far on each next one.
    DEVICE int place(int tile) const {
        return is_own(tile) ? own_above(tile) : own * own_parts + tile - own_above(tile);
    }
    DEVICE int stride(int tile) const {
        return is_own(tile) ? own : tiles - own;
    }

    // Thread blocks that run together share their rows of x. The longest of the other sums, which
    // are those of the last rows, start first. False if the thread block has nothing to do.
    DEVICE bool find(int serial, int &tile, int &part) const {
        if (serial < own * own_parts) {
            const int64_t held = int64_t(own_before + serial % own) * ROWS;
            tile =
                int((triangle_global_index(&a, held / a.block) * a.block + held % a.block) / ROWS) -
                first;
            part = serial / own;
            return true;
        }
        serial -= own * own_parts;
        tile = tiles - 1 - serial / other_parts;
        part = serial % other_parts;
        return !is_own(tile);
    }
};

template <class T, bool SPLIT>
__global__ __launch_bounds__(tiling<T>::THREADS,
                             2 / parts_of<T>) void multiply(cutting cut, const T *storage,
                                                            int first, char trans, matrix<T> x,
                                                            T *partials, int slots) {
    using S = tiling<T>;
    extern __shared__ __align__(16) char shared[];
    auto slot_at = [&](int slot) { return reinterpret_cast<T *>(shared) + slot * SLOT<T>; };
    int row_tile, part;
    if (!cut.find(blockIdx.x, row_tile, part))
        return;
    const triangle_shape &a = cut.a;
    const int n = int(a.n), block = int(a.block), top = (cut.first + row_tile) * ROWS;
    const int home = top / block, home_end = min((home + 1) * block, n);
    const int64_t held_first = triangle_columns_before(&a, first);
    const int under = trans ? home * block : home_end,
              x_top = trans == 'C' ? first / block * block : first;
    const int along =
        trans == 'C' ? 0
                     : int(ceil_div(triangle_columns_before(&a, home_end) - held_first, S::DEPTH));
    const int down =
        trans != 'N' && triangle_owns(&a, home) ? int(ceil_div(n - under, S::DEPTH)) : 0;
    const int begin = int(part_start(along + down, cut.parts_in(row_tile), part)),
              end = int(part_start(along + down, cut.parts_in(row_tile), part + 1));
    tile_sum<std::conditional_t<SPLIT, T, wide<T>>> sums[2][S::WARP_TILES];
    int inner = 0; // the next tile's first row of x, counted over the whole matrix
    auto load_x = [&](int slot) {
        load_tile<T, S::DEPTH, COLS>(slot_at(slot) + S::SIZE, S::INNER_PITCH, &x(inner - x_top, 0),
                                     x.ld, n - inner, int(x.cols));
        inner += S::DEPTH;
    };

    const int64_t held = held_first + int64_t(begin) * S::DEPTH;
    int j = int(triangle_global_index(&a, held / block)), col = int(held % block);
    const T *origin = storage + triangle_offset(&a, j) + (top - j * block);
    pipeline(
        min(end, along) - begin, slots,
        [&](int slot) {
            inner = j * block + col;
            load_tile<T, ROWS, S::DEPTH>(slot_at(slot), S::ROW_PITCH,
                                         origin + col * triangle_ld(&a, j), triangle_ld(&a, j),
                                         int(a.height) - top, n - inner);
            load_x(slot);
            if ((col += S::DEPTH) == block) {
                origin += (triangle_ld(&a, j) - a.ranks) * block;
                j += int(a.ranks);
                col = 0;
            }
        },
        [&](int slot) { multiply_slot<SPLIT, false>(sums, slot_at(slot)); });

    const int64_t ld = triangle_ld(&a, home);
    origin = storage + triangle_offset(&a, home) + (top - home * block) * ld - home * block;
    inner = under + max(begin - along, 0) * S::DEPTH;
    pipeline(
        end - max(begin, along), slots,
        [&](int slot) {
            load_tile<T, S::DEPTH, ROWS>(slot_at(slot), S::INNER_PITCH, origin + inner, ld,
                                         int(a.height) - inner, ROWS);
            load_x(slot);
        },
        [&](int slot) { multiply_slot<SPLIT, true>(sums, slot_at(slot)); });

    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4, warp = threadIdx.x / 32;
    T *out = partials + int64_t(cut.place(row_tile) + part * cut.stride(row_tile)) * ROWS * COLS +
             (warp / 4 * 32 + 2 * t) * ROWS + warp % 4 * 32 + g;
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int tile = 0; tile < S::WARP_TILES; tile++)
            out[(8 * tile + i % 2) * ROWS + i / 2 * 8] = convert<T>(sums[i / 4][tile][i % 4]);
}

// A thread owns an entry of y.
template <class T>
__global__ void add_partials(matrix<T> y, const T *partials, cutting cut, int skipped, bool add) {
    const int tile = blockIdx.x, count = cut.parts_in(tile);
    const int64_t row = int64_t(tile) * ROWS + threadIdx.x - skipped,
                  stride = int64_t(cut.stride(tile)) * ROWS * COLS;
    partials += (int64_t(cut.place(tile)) * COLS + blockIdx.y) * ROWS + threadIdx.x;
    T sum{};
#pragma unroll 4
    for (int i = 0; i < count; i++)
        sum += partials[i * stride];
    if (row >= 0 && row < y.rows)
        y(row, blockIdx.y) = add ? y(row, blockIdx.y) + sum : sum;
}

int64_t top_row(const operation *op) {
    return op->first + (op->trans_a == 'N' ? -op->first % op->shape.triangle.block : op->skipped);
}

// On one device all rows have equally long sums, and the best cut fills whole waves of thread
// blocks.
int parts_alone(int64_t length, int64_t tiles, int64_t room, int64_t resident) {
    constexpr int64_t START_COST = 96; // of a thread block, in terms of its sum's length
    const int64_t most =
        clamp64(WIDE_TARGET_BLOCKS / tiles, 1, min64(room / tiles, WIDE_MAX_PARTIALS));
    auto cost = [&](int64_t parts) {
        return ceil_div(tiles * parts, resident) * (length / parts + START_COST);
    };
    int64_t best = most;
    for (int64_t parts = most; parts > 0; parts--)
        best = cost(parts) < cost(best) ? parts : best;
    return int(best);
}

// On several, or in a triangle, they differ, and it takes many waves of short parts to even them
// out.
cutting cut_sums(const operation *op, int64_t resident) {
    constexpr int64_t WAVES = 8, SHORTEST = 384;
    const triangle_shape &a = op->shape.triangle;
    const int64_t top = top_row(op), rows = op->hermitian.y.rows,
                  room = view_bytes(op->hermitian.work) / partial_bytes(ROWS, op->hermitian.y.type);
    cutting cut = {a, int(top / ROWS), int(ceil_div(rows + top % ROWS, ROWS)), 0, 0};
    if (a.ranks == 1 && !op->trans_a) {
        cut.own_parts = parts_alone(op->hermitian.x.rows, cut.tiles, room, resident);
        return cut;
    }
    auto terms = [&](int64_t row, bool own) {
        const int64_t along =
            triangle_columns_before(&a, row) - triangle_columns_before(&a, op->first);
        return (op->trans_a == 'C' ? 0 : max64(along, 0)) +
               (own && op->trans_a != 'N' ? a.n - row : 0);
    };
    const int64_t all = cut.own * terms(top + rows / 2, true) +
                        (cut.tiles - cut.own) * terms(top + rows / 2, false);
    for (int64_t length = max64(all / (WAVES * resident), SHORTEST);; length += length / 4) {
        cut.own_parts = int(max64(terms(top, true), terms(top + rows, true)) / length + 1);
        cut.other_parts = cut.own < cut.tiles ? int(terms(top + rows, false) / length + 1) : 0;
        if (length > 2 * a.n ||
            int64_t(cut.own) * cut.own_parts + int64_t(cut.tiles - cut.own) * cut.other_parts <=
                room)
            return cut;
    }
}

} // namespace

cudaError_t launch_wide_product(const gpu *g, const operation *op) {
    const view x = op->hermitian.x, y = op->hermitian.y;
    for_arithmetic(g, op, [&](auto zero, auto splits) {
        using T = decltype(zero);
        auto *kernel = multiply<T, decltype(splits)::value>;
        constexpr int SLOT_BYTES = SLOT<T> * sizeof(T);
        const int slots = min(3, g->shared_bytes / SLOT_BYTES);
        const cutting cut = cut_sums(op, g->processors * 2 / parts_of<T>);
        T *work = array_of<T>(op->hermitian.work);
        allow_shared(kernel, slots * SLOT_BYTES);
        for (int64_t col = 0; col < y.cols; col += COLS) {
            const int64_t cols = min64(COLS, y.cols - col);
            kernel<<<unsigned(cut.own * cut.own_parts + cut.tiles * cut.other_parts),
                     tiling<T>::THREADS, size_t(slots * SLOT_BYTES), g->stream>>>(
                cut, array_of<T>(op->hermitian.storage), int(op->first), op->trans_a,
                matrix<T>(view_cols(x, col, cols)), work, slots);
            add_partials<<<dim3(unsigned(cut.tiles), unsigned(cols)), ROWS, 0, g->stream>>>(
                matrix<T>(view_cols(y, col, cols)), work, cut, int(top_row(op) % ROWS),
                op->beta.re != 0);
        }
    });
    return cudaGetLastError();
}
