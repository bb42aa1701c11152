#include "trial.h"

#include "entries.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only the two ends of a workspace are watched, since it can be very large. */
enum { FILLER = UNSET & 0xff, WATCHED_BYTES = 4096 };

static void require(int status, int line) {
    if (status) {
        printf("FAIL: status %d on line %d of %s\n", status, line, __FILE__);
        exit(1);
    }
}
#define REQUIRE(call) require((int)(call), __LINE__)

/* Its eigenvalues lie within 0.9 of `shift`. What a solver must not read is huge. */
static char *random_stack(const job *j, int64_t ld, double shift) {
    char *stack = malloc((size_t)(ld * j->n * j->count) * entry_bytes(j));
    uint64_t state = (uint64_t)ld;
    const double scale = 0.5 / sqrt(j->n);
    for (int64_t col = 0; col < (int64_t)j->n * j->count; col++)
        for (int64_t row = 0, diagonal = col % j->n; row < ld; row++) {
            const double re = scale * next_random(&state), im = scale * next_random(&state);
            set_entry(j, stack, row + col * ld,
                      !in_triangle(j, row, diagonal) ? 1e6
                      : row == diagonal              ? re + shift
                                                     : re + im * I);
        }
    return stack;
}

/* An array on the device, and its way there and back. */
typedef struct {
    const char *from;
    void *to;
    size_t bytes;
    void *staged, *memory;
} mirror;

static void pause_stream(void *unused) {
    (void)unused;
    usleep(30000);
}

static void copy(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    REQUIRE(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

/* Returns with the last copies still in the stream. */
static void send(mirror *all, int count, bool delayed, cudaStream_t stream) {
    for (mirror *m = all; m < all + count; m++) {
        REQUIRE(cudaMalloc(&m->memory, m->bytes) || cudaMalloc(&m->staged, m->bytes));
        REQUIRE(cudaMemsetAsync(m->memory, FILLER, m->bytes, stream));
        if (m->from)
            copy(m->staged, m->from, m->bytes, stream);
    }
    REQUIRE(cudaStreamSynchronize(stream));
    if (delayed)
        REQUIRE(cudaLaunchHostFunc(stream, pause_stream, NULL));
    for (mirror *m = all; m < all + count; m++)
        if (m->from)
            copy(m->memory, m->staged, m->bytes, stream);
}

static void fetch(mirror *all, int count, cudaStream_t stream) {
    for (mirror *m = all; m < all + count; m++)
        copy(m->to, m->memory, m->bytes, stream);
    REQUIRE(cudaStreamSynchronize(stream));
    for (mirror *m = all; m < all + count; m++)
        REQUIRE(cudaFree(m->memory) || cudaFree(m->staged));
}

static void solve_and_listen(void *library, cusolverDnHandle_t handle, const trial *t,
                             const arrays *at, result *r) {
    FILE *log = tmpfile();
    const int old = dup(STDERR_FILENO);
    REQUIRE(!log || dup2(fileno(log), STDERR_FILENO) < 0);
    r->status = solve(library, handle, t->claimed ? t->claimed : &t->job, at,
                      (sizes){t->told_bytes ? t->told_bytes : r->sizes.on_device, r->sizes.on_host},
                      &r->found);
    dup2(old, STDERR_FILENO);
    close(old);
    rewind(log);
    r->log[fread(r->log, 1, sizeof r->log - 1, log)] = '\0';
    fclose(log);
}

static int launch_captured(cudaStream_t stream) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    cudaError_t status = cudaStreamEndCapture(stream, &graph);
    status = status ? status : cudaGraphInstantiateWithFlags(&ready, graph, 0);
    status = status ? status : cudaGraphLaunch(ready, stream);
    cudaGetLastError();
    return (int)status;
}

static bool is_filler(const char *bytes, size_t count) {
    while (count && bytes[count - 1] == FILLER)
        count--;
    return !count;
}

static void solve_in_workspace(void *library, cusolverDnHandle_t handle, cudaStream_t stream,
                               const trial *t, mirror *all, int count, result *r) {
    char head[2 * WATCHED_BYTES], tail[WATCHED_BYTES];
    const size_t before = WATCHED_BYTES + t->offset, end = before + r->sizes.on_device;
    char *block = NULL;
    void *host_work = malloc(r->sizes.on_host + 1);
    REQUIRE(cudaMalloc((void **)&block, end + sizeof head));
    send(all, count, t->side_stream, stream);
    REQUIRE(cudaMemsetAsync(block, FILLER, sizeof head, stream) ||
            cudaMemsetAsync(block + end, FILLER, sizeof tail, stream));
    if (t->captured)
        REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    solve_and_listen(library, handle, t,
                     &(arrays){all[0].memory, all[1].memory, all[2].memory, block + before,
                               host_work, all[3].memory},
                     r);
    r->graph_status = t->captured ? launch_captured(stream) : 0;
    copy(head, block, sizeof head, stream);
    copy(tail, block + end, sizeof tail, stream);
    fetch(all, count, stream);
    r->used_workspace = !is_filler(head + before, sizeof head - before);
    r->kept_inside = is_filler(head, before) && is_filler(tail, sizeof tail);
    REQUIRE(cudaFree(block));
    free(host_work);
}

result run_trial(void *library, const trial *t) {
    static cusolverDnHandle_t handle;
    static cudaStream_t side;
    if (!side)
        REQUIRE(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    if (!handle)
        REQUIRE(cusolverDnCreate(&handle));
    cudaStream_t stream = t->side_stream ? side : NULL;
    REQUIRE(cusolverDnSetStream(handle, stream));

    const job *j = &t->job;
    const size_t columns = (size_t)j->n * (size_t)j->count,
                 a_bytes = columns * (size_t)j->lda * entry_bytes(j),
                 b_bytes = is_generalized(j) ? columns * (size_t)j->ldb * entry_bytes(j) : 8,
                 w_bytes = columns * real_bytes(j);
    result r = {.found = is_subset(j) ? UNSET : j->n,
                .a = malloc(a_bytes),
                .b = malloc(b_bytes),
                .w = malloc(w_bytes),
                .given_a = random_stack(j, j->lda, 0),
                .given_b = is_generalized(j) ? random_stack(j, j->ldb, 2) : NULL};
    if (t->nan_in)
        set_entry(j, r.given_a, ((int64_t)(t->nan_in - 1) * j->n + 7) * j->lda + 7, NAN);
    if (t->bad_minor && r.given_b)
        set_entry(j, r.given_b, (int64_t)(t->bad_minor - 1) * (j->ldb + 1), -1);
    mirror all[] = {{r.given_a, r.a, .bytes = a_bytes},
                    {r.given_b, r.b, .bytes = b_bytes},
                    {NULL, r.w, .bytes = w_bytes},
                    {NULL, r.info, .bytes = sizeof r.info}};
    REQUIRE(query(t->asked ? t->asked : library, handle, j, &r.sizes));
    solve_in_workspace(library, handle, stream, t, all, sizeof all / sizeof *all, &r);
    if (t->captured) { /* a capture that fails can spoil the handle */
        cusolverDnDestroy(handle);
        handle = NULL;
    }
    return r;
}

void free_result(result *r) {
    free(r->a);
    free(r->b);
    free(r->w);
    free(r->given_a);
    free(r->given_b);
}

int times_logged(const result *r, const char *text) {
    int times = 0;
    for (const char *at = strstr(r->log, text); at; at = strstr(at + 1, text))
        times++;
    return times;
}
