#include "support/stacks.h"

stack_call random_stack(element type, int itype, int64_t n, int64_t count) {
    stack_call c = {count, scoped_bytes(count * (int64_t)sizeof(eigenproblem)),
                    .asked = {'V', 'L', 'A', .separate_z = true}};
    for (int64_t i = 0; i < count; i++)
        c.problems[i] = random_problem(type, itype, n);
    return c;
}

enum { A, B, Z, W, ARRAYS };

static view array_of(const stack_call *c, int64_t index, int which) {
    const arrays x = c->calls[index].now;
    const view own = (view[]){x.a, x.b, x.z, x.w}[which];
    return c->padded || view_empty(own) ? own : view_rows(own, 0, x.a.cols);
}

static view place_of(const stack_call *c, view all, int64_t index) {
    const int64_t cols = all.cols / c->count;
    return view_cols(all, (c->backward ? c->count - 1 - index : index) * cols, cols);
}

static bigeig_context *context_of(rig r, const stack_call *c) {
    return c->ctx ? c->ctx : context_for(r);
}

bigeig_status make_stack_call(rig r, stack_call *c) {
    const request *q = &c->asked;
    c->calls = scoped_bytes(c->count * (int64_t)sizeof *c->calls);
    c->found = scoped_bytes(c->count * (int64_t)sizeof *c->found);
    for (int64_t i = 0; i < c->count; i++)
        c->calls[i] = prepare_call(&c->problems[i], *q);
    name_call(c->calls, r);
    bigeig_context *ctx = context_of(r, c);
    view host[ARRAYS], given[ARRAYS];
    bigeig_operand first[ARRAYS];
    int64_t strides[ARRAYS];
    for (int k = 0; k < ARRAYS; k++) {
        const view one = array_of(c, 0, k);
        host[k] = zeros(one.type, one.rows, one.cols * c->count);
        for (int64_t i = 0; i < c->count; i++)
            assign(place_of(c, host[k], i), array_of(c, i, k));
        given[k] = q->on_device ? to_device(ctx, host[k]) : host[k];
        first[k] =
            (bigeig_operand){sizeof *first, place_of(c, given[k], 0).data, .ld = given[k].ld};
        strides[k] = (c->backward ? -1 : 1) * one.cols * given[k].ld;
    }
    first[B].fact = (unsigned char)c->fact;
    const int z = q->separate_z ? Z : A;
    const bigeig_job job = job_of(c->calls);
    const bigeig_stack stack = {sizeof stack, c->count,  strides[A], c->shares_b ? 0 : strides[B],
                                strides[W],   strides[z]};
    const bigeig_status status = bigeig_solve_stack(
        ctx, &job, &stack, q->range, q->uplo, &first[A], job.itype ? &first[B] : NULL, q->vl, q->vu,
        q->il, q->iu, c->found, first[W].array, &first[z]);
    for (int k = 0; k < ARRAYS; k++) {
        if (q->on_device)
            from_device(ctx, host[k], given[k]);
        for (int64_t i = 0; i < c->count; i++)
            assign(array_of(c, i, k), place_of(c, host[k], i));
    }
    return status;
}

/* As with a factor that is given, b must not change, unless it is to get its factor. */
void expect_solved(rig r, const stack_call *c, int64_t index) {
    eigen_call one = c->calls[index];
    one.found = c->found[index];
    one.request.factored = !c->fact || (c->shares_b && index > 0);
    expect_answer(context_of(r, c), &one, BIGEIG_SUCCESS);
}

void solve_stack_and_check(rig r, stack_call *c) {
    const scope call = begin_scope();
    if (expect_success(context_of(r, c), make_stack_call(r, c)))
        for (int64_t i = 0; i < c->count; i++)
            expect_solved(r, c, i);
    end_scope(call);
}
