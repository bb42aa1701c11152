/* The estimate is a formula. The real schedule, played on the timeline, must agree with it. The two
 * share only the prices: of each stage's operations on one card, and of the links. */
#include "plan/costs.h"
#include "plan/estimate.h"
#include "plan/geometry.h"
#include "plan/search.h"
#include "plan/sizing.h"
#include "safety/trace/timeline.h"
#include "support/eigen.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { PER_NODE = 8 };

static bool sampled, printing;

static plan plan_for(job j, int devices, int64_t gib, const hardware *h) {
    static machine m = {.kind = &cuda_backend};
    /* One device sets the prices for several, so it must have their block columns and route. */
    const preferences prefs = {.block = devices == 1 ? 512 : 0,
                               .unsampled = !sampled,
                               .interior = sampled ? best_interior(j.n, GPU_BAND) : 0};
    m.count = devices;
    m.nodes = h->block_cyclic ? devices / PER_NODE : 0;
    m.fast_links = h->link.bytes_per_second > pcie_link.bytes_per_second;
    m.nccl = h->nccl;
    for (int i = 0; i < devices; i++)
        m.rooms[i].available = (gib << 30) - overhead_bytes(&m);
    sort_rooms(&m);
    const plan least = least_plan(j, prefs, &m, BIGEIG_METHOD_TWO_STAGE, devices);
    return fastest_plan(least, prefs, &m, 0).plan;
}

/* The prices at which one device with room for everything takes its fitted time in each stage. */
static costs prices_for(job j) {
    const hardware card = h100s_on_pcie(1);
    plan p = plan_for(j, 1, 1 << 13, &card);
    p.tail = 0;
    costs prices = {.seconds_per_host_byte = {1, 1}};
    const timing unpriced = play_solve(&p, &card, &(costs){0});
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        prices.seconds_per_flop[stage] = stage != BIGEIG_STAGE_LOAD && stage != BIGEIG_STAGE_STORE;
    const timing counted = play_solve(&p, &card, &prices);
    const double n = (double)j.n, panels = n / (double)p.band;
    for (bigeig_stage stage = 0; bigeig_stage_name(stage); stage++) {
        const stage_cost c = cost_of_stage(&p, stage);
        const bool reduction = stage >= BIGEIG_STAGE_CHOLESKY && stage <= BIGEIG_STAGE_BAND;
        const double units = counted.stage_seconds[stage] - unpriced.stage_seconds[stage],
                     each = units > 0
                                ? (c.divided +
                                   (reduction
                                        ? 0
                                        : c.serial + c.latency * (stage != BIGEIG_STAGE_CHASE))) /
                                      units
                                : 0;
        prices.seconds_per_flop[stage] *= each;
        if (stage == BIGEIG_STAGE_LOAD || stage == BIGEIG_STAGE_STORE)
            prices.seconds_per_host_byte[stage == BIGEIG_STAGE_STORE] = each;
        prices.block_seconds[stage] = reduction ? c.serial / (n / (double)p.block) / (n / 2) : 0;
    }
    const stage_cost band = cost_of_stage(&p, BIGEIG_STAGE_BAND);
    prices.panel_seconds = band.latency / panels;
    prices.panel_row_seconds = band.serial / panels / (n / 2);
    prices.sweep_seconds = cost_of_stage(&p, BIGEIG_STAGE_CHASE).latency / n;
    return prices;
}

static void compare(job j, costs prices, int devices, hardware h) {
    const plan p = plan_for(j, devices, 80, &h);
    if (!expect_equal("devices", p.ranks, devices))
        return;
    for (int way = 0; way < 2; way++)
        prices.seconds_per_host_byte[way] *= devices * transfer_part(&p, &h);
    const double formula = estimate_solve(&p, &h);
    const timing played = play_solve(&p, &h, &prices);
    const char *text = scoped_text(
        "n = %" PRId64 " on %d devices at %g bytes/s: %.2f s by formula, %.2f s on the timeline",
        j.n, devices, h.link.bytes_per_second, formula, played.seconds);
    expect(fabs(formula / played.seconds - 1) <= 0.1, "%s", text);
    if (printing)
        printf("%s; %d rows of ranks, %d turns, legs of %" PRId64 "\n", text, plan_grid_rows(&p),
               p.turns, p.leg);
    for (bigeig_stage stage = 0; printing && bigeig_stage_name(stage); stage++)
        if (played.stage_seconds[stage] > 0.005 * played.seconds)
            printf("  %-14s %7.2f %7.2f\n", bigeig_stage_name(stage), estimate_stage(&p, &h, stage),
                   played.stage_seconds[stage]);
}

static void threads_of_one_process(void) {
    static const job jobs[] = {{ELEMENT_D, 16384, .columns = 16384},
                               {ELEMENT_D, 46336, .columns = 46336},
                               {ELEMENT_D, 92673, .columns = 92673},
                               {ELEMENT_D, 65536, .columns = 0},
                               {ELEMENT_D, 32768, .columns = 32768, .itype = 1},
                               {ELEMENT_D, 32768, .columns = 32768, .itype = 3}};
    for (int64_t i = 0; i < COUNT(jobs); i++) {
        sampled = i % 3;
        const costs prices = prices_for(jobs[i]);
        for (int devices = 2; devices <= 8; devices *= 2) {
            compare(jobs[i], prices, devices, (hardware){1, pcie_link, .per_node = devices});
            compare(jobs[i], prices, devices, (hardware){1, nvlink_link, .per_node = devices});
        }
    }
}

static void compare_over_nccl(int64_t n, const int64_t *counts) {
    const job j = {ELEMENT_D, n, .columns = n};
    sampled = true;
    const costs prices = prices_for(j);
    for (; *counts > 0; counts++)
        compare(j, prices, (int)*counts, (hardware){1, nvlink_link, PER_NODE, true, .nccl = true});
}

static void nodes_of_eight(void) {
    compare_over_nccl(92673, LIST(8, 64, 256));
}

/* It takes a minute, so CTest leaves it out. */
static void half_a_million(void) {
    printing = true;
    compare_over_nccl(92673, LIST(8));
    compare_over_nccl(500000, LIST(64, 256));
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(threads_of_one_process), TEST(nodes_of_eight),
                                 TEST(half_a_million)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
