#include "api/operands.h"

#include "api/arguments.h"
#include "api/layouts.h"
#include "api/matrix_handle.h"
#include "api/sparse.h"
#include "device/cards.h"
#include "processes/requests.h"

#include <inttypes.h>

typedef struct {
    const array *array;
    bigeig_block block;
} callback_call;

static void make_callback(team *t, void *argument) {
    const callback_call *call = argument;
    const bigeig_operand *given = call->array->context;
    const int answer = failed(&t->failure) ? 0 : given->callback(given->user, &call->block);
    if (answer)
        fail(&t->failure, BIGEIG_ERROR_CANCELLED,
             "the callback of %s returned %d for the block at row %" PRId64 " and column %" PRId64,
             call->array->name, answer, call->block.row, call->block.col);
}

static void call_back(const array *a, rank *r, placement p, int gpu) {
    const view v = p.inner;
    wake_caller(r);
    team_ask(r, make_callback,
             &(callback_call){a, {v.data, v.ld, p.row, p.col, v.rows, v.cols, gpu}});
}

static void visit_in_place(const array *a, rank *r, direction way, placement p) {
    (void)way;
    device *d = r->device;
    d->backend->drain(d);
    call_back(a, r, p, d->gpu);
    if (d->gpu >= 0)
        wait_for_card(d->gpu, d->callers_stream, d->failure);
}

static void move_on_host(const array *a, rank *r, int copier, direction way, int64_t row,
                         int64_t col, view buffer) {
    (void)copier, (void)way;
    call_back(a, r, (placement){buffer, row, col}, -1);
}

typedef struct {
    const bigeig_operand *operand;
    int64_t columns;
    void *answer;
} allocation_call;

static void make_allocation(team *t, void *argument) {
    allocation_call *call = argument;
    if (!failed(&t->failure))
        call->answer = call->operand->allocate(call->operand->user, call->columns);
    if (!call->answer)
        fail(&t->failure, BIGEIG_ERROR_CANCELLED,
             "z.allocate returned NULL for %" PRId64 " columns", call->columns);
}

static void *allocate_sink(const array *a, rank *r, int64_t columns) {
    allocation_call call = {a->context, columns, NULL};
    team_ask(r, make_allocation, &call);
    return call.answer;
}

static tile find_tile(const void *context, int64_t row, int64_t col) {
    const bigeig_matrix *m = context;
    return resident_tile(&m->resident, &m->ranks, &m->ctx->team, row, col);
}

static void read_tile(void *onto, tile held, placement part) {
    copy(onto, part.inner, held.entries);
}

static void write_tile(void *from, tile held, placement part) {
    copy(from, held.entries, part.inner);
}

static void visit_resident(const array *a, rank *r, direction way, placement p) {
    visit_tiles((tiling){find_tile, a->context}, p, way == INWARD ? read_tile : write_tile,
                r->device);
}

/* A sink may have columns to spare. */
static array check_resident_operand(bigeig_context *ctx, const char *name, bigeig_matrix *matrix,
                                    direction way, view shape) {
    const resident_shape *s = &matrix->resident.shape;
    failure *f = failure_of(ctx);
    if (matrix->ctx != ctx)
        fail(f, BIGEIG_ERROR_ARGUMENT, "%s is a resident matrix of another context", name);
    if (s->type != shape.type || s->m != shape.rows ||
        (way == INWARD ? s->n != shape.cols : s->n < shape.cols))
        fail(f, BIGEIG_ERROR_ARGUMENT,
             "%s is %" PRId64 " by %" PRId64 " in precision '%c', but the job needs %" PRId64
             " by %" PRId64 " in precision '%c'",
             name, s->m, s->n, "sdcz"[s->type], shape.rows, shape.cols, "sdcz"[shape.type]);
    if (way == OUTWARD && s->shape != 'G')
        fail(f, BIGEIG_ERROR_ARGUMENT, "%s is a resident matrix of shape '%c'; it must be 'G'",
             name, s->shape);
    array a = ctx->cluster ? array_on_workers(&ctx->cluster->matrices[place_of_matrix(*name)],
                                              (tiling){find_tile, matrix}, shape)
                           : (array){shape, .context = matrix, .visit = visit_resident};
    a.only_lower = s->shape != 'G';
    return a;
}

