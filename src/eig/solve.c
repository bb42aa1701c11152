/* A = Q1 Q2 Z diag(values) (Q1 Q2 Z)^H: what all methods share, on every rank. */
#include "eig/solve.h"

#include "eig/load.h"
#include "eig/methods.h"
#include "eig/probe.h"
#include "eig/results.h"
#include "eig/reverse.h"
#include "plan/estimate.h"
#include "plan/layout.h"
#include "team/progress.h"

static void take_steps(rank *r, solver *s, solver_step *const *steps) {
    for (; *steps; steps++)
        (*steps)(r, s);
}

static void load_standard_problem(rank *r, solver *s) {
    const problem *p = s->problem;
    const workspace *w = &s->work;
    begin_stage(r, BIGEIG_STAGE_LOAD);
    load_triangle(r, &p->a, p->upper, &w->matrix, &w->load);
    s->matrix = survey_finite(r, &w->matrix, &w->load, "A", p->upper);
    if (p->job.itype) {
        s->pencil = load_pencil(r, p, w, s->matrix);
        begin_stage(r, BIGEIG_STAGE_CHOLESKY);
        factor_pencil(r, &s->pencil, s->outcome);
        begin_stage(r, BIGEIG_STAGE_STANDARD_FORM);
        s->scale.exponent = standardize_pencil(r, &s->pencil, &s->matrix);
    } else {
        s->scale.exponent = normalize(r, &w->matrix, &w->load, &s->matrix);
    }
    s->scale.padding = shrink_padding(r, &w->matrix, &w->load, &s->matrix);
    r->bounded = s->plan->split && !s->matrix.graded;
    if (r->bounded)
        s->scale.exponent += bound_norm(r, &w->matrix, &s->matrix);
    if (s->matrix.rising)
        reverse_triangle(r, &w->matrix, &w->load);
}

/* The columns of `part` begin with number `first` of those wanted. They are left ready to go home.
 */
static void finish_part(rank *r, solver *s, int64_t first) {
    const view vectors = view_rows(s->part, 0, s->plan->job.n);
    take_steps(r, s, method_of(s->plan)->for_part);
    send_part(r, &s->finished, 1);
    probe_vectors(r, &s->work, s->wanted.first + first, vectors);
    if (s->matrix.rising)
        reverse_rows(r->device, vectors);
    if (s->plan->job.itype) {
        begin_stage(r, BIGEIG_STAGE_FACTOR_VECTORS);
        restore_pencil_vectors(r, &s->pencil, vectors);
    }
    begin_stage(r, BIGEIG_STAGE_STORE);
    s->finished = store_vectors(r, &s->sink, vectors, first, s->outcome);
}

/* So many from `first` on, or as many as there are. */
static selection up_to(int64_t first, int64_t count, int64_t all) {
    return (selection){min64(first, all), clamp64(all - first, 0, count)};
}

/* In each round, every rank finishes one slab and sends it home: its head, and then any tails. */
static void finish_slabs(rank *r, solver *s) {
    const int64_t all = s->wanted.count, width = even_slab(all, r->count, s->plan->slab),
                  rounds = ceil_div(all, width * r->count), tails = s->plan->tails,
                  tail = min64(s->plan->tail, width / (tails + 1));
    for (int64_t first = 0; first < all && !rank_failed(r); first += width * r->count) {
        s->place = (slab_place){up_to(first, width * r->count, all),
                                up_to(first + r->index * width, width, all), width};
        r->share = 1 / (double)rounds;
        take_steps(r, s, method_of(s->plan)->for_slab);
        for (int64_t col = 0, count = width - tails * tail; col < width;
             col += count, count = tail) {
            const selection part = up_to(col, count, s->slab.cols);
            s->part = view_cols(s->slab, part.first, part.count);
            r->share = (double)count / (double)(width * rounds);
            finish_part(r, s, s->place.own.first + part.first);
        }
        send_part(r, &s->finished, 1);
        s->finished = (delivery){0};
    }
}

static void run_steps(rank *r, solver *s) {
    const problem *p = s->problem;
    const workspace *w = &s->work;
    load_standard_problem(r, s);
    prepare_probe(r, w);
    take_steps(r, s, method_of(s->plan)->for_values);
    probe_values(r, w, s->matrix);
    const selection chosen = select_values(r, p, w, s->scale);
    s->wanted = (selection){chosen.first, min64(chosen.count, p->job.columns)};
    const bool values_first = p->vectors.visit || p->vectors.buffered; /* a sink may read them */
    if (values_first) {
        store_values(r, p, w, chosen, s->outcome);
        store_own_values(r, p, w, s->scale, s->outcome);
    }
    if (s->wanted.count) {
        s->sink = open_sink(r, &p->vectors, s->wanted.count, s->outcome);
        take_steps(r, s, method_of(s->plan)->for_vectors);
        finish_slabs(r, s);
    } else {
        begin_stage(r, BIGEIG_STAGE_STORE);
    }
    if (!values_first)
        store_values(r, p, w, chosen, s->outcome);
    if (writes_b(p))
        store_factor(r, p, w, s->pencil.exponents.factor, s->outcome);
}

void solve(rank *r, void *argument) {
    const solve_call *call = argument;
    solver s = {.problem = call->problem, .plan = call->plan, .outcome = call->outcome};
    r->part_entries = s.plan->part_entries;
    estimate_fractions(s.plan, r->fractions);
    r->done = r->stage_fraction = 0; /* a second attempt starts over */
    if (allocate_workspace(r, s.plan, &s.work))
        run_steps(r, &s);
    if (r->index == 0)
        s.outcome->ended_in_library = r->device->stage == BIGEIG_STAGE_DIRECT;
    r->device->gemm_work = (view){0};
    end_stages(r);
}
