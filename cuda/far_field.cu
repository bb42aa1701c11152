// The sums over the sources that are far from a chunk of the tree's poles or roots, at its nodes.
// Seen from far enough, a whole chunk of sources acts as a proxy at each of its own nodes would.
#include "level.cuh"

namespace {

// Spreads the sources of two chunks to the nodes of each. The last chunk has no pole above it, and
// gets no proxies.
template <bool ADJOINT>
__global__ __launch_bounds__(THREADS, 2) void form_proxies(level_job<ADJOINT> job, int parts) {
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
    p.add(job, m.begin(2 * m.part), m.begin(2 * m.part + 2),
          [&](int k, double &upper, double &lower) {
              const merge_root source = job.source(k);
              const double place = -pole_minus_root(base, &source) * inverse_width;
              double terms[4], total = 0;
#pragma unroll
              for (int i = 0; i < 4; i++)
                  total += terms[i] = chebyshev_term(place, nodes[i], weights[i]);
#pragma unroll
              for (int mask = 4; mask < 32; mask *= 2)
                  total += from_partner(total, mask);
              const bool own = k >= m.begin(chunk) && k < m.begin(chunk + 1);
              const double factor = own ? source.scale * reciprocal(total) : 0;
              upper = factor * terms[0], lower = factor * terms[1];
          });
    if (m.exists(chunk + 1))
#pragma unroll
        for (int half = 0; half < 2; half++)
            p.store(job.proxies, half, m.first_node + chunk * NODES + node + 8 * half, 1);
}

// At the nodes of two chunks, the sums over the sources that are far from each.
template <bool ADJOINT>
__global__ __launch_bounds__(THREADS, 2) void sum_far_sources(level_job<ADJOINT> job, int parts) {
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
    const bool any_proxies = level_has_proxies(&job.shape);
    // Whether all sources of chunk c are far from both, and both are as far from them.
    auto has_proxies = [&](int c) {
        const double low = m.lowest(c), high = m.lowest(c + 1), reach = (high - low) / 2;
        return m.begin(c + 1) <= min(one.near_first, other.near_first)
                   ? m.lowest(2 * m.part) - high >= reach
                   : m.exists(c + 1) && m.begin(c) >= max(one.near_end, other.near_end) &&
                         low - m.highest(2 * m.part + 1) >= reach;
    };
    for (int from = 0, to = 0; m.exists(from); from = to) {
        while (m.exists(to) && !(any_proxies && has_proxies(to)))
            to++;
        p.add(job, m.begin(from), m.begin(to), [&](int k, double &upper, double &lower) {
            const merge_root source = job.source(k);
            const bool far = k < near_first || k >= near_end;
            const double distance = pole_minus_root(base, &source);
            upper = far ? source.scale * reciprocal(distance + places[0]) : 0;
            lower = far ? source.scale * reciprocal(distance + places[1]) : 0;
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

template <bool ADJOINT> void launch_both(const gpu *g, const level_job<ADJOINT> &job) {
    const int64_t pairs = ceil_div(merge_chunks(&job.shape), ROWS / NODES);
    if (level_has_proxies(&job.shape))
        launch_product(g, form_proxies<ADJOINT>, job.shape, job.to.cols, pairs, job);
    launch_product(g, sum_far_sources<ADJOINT>, job.shape, job.to.cols, pairs, job);
}

} // namespace

void sum_far_field(const gpu *g, const operation *op) {
    if (op->adjoint)
        launch_both(g, level_job<true>(op));
    else
        launch_both(g, level_job<false>(op));
}
