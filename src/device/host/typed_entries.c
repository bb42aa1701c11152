/* Operations that go entry by entry, and the table of all kernels of one precision. */
#include "device/host/scalar.h"

#include <math.h>

static void host_axpby(const operation *op, void *scratch) {
    (void)scratch;
    const view to = op->move.to;
    const scalar alpha = make_scalar(op->alpha), beta = make_scalar(op->beta);
    for (int64_t j = 0; j < to.cols; j++) {
        scalar *out = entry(to, 0, j);
        const scalar *in = entry(op->move.from, 0, j);
        for (int64_t i = 0; i < to.rows; i++) {
            const scalar x = alpha == 0 ? 0 : in[op->reverse ? to.rows - 1 - i : i];
            out[i] = alpha * (op->conjugate ? conjugate(x) : x) + (beta == 0 ? 0 : beta * out[i]);
        }
    }
}

static void host_transpose(const operation *op, void *scratch) {
    (void)scratch;
    const view to = op->move.to;
    for (int64_t j = 0; j < to.cols; j++)
        for (int64_t i = 0; i < to.rows; i++)
            *entry(to, i, j) = conjugate(*entry(op->move.from, j, i));
}

static void host_reverse(const operation *op, void *scratch) {
    (void)scratch;
    const view to = op->move.to;
    for (int64_t j = 0; j < to.cols; j++)
        for (int64_t i = 0; i < ceil_div(to.rows, 2); i++) {
            const int64_t row = to.rows - 1 - i, col = op->columns_too ? to.cols - 1 - j : j;
            const scalar x = *entry(to, i, j);
            if (i < row || j < col) {
                *entry(to, i, j) = *entry(to, row, col);
                *entry(to, row, col) = x;
            }
        }
}

static void host_fill_upper(const operation *op, void *scratch) {
    (void)scratch;
    const view to = op->move.to;
    const view from = op->fill == UPPER_MIRROR ? to : op->move.from;
    for (int64_t j = 0; j < to.cols; j++) {
        for (int64_t i = 0; i < j; i++)
            *entry(to, i, j) = op->fill == UPPER_ZERO   ? 0
                               : op->fill == UPPER_COPY ? *entry(from, i, j)
                                                        : conjugate(*entry(from, j, i));
        if (op->fill == UPPER_MIRROR)
            *entry(to, j, j) = (real)creal(*entry(to, j, j));
    }
}

static void host_survey(const operation *op, void *scratch) {
    (void)scratch;
    const view from = op->move.from;
    for (int64_t j = 0; j < from.cols; j++) {
        const scalar *column = entry(from, 0, j);
        column_survey found = {.diagonal = {creal(column[j]), cimag(column[j])}};
        for (int64_t i = j; i < from.rows && found.bad_row == 0; i++) {
            const double re = fabs(creal(column[i])), im = i == j ? 0 : fabs(cimag(column[i]));
            found.squares += (i == j ? 1 : 2) * (re * re + im * im);
            if (!isfinite(re) || !isfinite(im))
                found.bad_row = (double)i + 1;
            else if (i > j && (re > found.coupling || im > found.coupling))
                found.coupling = fmax(re, im);
        }
        ((column_survey *)op->move.to.data)[j] = found;
    }
}

static void host_scale(const operation *op, void *scratch) {
    (void)scratch;
    const view to = op->move.to;
    for (int64_t j = 0; j < to.cols; j++) {
        real *parts = (real *)entry(to, 0, j);
        for (int64_t i = 0; i < to.rows * COMPLEX_OR_REAL(2, 1); i++)
            parts[i] = (real)ldexp(parts[i], op->exponent);
    }
}

static void host_apply_leaves(const operation *op, void *scratch) {
    const level_shape *level = &op->shape.level;
    const view to = op->leaves.to;
    const int64_t batch = HOST_SCRATCH_BYTES / (int64_t)sizeof(double) / merge_largest(level);
    for (int64_t leaf = 0; leaf < level->merges; leaf++) {
        const int64_t first = merge_start(level, leaf), size = merge_start(level, leaf + 1) - first;
        for (int64_t col = 0; size && col < to.cols; col += batch) {
            const int64_t cols = min64(batch, to.cols - col);
            const view x = view_part(op->leaves.from, first, col, size, cols),
                       q = view_rows(op->leaves.leaves, first, size);
            double *product = scratch;
            FORTRAN(dgemm)
            (op->adjoint ? "T" : "N", "N", INTEGER(size), INTEGER(cols), INTEGER(size), DOUBLE(1),
             ARRAY(q), ARRAY(x), DOUBLE(0), product, INTEGER(size), 1, 1);
            for (int64_t j = 0; j < cols; j++)
                for (int64_t i = 0; i < size; i++)
                    *entry(to, first + i, col + j) = (real)product[j * size + i];
        }
    }
}

static void host_convert(const operation *op, void *scratch) {
    (void)scratch;
    enum { PARTS = COMPLEX_OR_REAL(2, 1) };
    const bool joining = !view_empty(op->convert.order);
    const view matrix = op->views[!joining], parts = op->views[joining];
    for (int64_t j = 0; j < parts.cols; j++) {
        real *whole = (real *)entry(matrix, 0, j / PARTS) + j % PARTS;
        double *part = (double *)view_at(parts, 0, j);
        for (int64_t i = 0; i < parts.rows; i++)
            if (joining)
                whole[i * PARTS] = (real)part[((const int32_t *)op->convert.order.data)[i]];
            else
                part[i] = whole[i * PARTS];
    }
}

host_kernel *const TYPED(host_kernels)[OP_COUNT] = {
    [OP_AXPBY] = host_axpby,
    [OP_TRANSPOSE] = host_transpose,
    [OP_REVERSE] = host_reverse,
    [OP_FILL_UPPER] = host_fill_upper,
    [OP_SURVEY] = host_survey,
    [OP_SCALE] = host_scale,
    [OP_GEMM] = TYPED(host_gemm),
    [OP_TRSM] = TYPED(host_trsm),
    [OP_CHOLESKY] = TYPED(host_cholesky),
    [OP_DIAGONALIZE] = TYPED(host_diagonalize),
    [OP_HERMITIAN_PRODUCT] = TYPED(host_hermitian_product),
    [OP_INNER_PRODUCTS] = TYPED(host_inner_products),
    [OP_TRIDIAGONALIZE] = TYPED(host_tridiagonalize),
    [OP_FACTOR_PANEL] = TYPED(host_factor_panel),
    [OP_CHASE] = TYPED(host_chase),
    [OP_APPLY_WAVE] = TYPED(host_apply_wave),
    [OP_FORM_BUNDLES] = TYPED(host_form_bundles),
    [OP_APPLY_LEAVES] = host_apply_leaves,
    [OP_CONVERT] = host_convert,
    [OP_WRITE_SAMPLES] = TYPED(host_write_samples),
    [OP_FIND_COEFFICIENTS] = TYPED(host_find_coefficients),
    [OP_SWAP_COLUMNS] = TYPED(host_swap_columns),
    [OP_PREPARE_BATCH] = TYPED(host_prepare_batch),
    [OP_CHECK_BATCH] = TYPED(host_check_batch),
    [OP_FACTOR_BATCH] = TYPED(host_factor_batch),
    [OP_TRANSFORM_BATCH] = TYPED(host_transform_batch),
};
