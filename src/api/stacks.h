/* bigeig_solve_stack, once the first problem's arguments have been checked. */
#ifndef BIGEIG_API_STACKS_H
#define BIGEIG_API_STACKS_H

#include "api/context.h"
#include "eig/stack.h"

stack check_stack(failure *f, terms *t, const problem *first, const bigeig_stack *given,
                  int64_t *found);
void solve_stack(bigeig_context *ctx, const stack *s);

#endif
