#include "compat/lapack/routing.h"

#include "compat/lapack/arguments.h"
#include "compat/lapack/displaced.h"
#include "compat/lapack/workspace.h"
#include "compat/policy.h"

#include <stdio.h>

static void solve(const lapack_call *c, request *r) {
    r->devices = is_small(r, TINY_ORDER) ? CPU_ONLY : ALL_DEVICES;
    const fate what =
        try_solve(r, c->routine->solve, c->displaced && has_workspace_for_lapack(c, r));
    if (what == FELL_BACK)
        call_displaced(c);
    else
        finish_call(c, r, what);
}

static void pass_on(const lapack_call *c, const request *r, const char *why) {
    log_call(r, PASSED_ON, why);
    call_displaced(c);
}

/* LAPACK tells the program's xerbla in its own way. */
static void refuse(const lapack_call *c, const request *r, int position) {
    char why[32];
    snprintf(why, sizeof why, "argument %d is illegal", position);
    if (c->displaced) {
        pass_on(c, r, why);
        return;
    }
    store_integer(c, c->given->info, 0, -position);
    log_call(r, FAILED, why);
}

static void answer_query(const lapack_call *c, const request *r) {
    if (c->displaced && (r->n <= TINY_ORDER || !has_square_workspace(c, r))) {
        call_displaced(c);
        return;
    }
    answer_workspace(c, r);
    store_integer(c, c->given->info, 0, 0);
}

void route_lapack_call(const lapack_routine *routine, const lapack_arguments *given,
                       const void *caller) {
    lapack_call c = {routine, .given = given};
    find_displaced(&c, caller);
    request r = read_request(&c);
    r.variables = first_variables();
    int position = 0;
    if (c.displaced && is_nested(&c))
        call_displaced(&c);
    else if (c.displaced && is_small(&r, TINY_ORDER))
        pass_on(&c, &r, "it is small");
    else if ((position = bad_position(&c, &r)))
        refuse(&c, &r, position);
    else if (is_query(&r))
        answer_query(&c, &r);
    else
        solve(&c, &r);
}
