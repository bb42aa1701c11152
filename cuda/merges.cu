// The secular equations of one level of the tree. In each kernel a warp owns a position.
#include "device/secular.h"
#include "scalar.cuh"

namespace {

constexpr int THREADS = 256;

struct level_job {
    merge_pole *poles;
    merge_root *roots;
    const merge_slot *slots;
    const merge_edge *pole_edges;
    merge_edge *root_edges;
    int64_t n;
};

// The warp's position within its merge; `kept` is 0 if it has nothing to do.
struct position {
    const int64_t place = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / 32;
    int first = 0, kept = 0, index = 0, lane = threadIdx.x % 32;

    DEVICE explicit position(const level_job &job) {
        if (place >= job.n)
            return;
        first = job.slots[place].first;
        index = int(place) - first;
        kept = index < job.slots[place].kept ? job.slots[place].kept : 0;
    }
};

__global__ __launch_bounds__(THREADS) void find_roots(level_job job) {
    const position p(job);
    if (!p.kept) {
        if (p.place < job.n && p.lane == 0)
            job.roots[p.place] = {}, job.root_edges[p.place] = {};
        return;
    }
    const merge_pole *poles = job.poles + p.first;
    double squares = 0;
    for (int i = p.lane; p.index == p.kept - 1 && i < p.kept; i += 32)
        squares += poles[i].weight * poles[i].weight;
    secular_search search = secular_begin(poles, p.kept, p.index, warp_sum(squares));
    auto add_up = [&](int begin, int end, double &value, double &slope) {
#pragma unroll 4
        for (int i = begin + p.lane; i < end; i += 32) {
            const double ratio =
                poles[i].weight * reciprocal((poles[i].value - search.origin) - search.offset);
            value += poles[i].weight * ratio;
            slope += ratio * ratio;
        }
        value = warp_sum(value);
        slope = warp_sum(slope);
    };
    while (!search.done) {
        secular_sums sums = {};
        add_up(0, int(search.split) + 1, sums.left, sums.left_slope);
        add_up(int(search.split) + 1, p.kept, sums.right, sums.right_slope);
        secular_step(&search, sums);
    }
    if (p.lane == 0)
        job.roots[p.place] = {search.origin, search.offset, 0};
}

// The weights for which the computed roots are exact (Gu and Eisenstat).
__global__ __launch_bounds__(THREADS) void correct_weights(level_job job) {
    const position p(job);
    if (!p.kept)
        return;
    merge_pole *poles = job.poles + p.first;
    const double value = poles[p.index].value;
    double product = 1;
#pragma unroll 4
    for (int j = p.lane; j < p.kept; j += 32)
        product *= pole_minus_root(value, &job.roots[p.first + j]) /
                   (j == p.index ? 1 : value - poles[j].value);
    for (int mask = 16; mask; mask /= 2)
        product *= from_partner(product, mask);
    if (p.lane == 0)
        poles[p.index].weight = copysign(sqrt(fabs(product)), poles[p.index].weight);
}

__global__ __launch_bounds__(THREADS) void find_scales(level_job job) {
    const position p(job);
    if (!p.kept)
        return;
    const merge_root root = job.roots[p.place];
    double squares = 0, top = 0, bottom = 0;
#pragma unroll 4
    for (int i = p.first + p.lane; i < p.first + p.kept; i += 32) {
        const double u =
            job.poles[i].weight * reciprocal(pole_minus_root(job.poles[i].value, &root));
        squares += u * u;
        top += u * job.pole_edges[i].top;
        bottom += u * job.pole_edges[i].bottom;
    }
    const double scale = 1 / sqrt(warp_sum(squares));
    const merge_edge edge = {scale * warp_sum(top), scale * warp_sum(bottom)};
    if (p.lane == 0) {
        job.roots[p.place].scale = scale;
        job.root_edges[p.place] = edge;
    }
}

} // namespace

cudaError_t launch_solve_merges(const gpu *g, const operation *op) {
    const merge_level &level = op->tree.level;
    const level_job job = {array_of<merge_pole>(level.poles), array_of<merge_root>(level.roots),
                           array_of<merge_slot>(level.slots), array_of<merge_edge>(op->tree.from),
                           array_of<merge_edge>(op->tree.to), op->shape.level.n};
    const unsigned blocks = blocks_for(job.n, THREADS / 32);
    find_roots<<<blocks, THREADS, 0, g->stream>>>(job);
    correct_weights<<<blocks, THREADS, 0, g->stream>>>(job);
    find_scales<<<blocks, THREADS, 0, g->stream>>>(job);
    return cudaGetLastError();
}
