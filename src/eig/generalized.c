/* B = L L^H                                             LAPACK's potrf
 * C = inv(L) A inv(L)^H for type 1, else L^H A L        sygst
 * X = inv(L)^H Z, or L Z for type 3                     trsm, trmm
 *
 * C has the eigenvalues of the generalized problem, and its vectors Z give that problem's X. The
 * first two steps work in place on the triangles, a block column at a time. */
#include "eig/generalized.h"

#include "eig/multiply.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

/* Block column j of a triangle, on every rank. */
static view broadcast_column(rank *r, stream s, const triangle *t, int64_t j, view buffer) {
    const view inbox =
        view_part(buffer, 0, 0, t->shape.n - j * t->shape.block, triangle_width(&t->shape, j));
    return broadcast_from(r, s, triangle_owner(&t->shape, j), triangle_column(t, j),
                          triangle_is_spilled(t, j), inbox);
}

/* This rank's block columns after j lose left * right^H. Both begin at block row j. */
static void update_trailing(rank *r, const triangle *t, int64_t j, view left, view right) {
    FOR_OWNED_BETWEEN (k, &t->shape, j + 1, triangle_blocks(&t->shape)) {
        const view column = triangle_column(t, k);
        const int64_t row = (k - j) * t->shape.block;
        gemm(r->device, 'N', 'C', -1, view_below(left, row), view_rows(right, row, column.cols), 1,
             column);
    }
}

/* Of a step whose work falls with the cube of what is left. */
static void report_column(rank *r, const triangle *t, int64_t j) {
    const double left = 1 - (double)j / (double)triangle_blocks(&t->shape);
    checkpoint(r, 1 - left * left * left);
}

int64_t factor_cholesky(rank *r, const triangle *b, const generalized_space *space) {
    for (int64_t j = 0; j < triangle_blocks(&b->shape) && !rank_failed(r); j++) {
        if (triangle_owns(&b->shape, j)) {
            const view column = triangle_column(b, j);
            submit(
                r->device,
                &(operation){OP_CHOLESKY,
                             .dense = {diagonal_block(column),
                                       .info = view_cols(space->infos,
                                                         triangle_local_index(&b->shape, j), 1)}});
            trsm(r->device, 'R', 'C', diagonal_block(column), under_diagonal(column));
        }
        const view l = broadcast_column(r, STREAM_COMPUTE, b, j, space->factor_column);
        update_trailing(r, b, j, l, l);
        report_column(r, b, j);
    }
    download(r, space->host_infos, space->infos);
    int64_t mine = 0;
    for (int64_t i = 0; i < space->infos.cols && !mine && !rank_failed(r); i++) {
        const int32_t info = ((const int32_t *)space->host_infos.data)[i];
        mine = info ? triangle_global_index(&b->shape, i) * b->shape.block + info : 0;
    }
    votes earliest = {{mine ? INT64_MAX - mine : 0}};
    return agree(r, &earliest) && earliest.most[0] ? INT64_MAX - earliest.most[0] : 0;
}

void clear_above_diagonal(rank *r, const triangle *factor) {
    FOR_OWNED (j, &factor->shape)
        fill_upper(r->device, diagonal_block(triangle_column(factor, j)), UPPER_ZERO);
}

/* Block column k from block row j down. */
static view from_block_row(const triangle *t, int64_t k, int64_t j) {
    return view_below(triangle_column(t, k), (j - k) * t->shape.block);
}

/* One step of solving with L, on this rank's block columns before j. Their blocks in row j are put
 * side by side, so that one triangular solve takes them all. */
static void substitute_earlier(rank *r, const triangle *a, int64_t j, view l, view buffer) {
    const int64_t block = a->shape.block;
    const view row = view_part(buffer, 0, 0, l.cols, triangle_owned_before(&a->shape, j) * block);
    FOR_OWNED_BETWEEN (k, &a->shape, 0, j)
        copy(r->device, view_cols(row, triangle_local_index(&a->shape, k) * block, block),
             view_rows(from_block_row(a, k, j), 0, l.cols));
    trsm(r->device, 'L', 'N', diagonal_block(l), row);
    FOR_OWNED_BETWEEN (k, &a->shape, 0, j) {
        const view solved = view_cols(row, triangle_local_index(&a->shape, k) * block, block),
                   part = from_block_row(a, k, j);
        copy(r->device, view_rows(part, 0, l.cols), solved);
        gemm(r->device, 'N', 'N', -1, under_diagonal(l), solved, 1, view_below(part, l.cols));
    }
}

