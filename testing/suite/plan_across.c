/* The planner for many nodes, and the memory of any one device of a plan. */
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

#define GIB (UINT64_C(1) << 30)

static bigeig_job vectors_job(int64_t n) {
    return (bigeig_job){sizeof(bigeig_job), n, 0, 'd', 'V', .itype = 0};
}

static bigeig_status across(int nodes, int gpus, uint64_t bytes, bigeig_job j, bigeig_plan *p) {
    *p = (bigeig_plan){.size = sizeof *p};
    return bigeig_plan_solve_across(NULL, nodes, gpus, bytes, &j, p);
}

/* Over all the devices of a plan. */
typedef struct {
    uint64_t largest, matrix, host, staging;
} totals;

static totals add_up(const bigeig_plan *p) {
    totals t = {0};
    bigeig_memory on_device, on_host;
    for (int i = 0; i < p->devices; i++) {
        if (!expect_success(NULL, bigeig_plan_memory(p, i, &on_device, &on_host)))
            break;
        EXPECT(i >= BIGEIG_MAX_DEVICES || !memcmp(&on_device, &p->device[i], sizeof on_device));
        t.largest = on_device.bytes > t.largest ? on_device.bytes : t.largest;
        t.matrix += on_device.by_purpose[BIGEIG_PURPOSE_MATRIX];
        t.host += on_host.bytes;
        t.staging = on_host.by_purpose[BIGEIG_PURPOSE_STAGING];
    }
    return t;
}

static void every_device_is_described(void) {
    bigeig_config *on_all = NULL;
    if (bigeig_config_create(&on_all) || bigeig_config_set(on_all, "method", "two-stage"))
        give_up(bigeig_last_error(NULL));
    for (const int64_t *nodes = LIST(1, 12, 256); *nodes >= 0; nodes++) {
        const uint64_t n = *nodes == 1 ? 90000 : *nodes == 12 ? 500000 : 1800000;
        const bigeig_job j = vectors_job((int64_t)n);
        bigeig_plan p = {.size = sizeof p};
        name_case("%d nodes", (int)*nodes);
        if (!expect_success(NULL,
                            bigeig_plan_solve_across(on_all, (int)*nodes, 4, 80 * GIB, &j, &p)))
            continue;
        const totals t = add_up(&p);
        expect_equal("devices", p.devices, 4 * *nodes);
        EXPECT(t.largest + p.device_overhead <= 80 * GIB && t.largest >= p.least_device_bytes);
        EXPECT(t.matrix > 4 * n * n && t.matrix < 6 * n * n);
        expect_equal("the host's bytes", (int64_t)t.host, (int64_t)p.host.bytes);
        EXPECT(t.staging > 0 && p.rank_overhead > 0);
        EXPECT(p.rounds * p.slab * p.devices >= (int64_t)n);
    }
    bigeig_config_destroy(on_all);
}

static void least_memory_is_exact(void) {
    bigeig_plan p;
    expect_success(NULL, across(20, 4, UINT64_MAX, vectors_job(500000), &p));
    const uint64_t least = p.least_device_bytes + p.device_overhead;
    expect_success(NULL, across(20, 4, least, vectors_job(500000), &p));
    expect_status(NULL, across(20, 4, least - 1, vectors_job(500000), &p),
                  BIGEIG_ERROR_DEVICE_MEMORY, "such devices would do");
    expect_equal("the refused plan", (int64_t)(add_up(&p).largest + p.device_overhead),
                 (int64_t)least);
}

static void layout_and_network_cost_time(void) {
    const bigeig_job j = vectors_job(90000);
    bigeig_plan threads = {.size = sizeof threads}, one, many;
    expect_success(NULL, bigeig_plan_solve_on(NULL, 8, 80 * GIB, &j, &threads));
    expect_success(NULL, across(1, 8, 80 * GIB, j, &one));
    expect_success(NULL, across(8, 1, 80 * GIB, j, &many));
    EXPECT(many.seconds > one.seconds);
    EXPECT(threads.rank_overhead == 0 && one.device_overhead > threads.device_overhead);
    expect_success(NULL, bigeig_plan_solve_on(NULL, 1, 80 * GIB, &j, &threads));
    expect_success(NULL, across(1, 1, 80 * GIB, j, &one));
    EXPECT(one.seconds > threads.seconds);
    expect_success(NULL, across(256, 4, 80 * GIB, vectors_job(1000), &many));
    expect_equal("devices for a small matrix", many.devices, 1);
    bigeig_job complex_job = vectors_job(2559);
    complex_job.precision = 'z';
    expect_success(NULL, across(1, 4, 80 * GIB, complex_job, &many));
    EXPECT(many.devices == 1 && many.method == BIGEIG_METHOD_TWO_STAGE);
}

