#include "team/tiles.h"

void visit_tiles(tiling t, placement block, tile_visitor *visit, void *context) {
    const view all = block.inner;
    for (int64_t left = 0, cols = 0; left < all.cols && all.rows > 0; left += cols)
        for (int64_t top = 0, rows = 0; top < all.rows; top += rows) {
            const int64_t row = block.row + top, col = block.col + left;
            const tile found = t.find(t.matrix, row, col);
            rows = min64(found.entries.rows, all.rows - top);
            cols = min64(found.entries.cols, all.cols - left);
            if (found.worker != NOBODY)
                visit(context, (tile){found.worker, view_part(found.entries, 0, 0, rows, cols)},
                      (placement){view_part(all, top, left, rows, cols), row, col});
        }
}
