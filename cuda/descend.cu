// A product with one level of the tree, or with its leaves.
#include "level.cuh"

namespace {

template <bool ADJOINT>
__global__ __launch_bounds__(THREADS, 2) void descend(level_job<ADJOINT> job, int parts) {
    __shared__ double nodes[NODES], weights[NODES];
    const chunk_list m(job, parts);
    const int top = m.first + m.part * ROWS;
    if (top >= m.end)
        return;
    const int kept_end = m.kept_end, deflated = top + threadIdx.x % ROWS;
    product p;
    if (deflated >= kept_end && deflated < m.end)
        for (int64_t col = p.left + threadIdx.x / ROWS; col < min64(p.left + COLS, job.to.cols);
             col += THREADS / ROWS)
            job.to(job.row_written(deflated), col) = job.from(job.row_read(deflated), col);
    if (top >= kept_end)
        return;

    const int near_first = job.slots[top].near_first, near_end = job.slots[top].near_end;
    const merge_root targets[2] = {job.target(min(top + p.row, kept_end - 1)),
                                   job.target(min(top + p.row + 8, kept_end - 1))};
    auto distance = [&](int half, const merge_root &from) {
        return pole_minus_root(targets[half].origin, &from) + targets[half].offset;
    };
    if (near_end - near_first < kept_end - m.first) {
        const int chunk = m.part * ROWS / m.size;
        const merge_root base = {m.lowest(chunk), 0, 0};
        const double width = m.highest(chunk) - base.origin,
                     places[2] = {distance(0, base) / width, distance(1, base) / width};
        if (threadIdx.x < NODES)
            nodes[threadIdx.x] = chebyshev_node(threadIdx.x),
            weights[threadIdx.x] = chebyshev_weight(threadIdx.x);
        const int first = m.first_node + chunk * NODES;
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
    p.add(job, near_first, near_end, [&](int k, double &upper, double &lower) {
        const merge_root source = job.source(k);
        upper = source.scale * reciprocal(distance(0, source));
        lower = source.scale * reciprocal(distance(1, source));
    });
#pragma unroll
    for (int half = 0; half < 2; half++)
        if (const int i = top + p.row + 8 * half; i < kept_end)
            p.store(job.to, half, job.row_written(i), (ADJOINT ? -1 : 1) * targets[half].scale);
}

template <class T>
__global__ __launch_bounds__(THREADS, 2) void apply_leaves(matrix<T> to, matrix<double> from,
                                                           matrix<double> leaves, level_shape shape,
                                                           bool adjoint, int parts) {
    const merge_part m(shape, parts);
    if (m.first + m.part * ROWS >= m.end)
        return;
    product p;
    const int row = m.first + m.part * ROWS + p.row;
    auto first_of = [&](int i) { return adjoint ? &leaves(m.first, i - m.first) : &leaves(i, 0); };
    const double *firsts[2] = {first_of(min(row, m.end - 1)), first_of(min(row + 8, m.end - 1))};
    const int64_t step = adjoint ? 1 : leaves.ld;
    p.add(from, m.first, m.end, [&](int k, double &upper, double &lower) {
        upper = firsts[0][(k - m.first) * step];
        lower = firsts[1][(k - m.first) * step];
    });
#pragma unroll
    for (int half = 0; half < 2; half++)
        if (row + 8 * half < m.end)
            p.store(to, half, row + 8 * half, 1);
}

// A thread owns a position, in every gridDim.y-th column.
__global__ void write_columns(level_job<false> job, const int32_t *chosen) {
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

// A thread owns the chain that begins with its rotation, in one column at a time. The adjoint takes
// the rotations in the other order, and their two rows change roles.
__global__ void rotate(matrix<double> y, const merge_rotation *__restrict__ rotations,
                       const int64_t *count, bool adjoint) {
    const int64_t total = *count;
    auto rotation = [&](int64_t i) {
        const merge_rotation g = rotations[adjoint ? total - 1 - i : i];
        return adjoint ? merge_rotation{g.cosine, g.sine, g.kept, g.deflated} : g;
    };
    for (int64_t task = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; task < total * y.cols;
         task += int64_t(gridDim.x) * blockDim.x) {
        const int64_t col = task % y.cols;
        int64_t r = task / y.cols;
        int32_t row = rotation(r).kept;
        if (r + 1 < total && rotation(r + 1).deflated == row)
            continue;
        double carried = y(row, col);
        for (; r >= 0 && rotation(r).kept == row; r--) {
            const merge_rotation g = rotation(r);
            const double deflated = y(g.deflated, col);
            y(row, col) = g.cosine * carried - g.sine * deflated;
            carried = g.cosine * deflated + g.sine * carried;
            row = g.deflated;
        }
        y(row, col) = carried;
    }
}

void launch_rotations(const gpu *g, const operation *op) {
    rotate<<<unsigned(8 * g->processors), 256, 0, g->stream>>>(
        matrix<double>(op->adjoint ? op->tree.from : op->tree.to),
        array_of<merge_rotation>(op->tree.level.rotations),
        array_of<int64_t>(op->tree.level.rotation_count), op->adjoint);
}

template <bool ADJOINT> void multiply_by_level(const gpu *g, const operation *op) {
    const level_job<ADJOINT> job(op);
    if (job.shape.chunk)
        sum_far_field(g, op);
    launch_product(g, descend<ADJOINT>, job.shape, job.to.cols,
                   ceil_div(merge_largest(&job.shape), ROWS), job);
}

} // namespace

cudaError_t launch_merge_columns(const gpu *g, const operation *op) {
    const level_job<false> job(op);
    const dim3 grid(blocks_for(job.shape.n, 256), grid_height(ceil_div(job.to.cols, 16)));
    write_columns<<<grid, 256, 0, g->stream>>>(
        job, view_empty(op->tree.from) ? nullptr : array_of<int32_t>(op->tree.from));
    launch_rotations(g, op);
    return cudaGetLastError();
}

cudaError_t launch_descend(const gpu *g, const operation *op) {
    if (op->adjoint) {
        launch_rotations(g, op);
        multiply_by_level<true>(g, op);
    } else {
        multiply_by_level<false>(g, op);
        launch_rotations(g, op);
    }
    return cudaGetLastError();
}

cudaError_t launch_apply_leaves(const gpu *g, const operation *op) {
    const level_shape &shape = op->shape.level;
    return with_type(op->leaves.to.type, [&](auto zero) {
        using T = decltype(zero);
        launch_product(g, apply_leaves<T>, shape, op->leaves.to.cols,
                       ceil_div(merge_largest(&shape), ROWS), matrix<T>(op->leaves.to),
                       matrix<double>(op->leaves.from), matrix<double>(op->leaves.leaves), shape,
                       op->adjoint);
    });
}