/* With seven peers on NVSwitch, NCCL's buffers for them take 2688 MiB. */
static void nccl_gets_room_for_each_peer(void) {
    bigeig_plan lone, eight;
    expect_success(NULL, across(16, 1, 80 * GIB, vectors_job(90000), &lone));
    expect_success(NULL, across(2, 8, 80 * GIB, vectors_job(90000), &eight));
    expect_equal("for a node's only card", (int64_t)lone.device_overhead, 7 * GIB / 2);
    bigeig_plan ungrouped;
    expect_success(NULL, across(15, 1, 80 * GIB, vectors_job(90000), &ungrouped));
    expect_equal("without the grid's groups", (int64_t)ungrouped.device_overhead, 5 * GIB / 2);
    expect_equal("MiB more", (int64_t)(eight.device_overhead - lone.device_overhead) >> 20, 2688);
}

static void the_advice_names_the_fewest_cards(void) {
    bigeig_plan p;
    expect_status(NULL, across(2, 1, 80 * GIB, vectors_job(900000), &p), BIGEIG_ERROR_DEVICE_MEMORY,
                  "such devices would do");
    const int advised = (int)strtol(strchr(bigeig_last_error(NULL), ';') + 1, NULL, 10);
    expect_success(NULL, across(advised, 1, 80 * GIB, vectors_job(900000), &p));
    expect_status(NULL, across(advised - 1, 1, 80 * GIB, vectors_job(900000), &p),
                  BIGEIG_ERROR_DEVICE_MEMORY, NULL);
}

/* Each round moves all the reflectors over the network again. */
static void more_cards_save_rounds(void) {
    bigeig_plan few, many;
    expect_success(NULL, across(61, 1, 44 * GIB, vectors_job(500000), &few));
    expect_success(NULL, across(256, 1, 44 * GIB, vectors_job(500000), &many));
    EXPECT(many.devices > 61 && many.rounds < few.rounds && many.seconds < few.seconds);
}

static void memory_is_what_calls_take(void) {
    enum { N = 90 };
    static double a[N * N], w[N];
    bigeig_config *config = NULL;
    bigeig_context *ctx = NULL;
    if (bigeig_config_create(&config) || bigeig_config_set(config, "devices", "cpu:3") ||
        bigeig_config_set(config, "method", "two-stage") ||
        bigeig_config_set(config, "block", "16") || bigeig_config_set(config, "band", "4") ||
        bigeig_create(&ctx, config))
        give_up(bigeig_last_error(NULL));
    bigeig_plan p = {.size = sizeof p};
    bigeig_matrix *matrix = NULL;
    for (int resident = 0; resident < 2; resident++) {
        expect_success(ctx, resident ? bigeig_dmatrix_create(ctx, &matrix, 'G', N, N, a, N)
                                     : bigeig_dsyevd(ctx, 'V', 'L', N, a, N, w));
        uint64_t peaks[BIGEIG_MAX_DEVICES] = {0};
        for (int i = 0; i < 3; i++)
            peaks[i] = bigeig_device_peak_bytes(ctx, i);
        expect_success(ctx, resident ? bigeig_plan_matrix(ctx, 'd', 'G', N, N, &p)
                                     : bigeig_last_plan(ctx, &p));
        EXPECT(p.devices > 0);
        for (int i = 0; i < p.devices; i++) {
            bigeig_memory on_device, on_host;
            expect_success(NULL, bigeig_plan_memory(&p, i, &on_device, &on_host));
            expect_equal("the peak", (int64_t)peaks[i], (int64_t)on_device.bytes);
        }
    }
    bigeig_matrix_destroy(matrix);
    bigeig_destroy(ctx);
    bigeig_config_destroy(config);
}

static void expect_bad(bigeig_status status, const char *part) {
    expect_status(NULL, status, BIGEIG_ERROR_ARGUMENT, part);
}

static void bad_arguments(void) {
    const bigeig_job j = vectors_job(90000);
    bigeig_plan p;
    bigeig_memory memory;
    expect_bad(across(0, 4, GIB, j, &p), "nodes is 0");
    expect_bad(across(2, 33, GIB, j, &p), "gpus_per_node is 33");
    expect_bad(across(257, 4, GIB, j, &p), "the number of GPUs is 1028");
    expect_bad(across(2, 4, GIB, vectors_job(-1), &p), "n is -1");
    expect_bad(bigeig_plan_solve_across(NULL, 2, 4, GIB, &j, NULL), "plan");
    expect_bad(bigeig_plan_memory(&p, 0, &memory, &memory), "not filled in");
    expect_success(NULL, across(2, 4, 80 * GIB, j, &p));
    expect_bad(bigeig_plan_memory(&p, 8, &memory, &memory), "device is 8");
    expect_bad(bigeig_plan_memory(&p, -1, &memory, &memory), "device is -1");
    expect_bad(bigeig_plan_memory(&p, 0, NULL, &memory), "on_device");
    expect_bad(bigeig_plan_memory(&p, 0, &memory, NULL), "on_host");
    expect_bad(bigeig_plan_memory(NULL, 0, &memory, &memory), "plan");
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(every_device_is_described),    TEST(least_memory_is_exact),
        TEST(layout_and_network_cost_time), TEST(memory_is_what_calls_take),
        TEST(nccl_gets_room_for_each_peer), TEST(the_advice_names_the_fewest_cards),
        TEST(more_cards_save_rounds),       TEST(bad_arguments)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
