/* The life of contexts on 4 ranks, and what they tell about a job. */
#include "mpi/grids.h"
#include "support/products.h"
#include "team/progress.h"

#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const request with_vectors = {.jobz = 'V', .uplo = 'L'};

static int duplicates;

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made) {
    duplicates++;
    return PMPI_Comm_dup(comm, made);
}

/* The standard lets it wait for the other ranks, though Open MPI's does not. */
int MPI_Comm_free(MPI_Comm *comm) {
    MPI_Request all_here;
    int done = 0;
    MPI_Ibarrier(*comm, &all_here);
    for (const double began = seconds_now(); !done; usleep(1000)) {
        MPI_Test(&all_here, &done, MPI_STATUS_IGNORE);
        if (!done && seconds_now() - began > 30)
            give_up("MPI_Comm_free waits for ranks that do not come");
    }
    return PMPI_Comm_free(comm);
}

/* The halves share no call, and the communicator may go before its context. */
static void two_communicators_at_once(void) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, -world_rank, &half);
    bigeig_context *all = context_on_ranks(MPI_COMM_WORLD, small_rig(3), 1),
                   *ctx = context_on_ranks(half, small_rig(2), 1);
    for (int nth = 0; nth < 3 + world_rank % 2; nth++) {
        const eigenproblem p = random_problem(type_at(nth), world_rank % 2, 30);
        solve_on_grids(ctx, half, &p, with_vectors);
    }
    MPI_Comm_free(&half);
    seed_random(2);
    const eigenproblem p = random_problem(ELEMENT_D, 0, 30);
    solve_on_grids(all, MPI_COMM_WORLD, &p, with_vectors);
}

static void neighbours_share_their_buffers(void) {
    const cluster *c = context_on_ranks(MPI_COMM_WORLD, small_rig(3), 1)->cluster;
    EXPECT(c->shares);
    for (int i = 0; i < c->workers; i++)
        EXPECT(c->buffers[c->addresses[i].process].memory);
}

static void the_programs_messages_are_left_alone(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(3), 1);
    const eigenproblem p = random_problem(ELEMENT_D, 0, 20);
    int got = -1;
    MPI_Request pending;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);
    solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
    MPI_Send(&world_size, 1, MPI_INT, (world_rank + 1) % world_size, 0, MPI_COMM_WORLD);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    expect_equal("the message", got, world_size);
}

static bigeig_context *lasting_context(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(3), 1);
    ctx->references++; /* outlives its scope */
    return ctx;
}

/* One rank at a time, while the others wait in a call of their own. */
static void destroyed_in_any_order(void) {
    bigeig_context *contexts[3];
    bigeig_matrix *matrix = NULL;
    for (int i = 0; i < 3; i++)
        contexts[i] = lasting_context();
    end_scope(0);
    EXPECT(!bigeig_dmatrix_create(contexts[0], &matrix, 'L', 30, 30, NULL, 30));
    for (int nth = 0; nth < world_size; nth++) {
        for (int i = 0; nth == world_rank && i < 4; i++)
            if ((i + world_rank) % 4 == 3)
                bigeig_matrix_destroy(matrix);
            else
                bigeig_destroy(contexts[(i + world_rank) % 4]);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    const eigenproblem p = random_problem(ELEMENT_D, 0, 20);
    solve_on_grids(context_on_ranks(MPI_COMM_WORLD, small_rig(4), 1), MPI_COMM_WORLD, &p,
                   with_vectors);
}

/* One rank holds on to a context that the others have destroyed. */
static void communicators_do_not_pile_up(void) {
    bigeig_context *held = lasting_context();
    end_scope(0);
    if (world_rank != 2)
        bigeig_destroy(held);
    const int before = duplicates;
    for (int nth = 0; nth < 6; nth++) {
        const eigenproblem p = random_problem(ELEMENT_D, 0, 5);
        solve_on_grids(context_on_ranks(MPI_COMM_WORLD, small_rig(2), 1), MPI_COMM_WORLD, &p,
                       with_vectors);
        end_scope(0);
    }
    expect(duplicates <= before + 1, "%d new communicators", duplicates - before);
    if (world_rank == 2)
        bigeig_destroy(held);
}

typedef struct {
    pthread_t caller;
    bool seen[STAGE_COUNT];
    double done;
} listener;

static int listen_to(void *user, bigeig_stage stage, double done) {
    listener *l = user;
    EXPECT(pthread_equal(pthread_self(), l->caller) && l->done <= done && l->done < 1);
    l->seen[stage] = true;
    l->done = done;
    return done == 1; /* too late to cancel */
}

static void progress_on_every_rank_that_asks(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(2), 1);
    const eigenproblem p = random_problem(ELEMENT_D, 0, 30);
    for (const int64_t *askers = LIST(15, 1, 10, 4); *askers >= 0; askers++) {
        const bool asks = *askers >> world_rank & 1;
        listener l = {.caller = pthread_self()};
        bigeig_set_progress(ctx, asks ? listen_to : NULL, &l);
        solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
        EXPECT(!asks || (l.done == 1 && l.seen[BIGEIG_STAGE_LOAD] && l.seen[BIGEIG_STAGE_TREE] &&
                         l.seen[BIGEIG_STAGE_STORE]));
        double seconds = bigeig_stage_seconds(ctx, BIGEIG_STAGE_BAND);
        MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        EXPECT(seconds > 0 && seconds == bigeig_stage_seconds(ctx, BIGEIG_STAGE_BAND));
    }
}

