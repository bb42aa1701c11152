/* The transports between the workers of several processes.
 *
 * A failure is known at first to one process only. So every exchange begins with an agreement, and
 * once begun is carried through. It ends with another, since a rank that failed midway has sent
 * rubbish, which nothing may use. A rank that has failed makes no more calls, until `leave_job`
 * tells the others: all agreements are alike, so it meets them in whichever they have come to. */
#ifndef BIGEIG_PROCESSES_TRANSPORTS_H
#define BIGEIG_PROCESSES_TRANSPORTS_H

#include "processes/cluster.h"

/* Through host memory and MPI; from card to card; and the same with NCCL's collectives, which take
 * all the workers. */
extern const transport mpi_transport, nccl_pairs_transport, nccl_transport;

/* The last agreement of a job. */
void leave_job(rank *r);

#endif
