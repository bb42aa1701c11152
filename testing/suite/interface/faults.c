/* Calls that fail part of the way, and calls from unusual places. */
#include "interface/interface.h"
#include "support/products.h"
#include "support/spy.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const request with_vectors = {.jobz = 'V', .uplo = 'L'};

/* Either nothing was written, or the message says that something was. */
static void expect_honest(const bigeig_context *ctx, const eigen_call *c) {
    if (bigeig_last_wrote_output(ctx))
        expect_text(bigeig_last_error(ctx), "partly overwritten");
    else
        expect_untouched(ctx, c);
}

/* One device fails at points spread over a whole solve. A hang here would end in CTest's timeout.
 */
void device_faults(void) {
    const int64_t points = gpu_cases ? 12 : 60;
    const rig r = small_rig(4);
    const eigenproblem p = random_problem(ELEMENT_D, 1, modest_order());
    bigeig_context *ctx = context_for(r);
    spy *s = spy_on(ctx);
    const eigen_call first = solve_and_keep(r, &p, with_vectors);
    int64_t operations[4];
    for (int i = 0; i < 4; i++)
        operations[i] = s->operations[i];
    for (int64_t point = 0; point <= points; point++) {
        eigen_call c = prepare_call(&p, with_vectors);
        s->victim = (int)(point % 4);
        s->fault = point % 5 ? BIGEIG_ERROR_DEVICE : BIGEIG_ERROR_DEVICE_LOST;
        s->failing_op = 1 + (operations[s->victim] - 1) * point / points;
        s->operations[s->victim] = 0;
        name_case("operation %" PRId64 " on device %d", s->failing_op, s->victim);
        expect_status(ctx, make_call(ctx, &c), s->fault, "broken by the test");
        expect_text(bigeig_last_error(ctx), scoped_text("device %d, stage \"", s->victim));
        expect_honest(ctx, &c);
    }
    s->failing_op = 0;
    const eigen_call again = solve_and_keep(r, &p, with_vectors);
    expect(same_results(&first, &again), "the faults changed the bits of a later solve");
    for (int i = 0; i < 4; i++)
        expect_equal("releases", s->releases[i], s->allocations[i]);
}

/* The plan fits, but another program takes the memory first. */
void denied_memory(void) {
    const eigenproblem p = random_problem(ELEMENT_S, 0, modest_order());
    bigeig_context *ctx = context_for(small_rig(4));
    spy *s = spy_on(ctx);
    s->deny_memory = true;
    s->victim = 2;
    eigen_call c = prepare_call(&p, with_vectors);
    expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_DEVICE_MEMORY, "device 2");
    expect_untouched(ctx, &c);
    bigeig_matrix *matrix = NULL;
    expect_status(ctx, create_resident(ctx, &matrix, 'G', p.a), BIGEIG_ERROR_DEVICE_MEMORY,
                  "device 2");
    EXPECT(matrix == NULL);
    for (int i = 0; i < 4; i++)
        expect_equal("releases", s->releases[i], s->allocations[i]);
}

/* When the direct method fails, the two-stage method is tried. */
void no_convergence(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, modest_order());
    bigeig_context *ctx = context_for(direct_rig());
    spy *s = spy_on(ctx);
    s->spoil[OP_DIAGONALIZE] = true;
    eigen_call rescued = prepare_call(&p, with_vectors);
    expect_answer(ctx, &rescued, make_call(ctx, &rescued));
    bigeig_plan followed = {.size = sizeof followed};
    expect_success(NULL, bigeig_last_plan(ctx, &followed));
    EXPECT(followed.method == BIGEIG_METHOD_TWO_STAGE);

    s->spoil[OP_SOLVE_MERGES] = true;
    eigen_call c = prepare_call(&p, with_vectors);
    expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_NO_CONVERGENCE, "secular equation");
    expect_untouched(ctx, &c);
}

/* Sound solves pass it. A lost transfer, wrong values and wrong vectors do not. */
void self_check(void) {
    static const opcode lost[] = {OP_COPY, OP_CHASE, OP_APPLY_LEAVES};
    for (int64_t t = 0; t < 4; t++) {
        const scope one = begin_scope();
        rig r = small_rig(device_count_at(t));
        r.prefs.verify = 1;
        r.prefs.leg = 0; /* on a GPU, the leg after a lost one would wait for it */
        const eigenproblem sound = random_problem(type_at(t), (int)t, modest_order());
        solve_and_check(r, &sound, with_vectors);
        bigeig_context *ctx = context_for(r);
        spy *s = spy_on(ctx);
        for (int64_t i = 0; i < COUNT(lost); i++) {
            const eigenproblem p = random_problem(type_at(t), 0, modest_order());
            eigen_call c = prepare_call(&p, with_vectors);
            name_case("%c, no %s, %s", letter_of(type_at(t)), operation_name(lost[i]), rig_text(r));
            s->drop[lost[i]] = true;
            expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_VERIFY,
                          lost[i] == OP_COPY ? "transfer" : NULL);
            expect_honest(ctx, &c);
        }
        end_scope(one);
    }
}

/* In a child that may map no more memory, so that the devices' threads get no stacks. */
void no_host_memory(void) {
    set_variable("BIGEIG_DEVICES", "cpu:32");
    set_variable("BIGEIG_MAX_DEVICES", NULL);
    const pid_t child = fork();
    if (child == 0) {
        bigeig_context *ctx = NULL;
        setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
        const bigeig_status status = bigeig_create(&ctx, NULL);
        _exit(ctx || !*bigeig_last_error(NULL) ? EXIT_SKIPPED : (int)status);
    }
    int ending = 0;
    EXPECT(child > 0 && waitpid(child, &ending, 0) == child && WIFEXITED(ending));
    expect_equal("the status", WEXITSTATUS(ending), BIGEIG_ERROR_HOST_MEMORY);
}

typedef struct {
    bigeig_context *ctx;
    eigen_call call;
    bigeig_status status;
    pthread_t thread;
} caller;

static void *call_solver(void *argument) {
    caller *c = argument;
    c->status = make_call(c->ctx, &c->call);
    return NULL;
}

static void start_caller(caller *c, rig r, const eigenproblem *p) {
    *c = (caller){.ctx = context_for(r), .call = prepare_call(p, with_vectors)};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, 256 << 10) ||
        pthread_create(&c->thread, &attributes, call_solver, c))
        give_up("cannot start a thread");
    pthread_attr_destroy(&attributes);
}

static void finish_caller(caller *c) {
    pthread_join(c->thread, NULL);
    expect_answer(c->ctx, &c->call, c->status);
}

void small_stack(void) {
    const eigenproblem p = random_problem(ELEMENT_Z, 1, 200);
    for (int direct = 0; direct < 2; direct++) {
        caller c;
        start_caller(&c, direct ? direct_rig() : rig_for_order(4, 200), &p);
        finish_caller(&c);
    }
}

void contexts_at_once(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 2 * modest_order());
    caller one, other;
    start_caller(&one, small_rig(1), &p);
    start_caller(&other, small_rig(4), &p);
    finish_caller(&one);
    finish_caller(&other);
}
