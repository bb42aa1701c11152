/* A = 2^e A', with the largest entry of A' near 1. LAPACK's drivers scale too (lascl), but only a
 * matrix near overflow or underflow. */
#include "eig/scaling.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

void scale_triangle(rank *r, const triangle *t, int exponent) {
    FOR_OWNED (j, &t->shape) {
        const view column = triangle_column(t, j);
        fill_upper(r->device, diagonal_block(column), UPPER_MIRROR);
        scale(r->device, column, exponent);
    }
}

static int exponent_of(double x) {
    int exponent = 0;
    frexp(x, &exponent);
    return exponent;
}

/* By a power of 2^step, and `spare` bits short of 1 on the way down. */
static int scale_toward_one(rank *r, const triangle *t, survey found, int spare, int step) {
    int exponent = exponent_of(found.largest);
    exponent -= (int)clamp64(exponent, 0, spare);
    exponent -= exponent % step;
    scale_triangle(r, t, -exponent);
    return exponent;
}

static void scale_sums(survey *found, int exponent) {
    found->trace = ldexp(found->trace, exponent);
    found->squares = ldexp(found->squares, 2 * exponent);
}

int normalize(rank *r, const triangle *t, const load_space *space, survey *found) {
    const int exponent = scale_toward_one(r, t, *found, 0, 1);
    scale_sums(found, -exponent);
    if (abs(exponent) > DBL_MAX_EXP / 4) /* the squares may have left the range of a double */
        *found = survey_triangle(r, t, space);
    return exponent;
}

int bound_norm(rank *r, const triangle *t, survey *found) {
    const int exponent = exponent_of(sqrt(found->squares));
    scale_triangle(r, t, -exponent);
    scale_sums(found, -exponent);
    return exponent;
}

/* Where B is tiny, tiny entries of A count in full. So a B that spans nearly the whole range of
 * exponents limits how far either may be scaled down. */
pencil_exponents normalize_pencil(rank *r, const workspace *w, survey a, survey b, bool factored) {
    const bool single = is_single(w->matrix.storage.type);
    const int room = single ? -FLT_MIN_EXP - FLT_MANT_DIG : -DBL_MIN_EXP - DBL_MANT_DIG;
    const int span = (factored ? 2 : 1) * (exponent_of(b.largest) - exponent_of(b.least_diagonal));
    const int spare = span > room ? span - room : 0;
    const int of_a = scale_toward_one(r, &w->matrix, a, spare, 1);
    return (pencil_exponents){of_a, factored ? scale_toward_one(r, &w->factor, b, spare / 2, 1)
                                             : scale_toward_one(r, &w->factor, b, spare, 2) / 2};
}
