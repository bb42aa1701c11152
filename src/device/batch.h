/* A batch is some matrices of a stack, side by side on one device. This is the part of their
 * preparation and their check that is the same on the host and on a GPU. */
#ifndef BIGEIG_DEVICE_BATCH_H
#define BIGEIG_DEVICE_BATCH_H

#include "device/probe_limits.h"

/* What the preparation notes for the check. */
typedef struct {
    moments matrix;   /* after scaling */
    int32_t exponent; /* that undoes the scaling */
    int32_t declined; /* it is graded or not finite, and has been replaced by zeros */
} batch_summary;

/* A row's size is its diagonal entry in a definite matrix. In any D M D with a diagonal D, it is
 * near that row's D^2. `coupling` is the largest of its other entries. */
HOST_DEVICE bool is_graded_row(double diagonal, double coupling, double largest) {
    const double size = fmax(fabs(diagonal), coupling / largest * coupling);
    return (diagonal != 0 || coupling > 0) && size < 0x1p-13 * largest;
}

/* A batch does not scale its pencils. So the square of the largest entry of A, and of each pivot of
 * B, must lie between this and its inverse. */
HOST_DEVICE double moderate_squares(element type) {
    return is_single(type) ? 0x1p60 : 0x1p600;
}

HOST_DEVICE bool suits_factor(double re, double im, bool on_diagonal, element type) {
    const double pivot = re * re + im * im, most = moderate_squares(type);
    return pivot * pivot <= most &&
           (!on_diagonal || (re > 0 && im == 0 && pivot * pivot >= 1 / most));
}

HOST_DEVICE double batch_value(const void *values, element type, int64_t i) {
    return is_single(type) ? (double)((const float *)values)[i] : ((const double *)values)[i];
}

/* Of ascending values. */
HOST_DEVICE double largest_value(const void *values, element type, int64_t n) {
    return fmax(fmax(fabs(batch_value(values, type, 0)), fabs(batch_value(values, type, n - 1))),
                DBL_MIN);
}

/* Puts one matrix's eigenvalues in order and undoes the scaling. False if they are wrong, or too
 * large for the precision. */
HOST_DEVICE bool finish_values(void *values, element type, int64_t n, batch_summary s) {
    const double slack = order_limit(type, largest_value(values, type, n)),
                 most = is_single(type) ? (double)FLT_MAX : DBL_MAX;
    moments found = {0, 0};
    double highest = batch_value(values, type, 0);
    bool good = !s.declined;
    for (int64_t i = 0; i < n; i++) {
        const double value = batch_value(values, type, i);
        highest = fmax(highest, value);
        const double unscaled = ldexp(highest, s.exponent);
        good = good && highest - value <= slack && fabs(unscaled) <= most;
        found.sum += value;
        found.squares += value * value;
        if (is_single(type))
            ((float *)values)[i] = (float)unscaled;
        else
            ((double *)values)[i] = unscaled;
    }
    return good && moments_apart(found, s.matrix, fabs(s.matrix.sum)) <=
                       probe_limit(type, n) * sqrt(s.matrix.squares);
}

#endif
