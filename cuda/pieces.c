#include "pieces.h"

#include "device/tuning.h"

/* Some kernels of cuBLAS 13.1 form offsets in 32 bits even under its 64-bit interface, such as that
 * of sgemm for a result of one row. It picks among many by shape, so every call keeps under the
 * limit. */
int64_t columns_per_call(int64_t cols, int64_t ld) {
    const int64_t most = max64(INT32_MAX / ld, 1), width = ceil_div(cols, ceil_div(cols, most));
    return min64(round_up(width, GPU_TILE), most);
}

/* A part of op(v), as a view of v. */
static view applied_part(view v, char trans, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    return trans == 'N' ? view_part(v, row, col, rows, cols) : view_part(v, col, row, cols, rows);
}

gemm_size size_of_gemm(const operation *op) {
    const view a = op->product.a, c = op->product.c;
    return (gemm_size){c.rows, c.cols, op->trans_a == 'N' ? a.cols : a.rows};
}

gemm_size within_offsets(const operation *op) {
    const int64_t a = op->product.a.ld, b = op->product.b.ld;
    const bool plain_a = op->trans_a == 'N', plain_b = op->trans_b == 'N';
    const gemm_size all = size_of_gemm(op);
    return (gemm_size){
        columns_per_call(all.rows, plain_a ? 1 : a),
        columns_per_call(all.cols, max64(plain_b ? b : 1, op->product.c.ld)),
        columns_per_call(max64(all.terms, 1), max64(plain_a ? a : 1, plain_b ? 1 : b))};
}

/* Halves the longest side that the work space depends on. The emulation needs less for longer sums
 * than for a larger result, up to 8192 terms. */
gemm_size within_work(gemm_size piece, const operation *op) {
    const element type = op->product.c.type;
    while (gemm_work_bytes(type, piece.rows, piece.cols, piece.terms) >
           view_bytes(op->product.work)) {
        int64_t *longest = piece.rows > piece.cols && !is_single(type) ? &piece.rows : &piece.cols;
        longest = piece.terms > min64(2 * *longest, 8192) ? &piece.terms : longest;
        *longest = round_up(*longest / 2, GPU_BAND);
    }
    return piece;
}

void gemm_in_pieces(device *d, const operation *op, gemm_size piece, gemm_runner *call) {
    const gemm_size all = size_of_gemm(op);
    for (int64_t col = 0; col < all.cols; col += piece.cols)
        for (int64_t row = 0; row < all.rows; row += piece.rows)
            for (int64_t first = 0; first < max64(all.terms, 1); first += piece.terms) {
                const int64_t rows = min64(piece.rows, all.rows - row),
                              cols = min64(piece.cols, all.cols - col),
                              terms = min64(piece.terms, all.terms - first);
                operation part = *op;
                part.product.c = view_part(op->product.c, row, col, rows, cols);
                part.product.a = applied_part(op->product.a, op->trans_a, row, first, rows, terms);
                part.product.b = applied_part(op->product.b, op->trans_b, first, col, terms, cols);
                part.beta = first ? (number){1, 0} : op->beta;
                call(d, &part);
            }
}
