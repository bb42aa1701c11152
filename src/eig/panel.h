/* The QR factorization of a block column's panels, and where its results stay. */
#ifndef BIGEIG_EIG_PANEL_H
#define BIGEIG_EIG_PANEL_H

#include "eig/block_column.h"

/* Gives the panel its pending updates, and leaves V and T in v_and_t, on the ranks that hold it.
 * Columns with no rows under the band are only brought up to date. Every rank calls it. */
void factor_panel(rank *r, const band_space *s, const block_column *b, int64_t panel);

/* After that the panel's part of the band is final, and its reflectors then take its place. */
void keep_panel(const rank *r, const workspace *w, const block_column *b, int64_t panel);

/* On the owner of the whole block column: makes one T for all its panels. */
void join_panels(device *d, const workspace *w, const block_column *b);

#endif
