#include "twin.h"

#include "device/host/kernels.h"
#include "device/host/linked.h"
#include "support/check.h"
#include "support/reference.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static atomic_llong comparisons[OP_COUNT];

int64_t twin_comparisons(opcode code) {
    return comparisons[code];
}

static view fetch(view v) {
    if (view_empty(v))
        return v;
    const size_t bytes = (size_t)view_extent(v);
    char *copy = malloc(bytes + 64); /* OpenBLAS reads a little past a vector's end */
    if (!copy || cudaMemcpy(copy, v.data, bytes, cudaMemcpyDeviceToHost) != cudaSuccess)
        give_up("cannot fetch an operand from the GPU");
    v.data = copy;
    return v;
}

static operation fetch_all(device *d, const operation *op) {
    operation copy = *op;
    cuda_backend.drain(d);
    if (op->code == OP_GEMM) /* it is large, and the host has no use for it */
        copy.product.work = (view){0};
    for (int i = 0; i < OPERATION_VIEWS; i++)
        copy.views[i] = failed(d->failure) ? (view){0} : fetch(copy.views[i]);
    return copy;
}

static void free_all(const operation *op) {
    for (int i = 0; i < OPERATION_VIEWS; i++)
        if (!view_empty(op->views[i]))
            free(op->views[i].data);
}

typedef enum { WHOLE, LOWER, UPPER } part;

/* With the gaps between its columns, which must come through unchanged. */
static view with_gaps(view v) {
    return view_of(v.data, v.type, view_extent(v) / element_bytes(v.type), 1, 1);
}
static view as_doubles(view v) {
    return view_of(v.data, ELEMENT_D, view_bytes(v) / 8, 1, 1);
}

/* The largest difference over the largest entry that differs, or over `largest` if that is more.
 * Entries with the same bits do not count, so unused NaNs may stay. */
static double distance_over(double largest, view got, view wanted, part which) {
    double difference = 0;
    for (int64_t j = 0; j < got.cols; j++)
        for (int64_t i = which == LOWER ? j : 0;
             i < (which == UPPER ? min64(j + 1, got.rows) : got.rows); i++) {
            if (memcmp(view_at(got, i, j), view_at(wanted, i, j),
                       (size_t)element_bytes(got.type)) == 0)
                continue;
            const double here = cabs(get(got, i, j) - get(wanted, i, j));
            if (!isfinite(here))
                return INFINITY;
            largest = fmax(largest, cabs(get(wanted, i, j)));
            difference = fmax(difference, here);
        }
    return difference / largest;
}

/* The entries of a scaled matrix are near 1. */
static double distance(view got, view wanted, part which) {
    return distance_over(1, got, wanted, which);
}

static double results_apart(const operation *got, const operation *wanted) {
    switch (got->code) {
    case OP_SURVEY:
        return distance(as_doubles(got->move.to), as_doubles(wanted->move.to), WHOLE);
    case OP_CHOLESKY:
        return distance(got->dense.a, wanted->dense.a, LOWER);
    case OP_DIAGONALIZE:
        return distance(got->dense.values, wanted->dense.values, WHOLE);
    case OP_PREPARE_BATCH:
        return distance(got->batch.a, wanted->batch.a, WHOLE) +
               distance(got->batch.probes, wanted->batch.probes, WHOLE);
    case OP_CHECK_BATCH:
        return distance(got->batch.values, wanted->batch.values, WHOLE) +
               !same_bits(with_gaps(got->batch.info), with_gaps(wanted->batch.info));
    case OP_FACTOR_BATCH:
    case OP_TRANSFORM_BATCH:
        return distance(got->pencils.a, wanted->pencils.a, WHOLE);
    case OP_TRIDIAGONALIZE:
        return distance(got->tridiagonal.a, wanted->tridiagonal.a, LOWER) +
               distance(got->tridiagonal.diagonals, wanted->tridiagonal.diagonals, WHOLE) +
               distance(got->tridiagonal.inverse_taus, wanted->tridiagonal.inverse_taus, WHOLE);
    case OP_FACTOR_PANEL:
        return distance(got->panel.a, wanted->panel.a, UPPER) +
               distance(got->panel.v, wanted->panel.v, WHOLE) +
               distance(got->panel.t, wanted->panel.t, WHOLE);
    case OP_CHASE:
        return distance(got->chase.band, wanted->chase.band, WHOLE) +
               distance(got->chase.tiles, wanted->chase.tiles, WHOLE);
    case OP_FORM_BUNDLES:
        return distance(got->bundles.v, wanted->bundles.v, WHOLE) +
               distance(got->bundles.vt, wanted->bundles.vt, WHOLE);
    case OP_SOLVE_MERGES: /* the edges depend on every root, weight and scale */
        return distance(as_doubles(got->tree.to), as_doubles(wanted->tree.to), WHOLE) +
               distance(as_doubles(got->tree.level.poles), as_doubles(wanted->tree.level.poles),
                        WHOLE);
    default: /* with a bounded norm they are near 1 / n, and n is about 500 */
        return distance_over(got->bounded ? 1.0 / 500 : 1, with_gaps(got->views[0]),
                             with_gaps(wanted->views[0]), WHOLE);
    }
}

