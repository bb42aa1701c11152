#include "team/staging.h"

#include "device/entries.h"
#include "team/thread.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

int copier_count(int devices) {
    return (int)max64(MAX_COPIERS / devices, 4);
}

/* A GPU's buffers stay in the processor's cache; larger ones measured slower. Strict devices have
 * tiny buffers, so that small tests cut transfers up as large jobs do. */
int64_t piece_bytes(const backend *kind) {
    return kind->is_gpu ? 1280 << 10 : kind == &host_backend ? 256 << 10 : 4 << 10;
}

int64_t staging_bytes(const backend *kind, int devices) {
    return piece_bytes(kind) * 2 * copier_count(devices);
}

void staging_open(rank *r) {
    device *d = r->device;
    const int64_t bytes = staging_bytes(d->backend, d->count), each = piece_bytes(d->backend);
    if (!rank_failed(r))
        r->staging = view_of_records(d->backend->allocate(d, MEMORY_PINNED, bytes), (size_t)each,
                                     bytes / each);
}

void staging_close(rank *r) {
    if (r->staging.data)
        r->device->backend->release(r->device, MEMORY_PINNED, r->staging.data);
}

/* The blocks of an array, or else a list of pairs. */
typedef struct {
    rank *rank;
    direction way;
    int64_t count;
    const array *array;
    placement_source *source;
    const void *context;
    stream stream;
    atomic_llong next_piece;
} shipment;

typedef struct {
    view inner, outer;
    int64_t row, col; /* in the array */
} item;

static item item_at(const shipment *s, int64_t index) {
    if (!s->array) {
        const view_pair p = ((const view_pair *)s->context)[index];
        return (item){p.inner, p.outer, 0, 0};
    }
    const placement p = s->source(s->context, index);
    return (item){p.inner, view_part(s->array->entries, p.row, p.col, p.inner.rows, p.inner.cols),
                  p.row, p.col};
}

static bool is_elsewhere(const shipment *s) {
    return s->array && s->array->move;
}

static bool is_for_callback(const shipment *s) {
    return s->array && s->array->buffered;
}

/* Two columns for each copier. */
static view buffers_of(const shipment *s) {
    return is_for_callback(s) ? s->rank->callers_block : s->rank->staging;
}

typedef struct {
    shipment *shipment;
    int index;
    pthread_t thread;
    int64_t item, pieces_before; /* where this copier has got to in the list */
} copier;

/* Unless they must stay whole, long columns are cut into even parts, so that eight or more of them
 * nearly fill a buffer. */
typedef struct {
    int64_t rows, cols, down, across;
} cutting;

static cutting cut(view v, int64_t buffer, bool whole_columns) {
    const int64_t room = buffer / element_bytes(v.type),
                  longest = whole_columns || v.cols < 8 ? room : room / 8;
    const int64_t rows = v.rows > longest ? ceil_div(v.rows, ceil_div(v.rows, longest))
                                          : max64(v.rows, 1),
                  cols = room / rows;
    return (cutting){rows, cols, ceil_div(v.rows, rows), ceil_div(v.cols, cols)};
}

int64_t piece_count(view v, int64_t bytes) {
    const cutting c = cut(v, bytes, false);
    return c.down * c.across;
}

static placement cut_out(view v, cutting c, int64_t index) {
    const int64_t row = index % c.down * c.rows, col = index / c.down * c.cols;
    return (placement){
        view_part(v, row, col, min64(c.rows, v.rows - row), min64(c.cols, v.cols - col)), row, col};
}

placement piece_of(view v, int64_t bytes, int64_t index) {
    return cut_out(v, cut(v, bytes, false), index);
}

/* Claims the next piece that no copier has taken. */
static bool claim(copier *self, item *piece) {
    shipment *s = self->shipment;
    const int64_t wanted = s->next_piece++;
    for (; self->item < s->count && !rank_failed(s->rank); self->item++) {
        const item whole = item_at(s, self->item);
        const cutting c = cut(whole.outer, buffers_of(s).rows, is_for_callback(s));
        const int64_t index = wanted - self->pieces_before, count = c.down * c.across;
        if (index < count) {
            const placement part = cut_out(whole.outer, c, index);
            *piece = (item){cut_out(whole.inner, c, index).inner, part.inner, whole.row + part.row,
                            whole.col + part.col};
            return true;
        }
        self->pieces_before += count;
    }
    return false;
}

