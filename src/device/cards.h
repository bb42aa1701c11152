/* What bigeig needs of GPUs besides a back end. A build without CUDA has none. */
#ifndef BIGEIG_DEVICE_CARDS_H
#define BIGEIG_DEVICE_CARDS_H

#include "device/device.h"
#include "device/groups.h"

/* How many GPUs can be used: 0 where there is no driver, no card or no CUDA in the build. */
int count_gpus(failure *f);

/* The same number in every process that sees the card. */
uint64_t card_identity(int gpu, failure *f);

/* For a caller's array in a process that may have no device. The first says which GPU holds it, or
 * -1, and does not start CUDA. The others leave the thread's current device as it was. */
int card_holding(const void *array);
void wait_for_card(int gpu, void *callers_stream, failure *f);
void copy_with_card(int gpu, view to, view from, failure *f);

/* A device joins all others, and maybe those in its row and in its column of the grid. */
enum { CARD_NETWORK_ID_BYTES = 128, MOST_GROUPS = 3 };

/* A mark is a place in a device's work. Its number grows with each, and is odd inside a transfer.
 */
static inline bool is_in_transfer(unsigned mark) {
    return mark & 1;
}
static inline unsigned next_mark(unsigned mark, bool inside) {
    return (mark | 1) + 1 + inside;
}

typedef struct {
    bool broken; /* its transfers may never end, and the call has failed */
    unsigned queued,
        reached; /* the last mark that the host has queued, and that the card has passed */
} link_report;

/* Transfers between the cards of different processes. */
typedef struct {
    /* Takes so many bytes for each stream. */
    void (*prepare)(device *d, int64_t bytes);
    /* For a group, by one of its members. */
    void (*make_id)(device *d, void *id);
    /* Returns when the whole group has joined, or the link is broken or aborted. It counts as a
     * transfer. The first group has all devices. */
    void (*join)(device *d, const void *id, rank_group among, int index);
    /* A stream's memory, as two columns with no gap. */
    view (*bounce_buffers)(device *d, stream s);
    /* A mark `inside` comes before each transfer, and one that is not ends an exchange. These and
     * the transfers are queued even if the call has failed. */
    void (*mark)(device *d, stream s, bool inside);
    /* Between packed views, with -1 for no peer. */
    void (*send_receive)(device *d, stream s, int to, view sent, int from, view received);
    /* In a group that was joined, and a packed view: a broadcast from a place, or with -1 a sum. */
    void (*collective)(device *d, stream s, rank_group among, int root, view data);
    /* Breaks the link if the card is lost. */
    void (*check_card)(device *d);

    /* These two are for the calling thread, and wait neither for the card nor for another process.
     * The second ends all transfers, and leaves the network. */
    link_report (*look)(device *d);
    void (*abort)(device *d);
} card_network;

/* NULL, and a failure that says why, if NCCL cannot be had. */
const card_network *find_nccl(failure *f);

#endif
