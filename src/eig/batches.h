/* Small matrices of a stack, many at a time. */
#ifndef BIGEIG_EIG_BATCHES_H
#define BIGEIG_EIG_BATCHES_H

#include "eig/stack.h"

/* How many of so many devices should solve the stack in batches. 0 if it does not suit them. */
int ranks_for_batches(const stack *s, preferences prefs, const backend *kind, int devices);

typedef struct {
    const stack *stack;
    int64_t cap; /* the device_memory setting */
    outcome *outcome;
    bigeig_plan *report; /* gets the sizes and the memory of the batches */
} batches_call;

/* The team job; its argument is a batches_call. No B that is to get its factor may be shared. It
 * leaves UNSOLVED, with its arrays untouched, each matrix that needs more care or whose solution
 * fails the check; or all, if no batch fits. */
void solve_batches(rank *r, void *argument);

#endif
