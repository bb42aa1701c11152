/* Every kernel on offsets past 2^32 entries. A back end moves one operand of each operation, in
 * turn, to a buffer where its columns lie that far apart. The job must give the same bits. */
#include "support/eigen.h"
#include "support/products.h"
#include "team/staging.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define LARGE (INT64_C(1) << 32)

static view field, field_work; /* the first has room for 1.3 LARGE entries of 8 bytes */
static int64_t turns[OP_COUNT];
static unsigned seen[OP_COUNT], spread[OP_COUNT]; /* a bit for each operand */

static void run_on_gpu(device *d, const operation *op) {
    cuda_backend.run(d, STREAM_COMPUTE, op);
}
static void copy_on_gpu(device *d, view to, view from) {
    run_on_gpu(d, &(operation){OP_COPY, .move = {to, from}});
}

static void spread_matrix(device *d, operation op, int operand) {
    const view packed = op.views[operand];
    op.views[operand] = view_reshape(field, packed.type, packed.rows, packed.cols,
                                     round_up(LARGE / (packed.cols - 1) + 1, 32));
    copy_on_gpu(d, op.views[operand], packed);
    run_on_gpu(d, &op);
    copy_on_gpu(d, packed, op.views[operand]);
}

/* A triangle's columns move apart when it has more rows of zeros. */
static void spread_triangle(device *d, operation op) {
    const triangle packed = {op.shape.triangle, .storage = op.hermitian.storage};
    triangle spread = packed;
    spread.shape.height = round_up(LARGE / 4 * 5 / packed.shape.n, 32);
    spread.storage =
        view_reshape(field, packed.storage.type, triangle_entries(&spread.shape), 1, 1);
    for (int64_t j = 0; j < triangle_blocks(&packed.shape); j++) {
        const view from = triangle_column(&packed, j), to = triangle_padded_column(&spread, j);
        copy_on_gpu(d, view_rows(to, 0, from.rows), from);
        run_on_gpu(d, &(operation){OP_ZERO, .move.to = view_rows(to, from.rows, THIN_ROWS)});
    }
    EXPECT(triangle_offset(&spread.shape, triangle_blocks(&spread.shape) - 1) > LARGE);
    EXPECT(hermitian_work_bytes(&spread.shape, spread.storage.type, op.hermitian.x.cols) <=
           view_bytes(field_work));
    op.shape.triangle = spread.shape;
    op.hermitian.storage = spread.storage;
    op.hermitian.work = field_work;
    run_on_gpu(d, &op);
}

/* The tiles stay where they are, but are counted from a place LARGE entries before them. */
static void spread_tiles(device *d, operation op) {
    int64_t origins[64] = {0};
    const view packed = op.chase.origins;
    if (!EXPECT(packed.cols <= COUNT(origins)))
        return;
    const view on_host = view_of_records(origins, sizeof *origins, packed.cols);
    copy_on_gpu(d, on_host, packed);
    cuda_backend.drain(d);
    for (int64_t i = 0; i < packed.cols; i++)
        origins[i] += LARGE / op.chase.tiles.rows;
    op.chase.origins = view_reshape(field, ELEMENT_BYTE, packed.rows, packed.cols, packed.ld);
    op.chase.tiles.data -= LARGE * element_bytes(op.chase.tiles.type);
    copy_on_gpu(d, op.chase.origins, on_host);
    run_on_gpu(d, &op);
    cuda_backend.drain(d);
}

/* The others are copies, or have only small squares, batches and arrays of O(n) entries. */
static bool has_matrix_kernel(opcode code) {
    return code != OP_COPY && code != OP_GEMM && code != OP_TRSM && code != OP_DIAGONALIZE &&
           code != OP_CHOLESKY && code != OP_TRIDIAGONALIZE && code != OP_SOLVE_MERGES &&
           code < OP_PREPARE_BATCH;
}

