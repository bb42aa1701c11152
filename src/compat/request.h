/* A call of any drop-in, in LAPACK's terms. A drop-in translates its arguments into a request, has
 * them checked here, gives the request to policy.h, and translates the result back. */
#ifndef BIGEIG_COMPAT_REQUEST_H
#define BIGEIG_COMPAT_REQUEST_H

#include "api/rules.h"

enum { WORK, RWORK, IWORK, WORKSPACES };

/* The settings that a drop-in needs before it has loaded the rest of bigeig. */
typedef struct {
    bool logs, method_chosen, cpu_chosen;
} variables;

typedef struct {
    const char *name;
    bool is_complex, is_double;
    bool generalized; /* has itype, b and ldb */
    bool subset;      /* has range, its bounds and a count of what was found */
    bool has_ldz;
    bool on_gpu; /* a is on a GPU */
    bool w_on_gpu;

    char jobz, range, uplo; /* capital letters; range is 'A' where the routine has none */
    int64_t itype, n, lda, ldb, ldz, il, iu;
    double vl, vu;
    void *a, *b, *w, *z;         /* with z NULL, the vectors replace a */
    int64_t lengths[WORKSPACES]; /* 0 where the routine takes none */

    variables variables;
    bool returns_cause; /* the caller can ask why it failed, so only the log says it */
    bool is_silent;     /* another rank speaks for it */

    int64_t devices;                /* see kept_context.h */
    const struct rank_calls *ranks; /* NULL unless MPI ranks solve it together */
    bool needs_gpu;
    bool keeps_to_card; /* it runs beside calls for other cards. For all of a drop-in's or none. */

    int64_t found, minor;
    bool wrote_output;
    failure failure;
} request;

variables read_variables(void);

/* As they were at the first call. Searching the environment takes as long as a solve of order 2. */
variables first_variables(void);

/* The environment variable's value if it is a positive number, otherwise 0. */
int64_t positive_setting(const char *variable);

static inline bool is_query(const request *r) {
    return r->lengths[WORK] == -1 || r->lengths[RWORK] == -1 || r->lengths[IWORK] == -1;
}

/* The most eigenvalues that the range can hold. */
static inline int64_t most_values(const request *r) {
    return r->range == 'I' ? r->iu - r->il + 1 : r->n;
}

/* The first argument that LAPACK would refuse. The request's failure then says why. */
lapack_argument find_bad_argument(request *r, const int64_t least_lengths[WORKSPACES]);

/* For arrays of reals in the request's precision. */
double real_at(const request *r, const void *address);
void store_real(const request *r, void *array, int64_t i, double value);

/* The first entry of WORK or RWORK tells the caller its length. A float is rounded up. */
void store_length(const request *r, int space, void *array, int64_t length);

#endif
