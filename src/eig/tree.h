/* The eigenvalues and vectors of the tridiagonal matrix. */
#ifndef BIGEIG_EIG_TREE_H
#define BIGEIG_EIG_TREE_H

#include "dist/team.h"
#include "plan/workspace.h"

/* Leaves the ascending eigenvalues in rank 0's host_values, and the tree on every rank. */
void build_merge_tree(rank *r, const workspace *w);

/* The tridiagonal matrix's eigenvectors from number `first` on. */
void apply_tree(rank *r, const workspace *w, int64_t first, view vectors);

/* Multiplies by the transpose of all of them. */
void apply_tree_adjoint(rank *r, const workspace *w, view rows);

#endif
