/* A matrix that the workers hold, each some rectangles of it. */
#ifndef BIGEIG_TEAM_TILES_H
#define BIGEIG_TEAM_TILES_H

#include "team/array.h"

typedef struct {
    int worker;   /* or NOBODY, for entries that are not stored */
    view entries; /* on its device; in any other process, only their shape */
} tile;

typedef struct {
    /* The tile that begins at this entry. All that begin in one column are equally wide. */
    tile (*find)(const void *matrix, int64_t row, int64_t col);
    const void *matrix;
} tiling;

/* Cuts a block into parts that one worker holds, and visits each with its tile, of the same shape.
 */
typedef void tile_visitor(void *context, tile held, placement part);
void visit_tiles(tiling t, placement block, tile_visitor *visit, void *context);

#endif
