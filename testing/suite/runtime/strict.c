/* The other tests trust the strict back end to catch what a GPU would not forgive. */
#include "runtime/runtime.h"

#include <math.h>

/* Two strict devices, whatever the devices under test are. */
static bigeig_context *strict_pair(void) {
    bigeig_context *ctx = NULL;
    if (open_context(&ctx, &(settings){.devices = {2, {-1, -1}}}, &strict_backend))
        give_up(bigeig_last_error(NULL));
    return ctx;
}

static view four_entries(rank *r) {
    return view_of(job_memory(r, 4 * sizeof(double)).memory.data, ELEMENT_D, 4, 1, 4);
}

typedef enum {
    OWN_MEMORY,
    COPY_FROM_PEER,
    FIRST_REFUSED,
    COMPUTE_ON_PEER = FIRST_REFUSED,
    COMPUTE_ON_PINNED,
    COPY_FROM_PAGEABLE,
    COPY_WITH_NO_END_HERE,
    ONE_PAST_THE_END,
    TOUCH_COUNT
} touch;

static void run_touch(rank *r, void *argument) {
    device *d = r->device;
    const view own = r->exchange.data = four_entries(r),
               pinned = view_reshape(r->staging, ELEMENT_D, 4, 1, 4);
    static const double pageable[4];
    if (!team_barrier(r) || r->index != 1)
        return;
    const view peer = r->team->ranks[0].exchange.data;
    const operation touches[TOUCH_COUNT] = {
        [OWN_MEMORY] = {OP_ZERO, .move = {.to = own}},
        [COPY_FROM_PEER] = {OP_COPY, .move = {own, peer}},
        [COMPUTE_ON_PEER] = {OP_AXPBY, .move = {own, peer}},
        [COMPUTE_ON_PINNED] = {OP_ZERO, .move = {.to = pinned}},
        [COPY_FROM_PAGEABLE] = {OP_COPY, .move = {own, view_of(pageable, ELEMENT_D, 4, 1, 4)}},
        [COPY_WITH_NO_END_HERE] = {OP_COPY, .move = {pinned, peer}},
        [ONE_PAST_THE_END] = {OP_ZERO, .move = {.to = view_of(own.data, ELEMENT_D, 2, 2, 3)}}};
    submit(d, &touches[*(const touch *)argument]);
}

void strict_rejects_stray_memory(void) {
    bigeig_context *ctx = strict_pair();
    for (touch t = 0; t < TOUCH_COUNT; t++) {
        name_case("touch %d", t);
        const bigeig_status status = run_job(ctx, run_touch, &t);
        if (t < FIRST_REFUSED)
            expect_success(ctx, status);
        else if (expect_status(ctx, status, BIGEIG_ERROR_DEVICE, "does not hold"))
            expect_text(bigeig_last_error(ctx), "device 1");
    }
    bigeig_destroy(ctx);
}

typedef struct {
    opcode code;
    int64_t large; /* the one of two factors that is, or -1 */
} factors;

static void run_bounded(rank *r, void *argument) {
    const factors *f = argument;
    const view all = view_reshape(four_entries(r), ELEMENT_S, 8, 1, 8),
               given = view_reshape(r->staging, ELEMENT_S, 8, 1, 8);
    const view a = view_rows(all, 0, 1), b = view_rows(all, 1, 1), c = view_rows(all, 2, 1);
    const double size = f->code == OP_APPLY_WAVE ? FACTOR_BOUND / 3.0 : FACTOR_BOUND;
    for (int64_t i = 0; i < given.rows; i++)
        put(given, i, 0, i == f->large ? -1.25 * size : size);
    copy(r->device, all, given);
    if (f->code == OP_GEMM)
        submit(r->device, &(operation){OP_GEMM, .product = {c, a, .b = b}, .trans_a = 'N',
                                       .trans_b = 'N', .bounded = true});
    else if (f->code == OP_HERMITIAN_PRODUCT)
        submit(r->device, &(operation){f->code, .hermitian = {.y = c, .storage = a, .x = b},
                                       .shape.triangle = {1, 1, 1, 0, 1}, .bounded = true});
    else
        submit(r->device, &(operation){f->code, .wave.z = view_rows(all, 0, 2), .shape.sweeps.n = 2,
                                       .bounded = true});
}

void strict_rejects_large_factors(void) {
    static const opcode codes[] = {OP_GEMM, OP_HERMITIAN_PRODUCT, OP_APPLY_WAVE};
    bigeig_context *ctx = strict_pair();
    for (int64_t i = 0; i < 3 * COUNT(codes); i++) {
        factors f = {codes[i / 3], i % 3 - 1};
        name_case("%s, factor %ld", operation_name(f.code), f.large);
        const bigeig_status status = run_job(ctx, run_bounded, &f);
        if (f.large < 0)
            expect_success(ctx, status);
        else
            expect_status(ctx, status, BIGEIG_ERROR_DEVICE, "too large to split");
    }
    bigeig_destroy(ctx);
}

typedef struct {
    double at_once, unordered, ordered;
} sightings;

static double read_on_transfer_stream(rank *r, view own) {
    const view pinned = view_of(r->staging.data, ELEMENT_D, 4, 1, 4);
    copy_on(r->device, STREAM_TRANSFER, pinned, own);
    record(r->device, STREAM_TRANSFER, EVENT_DONE);
    wait_for(r->device, EVENT_DONE);
    return creal(get(pinned, 0, 0));
}

static void run_delay(rank *r, void *argument) {
    sightings *seen = argument;
    if (r->index != 0)
        return;
    const view own = four_entries(r);
    zero(r->device, own);
    record(r->device, STREAM_COMPUTE, EVENT_READY);
    seen->at_once = creal(get(own, 0, 0));
    seen->unordered = read_on_transfer_stream(r, own);
    await(r->device, STREAM_TRANSFER, r->device, EVENT_READY);
    seen->ordered = read_on_transfer_stream(r, own);
}

void strict_delays_work(void) {
    bigeig_context *ctx = strict_pair();
    sightings seen = {1, 1, 1};
    expect_success(ctx, run_job(ctx, run_delay, &seen));
    EXPECT(isnan(seen.at_once));
    EXPECT(isnan(seen.unordered));
    EXPECT(seen.ordered == 0);
    bigeig_destroy(ctx);
}

static void run_misshapen(rank *r, void *argument) {
    const view own = four_entries(r);
    if (*(const int *)argument == 0)
        zero(r->device, view_rows(own, 2, 3));
    else if (*(const int *)argument == 1)
        copy(r->device, view_rows(own, 0, 1), view_rows(own, 1, 2));
    else
        gemm(r->device, 'C', 'N', 1, view_rows(own, 1, 2), view_rows(own, 3, 1), 0,
             view_rows(own, 0, 1));
}

/* These are stopped before they reach any back end. */
void misshapen_operands(void) {
    bigeig_context *ctx = context_for(small_rig(1));
    for (int which = 0; which < 3; which++)
        expect_status(ctx, run_job(ctx, run_misshapen, &which), BIGEIG_ERROR_DEVICE, "do not fit");
}
