/* The operations that cuBLAS and cuSOLVER run. Their handles use no atomics, so results repeat. */
#include "libraries.h"

#include "errors.h"
#include "pieces.h"
#include "state.h"

#include <stdlib.h>

/* A library's status hides the CUDA error behind it, so that is asked for first. */
static void library_fault(device *d, const char *call, int status, bool out_of_memory) {
    if (cuda_check(d, cudaStreamSynchronize(state_of(d)->streams[STREAM_COMPUTE]), call))
        device_fault(d, out_of_memory ? BIGEIG_ERROR_DEVICE_MEMORY : BIGEIG_ERROR_DEVICE,
                     "%s failed on GPU %d with status %d%s", call, d->gpu, status,
                     out_of_memory ? " (out of memory)" : "");
    cudaGetLastError();
}

static bool blas_check(device *d, cublasStatus_t status, const char *call) {
    if (status != CUBLAS_STATUS_SUCCESS)
        library_fault(d, call, (int)status, status == CUBLAS_STATUS_ALLOC_FAILED);
    return status == CUBLAS_STATUS_SUCCESS;
}

static bool solver_check(device *d, cusolverStatus_t status, const char *call) {
    if (status != CUSOLVER_STATUS_SUCCESS)
        library_fault(d, call, (int)status, status == CUSOLVER_STATUS_ALLOC_FAILED);
    return status == CUSOLVER_STATUS_SUCCESS;
}

#define BLAS_CALL(d, function, ...) blas_check(d, vendor.function(__VA_ARGS__), #function)
#define SOLVER_CALL(d, function, ...) solver_check(d, vendor.function(__VA_ARGS__), #function)

/* cuBLAS 13.1 brought the emulation. The headers of the build may be older. */
enum { FIRST_VERSION_TO_EMULATE = 130100, EMULATED_MATH = 8 };

/* This variable makes the emulation round its factors to a fixed number of bits. */
static bool has_fixed_mantissa(void) {
    return getenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT");
}

void open_libraries(device *d) {
    cuda_state *state = state_of(d);
    int version = 0;
    if (load_vendor(d) && BLAS_CALL(d, cublasCreate, &state->blas) &&
        BLAS_CALL(d, cublasSetStream, state->blas, state->streams[STREAM_COMPUTE]) &&
        BLAS_CALL(d, cublasGetVersion, state->blas, &version) &&
        SOLVER_CALL(d, cusolverDnCreate, &state->solver))
        SOLVER_CALL(d, cusolverDnSetStream, state->solver, state->streams[STREAM_COMPUTE]);
    d->rates.emulates &= version >= FIRST_VERSION_TO_EMULATE && !has_fixed_mantissa();
}

void close_libraries(device *d) {
    if (state_of(d)->solver)
        SOLVER_CALL(d, cusolverDnDestroy, state_of(d)->solver);
    if (state_of(d)->blas)
        BLAS_CALL(d, cublasDestroy, state_of(d)->blas);
}

