/* What the CUDA back end asks of a card and of cuBLAS, on made-up cards. Every real card is hidden,
 * so the kernels fail to start, after they have asked for their shared memory. */
#include "../../../cuda/errors.h"
#include "../../../cuda/state.h"
#include "support/check.h"

#include <stdlib.h>

static int64_t most_shared;
static cublasMath_t mode, mode_of_call;

MOCK(cudaError_t, cudaFuncSetAttribute, const void *kernel, enum cudaFuncAttribute which,
     int bytes) {
    (void)kernel, (void)which;
    most_shared = max64(most_shared, bytes);
    return cudaSuccess;
}

static cublasStatus_t set_mode(cublasHandle_t handle, cublasMath_t asked) {
    (void)handle;
    mode = asked;
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t any_routine(void) {
    mode_of_call = mode;
    return CUBLAS_STATUS_SUCCESS;
}

static failure outcome;
static cuda_state state;
static device card = {&cuda_backend, &state, &card, .count = 1, .failure = &outcome};

static void run(operation op, element type, int64_t cols) {
    const view square = view_of(NULL, type, 2048, 2048, 2048);
    for (int i = 0; i < 4; i++)
        op.views[i] = i == 1 ? square : view_cols(square, 0, cols);
    if (op.code == OP_TRIDIAGONALIZE)
        op.views[0] = view_part(square, 0, 0, 1000, 1000);
    op.trans_a = op.trans_b = 'N';
    failure_clear(&outcome);
    cuda_backend.run(&card, STREAM_COMPUTE, &op);
}

/* The RTX and L series have 99 KiB, and can be running code that was built for any older card. */
static void kernels_fit_a_card_with_little_shared_memory(void) {
    const operation all[] = {
        {OP_GEMM, .bounded = true},
        {OP_HERMITIAN_PRODUCT, .shape.triangle = {2048, 512, 2048, 0, 1}, .bounded = true},
        {OP_APPLY_WAVE, .shape.sweeps = {2048, 64, 128, 4}, .bounded = true},
        {.code = OP_FACTOR_PANEL},
        {.code = OP_TRIDIAGONALIZE},
        {OP_APPLY_LEAVES, .shape.level = {2048, 8, 0}}};
    for (const int64_t *built_for = LIST(75, 80, 86, 90, 120); *built_for >= 0; built_for++)
        for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
            state = (cuda_state){(int)*built_for, .processors = 128, .shared_bytes = 99 << 10};
            most_shared = 0;
            for (int64_t i = 0; i < COUNT(all); i++) {
                name_case("%s, type %d, built for %ld", operation_name(all[i].code), type,
                          *built_for);
                run(all[i], type, 2048);
                EXPECT(most_shared <= state.shared_bytes);
            }
            EXPECT(most_shared > 64 << 10);
        }
}

/* In double precision the pedantic mode is slower, so it is taken only where it is needed. */
static void no_variable_lowers_the_precision(void) {
    const char *variable = "CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT";
    for (int nth = 0; nth < 24; nth++) {
        const element type = (element)(nth % 4);
        const bool few_bits = nth >= 12;
        EXPECT((few_bits ? setenv(variable, "20", 1) : unsetenv(variable)) == 0);
        mode = mode_of_call = CUBLAS_TF32_TENSOR_OP_MATH;
        run((operation){.code = nth % 3 ? OP_GEMM : OP_TRSM}, type, nth % 3 == 1 ? 1 : 2048);
        expect_equal("the mode", mode_of_call,
                     is_single(type) || few_bits ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH);
    }
}

static int64_t given_bytes, volume;

static cublasStatus_t set_workspace(cublasHandle_t handle, void *work, size_t bytes) {
    (void)handle, (void)work;
    given_bytes = (int64_t)bytes;
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t set_stream(cublasHandle_t handle, cudaStream_t stream) {
    (void)stream;
    return set_workspace(handle, NULL, 0);
}

static cublasStatus_t note_piece(cublasHandle_t handle, int trans_a, int trans_b, int64_t rows,
                                 int64_t cols, int64_t terms) {
    (void)handle, (void)trans_a, (void)trans_b;
    EXPECT(gemm_work_bytes(ELEMENT_D, rows, cols, terms) <= given_bytes);
    volume += rows * cols * terms;
    return any_routine();
}

/* Or cuBLAS would allocate memory that no plan has counted. */
static void emulated_pieces_fit_their_work_space(void) {
    const view a = view_of(NULL, ELEMENT_D, 50001, 50001, 50001);
    card.rates.emulates = true;
    card.gemm_work = view_of_records(NULL, 1, MOST_EMULATION_BYTES);
    unsetenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT");
    vendor.cublasSetWorkspace = set_workspace;
    vendor.cublasSetStream = set_stream;
    vendor.cublasDgemm_64 = (__typeof__(vendor.cublasDgemm_64))(void (*)(void))note_piece;
    failure_clear(&outcome);
    gemm(&card, 'N', 'N', 1, a, a, 0, a);
    expect_equal("multiplications", volume, a.rows * a.rows * a.rows);
    expect_equal("the mode", mode_of_call, 8);
    expect_equal("bytes that cuBLAS has kept", given_bytes, 0);
}

static void a_card_without_code_gets_advice(void) {
    for (const int64_t *error = LIST(209, 222); *error >= 0; error++) {
        failure_clear(&outcome);
        cuda_check(&card, (cudaError_t)*error, "loading the kernels");
        expect_text(outcome.message, "CMAKE_CUDA_ARCHITECTURES");
    }
}

#define STAND_IN(function)                                                                         \
    vendor.function = (__typeof__(vendor.function))(void (*)(void))any_routine;

int main(int argc, char **argv) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    CUBLAS_FUNCTIONS(STAND_IN)
    vendor.cublasSetMathMode = set_mode;
    static const test tests[] = {
        TEST(kernels_fit_a_card_with_little_shared_memory), TEST(no_variable_lowers_the_precision),
        TEST(emulated_pieces_fit_their_work_space), TEST(a_card_without_code_gets_advice)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
