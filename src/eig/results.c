#include "eig/results.h"

#include "device/entries.h"
#include "eig/load.h"
#include "team/staging.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* An interval is compared with the values as the caller gets them. */
static selection round_and_select(const problem *p, const workspace *w, value_scale scale) {
    const view rounded = rounded_values(w);
    selection inside = {0, 0};
    for (int64_t i = 0; i < p->job.n; i++) {
        set_host_real(rounded, i, unscaled(scale, ((const double *)w->host_values.data)[i]));
        const double value = fmax(host_real(rounded, i, 0), -DBL_MAX); /* inside (-Inf, vu] */
        inside.first += value <= p->vl;
        inside.count += value > p->vl && value <= p->vu;
    }
    return p->range == 'V'   ? inside
           : p->range == 'I' ? (selection){p->il - 1, p->iu - p->il + 1}
                             : (selection){0, p->job.n};
}

selection select_values(rank *r, const problem *p, const workspace *w, value_scale scale) {
    selection mine = {0, 0};
    if (r->index == 0 && !rank_failed(r))
        mine = round_and_select(p, w, scale);
    for (int64_t i = mine.first; i < mine.first + mine.count && !rank_failed(r); i++)
        if (isinf(host_real(rounded_values(w), i, 0)))
            fail(r->device->failure, BIGEIG_ERROR_NOT_FINITE,
                 "eigenvalue %" PRId64 " is too large for %s precision; scale the matrix", i + 1,
                 is_single(p->job.type) ? "single" : "double");
    votes cast = {{mine.first, mine.count}};
    return agree(r, &cast) ? (selection){cast.most[0], cast.most[1]} : (selection){0, 0};
}

/* Notes that the caller's arrays are about to change, unless the call has failed. */
static bool may_write(const rank *r, outcome *result) {
    if (rank_failed(r))
        return false;
    result->wrote_output = true;
    return true;
}

array open_sink(rank *r, const array *sink, int64_t columns, outcome *result) {
    if (!sink->allocate)
        return *sink;
    if (r->index == 0 && !rank_failed(r))
        result->vectors = sink->allocate(sink, r, columns);
    r->device->awaited = -1; /* the allocation may be queued on the caller's stream */
    view entries = view_cols(sink->entries, 0, columns);
    entries.data = team_barrier(r) ? result->vectors : NULL;
    return array_in_memory(entries);
}

/* No rank writes until the slabs of all have passed their probes. */
delivery store_vectors(rank *r, const array *sink, view vectors, int64_t first, outcome *result) {
    return team_barrier(r) && may_write(r, result)
               ? start_delivery(r, sink, (placement){vectors, 0, first})
               : (delivery){0};
}

/* By way of the device, since the caller's array may be on one. */
static void send_values(rank *r, const workspace *w, selection chosen, view to) {
    const view rounded = view_rows(rounded_values(w), chosen.first, chosen.count),
               values = packed_like(r->index ? w->shared_values : w->values, rounded);
    upload(r, values, rounded);
    download(r, view_rows(to, 0, chosen.count), values);
}

void store_values(rank *r, const problem *p, const workspace *w, selection chosen,
                  outcome *result) {
    if (r->index != 0 || !may_write(r, result))
        return;
    send_values(r, w, chosen, p->values);
    result->found = chosen.count;
}

void store_own_values(rank *r, const problem *p, const workspace *w, value_scale scale,
                      outcome *result) {
    if (p->own_values.data && r == r->team->leader && may_write(r, result))
        send_values(r, w, round_and_select(p, w, scale), p->own_values);
}

void store_factor(rank *r, const problem *p, const workspace *w, int exponent, outcome *result) {
    if (!team_barrier(r) || !may_write(r, result))
        return;
    scale_triangle(r, &w->factor, exponent);
    store_triangle(r, &p->b, p->upper, &w->factor, &w->load);
}
