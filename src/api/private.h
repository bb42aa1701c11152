/* What bigeig_private returns. libbigeig_mpi adds only MPI and the entry points. The cuSOLVER
 * drop-in lends its callers' workspaces. */
#ifndef BIGEIG_API_PRIVATE_H
#define BIGEIG_API_PRIVATE_H

#include "api/context.h"
#include "api/creation.h"
#include "api/eigen.h"
#include "api/matrix.h"

typedef struct {
    __typeof__(create_on_network) *create;
    __typeof__(solve_eigenproblem) *solve;
    __typeof__(create_matrix) *create_matrix;
    __typeof__(local_count) *local_count;
    __typeof__(thread_failure) *thread_failure;
    __typeof__(fail) *fail;
    __typeof__(lend_memory) *lend;
} private_calls;

#define PRIVATE_QUOTE(x) #x
#define PRIVATE_VERSION_OF(major, minor, patch)                                                    \
    PRIVATE_QUOTE(major) "." PRIVATE_QUOTE(minor) "." PRIVATE_QUOTE(patch)
#define PRIVATE_VERSION                                                                            \
    PRIVATE_VERSION_OF(BIGEIG_VERSION_MAJOR, BIGEIG_VERSION_MINOR, BIGEIG_VERSION_PATCH)

static inline const private_calls *core(void) {
    return bigeig_private(PRIVATE_VERSION);
}

#endif
