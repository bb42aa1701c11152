#include "compat/policy.h"

#include <math.h>

/* cpu devices are no faster than the other library, so a call that could be passed on needs a GPU.
 * But that library can answer NaN with plausible eigenvalues, or loop on it for ever, so it never
 * gets a matrix in which bigeig has found NaN. */
fate try_solve(request *r, context_task *solve, bool may_pass) {
    r->needs_gpu = may_pass && !r->variables.method_chosen && !r->variables.cpu_chosen;
    if (r->n > 0 && !failed(&r->failure))
        run_with_context(r, solve);
    const bigeig_status status = r->failure.status;
    if (status == BIGEIG_SUCCESS || status == BIGEIG_ERROR_TRUNCATED)
        return log_call(r, SOLVED, "");
    r->found = 0;
    if (status == BIGEIG_ERROR_NOT_POSITIVE_DEFINITE)
        return log_call(r, B_INDEFINITE, "");
    if (may_pass && !r->wrote_output && status != BIGEIG_ERROR_NOT_FINITE)
        return log_call(r, FELL_BACK, r->failure.message);
    for (int64_t i = 0; r->w && !r->w_on_gpu && !r->returns_cause && i < most_values(r); i++)
        store_real(r, r->w, i, NAN);
    return log_call(r, FAILED, r->failure.message);
}
