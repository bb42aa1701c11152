#include "mpi/stand_in.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { BOX_BYTES = 1024, STREAM_BYTES = 2 * BOX_BYTES };

typedef struct {
    atomic_int meeting;   /* the last that the worker has come to */
    atomic_int addressee; /* of what it is sending */
    int64_t bytes;
    unsigned char data[STREAM_BYTES];
} slot;

struct stand_in stand_in;
static slot *slots;
static view boxes;
static int my_index, members;
static atomic_bool aborted, broken, joined;
static atomic_uint queued, reached;

static void check_card(device *d) {
    if (!stand_in.card_is_lost)
        return;
    device_fault(d, BIGEIG_ERROR_DEVICE_LOST, "the card is lost; restart the process");
    broken = true;
}

static link_report look(device *d) {
    if (stand_in.link_is_down) {
        fail_on(d->failure, d->index, BIGEIG_ERROR_DEVICE, "the link is down");
        broken = true;
    }
    return (link_report){broken, queued, reached};
}

/* The id has the meeting's number in its last byte. */
static void prepare(device *d, int64_t bytes, void *id) {
    (void)bytes;
    stand_in.link_is_down = aborted = broken = false;
    queued = reached = 0;
    check_card(d);
    if (id)
        memset(id, slots->meeting % 127 + 1, CARD_NETWORK_ID_BYTES);
}

static bool await_value(const atomic_int *word, int value) {
    for (int polls = 0; !aborted && *word != value; polls++)
        if (polls < 1000)
            sched_yield();
        else
            usleep(200);
    return !aborted;
}

static void mark(device *d, stream s, bool inside) {
    (void)s;
    queued = next_mark(queued, inside);
    d->backend->drain(d);
    const unsigned lag = inside ? atomic_exchange(&stand_in.lag, 0) : 0;
    if (lag)
        usleep(lag);
    if (!stand_in.card_is_lost)
        reached = queued;
}

static void join(device *d, const void *id, int count, int index) {
    const int meeting = ((const unsigned char *)id)[CARD_NETWORK_ID_BYTES - 1];
    if (index < 0 || index >= count) {
        device_fault(d, BIGEIG_ERROR_DEVICE, "starting NCCL failed");
        broken = true;
        return;
    }
    stand_in.joins++;
    joined = true;
    members = count;
    mark(d, STREAM_COMPUTE, true);
    slots[my_index = index].addressee = NOBODY;
    slots[index].meeting = meeting;
    for (int i = 0; i < count; i++)
        await_value(&slots[i].meeting, meeting);
    mark(d, STREAM_COMPUTE, false);
}

static view bounce_buffers(device *d, stream s) {
    (void)d;
    return view_cols(boxes, INT64_C(2) * s, 2);
}

static void send_receive(device *d, stream s, int to, view sent, int from, view received) {
    (void)s;
    d->backend->drain(d);
    while (stand_in.link_is_down && !aborted) /* only `look` tells of it */
        usleep(200);
    if (stand_in.card_is_lost)
        return;
    slot *mine = &slots[my_index];
    if (to != NOBODY && await_value(&mine->addressee, NOBODY)) {
        memcpy(mine->data, sent.data, (size_t)(mine->bytes = view_bytes(sent)));
        mine->data[7] ^= stand_in.flaw == DAMAGES_DATA;
        mine->addressee = to;
    }
    if (from != NOBODY && await_value(&slots[from].addressee, my_index)) {
        if (slots[from].bytes != view_bytes(received))
            give_up("a send and its receive have different sizes");
        memcpy(received.data, slots[from].data, (size_t)slots[from].bytes);
        slots[from].addressee = NOBODY;
    }
}

/* A sum goes along the ranks to the last, and a broadcast round them from its root. */
static void collective(device *d, stream s, int root, view data) {
    const int before = (my_index + members - 1) % members, after = (my_index + 1) % members;
    double theirs[STREAM_BYTES / sizeof(double)] = {0};
    if (root == NOBODY) {
        const view term = view_of(theirs, data.type, data.rows, data.cols, data.rows);
        send_receive(d, s, NOBODY, data, my_index ? before : NOBODY, term);
        for (int64_t j = 0; j < data.cols; j++)
            for (int64_t i = 0; i < data.rows; i++)
                put(data, i, j, get(data, i, j) + get(term, i, j));
        send_receive(d, s, after ? after : NOBODY, data, NOBODY, data);
        root = members - 1;
    }
    send_receive(d, s, NOBODY, data, my_index == root ? NOBODY : before, data);
    send_receive(d, s, after == root ? NOBODY : after, data, NOBODY, data);
    stand_in.collectives++;
}

static void leave(device *d) {
    (void)d;
    aborted = true;
    stand_in.aborts += atomic_exchange(&joined, false);
}

/* The stand-in or NCCL, to which the next three add the flaws. */
static const card_network *sound;

static void flawed_prepare(device *d, int64_t bytes, void *id) {
    sound->prepare(d, bytes, id);
    if (stand_in.flaw == FAILS_TO_PREPARE)
        device_fault(d, BIGEIG_ERROR_DEVICE_MEMORY, "the stand-in has no memory");
}

static void flawed_join(device *d, const void *id, int count, int index) {
    if (stand_in.flaw != NEVER_JOINS)
        sound->join(d, id, count, stand_in.flaw == FAILS_TO_JOIN ? count : index);
}

static void flawed_send_receive(device *d, stream s, int to, view sent, int from, view received) {
    if (stand_in.flaw != DROPS_TRANSFERS)
        sound->send_receive(d, s, to, sent, from, received);
}

static void flawed_collective(device *d, stream s, int root, view data) {
    if (stand_in.flaw != DROPS_TRANSFERS)
        sound->collective(d, s, root, data);
}

__typeof__(find_nccl) real_find_nccl __asm__("__real_find_nccl");

MOCK(const card_network *, find_nccl, failure *f) {
    static const card_network in_memory = {
        prepare, join, bounce_buffers, mark, send_receive, collective, check_card, look, leave};
    static card_network flawed;
    if (stand_in.flaw == ABSENT)
        fail(f, BIGEIG_ERROR_ARGUMENT, "the stand-in is not found");
    if (stand_in.flaw == ABSENT || !(sound = gpu_devices ? real_find_nccl(f) : &in_memory))
        return NULL;
    flawed = *sound;
    flawed.prepare = flawed_prepare;
    flawed.join = flawed_join;
    flawed.send_receive = flawed_send_receive;
    flawed.collective = flawed_collective;
    return &flawed;
}

static void free_window(void *window) {
    MPI_Win_free(window);
}

bigeig_context *context_over_nccl(rig r, transport_choice prefs) {
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, r, 1);
    ctx->settings.transport = prefs;
    stand_in = (struct stand_in){0};
    if (gpu_devices)
        return ctx;
    static MPI_Win window;
    MPI_Aint bytes = world_rank ? 0 : world_size * (MPI_Aint)sizeof *slots;
    int unit = 1;
    MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &slots, &window);
    MPI_Win_shared_query(window, 0, &bytes, &unit, &slots);
    at_scope_end(free_window, &window);
    boxes = to_device(ctx, zeros(ELEMENT_BYTE, BOX_BYTES, INT64_C(2) * STREAM_COUNT));
    slots[world_rank].meeting = 0;
    joined = false;
    ctx->cluster->nccl_refused = false;
    return ctx;
}
