/* Band to tridiagonal, and back. */
#ifndef BIGEIG_EIG_CHASE_H
#define BIGEIG_EIG_CHASE_H

#include "dist/team.h"
#include "plan/workspace.h"

void chase_bulges(rank *r, const workspace *w);
void apply_sweeps(rank *r, const workspace *w, view padded_vectors);

/* The same for one of so many parts of the sweeps, which a lone rank makes and applies in order. */
void chase_part(rank *r, const workspace *w, int parts, int part);
void apply_part_adjoint(rank *r, const workspace *w, int parts, int part, view padded);

/* After the last sweep: leaves the tridiagonal matrix in rank 0's host_entries. */
void fetch_tridiagonal(rank *r, const workspace *w);

#endif
