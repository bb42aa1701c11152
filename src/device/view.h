/* A window on column-major memory. Every offset into a matrix is formed here, in 64 bits. */
#ifndef BIGEIG_DEVICE_VIEW_H
#define BIGEIG_DEVICE_VIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For the few formulas that host code and kernels must agree on. */
#ifdef __CUDACC__
#define HOST_DEVICE static inline __host__ __device__
#else
#define HOST_DEVICE static inline
#endif

typedef enum { ELEMENT_S, ELEMENT_D, ELEMENT_C, ELEMENT_Z, ELEMENT_BYTE } element;

/* rows is -1 in a view that was cut from outside its parent; no device accepts one. */
typedef struct {
    char *data;
    int64_t rows, cols, ld;
    element type;
} view;

HOST_DEVICE int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}
HOST_DEVICE int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}
HOST_DEVICE int64_t clamp64(int64_t x, int64_t low, int64_t high) {
    return max64(low, min64(x, high));
}
HOST_DEVICE int64_t ceil_div(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}
HOST_DEVICE int64_t round_up(int64_t a, int64_t b) {
    return ceil_div(a, b) * b;
}

/* Where part `index` begins when `total` things are cut into `parts` even parts. */
HOST_DEVICE int64_t part_start(int64_t total, int64_t parts, int64_t index) {
    return total / parts * index + total % parts * index / parts;
}

HOST_DEVICE bool is_complex(element type) {
    return type == ELEMENT_C || type == ELEMENT_Z;
}

HOST_DEVICE bool is_single(element type) {
    return type == ELEMENT_S || type == ELEMENT_C;
}

HOST_DEVICE element real_element(element type) {
    return is_single(type) ? ELEMENT_S : ELEMENT_D;
}

HOST_DEVICE int64_t element_bytes(element type) {
    return type == ELEMENT_BYTE ? 1 : type == ELEMENT_S ? 4 : type == ELEMENT_Z ? 16 : 8;
}

static inline view view_of(const void *data, element type, int64_t rows, int64_t cols, int64_t ld) {
    view result = {(char *)data, rows, cols, max64(ld, 1), type};
    return result;
}

/* An array of structs: one column each. */
static inline view view_of_records(const void *data, size_t bytes, int64_t count) {
    return view_of(data, ELEMENT_BYTE, (int64_t)bytes, count, (int64_t)bytes);
}

static inline bool view_empty(view v) {
    return v.rows == 0 || v.cols == 0;
}
static inline int64_t view_bytes(view v) {
    return v.rows * v.cols * element_bytes(v.type);
}

/* Bytes from the first entry to the end of the last. */
static inline int64_t view_extent(view v) {
    return view_empty(v) ? 0 : ((v.cols - 1) * v.ld + v.rows) * element_bytes(v.type);
}

/* The address of an entry that is known to exist. */
static inline char *view_at(view v, int64_t row, int64_t col) {
    return v.data + (col * v.ld + row) * element_bytes(v.type);
}

static inline view view_invalid(element type) {
    return view_of(NULL, type, -1, -1, 1);
}

static inline view view_part(view v, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    if (row < 0 || col < 0 || rows < 0 || cols < 0 || row + rows > v.rows || col + cols > v.cols)
        return view_invalid(v.type);
    const bool nowhere = !v.data || rows == 0 || cols == 0;
    return view_of(nowhere ? NULL : view_at(v, row, col), v.type, rows, cols, v.ld);
}

static inline view view_rows(view v, int64_t row, int64_t rows) {
    return view_part(v, row, 0, rows, v.cols);
}
static inline view last_rows(view v, int64_t rows) {
    return view_part(v, v.rows - rows, 0, rows, v.cols);
}
static inline view view_cols(view v, int64_t col, int64_t cols) {
    return view_part(v, 0, col, v.rows, cols);
}
static inline view view_below(view v, int64_t row) {
    return view_rows(v, row, v.rows - row);
}

/* One of so many equal parts that lie side by side. */
static inline view column_share(view v, int64_t count, int64_t index) {
    return view_cols(v, v.cols / count * index, v.cols / count);
}

/* Another shape on the memory of a whole buffer. */
static inline view view_reshape(view buffer, element type, int64_t rows, int64_t cols, int64_t ld) {
    const view result = view_of(buffer.data, type, rows, cols, ld);
    return view_extent(result) <= view_extent(buffer) ? result : view_invalid(type);
}

/* The shape and type of `like`, with no gaps between its columns. */
static inline view packed_like(view buffer, view like) {
    return view_reshape(buffer, like.type, like.rows, like.cols, like.rows);
}

/* Row d of the result is the d-th diagonal under v's main one. */
static inline view view_diagonals(view v, int64_t diagonals) {
    if (v.cols + diagonals - 1 > v.rows)
        return view_invalid(v.type);
    return view_of(v.data, v.type, diagonals, v.cols, v.ld + 1);
}

#endif
