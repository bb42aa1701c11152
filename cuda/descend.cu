// The way down the tree. Its matrices are never stored: each lane works out the entries that it
// feeds to the tensor cores. A thread block owns 64 rows of 128 columns, and a warp 16 of the rows.
#include "device/chebyshev.h"
#include "mma.cuh"

namespace {

constexpr int THREADS = 128, ROWS = 64, COLS = 128, DEPTH = 16, PITCH = DEPTH + 4, SLOTS = 3;
constexpr int SHARED_BYTES = SLOTS * COLS * PITCH * sizeof(double);
constexpr int NODES = CHEBYSHEV_NODES;

struct level_job {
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
        extern __shared__ __align__(16) double shared[];
        const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4,
                  cols = int(min64(COLS, x.cols - left));
        int loaded = first + threadIdx.x % DEPTH, used = first + t;
        pipeline((end - first + DEPTH - 1) / DEPTH, SLOTS,
                 [&](int slot) {
                     const int col = threadIdx.x / DEPTH;
                     const double *from = &x(loaded, left + col);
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

// The chunks of a merge. The roots of one lie between its first pole and the next chunk's.
struct chunk_list : merge_part {
    const merge_pole *poles;
    int size, kept_end, first_node;
    DEVICE chunk_list(const level_job &job, int parts)
        : merge_part(job.shape, parts), poles(job.poles), size(int(job.shape.chunk)),
          kept_end(first + job.slots[first].kept),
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
    DEVICE double highest(int chunk) const {
        return poles[begin(chunk + 1) - 1].value;
    }
};

// Spreads the roots of two chunks to the nodes of each. The last root has no pole above it, so its
// chunk gets no proxies.
__global__ __launch_bounds__(THREADS, 2) void form_proxies(level_job job, int parts) {
    const chunk_list m(job, parts);
    if (!m.exists(2 * m.part + 1))
        return;
    product p;
    const int chunk = 2 * m.part + p.row / NODES, node = p.row % NODES;
    const double base = m.lowest(chunk), inverse_width = 1 / (m.lowest(chunk + 1) - base);
    double nodes[4], weights[4]; // the lane's, then two more: eight lanes together have all
#pragma unroll
    for (int i = 0; i < 4; i++)
        nodes[i] = chebyshev_node((node + 8 * i) % NODES),
        weights[i] = chebyshev_weight((node + 8 * i) % NODES);
    p.add(job.from, m.begin(2 * m.part), m.begin(2 * m.part + 2),
          [&](int k, double &upper, double &lower) {
              const merge_root root = job.roots[k];
              const double place = -pole_minus_root(base, &root) * inverse_width;
              double terms[4], total = 0;
#pragma unroll
              for (int i = 0; i < 4; i++)
                  total += terms[i] = chebyshev_term(place, nodes[i], weights[i]);
#pragma unroll
              for (int mask = 4; mask < 32; mask *= 2)
                  total += from_partner(total, mask);
              const bool own = k >= m.begin(chunk) && k < m.begin(chunk + 1);
              const double factor = own ? root.scale * reciprocal(total) : 0;
              upper = factor * terms[0], lower = factor * terms[1];
          });
    if (m.exists(chunk + 1))
#pragma unroll
        for (int half = 0; half < 2; half++)
            p.store(job.proxies, half, m.first_node + chunk * NODES + node + 8 * half, 1);
}

// At the nodes of two chunks, the sums over the roots that are far from each.
__global__ __launch_bounds__(THREADS, 2) void sum_far_roots(level_job job, int parts) {
    __shared__ double nodes[NODES];
    const chunk_list m(job, parts);
    if (!m.exists(2 * m.part))
        return;
    if (threadIdx.x < NODES)
        nodes[threadIdx.x] = chebyshev_node(threadIdx.x);
    product p;
    const int chunk = 2 * m.part + p.row / NODES, node = p.row % NODES;
    const merge_slot one = job.slots[m.begin(2 * m.part)],
                     other = job.slots[m.begin(2 * m.part + 2) - 1];
    const int near_first = (p.row < NODES ? one : other).near_first,
              near_end = (p.row < NODES ? one : other).near_end;
    const double base = m.lowest(chunk), width = m.highest(chunk) - base;
    const double places[2] = {width * chebyshev_node(node), width * chebyshev_node(node + 8)};
    // Whether all roots of chunk c are far from both, and both are as far from them.
    auto has_proxies = [&](int c) {
        const double low = m.lowest(c), high = m.lowest(c + 1), reach = (high - low) / 2;
        return m.begin(c + 1) <= min(one.near_first, other.near_first)
                   ? m.lowest(2 * m.part) - high >= reach
                   : m.exists(c + 1) && m.begin(c) >= max(one.near_end, other.near_end) &&
                         low - m.highest(2 * m.part + 1) >= reach;
    };
    for (int from = 0, to = 0; m.exists(from); from = to) {
        while (m.exists(to) && !has_proxies(to))
            to++;
        p.add(job.from, m.begin(from), m.begin(to), [&](int k, double &upper, double &lower) {
            const merge_root root = job.roots[k];
            const bool far = k < near_first || k >= near_end;
            const double distance = pole_minus_root(base, &root);
            upper = far ? root.scale * reciprocal(distance + places[0]) : 0;
            lower = far ? root.scale * reciprocal(distance + places[1]) : 0;
        });
        for (from = to; m.exists(to) && has_proxies(to);)
            to++;
        p.add(job.proxies, m.first_node + from * NODES, m.first_node + to * NODES,
              [&](int k, double &upper, double &lower) {
                  const int c = (k - m.first_node) / NODES;
                  const double low = m.lowest(c),
                               distance = base - low - (m.lowest(c + 1) - low) * nodes[k % NODES];
                  upper = reciprocal(distance + places[0]);
                  lower = reciprocal(distance + places[1]);
              });
    }
    if (m.exists(chunk))
#pragma unroll
        for (int half = 0; half < 2; half++)
            p.store(job.far, half, m.first_node + chunk * NODES + node + 8 * half, 1);
}

__global__ __launch_bounds__(THREADS, 2) void descend(level_job job, int parts) {
    __shared__ double nodes[NODES], weights[NODES];
    const merge_part m(job.shape, parts);
    const int top = m.first + m.part * ROWS;
    if (top >= m.end)
        return;
    const int kept_end = m.first + job.slots[top].kept, deflated = top + threadIdx.x % ROWS;
    product p;
    if (deflated >= kept_end && deflated < m.end)
        for (int64_t col = p.left + threadIdx.x / ROWS; col < min64(p.left + COLS, job.to.cols);
             col += THREADS / ROWS)
            job.to(job.slots[deflated].target, col) = job.from(deflated, col);
    if (top >= kept_end)
        return;

    const int near_first = job.slots[top].near_first, near_end = job.slots[top].near_end;
    double poles[2] = {job.poles[min(top + p.row, kept_end - 1)].value,
                       job.poles[min(top + p.row + 8, kept_end - 1)].value};
    if (near_end - near_first < kept_end - m.first) {
        const int chunk_size = int(job.shape.chunk), chunk = m.part * ROWS / chunk_size,
                  begin = m.first + chunk * chunk_size;
        const double base = job.poles[begin].value,
                     width = job.poles[min(begin + chunk_size, kept_end) - 1].value - base;
        const double places[2] = {(poles[0] - base) / width, (poles[1] - base) / width};
        if (threadIdx.x < NODES)
            nodes[threadIdx.x] = chebyshev_node(threadIdx.x),
            weights[threadIdx.x] = chebyshev_weight(threadIdx.x);
        const int first = int((m.merge * merge_chunks(&job.shape) + chunk) * NODES);
        double totals[2] = {};
        p.add(job.far, first, first + NODES, [&](int k, double &upper, double &lower) {
            totals[0] += upper = chebyshev_term(places[0], nodes[k - first], weights[k - first]);
            totals[1] += lower = chebyshev_term(places[1], nodes[k - first], weights[k - first]);
        });
#pragma unroll
        for (int half = 0; half < 2; half++) {
            totals[half] += from_partner(totals[half], 1);
            const double factor = 1 / (totals[half] + from_partner(totals[half], 2));
#pragma unroll
            for (int j = 0; j < COLS / 4; j++)
                p.sums[j / 2][2 * half + j % 2] *= factor;
        }
    }
    p.add(job.from, near_first, near_end, [&](int k, double &upper, double &lower) {
        const merge_root root = job.roots[k];
        upper = root.scale * reciprocal(pole_minus_root(poles[0], &root));
        lower = root.scale * reciprocal(pole_minus_root(poles[1], &root));
    });
#pragma unroll
    for (int half = 0; half < 2; half++)
        if (const int i = top + p.row + 8 * half; i < kept_end)
            p.store(job.to, half, job.slots[i].target, job.poles[i].weight);
}

template <class T>
__global__ __launch_bounds__(THREADS, 3) void apply_leaves(matrix<T> to, matrix<double> from,
                                                           matrix<double> leaves, level_shape shape,
                                                           int parts) {
    const merge_part m(shape, parts);
    if (m.first + m.part * ROWS >= m.end)
        return;
    product p;
    const int row = m.first + m.part * ROWS + p.row;
    p.add(from, m.first, m.end, [&](int k, double &upper, double &lower) {
        upper = leaves(min(row, m.end - 1), k - m.first);
        lower = leaves(min(row + 8, m.end - 1), k - m.first);
    });
#pragma unroll
    for (int half = 0; half < 2; half++)
        if (row + 8 * half < m.end)
            p.store(to, half, row + 8 * half, 1);
}

// A thread owns a position, in every gridDim.y-th column.
__global__ void write_columns(level_job job, const int32_t *chosen) {
    const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= job.shape.n)
        return;
    const merge_slot slot = job.slots[i];
    const merge_pole pole = job.poles[i];
    for (int64_t col = blockIdx.y; col < job.to.cols; col += gridDim.y) {
        const int64_t j = chosen ? chosen[col] : col;
        const merge_root *root = job.roots + slot.first + j;
        job.to(slot.target, col) =
            i - slot.first < slot.kept && j < slot.kept
                ? pole.weight * root->scale * reciprocal(pole_minus_root(pole.value, root))
                : i - slot.first == j;
    }
}

// A thread owns the chain that ends with its rotation, in one column at a time.
__global__ void rotate(matrix<double> y, const merge_rotation *__restrict__ rotations,
                       const int64_t *count) {
    const int64_t total = *count;
    for (int64_t task = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; task < total * y.cols;
         task += int64_t(gridDim.x) * blockDim.x) {
        const int64_t col = task % y.cols;
        int64_t r = task / y.cols;
        int32_t row = rotations[r].kept;
        if (r + 1 < total && rotations[r + 1].deflated == row)
            continue;
        double carried = y(row, col);
        for (; r >= 0 && rotations[r].kept == row; r--) {
            const merge_rotation g = rotations[r];
            const double deflated = y(g.deflated, col);
            y(row, col) = g.cosine * carried - g.sine * deflated;
            carried = g.cosine * deflated + g.sine * carried;
            row = g.deflated;
        }
        y(row, col) = carried;
    }
}

cudaError_t launch_rotations(const gpu *g, const operation *op) {
    rotate<<<unsigned(8 * g->processors), 256, 0, g->stream>>>(
        matrix<double>(op->tree.to), array_of<merge_rotation>(op->tree.level.rotations),
        array_of<int64_t>(op->tree.level.rotation_count));
    return cudaGetLastError();
}

template <class Kernel, class... Arguments>
void launch_product(const gpu *g, Kernel kernel, const level_shape &shape, int64_t cols,
                    int64_t parts, Arguments... arguments) {
    allow_shared(kernel, SHARED_BYTES);
    kernel<<<dim3(unsigned(shape.merges * parts), blocks_for(cols, COLS)), THREADS, SHARED_BYTES,
             g->stream>>>(arguments..., int(parts));
}

} // namespace

cudaError_t launch_merge_columns(const gpu *g, const operation *op) {
    const level_job job(op);
    const dim3 grid(blocks_for(job.shape.n, 256), grid_height(ceil_div(job.to.cols, 16)));
    write_columns<<<grid, 256, 0, g->stream>>>(
        job, view_empty(op->tree.from) ? nullptr : array_of<int32_t>(op->tree.from));
    return launch_rotations(g, op);
}

cudaError_t launch_descend(const gpu *g, const operation *op) {
    const level_job job(op);
    if (const int64_t pairs = ceil_div(merge_chunks(&job.shape), ROWS / NODES)) {
        launch_product(g, form_proxies, job.shape, job.to.cols, pairs, job);
        launch_product(g, sum_far_roots, job.shape, job.to.cols, pairs, job);
    }
    launch_product(g, descend, job.shape, job.to.cols, ceil_div(merge_largest(&job.shape), ROWS),
                   job);
    return launch_rotations(g, op);
}

cudaError_t launch_apply_leaves(const gpu *g, const operation *op) {
    const level_shape &shape = op->shape.level;
    return with_type(op->leaves.to.type, [&](auto zero) {
        using T = decltype(zero);
        launch_product(g, apply_leaves<T>, shape, op->leaves.to.cols,
                       ceil_div(merge_largest(&shape), ROWS), matrix<T>(op->leaves.to),
                       matrix<double>(op->leaves.from), matrix<double>(op->leaves.leaves), shape);
    });
}
