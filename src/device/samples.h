/* How the band's rows are cut for sampled vectors, and what the samples are.
 *
 *     rows      | 2b | interior 0 | b | interior 1 | b | ... | last interior | b and the rest |
 *     samples   | the rows outside the interiors, in order | checks | one sum for each colour |
 *
 * An interior is coupled only to the b rows on either side of it. Its eigenvectors are the first
 * columns of its rows of the basis, and each has a coefficient, numbered over all interiors. Their
 * eigenvalues are the poles. Pole t, in ascending order, has colour t mod `colours`. A colour's
 * sum is that of its eigenvectors, and a check is a vector of random signs. Both are scaled to
 * a length of 1 at most. */
#ifndef BIGEIG_DEVICE_SAMPLES_H
#define BIGEIG_DEVICE_SAMPLES_H

#include "device/signs.h"

#include <math.h>

typedef struct {
    int64_t n, band;
    int64_t interiors, order; /* how many, and the rows of each */
    int64_t colours;
} sample_shape;

enum { CHECKS = 16 };

typedef struct {
    double value;
    int64_t coefficient;
} sample_pole;

/* An eigenvalue of the band. The poles from `near` on, one of each colour, are too close to it to
 * divide by. */
typedef struct {
    double value;
    int64_t near;
} sample_value;

HOST_DEVICE int64_t interior_top(const sample_shape *s, int64_t k) {
    return 2 * s->band + k * (s->order + s->band);
}

HOST_DEVICE int64_t coefficient_count(const sample_shape *s) {
    return s->interiors * s->order;
}

/* Of the basis, for each interior: its eigenvectors, then their products with its couplings. */
HOST_DEVICE int64_t basis_columns(const sample_shape *s) {
    return s->order + 2 * s->band;
}

HOST_DEVICE int64_t first_check(const sample_shape *s) {
    return s->n - coefficient_count(s);
}
HOST_DEVICE int64_t first_sum(const sample_shape *s) {
    return first_check(s) + CHECKS;
}
HOST_DEVICE int64_t sample_count(const sample_shape *s) {
    return first_sum(s) + s->colours;
}

/* The row of a sample that comes before the checks. */
HOST_DEVICE int64_t sampled_row(const sample_shape *s, int64_t sample) {
    return sample + s->order * clamp64(sample / s->band - 1, 0, s->interiors);
}

HOST_DEVICE double check_entry(const sample_shape *s, int64_t row, int64_t check) {
    return random_sign((check + 1) * s->n + row) / sqrt((double)s->n);
}

/* What the sum of a colour's eigenvectors is divided by. */
HOST_DEVICE double colour_length(const sample_shape *s) {
    return sqrt((double)ceil_div(coefficient_count(s), s->colours));
}

/* No true coefficient is larger than 1. Where a distant pole coincides with the value, the quotient
 * means nothing, and is left out. The checks then decide. */
HOST_DEVICE bool can_divide(double re, double im, double gap) {
    return fabs(re) + fabs(im) < 2 * fabs(gap);
}

#endif
