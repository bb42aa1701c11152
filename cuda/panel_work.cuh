// What the two ways to factor a panel share.
#pragma once

#include "scalar.cuh"

// A thread block that holds some rows of a panel gives each warp EACH of their columns.
constexpr int WIDTH = GPU_BAND, THREADS = 512, WARPS = THREADS / 32, EACH = WIDTH / WARPS;

template <class W> struct panel_work {
    W *entries;
    DEVICE static panel_work_layout at() {
        return lay_out_panel_work(WIDTH, gridDim.x);
    }
    DEVICE W &gram(int i, int j) const { // v_i^H v_j for i < j
        return entries[at().gram + i * WIDTH + j];
    }
    DEVICE W &tau(int j) const {
        return entries[at().tau + j];
    }
    DEVICE int &factored() const {
        return *reinterpret_cast<int *>(entries + at().factored);
    }
    DEVICE W *totals(int j) const {
        return entries + at().totals + j * 2 * WIDTH;
    }
    DEVICE W *partials(int j, int col) const {
        return entries + at().partials + (j * WIDTH + col) * gridDim.x;
    }
};