static bool can_spread(const operation *op, int operand) {
    if (op->code == OP_SURVEY && operand == 0) /* a packed array of records */
        return false;
    if (op->code == OP_CHASE || (op->code == OP_HERMITIAN_PRODUCT && operand == 1))
        return operand == 1;
    return op->views[operand].type != ELEMENT_BYTE && op->views[operand].rows > 0 &&
           op->views[operand].cols > 1;
}

static void spreading_run(device *d, stream s, const operation *op) {
    int operand = -1;
    for (int i = 0; has_matrix_kernel(op->code) && i < OPERATION_VIEWS; i++)
        seen[op->code] |= (unsigned)can_spread(op, i) << i;
    for (int i = 0; has_matrix_kernel(op->code) && i < OPERATION_VIEWS && operand < 0; i++) {
        const int candidate = (int)(turns[op->code]++ % OPERATION_VIEWS);
        operand = can_spread(op, candidate) ? candidate : -1;
    }
    if (operand < 0) {
        cuda_backend.run(d, s, op);
        return;
    }
    spread[op->code] |= 1U << operand;
    if (op->code == OP_CHASE)
        spread_tiles(d, *op);
    else if (op->code == OP_HERMITIAN_PRODUCT && operand == 1)
        spread_triangle(d, *op);
    else
        spread_matrix(d, *op, operand);
}

static void use_spreading(bool on) {
    static backend spreading;
    spreading = cuda_backend;
    spreading.run = spreading_run;
    context_for(small_rig(1))->team.devices->backend = on ? &spreading : &cuda_backend;
}

/* Such a matrix is reversed. */
static eigenproblem rising_problem(int64_t n) {
    const view a = random_hermitian(ELEMENT_D, n);
    put(a, n - 1, n - 1, 0x1p14);
    return standard_problem("rising", ELEMENT_D, a, (view){0});
}

static void solve_both_ways(rig r, eigenproblem p) {
    const request asked = {.jobz = 'V', .uplo = 'U'};
    const eigen_call packed = solve_and_keep(r, &p, asked);
    use_spreading(true);
    const eigen_call spread = solve_and_keep(r, &p, asked);
    use_spreading(false);
    expect(same_results(&packed, &spread), "large offsets changed the result");
}

/* Products and solves with a slab of more than LARGE entries, down to the shapes that a last block
 * of one row has. With all ones the answer is exact: zeros, and 1 + rows^2 in the last row. */
static void multiply_wide_slab(rank *r, void *argument) {
    enum { LD = 65544 };
    device *d = r->device;
    const view ones = *(const view *)argument,
               slab = view_reshape(field, ones.type, LD, ones.cols, LD);
    const view square = view_reshape(field_work, ones.type, LD, ones.rows, LD);
    const view small = view_reshape(view_cols(field_work, LARGE / 2, LARGE / 2), ones.type,
                                    ones.rows, ones.cols, ones.rows);
    const view top = view_rows(slab, 0, ones.rows), corner = view_rows(square, 0, ones.rows);
    upload(r, top, ones);
    copy(d, corner, view_cols(top, 0, ones.rows));
    gemm(d, 'N', 'C', 1, top, top, (double)(1 - top.cols), corner);
    gemm(d, 'C', 'N', 1, corner, top, 0, small);
    gemm(d, 'N', 'N', 1, corner, small, 1, top);
    trsm(d, 'L', 'C', corner, top);
    download(r, ones, top);
}

static view all_ones(element type, int64_t rows, int64_t cols) {
    const view ones = zeros(type, rows, cols);
    for (int64_t i = 0; i < rows * cols; i++)
        put(ones, i % rows, i / rows, 1);
    return ones;
}

static void wide_slabs(void) {
    for (element type = ELEMENT_S; type <= ELEMENT_C; type++)
        for (const int64_t *rows = LIST(1, 3, 64); *rows >= 0; rows++) {
            name_case("%c, a slab's block of %ld rows", letter_of(type), *rows);
            view block = all_ones(type, *rows, 70001);
            bigeig_context *ctx = context_for(small_rig(1));
            expect_success(ctx, run_job(ctx, multiply_wide_slab, &block));
            int64_t wrong = 0;
            for (int64_t i = 0; i < block.rows * block.cols; i++)
                wrong += get(block, i % block.rows, i / block.rows) !=
                         (i % block.rows == *rows - 1 ? (double)(1 + *rows * *rows) : 0);
            expect_equal("wrong entries", wrong, 0);
        }
}