static view copier_buffer(const copier *self, int slot, view like) {
    return view_of(view_at(buffers_of(self->shipment), 0, 2 * self->index + slot), like.type,
                   like.rows, like.cols, like.rows);
}

static int copier_event(const copier *self, int slot) {
    return EVENT_STAGING + 2 * self->index + slot;
}

static void copy_outer(const copier *self, item piece, view buffer) {
    const shipment *s = self->shipment;
    if (rank_failed(s->rank))
        return;
    if (is_elsewhere(s))
        s->array->move(s->array, s->rank, self->index, s->way, piece.row, piece.col, buffer);
    else
        copy_on_host(s->way == INWARD ? buffer : piece.outer,
                     s->way == INWARD ? piece.outer : buffer);
}

/* The device may still be reading the buffer, even for an earlier transfer. After a failure,
 * wait_for does not wait. */
static void start_piece(const copier *self, int slot, item piece, direction way) {
    device *d = self->shipment->rank->device;
    const view buffer = copier_buffer(self, slot, piece.outer);
    if (way == INWARD) {
        wait_for(d, copier_event(self, slot));
        copy_outer(self, piece, buffer);
    }
    const stream s = self->shipment->stream;
    copy_on(d, s, way == INWARD ? piece.inner : buffer, way == INWARD ? buffer : piece.inner);
    record(d, s, copier_event(self, slot));
}

