#include "matvec/batches.h"

#include "device/tuning.h"
#include "plan/machine.h"

enum {
    MOST_FOR_THIN = 2 * THIN_COLUMNS,
    /* A gemm with the transpose of a block column has few rows in its result. So it needs many
     * columns to fill a card. */
    MOST_FOR_WIDE = 4 * GPU_BAND,
    WIDEST_BATCH = 2048
};

/* A plain cpu device has no kernel that is faster than gemm, and a lone block column is square. */
product_route route_for(const rank *r, const product *p, int64_t columns) {
    const resident_shape *s = &p->matrix->shape;
    if (s->shape == 'G' || r->device->backend == &host_backend || s->n <= s->block)
        return BY_GEMM;
    if (s->type == ELEMENT_Z) /* arithmetic bounds both kernels sooner */
        columns *= 2;
    if (s->block >= WIDE_BLOCK && !is_single(s->type) &&
        columns > (is_complex(s->type) ? THIN_COLUMNS : GPU_BAND))
        return BY_GEMM;
    return columns <= MOST_FOR_THIN   ? BY_THIN_KERNEL
           : columns <= MOST_FOR_WIDE ? BY_WIDE_KERNEL
                                      : BY_GEMM;
}

static const resident_part *own_part(const rank *r, const product *p) {
    return &p->matrix->parts[r->device->index];
}

/* The wide kernel is faster with more work space. It takes what leaves the whole block small enough
 * for the device to keep, unless the matrix has as much. */
static view take_wide_work(const resident_part *part, element type, arena *a) {
    const triangle_shape *shape = &part->triangle.shape;
    const int64_t bytes =
        clamp64(SMALL_BLOCK_BYTES - (int64_t)a->now.bytes, partial_bytes(shape->n, type),
                hermitian_work_bytes(shape, type, GPU_BAND));
    return bytes <= view_bytes(part->work) ? part->work
                                           : take_records(a, BIGEIG_PURPOSE_WORKSPACE, 1, bytes);
}

/* For at most so many columns. */
static batching lay_out_batch(const rank *r, const product *p, int64_t columns, bool in_place,
                              arena *a) {
    const resident_part *part = own_part(r, p);
    batching b = {route_for(r, p, columns), columns, .buffers = part->vectors};
    if (b.route != BY_GEMM)
        b.columns = b.route == BY_THIN_KERNEL ? THIN_COLUMNS : min64(columns, GPU_BAND);
    if (!in_place && b.columns > b.buffers.in.cols)
        b.buffers = take_vector_buffers(&p->matrix->shape, b.columns, a);
    if (b.route == BY_WIDE_KERNEL)
        b.wide_work = take_wide_work(part, p->matrix->shape.type, a);
    return b;
}

static int64_t bytes_for(const rank *r, const product *p, int64_t columns, bool in_place) {
    arena counted = counting_arena();
    lay_out_batch(r, p, columns, in_place, &counted);
    return (int64_t)counted.peak.bytes;
}

/* The columns of each of so many even batches. */
static int64_t columns_in_each(const product *p, int64_t batches) {
    return ceil_div(p->y.count, batches) * columns_per_vector(p);
}

/* Doubles the number of batches until one fits. Buffers larger than the matrix would gain little.
 * Asking for the free memory is slow beside a small product, and a kept block needs no asking. */
static int64_t batches_that_fit(rank *r, const product *p, int64_t batches, bool in_place) {
    device *d = r->device;
    const int64_t wanted = bytes_for(r, p, columns_in_each(p, batches), in_place);
    if (wanted == 0 || (wanted == d->idle_bytes && !p->memory_cap))
        return batches;
    const int64_t free_now = survey_room(d, p->memory_cap, 0).available,
                  room = min64(free_now, max64(own_part(r, p)->memory.rows, SMALL_BLOCK_BYTES));
    while (batches < p->y.count && bytes_for(r, p, columns_in_each(p, batches), in_place) > room)
        batches *= 2;
    const int64_t needed = bytes_for(r, p, columns_in_each(p, batches), in_place);
    if (needed > free_now)
        device_fault(d, BIGEIG_ERROR_DEVICE_MEMORY,
                     "a complex vector needs %s beside this real matrix, and %s is free; multiply "
                     "its real and imaginary parts one after another",
                     format_bytes(needed).text, format_bytes(free_now).text);
    return batches;
}

/* Narrower batches may take another route, which needs more memory. So the ranks try again until
 * all can keep the same number. */
static int64_t agreed_batches(rank *r, const product *p, bool in_place) {
    const int64_t all = columns_in_each(p, 1);
    if (all <= own_part(r, p)->vectors.in.cols)
        return 1;
    for (int64_t tried = in_place ? 1 : ceil_div(all, WIDEST_BATCH);;) {
        votes needed = {{batches_that_fit(r, p, tried, in_place)}};
        if (!agree(r, &needed) || needed.most[0] == tried)
            return tried;
        tried = needed.most[0];
    }
}

batching choose_batching(rank *r, const product *p, bool in_place) {
    const int64_t columns = columns_in_each(p, agreed_batches(r, p, in_place)),
                  bytes = bytes_for(r, p, columns, in_place);
    arena real = arena_on(device_allocate(r->device, bytes), bytes);
    r->scratch = real.memory;
    return lay_out_batch(r, p, columns, in_place, &real);
}
