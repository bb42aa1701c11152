/* Within a node, a process copies its part of a matrix straight to or from a copier's buffer. In a
 * message it would pass through the one thread that calls MPI for all of a worker's copiers. */
#ifndef BIGEIG_PROCESSES_SHARING_H
#define BIGEIG_PROCESSES_SHARING_H

#include "processes/cluster.h"

/* All processes call it. Nothing is shared unless all can reach their neighbours' buffers, which
 * those in separate containers cannot. */
void share_buffers(cluster *c, int node);

void unshare_buffers(cluster *c);

/* Whether that process and this one have each other's buffers. */
static inline bool shares_with(const cluster *c, int process) {
    return c->shares && c->buffers[process].node == c->buffers[c->net->index].node;
}

#endif
