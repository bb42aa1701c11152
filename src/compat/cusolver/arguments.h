/* From cuSOLVER's arguments to a request, and back. */
#ifndef BIGEIG_COMPAT_CUSOLVER_ARGUMENTS_H
#define BIGEIG_COMPAT_CUSOLVER_ARGUMENTS_H

#include "api/eigen.h"
#include "compat/cusolver/call.h"

cusolver_call read_call(const cusolver_routine *routine, const cusolver_arguments *given);

/* Whether the types, options and sizes are good. If not, the request's failure says why. */
bool has_good_arguments(cusolver_call *c);

/* Whether a solve has every array and every place for a result. */
bool has_addresses(const cusolver_call *c);

/* For the first matrix. The vectors replace it. */
eigen_arguments native_arguments(cusolver_call *c);

/* Tells the caller of a subset's size, and leaves the call with the rest of its stack. */
void finish_matrix(cusolver_call *c);

#endif
