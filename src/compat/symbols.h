/* The program's own routines, wherever it has loaded them. Each returns NULL if there is none. */
#ifndef BIGEIG_COMPAT_SYMBOLS_H
#define BIGEIG_COMPAT_SYMBOLS_H

/* What the program calls by a name that the drop-in does not export. */
void *program_symbol(const char *name);

/* The same for the code at one address. The libraries that this code links come first. */
void *program_symbol_for(const void *caller, const char *name);

/* What it would call without the drop-in, by a name that the drop-in does export. */
void *displaced_symbol(const char *name);

/* The same for the code at one address, which may have a library to itself. */
void *displaced_symbol_for(const void *caller, const char *name);

/* A handle for dlsym on the library that holds an address. The library stays open. */
void *library_at(const void *address);

#endif
