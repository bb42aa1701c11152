/* How fast a card computes, beside an H100. */
#ifndef BIGEIG_DEVICE_RATES_H
#define BIGEIG_DEVICE_RATES_H

#include <stdbool.h>

/* All zeros stand for an H100 too. */
typedef struct {
    float size;    /* its multiprocessors times their clock rate */
    float doubles; /* what one of them does in a cycle, in double precision */
    bool emulates; /* cuBLAS can make products in double precision from products of integers */
} card_rates;

static inline bool has_slow_doubles(card_rates card) {
    return card.size > 0 && card.doubles < 0.25F;
}

#endif
