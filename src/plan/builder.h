/* What a phase of the layout takes its buffers from. */
#ifndef BIGEIG_PLAN_BUILDER_H
#define BIGEIG_PLAN_BUILDER_H

#include "plan/workspace.h"
#include "team/arena.h"

typedef struct {
    const plan *plan;
    int index;
    arena *device, *host, *spill;
    element type;
    int64_t n;     /* the job's order, or a multiple for several matrices at once */
    int64_t width; /* of the widest block column */
    bool vectors;
} builder;

static inline view scratch(const builder *b, int64_t rows, int64_t cols) {
    return take_matrix(b->device, BIGEIG_PURPOSE_WORKSPACE, b->type, rows, cols);
}

static inline view scratch_bytes(const builder *b, int64_t bytes) {
    return take_records(b->device, BIGEIG_PURPOSE_WORKSPACE, 1, bytes);
}

/* A buffer for what other devices send, or what is fetched if some is `spilled`. */
static inline view inbox(const builder *b, bool spilled, int64_t rows, int64_t cols) {
    return scratch(b, rows, spilled || b->plan->ranks > 1 ? cols : 0);
}

static inline view host_records(const builder *b, size_t bytes, int64_t count) {
    return take_records(b->host, BIGEIG_PURPOSE_WORKSPACE, bytes, count);
}

static inline int64_t matrices(const builder *b) {
    return b->n / b->plan->job.n;
}

/* Side by side, each by diagonals and with room for the bulges. */
static inline view take_bands(const builder *b, bigeig_purpose purpose) {
    return take_packed(b->device, purpose, b->type, 2 * b->plan->band,
                       b->n + matrices(b) * 2 * b->plan->band);
}

#endif
