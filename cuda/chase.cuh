// What the chases of a narrow and a wide band share.
#pragma once

#include "scalar.cuh"

#include <cuda/atomic>

template <class T> struct chase_job {
    T *band, *tiles, *parking;
    const int64_t *origins;
    char *work; // starts as zeros
    sweep_shape shape;
    int first, end, first_front, end_front, batch;
    int64_t tile_entries, work_bytes; // of one band

    __host__ DEVICE chase_job for_band(int64_t index) const {
        chase_job job = *this;
        job.band += index * 2 * shape.band * band_columns(&shape);
        job.tiles += index * tile_entries;
        job.work += index * work_bytes;
        return job;
    }
};

template <class Kernel>
int resident_blocks(const gpu *g, Kernel kernel, int threads, size_t shared) {
    int each = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared);
    return max(each * g->processors, 1);
}

// Each band gets the `wanted` thread blocks, or all that the card can hold. They wait for each
// other, so the launches are cooperative, and have only as many bands as fit.
template <class T>
void chase_bands(const gpu *g, const operation *op, void (*kernel)(chase_job<T>), int threads,
                 size_t shared, int64_t wanted, int batch) {
    const view tiles = op->chase.tiles, work = op->chase.work;
    const int64_t count = bands_in(&op->shape.sweeps, op->chase.band),
                  resident = resident_blocks(g, kernel, threads, shared),
                  blocks = min64(wanted, resident);
    const chase_job<T> all = {array_of<T>(op->chase.band),
                              view_empty(tiles) ? nullptr : array_of<T>(tiles),
                              array_of<T>(op->chase.parking),
                              array_of<int64_t>(op->chase.origins),
                              work.data,
                              op->shape.sweeps,
                              int(op->first),
                              int(op->end),
                              int(op->skipped),
                              int(op->skipped + op->fronts),
                              batch,
                              tiles.rows * tiles.cols / count,
                              view_bytes(work) / count};
    if (op->skipped <= op->first)
        cudaMemsetAsync(work.data, 0, size_t(view_bytes(work)), g->stream);
    for (int64_t done = 0; done < count; done += resident / blocks) {
        chase_job<T> job = all.for_band(done);
        void *arguments[] = {&job};
        cudaLaunchCooperativeKernel(
            (const void *)kernel,
            dim3(unsigned(blocks), unsigned(min64(resident / blocks, count - done))),
            unsigned(threads), arguments, shared, g->stream);
    }
}
