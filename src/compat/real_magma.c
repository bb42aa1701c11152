#include "compat/real_magma.h"

#include "compat/symbols.h"

#include <dlfcn.h>
#include <magma_types.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static void *_Atomic library;
static atomic_bool searched;

void look_for_real_magma(void) {
    void *found = library ? NULL : library_at(displaced_symbol("magma_init"));
    if (found && !dlsym(found, "bigeig_magma_last_error")) /* not another drop-in */
        library = found;
    searched = true;
}

void *real_magma_symbol(const char *name) {
    if (!searched)
        look_for_real_magma();
    return library ? dlsym(library, name) : NULL;
}

/* MAGMA has no call that tells, but a 32-bit one overwrites only half of a number here. */
void require_same_integers(void) {
    void (*get_version)(int64_t * major, int64_t * minor, int64_t * micro);
    *(void **)&get_version = real_magma_symbol("magma_version");
    if (!get_version)
        return;
    int64_t major = -1, minor = -1, micro = -1;
    get_version(&major, &minor, &micro);
    const bool wide = major >= 0 && major <= INT32_MAX;
    if (wide == (sizeof(magma_int_t) == sizeof major))
        return;
    fprintf(stderr, "bigeig: the program's MAGMA has %d-bit integers; use libbigeig_magma%s.so\n",
            wide ? 64 : 32, wide ? "64" : "");
    fflush(NULL);
    abort();
}
