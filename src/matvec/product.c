/* y = alpha op(A) x + beta y. Each rank multiplies by its part of A and finishes its part of y.
 * A lone rank uses the caller's vectors where they are, if it can. Otherwise they pass through
 * buffers, a batch at a time. */
#include "matvec/product.h"

#include "device/tuning.h"
#include "matvec/batches.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

#include <limits.h>

/* One rank's share of a product. */
typedef struct {
    const product *p;
    const resident_part *part;
    span mine; /* rows of y */
    view x, y; /* the caller's, if the device can use them where they are; or else empty */
    batching batch;
} share;

static bool equals(number x, double real) {
    return x.re == real && x.im == 0;
}

/* The transpose of a Hermitian matrix is its conjugate: A^T x = conj(A conj(x)). */
static bool conjugated(const product *p) {
    return p->matrix->shape.shape != 'G' && p->trans == 'T' && is_complex(p->matrix->shape.type);
}

static view as_stored(const vector_set *v, element type) {
    return v->by_rows ? view_of(v->data, type, v->count, v->length, v->ld)
                      : view_of(v->data, type, v->length, v->count, v->ld);
}

/* Some entries of some vectors. */
static view part_of_vectors(view v, bool by_rows, span rows, span batch) {
    return by_rows ? view_part(v, batch.first, rows.first, batch.count, rows.count)
                   : view_part(v, rows.first, batch.first, rows.count, batch.count);
}

/* A kernel needs a complex number aligned as a whole, which C does not promise. */
static view held_vectors(const rank *r, const vector_set *v, element type) {
    device *d = r->device;
    const bool held = r->count == 1 && !rank_failed(r) && v->stride == 1 && v->ld <= INT_MAX &&
                      (uintptr_t)v->data % (uintptr_t)element_bytes(type) == 0 &&
                      d->backend->holds && d->backend->holds(d, v->data);
    return held ? as_stored(v, type) : (view){0};
}

/* Whether the route's own operations can take these vectors of the caller's. */
static bool is_usable(const product *p, view held) {
    return !view_empty(held) && !conjugated(p) && columns_per_vector(p) == 1;
}

static bool reads_in_place(const share *s, product_route route) {
    const bool aligned =
        (uintptr_t)s->x.data % 16 == 0 && s->x.ld * element_bytes(s->x.type) % 16 == 0;
    return is_usable(s->p, s->x) &&
           (route == BY_GEMM || (!s->p->x.by_rows && (route == BY_THIN_KERNEL || aligned)));
}

static bool writes_in_place(const share *s, product_route route) {
    const product *p = s->p;
    return is_usable(p, s->y) && (route == BY_GEMM || (equals(p->alpha, 1) &&
                                                       (equals(p->beta, 0) || equals(p->beta, 1))));
}

static view in_buffer(view buffer, element type, int64_t rows, int64_t cols) {
    return view_reshape(buffer, type, rows, cols, min64(round_up(rows, 32), buffer.ld));
}

/* Complex columns hold the two parts of each entry side by side. A real matrix needs the columns of
 * real parts, and then those of imaginary parts. Each form is the transpose of the other. */
static view as_pairs(view v) {
    const int64_t entries = v.ld * v.cols;
    return is_complex(v.type) ? view_of(v.data, real_element(v.type), 2, entries, 2)
                              : view_of(v.data, v.type, entries / 2, 2, entries / 2);
}

/* Some rows of a batch of the caller's vectors, and the buffer for them. A strided vector is a row
 * with the stride as its leading dimension; a negative stride leaves it reversed in the buffer. */
static view_pair vector_pair(const vector_set *v, span rows, span batch, view buffer) {
    if (v->stride == 1)
        return (view_pair){buffer,
                           part_of_vectors(as_stored(v, buffer.type), v->by_rows, rows, batch)};
    const view all =
        view_of(v->data, buffer.type, 1, v->length, v->stride > 0 ? v->stride : -v->stride);
    return (view_pair){view_reshape(buffer, buffer.type, 1, rows.count, 1),
                       view_cols(all,
                                 v->stride > 0 ? rows.first : v->length - rows.first - rows.count,
                                 rows.count)};
}

