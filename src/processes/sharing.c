/* The memory has no name in any file system, so none is left after a crash. A window of MPI's would
 * take all processes to free, and destroying a context waits for no other. */
#include "processes/sharing.h"

#include "processes/agreement.h"
#include "team/staging.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

/* The token shows that the process with this number here is the one that was meant. */
static char *map_buffer(const shared_buffer *b) {
    char path[64], wanted[64], found[64] = "";
    snprintf(path, sizeof path, "/proc/%" PRId64 "/fd/%" PRId64, b->pid, b->file);
    snprintf(wanted, sizeof wanted, "/memfd:%" PRIx64 " (deleted)", b->token);
    const int file = readlink(path, found, sizeof found - 1) > 0 && strcmp(found, wanted) == 0
                         ? open(path, O_RDWR | O_CLOEXEC)
                         : -1;
    if (file < 0)
        return NULL;
    void *memory = mmap(NULL, (size_t)b->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

void share_buffers(cluster *c, int node) {
    shared_buffer *mine = &c->buffers[c->net->index];
    *mine = (shared_buffer){node, getpid(), .file = -1,
                            .bytes = piece_bytes(c->team->kind) * MAX_COPIERS * c->team->size};
    int64_t unreachable = getrandom(&mine->token, sizeof mine->token, 0) < 0;
    char name[32];
    snprintf(name, sizeof name, "%" PRIx64, mine->token);
    if (mine->bytes) {
        mine->file = memfd_create(name, MFD_CLOEXEC);
        unreachable |= ftruncate((int)mine->file, mine->bytes) != 0;
    }
    merge(c->net, MERGE_OR, c->buffers, (size_t)c->net->size * sizeof *c->buffers);
    for (shared_buffer *b = c->buffers; b < c->buffers + c->net->size; b++)
        if (b->node == node && b->bytes && !(b->memory = map_buffer(b)))
            unreachable = true;
    merge(c->net, MERGE_MAX, &unreachable, sizeof unreachable);
    if (mine->file >= 0)
        close((int)mine->file);
    c->shares = !unreachable;
    if (c->shares && mine->memory)
        c->parts = mine->memory;
}

void unshare_buffers(cluster *c) {
    for (shared_buffer *b = c->buffers; b < c->buffers + c->net->size; b++)
        if (b->memory)
            munmap(b->memory, (size_t)b->bytes);
}
