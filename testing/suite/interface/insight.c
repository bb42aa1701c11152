/* Progress, stage times and the log. */
#include "interface/interface.h"
#include "support/products.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const request with_vectors = {.jobz = 'V', .uplo = 'U'};

typedef struct {
    pthread_t caller;
    bigeig_stage cancel_in; /* BIGEIG_STAGE_PRODUCT: never */
    bool cancel_at_end, strayed, went_back, cancelled;
    int calls, calls_after_cancel, in_stage[STAGE_COUNT];
    double done;
} observer;

static int observe(void *user, bigeig_stage stage, double done) {
    observer *o = user;
    o->strayed |= !pthread_equal(o->caller, pthread_self());
    o->went_back |= !(done >= o->done && done <= 1);
    o->done = done;
    o->calls++;
    o->calls_after_cancel += o->cancelled;
    o->in_stage[stage]++;
    o->cancelled |= stage == o->cancel_in || (o->cancel_at_end && done == 1);
    return o->cancelled;
}

static bigeig_status observed_call(bigeig_context *ctx, eigen_call *c, observer *o) {
    o->caller = pthread_self();
    bigeig_set_progress(ctx, observe, o);
    const bigeig_status status = make_call(ctx, c);
    bigeig_set_progress(ctx, NULL, NULL);
    return status;
}

static bool in_two_stage_method(bigeig_stage stage) {
    return stage >= BIGEIG_STAGE_LOAD && stage <= BIGEIG_STAGE_STORE &&
           stage != BIGEIG_STAGE_DIRECT;
}

/* Asking to stop at 1 is too late, and the solve stands. */
void progress_reports(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 1, modest_order());
    for (const int64_t *count = device_counts(); *count >= 0; count++) {
        bigeig_context *ctx = context_for(small_rig(*count));
        eigen_call c = prepare_call(&p, with_vectors);
        name_call(&c, small_rig(*count));
        observer o = {.cancel_in = BIGEIG_STAGE_PRODUCT, .cancel_at_end = true};
        expect_answer(ctx, &c, observed_call(ctx, &c, &o));
        EXPECT(!o.strayed && !o.went_back && o.done == 1 && o.calls_after_cancel == 0);
        for (bigeig_stage stage = BIGEIG_STAGE_LOAD; bigeig_stage_name(stage); stage++)
            expect((o.in_stage[stage] > 0) == in_two_stage_method(stage), "%d reports in \"%s\"",
                   o.in_stage[stage], bigeig_stage_name(stage));
        bigeig_plan followed = {.size = sizeof followed};
        expect_success(NULL, bigeig_last_plan(ctx, &followed));
        expect_equal("reports before each head and tail is sent, and at the end",
                     o.in_stage[BIGEIG_STAGE_STORE], 2 * followed.rounds + 1);
        const int calls = o.calls;
        solve_and_check(small_rig(*count), &p, with_vectors);
        expect_equal("reports, once stopped", o.calls - calls, 0);
    }
}

void cancelling(void) {
    const eigenproblem p = random_problem(ELEMENT_C, 1, modest_order());
    for (bigeig_stage stage = BIGEIG_STAGE_LOAD; stage <= BIGEIG_STAGE_STORE; stage++) {
        const rig r =
            stage == BIGEIG_STAGE_DIRECT ? direct_rig() : small_rig(device_count_at(stage));
        bigeig_context *ctx = context_for(r);
        eigen_call c = prepare_call(&p, with_vectors);
        observer o = {.cancel_in = stage};
        name_case("in \"%s\", %s", bigeig_stage_name(stage), rig_text(r));
        expect_status(ctx, observed_call(ctx, &c, &o), BIGEIG_ERROR_CANCELLED,
                      scoped_text("\"%s\"", bigeig_stage_name(stage)));
        EXPECT(o.calls_after_cancel == 0 && o.done < 1);
        expect_untouched(ctx, &c);
    }
    solve_and_check(small_rig(4), &p, with_vectors);
}

static int call_again(void *ctx, bigeig_stage stage, double done) {
    (void)stage;
    double a = 1, w = 0;
    if (done == 0)
        expect_status(NULL, bigeig_dsyevd(ctx, 'N', 'L', 1, &a, 1, &w), BIGEIG_ERROR_BUSY,
                      "another call");
    return 0;
}