static void compare(device *d, const operation *op) {
    host_state state = {malloc(HOST_SCRATCH_BYTES), linked_blas};
    device host = {.state = &state, .failure = d->failure};
    operation wanted = fetch_all(d, op);
    if (op->code == OP_DIAGONALIZE && view_empty(op->dense.work)) { /* LAPACK needs some */
        const int64_t bytes =
            host_backend.dense_work_bytes(&host, op->dense.a.type, op->dense.a.rows, 1, true);
        wanted.dense.work = view_of(malloc((size_t)bytes), ELEMENT_BYTE, bytes, 1, bytes);
    }
    cuda_backend.run(d, STREAM_COMPUTE, op);
    const operation got = fetch_all(d, op);
    if (!failed(d->failure)) {
        host_execute(&host, &wanted);
        /* These are forward errors, of sums with up to a few thousand terms. */
        const view result = op->views[0];
        const double apart = results_apart(&got, &wanted),
                     bound = 2000 *
                             unit_roundoff(result.type == ELEMENT_BYTE ? ELEMENT_D : result.type);
        if (!(apart <= bound))
            device_fault(d, BIGEIG_ERROR_DEVICE,
                         "%s (%ld by %ld, first %ld) is %.2g away from the host's",
                         operation_name(op->code), result.rows, result.cols, op->first, apart);
        comparisons[op->code]++;
    }
    free_all(&wanted);
    free_all(&got);
    free(state.scratch);
}

/* Rounding differences grow from sweep to sweep, so a chase is compared on its first and last few.
 */
static void compare_chase(device *d, const operation *op) {
    if (op->fronts < op->shape.sweeps.n) /* the tests of the steps cover those */
        give_up("the twins keep different things between legs, so the rig must have none");
    const int64_t middle = min64(op->first + 3, op->end),
                  edges[] = {op->first, middle, max64(op->end - 3, middle), op->end};
    for (int i = 0; i < 3; i++) {
        operation piece = *op;
        piece.first = edges[i];
        piece.end = edges[i + 1];
        if (i == 1)
            cuda_backend.run(d, STREAM_COMPUTE, &piece);
        else
            compare(d, &piece);
    }
}

static void twin_run(device *d, stream s, const operation *op) {
    if (op->code == OP_COPY || op->code == OP_ZERO)
        cuda_backend.run(d, s, op);
    else
        (op->code == OP_CHASE ? compare_chase : compare)(d, op);
}

void use_twin(bigeig_context *ctx, bool on) {
    static backend twin;
    twin = cuda_backend;
    twin.run = twin_run;
    for (int i = 0; i < ctx->team.size; i++)
        ctx->team.devices[i].backend = on ? &twin : &cuda_backend;
}
