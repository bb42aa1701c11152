/* Barycentric interpolation over a chunk of poles. Places are measured from the chunk's first pole,
 * so that a tight cluster far from zero keeps its digits. */
#ifndef BIGEIG_DEVICE_CHEBYSHEV_H
#define BIGEIG_DEVICE_CHEBYSHEV_H

#include "device/merges.h"
#include <math.h>

HOST_DEVICE double chebyshev_angle(int node) {
    return (node + 0.5) * (3.14159265358979323846 / CHEBYSHEV_NODES);
}

/* The node's place in a chunk of width 1. */
HOST_DEVICE double chebyshev_node(int node) {
    return (1 + cos(chebyshev_angle(node))) / 2;
}

HOST_DEVICE double chebyshev_weight(int node) {
    return (node % 2 ? -1 : 1) * sin(chebyshev_angle(node));
}

/* A node's coefficient in the value at `place` is its weight over this, before the coefficients are
 * scaled to sum to 1. */
HOST_DEVICE double chebyshev_gap(double place, double node) {
    return place == node ? 0x1p-200 : place - node;
}

#endif
