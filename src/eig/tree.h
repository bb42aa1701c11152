/* The eigenvalues and vectors of the tridiagonal matrix. */
#ifndef BIGEIG_EIG_TREE_H
#define BIGEIG_EIG_TREE_H

#include "plan/workspace.h"
#include "team/team.h"

/* Leaves the ascending eigenvalues in rank 0's host values, and the tree on every rank. The values
 * of several matrices stay in the order of their positions instead. */
void build_merge_tree(rank *r, const tree_space *tree);

/* Some of the tridiagonal matrix's eigenvectors. `positions` are taken from the tree's `order`. */
void apply_tree(rank *r, const tree_space *tree, view positions, view vectors);

/* Multiplies by the transpose of all of them. */
void apply_tree_adjoint(rank *r, const tree_space *tree, view rows);

#endif
