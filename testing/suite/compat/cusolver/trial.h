/* One solve of a random problem, as a program makes it, and what came of it. */
#ifndef BIGEIG_TESTS_COMPAT_CUSOLVER_TRIAL_H
#define BIGEIG_TESTS_COMPAT_CUSOLVER_TRIAL_H

#include "calls.h"

enum { MOST_MATRICES = 3, UNSET = 0x55555555 };

typedef struct {
    job job;
    const job *claimed; /* what the solver is told, if not the job */
    void *asked;        /* the library whose query gives the sizes, if not the one that solves */
    size_t told_bytes;  /* the workspace's size as the solver is told it, if not 0 */
    size_t offset;      /* of the workspace from an aligned address */
    int nan_in;         /* the matrix of the stack that has a NaN, counted from 1 */
    int bad_minor;      /* B's first that is not positive */
    bool side_stream;   /* it is busy for a while, and only then brings the input */
    bool captured;      /* into a graph, which is then launched */
} trial;

typedef struct {
    int status, graph_status;
    int found, info[MOST_MATRICES]; /* UNSET where the solver has set nothing */
    sizes sizes;
    char *a, *b, *w, *given_a, *given_b; /* on the host */
    bool used_workspace, kept_inside;    /* it has changed some of it, and nothing around it */
    char log[4096];                      /* what it wrote to stderr */
} result;

result run_trial(void *library, const trial *t);
void free_result(result *r);

/* How often the log has this text. */
int times_logged(const result *r, const char *text);

#endif
