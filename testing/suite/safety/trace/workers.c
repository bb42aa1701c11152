/* The workers of a huge MPI job, traced one after another. Each stays within its card and sends no
 * message too long for MPI, and what one sends is what its peer receives. */
#include "eig/solve.h"
#include "safety/trace/tracer.h"
#include "support/rig.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST = 64, PER_NODE = 4 };

#define CARD_BYTES INT64_C(80000000000)

/* The messages are kept as a hash of their shapes and of the exchanges that they are in. */
static struct {
    job job;
    uint64_t sent[MOST][MOST], received[MOST][MOST];
    int64_t meetings[MOST];
    atomic_llong read, written;
} seen;

static void note(rank *r, uint64_t *hash, view piece) {
    if (view_bytes(piece) <= 0 || view_bytes(piece) > min64(INT_MAX, bounce_bytes(&cuda_backend)))
        device_fault(r->device, BIGEIG_ERROR_DEVICE, "a message has %ld bytes", view_bytes(piece));
    const int64_t words[] = {seen.meetings[r->index], piece.rows, piece.cols, piece.type};
    for (int64_t i = 0; i < COUNT(words); i++)
        *hash = (*hash + (uint64_t)words[i]) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    zero(r->device, piece); /* for the tracer to check where it is */
}

static void carry(rank *r, stream s, handoff piece) {
    (void)s;
    if (piece.to != NOBODY)
        note(r, &seen.sent[r->index][piece.to], piece.sent);
    if (piece.from != NOBODY)
        note(r, &seen.received[piece.from][r->index], piece.received);
}

static void exchange_alone(rank *r, stream s, const exchange *e) {
    seen.meetings[r->index]++;
    exchange_in_pieces(r, s, e, bounce_bytes(&cuda_backend), carry);
}

/* The only second vote is the first worker's, on how many eigenvalues were chosen. */
static bool agree_alone(rank *r, votes *cast) {
    seen.meetings[r->index]++;
    cast->most[1] = seen.job.n;
    return true;
}

static void check_block(const array *a, rank *r, int copier, direction way, int64_t row,
                        int64_t col, view buffer) {
    if (view_part(a->entries, row, col, buffer.rows, buffer.cols).rows < 0 ||
        view_bytes(buffer) > piece_bytes(&cuda_backend) || copier >= MAX_COPIERS)
        device_fault(r->device, BIGEIG_ERROR_DEVICE, "a block is too large, or outside the matrix");
    *(way == INWARD ? &seen.read : &seen.written) += buffer.rows * buffer.cols;
}

typedef struct {
    solve_call call;
    int index;
} part;

static void play_part(rank *r, void *argument) {
    static const transport alone = {.agree = agree_alone, exchange_alone};
    part *p = argument;
    r->index = p->index;
    r->count = p->call.plan->ranks;
    r->neighbours = INT_MAX; /* leaves it one copier */
    r->transport = &alone;
    solve(r, &p->call);
}

static void trace_worker(const decision *made, const bigeig_plan *told, int index) {
    const job j = seen.job;
    bigeig_context *ctx =
        open_traced(&tracing_backend, 1,
                    CARD_BYTES - NCCL_OVERHEAD_BYTES - (PER_NODE - 1) * NCCL_PEER_BYTES -
                        (made->plan.ranks >= LEAST_GROUPED_WORKERS) * NCCL_GROUP_BYTES * 2);
    const array dealt = {view_of(NULL, j.type, j.n, j.n, j.n), .move = check_block};
    const problem p = {
        j, .a = dealt, dealt, dealt, traced_array(real_element(j.type), j.n, 1, j.n), .range = 'A'};
    bigeig_memory on_device, on_host;
    name_case("n=%ld, worker %d", j.n, index);
    expect_success(ctx, run_job(ctx, play_part, &(part){{&p, &made->plan, &ctx->outcome}, index}));
    expect_success(NULL, bigeig_plan_memory(told, index, &on_device, &on_host));
    expect_equal("the peak", (int64_t)bigeig_device_peak_bytes(ctx, 0), (int64_t)on_device.bytes);
    EXPECT(on_host.bytes < 1 << 30);
    bigeig_destroy(ctx);
}

/* Of the workers, every so many are traced. */
static void trace_job(element type, int64_t n, int itype, int workers, int every) {
    static machine m = {.kind = &cuda_backend};
    static decision made;
    failure f = {0};
    bigeig_plan told = {.size = sizeof told};
    seen = (__typeof__(seen)){.job = {type, n, n, .itype = itype}};
    m.count = workers;
    m.nodes = workers / PER_NODE;
    m.nccl = m.fast_links = true;
    for (int i = 0; i < workers; i++)
        m.rooms[i].available = CARD_BYTES - overhead_bytes(&m);
    sort_rooms(&m);
    make_plan(&(solve_request){seen.job, .prefs = {.method = BIGEIG_METHOD_TWO_STAGE}}, &m, &made,
              &f);
    const bigeig_job asked = {sizeof asked, n, 0, "sdcz"[type], 'V', .itype = itype};
    if (!expect_success(
            NULL, bigeig_plan_solve_across(NULL, m.nodes, PER_NODE, CARD_BYTES, &asked, &told)) ||
        !expect_equal("workers", made.plan.ranks, workers))
        return;
    EXPECT(made.fullness == 0);
    for (int i = 0; i < workers; i += every)
        trace_worker(&made, &told, i);
    for (int i = 0; i < workers; i += every) {
        expect_equal("agreements and exchanges", seen.meetings[i], seen.meetings[0]);
        for (int k = 0; k < workers; k += every)
            expect(seen.sent[i][k] == seen.received[i][k] && (i == k) == !seen.sent[i][k],
                   "worker %d sends what worker %d does not receive", i, k);
    }
    if (every > 1)
        return;
    /* Diagonal blocks travel whole, and B's are read again when its factor is stored. */
    const int64_t corners =
                      n / told.block * told.block * told.block + n % told.block * (n % told.block),
                  half = (n * n + corners) / 2;
    expect_equal("entries read", seen.read, itype ? 2 * half + corners : half);
    expect_equal("entries written", seen.written, n * n + (itype ? half : 0));
}

static void half_a_million_on_64(void) {
    trace_job(ELEMENT_D, 500000, 0, 64, 21);
}

/* It takes a minute, so CTest leaves it out. */
static void every_one_of_the_64(void) {
    trace_job(ELEMENT_D, 500000, 0, 64, 1);
}

static void a_generalized_problem(void) {
    trace_job(ELEMENT_Z, 131073, 1, 12, 1);
}

int main(int argc, char **argv) {
    setenv("BIGEIG_METHOD", "two-stage",
           1); /* on all workers, where the planner might take fewer */
    static const test tests[] = {TEST(half_a_million_on_64), TEST(every_one_of_the_64),
                                 TEST(a_generalized_problem)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
