/* The CUDA back end on a made-up machine of four cards, for what one real card cannot show. The
 * linker puts these functions in place of CUDA's, so no GPU is needed. */
#include "../../../cuda/errors.h"
#include "../../../cuda/state.h"
#include "support/check.h"

#include <string.h>

static const bool started[] = {true, false, true, true};
static enum cudaMemoryType array_kind;
static int current_card, waits[COUNT(started)];
static cudaStream_t awaited[COUNT(started)];
static uint64_t context_id = 1;

MOCK(int, count_gpus, failure *f) {
    (void)f;
    return COUNT(started);
}
MOCK(bool, card_is_started, int card) {
    return started[card];
}
MOCK(uint64_t, current_context_id, void) {
    return context_id;
}
MOCK(cudaError_t, cudaSetDevice, int card) {
    EXPECT(started[card]);
    current_card = card;
    return cudaSuccess;
}
MOCK(cudaError_t, cudaDeviceSynchronize, void) {
    waits[current_card]++;
    return cudaSuccess;
}
MOCK(cudaError_t, cudaStreamSynchronize, cudaStream_t stream) {
    awaited[current_card] = stream;
    return cudaSuccess;
}
MOCK(cudaError_t, cudaPointerGetAttributes, struct cudaPointerAttributes *where,
     const void *array) {
    (void)array;
    *where = (struct cudaPointerAttributes){.type = array_kind, .device = 2};
    return cudaSuccess;
}

/* The memory of card 0, of the host, and of a caller's array on card 2. */
enum { OWN, SPILLED, CALLERS, ENTRIES = 12 };
static double memories[3][ENTRIES];
static bool callers_is_pooled;
static int copies;

static int card_at(const void *address) {
    static const int cards[] = {[OWN] = 0, [SPILLED] = -1, [CALLERS] = 2};
    const uintptr_t index = ((uintptr_t)address - (uintptr_t)memories) / sizeof *memories;
    return index < COUNT(cards) ? cards[index] : -1;
}
static bool pooled_at(const void *address) {
    return callers_is_pooled && card_at(address) == 2;
}

MOCK(int, card_of_address, const void *address) {
    return card_at(address);
}
MOCK(bool, is_pooled, const void *address) {
    return pooled_at(address);
}
MOCK(cudaError_t, cudaMemcpy2DAsync, char *to, size_t to_pitch, const char *from, size_t from_pitch,
     size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t on) {
    (void)kind, (void)on;
    if (current_card != 2 && (pooled_at(to) || pooled_at(from)))
        return cudaErrorInvalidValue;
    for (size_t j = 0; j < height; j++)
        memcpy(to + j * to_pitch, from + j * from_pitch, width);
    copies++;
    return cudaSuccess;
}
MOCK(cudaError_t, cudaMemcpyAsync, char *to, const char *from, size_t bytes,
     enum cudaMemcpyKind kind, cudaStream_t on) {
    return mock_cudaMemcpy2DAsync(to, 0, from, 0, bytes, 1, kind, on);
}
MOCK(cudaError_t, cudaMemcpyPeerAsync, void *to, int to_card, const void *from, int from_card,
     size_t bytes, cudaStream_t on) {
    (void)on;
    if (to_card < 0 || from_card < 0 || card_at(to) != to_card || card_at(from) != from_card)
        return cudaErrorInvalidValue;
    memcpy(to, from, bytes);
    copies++;
    return cudaSuccess;
}

static int card_before;

MOCK(void *, current_context, void) {
    card_before = current_card;
    return &card_before;
}
MOCK(void, restore_context, void *context) {
    current_card = *(int *)context;
}

/* As in CUDA 12.6. */
static cusolverStatus_t query_work(cusolverDnHandle_t handle, cusolverDnParams_t parameters,
                                   cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n) {
    (void)handle, (void)parameters, (void)jobz, (void)uplo;
    return n < 26734 ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_INVALID_VALUE;
}

static failure outcome;
static cuda_state state;

static device *fresh_device(void) {
    static device d;
    failure_clear(&outcome);
    state = (cuda_state){.context = context_id};
    d = (device){&cuda_backend, &state, &d, .count = 1, .awaited = -1, .failure = &outcome};
    return &d;
}

static void arrays_are_awaited_where_they_may_be_written(void) {
    array_kind = cudaMemoryTypeDevice;
    EXPECT(cuda_backend.adopt(fresh_device(), waits));
    EXPECT(!waits[0] && !waits[1] && waits[2] == 1 && !waits[3] && current_card == 0);
    array_kind = cudaMemoryTypeManaged;
    EXPECT(cuda_backend.adopt(fresh_device(), waits));
    EXPECT(waits[0] == 1 && !waits[1] && waits[2] == 2 && waits[3] == 1 && current_card == 0);
}

