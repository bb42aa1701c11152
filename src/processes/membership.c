#include "processes/membership.h"

#include "processes/agreement.h"
#include "processes/requests.h"
#include "processes/sharing.h"
#include "team/exchange.h"
#include "team/staging.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int64_t server_bytes(const backend *kind) {
    return REQUEST_SLOTS * piece_bytes(kind);
}

int64_t worker_bytes(const backend *kind) {
    return MAX_COPIERS * piece_bytes(kind) + 2 * bounce_bytes(kind);
}

static void open_worker(rank *r, void *unused) {
    (void)unused;
    open_bounce_buffers(r);
}

static void number_workers(cluster *c, int node) {
    const network *net = c->net;
    introduction *all = c->introductions;
    all[net->index] = (introduction){{c->team->size, node}, 0};
    merge(c->net, MERGE_OR, all, (size_t)net->size * sizeof *all);
    for (int process = 0; process < net->size; process++) {
        const int seats = all[process].places[0], its_node = all[process].places[1];
        if (process == net->index)
            c->team->first_worker = c->workers;
        c->nodes += seats && !all[its_node].listens++;
        c->most_seats = (int)max64(c->most_seats, seats);
        for (int seat = 0; seat < seats; seat++)
            c->addresses[c->workers++] = (address){process, seat, its_node};
    }
}

/* Within a node, MPI has the kernel copy a message from the sender's pages. Finding small pages
 * takes it longer than the copy does. The rest of the last huge page is never touched. */
static void *allocate_on_huge_pages(size_t bytes) {
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    void *memory =
        aligned_alloc(HUGE_PAGE_BYTES, (size_t)round_up((int64_t)bytes, HUGE_PAGE_BYTES));
    if (memory)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

/* One allocation: the cluster, the lists by process, and the buffers. */
cluster *form_cluster(network *net, team *t, int node) {
    const size_t size = (size_t)net->size, piece = (size_t)piece_bytes(t->kind),
                 lists = size *
                         (sizeof(shared_buffer) + sizeof(introduction) + MAX_ARRAYS * sizeof(int)),
                 front = (size_t)round_up((int64_t)(sizeof(cluster) + lists), 64);
    cluster *c =
        allocate_on_huge_pages(front + (REQUEST_SLOTS + (size_t)t->size * MAX_COPIERS) * piece);
    if (!c)
        fail(&t->failure, BIGEIG_ERROR_HOST_MEMORY, "no host memory for the buffers of MPI");
    if (!failed(&t->failure))
        team_run(t, t->size, open_worker, NULL);
    if (!settle(net, &t->failure) || !c) {
        free(c);
        return NULL;
    }
    memset(c, 0, front);
    *c->net = *net;
    c->team = t;
    c->buffers = (shared_buffer *)(c + 1);
    c->introductions = (introduction *)(c->buffers + size);
    for (size_t i = 0; i < MAX_ARRAYS; i++)
        c->matrices[i].owners = (int *)(c->introductions + size) + i * size;
    for (size_t i = 0; i < REQUEST_SLOTS; i++)
        c->slots[i].buffer = (char *)c + front + i * piece;
    c->parts = c->slots[REQUEST_SLOTS - 1].buffer + piece;
    open_dispatcher(&c->dispatcher, c->net);
    number_workers(c, node);
    t->cluster = c;
    t->announce = announce_progress;
    return c;
}

void dissolve_cluster(cluster *c) {
    if (!c)
        return;
    unshare_buffers(c);
    close_dispatcher(&c->dispatcher);
    c->net->close(c->net);
    free(c);
}
