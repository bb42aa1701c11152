/* Every request that a small job makes fails in turn, on each of 3 ranks. A hang ends in CTest's
 * timeout. */
#include "device/entries.h"
#include "mpi/stand_in.h"
#include "safety/saboteur.h"
#include "support/products.h"

extern const backend real_strict_backend __asm__("__real_strict_backend");
backend backend_under_test __asm__("__wrap_strict_backend");

/* With this, the caller's arrays pass for a card's, and their copies can fail too. */
static bool arrays_on_card;

MOCK(int, card_holding, const void *array) {
    (void)array;
    return arrays_on_card ? 0 : -1;
}
MOCK(void, wait_for_card, int gpu, void *callers_stream, failure *f) {
    (void)callers_stream;
    if (strikes(FAULT_CONTROL))
        fail(f, BIGEIG_ERROR_DEVICE, "GPU %d broken by the test", gpu);
}
MOCK(void, copy_with_card, int gpu, view to, view from, failure *f) {
    if (strikes(FAULT_OPERATION))
        fail(f, BIGEIG_ERROR_DEVICE, "GPU %d broken by the test", gpu);
    else
        copy_on_host(to, from);
}

enum { PARTS = 4, EVERY_RANK = -1 };

typedef struct trial trial;
struct trial {
    const char *name;
    bigeig_context *ctx;            /* NULL if the job makes its own */
    bigeig_status (*job)(trial *t); /* disarms before it cleans up */
    eigen_call call;
    bigeig_layout layouts[3];
    view now[PARTS], before[PARTS], good[PARTS]; /* a, b, z and w; or a, x and y */
    bigeig_config *config;
    char shape;
    bigeig_matrix *matrix;
};

static bool same_parts(const view *x, const view *y) {
    for (int i = 0; i < PARTS; i++)
        if (!same_bits(x[i], y[i]))
            return false;
    return true;
}

static bigeig_status attempt(trial *t, fault_kind kind, int victim, int64_t which) {
    for (int i = 0; i < PARTS; i++)
        assign(t->now[i], t->before[i]);
    const holdings before = held_now();
    arm(world_rank == victim ? kind : FAULT_KINDS, 0, which);
    const bigeig_status status = t->job(t);
    disarm();
    const holdings after = held_now();
    expect_equal("host blocks left", after.host_blocks - before.host_blocks, 0);
    expect_equal("device blocks left", after.device_blocks - before.device_blocks, 0);
    expect_equal("threads left", after.threads - before.threads, 0);
    return status;
}

static void fail_once(trial *t, fault_kind kind, int victim, int64_t which) {
    const scope one = begin_scope();
    name_case("%s, %s %ld on rank %d", t->name, faults[kind].name, which, victim);
    const bigeig_status status = attempt(t, kind, victim, which);
    expect_status(t->ctx, status, faults[kind].status, faults[kind].message);
    expect_text(bigeig_last_error(t->ctx), scoped_text("rank %d: ", victim));
    expect_one_verdict(t->ctx, MPI_COMM_WORLD, status);
    if (bigeig_last_wrote_output(t->ctx))
        expect_text(bigeig_last_error(t->ctx), "partly overwritten");
    else
        expect(same_parts(t->now, t->before), "the caller's arrays changed");
    expect_success(t->ctx, attempt(t, FAULT_KINDS, victim, 0));
    expect(same_parts(t->now, t->good), "the next call gave other bits");
    end_scope(one);
}

/* The job must make requests of each kind in the list, on the rank or on each. */
static void fail_each(trial *t, int rank_index, const int64_t *kinds) {
    name_case("%s", t->name);
    expect_success(t->ctx, attempt(t, FAULT_KINDS, 0, 0));
    for (int i = 0; i < PARTS; i++)
        t->good[i] = converted(t->now[i].type, t->now[i]);
    for (; *kinds >= 0; kinds++)
        for (int victim = 0; victim < world_size; victim++) {
            const fault_kind kind = (fault_kind)*kinds;
            if (rank_index != EVERY_RANK && rank_index != victim)
                continue;
            attempt(t, kind, victim, 0);
            int64_t requests = requests_seen();
            MPI_Bcast(&requests, 1, MPI_INT64_T, victim, MPI_COMM_WORLD);
            expect(requests > 0, "%s makes no %s on rank %d", t->name, faults[kind].name, victim);
            for (int64_t which = 1; which <= requests; which++)
                fail_once(t, kind, victim, which);
        }
}

