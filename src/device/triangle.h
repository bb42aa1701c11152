/* The lower triangle of a Hermitian matrix, as block columns dealt cyclically to the devices.
 *
 * Block column j holds rows j * block to n, so its diagonal block is a full square. Under row n
 * come rows of zeros, which keep columns aligned and let a band be read past the matrix's end. */
#ifndef BIGEIG_DEVICE_TRIANGLE_H
#define BIGEIG_DEVICE_TRIANGLE_H

#include "device/view.h"

typedef struct {
    int64_t n, block;
    int64_t height;      /* n and the rows of zeros */
    int64_t rank, ranks; /* this device holds the block columns j with j % ranks == rank */
} triangle_shape;

HOST_DEVICE int64_t triangle_blocks(const triangle_shape *t) {
    return ceil_div(t->n, t->block);
}

HOST_DEVICE int64_t triangle_width(const triangle_shape *t, int64_t j) {
    return min64(t->block, t->n - j * t->block);
}

HOST_DEVICE int triangle_owner(const triangle_shape *t, int64_t j) {
    return (int)(j % t->ranks);
}

HOST_DEVICE bool triangle_owns(const triangle_shape *t, int64_t j) {
    return triangle_owner(t, j) == t->rank;
}

/* Block column j's place among its owner's, and the way back. */
HOST_DEVICE int64_t triangle_local_index(const triangle_shape *t, int64_t j) {
    return j / t->ranks;
}
HOST_DEVICE int64_t triangle_global_index(const triangle_shape *t, int64_t local) {
    return t->rank + local * t->ranks;
}

/* How many of the block columns before j this device holds. */
HOST_DEVICE int64_t triangle_owned_before(const triangle_shape *t, int64_t j) {
    return (j + t->ranks - 1 - t->rank) / t->ranks;
}

/* How many of the columns before `col`. */
HOST_DEVICE int64_t triangle_columns_before(const triangle_shape *t, int64_t col) {
    return triangle_owned_before(t, col / t->block) * t->block +
           (triangle_owns(t, col / t->block) ? col % t->block : 0);
}

/* The first block column from j on that this device holds; it may lie past the last. */
HOST_DEVICE int64_t triangle_next_owned(const triangle_shape *t, int64_t j) {
    return triangle_global_index(t, triangle_owned_before(t, j));
}

HOST_DEVICE int64_t triangle_owned(const triangle_shape *t) {
    return triangle_owned_before(t, triangle_blocks(t));
}

/* Loops j over the block columns from `first` to before `end` that this device holds, or over all.
 */
#define FOR_OWNED_BETWEEN(j, t, first, end)                                                        \
    for (int64_t j = triangle_next_owned(t, first); (j) < (end); (j) += (t)->ranks)
#define FOR_OWNED(j, t) FOR_OWNED_BETWEEN (j, t, 0, triangle_blocks(t))

HOST_DEVICE int64_t triangle_ld(const triangle_shape *t, int64_t j) {
    return t->height - j * t->block;
}

/* Entries stored before block column j, which this device holds. */
HOST_DEVICE int64_t triangle_offset(const triangle_shape *t, int64_t j) {
    const int64_t before = triangle_local_index(t, j);
    return t->block *
           (before * triangle_ld(t, t->rank) - before * (before - 1) / 2 * t->ranks * t->block);
}

HOST_DEVICE int64_t triangle_entries(const triangle_shape *t) {
    const int64_t owned = triangle_owned(t), last = triangle_global_index(t, owned - 1);
    return owned ? triangle_offset(t, last) + triangle_width(t, last) * triangle_ld(t, last) : 0;
}

/* The matrix from block row and column j on. */
HOST_DEVICE triangle_shape triangle_from(const triangle_shape *t, int64_t j) {
    triangle_shape rest = *t;
    rest.n -= j * t->block;
    rest.height -= j * t->block;
    rest.rank = triangle_next_owned(t, j) - j;
    return rest;
}

/* The first `spilled_blocks` block columns are in spill memory. Each storage is one column. */
typedef struct {
    triangle_shape shape;
    view storage, spilled_storage;
    int64_t spilled_blocks;
} triangle;

static inline bool triangle_is_spilled(const triangle *t, int64_t j) {
    return j < t->spilled_blocks;
}

/* Block column j from its diagonal down, with the rows of zeros. */
static inline view triangle_padded_column(const triangle *t, int64_t j) {
    const int64_t ld = triangle_ld(&t->shape, j), width = triangle_width(&t->shape, j),
                  offset = triangle_offset(&t->shape, j);
    if (!triangle_owns(&t->shape, j))
        return view_invalid(t->storage.type);
    const view entries = triangle_is_spilled(t, j)
                             ? view_rows(t->spilled_storage, offset, ld * width)
                             : view_rows(t->storage, offset - t->spilled_storage.rows, ld * width);
    return view_reshape(entries, entries.type, ld, width, ld);
}

static inline view triangle_column(const triangle *t, int64_t j) {
    return view_rows(triangle_padded_column(t, j), 0, t->shape.n - j * t->shape.block);
}

/* The square on top of a block column. */
static inline view diagonal_block(view column) {
    return view_rows(column, 0, column.cols);
}
static inline view under_diagonal(view column) {
    return view_below(column, column.cols);
}

#endif
