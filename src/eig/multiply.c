/* y = A x for a Hermitian A: BLAS's hemm. The block columns on the device are a smaller triangle. A
 * spilled one would cross the link twice if it were read in place. So each is fetched, with
 * look-ahead, and multiplied as a triangle of which it is the only part. */
#include "eig/multiply.h"

#include "device/hermitian.h"
#include "team/collectives.h"

typedef struct {
    const triangle *a;
    int64_t first;
    view x, y;
    int64_t skipped; /* rows of the result before y's */
    const product_space *space;
    bool bounded;
    char trans;
} product;

/* `part` describes the matrix from block row and column j on. */
static void add_part(device *d, const product *p, int64_t j, triangle_shape part, view storage) {
    const int64_t ahead = j * part.block - p->first, above = max64(ahead, 0);
    const operation op = {
        OP_HERMITIAN_PRODUCT,
        .hermitian = {view_below(p->y, above), storage, view_below(p->x, above), p->space->work},
        .shape.triangle = part,
        .first = max64(-ahead, 0),
        .skipped = p->skipped,
        .beta = {1, 0},
        .trans_a = p->trans,
        .bounded = p->bounded};
    if (!p->space->by_gemm) {
        submit(d, &op);
        return;
    }
    FOR_HERMITIAN_PARTS (k, &op)
        for (int mirrored = 0; mirrored < 2; mirrored++) {
            const plain_product plain = part_of_hermitian(&op, k, mirrored);
            gemm(d, plain.trans, 'N', 1, plain.a, plain.x, 1, plain.y);
        }
}

static int64_t column_of(const product *p, int64_t piece) {
    const triangle_shape *shape = &p->a->shape;
    return triangle_next_owned(shape, p->first / shape->block) + piece * shape->ranks;
}

static void fetch_column(rank *r, void *context, int64_t piece, int slot) {
    const product *p = context;
    const view column = triangle_padded_column(p->a, column_of(p, piece));
    copy_on(r->device, STREAM_TRANSFER, packed_like(p->space->slots[slot], column), column);
}

static void add_column(rank *r, void *context, int64_t piece, int slot) {
    const product *p = context;
    const int64_t j = column_of(p, piece);
    triangle_shape alone = triangle_from(&p->a->shape, j);
    alone.ranks = triangle_blocks(&alone);
    add_part(r->device, p, j, alone, p->space->slots[slot]);
}

void add_triangle_product(rank *r, bool bounded, const triangle *a, int64_t first, view x,
                          int64_t skipped, view y, const product_space *space) {
    product p = {a, first, x, y, skipped, space, bounded, 0};
    const triangle_shape *shape = &a->shape;
    if (a->spilled_blocks < triangle_blocks(shape))
        add_part(r->device, &p, a->spilled_blocks, triangle_from(shape, a->spilled_blocks),
                 a->storage);
    const int64_t count = triangle_owned_before(shape, a->spilled_blocks) -
                          triangle_owned_before(shape, first / shape->block);
    if (count > 0)
        with_look_ahead(r, count, fetch_column, add_column, &p);
}

void add_both_products(rank *r, const triangle *a, int64_t first, operands by_rows,
                       operands by_columns, const product_space *space) {
    const int64_t n = a->shape.n, rows = n - first / a->shape.block * a->shape.block;
    if (first >= n)
        return;
    const product plain = {a,
                           first,
                           view_rows(by_columns.x, 0, n - first),
                           last_rows(by_rows.y, rows),
                           0,
                           space,
                           r->bounded,
                           'N'},
                  adjoint = {a,
                             first,
                             last_rows(by_rows.x, rows),
                             view_rows(by_columns.y, 0, n - first),
                             0,
                             space,
                             r->bounded,
                             'C'};
    add_part(r->device, &plain, 0, a->shape, a->storage);
    add_part(r->device, &adjoint, 0, a->shape, a->storage);
}

void multiply_triangle(rank *r, const triangle *a, int64_t first, view x, view y,
                       const product_space *space) {
    if (!a->spilled_blocks && !space->by_gemm) {
        hermitian_product(r->device, a, first, x, y, space->work);
        return;
    }
    zero(r->device, y);
    add_triangle_product(r, false, a, first, x, 0, y, space);
}
