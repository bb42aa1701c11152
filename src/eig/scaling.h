/* Scaling by powers of two, so that no later step overflows. */
#ifndef BIGEIG_EIG_SCALING_H
#define BIGEIG_EIG_SCALING_H

#include "eig/survey.h"

/* Scales by 2^exponent, and makes the diagonal blocks Hermitian. */
void scale_triangle(rank *r, const triangle *t, int exponent);

/* Scales to a largest entry near 1, and returns the exponent that undoes it. The survey's trace and
 * squares become those of the scaled matrix. */
int normalize(rank *r, const triangle *t, const load_space *space, survey *found);

/* As normalize, but after it, and to a Frobenius norm just under 1. */
int bound_norm(rank *r, const triangle *t, survey *found);

/* As normalize, for A and B, or A and L. The second exponent is L's in both cases. */
typedef struct {
    int a, factor;
} pencil_exponents;

pencil_exponents normalize_pencil(rank *r, const workspace *w, survey a, survey b, bool factored);

#endif
