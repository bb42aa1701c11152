#include "device/tuning.h"

/* For each step, two numbers in double precision from every column that is left. */
int64_t tridiagonal_work_bytes(int64_t n, element type) {
    return n * (n + 1) * element_bytes(is_complex(type) ? ELEMENT_Z : ELEMENT_D);
}

int64_t panel_work_bytes(int64_t rows, int64_t band) {
    const int64_t blocks = min64(ceil_div(rows, PANEL_LEAST_ROWS), PANEL_MAX_BLOCKS);
    return lay_out_panel_work(band, blocks).end * element_bytes(ELEMENT_Z);
}

int64_t chase_work_bytes(const sweep_shape *shape, element type) {
    return ceil_div(shape->n, GPU_BAND) * CHASE_POST_ENTRIES * element_bytes(type);
}

/* For each eight reflectors of the longest wave, V and V T in double precision. */
int64_t wave_work_bytes(const sweep_shape *shape, element type) {
    const int64_t entry = element_bytes(is_complex(type) ? ELEMENT_Z : ELEMENT_D);
    return group_steps(shape, 0) * round_up(shape->group, 8) * 2 * (shape->band + 8) * entry;
}

/* Partial products, which are added in a fixed order. */
int64_t hermitian_work_bytes(const triangle_shape *shape, element type, int64_t columns) {
    const int64_t tiles = ceil_div(shape->n, GPU_TILE);
    if (columns > THIN_COLUMNS)
        return max64(tiles, min64(WIDE_TARGET_BLOCKS, WIDE_MAX_PARTIALS * tiles)) * GPU_TILE *
               GPU_BAND * element_bytes(type);
    const int64_t end = triangle_next_owned(shape, triangle_blocks(shape));
    return (thin_rows_before(shape, end) + thin_pieces_before(shape, end) * shape->block) *
           columns * element_bytes(type);
}
