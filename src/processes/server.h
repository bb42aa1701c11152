/* A process's answers to the workers' requests. It runs on the calling thread. */
#ifndef BIGEIG_PROCESSES_SERVER_H
#define BIGEIG_PROCESSES_SERVER_H

#include "processes/cluster.h"

/* One poll. True if anything happened. */
bool serve_requests(cluster *c);
bool is_serving(const cluster *c);

/* The GPU of a worker of this process, or -1. */
static inline int card_of(const cluster *c, int worker) {
    return c->team->devices[c->addresses[worker].seat].gpu;
}

/* Between host memory and this process's part of a matrix, which is on that card unless it is -1.
 */
void copy_local(int card, view to, view from, failure *f);

#endif
