/* How much matrices in host memory differ from Hermitian ones. */
#ifndef BIGEIG_PYTHON_ASYMMETRY_H
#define BIGEIG_PYTHON_ASYMMETRY_H

#include "device/view.h"

/* The largest real or imaginary parts in one row, in magnitude. A NaN counts as infinite. */
typedef struct {
    double gap;          /* of A - A^H */
    double off_diagonal; /* of the Hermitian matrix that the used triangle stands for */
    double diagonal;     /* of the diagonal's real part */
} asymmetry;

/* One or more matrices of one type and order. Both functions run on the caller's thread. */
typedef struct {
    int64_t count;
    view (*member)(void *user, int64_t index);
    bool (*interrupted)(void *user); /* It is called often. True ends the pass. */
    void *user;
} host_stack;

/* Fills `found` for each row of each matrix. Reads each entry once, on as many of the caller's
 * cores as a matrix has work for. False if there is no memory for a tile and a matrix's rows on
 * each. */
bool measure_asymmetry(const host_stack *s, bool upper, asymmetry *found);

/* A tile stays in a core's own cache while it is read across its rows. Its columns are a cache line
 * longer than they need be, or a row would lie in a few of the cache's sets. */
enum { TILE = 128, CACHE_LINE = 64 };

/* Raises `found` to what the triangle holds in up to TILE columns, from `first` on. */
typedef void strip_kernel(view a, bool upper, int64_t first, void *tile, asymmetry *found);
strip_kernel measure_strip_s, measure_strip_d, measure_strip_c, measure_strip_z;

/* Unlike fmax, it is one vector instruction. */
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

static inline void raise_asymmetry(asymmetry *row, asymmetry to) {
    row->gap = LARGER(row->gap, to.gap);
    row->off_diagonal = LARGER(row->off_diagonal, to.off_diagonal);
    row->diagonal = LARGER(row->diagonal, to.diagonal);
}

#endif