static void keep_input(trial *t) {
    for (int i = 0; i < PARTS; i++)
        t->before[i] = converted(t->now[i].type, t->now[i]);
}

static bigeig_status solve_once(trial *t) {
    return call_on_parts(t->ctx, &t->call, t->now, t->layouts);
}

/* Every rank holds some of each matrix. */
static trial solving(const char *name, bigeig_context *ctx, const eigenproblem *p, request asked) {
    trial t = {name, ctx, solve_once, prepare_call(p, asked),
               .layouts = {plain_layout(3, 1, 1), plain_layout(1, 3, 2), plain_layout(3, 1, 2)}};
    const view wholes[] = {t.call.now.a, t.call.now.b, t.call.now.z};
    for (int i = 0; i < 3; i++)
        t.now[i] = deal(view_rows(wholes[i], 0, min64(wholes[i].rows, p->a.rows)), &t.layouts[i]);
    t.now[3] = t.call.now.w;
    keep_input(&t);
    bigeig_set_progress(ctx, sabotaged_progress, NULL);
    return t;
}

/* The strict back end's queues take host memory too, which no user's devices do. */
static void use_backend(bool strict) {
    backend_under_test = *sabotaged(strict ? &real_strict_backend : &host_backend);
}

/* Each of 3 workers holds a block column of a matrix of this order. */
enum { ORDER = 5 };

static rig tiny_rig(int64_t workers) {
    return (rig){workers, {BIGEIG_METHOD_TWO_STAGE, .band = 2, .block = 2, .leaf = 2}, 0};
}

static bigeig_context *tiny_context(int64_t workers, int each, bool strict) {
    use_backend(strict);
    return context_on_ranks(MPI_COMM_WORLD, tiny_rig(workers), each);
}

static bigeig_status create_and_solve(trial *t) {
    bigeig_context *ctx = NULL;
    bigeig_status status = bigeig_mpi_create(&ctx, MPI_COMM_WORLD, t->config);
    disarm();
    EXPECT((ctx == NULL) == (status != BIGEIG_SUCCESS));
    if (ctx)
        status = call_on_parts(ctx, &t->call, t->now, t->layouts);
    bigeig_destroy(ctx);
    return status;
}

static void faults_in_creation(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, ORDER);
    trial t = solving("creation", NULL, &p, (request){'V', .uplo = 'L'});
    t.job = create_and_solve;
    bigeig_config_create(&t.config);
    bigeig_config_set(t.config, "devices", "cpu:2");
    bigeig_config_set(t.config, "strict", "1");
    use_backend(true);
    fail_each(&t, EVERY_RANK,
              LIST(FAULT_DEVICE_MEMORY, FAULT_PINNED_MEMORY, FAULT_OPERATION, FAULT_CONTROL,
                   FAULT_THREAD));
    use_backend(false);
    fail_each(&t, EVERY_RANK, LIST(FAULT_HOST_MEMORY));
    t.name = "creation, with no worker";
    bigeig_config_set(t.config, "max_devices", "2");
    fail_each(&t, 2, LIST(FAULT_HOST_MEMORY));
    bigeig_config_destroy(t.config);
}

static void fail_solve(const char *name, bigeig_context *ctx, element type, int itype,
                       request asked, int rank_index, const int64_t *kinds) {
    const eigenproblem p = random_problem(type, itype, ORDER);
    trial t = solving(name, ctx, &p, asked);
    fail_each(&t, rank_index, kinds);
    const arrays whole = t.call.now;
    collect(MPI_COMM_WORLD, view_rows(whole.a, 0, ORDER), t.now[0], &t.layouts[0]);
    if (itype)
        collect(MPI_COMM_WORLD, view_rows(whole.b, 0, ORDER), t.now[1], &t.layouts[1]);
    expect_answer(ctx, &t.call, BIGEIG_SUCCESS);
}

