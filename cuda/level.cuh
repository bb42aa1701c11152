// What the kernels share that multiply by the tree. Its matrices are never stored: each lane works
// out the entries that it feeds to the tensor cores. A thread block owns 64 rows of 128 columns,
// and a warp 16 of the rows.
#pragma once

#include "device/chebyshev.h"
#include "mma.cuh"

constexpr int THREADS = 128, ROWS = 64, COLS = 128, DEPTH = 16, PITCH = DEPTH + 4, SLOTS = 3;
constexpr int SHARED_BYTES = SLOTS * COLS * PITCH * sizeof(double);
constexpr int NODES = CHEBYSHEV_NODES;

DEVICE double chebyshev_term(double place, double node, double weight) {
    return weight * reciprocal(chebyshev_gap(place, node));
}

template <bool ADJOINT> struct level_job {
    const merge_pole *poles;
    const merge_root *roots;
    const merge_slot *slots;
    level_shape shape;
    matrix<double> to, from, far, proxies;

    explicit level_job(const operation *op)
        : poles(array_of<merge_pole>(op->tree.level.poles)),
          roots(array_of<merge_root>(op->tree.level.roots)),
          slots(array_of<merge_slot>(op->tree.level.slots)), shape(op->shape.level),
          to(op->tree.to), from(op->tree.from), far(op->tree.work),
          proxies(view_below(op->tree.work, level_nodes(&shape))) {}

    DEVICE merge_root source(int i) const {
        return merge_point(poles, roots, i, !ADJOINT);
    }
    DEVICE merge_root target(int i) const {
        return merge_point(poles, roots, i, ADJOINT);
    }
    // Position i's row of `to`, and of `from`.
    DEVICE int row_written(int i) const {
        return ADJOINT ? i : slots[i].target;
    }
    DEVICE int row_read(int i) const {
        return ADJOINT ? slots[i].target : i;
    }
};

// blockIdx.x counts `parts` thread blocks to a merge.
struct merge_part {
    int merge, part, first, end;
    DEVICE merge_part(const level_shape &shape, int parts)
        : merge(blockIdx.x / parts), part(blockIdx.x % parts),
          first(int(merge_start(&shape, merge))), end(int(merge_start(&shape, merge + 1))) {}
};

struct product {
    double sums[COLS / 8][4] = {};
    const int row =
        threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4; // the lane's other row is 8 further down
    const int64_t left = int64_t(blockIdx.y) * COLS;

    // Adds the product with rows `first` to `end` of x. entries(k, upper, lower) gives column k of
    // the left factor in the lane's two rows.
    template <class Entries>
    DEVICE void add(const matrix<double> &x, int first, int end, Entries entries) {
        add_rows(x, first, end, entries, [](int k) { return k; });
    }

    // The same for the sources at those positions.
    template <bool ADJOINT, class Entries>
    DEVICE void add(const level_job<ADJOINT> &job, int first, int end, Entries entries) {
        add_rows(job.from, first, end, entries,
                 [&](int k) { return job.row_read(min(k, end - 1)); });
    }

    template <class Entries, class Row>
    DEVICE void add_rows(const matrix<double> &x, int first, int end, Entries entries, Row row_of) {
        extern __shared__ __align__(16) double shared[];
        const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4,
                  cols = int(min64(COLS, x.cols - left));
        int loaded = first + threadIdx.x % DEPTH, used = first + t;
        pipeline((end - first + DEPTH - 1) / DEPTH, SLOTS,
                 [&](int slot) {
                     const int col = threadIdx.x / DEPTH;
                     const double *from = &x(row_of(loaded), left + col);
#pragma unroll
                     for (int j = 0; j < COLS; j += THREADS / DEPTH, from += THREADS / DEPTH * x.ld)
                         copy_async<8>(shared + (slot * COLS + col + j) * PITCH +
                                           threadIdx.x % DEPTH,
                                       from, loaded < end && col + j < cols);
                     loaded += DEPTH;
                 },
                 [&](int slot) {
                     const double *b = shared + (slot * COLS + g) * PITCH + t;
#pragma unroll
                     for (int k = 0; k < DEPTH; k += 8, used += 8) {
                         double a[4];
#pragma unroll
                         for (int i = 0; i < 2; i++) {
                             entries(min(used + 4 * i, end - 1), a[i],
                                     a[2 + i]); // past the end, x is zero
                         }
#pragma unroll
                         for (int j = 0; j < COLS / 8; j++)
                             mma(sums[j], a, b[8 * j * PITCH + k], b[8 * j * PITCH + k + 4]);
                     }
                 });
    }

    // Writes the lane's upper or lower row.
    template <class T>
    DEVICE void store(const matrix<T> &to, int half, int64_t target, double factor) const {
#pragma unroll
        for (int j = 0; j < COLS / 4; j++) {
            const int64_t col = left + j / 2 * 8 + 2 * (threadIdx.x % 4) + j % 2;
            if (col < to.cols)
                to(target, col) = convert<T>(factor * sums[j / 2][2 * half + j % 2]);
        }
    }
};

// The chunks of a merge. The poles and roots of one lie between its first pole and the next
// chunk's.
template <bool ADJOINT> struct chunk_list : merge_part {
    const merge_pole *poles;
    const merge_root *roots;
    int size, kept_end, first_node;
    DEVICE chunk_list(const level_job<ADJOINT> &job, int parts)
        : merge_part(job.shape, parts), poles(job.poles), roots(job.roots),
          size(int(job.shape.chunk)), kept_end(first + job.slots[first].kept),
          first_node(int(merge * merge_chunks(&job.shape) * NODES)) {}

    DEVICE int begin(int chunk) const {
        return min(first + chunk * size, kept_end);
    }
    DEVICE bool exists(int chunk) const {
        return begin(chunk) < kept_end;
    }
    DEVICE double lowest(int chunk) const {
        return poles[min(begin(chunk), kept_end - 1)].value;
    }
    DEVICE double highest(int chunk) const { // of its targets
        return highest_target(poles, roots, begin(chunk + 1), kept_end, ADJOINT);
    }
};

template <class Kernel, class... Arguments>
void launch_product(const gpu *g, Kernel kernel, const level_shape &shape, int64_t cols,
                    int64_t parts, Arguments... arguments) {
    allow_shared(kernel, SHARED_BYTES);
    kernel<<<dim3(unsigned(shape.merges * parts), blocks_for(cols, COLS)), THREADS, SHARED_BYTES,
             g->stream>>>(arguments..., int(parts));
}

// Fills the first level_nodes rows of OP_DESCEND's work with the sums at each chunk's nodes.
void sum_far_field(const gpu *g, const operation *op);
