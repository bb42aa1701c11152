/* Compares the tiles of a triangle with their mirror images. The image is first copied as it lies,
 * so that both are read from memory down their columns. */
#include "asymmetry.h"

#include "device/host/scalar.h"

#include <string.h>
#include <tgmath.h>

enum {
    PARTS = COMPLEX_OR_REAL(2, 1),
    TILE_LD = TILE + CACHE_LINE / sizeof(scalar),
    COLUMNS_AHEAD = 3
};

/* Of each row of a tile. */
typedef struct {
    real gap[TILE], size[TILE];
} maxima;

/* A tile's columns are too short for the processor to see what is read next. */
static const real *column_with_prefetch(view v, int64_t j) {
    if (j + COLUMNS_AHEAD < v.cols)
        for (int64_t i = 0; i < v.rows; i += CACHE_LINE / (int64_t)sizeof(scalar))
            __builtin_prefetch(view_at(v, i, j + COLUMNS_AHEAD));
    return (const real *)view_at(v, 0, j);
}

static real magnitude(real x) {
    const real size = fabs(x), infinite = INFINITY;
    return size < infinite ? size : infinite;
}

/* Raises the maxima of the tile's rows, and returns those of this column, which is a row of the
 * image. */
static asymmetry compare(const real *restrict column, const real *restrict row, int64_t first,
                         int64_t end, maxima *restrict most) {
    real most_gap = 0, most_size = 0;
#pragma omp simd reduction(max : most_gap, most_size)
    for (int64_t i = first; i < end; i++) {
        const real *own = column + i * PARTS, *image = row + i * TILE_LD * PARTS;
        real gap = magnitude(own[0] - image[0]), size = magnitude(own[0]);
        if (PARTS == 2) {
            const real imaginary_gap = magnitude(own[1] + image[1]), imaginary = magnitude(own[1]);
            gap = LARGER(gap, imaginary_gap);
            size = LARGER(size, imaginary);
        }
        most->gap[i] = LARGER(most->gap[i], gap);
        most->size[i] = LARGER(most->size[i], size);
        most_gap = LARGER(most_gap, gap);
        most_size = LARGER(most_size, size);
    }
    return (asymmetry){most_gap, most_size, 0};
}

void TYPED(measure_strip)(view a, bool upper, int64_t first, void *tile, asymmetry *found) {
    const int64_t width = min64(TILE, a.cols - first), end = upper ? first + width : a.rows;
    real *copy = tile;
    for (int64_t top = upper ? 0 : first; top < end; top += TILE) {
        const int64_t height = min64(TILE, end - top);
        const view own = view_part(a, top, first, height, width),
                   image = view_part(a, first, top, width, height);
        for (int64_t i = 0; i < height; i++)
            memcpy(copy + i * TILE_LD * PARTS, column_with_prefetch(image, i),
                   (size_t)width * sizeof(scalar));
        maxima most;
        for (int64_t i = 0; i < height; i++)
            most.gap[i] = most.size[i] = 0;
        for (int64_t j = 0; j < width; j++) {
            const int64_t from = top == first && !upper ? j + 1 : 0,
                          to = top == first && upper ? j : height;
            raise_asymmetry(&found[first + j], compare(column_with_prefetch(own, j),
                                                       copy + j * PARTS, from, to, &most));
        }
        for (int64_t i = 0; i < height; i++)
            raise_asymmetry(&found[top + i], (asymmetry){most.gap[i], most.size[i], 0});
    }
    for (int64_t j = first; j < first + width; j++) {
        const real *parts = (const real *)view_at(a, j, j);
        raise_asymmetry(&found[j], (asymmetry){COMPLEX_OR_REAL(magnitude(2 * parts[1]), 0), 0,
                                               magnitude(parts[0])});
    }
}
