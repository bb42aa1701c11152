/* The sizes that the CUDA kernels are built around, and the work space that follows from them.
 * Every back end is given that much, so that a plan needs no device. */
#ifndef BIGEIG_DEVICE_TUNING_H
#define BIGEIG_DEVICE_TUNING_H

#include "device/sweeps.h"
#include "device/triangle.h"

enum {
    GPU_BAND = 64,
    WIDE_BAND = 256,        /* for cards on which cuBLAS emulates double precision */
    GPU_TILE = 128,         /* block columns are a multiple of this wide */
    PANEL_MAX_BLOCKS = 160, /* thread blocks that factor one panel */
    PANEL_LEAST_ROWS = 128, /* that each of them takes */
    THIN_COLUMNS = 8, /* a Hermitian product with no more is bound by memory, not arithmetic */
    THIN_ROWS = 512,  /* rows that one thread block of such a product takes */
    WIDE_MAX_PARTIALS = 32,   /* parts that a wider product has room for in each sum */
    WIDE_TARGET_BLOCKS = 4096 /* and thread blocks past which it cuts no further */
};

/* What the chase passes to one window: a reflector and a column, at twice their size, and a flag.
 */
enum { CHASE_POST_ENTRIES = 2 * (2 * GPU_BAND + 2) };

/* What it keeps of a window between two legs: two blocks, a row and a column. */
enum { PARKED_ENTRIES = 2 * GPU_BAND * (GPU_BAND + 2) };

/* OP_TRIDIAGONALIZE keeps three columns in shared memory, of which some cards have 64 KiB. That
 * bounds the order in double precision. At these orders the two-stage method is already faster. */
enum { MAX_TRIDIAGONAL_REAL = 2560, MAX_TRIDIAGONAL_C = 1792, MAX_TRIDIAGONAL_Z = 1344 };
HOST_DEVICE int64_t max_tridiagonal_order(element type) {
    return type == ELEMENT_Z   ? MAX_TRIDIAGONAL_Z
           : type == ELEMENT_C ? MAX_TRIDIAGONAL_C
                               : MAX_TRIDIAGONAL_REAL;
}

/* Up to this order, OP_DIAGONALIZE is one kernel, which needs no work space. */
enum { MAX_JACOBI_ORDER = 32 };

/* A gemm that would need more work space, to be split or emulated, is cut into pieces. */
enum { MOST_SPLIT_BYTES = 16 << 20, MOST_EMULATION_BYTES = 1 << 30 };
enum { SPLIT_TERMS = 32 }; /* of a split gemm's short sums */

/* One partial sum of a wide product. It needs room for one, and is faster with more. */
HOST_DEVICE int64_t partial_bytes(int64_t rows, element type) {
    return round_up(rows, GPU_TILE) * GPU_BAND * element_bytes(type);
}

/* A thin product keeps a sum for every row of every block column, and for every column of every
 * piece of THIN_ROWS rows. These say where those of block column j begin. */
HOST_DEVICE int64_t thin_rows_before(const triangle_shape *t, int64_t j) {
    return triangle_offset(t, j) / t->block;
}
HOST_DEVICE int64_t thin_pieces_before(const triangle_shape *t, int64_t j) {
    return thin_rows_before(t, j) / THIN_ROWS + triangle_local_index(t, j);
}

/* Where the parts of a panel's work begin, in entries of double precision. */
typedef struct {
    int64_t gram, tau; /* V^H V, and each reflector's tau */
    int64_t factored;  /* whether the panel was factored from its inner products */
    int64_t totals;    /* for each column, its products with all columns and then its pivot row */
    int64_t partials;  /* for each of those products, every thread block's partial sum */
    int64_t end;
} panel_work_layout;

HOST_DEVICE panel_work_layout lay_out_panel_work(int64_t band, int64_t thread_blocks) {
    panel_work_layout at;
    at.gram = 0;
    at.tau = at.gram + band * band;
    at.factored = at.tau + band;
    at.totals = at.factored + 16;
    at.partials = at.totals + 2 * band * band;
    at.end = at.partials + thread_blocks * band * band;
    return at;
}

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes of each operation's `work`. */
int64_t tridiagonal_work_bytes(int64_t n, element type);
int64_t panel_work_bytes(int64_t rows, int64_t band);
int64_t chase_work_bytes(const sweep_shape *shape, element type);
int64_t wave_work_bytes(const sweep_shape *shape, element type);
int64_t gemm_work_bytes(element type, int64_t rows, int64_t cols, int64_t terms);
int64_t hermitian_work_bytes(const triangle_shape *shape, element type, int64_t columns);

#ifdef __cplusplus
}
#endif

#endif
