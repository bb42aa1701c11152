#include "api/private.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With two releases in one process, no struct that they pass each other can be trusted. */
const void *bigeig_private(const char *version) {
    static const private_calls calls = {create_on_network, solve_eigenproblem, create_matrix,
                                        local_count,       thread_failure,     fail,
                                        lend_memory};
    if (strcmp(version, bigeig_version()) != 0) {
        fprintf(stderr, "bigeig: a library of release %s cannot work with libbigeig %s\n", version,
                bigeig_version());
        abort();
    }
    return &calls;
}