/* Given this product whole, cuBLAS 13.1 puts the results from column 23165 on in the wrong place.
 */
static void update_last_row(rank *r, void *argument) {
    const view ones = *(const view *)argument, first_row = view_rows(ones, 0, 1);
    const view slab = view_reshape(field, ones.type, ones.cols, ones.cols, round_up(ones.cols, 32)),
               last_row = view_below(slab, slab.rows - 1);
    const view a = view_reshape(field_work, ones.type, 1, ones.rows, 8192),
               b = view_reshape(view_cols(field_work, LARGE / 2, LARGE / 2), ones.type, ones.rows,
                                ones.cols, 512);
    upload(r, last_row, first_row);
    upload(r, a, view_cols(first_row, 0, a.cols));
    upload(r, b, ones);
    gemm(r->device, 'N', 'N', -1, a, b, 1, last_row);
    download(r, first_row, last_row);
}

static void one_row_of_a_slab(void) {
    name_case("the last row of a slab of order 92673");
    view block = all_ones(ELEMENT_S, 64, 92673);
    bigeig_context *ctx = context_for(small_rig(1));
    expect_success(ctx, run_job(ctx, update_last_row, &block));
    int64_t wrong = 0;
    for (int64_t j = 0; j < block.cols; j++)
        wrong += get(block, 0, j) != (double)(1 - block.rows);
    expect_equal("wrong entries", wrong, 0);
}

static void large_offsets(void) {
    size_t free_bytes = 0, total = 0;
    field = view_of_records(NULL, 1, LARGE / 10 * 13 * 8);
    field_work = view_of_records(NULL, 1, LARGE);
    if (cudaMemGetInfo(&free_bytes, &total) != cudaSuccess)
        give_up("cudaMemGetInfo failed");
    if ((int64_t)free_bytes < field.cols + 2 * LARGE) {
        printf("large_offsets: skipped, since it needs a card with 50 GiB free\n");
        exit(EXIT_SKIPPED);
    }
    if (cudaMalloc((void **)&field.data, (size_t)field.cols) != cudaSuccess ||
        cudaMalloc((void **)&field_work.data, (size_t)field_work.cols) != cudaSuccess)
        give_up("cannot allocate the field");
    wide_slabs();
    one_row_of_a_slab();
    solve_both_ways(small_rig(1), random_problem(ELEMENT_D, 0, 1100));
    solve_both_ways(small_rig(1), random_problem(ELEMENT_C, 2, 700));
    solve_both_ways(small_rig(1), random_problem(ELEMENT_S, 1, 700));
    solve_both_ways(emulating(small_rig(1)), random_problem(ELEMENT_D, 0, 1100));
    solve_both_ways(small_rig(1), rising_problem(300));
    solve_both_ways(sampled_rig(1, 1100), random_problem(ELEMENT_D, 0, 1100));
    solve_both_ways(sampled_rig(1, 700), half_empty_problem(ELEMENT_C, 700));
    use_spreading(true);
    for (element type = ELEMENT_S; type <= ELEMENT_C; type++) {
        const twin t = random_twin(small_rig(1), type, 'U', 700, 700);
        for (int64_t count = 0; count < 4; count++)
            check_product(&t, (product_request){'N', 2, 3, 1, 1, .count = count});
    }
    use_spreading(false);
    name_case("coverage");
    for (opcode code = 0; code < OP_COUNT; code++)
        if (has_matrix_kernel(code))
            expect(seen[code] && spread[code] == seen[code], "%s had operands %#x spread, of %#x",
                   operation_name(code), spread[code], seen[code]);
    cudaFree(field.data);
    cudaFree(field_work.data);
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(large_offsets)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
