/* During the reduction to a band, the ranks may form a grid of G rows and C columns, where G
 * divides C. Block (i, j) of A is then on the rank in row i mod G and column j mod C. With 2 by 4
 * ranks:
 *
 *     0                      The block rows are G sets, by i mod G. A rank's rows are of its `own`
 *     4 5                    set, and its columns mirror some rows of set j mod G.
 *     0 1 2
 *     4 5 6 7                Its blocks are a smaller triangle, whose block columns are dealt to
 *     0 1 2 3 0              C / G ranks. If the two sets are the same, that is Hermitian. If not,
 *     4 5 6 7 4 5            the rank has a partner with the two sets swapped.
 *
 * Between stages, block column j is whole on rank j mod P, which is in its column of the grid. That
 * is the grid with one row, for which nothing is moved. */
#ifndef BIGEIG_EIG_GRID_H
#define BIGEIG_EIG_GRID_H

#include "plan/workspace.h"
#include "team/team.h"

/* The rank's rows of block column j, which is in its column of the grid. There may be none. */
view local_column(const grid_space *g, int64_t j);

/* Moves A to the grid, or back. */
void move_to_grid(rank *r, const workspace *w);
void move_from_grid(rank *r, const workspace *w);

/* Each rank's `to`, which goes by the mirrored rows, gets what `from` has for those on its partner.
 */
void mirror(rank *r, stream s, const grid_space *g, view to, view from);

/* The other way round, and as a sum. A rank that is its own partner does nothing. */
void add_mirrored(rank *r, stream s, const grid_space *g, view to, view from, view scratch);

#endif