/* The library's threads cannot name the caller's per-thread stream. */
static void a_named_stream_is_awaited_alone(void) {
    array_kind = cudaMemoryTypeDevice;
    const int before = waits[2];
    device *d = fresh_device();
    d->callers_stream = cudaStreamLegacy;
    EXPECT(cuda_backend.adopt(d, waits) && awaited[2] == cudaStreamLegacy && waits[2] == before);
    d = fresh_device();
    d->callers_stream = cudaStreamPerThread;
    for (int array = 0; array < 2; array++) /* a job waits once for all arrays on a card */
        EXPECT(cuda_backend.adopt(d, waits) && waits[2] == before + 1);
}

/* Returns how many calls of CUDA's the copy took. */
static int check_copy(int to, int from, int64_t rows) {
    name_case("%ld rows from %d to %d, pooled: %d", rows, from, to, callers_is_pooled);
    for (int i = 0; i < ENTRIES; i++) {
        memories[from][i] = i + 1;
        memories[to][i] = 0;
    }
    device *d = fresh_device();
    copies = 0;
    EXPECT(cuda_backend.adopt(d, memories[CALLERS]));
    copy(d, view_of(memories[to], ELEMENT_D, rows, 3, 4),
         view_of(memories[from], ELEMENT_D, rows, 3, 4));
    expect(!failed(&outcome) && current_card == 0, "%s", outcome.message);
    for (int i = 0; i < ENTRIES; i++)
        EXPECT(memories[to][i] == (i % 4 < rows ? i + 1 : 0));
    return copies;
}

static void pooled_arrays_on_another_card(void) {
    array_kind = cudaMemoryTypeDevice;
    callers_is_pooled = true;
    for (int64_t rows = 3; rows <= 4; rows++)
        for (int inner = OWN; inner <= SPILLED; inner++) {
            check_copy(inner, CALLERS, rows);
            check_copy(CALLERS, inner, rows);
        }
    expect_equal("calls between other memory", check_copy(OWN, SPILLED, 3), 1);
    callers_is_pooled = false;
    expect_equal("calls for cudaMalloc's memory", check_copy(OWN, CALLERS, 3), 1);
}

static void sticky_errors(void) {
    for (const int64_t *error = LIST(226, 700, 721, 810, 911, 1, 720); *error >= 0; error++) {
        name_case("error %ld", *error);
        cuda_check(fresh_device(), (cudaError_t)*error, "a call");
        expect_equal("the status", outcome.status,
                     *error == 1 || *error == 720 ? BIGEIG_ERROR_DEVICE : BIGEIG_ERROR_DEVICE_LOST);
    }
    cuda_check(fresh_device(), cudaErrorInitializationError, "a call");
    expect_text(outcome.message, "forked child");
}

static void libraries_are_found(void) {
    EXPECT(!vendor.cublasZtrsm_64 && load_vendor(fresh_device()) && !failed(&outcome));
    EXPECT(vendor.cublasZtrsm_64 && vendor.cusolverDnXsyevd);
}

static void refused_query_is_no_failure(void) {
    vendor.cusolverDnXsyevd_bufferSize =
        (__typeof__(vendor.cusolverDnXsyevd_bufferSize))(void (*)(void))query_work;
    EXPECT(cuda_backend.dense_work_bytes(fresh_device(), ELEMENT_D, 26733, 1, true) >= 0);
    EXPECT(cuda_backend.dense_work_bytes(fresh_device(), ELEMENT_D, 32768, 1, true) == -1);
    EXPECT(!failed(&outcome));
}

static void reset_is_noticed(void) {
    device *d = fresh_device();
    cuda_backend.resume(d);
    EXPECT(!failed(&outcome));
    context_id++;
    cuda_backend.resume(d);
    expect_equal("the status", outcome.status, BIGEIG_ERROR_DEVICE_LOST);
    expect_text(outcome.message, "has reset GPU 0");
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(arrays_are_awaited_where_they_may_be_written),
                                 TEST(a_named_stream_is_awaited_alone),
                                 TEST(pooled_arrays_on_another_card),
                                 TEST(sticky_errors),
                                 TEST(libraries_are_found),
                                 TEST(refused_query_is_no_failure),
                                 TEST(reset_is_noticed)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
