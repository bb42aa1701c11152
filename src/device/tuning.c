#include "device/tuning.h"

#include <math.h>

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
        return min64(max64(WIDE_TARGET_BLOCKS, min64(shape->ranks, 2) * tiles),
                     WIDE_MAX_PARTIALS * tiles) *
               GPU_TILE * GPU_BAND * element_bytes(type);
    const int64_t end = triangle_next_owned(shape, triangle_blocks(shape));
    return (thin_rows_before(shape, end) + thin_pieces_before(shape, end) * shape->block) *
           columns * element_bytes(type);
}

/* The bound in cuBLAS's manual, under "Fixed-Point Workspace Requirements", for its default of at
 * most 10 slices of a byte: the slices of both factors, and sums of 4 bytes for each run of terms.
 */
static int64_t emulation_bytes(element type, int64_t rows, int64_t cols, int64_t terms) {
    const double parts = 1 + is_complex(type), m = (double)round_up(rows, 1024),
                 n = (double)round_up(cols, 1024),
                 bytes = (m + n) * (10 * (double)round_up(terms, 128) + 4) * parts +
                         40 * m * n * parts * parts * (double)ceil_div(terms, 8192);
    return (int64_t)fmin(1.25 * bytes, 0x1p60) + (128 << 20);
}

/* In single precision, the halves of the right factor, as a real matrix. */
int64_t gemm_work_bytes(element type, int64_t rows, int64_t cols, int64_t terms) {
    const int64_t parts = 1 + is_complex(type);
    return is_single(type)
               ? 4 * round_up(parts * cols, GPU_TILE) * round_up(parts * terms, SPLIT_TERMS)
               : emulation_bytes(type, rows, cols, terms);
}
