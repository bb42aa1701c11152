/* Starting NCCL among the workers. That is slow, so it waits until a job needs it. */
#ifndef BIGEIG_PROCESSES_NCCL_H
#define BIGEIG_PROCESSES_NCCL_H

#include "processes/cluster.h"

enum { DEFAULT_NCCL_TIMEOUT = 120 }; /* seconds */

/* All processes call it. If NCCL cannot be had, stalls or delivers wrong data, the workers keep to
 * MPI, unless it is `required`: then the call fails. True, on a process with a worker, if its sums
 * are as fast as only NVLink allows. */
bool start_nccl(cluster *c, bool required);

#endif