/* Copies some rows of a batch to x, by way of `spare`. */
static void gather_x(rank *r, const share *s, span rows, span batch, view x) {
    const product *p = s->p;
    const bool held = !view_empty(s->x), by_rows = p->x.by_rows,
               as_it_is = !held && p->x.stride > 0 && !conjugated(p) && !by_rows;
    const view spare = in_buffer(s->batch.buffers.spare, p->type, rows.count, batch.count),
               source = held       ? part_of_vectors(s->x, by_rows, rows, batch)
                        : as_it_is ? x
                        : by_rows  ? view_reshape(spare, p->type, x.cols, x.rows, x.cols)
                                   : spare;
    if (!held) {
        const view_pair piece = vector_pair(&p->x, rows, batch, source);
        upload(r, piece.inner, piece.outer);
    }
    if (by_rows) {
        transpose(r->device, x, source); /* which conjugates */
        if (is_complex(p->type) && !conjugated(p))
            submit(r->device,
                   &(operation){OP_AXPBY, .move = {x, x}, .alpha = {1, 0}, .conjugate = true});
    } else if (held && !conjugated(p)) {
        copy(r->device, x, source);
    } else if (!as_it_is) {
        submit(r->device, &(operation){OP_AXPBY, .move = {x, source}, .alpha = {1, 0},
                                       .conjugate = conjugated(p), .reverse = p->x.stride < 0});
    }
}

/* Vectors of the matrix's type. It may use all three buffers, and leaves `out` and `spare` free. */
static view fetch_x(rank *r, const share *s, span rows, span batch) {
    const product *p = s->p;
    const vector_buffers *b = &s->batch.buffers;
    if (reads_in_place(s, s->batch.route))
        return part_of_vectors(s->x, p->x.by_rows, rows, batch);
    const bool split = columns_per_vector(p) == 2;
    const view x = in_buffer(split ? b->out : b->in, p->type, rows.count, batch.count);
    gather_x(r, s, rows, batch, x);
    if (!split)
        return x;
    const view parts = in_buffer(b->in, b->in.type, rows.count, 2 * batch.count);
    transpose(r->device, as_pairs(parts), as_pairs(x));
    return parts;
}

/* y = alpha op(a) x + beta y, with the rows of x from `first` on. */
static void submit_gemm(device *d, const share *s, char trans, number alpha, view a, view x,
                        int64_t first, number beta, view y) {
    const bool by_rows = s->p->x.by_rows && reads_in_place(s, BY_GEMM);
    const span rows = {first, trans == 'N' ? a.cols : a.rows};
    if (!view_empty(a))
        submit(d,
               &(operation){
                   OP_GEMM,
                   .product = {y, a, .b = part_of_vectors(x, by_rows, rows, (span){0, y.cols})},
                   .alpha = alpha, .beta = beta, .trans_a = trans, .trans_b = by_rows ? 'T' : 'N'});
}

/* Each block column multiplies as it is, and then as the block row that mirrors it. Only the first
 * reaches all of y, so beta must be 0 on a rank that lacks it. */
static void multiply_block_columns(device *d, const share *s, number alpha, view x, number beta,
                                   view y) {
    const triangle *a = &s->part->triangle;
    const number one = {1, 0};
    if (!triangle_owns(&a->shape, 0))
        zero(d, y);
    FOR_OWNED (j, &a->shape) {
        const view column = triangle_column(a, j);
        const int64_t top = j * a->shape.block;
        submit_gemm(d, s, 'N', alpha, column, x, top, j ? one : beta, view_below(y, top));
        submit_gemm(d, s, 'C', alpha, under_diagonal(column), x, top + column.cols, one,
                    view_rows(y, top, column.cols));
    }
}