static void faults_in_solves(void) {
    fail_solve("standard", tiny_context(3, 1, true), ELEMENT_D, 0, (request){'V', .uplo = 'L'},
               EVERY_RANK, LIST(FAULT_DEVICE_MEMORY, FAULT_OPERATION, FAULT_CONTROL, FAULT_CANCEL));
}

static void faults_in_generalized_solves(void) {
    const request asked = {'V', .uplo = 'U'};
    fail_solve("generalized", tiny_context(3, 1, true), ELEMENT_C, 1, asked, EVERY_RANK,
               LIST(FAULT_DEVICE_MEMORY, FAULT_OPERATION, FAULT_CANCEL));
    end_scope(0);
    fail_solve("generalized", tiny_context(3, 1, false), ELEMENT_C, 1, asked, EVERY_RANK,
               LIST(FAULT_HOST_MEMORY));
}

static void faults_on_a_rank_without_a_worker(void) {
    bigeig_context *ctx = tiny_context(2, 1, true);
    arrays_on_card = true;
    fail_solve("no worker", ctx, ELEMENT_Z, 2, (request){'V', .uplo = 'L'}, 2,
               LIST(FAULT_OPERATION, FAULT_CONTROL, FAULT_HOST_MEMORY, FAULT_CANCEL));
    arrays_on_card = false;
}

static void faults_beside_another_worker(void) {
    fail_solve("two workers on a rank", tiny_context(3, 2, true), ELEMENT_S, 0,
               (request){'V', .uplo = 'U'}, 0, LIST(FAULT_OPERATION, FAULT_CANCEL));
}

static void faults_over_nccl(void) {
    use_backend(true);
    bigeig_context *ctx = context_over_nccl(tiny_rig(3), TRANSPORT_NCCL);
    fail_solve("over NCCL", ctx, ELEMENT_D, 0, (request){'V', .uplo = 'L'}, EVERY_RANK,
               LIST(FAULT_OPERATION));
    EXPECT(stand_in.joins == 1 && stand_in.aborts == 0);
}

/* Large enough that transfers start threads, which then ask for blocks at the same time. */
static void faults_in_long_transfers(void) {
    const eigenproblem p = random_problem(ELEMENT_Z, 0, 44);
    bigeig_context *ctx = tiny_context(3, 1, false);
    ctx->settings.prefs = (preferences){BIGEIG_METHOD_TWO_STAGE, .band = 8, .block = 16};
    trial t = solving("long transfers", ctx, &p, (request){'V', .uplo = 'L'});
    fail_each(&t, EVERY_RANK, LIST(FAULT_THREAD));
}

static bigeig_status create_once(trial *t, bigeig_matrix **matrix) {
    return bigeig_pdmatrix_create(t->ctx, matrix, t->shape, ORDER, ORDER, (double *)t->now[0].data,
                                  t->layouts);
}

static bigeig_status multiply(trial *t, bigeig_matrix *matrix) {
    return call_gemm(matrix, (product_request){'N', 2, -1, .count = 2}, t->now[1], t->now[2]);
}

static bigeig_status create_and_multiply(trial *t) {
    bigeig_matrix *matrix = NULL;
    bigeig_status status = create_once(t, &matrix);
    disarm();
    EXPECT((matrix == NULL) == (status != BIGEIG_SUCCESS));
    if (matrix)
        status = multiply(t, matrix);
    bigeig_matrix_destroy(matrix);
    return status;
}

static bigeig_status set_and_multiply(trial *t) {
    const bigeig_status status = set_resident(t->matrix, 0, 1, t->now[1]);
    return status ? status : multiply(t, t->matrix);
}

