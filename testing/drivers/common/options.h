/* The command line, which follows that of MAGMA's testers. */
#ifndef TESTING_OPTIONS_H
#define TESTING_OPTIONS_H

#include "common/recipe.h"
#include "common/sizes.h"

typedef enum subset_kind { SUBSET_ALL, SUBSET_FRACTION, SUBSET_INDEX, SUBSET_VALUE } subset_kind;

typedef struct options {
    const char *routine; /* "dsyevd", "zhemv_mgpu"; without routine_prefix */
    char precision;
    size_list sizes;
    char jobz, uplo, trans;
    int itype, version;
    subset_kind subset;
    double lower, upper; /* the subset's two fractions, indices or values */
    recipe matrix;
    int64_t vectors, iterations, align;
    double tolerance;
    bool check, lapack, warmup, verbose, no_arrays, model;
    int64_t ngpu;              /* 0: not given */
    int64_t dev;               /* -1: not given */
    int64_t nb;                /* 0: the planner's */
    int64_t grid[2], block[2]; /* rows and columns, under MPI; a grid of 0: not given */
} options;

/* Exits after -h, and with a message on a bad flag. */
options options_parse(const char *routine, int argc, char **argv);
void options_free(options *o);

#endif
