#include "compat/cusolver/arguments.h"

enum { FIRST_RANGE = 1001 }; /* of cusolverEigRange_t */

/* The options are numbered in the order of their letters. */
static char letter_of(int64_t option, const char *letters) {
    while (*letters && option-- != 0)
        letters++;
    return *letters;
}

static element type_of(const cusolver_routine *routine, const cusolver_arguments *g) {
    static const int codes[] = {0, 1, 4, 5}; /* of cudaDataType */
    if (!routine->generic)
        return (element)(2 * routine->is_complex + routine->is_double);
    element type = ELEMENT_S;
    while (type < ELEMENT_BYTE && (g->a_type != codes[type] || g->compute_type != codes[type] ||
                                   g->w_type != codes[real_element(type)] ||
                                   (routine->generalized && g->b_type != codes[type])))
        type++;
    return type;
}

cusolver_call read_call(const cusolver_routine *routine, const cusolver_arguments *g) {
    const element type = type_of(routine, g);
    cusolver_call c = {
        {.name = routine->name,
         .is_complex = is_complex(type),
         .is_double = !is_single(type),
         .generalized = routine->generalized,
         .subset = routine->subset,
         .on_gpu = true,
         .w_on_gpu = true,
         .jobz = letter_of(g->jobz, "NV"),
         .range = letter_of(routine->subset ? (int64_t)g->range - FIRST_RANGE : 0, "AIV"),
         .uplo = letter_of(g->uplo, "LU"),
         .itype = g->itype,
         .n = g->n,
         .lda = g->lda,
         .ldb = g->ldb,
         .il = g->il,
         .iu = g->iu,
         .vl = g->vl,
         .vu = g->vu,
         .keeps_to_card = true},
        routine,
        *g,
        type,
        .count = routine->stacked ? g->count : 1,
        .bytes = routine->generic ? (int64_t)g->bytes : g->lwork * element_bytes(type)};
    if (c.request.range == 'V' && type != ELEMENT_BYTE && g->vl_address && g->vu_address) {
        c.request.vl = real_at(&c.request, g->vl_address);
        c.request.vu = real_at(&c.request, g->vu_address);
    }
    return c;
}

bool has_good_arguments(cusolver_call *c) {
    failure *f = &c->request.failure;
    if (c->type == ELEMENT_BYTE)
        fail(f, BIGEIG_ERROR_ARGUMENT, "its types are not those of one precision");
    check_range(f, "n", c->request.n, 1, BIGEIG_MAX_ORDER);
    check_range(f, "batchSize", c->count, 1, INT32_MAX);
    find_bad_argument(&c->request, (const int64_t[WORKSPACES]){0});
    return !failed(f);
}

bool has_addresses(const cusolver_call *c) {
    const cusolver_arguments *g = &c->given;
    return g->a && g->w && g->work && g->info && (g->b || !c->routine->generalized) &&
           (g->found || g->wide_found || !c->routine->subset);
}

eigen_arguments native_arguments(cusolver_call *c) {
    request *r = &c->request;
    return (eigen_arguments){.type = c->type,
                             .generalized = r->generalized,
                             .itype = c->given.itype,
                             .fact = 'N',
                             .jobz = r->jobz,
                             .range = r->range,
                             .uplo = r->uplo,
                             .n = r->n,
                             .lda = r->lda,
                             .ldb = r->ldb,
                             .il = r->il,
                             .iu = r->iu,
                             .vl = r->vl,
                             .vu = r->vu,
                             .a = c->given.a,
                             .b = c->given.b,
                             .w = c->given.w,
                             .found = &r->found};
}

void finish_matrix(cusolver_call *c) {
    cusolver_arguments *g = &c->given;
    if (g->found)
        *g->found = (int)c->request.found;
    if (g->wide_found)
        *g->wide_found = c->request.found;
    g->a = (char *)g->a + g->n * g->lda * element_bytes(c->type);
    g->w = (char *)g->w + g->n * element_bytes(real_element(c->type));
    g->info++;
    g->count = --c->count;
    failure_clear(&c->request.failure);
    c->request.wrote_output = false;
}
