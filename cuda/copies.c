#include "copies.h"

#include "device/cards.h"
#include "driver.h"
#include "errors.h"
#include "state.h"

#include <limits.h>

bool cuda_adopt(device *d, const void *array) {
    struct cudaPointerAttributes where;
    if (!CUDA_CALL(d, cudaPointerGetAttributes, &where, array) ||
        (where.type != cudaMemoryTypeDevice && where.type != cudaMemoryTypeManaged))
        return false;
    /* Any card that the program has started may be writing managed memory. */
    const bool managed = where.type == cudaMemoryTypeManaged;
    if (managed || where.device != d->awaited) {
        for (int card = 0, cards = count_gpus(d->failure); card < cards; card++)
            if ((managed ? card_is_started(card) : card == where.device) &&
                CUDA_CALL(d, cudaSetDevice, card))
                cuda_check(d, wait_for_caller(d->callers_stream), "waiting for the caller's work");
        CUDA_CALL(d, cudaSetDevice, d->gpu);
        d->awaited = managed ? -1 : where.device;
    }
    if (where.device != d->gpu && is_pooled(array))
        state_of(d)->meets_pools = true;
    return true;
}

static bool is_out_of_reach(const device *d, view v) {
    return is_pooled(v.data) && card_of_address(v.data) != d->gpu;
}

/* Peer access does not open pooled memory to another card. Only cudaMemcpyPeerAsync reaches it, and
 * that takes no pitch and no spill memory. */
static void copy_with_pool(device *d, cudaStream_t on, view to, view from) {
    const int to_card = card_of_address(to.data), from_card = card_of_address(from.data);
    if (to_card < 0 || from_card < 0) {
        if (CUDA_CALL(d, cudaStreamSynchronize, on))
            copy_with_card(to_card < 0 ? from_card : to_card, to, from, d->failure);
        return;
    }
    const int64_t step = to.ld == to.rows && from.ld == from.rows ? to.cols : 1;
    for (int64_t j = 0; j < to.cols && !failed(d->failure); j += step)
        CUDA_CALL(d, cudaMemcpyPeerAsync, view_at(to, 0, j), to_card, view_at(from, 0, j),
                  from_card, (size_t)view_bytes(view_cols(to, j, step)), on);
}

void move_memory(device *d, stream s, const operation *op) {
    cudaStream_t on = state_of(d)->streams[s];
    const bool copying = op->code == OP_COPY;
    const view to = op->move.to, from = copying ? op->move.from : to;
    if (copying && state_of(d)->meets_pools &&
        (is_out_of_reach(d, to) || is_out_of_reach(d, from))) {
        copy_with_pool(d, on, to, from);
        return;
    }
    const size_t size = (size_t)element_bytes(to.type), width = (size_t)to.rows * size;
    const size_t to_pitch = (size_t)to.ld * size, from_pitch = (size_t)from.ld * size;
    const bool contiguous = to.cols == 1 || (to_pitch == width && from_pitch == width);
    if (!contiguous && to_pitch <= INT_MAX && from_pitch <= INT_MAX) { /* CUDA's limit on a pitch */
        if (copying)
            CUDA_CALL(d, cudaMemcpy2DAsync, to.data, to_pitch, from.data, from_pitch, width,
                      (size_t)to.cols, cudaMemcpyDefault, on);
        else
            CUDA_CALL(d, cudaMemset2DAsync, to.data, to_pitch, 0, width, (size_t)to.cols, on);
        return;
    }
    const size_t bytes = contiguous ? (size_t)view_bytes(to) : width;
    for (int64_t j = 0; j < (contiguous ? 1 : to.cols); j++)
        if (copying)
            CUDA_CALL(d, cudaMemcpyAsync, view_cols(to, j, 1).data, view_cols(from, j, 1).data,
                      bytes, cudaMemcpyDefault, on);
        else
            CUDA_CALL(d, cudaMemsetAsync, view_cols(to, j, 1).data, 0, bytes, on);
}
