#include "support/operands.h"

#include "device/cards.h"
#include "support/products.h"

#include <string.h>

static int pass_block(void *user, const bigeig_block *b) {
    store *s = user;
    EXPECT(pthread_equal(pthread_self(), s->caller));
    expect_equal("the block's card", b->gpu, s->on_gpu && gpu_devices ? 0 : -1);
    if (++s->calls == s->failing_call)
        return -7;
    const view theirs = view_of(b->entries, s->entries.type, b->rows, b->cols, b->ld),
               ours = view_part(s->entries, b->row, b->col, b->rows, b->cols);
    if (!EXPECT(!view_empty(ours) && b->ld >= b->rows))
        return 1;
    if (b->gpu >= 0)
        copy_with_card(b->gpu, s->sink ? ours : theirs, s->sink ? theirs : ours, thread_failure());
    else
        assign(s->sink ? ours : theirs, s->sink ? theirs : ours);
    if (s->sink) {
        s->columns += b->cols;
        if (b->gpu < 0) /* the block is the sink's to change */
            memset(theirs.data, 0xff, (size_t)view_bytes(view_cols(theirs, 0, 1)));
        assign(view_rows(s->w_as_seen, b->col, b->cols), view_rows(s->w, b->col, b->cols));
    }
    return 0;
}

static void *give_array(void *user, int64_t columns) {
    store *s = user;
    EXPECT(pthread_equal(pthread_self(), s->caller));
    s->columns = columns;
    return ++s->calls == s->failing_call ? NULL : s->entries.data;
}

/* Every third entry is listed as two halves. */
static bigeig_operand compressed(view dense, int64_t base) {
    const int64_t room = 2 * dense.rows * dense.cols;
    int64_t *starts = scoped_bytes((dense.cols + 1) * 8), *rows = scoped_bytes(room * 8), count = 0;
    const view values = zeros(dense.type, room, 1);
    for (int64_t j = 0; j < dense.cols; j++) {
        starts[j] = base + count;
        for (int64_t i = 0; i < dense.rows; i++)
            for (int parts = (i + j) % 3 ? 1 : 2, k = 0; k < parts && get(dense, i, j) != 0; k++) {
                put(values, count, 0, get(dense, i, j) / parts);
                rows[count++] = base + i;
            }
    }
    starts[dense.cols] = base + count;
    return (bigeig_operand){sizeof(bigeig_operand), values.data, .starts = starts, .rows = rows};
}

bigeig_operand operand_of(bigeig_context *ctx, kind k, view given, view whole) {
    bigeig_operand o = {.size = sizeof o};
    store *s = scoped_bytes(sizeof *s);
    *s = (store){view_rows(given, 0, whole.rows), .on_gpu = k == ON_GPU, .caller = pthread_self()};
    if (k == ARRAY)
        o.array = given.data, o.ld = given.ld;
    else if (k == ALLOCATED)
        o.allocate = give_array, o.ld = given.ld;
    else if (k == SPARSE)
        o = compressed(s->entries, whole.rows % 2);
    else if (k >= ON_HOST)
        o.callback = pass_block, o.on_gpu = s->on_gpu;
    else
        expect_success(ctx,
                       create_resident(ctx, &o.matrix, "GLU"[k == GENERAL ? 0 : 1 + whole.rows % 2],
                                       converted(given.type, whole)));
    o.user = s;
    return o;
}

trial prepare_trial(bigeig_context *ctx, const eigenproblem *p, request asked, kind a, kind b,
                    kind z) {
    trial t = {.call = prepare_call(p, asked)};
    const arrays *x = &t.call.now;
    t.a = operand_of(ctx, a, x->a, p->a);
    t.b = operand_of(ctx, p->itype ? b : ARRAY, x->b, p->b);
    t.z = operand_of(ctx, asked.jobz == 'V' ? z : ARRAY, x->z, view_rows(x->z, 0, p->a.rows));
    store *sink = t.z.user;
    sink->sink = true;
    sink->w = x->w;
    sink->w_as_seen = converted(x->w.type, x->w);
    return t;
}

bigeig_status run_trial(bigeig_context *ctx, trial *t) {
    const request *q = &t->call.request;
    const bigeig_job j = job_of(&t->call);
    return bigeig_solve(ctx, &j, q->range, q->uplo, &t->a, j.itype ? &t->b : NULL, q->vl, q->vu,
                        q->il, q->iu, &t->call.found, t->call.now.w.data,
                        q->jobz == 'V' ? &t->z : NULL);
}