void busy_context(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, 20);
    bigeig_context *ctx = context_for(small_rig(1));
    bigeig_set_progress(ctx, call_again, ctx);
    solve_and_check(small_rig(1), &p, with_vectors);
    bigeig_set_progress(ctx, NULL, NULL);
    expect_text(bigeig_last_error(NULL), "another call");
}

static void expect_timed(const bigeig_context *ctx, const int64_t *stages) {
    for (bigeig_stage stage = BIGEIG_STAGE_LOAD; stage <= BIGEIG_STAGE_PRODUCT + 1; stage++) {
        const bool ran = *stages == stage;
        stages += ran;
        expect((bigeig_stage_seconds(ctx, stage) > 0) == ran, "stage %d took %g s", stage,
               bigeig_stage_seconds(ctx, stage));
    }
}

void stage_times(void) {
    const eigenproblem p = random_problem(ELEMENT_D, 0, modest_order());
    const bigeig_context *ctx = context_for(small_rig(1));
    solve_and_check(small_rig(1), &p, with_vectors);
    expect_timed(ctx, LIST(BIGEIG_STAGE_LOAD, BIGEIG_STAGE_BAND, BIGEIG_STAGE_CHASE,
                           BIGEIG_STAGE_TREE, BIGEIG_STAGE_TREE_VECTORS, BIGEIG_STAGE_CHASE_VECTORS,
                           BIGEIG_STAGE_BAND_VECTORS, BIGEIG_STAGE_STORE));
    solve_and_check(small_rig(1), &p, (request){.jobz = 'N', .uplo = 'L'});
    expect_timed(ctx, LIST(BIGEIG_STAGE_LOAD, BIGEIG_STAGE_BAND, BIGEIG_STAGE_CHASE,
                           BIGEIG_STAGE_TREE, BIGEIG_STAGE_STORE));
    solve_and_check(direct_rig(), &p, with_vectors);
    expect_timed(ctx, LIST(BIGEIG_STAGE_LOAD, BIGEIG_STAGE_DIRECT, BIGEIG_STAGE_STORE));
    const twin t = random_twin(small_rig(1), ELEMENT_D, 'G', 9, 9);
    check_product(&t, (product_request){'N', 1, 0, .incx = 1, 1});
    expect_timed(ctx, LIST(BIGEIG_STAGE_PRODUCT));
}

/* All that a new context prints during a solve and a refused call. */
static const char *printed_at(const char *level) {
    enum { ROOM = 1 << 16 };
    set_variable("BIGEIG_LOG", level);
    double a[9] = {2, 1, 0, 1, 2, 1, 0, 1, 2}, w[3];
    FILE *file = tmpfile();
    const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    if (!file || out < 0 || err < 0)
        give_up("cannot capture the output");
    dup2(fileno(file), STDERR_FILENO);
    if (!level)
        dup2(fileno(file), STDOUT_FILENO);
    bigeig_context *ctx = NULL;
    const bool ran = !bigeig_create(&ctx, NULL) && !bigeig_dsyevd(ctx, 'V', 'L', 3, a, 3, w) &&
                     bigeig_dsyevd(ctx, 'V', 'L', 3, a, 1, w) == BIGEIG_ERROR_ARGUMENT &&
                     bigeig_dsygvd(ctx, 1, 'N', 'L', 1, a, 1, &(double){-1}, 1, w) ==
                         BIGEIG_ERROR_NOT_POSITIVE_DEFINITE;
    bigeig_destroy(ctx);
    fflush(NULL);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    close(out);
    close(err);
    char *text = scoped_bytes(ROOM);
    rewind(file);
    text[fread(text, 1, ROOM, file)] = '\0';
    fclose(file);
    EXPECT(ran);
    return text;
}

void logging(void) {
    set_variable("BIGEIG_DEVICES", devices_setting(1));
    set_variable("BIGEIG_METHOD", "two-stage");
    EXPECT(*printed_at(NULL) == '\0');
    const char *log = printed_at("1");
    static const char *const parts[] = {"bigeig: device 0: ",
                                        "plan: two-stage on 1 device",
                                        "bigeig: host: ",
                                        "100%",
                                        "chase vectors  ",
                                        "bad argument: lda",
                                        "bigeig: B is not positive definite: its"};
    for (int64_t i = 0; i < COUNT(parts); i++)
        expect_text(log, parts[i]);
    EXPECT(!strstr(log, "transfer"));
    EXPECT((strstr(log, " s on 1 GPU\n") != NULL) == gpu_devices);
    expect_text(printed_at("2"), "load: transfer of 72 bytes");
}
