#include "processes/requests.h"

#include "device/entries.h"
#include "processes/agreement.h"
#include "processes/server.h"
#include "processes/sharing.h"
#include "team/staging.h"

enum { AT_ONCE = 32 };

/* Requests that are under way together. Each process is asked at most once. */
typedef struct {
    rank *rank;
    int thread, count, message_count;
    remote_request asked[AT_ONCE];
    int64_t failed[AT_ONCE];
    message messages[3 * AT_ONCE];
} batch;

static void begin_batch(batch *b, rank *r, int copier) {
    b->rank = r;
    b->thread = r->device->index * THREADS_PER_SEAT + copier;
    b->count = b->message_count = 0;
}

static void add_message(batch *b, bool outgoing, int process, int tag, void *data, int64_t bytes) {
    b->messages[b->message_count++] = (message){outgoing, process, tag, data, (int)bytes, {0}};
}

static void send_batch(batch *b) {
    if (b->count)
        dispatch_and_wait(&cluster_of(b->rank)->dispatcher, b->messages, b->message_count, NULL,
                          NULL);
    for (int i = 0; i < b->count; i++)
        if (b->failed[i])
            fail_with_others(b->rank->device->failure);
    b->count = b->message_count = 0;
}

static void ask(batch *b, int process, remote_request q, view data) {
    const bool writing = q.kind == REQUEST_WRITE;
    if (b->count == AT_ONCE)
        send_batch(b);
    q.thread = b->thread;
    q.shared = !view_empty(data) && shares_with(cluster_of(b->rank), process);
    q.at = q.shared ? data.data - cluster_of(b->rank)->parts : 0;
    b->asked[b->count] = q;
    add_message(b, true, process, TAG_REQUEST, &b->asked[b->count], sizeof q);
    if (!view_empty(data) && !q.shared)
        add_message(b, writing, process, tag_of(b->thread, writing), data.data, view_bytes(data));
    add_message(b, false, process, tag_of(b->thread, false), &b->failed[b->count++],
                sizeof(int64_t));
}

static void ask_for_entries(batch *b, int process, const dealt_matrix *m, direction way,
                            placement packed) {
    ask(b, process,
        (remote_request){way == INWARD ? REQUEST_READ : REQUEST_WRITE,
                         .matrix = (int)(m - cluster_of(b->rank)->matrices), .row = packed.row,
                         packed.col, packed.inner.rows, packed.inner.cols},
        packed.inner);
}

static char *buffer_of(const rank *r, int copier) {
    return cluster_of(r)->parts +
           (r->device->index * MAX_COPIERS + copier) * piece_bytes(r->team->kind);
}

/* The processes' parts of a piece lie side by side in the copier's own buffer. Each is put there or
 * taken from there on one pass, and travels on the other. */
static void visit_parts(batch *b, const dealt_matrix *m, direction way, bool travel,
                        placement piece, char *buffer) {
    const cluster *c = cluster_of(b->rank);
    const view whole = piece.inner;
    const int down = holders(m->rows, piece.row, whole.rows),
              across = holders(m->cols, piece.col, whole.cols);
    for (int i = 0; i < down * across; i++) {
        const int p = holder(m->rows, piece.row, i % down),
                  q = holder(m->cols, piece.col, i / down),
                  owner = m->owners[p + q * m->rows.processes];
        const int64_t row = held_before(m->rows, p, piece.row),
                      col = held_before(m->cols, q, piece.col),
                      rows = held_before(m->rows, p, piece.row + whole.rows) - row,
                      cols = held_before(m->cols, q, piece.col + whole.cols) - col;
        const view packed = view_of(buffer, whole.type, rows, cols, rows),
                   own = view_part(m->mine, row, col, rows, cols);
        const bool here = owner == c->net->index, at_hand = here && m->card < 0;
        buffer += view_bytes(packed);
        if (!travel)
            interleave(m->rows, m->cols, p, q, piece.row, piece.col, whole, at_hand ? own : packed,
                       way == INWARD);
        else if (!here)
            ask_for_entries(b, owner, m, way, (placement){packed, row, col});
        else if (!at_hand)
            copy_local(m->card, way == INWARD ? packed : own, way == INWARD ? own : packed,
                       b->rank->device->failure);
    }
    send_batch(b);
}

static void move_piece(const array *a, rank *r, int copier, direction way, int64_t row, int64_t col,
                       view whole) {
    char *buffer = buffer_of(r, copier);
    batch b;
    begin_batch(&b, r, copier);
    visit_parts(&b, a->context, way, way == INWARD, (placement){whole, row, col}, buffer);
    visit_parts(&b, a->context, way, way == OUTWARD, (placement){whole, row, col}, buffer);
}

array array_on_grid(dealt_matrix *m, element type, int64_t rows, int64_t cols) {
    return (array){view_of(NULL, type, rows, cols, rows), move_piece, .context = m, .remote = true};
}

typedef struct {
    batch batch;
    const dealt_matrix *matrix;
    direction way;
    char *buffer;
} tile_move;

/* A process may hold several tiles of a piece, so each is a batch of its own. */
static void move_tile(void *context, tile held, placement part) {
    tile_move *m = context;
    const rank *r = m->batch.rank;
    const cluster *c = cluster_of(r);
    const int process = c->addresses[held.worker].process;
    const bool inward = m->way == INWARD;
    const view own = part.inner,
               packed = view_of(m->buffer, own.type, own.rows, own.cols, own.rows);
    if (process == c->net->index) {
        copy_local(card_of(c, held.worker), inward ? own : held.entries,
                   inward ? held.entries : own, r->device->failure);
        return;
    }
    if (!inward)
        copy_on_host(packed, own);
    ask_for_entries(&m->batch, process, m->matrix, m->way, (placement){packed, part.row, part.col});
    send_batch(&m->batch);
    if (inward)
        copy_on_host(own, packed);
}

static void move_tiles(const array *a, rank *r, int copier, direction way, int64_t row, int64_t col,
                       view whole) {
    tile_move m = {.matrix = a->context, way, buffer_of(r, copier)};
    begin_batch(&m.batch, r, copier);
    visit_tiles(m.matrix->tiles, (placement){whole, row, col}, move_tile, &m);
}

array array_on_workers(dealt_matrix *m, tiling tiles, view shape) {
    m->tiles = tiles;
    return (array){shape, move_tiles, .context = m, .remote = true};
}

void wake_caller(const rank *r) {
    if (cluster_of(r))
        sem_post(&cluster_of(r)->dispatcher.wakeup);
}

/* Only a new stage or percent is worth a message to each. */
void announce_progress(rank *r, double done) {
    cluster *c = cluster_of(r);
    const bool news =
        r->device->stage != c->announced_stage || (int)(100 * done) != c->announced_percent;
    c->announced_stage = r->device->stage;
    c->announced_percent = (int)(100 * done);
    batch b;
    begin_batch(&b, r, 0);
    for (int process = 0; news && process < c->net->size; process++)
        if (process != c->net->index && c->introductions[process].listens)
            ask(&b, process, (remote_request){REQUEST_REPORT, .stage = r->device->stage, done},
                (view){0});
    send_batch(&b);
    if (r->team->callback) /* this process's own is next */
        wake_caller(r);
}
