/* Whole problems of a stack, one at a time to each device or lane. */
#ifndef BIGEIG_API_DEALING_H
#define BIGEIG_API_DEALING_H

#include "api/stack_run.h"

/* The first problem must have been planned for. It stops where dealing no longer pays, or a matrix
 * is at fault, and leaves the rest unsolved. */
void deal_problems(stack_run *run);

#endif