static bigeig_operand import_operand(failure *f, const char *name, const bigeig_operand *given) {
    bigeig_operand o;
    import_struct(f, name, (const size_t *)given,
                  offsetof(bigeig_operand, on_gpu) + sizeof o.on_gpu, &o, sizeof o);
    return o;
}

char check_fact(failure *f, const bigeig_operand *given) {
    const bigeig_operand b = import_operand(f, "b", given);
    if (!b.fact || !check_range(f, "b.fact", b.fact, 0, 'z'))
        return 0;
    const char fact = check_letter(f, "b.fact", (char)b.fact, "NF");
    if (fact == 'N' && (b.starts || b.matrix || b.callback))
        fail(f, BIGEIG_ERROR_ARGUMENT, "b.fact is 'N', but only a dense array can get the factor");
    if (b.matrix && b.matrix->resident.shape.shape != 'G')
        fail(f, BIGEIG_ERROR_ARGUMENT, "b holds a factor, so its resident matrix needs shape 'G'");
    return fact;
}

array check_operand(bigeig_context *ctx, const char *name, const bigeig_operand *given,
                    direction way, view shape, const void **first) {
    failure *f = failure_of(ctx);
    *first = NULL;
    const bigeig_operand o = import_operand(f, name, given);
    const int kinds = (o.array || o.starts) + !!o.matrix + !!o.callback + !!o.allocate;
    if (kinds > 1 || (kinds == 0 && !view_empty(shape)))
        fail(f, BIGEIG_ERROR_ARGUMENT,
             "%s must have one of array, matrix, callback and allocate, but has %d", name, kinds);
    if (o.rows && !o.starts)
        fail(f, BIGEIG_ERROR_ARGUMENT, "%s has rows, but no starts", name);
    const char *misplaced = o.fact && *name != 'b'        ? "fact"
                            : o.allocate && way == INWARD ? "allocate"
                            : o.starts && way == OUTWARD  ? "starts"
                                                          : NULL;
    if (misplaced)
        fail(f, BIGEIG_ERROR_ARGUMENT, "%s is set, which %s cannot have", misplaced, name);
    if (o.allocate && ctx->cluster)
        fail(f, BIGEIG_ERROR_ARGUMENT,
             "%s.allocate is set, but over MPI the eigenvectors go to a callback, a resident "
             "matrix or an array",
             name);
    if (failed(f))
        return (array){0};
    if (o.matrix)
        return check_resident_operand(ctx, name, o.matrix, way, shape);
    if (o.starts)
        return check_sparse(f, name, given, shape);
    if (o.callback && o.on_gpu)
        return (array){shape, .visit = visit_in_place, .context = (void *)given, .name = name};
    if (o.callback)
        return (array){shape, move_on_host, .context = (void *)given, .name = name,
                       .buffered = true};
    const char ld_name[] = {*name, '.', 'l', 'd', '\0'};
    if (o.allocate) {
        check_range(f, ld_name, o.ld, max64(shape.rows, 1),
                    MAX_ARRAY_ENTRIES / max64(shape.cols, 1));
        shape.ld = o.ld;
        return (array){shape, .allocate = allocate_sink, .context = (void *)given};
    }
    *first = o.array;
    return array_in_memory(
        check_array(f, name, ld_name, o.array, shape.type, shape.rows, shape.cols, o.ld));
}

void add_operand_terms(terms *t, failure *f, const char *name, const bigeig_operand *given,
                       int64_t cols) {
#define ABOUT(of)                                                                                  \
    { "what kind of operand " of " is", "which matrix " of " is", "the number of entries of " of }
    static const char *const all[][3] = {ABOUT("a"), ABOUT("b"), ABOUT("z")};
    if (failed(f))
        return;
    const char *const *names = all[place_of_matrix(*name)];
    const bigeig_operand o = import_operand(f, name, given);
    add_to_terms(t, names[0], o.matrix ? 1 : o.starts ? 2 : o.callback ? 3 + !o.on_gpu : 0, 0);
    add_to_terms(t, names[1], o.matrix ? o.matrix->number : 0, 0);
    add_to_terms(t, names[2], o.starts ? o.starts[cols] - o.starts[0] : 0, 'i');
}
