/* Nodes that others share: cards that are busy, small or broken, bad links, and older libraries. */
#include "safety/safety.h"
#include "support/known.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GIB(count) ((int64_t)(count) << 30)

static const request with_vectors = {'V', .uplo = 'L'};
static backend table;

static backend *fresh_table(void) {
    table = *tested_backend();
    return &table;
}

/* What each device is to have for a job; 0 leaves it all that it has. */
static int64_t room[5];

static int64_t uneven_free_bytes(device *d) {
    return room[d->index] ? room[d->index] * d->count + (gpu_devices ? GPU_RESERVE_BYTES : 0)
                          : tested_backend()->free_bytes(d);
}

static bigeig_context *uneven_context(rig r) {
    memset(room, 0, sizeof room);
    fresh_table()->free_bytes = uneven_free_bytes;
    return context_on(&table, settings_for(r));
}

static bigeig_plan solve_within_room(bigeig_context *ctx, const eigenproblem *p) {
    eigen_call c = prepare_call(p, with_vectors);
    const bigeig_status status = make_call(ctx, &c);
    expect_answer(ctx, &c, status);
    bigeig_plan followed = {.size = sizeof followed};
    expect_success(ctx, bigeig_last_plan(ctx, &followed));
    for (int i = 0; i < bigeig_device_count(ctx); i++) {
        const int number = followed.context_device[i];
        expect_equal("bytes held", (int64_t)bigeig_device_peak_bytes(ctx, number),
                     i < followed.devices ? (int64_t)followed.device[i].bytes : 0);
        EXPECT(!room[number] || followed.device[i].bytes <= (uint64_t)room[number]);
    }
    EXPECT(bigeig_stage_seconds(ctx, BIGEIG_STAGE_BAND) > 0);
    return followed;
}

static void multiply_without(bigeig_context *ctx, view a, int poor) {
    const scope life = begin_scope();
    bigeig_matrix *matrix = NULL;
    const view x = random_matrix(ELEMENT_D, a.rows, 1), y = nans(ELEMENT_D, a.rows, 1);
    expect_success(ctx, create_resident(ctx, &matrix, 'L', a));
    expect_success(ctx, bigeig_dgemv(matrix, 'N', 1, (double *)x.data, 1, 0, (double *)y.data, 1));
    expect_close((accuracy){ELEMENT_D, a.rows, false}, "the product", y, times('N', a, x));
    expect_equal("bytes on the poor device", (int64_t)bigeig_device_peak_bytes(ctx, poor), 0);
    end_scope(life);
}

/* A poor device narrows the slabs, is left out when it cannot hold its part, and is named when the
 * others cannot do without it. */
void unequal_devices(void) {
    const eigenproblem p = known_problem("K", ELEMENT_D, minimum_matrix(gpu_cases ? 2000 : 400));
    rig r = small_rig(3);
    r.prefs.slab = 0;
    if (!gpu_cases)
        r.prefs = (preferences){BIGEIG_METHOD_TWO_STAGE, .band = 8, .block = 32, .leaf = 16};
    r.prefs.turns = 1;
    bigeig_context *ctx = uneven_context(r);
    const bigeig_plan roomy = solve_within_room(ctx, &p);
    for (int poor = 0; poor < 3; poor++) {
        name_case("device %d is short", poor);
        for (int i = 0; i < 3; i++) /* with more, two GPUs would be faster without it */
            room[i] = (int64_t)(i == poor ? roomy.device[2].bytes - 1 : roomy.device[0].bytes);
        const bigeig_plan narrowed = solve_within_room(ctx, &p);
        EXPECT(narrowed.devices == 3 && narrowed.rounds > roomy.rounds);

        memset(room, 0, sizeof room);
        room[poor] = view_bytes(p.a) / 8;
        const bigeig_plan without = solve_within_room(ctx, &p);
        EXPECT(without.devices == 2 && without.context_device[2] == poor);
        multiply_without(ctx, p.a, poor);

        for (int i = 0; i < 3; i++)
            room[i] = i == poor ? view_bytes(p.a) / 4 : view_bytes(p.a) / 3;
        const char *named = scoped_text("device %d needs", poor);
        eigen_call c = prepare_call(&p, with_vectors);
        expect_status(ctx, make_call(ctx, &c), BIGEIG_ERROR_DEVICE_MEMORY, "needs");
        expect_untouched(ctx, &c);
        bigeig_matrix *matrix = NULL;
        expect_status(ctx, create_resident(ctx, &matrix, 'G', p.a), BIGEIG_ERROR_DEVICE_MEMORY,
                      named);
        memset(room, 0, sizeof room);
    }
}

