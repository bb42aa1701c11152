/* The QR factorization of a block column's panels. Every rank makes both calls. */
#ifndef BIGEIG_EIG_PANEL_H
#define BIGEIG_EIG_PANEL_H

#include "eig/block_column.h"

/* Before the first panel, once the block column has all earlier block columns' updates. */
void deal_slices(rank *r, const band_space *s, const block_column *b);

/* Gives the panel its pending updates, and leaves R in it and V and T in reflectors_of, all on its
 * owner. Columns with no rows under the band are only brought up to date. */
void factor_panel(rank *r, const band_space *s, const block_column *b, int64_t panel);

#endif
