/* Who takes a legal call: bigeig, or the library that the drop-in stands in front of. */
#ifndef BIGEIG_COMPAT_POLICY_H
#define BIGEIG_COMPAT_POLICY_H

#include "compat/kept_context.h"
#include "compat/log.h"

/* Up to `small_order`, a GPU cannot win back its start. A user who names a method wants bigeig. */
static inline bool is_small(const request *r, int64_t small_order) {
    return r->n <= small_order && !r->variables.method_chosen;
}

/* Tries the solve, unless the request has failed already, and logs what became of it. `may_pass`
 * says that the other library could take the call. After FELL_BACK, give it the call. After FAILED,
 * a w on the host holds NaN unless the caller gets the cause, since many programs do not look at
 * `info`. */
fate try_solve(request *r, context_task *solve, bool may_pass);

#endif
