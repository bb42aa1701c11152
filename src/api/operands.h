/* The operands of bigeig_solve, as sources and sinks of blocks. */
#ifndef BIGEIG_API_OPERANDS_H
#define BIGEIG_API_OPERANDS_H

#include "api/context.h"

/* `first` gets the address of its first entry, or NULL if it is no array. */
array check_operand(bigeig_context *ctx, const char *name, const bigeig_operand *given,
                    direction way, view shape, const void **first);

/* What the ranks must agree on about an operand that has been checked. */
void add_operand_terms(terms *t, failure *f, const char *name, const bigeig_operand *given,
                       int64_t cols);

/* b.fact as a capital, or 0. */
char check_fact(failure *f, const bigeig_operand *b);

#endif
