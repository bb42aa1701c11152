/* Band to tridiagonal, and back. */
#ifndef BIGEIG_EIG_CHASE_H
#define BIGEIG_EIG_CHASE_H

#include "plan/workspace.h"
#include "team/team.h"

/* Leaves the band as it is, and the two diagonals in the rows of rank 0's `host_entries`. A lone
 * rank may chase several bands side by side. */
void chase_bulges(rank *r, const sweep_space *s, view host_entries);

/* Multiplies by Q2, or by its adjoint. All ranks call it, each with its own columns. */
void apply_sweeps(rank *r, const sweep_space *s, bool adjoint, view padded_vectors);

#endif
