/* What the eigensolver is asked, and what it reports. */
#ifndef BIGEIG_EIG_PROBLEM_H
#define BIGEIG_EIG_PROBLEM_H

#include "plan/plan.h"
#include "team/array.h"

#include <stdatomic.h>

/* Checked arguments. */
typedef struct {
    job job;
    bool upper;
    bool factored; /* b already holds the Cholesky factor */
    bool keeps_b;  /* b is only read */
    array a, b, vectors;
    view values;
    view own_values; /* over MPI: this process's w, while `values` is a buffer */
    char range;
    double vl, vu;
    int64_t il, iu;
} problem;

static inline bool is_in_place(const problem *p) {
    return p->job.columns && p->a.entries.data && p->vectors.entries.data == p->a.entries.data;
}

static inline bool writes_b(const problem *p) {
    return p->job.itype && !p->factored && !p->keeps_b;
}

/* Eigenvalues by their place among all, or among those wanted. */
typedef struct {
    int64_t first, count;
} selection;

/* The wanted eigenvectors that the ranks finish together in a round, `width` each, and this rank's.
 */
typedef struct {
    selection round, own;
    int64_t width;
} slab_place;

/* Written by rank 0, but for the atomic fields. */
typedef struct {
    int64_t found, minor;
    bool ended_in_library; /* in the direct method's one call, or its probe */
    atomic_bool wrote_output;
    atomic_llong rebuilt; /* eigenvectors */
    void *vectors;        /* the caller's array for those, if it was allocated during the solve */
} outcome;

#endif