static int hold_up(void *user, bigeig_stage stage, double done) {
    (void)done;
    if (stage == BIGEIG_STAGE_CHASE && !*(bool *)user)
        *(bool *)user = !usleep(500000);
    return 0;
}

/* The first rank comes late, and later holds up its worker. The others' processors have to idle
 * through both, whether they have a worker or not. */
static void waiting_ranks_do_not_spin(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(2), 1);
    bigeig_layout l = plain_layout(2, 2, 4);
    const view a = deal(random_hermitian(ELEMENT_D, 10), &l);
    double w[10];
    bool held = false;
    bigeig_set_progress(ctx, world_rank == 0 ? hold_up : NULL, &held);
    MPI_Barrier(MPI_COMM_WORLD);
    const double began = seconds_now();
    const clock_t used = clock();
    if (world_rank == 0)
        usleep(500000);
    expect_success(ctx, bigeig_pdsyevd(ctx, 'N', 'L', 10, (double *)a.data, &l, w));
    expect_within("the processor's time", (double)(clock() - used) / CLOCKS_PER_SEC,
                  0.15 * (seconds_now() - began));
    EXPECT(held == (world_rank == 0));
}

static void expect_peaks(const bigeig_context *ctx, const bigeig_plan *plan) {
    for (int i = 0; i < bigeig_device_count(ctx); i++) {
        bigeig_memory on_device, on_host;
        const int worker = ctx->team.first_worker + i;
        expect_success(NULL, bigeig_plan_memory(plan, worker, &on_device, &on_host));
        expect_equal("the peak", (int64_t)bigeig_device_peak_bytes(ctx, i),
                     (int64_t)on_device.bytes);
        EXPECT(on_device.bytes == plan->device[worker].bytes && on_host.bytes < plan->host.bytes);
    }
}

static void plans_are_followed(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(5), 2);
    for (int itype = 0; itype < 2; itype++) {
        const eigenproblem p = random_problem(type_at(itype + 1), itype, 50);
        const bigeig_job job = job_of(&(eigen_call){&p, .request = with_vectors});
        bigeig_plan plan = {.size = sizeof plan}, first = plan, followed = plan;
        expect_success(ctx, bigeig_plan_solve(ctx, &job, &plan));
        EXPECT(plan.devices == 5 && plan.rank_overhead > 0);
        first = plan;
        MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
        EXPECT(!memcmp(first.available, plan.available, sizeof plan.available) &&
               !memcmp(first.internal, plan.internal, sizeof plan.internal));
        solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
        bigeig_last_plan(ctx, &followed);
        EXPECT(followed.slab == plan.slab && followed.host.bytes == plan.host.bytes);
        expect_peaks(ctx, &plan);
    }
    bigeig_plan plan = {.size = sizeof plan};
    bigeig_matrix *matrix = NULL;
    expect_success(ctx, bigeig_plan_matrix(ctx, 'd', 'U', 70, 70, &plan));
    expect_success(ctx, create_resident(ctx, &matrix, 'U', random_hermitian(ELEMENT_D, 70)));
    expect_peaks(ctx, &plan);
}

