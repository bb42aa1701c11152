/* The route from card to card, on 4 ranks. NCCL reads its host's name once, so on the GPU each test
 * needs a run of its own. */
#include "processes/nccl.h"
#include "device/tuning.h"
#include "mpi/stand_in.h"
#include "support/spy.h"
#include "team/progress.h"

#ifdef WITH_NCCL
#include "../../../cuda/state.h"
#endif

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const request with_vectors = {.jobz = 'V', .uplo = 'L'};

/* Every worker holds a block column, and has a part of the chase. */
static eigenproblem problem_for_all(element type, int itype) {
    return random_problem(type, itype, gpu_cases ? GPU_TILE * world_size - 112 : 10 * world_size);
}

/* NCCL takes several ranks on one card only if they pose as different hosts. */
static void pose_as_host(int number) {
    setenv("NCCL_HOSTID", scoped_text("bigeig-%d", number), 1);
}

static void expect_failure(bigeig_context *ctx, eigen_call *c, bigeig_status status,
                           const char *part) {
    expect_status(ctx, call_on_any_grids(ctx, MPI_COMM_WORLD, c), status, part);
    expect_untouched(ctx, c);
}

static void solves_and_failures(void) {
    pose_as_host(world_rank);
    const rig r = small_rig(world_size);
    bigeig_context *ctx = context_over_nccl(r, TRANSPORT_NCCL);
    const eigenproblem p = problem_for_all(ELEMENT_D, 0), q = problem_for_all(ELEMENT_Z, 1);
    const eigen_call good = solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
    if (!EXPECT(ctx->cluster->nccl))
        return;

    name_case("a NaN");
    eigen_call c = prepare_call(&p, with_vectors);
    put(c.now.a, 30, 20, NAN);
    put(c.before.a, 30, 20, NAN);
    expect_failure(ctx, &c, BIGEIG_ERROR_NOT_FINITE, "A(31,21)");

    /* Most of them come inside a span. */
    for (int64_t op = 60; op < 130; op += gpu_devices ? 35 : 3) {
        name_case("launch %ld fails", op);
        const scope spying = begin_scope();
        spy *s = spy_on(ctx);
        s->failing_op = world_rank == 2 ? op : 0;
        s->fault = BIGEIG_ERROR_DEVICE;
        c = prepare_call(&p, with_vectors);
        expect_failure(ctx, &c, BIGEIG_ERROR_DEVICE, "rank 2: device 0");
        end_scope(spying);
    }

    const eigen_call again = solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors),
                     general = solve_on_grids(ctx, MPI_COMM_WORLD, &q,
                                              (request){'V', 'U', .on_device = true});
    expect(same_results(&good, &again), "the call after a failure gave other bits");
    check_dealt_products(ctx, 'L', p.a.rows, p.a.rows, true);
    EXPECT(ctx->cluster->nccl && stand_in.aborts == 0);
    EXPECT(gpu_devices || stand_in.collectives > 100);
    const eigen_call once_more =
        solve_on_grids(ctx, MPI_COMM_WORLD, &q, (request){'V', 'U', .on_device = true});
    expect(same_results(&general, &once_more), "a second solve gave other bits");
}

/* NCCL's collectives would wait for the worker that is left out. */
static void some_of_the_workers(void) {
    pose_as_host(world_rank);
    const rig fewer = small_rig(world_size - 1);
    bigeig_context *ctx = context_over_nccl((rig){world_size, fewer.prefs, 0}, TRANSPORT_NCCL);
    const eigenproblem p = problem_for_all(ELEMENT_D, 0);
    ctx->settings.device_memory = world_rank == world_size - 1 ? 1 : 0;
    const eigen_call c = solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
    EXPECT(ctx->cluster->nccl && ctx->last_solve.plan.ranks == world_size - 1);
    if (world_rank == 0)
        expect_same_on_threads(fewer, &c);
}

/* The first worker has least room, so it is the last rank. NCCL's groups are then not the job's. */
static void workers_out_of_order(void) {
    bigeig_context *ctx = context_over_nccl(small_rig(world_size), TRANSPORT_NCCL);
    const eigenproblem p = problem_for_all(ELEMENT_D, 0);
    solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
    ctx->settings.device_memory =
        world_rank ? 0 : (int64_t)ctx->last_solve.report.device[0].bytes - 1;
    solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
    EXPECT(ctx->last_solve.ranks.workers[world_size - 1] == 0 &&
           plan_grid_rows(&ctx->last_solve.plan) > 1);
}

/* What docs/mpi.md allows beyond the timeout. */
enum { GRACE_SECONDS = 5 };

static double short_timeout(void) {
    return gpu_devices ? 1 : 0.2;
}