/* Block column j of inv(L) A inv(L)^H, but for the solve with the rest of L, which later steps do.
 */
static void divide_column(rank *r, const triangle *a, int64_t j, view l,
                          const generalized_space *space) {
    device *d = r->device;
    const bool mine = triangle_owns(&a->shape, j);
    const view column = triangle_column(a, j);
    if (mine) {
        trsm(d, 'L', 'N', diagonal_block(l), diagonal_block(column));
        trsm(d, 'R', 'C', diagonal_block(l), column);
        /* The two solves' errors are small only together. Where L is ill conditioned the triangles
         * differ widely, and their mean is still the answer to a nearby A, but neither alone is. */
        const view mirror = view_part(space->square, 0, 0, column.cols, column.cols);
        transpose(d, mirror, diagonal_block(column));
        axpby(d, 0.5, mirror, 0.5, diagonal_block(column));
        gemm(d, 'N', 'N', -0.5, under_diagonal(l), diagonal_block(column), 1,
             under_diagonal(column));
    }
    const view half_done = broadcast_column(r, STREAM_COMPUTE, a, j, space->matrix_column);
    update_trailing(r, a, j, half_done, l);
    update_trailing(r, a, j, l, half_done);
    if (mine)
        gemm(d, 'N', 'N', -0.5, under_diagonal(l), diagonal_block(column), 1,
             under_diagonal(column));
    substitute_earlier(r, a, j, l, space->row);
}

/* Block column j becomes that of A L, and block row j that of L^H A L. */
static void multiply_column(rank *r, const triangle *a, int64_t j, view l,
                            const generalized_space *space) {
    const view product = view_part(space->matrix_column, 0, 0, l.rows, l.cols);
    multiply_triangle(r, a, j * a->shape.block, l, product, &space->product);
    sum_all(r, product, space->sum);
    if (triangle_owns(&a->shape, j))
        copy(r->device, triangle_column(a, j), product);
    FOR_OWNED_BETWEEN (k, &a->shape, 0, j + 1) {
        const view part = from_block_row(a, k, j),
                   result = view_part(space->square, 0, 0, l.cols, part.cols);
        gemm(r->device, 'C', 'N', 1, l, part, 0, result);
        copy(r->device, view_rows(part, 0, l.cols), result);
    }
}

void reduce_to_standard(rank *r, int itype, const triangle *a, const triangle *factor,
                        const generalized_space *space) {
    for (int64_t j = 0; j < triangle_blocks(&a->shape) && !rank_failed(r); j++) {
        const view l = broadcast_column(r, STREAM_COMPUTE, factor, j, space->factor_column);
        (itype == 1 ? divide_column : multiply_column)(r, a, j, l, space);
        report_column(r, a, j);
    }
}

typedef struct {
    const workspace *work;
    int itype;
    view vectors, l[2];
} back_pass;

static void fetch_factor(rank *r, void *context, int64_t piece, int slot) {
    back_pass *pass = context;
    const triangle *factor = &pass->work->factor;
    pass->l[slot] =
        broadcast_column(r, STREAM_TRANSFER, factor, triangle_blocks(&factor->shape) - 1 - piece,
                         pass->work->slab.columns[slot]);
}

/* x = L y for type 3, and inv(L)^H y for the others. */
static void apply_factor_column(rank *r, void *context, int64_t piece, int slot) {
    const back_pass *pass = context;
    const view l = pass->l[slot], z = last_rows(pass->vectors, l.rows),
               top = view_rows(z, 0, l.cols);
    if (pass->itype == 3) {
        const view old = view_part(pass->work->slab.projection, 0, 0, top.rows, top.cols);
        copy(r->device, old, top);
        zero(r->device, top);
        gemm(r->device, 'N', 'N', 1, l, old, 1, z);
    } else {
        gemm(r->device, 'C', 'N', -1, under_diagonal(l), view_below(z, l.cols), 1, top);
        trsm(r->device, 'L', 'C', diagonal_block(l), top);
    }
    const double reached = (double)piece / (double)triangle_blocks(&pass->work->factor.shape);
    checkpoint(r, reached * reached);
}

void apply_factor(rank *r, int itype, const workspace *w, view vectors) {
    back_pass pass = {.work = w, .itype = itype, .vectors = vectors};
    with_look_ahead(r, triangle_blocks(&w->factor.shape), fetch_factor, apply_factor_column, &pass);
}
