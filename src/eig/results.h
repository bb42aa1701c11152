/* Choosing the eigenvalues that were asked for, and writing the caller's arrays. */
#ifndef BIGEIG_EIG_RESULTS_H
#define BIGEIG_EIG_RESULTS_H

#include "eig/problem.h"
#include "eig/scaling.h"
#include "plan/workspace.h"
#include "team/staging.h"

selection select_values(rank *r, const problem *p, const workspace *w, value_scale scale);

/* The sink itself, or the array that it allocates for so many columns. */
array open_sink(rank *r, const array *sink, int64_t columns, outcome *result);

/* To the caller's columns from `first` on. Returns what is left to deliver. */
delivery store_vectors(rank *r, const array *sink, view vectors, int64_t first, outcome *result);
void store_values(rank *r, const problem *p, const workspace *w, selection chosen, outcome *result);

/* Over MPI: to every process that has a worker, for its sink. */
void store_own_values(rank *r, const problem *p, const workspace *w, value_scale scale,
                      outcome *result);

/* The caller's L is 2^exponent times the devices'. */
void store_factor(rank *r, const problem *p, const workspace *w, int exponent, outcome *result);

#endif
