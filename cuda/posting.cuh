// Numbers passed between the thread blocks of one cooperative launch.
//
// Every place is written once. Until then all its bits are set, so a reader needs no barrier: it
// waits for the number itself.
#pragma once

#include "scalar.cuh"

inline void mark_unwritten(const gpu *g, void *places, size_t bytes) {
    cudaMemsetAsync(places, 0xff, bytes, g->stream);
}

DEVICE bool is_unwritten(double x) {
    return __double_as_longlong(x) == -1;
}

template <class W> DEVICE bool has_arrived(W x) {
    return !is_unwritten(re(x)) && !is_unwritten(im(x));
}

template <class W> DEVICE void post(W *place, W x) {
    volatile double *parts = reinterpret_cast<double *>(place);
    parts[0] = is_unwritten(re(x)) ? nan("") : re(x);
    if (parts_of<W> == 2)
        parts[1] = is_unwritten(im(x)) ? nan("") : im(x);
}

template <class W> DEVICE W peek(const W *place) {
    const volatile double *parts = reinterpret_cast<const double *>(place);
    return make<W>(parts[0], parts_of<W> == 2 ? parts[1] : 0);
}
