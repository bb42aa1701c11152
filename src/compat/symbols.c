#include "compat/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    int skip;
    char path[PATH_MAX];
} search;

static int copy_path(struct dl_phdr_info *object, size_t size, void *argument) {
    (void)size;
    search *s = argument;
    return s->skip-- == 0 && snprintf(s->path, sizeof s->path, "%s", object->dlpi_name) >= 0;
}

static bool is_ours(const void *address) {
    static const char here;
    Dl_info ours, its;
    return dladdr(&here, &ours) && dladdr(address, &its) && ours.dli_fbase == its.dli_fbase;
}

/* Looks in a loaded object and in those that it needs. One that answers stays open. */
static void *symbol_of(const char *path, const char *name) {
    void *object = dlopen(path, RTLD_LAZY | RTLD_NOLOAD),
         *found = object ? dlsym(object, name) : NULL;
    if (found && !is_ours(found))
        return found;
    if (object)
        dlclose(object);
    return NULL;
}

/* Python loads libraries outside the global scope, so every object is asked. Opening one within
 * dl_iterate_phdr could deadlock with another thread's dlopen. */
static void *find_symbol(void *first_scope, const char *name) {
    void *found = dlsym(first_scope, name);
    for (int index = 1; !found; index++) {
        search s = {.skip = index};
        if (!dl_iterate_phdr(copy_path, &s))
            break;
        found = symbol_of(s.path, name);
    }
    return found;
}

void *program_symbol(const char *name) {
    return find_symbol(RTLD_DEFAULT, name);
}

void *displaced_symbol(const char *name) {
    return find_symbol(RTLD_NEXT, name);
}

static void *symbol_in_reach(const void *caller, const char *name) {
    Dl_info object;
    return dladdr(caller, &object) ? symbol_of(object.dli_fname, name) : NULL;
}

void *program_symbol_for(const void *caller, const char *name) {
    void *found = symbol_in_reach(caller, name);
    return found ? found : program_symbol(name);
}

void *displaced_symbol_for(const void *caller, const char *name) {
    void *found = dlsym(RTLD_NEXT, name);
    if (!found)
        found = symbol_in_reach(caller, name);
    return found ? found : displaced_symbol(name);
}

void *library_at(const void *address) {
    Dl_info owner;
    return address && dladdr(address, &owner) ? dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                                              : NULL;
}
