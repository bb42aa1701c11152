/* Over MPI, results that one process has and all are to get. Many small ones share a message. */
#ifndef BIGEIG_API_COPIES_H
#define BIGEIG_API_COPIES_H

#include "api/context.h"

enum { MOST_COPIES = 128 };

/* Begin with the context and zeros. All processes make the same calls, between jobs. */
typedef struct {
    bigeig_context *ctx;
    int count;
    int64_t bytes;
    view waiting[MOST_COPIES]; /* in the caller's arrays; only a shape if the entries are there */
} copies;

/* To a caller's array, from the one process that `has` the entries in its own. */
void copy_to_all(copies *c, view callers, bool has);

/* What a solve has written besides the values: so many vectors, and B's factor. It passes over an
 * operand that is no array. */
void copy_solution_to_all(copies *c, const problem *p, int64_t found, bool has);

/* A copy may wait until this. A failure is still one process's own afterwards. */
void finish_copies(copies *c);

#endif