static bigeig_status plan_order(bigeig_context *ctx, int64_t n, bigeig_plan *plan) {
    *plan = (bigeig_plan){.size = sizeof *plan};
    return bigeig_plan_solve(ctx, &(bigeig_job){sizeof(bigeig_job), n, 0, 'd', 'V', .itype = 0},
                             plan);
}

/* With 5 GiB the small card could hold its part, but only with narrow slabs and no samples. */
void one_busy_card(void) {
    bigeig_context *ctx = uneven_context((rig){.devices = 5});
    for (const int64_t *small = LIST(3, 5, 40); *small >= 0; small++) {
        name_case("the fourth card has %ld GiB", *small);
        for (int i = 0; i < 5; i++)
            room[i] = GIB(i == 3 ? *small : 79);
        bigeig_plan plan;
        expect_success(ctx, plan_order(ctx, 68000, &plan));
        expect_equal("devices", plan.devices, *small == 40 ? 5 : 4);
        expect_equal("the fourth device", plan.context_device[3], *small == 40 ? 3 : 4);
        expect_equal("rounds", plan.rounds, 1);
    }
}

static int64_t eight_gib(device *d) {
    (void)d;
    return GIB(8);
}

/* It is for the devices alone. */
void advice_is_true(void) {
    bigeig_plan plan;
    table = strict_backend;
    table.free_bytes = eight_gib;
    bigeig_context *ctx =
        context_on(&table, (settings){.devices = {2, {-1, -1}}, .prefs.host_bounded = true});
    expect_status(ctx, plan_order(ctx, 50000, &plan), BIGEIG_ERROR_DEVICE_MEMORY,
                  "would not help, since cpu devices share");
    EXPECT(!strstr(bigeig_last_error(ctx), "device_memory"));
    expect_status(ctx, bigeig_plan_matrix(ctx, 'd', 'G', 40000, 40000, &plan),
                  BIGEIG_ERROR_DEVICE_MEMORY, "would not help, since cpu devices share");

    /* Under a cap, more of them do help. */
    ctx->settings.device_memory = GIB(1);
    const char *advice = "under the device_memory setting (BIGEIG_DEVICE_MEMORY); ";
    if (!expect_status(ctx, plan_order(ctx, 22000, &plan), BIGEIG_ERROR_DEVICE_MEMORY, advice))
        return;
    const long enough = strtol(strstr(bigeig_last_error(ctx), advice) + strlen(advice), NULL, 10);
    for (long count = enough - 1; EXPECT(enough > 2) && count <= enough; count++) {
        settings s = {
            .devices.count = (int)count, .device_memory = GIB(1), .prefs.host_bounded = true};
        memset(s.devices.gpus, -1, sizeof s.devices.gpus);
        ctx = context_on(&table, s);
        expect_equal("whether it fits", !plan_order(ctx, 22000, &plan), count == enough);
    }
}

static int64_t refusing_work_bytes(device *d, element type, int64_t n, int64_t count,
                                   bool vectors) {
    return n > 20 ? -1 : tested_backend()->dense_work_bytes(d, type, n, count, vectors);
}

void library_refuses_the_order(void) {
    fresh_table()->dense_work_bytes = refusing_work_bytes;
    bigeig_context *ctx = context_on(&table, settings_for((rig){.devices = 1}));
    const eigenproblem p = random_problem(ELEMENT_D, 0, 40);
    eigen_call c = prepare_call(&p, with_vectors), refused = prepare_call(&p, with_vectors);
    expect_answer(ctx, &c, make_call(ctx, &c));
    expect_equal("the method", ctx->last_solve.report.method, BIGEIG_METHOD_TWO_STAGE);
    ctx->settings.prefs.method = BIGEIG_METHOD_DIRECT;
    expect_status(ctx, make_call(ctx, &refused), BIGEIG_ERROR_ARGUMENT, "use two-stage");
}

/* The log of a context's creation. */
static const char *creation_log(bigeig_context **ctx, settings s) {
    const int saved = dup(STDERR_FILENO), file = memfd_create("log", 0);
    dup2(file, STDERR_FILENO);
    s.log = 1;
    failure_clear(thread_failure());
    *ctx = NULL;
    open_context(ctx, &s, &table);
    dup2(saved, STDERR_FILENO);
    char *text = scoped_bytes(4096);
    text[max64(pread(file, text, 4095, 0), 0)] = '\0';
    close(file);
    close(saved);
    if (*ctx)
        (*ctx)->team.log = 0;
    at_scope_end(destroy_context, *ctx);
    return text;
}

static void open_even_cards(device *d) {
    if (d->gpu % 2)
        device_fault(d, BIGEIG_ERROR_DEVICE, "this card is too old");
    strict_backend.open(d);
}

