/* OP_HERMITIAN_PRODUCT as plain products: two for each block column. */
#ifndef BIGEIG_DEVICE_HERMITIAN_H
#define BIGEIG_DEVICE_HERMITIAN_H

#include "device/operation.h"

/* y += op(a) x, where y may be empty. */
typedef struct {
    char trans;
    view a, x, y;
} plain_product;

/* Block column j as it is, or as the block row that mirrors it. */
static inline plain_product part_of_hermitian(const operation *op, int64_t j, bool mirrored) {
    const triangle a = {op->shape.triangle, .storage = op->hermitian.storage};
    const view x = op->hermitian.x, y = op->hermitian.y, whole = triangle_column(&a, j);
    const int64_t skip = clamp64(op->first - j * a.shape.block, 0, whole.cols),
                  top = j * a.shape.block + skip - op->first;
    if (op->trans_a) {
        const view part = view_cols(whole, skip, whole.cols - skip);
        return mirrored != (op->trans_a == 'C') ? (plain_product){0}
               : mirrored ? (plain_product){'C', part, last_rows(x, part.rows),
                                            view_rows(y, top, part.cols)}
                          : (plain_product){'N', part, view_rows(x, top, part.cols),
                                            last_rows(y, part.rows)};
    }
    const view column = view_part(whole, skip, skip, whole.rows - skip, whole.cols - skip);
    const int64_t from = max64(op->skipped - top, 0),
                  count = min64(op->skipped + y.rows - top, mirrored ? column.cols : column.rows) -
                          from;
    if (count <= 0)
        return (plain_product){0};
    const view part = view_rows(y, top + from - op->skipped, count);
    return mirrored ? (plain_product){'C', view_cols(under_diagonal(column), from, count),
                                      view_below(x, top + column.cols), part}
                    : (plain_product){'N', view_rows(column, from, count),
                                      view_rows(x, top, column.cols), part};
}

#define FOR_HERMITIAN_PARTS(j, op)                                                                 \
    FOR_OWNED_BETWEEN (j, &(op)->shape.triangle, (op)->first / (op)->shape.triangle.block,         \
                       triangle_blocks(&(op)->shape.triangle))

#endif
