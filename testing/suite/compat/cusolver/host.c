/* Loads a module outside the global scope, as Python does, and runs its tests. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *module = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*run_tests)(void) = module ? dlsym(module, "run_tests") : NULL;
    if (!run_tests)
        fprintf(stderr, "no module with tests: %s\n", dlerror());
    return run_tests ? run_tests() : 1;
}
