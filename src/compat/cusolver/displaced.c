#include "compat/cusolver/displaced.h"

#include "compat/symbols.h"

#include <dlfcn.h>

static displaced search(const cusolver_routine *routine, const void *caller) {
    void *get_stream = program_symbol_for(caller, "cusolverDnGetStream"),
         *library = library_at(get_stream);
    Dl_info callers, its;
    if (!library || !dladdr(get_stream, &its))
        return (displaced){0};
    return (displaced){dlsym(library, routine->name), dlsym(library, routine->query_name),
                       get_stream, dladdr(caller, &callers) && callers.dli_fbase == its.dli_fbase};
}

/* The search takes far longer than a small solve, so each thread remembers its last few. */
displaced find_displaced(const cusolver_routine *routine, const void *caller) {
    enum { REMEMBERED = 64 };
    static _Thread_local struct finding {
        const cusolver_routine *routine;
        const void *caller;
        displaced displaced;
    } known[REMEMBERED];
    static _Thread_local unsigned next;
    for (const struct finding *f = known; f < known + REMEMBERED; f++)
        if (f->routine == routine && f->caller == caller)
            return f->displaced;
    const displaced found = search(routine, caller);
    if (found.solve)
        known[next++ % REMEMBERED] = (struct finding){routine, caller, found};
    return found;
}
