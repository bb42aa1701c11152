/* How good a trial's result is. Errors are relative, and in units of n epsilon. */
#ifndef BIGEIG_TESTS_COMPAT_CUSOLVER_ERRORS_H
#define BIGEIG_TESTS_COMPAT_CUSOLVER_ERRORS_H

#include "trial.h"

#define TOLERANCE 2.0

/* The worse of the residual and the loss of orthogonality, for one matrix of the stack. */
double error_of_vectors(const job *j, const result *r, int matrix);

/* Between two results, in the eigenvalues and in B's factor. */
double difference(const job *j, const result *r, const result *other, int matrix);

/* Whether the gaps between the columns are as they were, and B's other triangle too. */
bool spares_the_rest(const job *j, const result *r);

/* Whether the eigenvalues are as many as the range has indices, or lie in its interval. */
bool fills_range(const job *j, const result *r);

bool values_are_nan(const job *j, const result *r, int matrix);

#endif