/* A word at a time, for speed. A change in any one word changes it. */
static uint64_t checksum(view packed) {
    const size_t bytes = (size_t)view_bytes(packed);
    uint64_t sum = hash_bytes(0, packed.data, bytes % 8), word = 0;
    for (size_t at = bytes % 8; at < bytes; at += 8) {
        memcpy(&word, packed.data + at, 8);
        sum = ((sum << 31 | sum >> 33) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return sum;
}

/* Reads the device's side once more, and compares every byte with the host's. If those are
 * elsewhere, the buffer that carried them stands in. */
static void verify_piece(const copier *self, int slot, item piece) {
    rank *r = self->shipment->rank;
    const view again = copier_buffer(self, slot, piece.outer);
    const bool elsewhere = is_elsewhere(self->shipment) && !rank_failed(r);
    const uint64_t carried = elsewhere ? checksum(again) : 0;
    start_piece(self, slot, piece, OUTWARD);
    wait_for(r->device, copier_event(self, slot));
    if (rank_failed(r))
        return;
    bool same = !elsewhere || checksum(again) == carried;
    for (int64_t j = 0; !elsewhere && j < again.cols; j++)
        same &= !memcmp(view_at(again, 0, j), view_at(piece.outer, 0, j),
                        (size_t)view_bytes(view_cols(again, j, 1)));
    if (!same)
        device_fault(
            r->device, BIGEIG_ERROR_VERIFY, "a transfer of %s %s the host delivered wrong data",
            format_bytes(view_bytes(again)).text, self->shipment->way == INWARD ? "from" : "to");
}

/* A sink that is a function gets only what has passed the check, and may change the buffer. */
static void finish_piece(const copier *self, int slot, item piece) {
    rank *r = self->shipment->rank;
    const bool outward = self->shipment->way == OUTWARD,
               check_first = outward && is_elsewhere(self->shipment);
    if (outward)
        wait_for(r->device, copier_event(self, slot));
    if (r->team->verify && check_first)
        verify_piece(self, slot, piece);
    if (outward)
        copy_outer(self, piece, copier_buffer(self, slot, piece.outer));
    if (r->team->verify && !check_first)
        verify_piece(self, slot, piece);
}

/* While the device moves one of the copier's two buffers, the host fills or empties the other. */
static void *run_copier(void *argument) {
    copier *self = argument;
    device *d = self->shipment->rank->device;
    if (self->index)
        d->backend->bind(d);
    item pieces[2];
    bool in_flight = false;
    for (int slot = 0;; slot = 1 - slot) {
        const bool more = claim(self, &pieces[slot]);
        if (more)
            start_piece(self, slot, pieces[slot], self->shipment->way);
        if (in_flight)
            finish_piece(self, 1 - slot, pieces[1 - slot]);
        if (!more)
            return NULL;
        in_flight = true;
    }
}

/* A copier that waits for a GPU spins, so each needs a core. The workers of this process share the
 * cores that it is bound to, and those of all processes share the node's. */
static int64_t own_cores(const rank *r) {
    const int64_t of_node = sysconf(_SC_NPROCESSORS_ONLN) / r->neighbours;
    cpu_set_t bound;
    return sched_getaffinity(0, sizeof bound, &bound) == 0
               ? min64(of_node, CPU_COUNT(&bound) / r->team->present)
               : of_node;
}

static void ship(shipment *s, int64_t bytes) {
    rank *r = s->rank;
    copier copiers[MAX_COPIERS] = {{.shipment = s}};
    int64_t wanted = min64(bytes / buffers_of(s).rows, buffers_of(s).cols / 2);
    if (wanted > 1 && r->device->backend->is_gpu)
        wanted = min64(wanted, own_cores(r));
    int started = 1;
    for (; started < wanted; started++) {
        copiers[started] = (copier){.shipment = s, .index = started};
        const int error = start_thread(&copiers[started].thread, COPYING_STACK_BYTES, run_copier,
                                       &copiers[started]);
        if (error) {
            device_fault(r->device, BIGEIG_ERROR_HOST_MEMORY,
                         "cannot start a thread for a transfer: %s", strerror(error));
            break;
        }
    }
    run_copier(&copiers[0]);
    for (int i = 1; i < started; i++)
        pthread_join(copiers[i].thread, NULL);
}

static void transfer(shipment *s) {
    rank *r = s->rank;
    device *d = r->device;
    int64_t bytes = 0;
    const void *outer = NULL;
    for (int64_t i = 0; i < s->count && !rank_failed(r); i++) {
        const view v = item_at(s, i).outer;
        if (v.rows < 0)
            device_fault(d, BIGEIG_ERROR_DEVICE,
                         "a transfer reaches outside its array (a bug in bigeig)");
        bytes += view_bytes(v);
        outer = view_empty(v) ? outer : v.data;
    }
    if (bytes == 0 || rank_failed(r))
        return;
    if (is_elsewhere(s) || !d->backend->adopt(d, outer)) {
        ship(s, bytes);
        return;
    }
    for (int64_t i = 0; i < s->count; i++) {
        const item p = item_at(s, i);
        if (!view_empty(p.inner))
            copy(d, s->way == INWARD ? p.inner : p.outer, s->way == INWARD ? p.outer : p.inner);
    }
}

void transfer_blocks(rank *r, direction way, const array *a, int64_t count,
                     placement_source *source, const void *context) {
    if (!a->visit)
        transfer(&(shipment){r, way, count, a, source, context, .stream = STREAM_COMPUTE});
    for (int64_t i = 0; a->visit && i < count && !rank_failed(r); i++)
        if (!view_empty(source(context, i).inner))
            a->visit(a, r, way, source(context, i));
}

static placement lone_block(const void *block, int64_t index) {
    (void)index;
    return *(const placement *)block;
}

void transfer_block(rank *r, direction way, const array *a, placement block) {
    transfer_blocks(r, way, a, 1, lone_block, &block);
}

delivery start_delivery(rank *r, const array *sink, placement block) {
    if (view_empty(block.inner) || sink->move ||
        !(sink->visit || r->device->backend->adopt(r->device, sink->entries.data)))
        return (delivery){sink, block, 0};
    transfer_block(r, OUTWARD, sink, block);
    return (delivery){0};
}

bool is_worth_sending(const rank *r, const delivery *d, double fraction) {
    const view all = d->block.inner;
    const int64_t count = (int64_t)(fraction * (double)all.cols) - d->sent;
    return view_empty(all) || !d->sink->buffered || fraction >= 1 ||
           view_bytes(view_cols(all, 0, count)) >= view_bytes(r->callers_block);
}

void send_part(rank *r, delivery *d, double fraction) {
    const int64_t count = (int64_t)(fraction * (double)d->block.inner.cols) - d->sent;
    const placement part = {view_cols(d->block.inner, d->sent, count), d->block.row,
                            d->block.col + d->sent};
    if (count > 0 && !rank_failed(r))
        ship(&(shipment){r, OUTWARD, 1, d->sink, lone_block, &part, .stream = STREAM_TRANSFER},
             view_bytes(part.inner));
    d->sent += count;
}

void transfer_list(rank *r, direction way, int64_t count, const view_pair *pairs) {
    transfer(&(shipment){r, way, count, .context = pairs});
}
void upload(rank *r, view inner, view outer) {
    transfer_list(r, INWARD, 1, &(view_pair){inner, outer});
}
void download(rank *r, view outer, view inner) {
    transfer_list(r, OUTWARD, 1, &(view_pair){inner, outer});
}
