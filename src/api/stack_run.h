/* How far the solving of a stack has come, and the reports of that to the caller. */
#ifndef BIGEIG_API_STACK_RUN_H
#define BIGEIG_API_STACK_RUN_H

#include "api/context.h"
#include "eig/stack.h"

typedef struct {
    bigeig_context *ctx;
    stack stack;
    int64_t next, left;   /* the first unsolved problem, and how many there are */
    int64_t at_work;      /* so many of those, in the running job */
    bigeig_progress tell; /* the caller's callback */
    void *user;
    double told;
    failure *own_failures; /* of the problems at work, if they are dealt out */
} stack_run;

/* A report from a device's thread would be a large part of a short job's time. So only a `watched`
 * job makes them, and any other is reported before it begins. */
void begin_job(stack_run *run, int64_t problems, bool watched);

/* Whether one problem takes a tenth of a second or more. */
bool takes_long(const stack_run *run);

int64_t unsolved_from(const stack *s, int64_t index);
void note_solved(stack_run *run, int64_t index, int64_t found);

/* Puts the matrix's number before the message. */
void name_matrix(failure *f, int64_t index);

#endif
