#include "asymmetry.h"

#include "parallel.h"
#include "team/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* More threads would only wait for memory, and one with less work would not repay its start. */
enum { MOST_THREADS = 32, LEAST_BYTES_FOR_A_THREAD = 2 << 20 };

typedef struct {
    view a;
    bool upper;
    _Atomic int64_t next; /* the first column that no thread has taken */
} pass;

typedef struct {
    pass *shared;
    void *tile;
    asymmetry *found;
    pthread_t thread;
} worker;

/* False if none is left. The longest go first, so that the threads end together. */
static bool measure_next_strip(worker *w) {
    static strip_kernel *const kernels[] = {measure_strip_s, measure_strip_d, measure_strip_c,
                                            measure_strip_z};
    pass *p = w->shared;
    const int64_t taken = atomic_fetch_add(&p->next, TILE), end = round_up(p->a.cols, TILE);
    if (taken >= end)
        return false;
    kernels[p->a.type](p->a, p->upper, p->upper ? end - TILE - taken : taken, w->tile, w->found);
    return true;
}

static void *measure_strips(void *argument) {
    while (measure_next_strip(argument))
        ;
    return NULL;
}

/* The caller is the first worker. The others take the share of a thread that cannot start. */
bool measure_asymmetry(view a, bool upper, interruption *interrupted, void *user,
                       asymmetry *found) {
    const int64_t wanted =
                      threads_up_to(min64(view_bytes(a) / LEAST_BYTES_FOR_A_THREAD, MOST_THREADS)),
                  tile_bytes = min64(a.cols, TILE) * (TILE * element_bytes(a.type) + CACHE_LINE);
    char *tiles = malloc((size_t)(wanted * tile_bytes));
    asymmetry *rows = calloc((size_t)(wanted * a.cols), sizeof *rows);
    if (!tiles || !rows) {
        free(tiles);
        free(rows);
        return false;
    }
    pass shared = {a, upper, 0};
    worker workers[MOST_THREADS] = {{.shared = &shared, .tile = tiles, .found = rows}};
    int64_t started = 1;
    for (; started < wanted; started++) {
        worker *w = &workers[started];
        *w = (worker){.shared = &shared,
                      .tile = tiles + started * tile_bytes,
                      .found = rows + started * a.cols};
        if (start_thread(&w->thread, COMPUTING_STACK_BYTES, measure_strips, w))
            break;
    }
    while (measure_next_strip(workers))
        if (interrupted(user))
            shared.next = round_up(a.cols, TILE);
    memcpy(found, rows, (size_t)a.cols * sizeof *rows);
    for (const worker *w = workers + 1; w < workers + started; w++) {
        pthread_join(w->thread, NULL);
        for (int64_t i = 0; i < a.cols; i++)
            raise_asymmetry(&found[i], w->found[i]);
    }
    free(tiles);
    free(rows);
    return true;
}
