/* A stack over MPI. Every process has all the problems, and gets all the results. */
#ifndef BIGEIG_API_STACK_SHARES_H
#define BIGEIG_API_STACK_SHARES_H

#include "api/stack_run.h"

typedef void stack_step(stack_run *run);

/* Each process runs `solve` on a share of the problems that are left, as if there were no others.
 * It solves none if one needs the devices of several processes, or is faster on them. */
void share_problems(stack_run *run, stack_step *solve);

#endif
