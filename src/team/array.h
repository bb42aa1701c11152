/* A caller's matrix, as a source or a sink of blocks. */
#ifndef BIGEIG_TEAM_ARRAY_H
#define BIGEIG_TEAM_ARRAY_H

#include "team/team.h"

typedef enum { INWARD, OUTWARD } direction;

/* A view on a device, and the place of its first entry in a larger matrix. */
typedef struct {
    view inner;
    int64_t row, col;
} placement;

typedef struct array array;
struct array {
    view entries; /* in this process's memory; or, if there is a function, only their shape */
    /* Between the block at (row, col) and a packed buffer on the host. Several copiers of a rank
     * call it at once, each with its own number. */
    void (*move)(const array *a, rank *r, int copier, direction way, int64_t row, int64_t col,
                 view buffer);
    /* Or else between the source or sink and a whole block on the device. */
    void (*visit)(const array *a, rank *r, direction way, placement block);
    /* Or else it gives the memory of `entries`, when a sink's number of columns is known. */
    void *(*allocate)(const array *a, rank *r, int64_t columns);
    void *context;
    const char *name;
    bool buffered;   /* one copier calls `move`, with whole columns in the rank's `callers_block` */
    bool remote;     /* other processes hold some of it */
    bool only_lower; /* it is Hermitian, and gives its lower triangle whichever the caller names */
};

static inline array array_in_memory(view entries) {
    return (array){.entries = entries};
}

#endif