static void fail_resident(char shape, bigeig_context *ctx, int rank_index, const int64_t *creating,
                          const int64_t *using) {
    trial t = {scoped_text("creating shape %c", shape), ctx, create_and_multiply,
               .layouts = {plain_layout(1, 3, 1)}, .shape = shape};
    t.now[0] = deal(random_hermitian(ELEMENT_D, ORDER), t.layouts);
    t.now[1] = random_matrix(ELEMENT_D, ORDER, 2);
    t.now[2] = random_matrix(ELEMENT_D, ORDER, 2);
    keep_input(&t);
    fail_each(&t, rank_index, creating);
    expect_success(ctx, create_once(&t, &t.matrix));
    t.name = scoped_text("using shape %c", shape);
    t.job = set_and_multiply;
    fail_each(&t, rank_index, using);
    bigeig_matrix_destroy(t.matrix);
}

static void faults_in_resident_matrices(void) {
    const int64_t *on_host = LIST(FAULT_OPERATION, FAULT_HOST_MEMORY),
                  *on_card = LIST(FAULT_OPERATION, FAULT_CONTROL, FAULT_HOST_MEMORY);
    fail_resident('U', tiny_context(3, 1, true), EVERY_RANK,
                  LIST(FAULT_DEVICE_MEMORY, FAULT_OPERATION, FAULT_CONTROL),
                  LIST(FAULT_OPERATION, FAULT_CONTROL));
    end_scope(0);
    fail_resident('G', tiny_context(3, 1, false), EVERY_RANK, on_host, on_host);
    end_scope(0);
    arrays_on_card = true;
    fail_resident('L', tiny_context(2, 1, true), 2, on_card, on_card);
    arrays_on_card = false;
}

/* Three problems, of which each worker solves some. */
static bigeig_status solve_stack_once(trial *t) {
    const bigeig_job job = {sizeof job, ORDER, 0, 'd', 'V', .itype = 0};
    const bigeig_operand a = {sizeof a, t->now[0].data, .ld = ORDER},
                         z = {sizeof z, t->now[2].data, .ld = ORDER};
    const int64_t entries = (int64_t)ORDER * ORDER;
    const bigeig_stack stack = {sizeof stack, 3, entries, 0, ORDER, entries};
    int64_t found[3];
    return bigeig_solve_stack(t->ctx, &job, &stack, 'A', 'L', &a, NULL, 0, 0, 0, 0, found,
                              t->now[3].data, &z);
}

/* From a resident matrix to an array on every rank. */
static bigeig_status solve_resident_once(trial *t) {
    const bigeig_job job = {sizeof job, ORDER, 0, 'd', 'V', .itype = 0};
    const bigeig_operand a = {sizeof a, .matrix = t->matrix},
                         z = {sizeof z, t->now[2].data, .ld = ORDER};
    return bigeig_solve(t->ctx, &job, 'A', 'L', &a, NULL, 0, 0, 0, 0, &t->call.found,
                        t->now[3].data, &z);
}

static void faults_with_whole_arrays(void) {
    trial t = {"a stack", tiny_context(2, 1, true), .job = solve_stack_once};
    t.now[0] = random_matrix(ELEMENT_D, ORDER, INT64_C(3) * ORDER);
    t.now[2] = zeros(ELEMENT_D, ORDER, INT64_C(3) * ORDER);
    t.now[3] = zeros(ELEMENT_D, ORDER, 3);
    keep_input(&t);
    expect_success(t.ctx, create_resident(t.ctx, &t.matrix, 'L', view_cols(t.now[0], 0, ORDER)));
    for (int nth = 0; nth < 2; nth++) {
        fail_each(&t, nth, LIST(FAULT_DEVICE_MEMORY, FAULT_OPERATION));
        arrays_on_card = world_rank == 2;
        fail_each(&t, 2, LIST(FAULT_OPERATION, FAULT_CONTROL));
        arrays_on_card = false;
        t.name = "a resident source";
        t.job = solve_resident_once;
    }
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(faults_in_creation),           TEST(faults_in_solves),
        TEST(faults_in_generalized_solves), TEST(faults_on_a_rank_without_a_worker),
        TEST(faults_beside_another_worker), TEST(faults_over_nccl),
        TEST(faults_in_long_transfers),     TEST(faults_in_resident_matrices),
        TEST(faults_with_whole_arrays)};
    return run_mpi_tests(argc, argv, tests, COUNT(tests));
}
