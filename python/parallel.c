#include "parallel.h"

#include "device/entries.h"
#include "team/cores.h"
#include "team/thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* If OpenMP has pinned the caller, its own cores say nothing. New threads get the job's. */
int64_t threads_up_to(int64_t useful) {
    if (useful < 2)
        return 1;
    cpu_set_t cores;
    const bool known = !binding_is_requested() && sched_getaffinity(0, sizeof cores, &cores) == 0;
    return clamp64(known ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN), 1, useful);
}

/* A thread with less would not repay its start. */
enum { MOST_THREADS = 8, LEAST_BYTES_FOR_A_THREAD = 3 << 20, STRIP_BYTES = 128 << 10 };

typedef struct {
    view to, from;
    _Atomic int64_t next; /* the first column that no thread has taken */
} copying;

static void *copy_strips(void *argument) {
    copying *c = argument;
    const int64_t width = ceil_div(STRIP_BYTES, c->to.rows * element_bytes(c->to.type));
    for (int64_t first; (first = atomic_fetch_add(&c->next, width)) < c->to.cols;) {
        const int64_t count = min64(width, c->to.cols - first);
        const view to = view_cols(c->to, first, count), from = view_cols(c->from, first, count);
        if (to.data && from.data) /* a view of no entries has no address */
            copy_on_host(to, from);
    }
    return NULL;
}

void copy_in_parallel(view to, view from) {
    if (view_empty(to))
        return;
    const int64_t wanted =
        threads_up_to(min64(view_bytes(to) / LEAST_BYTES_FOR_A_THREAD, MOST_THREADS));
    copying shared = {to, from, 0};
    pthread_t threads[MOST_THREADS];
    int64_t started = 1;
    while (started < wanted &&
           !start_thread(&threads[started], COMPUTING_STACK_BYTES, copy_strips, &shared))
        started++;
    copy_strips(&shared);
    while (--started)
        pthread_join(threads[started], NULL);
}
