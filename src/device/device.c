#include "device/device.h"

#include "device/tuning.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void device_fault(device *d, bigeig_status status, const char *format, ...) {
    char message[MESSAGE_BYTES];
    const size_t used =
        (size_t)snprintf(message, sizeof message, "device %d, stage \"%s\": ", d->index,
                         bigeig_stage_name(d->stage));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - used, format, arguments);
    va_end(arguments);
    fail_on(d->failure, d->index, status, message);
}

void *device_allocate(device *d, int64_t bytes) {
    if (failed(d->failure) || bytes == 0)
        return NULL;
    if (bytes <= d->loan.bytes)
        return d->loan.memory;
    void *memory = d->backend->allocate(d, MEMORY_DEVICE, bytes);
    if (memory) {
        d->held += bytes;
        d->peak = max64(d->peak, d->held);
    }
    return memory;
}

void device_release(device *d, void *memory, int64_t bytes) {
    if (!memory || memory == d->loan.memory)
        return;
    d->backend->release(d, MEMORY_DEVICE, memory);
    d->held -= bytes;
}

static bool same_shape(view a, view b) {
    return a.rows == b.rows && a.cols == b.cols;
}

static view as_applied(view v, char trans) {
    return trans == 'N' ? v : view_of(v.data, v.type, v.cols, v.rows, v.ld);
}

/* Whether the operands are inside their buffers and, where the library that runs the operation
 * would take their sizes on trust, agree. */
static bool well_formed(const operation *op) {
    for (int i = 0; i < OPERATION_VIEWS; i++)
        if (op->views[i].rows < 0)
            return false;
    if (op->code == OP_COPY || op->code == OP_AXPBY)
        return same_shape(op->move.to, op->move.from) && op->move.to.type == op->move.from.type;
    if (op->code == OP_TRANSPOSE)
        return same_shape(op->move.to, as_applied(op->move.from, 'C'));
    if (op->code != OP_GEMM)
        return true;
    const view a = as_applied(op->product.a, op->trans_a),
               b = as_applied(op->product.b, op->trans_b);
    return a.rows == op->product.c.rows && b.cols == op->product.c.cols && a.cols == b.rows;
}

void submit_on(device *d, stream s, const operation *op) {
    if (failed(d->failure))
        return;
    if (!well_formed(op)) {
        device_fault(d, BIGEIG_ERROR_DEVICE,
                     "%s was given operands that do not fit (a bug in bigeig)",
                     operation_name(op->code));
        return;
    }
    const view result = op->views[0];
    if (view_empty(result))
        return;
    if (d->log_transfers && op->code == OP_COPY)
        fprintf(stderr, "bigeig: device %d, %s: transfer of %" PRId64 " bytes from %p to %p\n",
                d->index, bigeig_stage_name(d->stage), view_bytes(result),
                (void *)op->move.from.data, (void *)result.data);
    d->backend->run(d, s, op);
}

void record(device *d, stream s, int event) {
    if (!failed(d->failure))
        d->backend->record(d, s, event);
}

void await(device *d, stream s, device *owner, int event) {
    if (!failed(d->failure))
        d->backend->await(d, s, owner, event);
}

void wait_for(device *d, int event) {
    if (!failed(d->failure))
        d->backend->wait(d, event);
}

void copy_on(device *d, stream s, view to, view from) {
    submit_on(d, s, &(operation){OP_COPY, .move = {to, from}});
}
void copy(device *d, view to, view from) {
    copy_on(d, STREAM_COMPUTE, to, from);
}
void copy_panel(device *d, stream s, view to, view from) {
    submit_on(d, s, &(operation){OP_AXPBY, .move = {to, from}, .alpha = {1, 0}});
}
void zero(device *d, view to) {
    submit(d, &(operation){OP_ZERO, .move = {.to = to}});
}

void axpby(device *d, double alpha, view from, double beta, view to) {
    submit(d, &(operation){OP_AXPBY, .move = {to, from}, .alpha = {alpha, 0}, .beta = {beta, 0}});
}

void transpose(device *d, view to, view from) {
    submit(d, &(operation){OP_TRANSPOSE, .move = {to, from}});
}

void fill_upper(device *d, view square, upper_fill fill) {
    submit(d, &(operation){OP_FILL_UPPER, .move = {.to = square}, .fill = fill});
}

void scale(device *d, view to, int exponent) {
    if (exponent)
        submit(d, &(operation){OP_SCALE, .move = {.to = to}, .exponent = exponent});
}

void marked_gemm(device *d, bool bounded, char trans_a, char trans_b, double alpha, view a, view b,
                 double beta, view c) {
    const bool wide = min64(min64(a.rows, a.cols), c.cols) >= GPU_BAND;
    if (view_empty(a) && beta == 0)
        zero(d, c);
    else if (!view_empty(a) || beta != 1)
        submit(d, &(operation){OP_GEMM, .product = {c, a, b, wide ? d->gemm_work : (view){0}},
                               .alpha = {alpha, 0}, .beta = {beta, 0}, .trans_a = trans_a,
                               .trans_b = trans_b, .bounded = bounded});
}

void gemm(device *d, char trans_a, char trans_b, double alpha, view a, view b, double beta,
          view c) {
    marked_gemm(d, false, trans_a, trans_b, alpha, a, b, beta, c);
}

void trsm(device *d, char side, char trans, view lower, view c) {
    submit(d, &(operation){OP_TRSM, .product = {.c = c, .a = lower}, .trans_a = trans,
                           .right = side == 'R'});
}

void hermitian_product(device *d, const triangle *a, int64_t first, view x, view y, view work) {
    submit(d, &(operation){OP_HERMITIAN_PRODUCT, .hermitian = {y, a->storage, x, work},
                           .shape.triangle = a->shape, .first = first});
}
