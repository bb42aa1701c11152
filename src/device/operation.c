#include "device/operation.h"

const char *operation_name(opcode code) {
    static const char *const names[OP_COUNT] = {
        [OP_COPY] = "copy",
        [OP_ZERO] = "zero",
        [OP_AXPBY] = "axpby",
        [OP_TRANSPOSE] = "transpose",
        [OP_REVERSE] = "reverse",
        [OP_FILL_UPPER] = "fill_upper",
        [OP_SURVEY] = "survey",
        [OP_SCALE] = "scale",
        [OP_GEMM] = "gemm",
        [OP_TRSM] = "trsm",
        [OP_CHOLESKY] = "cholesky",
        [OP_DIAGONALIZE] = "diagonalize",
        [OP_HERMITIAN_PRODUCT] = "hermitian_product",
        [OP_INNER_PRODUCTS] = "inner_products",
        [OP_TRIDIAGONALIZE] = "tridiagonalize",
        [OP_FACTOR_PANEL] = "factor_panel",
        [OP_CHASE] = "chase",
        [OP_APPLY_WAVE] = "apply_wave",
        [OP_FORM_BUNDLES] = "form_bundles",
        [OP_SOLVE_MERGES] = "solve_merges",
        [OP_MERGE_COLUMNS] = "merge_columns",
        [OP_DESCEND] = "descend",
        [OP_APPLY_LEAVES] = "apply_leaves",
        [OP_CONVERT] = "convert",
        [OP_WRITE_SAMPLES] = "write_samples",
        [OP_FIND_COEFFICIENTS] = "find_coefficients",
        [OP_SWAP_COLUMNS] = "swap_columns",
        [OP_PREPARE_BATCH] = "prepare_batch",
        [OP_CHECK_BATCH] = "check_batch",
        [OP_FACTOR_BATCH] = "factor_batch",
        [OP_TRANSFORM_BATCH] = "transform_batch",
    };
    return names[code];
}
