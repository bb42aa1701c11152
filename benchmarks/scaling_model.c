/* A model, not a measurement: the planner's estimate of one solve on many H100s, as a table. */
#include "plan/search.h"
#include "plan/sizing.h"
#include "plan/traffic.h"

#include <stdio.h>
#include <stdlib.h>

enum { CARDS_PER_NODE = 8, CARD_GIB = 80, ROOMY_GIB = 1 << 20 };

/* Of a double-precision job with vectors, on all of so many cards; 0 if they cannot hold it. */
static double seconds_for(int64_t n, int cards, int64_t gib, link_speed link) {
    static const backend gpu = {.is_gpu = true};
    static machine m = {.kind = &gpu};
    m.count = cards;
    m.fast_links = link.bytes_per_second >= nvlink_link.bytes_per_second;
    m.nodes = cards > CARDS_PER_NODE ? cards / CARDS_PER_NODE : 0;
    m.nccl = m.nodes;
    for (int i = 0; i < cards; i++)
        m.rooms[i].available = (gib << 30) - overhead_bytes(&m);
    sort_rooms(&m);
    const plan least = least_plan((job){ELEMENT_D, n, .columns = n}, (preferences){0}, &m,
                                  BIGEIG_METHOD_TWO_STAGE, cards),
               p = fastest_plan(least, (preferences){0}, &m, 0).plan;
    return p.ranks ? seconds_on(&p, &m) : 0;
}

/* Efficiency is against one card with room for everything. */
static void print_cell(int64_t n, int cards, link_speed link) {
    const double alone = seconds_for(n, 1, ROOMY_GIB, link),
                 seconds = seconds_for(n, cards, CARD_GIB, link);
    if (seconds > 0)
        printf(" %.0f s, %.0f%% |", seconds, 100 * alone / cards / seconds);
    else
        printf(" does not fit |");
}

int main(void) {
    printf("A MODEL, not a measurement: seconds and efficiency.\n\n"
           "| Cards | PCIe | NVLink |\n|---|---|---|\n");
    for (int cards = 2; cards <= CARDS_PER_NODE; cards *= 2) {
        printf("| %d |", cards);
        print_cell(92673, cards, pcie_link);
        print_cell(92673, cards, nvlink_link);
        putchar('\n');
    }
    printf("\n| Cards | n = 92673 | 250000 | 500000 |\n|---|---|---|---|\n");
    for (int cards = 2 * CARDS_PER_NODE; cards <= 256; cards *= 2) {
        printf("| %d |", cards);
        print_cell(92673, cards, nvlink_link);
        print_cell(250000, cards, nvlink_link);
        print_cell(500000, cards, nvlink_link);
        putchar('\n');
    }
    return EXIT_SUCCESS;
}
