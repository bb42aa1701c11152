// Packs a wave's reflectors, and applies them on any card.
#include "wave_hopper.cuh"

namespace {

constexpr int PACKING_WARPS = 4, WARPS = 4, THREADS = 32 * WARPS;

// A warp owns a bundle. Reflectors that do not exist become zeros.
template <class T, bool UP>
__global__ __launch_bounds__(32 * PACKING_WARPS) void pack_bundles(matrix<T> tiles,
                                                                   wave_place place, void *packed) {
    using W = wide<T>;
    __shared__ W all_v[PACKING_WARPS][8][8 * SPAN + 1], all_gram[PACKING_WARPS][8][8];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    auto &v = all_v[warp];
    auto &gram = all_gram[warp]; // with tau on the diagonal
    const int64_t bundle = int64_t(blockIdx.x) * PACKING_WARPS + warp,
                  first = bundle / BUNDLES / place.shape.segment * place.shape.segment,
                  tile = first + mirrored<UP>(int(bundle / BUNDLES - first),
                                              int(min64(place.shape.segment, place.steps - first)));
    const int sweep = 8 * mirrored<!UP>(int(bundle % BUNDLES), BUNDLES);
    const int64_t existing =
        place.shape.n - 1 - tile_top(&place.shape, place.wave, place.first_step + tile) - sweep;
#pragma unroll
    for (int c = 0; c < 8; c++)
#pragma unroll
        for (int row = lane; row < 8 * SPAN; row += 32) {
            const int i = row - 1 - c;
            const W x = c < existing && i >= 0 && i < BAND
                            ? convert<W>(tiles((sweep + c) * BAND + i, tile))
                            : W{};
            const int at = mirrored<UP>(c, 8);
            v[at][8 * mirrored<UP>(row / 8, SPAN) + row % 8] = i == 0 ? convert<W>(1.0) : x;
            if (i == 0)
                gram[at][at] = UP ? conjugate(x) : x;
        }
    __syncwarp();
    fragment<T> *out = static_cast<fragment<T> *>(packed) + bundle * BUNDLE_SIZE<T>;
    auto write = [&](int first_tile) {
#pragma unroll
        for (int r = 0; r < SPAN; r++) {
            const int g = lane / 4, t = 2 * (lane % 4);
            const W x = first_tile ? v[t][8 * r + g] : v[g][8 * r + t],
                    y = first_tile ? v[t + 1][8 * r + g] : v[g][8 * r + t + 1];
            out[(first_tile + r) * parts_of<T> * 32 + lane] = {{re(x), re(y)}};
            if (parts_of<T> == 2)
                out[(first_tile + r) * 64 + 32 + lane] = {{im(x), im(y)}};
        }
    };
    write(0);
    if (!ON_TENSOR_CORES<T>) {
        out[V_SIZE<T> + lane] = {{-re(gram[lane / 4][lane / 4]), -im(gram[lane / 4][lane / 4])}};
        return;
    }
    if (lane < 28) { // the pairs p < c, two columns to a row of seven
        const int a = lane / 7, b = lane % 7, c = b < a ? a : 7 - a, p = b < a ? b : b - a;
        W dot{};
#pragma unroll 8
        for (int row = 0; row < 8 * SPAN; row++)
            dot = mad(conjugate(v[p][row]), v[c][row], dot);
        gram[p][c] = dot;
    }
    __syncwarp();
    for (int row = lane; row < 8 * SPAN; row += 32) {
        W minus_y[8];
#pragma unroll
        for (int c = 0; c < 8; c++) {
            W sum = v[c][row];
#pragma unroll
            for (int p = 0; p < c; p++)
                sum = mad(minus_y[p], gram[p][c], sum);
            v[c][row] = minus_y[c] = -(gram[c][c] * sum);
        }
    }
    __syncwarp();
    write(SPAN);
}

// The window is in registers. Each bundle arrives in shared memory while the one before is applied.
template <class T, bool UP>
__global__ __launch_bounds__(THREADS) void apply_segment(matrix<T> z, wave_place place,
                                                         const void *packed) {
    __shared__ fragment<T> bundles[2][BUNDLE_SIZE<T>];
    warp_segment<T, UP> segment(z, place, packed);
    auto fetch = [&](int slot) {
        for (int i = threadIdx.x; i < BUNDLE_SIZE<T>; i += THREADS)
            copy_async<sizeof *segment.bundles>(&bundles[slot][i], segment.bundles + i);
        commit_copies();
        segment.bundles += BUNDLE_SIZE<T>;
    };
    fetch(0);
    wide_real<T> window[WINDOW][4];
#pragma unroll
    for (int r = 0; r < WINDOW - SLIDE; r++)
        segment.load(window, r);
    for (; segment.steps > 0; segment.steps--, segment.slide()) {
#pragma unroll
        for (int r = WINDOW - SLIDE; r < WINDOW; r++)
            segment.load(window, r);
#pragma unroll
        for (int bundle = 0; bundle < BUNDLES; bundle++) {
            wait_for_copies<0>();
            __syncthreads();
            if (bundle + 1 < BUNDLES || segment.steps > 1)
                fetch(1 - bundle % 2);
            apply_bundle<T>(window + BUNDLES - 1 - bundle, &bundles[bundle % 2][threadIdx.x % 32]);
        }
#pragma unroll
        for (int r = 0; r < WINDOW - SLIDE; r++) {
            if (r < SLIDE)
                segment.store(window, r);
            memcpy(window[r], window[r + SLIDE], sizeof window[r]);
        }
    }
#pragma unroll
    for (int r = 0; r < WINDOW - SLIDE; r++)
        segment.store(window, r);
}

template <class T, bool UP> void pack_and_apply(const gpu *g, const operation *op) {
    const wave_place place = {op->shape.sweeps, op->first, op->skipped, op->wave.tiles.cols};
    auto *pack = pack_bundles<T, UP>;
    auto *apply = apply_segment<T, UP>;
    pack<<<unsigned(place.steps * BUNDLES / PACKING_WARPS), 32 * PACKING_WARPS, 0, g->stream>>>(
        matrix<T>(op->wave.tiles), place, op->wave.work.data);
    if (g->shared_bytes >= HOPPER_SHARED_BYTES)
        apply_segments_on_hopper(g, op, place);
    else
        apply<<<segment_grid<T>(op, place, WARPS), THREADS, 0, g->stream>>>(
            matrix<T>(op->wave.z), place, op->wave.work.data);
}

} // namespace

cudaError_t launch_apply_wave(const gpu *g, const operation *op) {
    return with_type(op->wave.z.type, [&](auto zero) {
        using T = decltype(zero);
        (op->adjoint ? pack_and_apply<T, true> : pack_and_apply<T, false>)(g, op);
    });
}