static void matrices_that_every_rank_holds(void) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(3), 1);
    for (int64_t nth = 0; nth < 4; nth++) {
        const element type = type_at(nth);
        const view a = random_hermitian(type, 33), given = converted(type, a),
                   blank = view_of(NULL, type, 33, 33, 33);
        twin t = {small_rig(1), type, "GLUG"[nth], a, NULL};
        expect_success(ctx, create_resident(ctx, &t.matrix, t.shape, nth % 2 ? blank : given));
        for (int64_t col = 0; nth % 2 && col < 33; col += 11)
            expect_success(ctx, set_resident(t.matrix, 0, col, view_cols(given, col, 11)));
        check_product(&t, (product_request){'N', 2, 1, .count = 3});
        check_product(&t, (product_request){'C', 0, 2, .incx = 1, -2});
    }
}

/* The matrix begins deep in its array, and a rank's columns span more than 2^31 entries. Only the
 * pages with entries are ever touched. */
static void deep_into_huge_arrays(void) {
    enum { ORDER = 24, BLOCK = 4, EACH = ORDER / 2 };
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, small_rig(3), 1);
    const eigenproblem p = random_problem(ELEMENT_S, 0, ORDER);
    eigen_call c = prepare_call(&p, with_vectors);
    bigeig_layout plain = plain_layout(2, 2, BLOCK), spread = plain;
    const view whole = view_rows(c.now.a, 0, ORDER), local = deal(whole, &plain);
    spread.row = INT64_C(1) << 32;
    spread.ld = bigeig_local_rows(&spread, spread.row + ORDER);
    view array = view_of(NULL, ELEMENT_S, spread.ld, EACH, spread.ld);
    array.data = mmap(NULL, (size_t)view_bytes(array), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (array.data == MAP_FAILED)
        give_up("cannot reserve the addresses of a huge array");
    const view part = view_below(array, spread.ld - EACH),
               packed = view_part(local, 0, 0, EACH, EACH);
    assign(part, packed);
    const bigeig_status status =
        bigeig_pssyevd(ctx, 'V', 'L', ORDER, (float *)array.data, &spread, (float *)c.now.w.data);
    assign(packed, part);
    munmap(array.data, (size_t)view_bytes(array));
    collect(MPI_COMM_WORLD, whole, local, &plain);
    expect_answer(ctx, &c, status);
}

/* A leak checker must still see the second. */
static bigeig_context *outlives_mpi, *volatile never_destroyed;

static void contexts_left_open(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 20);
    solve_on_grids(outlives_mpi = lasting_context(), MPI_COMM_WORLD, &p, with_vectors);
    solve_on_grids(never_destroyed = lasting_context(), MPI_COMM_WORLD, &p, with_vectors);
}

static void expect_no_mpi(void) {
    bigeig_context *ctx = NULL;
    if (bigeig_mpi_create(&ctx, MPI_COMM_WORLD, NULL) != BIGEIG_ERROR_ARGUMENT ||
        !strstr(bigeig_last_error(NULL), "MPI is not running"))
        give_up("a context was not refused without MPI");
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(two_communicators_at_once),
                                 TEST(the_programs_messages_are_left_alone),
                                 TEST(neighbours_share_their_buffers),
                                 TEST(destroyed_in_any_order),
                                 TEST(communicators_do_not_pile_up),
                                 TEST(progress_on_every_rank_that_asks),
                                 TEST(waiting_ranks_do_not_spin),
                                 TEST(plans_are_followed),
                                 TEST(matrices_that_every_rank_holds),
                                 TEST(deep_into_huge_arrays),
                                 TEST(contexts_left_open)};
    expect_no_mpi();
    const int status = run_mpi_tests(argc, argv, tests, COUNT(tests));
    bigeig_destroy(outlives_mpi);
    expect_no_mpi();
    return status;
}
