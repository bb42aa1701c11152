/* Who takes a call: bigeig, or the program's own cuSOLVER. */
#ifndef BIGEIG_COMPAT_CUSOLVER_ROUTING_H
#define BIGEIG_COMPAT_CUSOLVER_ROUTING_H

#include "compat/cusolver/call.h"

/* `caller` is an address in the code that made the call. Both return cuSOLVER's status. */
int route_cusolver_query(const cusolver_routine *routine, const cusolver_arguments *given,
                         const void *caller);
int route_cusolver_solve(const cusolver_routine *routine, const cusolver_arguments *given,
                         const void *caller);

#endif
