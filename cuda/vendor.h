/* cuBLAS and cuSOLVER are loaded when the first GPU opens. So bigeig loads where there are none,
 * and shares those that the program has brought. */
#ifndef BIGEIG_CUDA_VENDOR_H
#define BIGEIG_CUDA_VENDOR_H

#include "device/device.h"

#include <cublas_v2.h>
#include <cusolverDn.h>

/* clang-format off */
#define IN_FOUR_PRECISIONS(X, name) \
    X(cublasS##name##_64) X(cublasD##name##_64) X(cublasC##name##_64) X(cublasZ##name##_64)
#define CUBLAS_FUNCTIONS(X) \
    X(cublasCreate) X(cublasSetStream) X(cublasSetMathMode) X(cublasDestroy) X(cublasZgemm3m_64) \
    X(cublasGetVersion) X(cublasSetWorkspace) \
    IN_FOUR_PRECISIONS(X, gemv) IN_FOUR_PRECISIONS(X, gemm) IN_FOUR_PRECISIONS(X, trsm)
#define CUSOLVER_FUNCTIONS(X) \
    X(cusolverDnCreate) X(cusolverDnSetStream) X(cusolverDnDestroy) \
    X(cusolverDnXsyevd_bufferSize) X(cusolverDnXsyevd)
/* clang-format on */

#define AS_FIELD(function)                                                                         \
    __typeof__(function) *function; /* NOLINT(bugprone-macro-parentheses)                          \
                                     */
typedef struct {
    CUBLAS_FUNCTIONS(AS_FIELD)
    CUSOLVER_FUNCTIONS(AS_FIELD)
    /* cusolverDnXsyevBatched and its query, which are NULL before CUDA 12.6. They take the
     * arguments of Xsyevd's, and then the number of matrices. */
    cusolverStatus_t (*batch_work)(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                   cublasFillMode_t, int64_t, cudaDataType, const void *, int64_t,
                                   cudaDataType, const void *, cudaDataType, size_t *, size_t *,
                                   int64_t);
    cusolverStatus_t (*solve_batch)(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                    cublasFillMode_t, int64_t, cudaDataType, void *, int64_t,
                                    cudaDataType, void *, cudaDataType, void *, size_t, void *,
                                    size_t, int *, int64_t);
} vendor_functions;

extern vendor_functions vendor;

/* Fills `vendor`, or fails the device's call. */
bool load_vendor(device *d);

#endif
