/* Cuts a gemm into pieces that one call can take. */
#ifndef BIGEIG_CUDA_PIECES_H
#define BIGEIG_CUDA_PIECES_H

#include "device/device.h"

typedef struct {
    int64_t rows, cols, terms;
} gemm_size;

/* How many of `cols` columns one call may take, so that no operand spans 2^31 entries. */
int64_t columns_per_call(int64_t cols, int64_t ld);

gemm_size size_of_gemm(const operation *op);

/* A piece that keeps to that limit, and a smaller one that the operation's work space serves. */
gemm_size within_offsets(const operation *op);
gemm_size within_work(gemm_size piece, const operation *op);

typedef void gemm_runner(device *d, const operation *op);
void gemm_in_pieces(device *d, const operation *op, gemm_size piece, gemm_runner *call);

#endif