static void expect_in_time(const bigeig_context *ctx, double since) {
    const bool silent = strstr(bigeig_last_error(ctx), "no progress");
    expect_within("the seconds until the verdict", seconds_now() - since,
                  (silent ? short_timeout() : 0) + GRACE_SECONDS);
}

/* First with `nccl`, and then with `auto`. Only a silent flaw needs the timeout. */
static void fall_back(int workers, flaw flawed, const char *reason) {
    const scope one = begin_scope();
    bigeig_context *ctx = context_over_nccl(small_rig(workers), TRANSPORT_NCCL);
    const eigenproblem p = problem_for_all(ELEMENT_D, 0);
    stand_in.flaw = world_rank == 1 ? flawed : FLAWLESS;
    if (flawed == NEVER_JOINS || flawed == DROPS_TRANSFERS)
        ctx->cluster->nccl_timeout = short_timeout();
    name_case("flaw %d, %s", flawed, reason);
    eigen_call c = prepare_call(&p, with_vectors);
    const double began = seconds_now();
    const bigeig_status status = call_on_any_grids(ctx, MPI_COMM_WORLD, &c);
    if (!gpu_devices) /* there, loading NCCL takes a time of its own */
        expect_in_time(ctx, began);
    EXPECT(status != BIGEIG_SUCCESS);
    expect_text(bigeig_last_error(ctx), reason);
    expect_one_verdict(ctx, MPI_COMM_WORLD, status);
    expect_untouched(ctx, &c);

    ctx->settings.transport = TRANSPORT_AUTO;
    solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
    EXPECT(!ctx->cluster->nccl && stand_in.aborts == stand_in.joins);
    stand_in.flaw = FLAWLESS;
    solve_on_grids(ctx, MPI_COMM_WORLD, &p, (request){'N', .uplo = 'U'});
    expect(!ctx->cluster->nccl, "NCCL was tried again");
    end_scope(one);
}

static void falls_back_to_mpi(void) {
    const int workers = world_size - 1;
    pose_as_host(0);
    if (gpu_devices) {
        fall_back(workers, FLAWLESS, "starting NCCL failed");
        return;
    }
    fall_back(workers, ABSENT, "rank 1: the stand-in is not found");
    fall_back(workers, FAILS_TO_PREPARE, "has no memory");
    fall_back(workers, DAMAGES_DATA, "NCCL delivered wrong data");
    fall_back(workers, DROPS_TRANSFERS, "NCCL made no progress");
}

static void one_rank_does_not_start(void) {
    pose_as_host(world_rank);
    fall_back(world_size, FAILS_TO_JOIN, "starting NCCL failed");
    fall_back(world_size, NEVER_JOINS, "NCCL made no progress");
}

static const backend *sound;
static void (*mishap)(device *d, stream s, operation *op);
static double mishap_time;

/* It comes once, while the others wait for the band. */
static void run_astray(device *d, stream s, const operation *op) {
    operation changed = *op;
    if (op->code == OP_CHASE && mishap) {
        mishap_time = seconds_now();
        mishap(d, s, &changed);
        mishap = NULL;
    }
    sound->run(d, s, &changed);
}

static bigeig_status call_with_mishap(bigeig_context *ctx, eigen_call *c, __typeof__(mishap) what) {
    static backend astray;
    device *d = ctx->team.devices;
    mishap = what;
    if (world_rank == 1) {
        astray = *(sound = d->backend);
        astray.run = run_astray;
        d->backend = &astray;
    }
    const bigeig_status status = call_on_any_grids(ctx, MPI_COMM_WORLD, c);
    if (world_rank == 1) {
        d->backend = sound;
        expect(!mishap, "there was no mishap");
    }
    return status;
}

static void break_in_chase(bigeig_context *ctx, const eigenproblem *p, __typeof__(mishap) what,
                           bigeig_status status, const char *part) {
    eigen_call c = prepare_call(p, with_vectors);
    expect_status(ctx, call_with_mishap(ctx, &c, what), status, part);
    if (world_rank == 1)
        expect_in_time(ctx, mishap_time);
    expect_one_verdict(ctx, MPI_COMM_WORLD, status);
    expect_untouched(ctx, &c);
    EXPECT(!ctx->cluster->nccl);
}

static void cut_link(device *d, stream s, operation *op) {
    (void)d, (void)s, (void)op;
    stand_in.link_is_down = true;
}

static void drop_transfers(device *d, stream s, operation *op) {
    (void)d, (void)s, (void)op;
    stand_in.flaw = DROPS_TRANSFERS;
}

static void lose_card(device *d, stream s, operation *op) {
    (void)d, (void)s;
    if (gpu_devices)
        op->chase.band.data = NULL;
    stand_in.card_is_lost = true;
}

/* NCCL's error comes first. */
static void lose_link_and_card(device *d, stream s, operation *op) {
    cut_link(d, s, op);
    while (!failed(d->failure))
        usleep(1000);
    lose_card(d, s, op);
}

