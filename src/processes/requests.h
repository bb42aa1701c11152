/* What workers ask of the processes: blocks of the caller's matrices, and progress reports. */
#ifndef BIGEIG_PROCESSES_REQUESTS_H
#define BIGEIG_PROCESSES_REQUESTS_H

#include "processes/cluster.h"

/* The source and sink of a block-cyclic matrix. */
array array_on_grid(dealt_matrix *m, element type, int64_t rows, int64_t cols);

/* The same for a resident matrix, which `m` is to describe. Its blocks go through the host. */
array array_on_workers(dealt_matrix *m, tiling tiles, view shape);

/* Before team_ask. Over MPI, the calling thread may be asleep between two polls. */
void wake_caller(const rank *r);

/* Has the other processes that have a progress callback call it. */
void announce_progress(rank *r, double done);

#endif
