#include "mpi/stand_in.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { BOX_BYTES = 1024, STREAM_BYTES = 2 * BOX_BYTES };

typedef struct {
    atomic_int meetings[MOST_GROUPS]; /* the last start in which the worker has joined each group */
    atomic_int addressee;             /* of what it is sending */
    int64_t bytes;
    unsigned char data[STREAM_BYTES];
} slot;

struct stand_in stand_in;
static slot *slots;
static view boxes;
static int my_index, joins;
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

static void prepare(device *d, int64_t bytes) {
    (void)bytes;
    stand_in.link_is_down = aborted = broken = false;
    queued = reached = 0;
    joins = 0;
    check_card(d);
}

/* It has the number of the start in its last byte, and its maker's in the first. */
static void make_id(device *d, void *id) {
    (void)d;
    memset(id, slots->meetings[0] % 127 + 1, CARD_NETWORK_ID_BYTES);
    *(unsigned char *)id = (unsigned char)world_rank;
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

static void join(device *d, const void *id, rank_group among, int index) {
    const unsigned char *bytes = id;
    const int meeting = bytes[CARD_NETWORK_ID_BYTES - 1], kind = joins++;
    if (index < 0 || bytes[0] != member_at(among, index, 0)) {
        device_fault(d, BIGEIG_ERROR_DEVICE, "starting NCCL failed");
        broken = true;
    }
    if (broken || aborted)
        return;
    stand_in.joins += !atomic_exchange(&joined, true);
    mark(d, STREAM_COMPUTE, true);
    slots[my_index = index].addressee = NOBODY;
    slots[index].meetings[kind] = meeting;
    for (int i = 0; i < among.count; i++)
        await_value(&slots[member_at(among, index, i)].meetings[kind], meeting);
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
static void collective(device *d, stream s, rank_group among, int root, view data) {
    const int place = place_in(among, my_index), last = among.count - 1,
              before = member_at(among, my_index, (place + last) % among.count),
              after = member_at(among, my_index, (place + 1) % among.count);
    double theirs[STREAM_BYTES / sizeof(double)] = {0};
    if (root == NOBODY) {
        const view term = view_of(theirs, data.type, data.rows, data.cols, data.rows);
        send_receive(d, s, NOBODY, data, place ? before : NOBODY, term);
        for (int64_t j = 0; j < data.cols; j++)
            for (int64_t i = 0; i < data.rows; i++)
                put(data, i, j, get(data, i, j) + get(term, i, j));
        send_receive(d, s, place < last ? after : NOBODY, data, NOBODY, data);
        root = last;
    }
    send_receive(d, s, NOBODY, data, place == root ? NOBODY : before, data);
    send_receive(d, s, place_in(among, after) == root ? NOBODY : after, data, NOBODY, data);
    stand_in.collectives++;
}

static void leave(device *d) {
    (void)d;
    aborted = true;
    stand_in.aborts += atomic_exchange(&joined, false);
}

/* The stand-in or NCCL, to which the next three add the flaws. */
static const card_network *sound;

static void flawed_prepare(device *d, int64_t bytes) {
    sound->prepare(d, bytes);
    if (stand_in.flaw == FAILS_TO_PREPARE)
        device_fault(d, BIGEIG_ERROR_DEVICE_MEMORY, "the stand-in has no memory");
}

static void flawed_join(device *d, const void *id, rank_group among, int index) {
    if (stand_in.flaw != NEVER_JOINS)
        sound->join(d, id, among, stand_in.flaw == FAILS_TO_JOIN ? -among.stride : index);
}

static void flawed_send_receive(device *d, stream s, int to, view sent, int from, view received) {
    if (stand_in.flaw != DROPS_TRANSFERS)
        sound->send_receive(d, s, to, sent, from, received);
}

static void flawed_collective(device *d, stream s, rank_group among, int root, view data) {
    if (stand_in.flaw != DROPS_TRANSFERS)
        sound->collective(d, s, among, root, data);
}

__typeof__(find_nccl) real_find_nccl __asm__("__real_find_nccl");

MOCK(const card_network *, find_nccl, failure *f) {
    static const card_network in_memory = {prepare, make_id,      join,       bounce_buffers,
                                           mark,    send_receive, collective, check_card,
                                           look,    leave};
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
    bigeig_context *ctx = context_on_ranks(MPI_COMM_WORLD, on_grid(r), 1);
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
    for (int kind = 0; kind < MOST_GROUPS; kind++)
        slots[world_rank].meetings[kind] = 0;
    joined = false;
    ctx->cluster->nccl_refused = false;
    return ctx;
}
