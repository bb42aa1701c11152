/* A caller's matrices, in its own memory or dealt to the ranks. */
#ifndef BIGEIG_API_LAYOUTS_H
#define BIGEIG_API_LAYOUTS_H

#include "api/context.h"

#include <bigeig/bigeig_layout.h>

/* As the caller gave it: with a leading dimension, or if `dealt` with a layout. */
typedef struct {
    const void *data;
    int64_t ld;
    const bigeig_layout *layout;
} given_matrix;

/* The matrices of one call. */
typedef struct {
    bigeig_context *ctx;
    bool dealt;
    int count;
    const char *names[MAX_ARRAYS];
    const bigeig_layout *layouts[MAX_ARRAYS];
} matrix_list;

/* `name` is a, b or z, or that of a matrix that is never dealt. `first` gets the address of its
 * first entry in this process, or NULL. */
array check_matrix(matrix_list *list, const char *name, const char *ld_name, given_matrix given,
                   element type, int64_t rows, int64_t cols, const void **first);

/* 0, 1 and 2 for a, b and z. */
static inline int place_of_matrix(char name) {
    return name == 'z' ? 2 : name - 'a';
}

/* Over MPI, for an array that every process passes and a job writes: the first process's. */
array on_first_rank(bigeig_context *ctx, char name, view whole);

/* agree_on_call, for the terms and the layouts. Then finds out who holds what. */
bool agree_on_matrices(const matrix_list *list, terms *t);

/* Between host memory and an array of this process, which may be on a GPU. */
void copy_with_caller(bigeig_context *ctx, view to, view from, const void *callers);

int64_t local_count(const bigeig_layout *layout, int64_t count, bool of_columns);

#endif
