/* All the eigenvectors on one device, with fewer flops than slabs take. */
#ifndef BIGEIG_EIG_FORWARD_H
#define BIGEIG_EIG_FORWARD_H

#include "dist/team.h"
#include "plan/workspace.h"

/* Chases the band in so many turns, and leaves (Q1 Q2)^H in the slab. */
void chase_forward(rank *r, const workspace *w, int turns);

/* Once the tree is built: the slab becomes Q1 Q2 Z. */
void finish_forward(rank *r, const workspace *w);

#endif