static unsigned lag_microseconds(void) {
    return (unsigned)(1e6 * (short_timeout() + 0.8));
}

static void lag(void *unused) {
    (void)unused;
    usleep(lag_microseconds());
}

/* The host is late for the exchange, as after a long callback, and then the card for its half. */
static void be_slow(device *d, stream s, operation *op) {
    (void)d, (void)s, (void)op;
    lag(NULL);
    stand_in.lag = gpu_devices ? 0 : lag_microseconds();
#ifdef WITH_NCCL
    if (gpu_devices)
        EXPECT(cudaLaunchHostFunc(state_of(d)->streams[s], lag, NULL) == cudaSuccess);
#endif
}

/* NCCL has had all the time to start. */
static bigeig_context *impatient_context(const eigenproblem *p) {
    pose_as_host(world_rank);
    bigeig_context *ctx = context_over_nccl(small_rig(world_size), TRANSPORT_NCCL);
    solve_on_grids(ctx, MPI_COMM_WORLD, p, with_vectors);
    ctx->cluster->nccl_timeout = short_timeout();
    return ctx;
}

static void slow_peer_is_no_fault(void) {
    const eigenproblem p = problem_for_all(ELEMENT_D, 0);
    bigeig_context *ctx = impatient_context(&p);
    eigen_call c = prepare_call(&p, with_vectors);
    expect_answer(ctx, &c, call_with_mishap(ctx, &c, be_slow));
    EXPECT(ctx->cluster->nccl && !stand_in.lag);
}

static void transfer_never_completes(void) {
    const eigenproblem p = problem_for_all(ELEMENT_D, 0);
    bigeig_context *ctx = impatient_context(&p);
    break_in_chase(ctx, &p, drop_transfers, BIGEIG_ERROR_DEVICE, "NCCL made no progress");
    stand_in.flaw = FLAWLESS;
    ctx->cluster->nccl_timeout = DEFAULT_NCCL_TIMEOUT;
    solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
    EXPECT(ctx->cluster->nccl);
}

static void timeout_is_a_setting(void) {
    bigeig_context *ctx = NULL;
    if (expect_success(NULL, create_with(&ctx, SETTINGS("devices", "cpu", "nccl_timeout", "7"))))
        EXPECT(ctx->cluster->nccl_timeout == 7);
    expect_status(
        NULL, create_with(&ctx, SETTINGS("devices", "cpu", "nccl_timeout", world_rank ? "7" : "8")),
        BIGEIG_ERROR_ARGUMENT, "disagree about the setting nccl_timeout");
}

static void starts_again_after_an_abort(void) {
    bigeig_context *ctx = context_over_nccl(small_rig(world_size - 1), TRANSPORT_NCCL);
    const eigenproblem p = problem_for_all(ELEMENT_D, 0);
    break_in_chase(ctx, &p, cut_link, BIGEIG_ERROR_DEVICE, "rank 1: the link is down");
    EXPECT(stand_in.aborts == ctx->team.size);
    solve_on_grids(ctx, MPI_COMM_WORLD, &p, with_vectors);
    EXPECT(ctx->cluster->nccl && stand_in.joins == 2 * ctx->team.size);
}

static void lost_card_is_not_hidden(void) {
    bigeig_context *ctx = context_over_nccl(small_rig(world_size), TRANSPORT_NCCL);
    const eigenproblem p = problem_for_all(ELEMENT_D, 0);
    break_in_chase(ctx, &p, lose_link_and_card, BIGEIG_ERROR_DEVICE_LOST, "restart");
}

/* Must come last: on the GPU, nothing works on rank 1 afterwards. */
static void lost_card(void) {
    pose_as_host(world_rank);
    bigeig_context *ctx = context_over_nccl(small_rig(world_size), TRANSPORT_NCCL);
    const eigenproblem p = problem_for_all(ELEMENT_D, 0);
    break_in_chase(ctx, &p, lose_card, BIGEIG_ERROR_DEVICE_LOST, "restart");
    expect_text(bigeig_last_error(ctx), "rank 1: ");
    eigen_call c = prepare_call(&p, with_vectors);
    expect_failure(ctx, &c, BIGEIG_ERROR_DEVICE_LOST, "rank 1: ");
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(solves_and_failures),
                                 TEST(some_of_the_workers),
                                 TEST(workers_out_of_order),
                                 TEST(falls_back_to_mpi),
                                 TEST(one_rank_does_not_start),
                                 TEST(slow_peer_is_no_fault),
                                 TEST(transfer_never_completes),
                                 TEST(timeout_is_a_setting),
                                 TEST(starts_again_after_an_abort),
                                 TEST(lost_card_is_not_hidden),
                                 TEST(lost_card)};
    return run_mpi_tests(argc, argv, tests, COUNT(tests));
}
