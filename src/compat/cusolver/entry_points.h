/* Defines an exported solver and its query from the lists of their parameters. A list applies X to
 * the type of each parameter after the handle, and to its field in cusolver_arguments. */
#ifndef BIGEIG_COMPAT_CUSOLVER_ENTRY_POINTS_H
#define BIGEIG_COMPAT_CUSOLVER_ENTRY_POINTS_H

#include "compat/cusolver/routing.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define PARAMETER(type, name) , type name
#define FIELD(type, name)     , .name = name
#define VALUE(type, name)     , (type)g->name

#define ENTRY_POINT(symbol, routine, route, HEAD, TAIL)                                            \
    BIGEIG_API int symbol(void *handle HEAD(PARAMETER) TAIL(PARAMETER)) {                          \
        return route(&routine, &(cusolver_arguments){.handle = handle HEAD(FIELD) TAIL(FIELD)},    \
                     __builtin_return_address(0));                                                 \
    }                                                                                              \
    static int relay_##symbol(void *function, const cusolver_arguments *g) {                       \
        return ((__typeof__(symbol) *)function)(g->handle HEAD(VALUE) TAIL(VALUE));                \
    }

#define ROUTINE_NAMED(symbol, HEAD, QUERY_TAIL, SOLVE_TAIL, ...)                                   \
    static cusolver_relay relay_##symbol, relay_##symbol##_bufferSize;                             \
    static const cusolver_routine of_##symbol = {                                                  \
        #symbol, #symbol "_bufferSize", relay_##symbol, relay_##symbol##_bufferSize, __VA_ARGS__}; \
    ENTRY_POINT(symbol##_bufferSize, of_##symbol, route_cusolver_query, HEAD, QUERY_TAIL)          \
    ENTRY_POINT(symbol, of_##symbol, route_cusolver_solve, HEAD, SOLVE_TAIL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The name may be a macro. After the lists come the routine's other fields. */
#define ROUTINE(...) ROUTINE_NAMED(__VA_ARGS__)
/* clang-format on */

#endif
