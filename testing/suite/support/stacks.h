/* Calls of bigeig_solve_stack, checked problem by problem. */
#ifndef BIGEIG_TESTS_STACKS_H
#define BIGEIG_TESTS_STACKS_H

#include "support/eigen.h"

typedef struct {
    int64_t count;
    eigenproblem *problems;
    request asked;
    bool padded, backward, shares_b; /* how the arrays lie */
    char fact;
    bigeig_context *ctx; /* in place of the rig's, unless it is NULL */

    /* Of the last call. */
    eigen_call *calls;
    int64_t *found;
} stack_call;

/* For all vectors, into an array of their own. */
stack_call random_stack(element type, int itype, int64_t n, int64_t count);

bigeig_status make_stack_call(rig r, stack_call *c);
void expect_solved(rig r, const stack_call *c, int64_t index);
void solve_stack_and_check(rig r, stack_call *c);

#endif
