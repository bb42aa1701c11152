/* The entries of an array in a job's precision. */
#ifndef BIGEIG_TESTS_COMPAT_CUSOLVER_ENTRIES_H
#define BIGEIG_TESTS_COMPAT_CUSOLVER_ENTRIES_H

#include "calls.h"

#include <complex.h>

static inline double real_at(const job *j, const char *array, int64_t i) {
    return real_bytes(j) == sizeof(float) ? ((const float *)array)[i] : ((const double *)array)[i];
}

static inline double complex entry_at(const job *j, const char *array, int64_t i) {
    return entry_bytes(j) == real_bytes(j)
               ? real_at(j, array, i)
               : real_at(j, array, 2 * i) + I * real_at(j, array, 2 * i + 1);
}

static inline void set_entry(const job *j, char *array, int64_t i, double complex value) {
    if (j->precision == 's')
        ((float *)array)[i] = (float)creal(value);
    else if (j->precision == 'd')
        ((double *)array)[i] = creal(value);
    else if (j->precision == 'c')
        ((float complex *)array)[i] = (float complex)value;
    else
        ((double complex *)array)[i] = value;
}

static inline bool in_triangle(const job *j, int64_t row, int64_t col) {
    return row < j->n && (j->uplo == CUBLAS_FILL_MODE_LOWER ? row >= col : row <= col);
}

/* Uniform in (-1, 1). */
static inline double next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

#endif