/* The four precisions of a cuBLAS function differ only in their pointer types. */
#define TYPED_BLAS_CALL(d, type, name, ...)                                                        \
    ((type) == ELEMENT_S   ? BLAS_CALL(d, cublasS##name##_64, state_of(d)->blas, __VA_ARGS__)      \
     : (type) == ELEMENT_D ? BLAS_CALL(d, cublasD##name##_64, state_of(d)->blas, __VA_ARGS__)      \
     : (type) == ELEMENT_C ? BLAS_CALL(d, cublasC##name##_64, state_of(d)->blas, __VA_ARGS__)      \
                           : BLAS_CALL(d, cublasZ##name##_64, state_of(d)->blas, __VA_ARGS__))

/* Variables of the environment can make cuBLAS's default mode round its factors: to TF32, or to
 * fixed point with few bits. Its pedantic mode obeys none of them. That costs nothing in single
 * precision, but a sixth of the speed in double. */
static void set_arithmetic(device *d, element type, bool emulated) {
    BLAS_CALL(d, cublasSetMathMode, state_of(d)->blas,
              is_single(type) || has_fixed_mantissa() ? CUBLAS_PEDANTIC_MATH
              : emulated                              ? (cublasMath_t)EMULATED_MATH
                                                      : CUBLAS_DEFAULT_MATH);
}

/* Only then may cuBLAS emulate. It does so where it expects to gain, with as many bits as the
 * factors need to be as accurate as without. */
static bool is_emulated(const device *d, const operation *op) {
    return d->rates.emulates && !is_single(op->product.c.type) && !view_empty(op->product.work);
}

/* A real number is the first half of a complex one. */
typedef union {
    cuComplex single;
    cuDoubleComplex twice;
} blas_scalar;

static blas_scalar scalar_of(number x, element type) {
    return is_single(type) ? (blas_scalar){.single = {(float)x.re, (float)x.im}}
                           : (blas_scalar){.twice = {x.re, x.im}};
}

static cublasOperation_t blas_trans(char trans, element type) {
    return trans == 'N'                       ? CUBLAS_OP_N
           : trans == 'C' && is_complex(type) ? CUBLAS_OP_C
                                              : CUBLAS_OP_T;
}

/* From this size of a result on, three real products stand for the four of a complex one. Their
 * error has the same bound in norm. */
enum { LEAST_FOR_3M = 512 };

static void call_gemm(device *d, const operation *op) {
    set_arithmetic(d, op->product.c.type, is_emulated(d, op));
    const view a = op->product.a, b = op->product.b, c = op->product.c;
    blas_scalar alpha = scalar_of(op->alpha, c.type), beta = scalar_of(op->beta, c.type);
    const cublasOperation_t trans_a = blas_trans(op->trans_a, c.type),
                            trans_b = blas_trans(op->trans_b, c.type);
    const int64_t terms = trans_a == CUBLAS_OP_N ? a.cols : a.rows;
    if (c.cols == 1 && op->trans_b != 'C')
        TYPED_BLAS_CALL(d, c.type, gemv, trans_a, a.rows, a.cols, (void *)&alpha, (void *)a.data,
                        a.ld, (void *)b.data, trans_b == CUBLAS_OP_N ? 1 : b.ld, (void *)&beta,
                        (void *)c.data, 1);
    else if (c.type == ELEMENT_Z && min64(c.rows, c.cols) >= LEAST_FOR_3M && !is_emulated(d, op))
        BLAS_CALL(d, cublasZgemm3m_64, state_of(d)->blas, trans_a, trans_b, c.rows, c.cols, terms,
                  (void *)&alpha, (void *)a.data, a.ld, (void *)b.data, b.ld, (void *)&beta,
                  (void *)c.data, c.ld);
    else
        TYPED_BLAS_CALL(d, c.type, gemm, trans_a, trans_b, c.rows, c.cols, terms, (void *)&alpha,
                        (void *)a.data, a.ld, (void *)b.data, b.ld, (void *)&beta, (void *)c.data,
                        c.ld);
}

static void call_split_gemm(device *d, const operation *op) {
    const gpu card = card_on(d, STREAM_COMPUTE);
    cuda_check(d, launch_split_gemm(&card, op), "split_gemm");
}

/* Setting the stream again takes the work space back from cuBLAS. */
void run_gemm(device *d, const operation *op) {
    const cuda_state *state = state_of(d);
    const view work = op->product.work;
    const gpu card = card_on(d, STREAM_COMPUTE);
    if (suits_split_gemm(&card, op)) {
        gemm_in_pieces(d, op, within_work(size_of_gemm(op), op), call_split_gemm);
    } else if (!is_emulated(d, op)) {
        gemm_in_pieces(d, op, within_offsets(op), call_gemm);
    } else if (BLAS_CALL(d, cublasSetWorkspace, state->blas, work.data, (size_t)view_bytes(work))) {
        gemm_in_pieces(d, op, within_work(within_offsets(op), op), call_gemm);
        BLAS_CALL(d, cublasSetStream, state->blas, state->streams[STREAM_COMPUTE]);
    }
}

void run_trsm(device *d, const operation *op) {
    const view a = op->product.a, whole = op->product.c;
    const int64_t width = op->right ? whole.cols : columns_per_call(whole.cols, whole.ld);
    blas_scalar one = scalar_of((number){1, 0}, a.type);
    set_arithmetic(d, a.type, false);
    for (int64_t col = 0; col < whole.cols; col += width) {
        const view c = view_cols(whole, col, min64(width, whole.cols - col));
        TYPED_BLAS_CALL(d, c.type, trsm, op->right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                        CUBLAS_FILL_MODE_LOWER, blas_trans(op->trans_a, c.type),
                        CUBLAS_DIAG_NON_UNIT, c.rows, c.cols, (void *)&one, (void *)a.data, a.ld,
                        (void *)c.data, c.ld);
    }
}

void run_cholesky(device *d, const operation *op) {
    const view a = op->dense.a;
    const gpu card = card_on(d, STREAM_COMPUTE);
    CUDA_CALL(d, cudaMemsetAsync, op->dense.info.data, 0, sizeof(int32_t), card.stream);
    for (int64_t at = 0; at < a.rows; at += CHOLESKY_TILE) {
        const view column = view_part(a, at, at, a.rows - at, min64(CHOLESKY_TILE, a.rows - at)),
                   under = under_diagonal(column);
        const operation tile = {
            OP_CHOLESKY, .dense = {diagonal_block(column), .info = op->dense.info}, .first = at};
        if (!cuda_check(d, launch_cholesky_tile(&card, &tile), "cholesky") || under.rows == 0)
            return;
        const view rest =
            view_part(a, at + CHOLESKY_TILE, at + CHOLESKY_TILE, under.rows, under.rows);
        run_trsm(d, &(operation){OP_TRSM, .product = {under, .a = tile.dense.a}, .trans_a = 'C',
                                 .right = true});
        run_gemm(d, &(operation){OP_GEMM, .product = {rest, under, .b = under}, .alpha = {-1, 0},
                                 .beta = {1, 0}, .trans_a = 'N', .trans_b = 'C'});
    }
}

static const cudaDataType data_types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
static const cudaDataType real_types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_R_32F, CUDA_R_64F};

static cusolverEigMode_t eigen_mode(bool vectors) {
    return vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

typedef struct {
    size_t on_device, on_host;
} work_sizes;

/* The arguments with which the solvers for one matrix and for a batch begin, and their queries. */
#define EIGEN_ARGUMENTS(d, a, values, vectors)                                                     \
    state_of(d)->solver, NULL, eigen_mode(vectors), CUBLAS_FILL_MODE_LOWER, (a).rows,              \
        data_types[(a).type], (a).data, (a).ld, real_types[(a).type], values, data_types[(a).type]

static cusolverStatus_t query_work(device *d, view a, int64_t count, bool vectors,
                                   work_sizes *sizes) {
    if (count == 1)
        return vendor.cusolverDnXsyevd_bufferSize(EIGEN_ARGUMENTS(d, a, NULL, vectors),
                                                  &sizes->on_device, &sizes->on_host);
    return vendor.batch_work ? vendor.batch_work(EIGEN_ARGUMENTS(d, a, NULL, vectors),
                                                 &sizes->on_device, &sizes->on_host, count)
                             : CUSOLVER_STATUS_NOT_SUPPORTED;
}

int64_t library_work_bytes(device *d, element type, int64_t n, int64_t count, bool vectors) {
    if (n <= MAX_JACOBI_ORDER)
        return 0;
    work_sizes sizes = {0, 0};
    const view a = view_of(NULL, type, n, n, count == 1 ? round_up(n, 32) : n);
    return query_work(d, a, count, vectors, &sizes) == CUSOLVER_STATUS_SUCCESS
               ? (int64_t)sizes.on_device
               : -1;
}

void run_diagonalize(device *d, const operation *op) {
    const view a = op->dense.a, work = op->dense.work, values = op->dense.values;
    int *info = (int *)op->dense.info.data;
    work_sizes sizes = {0, 0};
    if (!solver_check(d, query_work(d, a, values.cols, op->vectors, &sizes),
                      "cuSOLVER's query of its workspace"))
        return;
    void *host_work = sizes.on_host ? malloc(sizes.on_host) : NULL;
    if (sizes.on_device > (size_t)view_bytes(work))
        device_fault(
            d, BIGEIG_ERROR_DEVICE,
            "cuSOLVER asks for %zu bytes of workspace, more than it did when the job was planned",
            sizes.on_device);
    else if (sizes.on_host && !host_work)
        device_fault(d, BIGEIG_ERROR_HOST_MEMORY, "cannot allocate %zu bytes for cuSOLVER",
                     sizes.on_host);
    else if (values.cols == 1)
        SOLVER_CALL(d, cusolverDnXsyevd, EIGEN_ARGUMENTS(d, a, values.data, op->vectors), work.data,
                    sizes.on_device, host_work, sizes.on_host, info);
    else
        solver_check(d,
                     vendor.solve_batch(EIGEN_ARGUMENTS(d, a, values.data, op->vectors), work.data,
                                        sizes.on_device, host_work, sizes.on_host, info,
                                        values.cols),
                     "cusolverDnXsyevBatched");
    if (host_work)
        CUDA_CALL(d, cudaStreamSynchronize, state_of(d)->streams[STREAM_COMPUTE]);
    free(host_work);
}