void cards_that_cannot_be_opened(void) {
    table = strict_backend;
    table.open = open_even_cards;
    settings s = {.devices = {5, {1, 2, 3, 4, 6}}, .max_devices = 2, .found_devices = true};
    bigeig_context *ctx = NULL;
    const char *log = creation_log(&ctx, s);
    expect_text(log, "leaving out GPU 1: ");
    expect_text(log, "leaving out GPU 3: ");
    expect_text(log, "this card is too old");
    EXPECT(bigeig_device_count(ctx) == 2 && bigeig_device_gpu(ctx, 0) == 2 &&
           bigeig_device_gpu(ctx, 1) == 4);

    s.found_devices = false;
    creation_log(&ctx, s);
    EXPECT(!ctx && strstr(bigeig_last_error(NULL), "too old"));
    creation_log(&ctx, (settings){.devices = {2, {1, 3}}, .found_devices = true});
    EXPECT(!ctx && strstr(bigeig_last_error(NULL), "BIGEIG_DEVICES=cpu"));
}

/* A link that loses the last row of every copy from device 0 to device 2. */
static atomic_llong direct_copies;
static atomic_int peer_access;
static bool link_is_bad;
static view blocks[3];

static void *noting_allocate(device *d, memory_kind kind, int64_t bytes) {
    void *memory = tested_backend()->allocate(d, kind, bytes);
    if (kind == MEMORY_DEVICE)
        blocks[d->index] = view_of_records(memory, (size_t)bytes, 1);
    return memory;
}

static void noting_release(device *d, memory_kind kind, void *memory) {
    if (kind == MEMORY_DEVICE)
        blocks[d->index] = (view){0};
    tested_backend()->release(d, kind, memory);
}

static void run_over_bad_link(device *d, stream s, const operation *op) {
    operation changed = *op;
    if (op->code == OP_COPY && d->index == 2 &&
        (uintptr_t)op->move.from.data - (uintptr_t)blocks[0].data < (uintptr_t)blocks[0].rows) {
        direct_copies++;
        changed.move.to.rows = changed.move.from.rows -= link_is_bad;
    }
    if (changed.views[0].rows)
        tested_backend()->run(d, s, &changed);
}

static void noting_peer_access(device *d, bool on) {
    (void)d;
    peer_access = on;
}

static void expect_host_route(bigeig_context *ctx) {
    const eigenproblem p = random_problem(ELEMENT_D, 1, gpu_cases ? 500 : 50);
    eigen_call c = prepare_call(&p, with_vectors);
    direct_copies = 0;
    expect_answer(ctx, &c, make_call(ctx, &c));
    expect_equal("devices", ctx->last_solve.report.devices, 3);
    expect_equal("direct copies", direct_copies, 0);
    expect_equal("peer access", peer_access, false);
}

void damaged_links(void) {
    fresh_table()->run = run_over_bad_link;
    table.allocate = noting_allocate;
    table.release = noting_release;
    table.set_peer_access = noting_peer_access;
    settings s = settings_for(small_rig(3));
    bigeig_context *ctx = NULL;
    double rate = 0;

    link_is_bad = false;
    EXPECT(!strstr(creation_log(&ctx, s), "host") && peer_access && direct_copies > 0);
    EXPECT(bigeig_check_copy(ctx, 0, 2, &rate) == BIGEIG_SUCCESS && rate > 0);
    expect_status(ctx, bigeig_check_copy(ctx, 1, 1, &rate), BIGEIG_ERROR_ARGUMENT, "must differ");
    expect_status(ctx, bigeig_check_copy(ctx, 0, 3, &rate), BIGEIG_ERROR_ARGUMENT, "to is 3");
    link_is_bad = true;
    expect_status(ctx, bigeig_check_copy(ctx, 0, 2, &rate), BIGEIG_ERROR_VERIFY, "wrong data");

    expect_text(creation_log(&ctx, s), "from device 0 to device 2 delivered wrong data");
    expect_host_route(ctx);
    expect_status(ctx, bigeig_check_copy(ctx, 0, 2, &rate), BIGEIG_ERROR_VERIFY,
                  "through the host");
    expect_success(ctx, bigeig_check_copy(ctx, 2, 0, &rate));

    s.no_peer_access = true;
    EXPECT(!strstr(creation_log(&ctx, s), "wrong data"));
    expect_host_route(ctx);
    expect_success(ctx, bigeig_check_copy(ctx, 0, 2, &rate));
}

void unknown_variables(void) {
    bigeig_context *ctx = NULL;
    fresh_table();
    setenv("BIGEIG_DEVICE", "0", 1);
    setenv("BIGEIG_LEAF", "", 1);
    const char *log = creation_log(&ctx, settings_for(direct_rig()));
    expect_text(log, "BIGEIG_DEVICE is not a setting");
    EXPECT(!strstr(log, "BIGEIG_LEAF"));
    unsetenv("BIGEIG_DEVICE");
}
