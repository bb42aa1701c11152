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

static void *measure_own_copy(void *argument) {
    worker *w = argument;
    memset(w->found, 0, (size_t)w->shared->a.cols * sizeof *w->found);
    while (measure_next_strip(w))
        ;
    return NULL;
}

/* The caller is the first worker. The others take the share of a thread that cannot start. False if
 * the pass was interrupted. */
static bool measure_matrix(const host_stack *watched, worker *workers, int64_t count) {
    pass *p = workers->shared;
    bool interrupted = false;
    int64_t started = 1;
    while (started < count && !start_thread(&workers[started].thread, COMPUTING_STACK_BYTES,
                                            measure_own_copy, &workers[started]))
        started++;
    memset(workers->found, 0, (size_t)p->a.cols * sizeof *workers->found);
    while (!interrupted && measure_next_strip(workers))
        interrupted = watched && watched->interrupted(watched->user);
    if (interrupted)
        p->next = round_up(p->a.cols, TILE);
    for (const worker *w = workers + 1; w < workers + started; w++) {
        pthread_join(w->thread, NULL);
        for (int64_t i = 0; i < p->a.cols; i++)
            raise_asymmetry(&workers->found[i], w->found[i]);
    }
    return !interrupted;
}

/* An allocation, or a look at the clock, takes as long as a tiny matrix. So the stack has one
 * allocation, and looks for an interruption only after about a tile's worth of entries. */
bool measure_asymmetry(const host_stack *s, bool upper, asymmetry *found) {
    const view first = s->member(s->user, 0);
    const int64_t n = first.cols, period = ceil_div((int64_t)TILE * TILE, n * n),
                  count = threads_up_to(
                      min64(view_bytes(first) / LEAST_BYTES_FOR_A_THREAD, MOST_THREADS)),
                  tile_bytes = min64(n, TILE) * (TILE * element_bytes(first.type) + CACHE_LINE),
                  each = tile_bytes + n * (int64_t)sizeof *found;
    char *memory = malloc((size_t)(count * each));
    if (!memory)
        return false;
    pass shared = {first, upper, 0};
    worker workers[MOST_THREADS] = {{.shared = &shared, .tile = memory}};
    for (int64_t i = 1; i < count; i++)
        workers[i] = (worker){.shared = &shared,
                              .tile = memory + i * each,
                              .found = (asymmetry *)(memory + i * each + tile_bytes)};
    for (int64_t k = 0; k < s->count; k++) {
        shared = (pass){s->member(s->user, k), upper, 0};
        workers->found = found + k * n;
        if (!measure_matrix(k % period ? NULL : s, workers, count))
            break;
    }
    free(memory);
    return true;
}
