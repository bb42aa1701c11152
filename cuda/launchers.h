/* The kernels' C entry points. operation.h says what each computes. */
#ifndef BIGEIG_CUDA_LAUNCHERS_H
#define BIGEIG_CUDA_LAUNCHERS_H

#include "device/operation.h"
#include "device/tuning.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    cudaStream_t stream;
    int capability; /* as kernel_capability gives it */
    int processors;
    int shared_bytes; /* that one thread block may use */
} gpu;

typedef cudaError_t launcher(const gpu *g, const operation *op);

launcher launch_axpby, launch_transpose, launch_reverse, launch_fill_upper, launch_survey,
    launch_scale, launch_convert;
launcher launch_thin_product, launch_wide_product, launch_factor_panel, launch_narrow_chase,
    launch_wide_chase, launch_apply_wave, launch_form_bundles;
launcher launch_inner_products, launch_tridiagonalize;
launcher launch_solve_merges, launch_merge_columns, launch_descend, launch_apply_leaves;
launcher launch_write_samples, launch_find_coefficients, launch_swap_columns;
launcher launch_prepare_batch, launch_check_batch, launch_batch_pencils;

/* Finds R and V as OP_FACTOR_PANEL does, and sets `gram`, `tau` and `factored` in its work. T is
 * destroyed. Where that would not be accurate, it clears `factored` and leaves the panel alone. */
launcher launch_panel_from_gram;

/* OP_DIAGONALIZE, up to MAX_JACOBI_ORDER. */
launcher launch_jacobi;

/* The A100 and its successors. On the RTX series, three products of halves take longer than one in
 * single precision. */
#define HAS_FAST_TENSOR_CORES(capability)                                                          \
    ((capability) == 80 || (capability) == 90 || (capability) == 100)

/* Whether the products are made from halves, as in split.cuh. */
static inline bool can_split(const gpu *g, const operation *op) {
    return op->bounded && is_single(op->views[0].type) && HAS_FAST_TENSOR_CORES(g->capability);
}

/* OP_GEMM by split products, where they suit it better than cuBLAS. */
bool suits_split_gemm(const gpu *g, const operation *op);
launcher launch_split_gemm;

/* One diagonal tile of OP_CHOLESKY, with `first` rows before it. Sets info only if that is 0. */
enum { CHOLESKY_TILE = 64 };
launcher launch_cholesky_tile;

/* The compute capability, as 75, 80 or 90, that the kernels for the current card were built for. */
cudaError_t kernel_capability(int *capability);

#ifdef __cplusplus
}
#endif

#endif
