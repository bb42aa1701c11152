/* What a trial of bigeig check is, and how it is judged. The command measures the errors itself. */
#ifndef BIGEIG_CLI_TRIALS_H
#define BIGEIG_CLI_TRIALS_H

#include "cli/known.h"

#include <bigeig/bigeig.h>

typedef enum {
    SIZE_TINY,
    SIZE_SMALL,
    SIZE_MEDIUM,
    SIZE_SHARED,
    SIZE_TREE,
    SIZE_SAMPLED,
    SIZE_COUNT
} trial_size;

typedef struct {
    const char *name;
    bigeig_method method; /* BIGEIG_METHOD_AUTO for a product */
    trial_size size;
    char shape; /* the triangle that is given, or 'G' */
    int itype;
    bool values_only, subset, rising, sampled, stacked, emulated;
    char trans; /* of a product */
    int64_t vectors;
} trial;

typedef struct {
    double worst; /* error, as a fraction of the bound */
    char fault[512];
} verdict;

typedef struct {
    bigeig_context *ctx;
    dense a, b; /* room for two matrices of the trial's order and type */
    verdict *verdict;
} bench;

/* Keeps the first fault. Returns false. */
bool note_fault(verdict *v, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each notes a fault, and returns false, unless the call succeeded, or the plan has every device.
 */
bool judge_call(const bench *on, bigeig_status status);
bool judge_plan(const bench *on, const bigeig_plan *plan);

/* Holds two vectors, whose entries are about 1, to the bound on their difference. */
void judge_vectors(const bench *on, const char *what, int64_t count, const scalar *got,
                   const scalar *right);

#endif
