#include "compat/request.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

int64_t positive_setting(const char *variable) {
    const char *text = getenv(variable);
    const int64_t value = text ? strtoll(text, NULL, 10) : 0;
    return value > 0 ? value : 0;
}

variables read_variables(void) {
    const char *method = getenv("BIGEIG_METHOD"), *devices = getenv("BIGEIG_DEVICES");
    char word[8];
    variables v = {.logs = positive_setting("BIGEIG_LOG") > 0};
    v.method_chosen = method && sscanf(method, "%7s", word) == 1 && strcasecmp(word, "auto") != 0;
    v.cpu_chosen = devices && sscanf(devices, "%3s", word) == 1 && strcasecmp(word, "cpu") == 0;
    return v;
}

static variables first;

static void read_first(void) {
    first = read_variables();
}

variables first_variables(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_first);
    return first;
}

lapack_argument find_bad_argument(request *r, const int64_t least_lengths[WORKSPACES]) {
    static const char *const length_names[] = {"lwork", "lrwork", "liwork"};
    failure *f = &r->failure;
    const int64_t rows = r->n > 1 ? r->n : 1;
    lapack_argument bad =
        check_options(f, r->generalized ? r->itype : 1, r->jobz, r->range, r->uplo);
    if (!bad)
        bad = !check_range(f, "n", r->n, 0, INT64_MAX)          ? ARG_N
              : !check_range(f, "lda", r->lda, rows, INT64_MAX) ? ARG_LDA
              : r->generalized && !check_range(f, "ldb", r->ldb, rows, INT64_MAX)
                  ? ARG_LDB
                  : check_bounds(f, r->range, r->n, r->vl, r->vu, r->il, r->iu);
    if (!bad && r->has_ldz && !check_range(f, "ldz", r->ldz, r->jobz == 'V' ? rows : 1, INT64_MAX))
        bad = ARG_LDZ;
    for (int space = 0; !bad && !is_query(r) && space < WORKSPACES; space++)
        if (!check_range(f, length_names[space], r->lengths[space], least_lengths[space],
                         INT64_MAX))
            bad = (lapack_argument)(ARG_LWORK + space);
    return bad;
}

double real_at(const request *r, const void *address) {
    return r->is_double ? *(const double *)address : *(const float *)address;
}

void store_real(const request *r, void *array, int64_t i, double value) {
    if (r->is_double)
        ((double *)array)[i] = value;
    else
        ((float *)array)[i] = (float)value;
}

void store_length(const request *r, int space, void *array, int64_t length) {
    int64_t enough = length;
    while (!r->is_double && (int64_t)(float)enough < length)
        enough++;
    for (int part = 0; array && part <= (space == WORK && r->is_complex); part++)
        store_real(r, array, part, part ? 0 : (double)enough);
}
