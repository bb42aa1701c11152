/* A matrix that stays on the devices. A general one is cut across its longer side into one panel
 * per device; a Hermitian one is a triangle of block columns. */
#ifndef BIGEIG_MATVEC_RESIDENT_H
#define BIGEIG_MATVEC_RESIDENT_H

#include "team/arena.h"
#include "team/tiles.h"

/* From this width of a block column on, the gemm with its transpose fills a card. */
enum { WIDE_BLOCK = 2048 };

typedef struct {
    element type;
    char shape; /* 'G', 'L' or 'U' */
    int64_t m, n;
    int64_t block; /* of a triangle */
    int ranks;
    bool may_widen; /* its block, where that is faster and fits */
} resident_shape;

/* What a batch of vectors passes through. */
typedef struct {
    view in, out, spare; /* with no gaps between their columns, which are aligned */
    view sum;
} vector_buffers;

/* One device's part, with all the buffers that a product needs for a few vectors at a time. */
typedef struct {
    view memory;
    view panel;
    triangle triangle;
    vector_buffers vectors;
    view work;       /* of a Hermitian product with those */
    view transposed; /* for transposing; shares its memory with `work` */
} resident_part;

typedef struct {
    resident_shape shape;
    resident_part parts[BIGEIG_MAX_DEVICES]; /* by this process's devices */
} resident;

static inline bool cut_by_rows(const resident_shape *s) {
    return s->m >= s->n;
}

typedef struct {
    int64_t first, count;
} span;

static inline span part_of(int64_t total, int ranks, int index) {
    const int64_t first = part_start(total, ranks, index);
    return (span){first, part_start(total, ranks, index + 1) - first};
}

vector_buffers take_vector_buffers(const resident_shape *s, int64_t columns, arena *a);
void lay_out_resident(const resident_shape *s, int index, arena *a, resident_part *part);

/* Team jobs; the argument is the resident. A new matrix holds zeros. */
void allocate_resident(rank *r, void *matrix);
void release_resident(rank *r, void *matrix);

typedef struct {
    const resident *matrix;
    direction way; /* INWARD sets the block, and OUTWARD reads it */
    int64_t row, col;
    const array *block;
} block_move;

/* Team job; the argument is a block_move. */
void move_block(rank *r, void *move);

/* The tile from (row, col) on, of a matrix on these ranks. A Hermitian one has its lower triangle.
 */
tile resident_tile(const resident *matrix, const rank_map *ranks, const team *here, int64_t row,
                   int64_t col);

#endif
