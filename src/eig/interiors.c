/* B_II = W diag(poles) W^H and G = W^H B_IS, for each interior I and the 2b rows S beside it.
 *
 * An interior is a band matrix too, so it takes the same steps as the whole: chase, tree, and both
 * on the way back. Each rank solves a range of the interiors alone. One is too small to keep a card
 * busy, so several go through the chase and the tree together. */
#include "eig/interiors.h"

#include "eig/chase.h"
#include "eig/deflate.h"
#include "eig/tree.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

static view basis_of(const sample_space *s, int64_t first, int64_t count) {
    return view_rows(s->basis, first * s->shape.order, count * s->shape.order);
}

view interior_vectors(const sample_space *s, int64_t k) {
    return view_cols(basis_of(s, k, 1), 0, s->shape.order);
}

view interior_couplings(const sample_space *s, int64_t k) {
    return view_cols(basis_of(s, k, 1), s->shape.order, 2 * s->shape.band);
}

/* The b by b block between the rows from `row` on and the columns before them. A band by diagonals
 * is a dense matrix with a leading dimension one smaller. */
static view coupling_at(view band, int64_t row) {
    const int64_t b = band.rows / 2;
    return view_of(view_at(band, b, row - b), band.type, b, b, band.ld - 1);
}

static view poles_of(const sample_space *s, int64_t first, int64_t count) {
    return view_cols(s->interior.values, first * s->shape.order, count * s->shape.order);
}

static void cut_out(device *d, const workspace *w, int64_t k, view band) {
    const sample_shape *shape = &w->samples.shape;
    zero(d, view_cols(band, shape->order, band.cols - shape->order));
    copy(d, view_cols(band, 0, shape->order),
         view_cols(w->band, interior_top(shape, k), shape->order));
    zero(d, coupling_at(band, shape->order));
}

static void couple(device *d, const workspace *w, int64_t k) {
    const sample_space *s = &w->samples;
    const int64_t b = s->shape.band, order = s->shape.order, top = interior_top(&s->shape, k);
    const view vectors = interior_vectors(s, k), g = interior_couplings(s, k);
    gemm(d, 'C', 'N', 1, view_rows(vectors, 0, b), coupling_at(w->band, top), 0,
         view_cols(g, 0, b));
    gemm(d, 'C', 'C', 1, view_below(vectors, order - b), coupling_at(w->band, top + order), 0,
         view_cols(g, b, b));
}

static void solve_together(rank *r, const workspace *w, int64_t first) {
    const sample_space *s = &w->samples;
    const interior_space *own = &s->interior;
    const int64_t count = own->tree.shape.matrices;
    for (int64_t i = 0; i < count; i++)
        cut_out(r->device, w, first + i, column_share(own->sweeps.band, count, i));
    chase_bulges(r, &own->sweeps, own->tree.host.entries);
    build_merge_tree(r, &own->tree);
    upload(r, poles_of(s, first, count), own->tree.host.values);
    apply_tree(r, &own->tree, own->tree.order,
               view_cols(basis_of(s, first, count), 0, s->shape.order));
    for (int64_t i = 0; i < count; i++) {
        sweep_space one = own->sweeps;
        one.tiles = column_share(one.tiles, count, i);
        apply_sweeps(r, &one, false, interior_vectors(s, first + i));
        couple(r->device, w, first + i);
    }
}

/* Every rank sorts the same numbers, and so gets the same colours. */
static void sort_poles(rank *r, const sample_space *s) {
    const interior_space *own = &s->interior;
    const double *values = (const double *)own->host_values.data;
    int32_t *order = (int32_t *)own->host_order.data;
    const int64_t count = coefficient_count(&s->shape);
    download(r, own->host_values, own->values);
    for (int64_t t = 0; t < count && !rank_failed(r); t++)
        if (isnan(values[t])) /* or the sort would never end */
            device_fault(r->device, BIGEIG_ERROR_VERIFY, "an interior's eigenvalue arrived as NaN");
    if (rank_failed(r))
        return;
    sort_rows(values, 0, count, order, order + count);
    for (int64_t t = 0; t < count; t++)
        ((sample_pole *)s->host_poles.data)[t] = (sample_pole){values[order[t]], order[t]};
    upload(r, s->poles, s->host_poles);
}

static int64_t first_of_rank(const rank *r, const sample_space *s, int index) {
    return part_start(s->shape.interiors, r->count, index);
}

/* Where too few are left to solve together, some of their neighbours are solved once more. */
void solve_interiors(rank *r, const workspace *w) {
    const sample_space *s = &w->samples;
    const int64_t together = s->interior.tree.shape.matrices, first = first_of_rank(r, s, r->index),
                  end = first_of_rank(r, s, r->index + 1);
    rank alone = by_itself(r);
    for (int64_t k = first; k < end && !rank_failed(r); k += together) {
        solve_together(&alone, w, min64(k, s->shape.interiors - together));
        checkpoint(r, (double)(k - first) / (double)(end - first));
    }
    for (int owner = 0; owner < r->count; owner++) {
        const int64_t top = first_of_rank(r, s, owner),
                      count = first_of_rank(r, s, owner + 1) - top;
        if (!count)
            continue;
        broadcast(r, STREAM_COMPUTE, owner, basis_of(s, top, count));
        broadcast(r, STREAM_COMPUTE, owner, poles_of(s, top, count));
    }
    sort_poles(r, s);
}