/* y = alpha op(A) x + beta y, with this rank's part of A. */
static void multiply_part(device *d, const share *s, number alpha, view x, number beta, view y) {
    const resident_part *part = s->part;
    if (s->batch.route != BY_GEMM)
        submit(d,
               &(operation){OP_HERMITIAN_PRODUCT,
                            .hermitian = {y, part->triangle.storage, x,
                                          x.cols > THIN_COLUMNS ? s->batch.wide_work : part->work},
                            .shape.triangle = part->triangle.shape, .beta = beta});
    else if (s->p->matrix->shape.shape != 'G')
        multiply_block_columns(d, s, alpha, x, beta, y);
    else if (view_empty(part->panel))
        zero(d, y);
    else
        submit_gemm(d, s, s->p->trans, alpha, part->panel, x, 0, beta, y);
}

/* This rank's rows of op(A) x. It leaves `spare` free. */
static view multiply_in_buffers(rank *r, const share *s, span batch) {
    const product *p = s->p;
    const resident_shape *shape = &p->matrix->shape;
    const vector_buffers *b = &s->batch.buffers;
    const bool general = shape->shape == 'G',
               own_rows_only = general && cut_by_rows(shape) == (p->trans == 'N');
    const view x = fetch_x(r, s,
                           general && !own_rows_only ? part_of(p->x.length, r->count, r->index)
                                                     : (span){0, p->x.length},
                           batch);
    const view out = in_buffer(b->out, shape->type, own_rows_only ? s->mine.count : p->y.length,
                               batch.count * columns_per_vector(p));
    multiply_part(r->device, s, (number){1, 0}, x, (number){0, 0}, out);
    /* The slices of a sum are parts of its rows, unless it is wider than tall. */
    if (!own_rows_only)
        (out.rows >= out.cols ? sum_slices : sum_all)(r, out, b->sum);
    view result = out;
    if (columns_per_vector(p) == 2) {
        result = in_buffer(b->in, p->type, out.rows, batch.count);
        transpose(r->device, as_pairs(result), as_pairs(out));
    }
    return own_rows_only ? result : view_rows(result, s->mine.first, s->mine.count);
}

static void begin_writing(const rank *r, const product *p) {
    if (!rank_failed(r))
        *p->wrote_output = true;
}

static void multiply_batch(rank *r, const share *s, span batch) {
    const product *p = s->p;
    const bool held = !view_empty(s->y);
    const view y = held ? view_cols(s->y, batch.first, batch.count)
                        : in_buffer(s->batch.buffers.spare, p->type, s->mine.count, batch.count);
    if (!equals(p->alpha, 0) && writes_in_place(s, s->batch.route)) {
        const view x = fetch_x(r, s, (span){0, p->x.length}, batch);
        begin_writing(r, p);
        multiply_part(r->device, s, p->alpha, x, p->beta, y);
        return;
    }
    const view result = equals(p->alpha, 0) ? y : multiply_in_buffers(r, s, batch);
    const view_pair piece = vector_pair(&p->y, s->mine, batch, y);
    if (!held && !equals(p->beta, 0))
        upload(r, piece.inner, piece.outer);
    begin_writing(r, p);
    submit(r->device,
           &(operation){OP_AXPBY, .move = {y, result}, .alpha = p->alpha, .beta = p->beta,
                        .conjugate = conjugated(p), .reverse = p->y.stride < 0});
    if (!held)
        download(r, piece.outer, piece.inner);
}

void multiply_resident(rank *r, void *argument) {
    const product *p = argument;
    device *d = r->device;
    begin_stage(r, BIGEIG_STAGE_PRODUCT);
    share s = {p, &p->matrix->parts[d->index], part_of(p->y.length, r->count, r->index),
               equals(p->alpha, 0) ? (view){0} : held_vectors(r, &p->x, p->type),
               .y = held_vectors(r, &p->y, p->type)};
    if (s.x.data || s.y.data) /* one wait serves both, since they are on one card */
        d->backend->adopt(d, s.x.data ? s.x.data : s.y.data);
    const product_route fastest = route_for(r, p, p->y.count * columns_per_vector(p));
    s.batch = choose_batching(r, p, reads_in_place(&s, fastest) && writes_in_place(&s, fastest));
    const int64_t width = s.batch.columns / columns_per_vector(p);
    for (int64_t first = 0; first < p->y.count && !rank_failed(r); first += width)
        multiply_batch(r, &s, (span){first, min64(width, p->y.count - first)});
    end_stages(r);
}
