#include "processes/server.h"

#include "device/entries.h"

void copy_local(int card, view to, view from, failure *f) {
    if (card < 0)
        copy_on_host(to, from);
    else
        copy_with_card(card, to, from, f);
}

static message message_at(const request_slot *s, bool outgoing, void *data, int64_t bytes) {
    return (message){outgoing, s->client,  tag_of(s->asked.thread, !outgoing),
                     data,     (int)bytes, {0}};
}

static void start_at(cluster *c, request_slot *s, int count) {
    s->group = (message_group){.messages = s->messages, .count = count};
    start_group(c->net, &s->group);
}

typedef struct {
    view entries;
    int card;
} local_part;

static local_part asked_part(const cluster *c, const request_slot *s) {
    const remote_request *q = &s->asked;
    const dealt_matrix *m = &c->matrices[q->matrix];
    if (!m->tiles.find)
        return (local_part){view_part(m->mine, q->row, q->col, q->rows, q->cols), m->card};
    const tile held = m->tiles.find(m->tiles.matrix, q->row, q->col);
    return (local_part){view_part(held.entries, 0, 0, q->rows, q->cols), card_of(c, held.worker)};
}

static void answer(cluster *c, request_slot *s) {
    const remote_request *q = &s->asked;
    failure *f = &c->team->failure;
    int count = 0;
    if (q->kind == REQUEST_REPORT) {
        if (!failed(f))
            team_call_back(c->team, q->stage, q->done);
    } else {
        const local_part asked = asked_part(c, s);
        const view part = asked.entries,
                   packed = view_of(q->shared ? c->buffers[s->client].memory + q->at : s->buffer,
                                    part.type, part.rows, part.cols, part.rows);
        const bool reading = q->kind == REQUEST_READ;
        copy_local(asked.card, reading ? packed : part, reading ? part : packed, f);
        if (reading && !q->shared)
            s->messages[count++] = message_at(s, true, s->buffer, view_bytes(packed));
    }
    s->failed = failed(f);
    s->messages[count++] = message_at(s, true, &s->failed, sizeof s->failed);
    start_at(c, s, count);
}

static bool advance(cluster *c, request_slot *s) {
    if (s->state == SLOT_FREE ? (s->client = c->net->sender(c->net, TAG_REQUEST)) < 0
                              : !group_is_done(c->net, &s->group))
        return false;
    if (s->state == SLOT_FREE) {
        s->messages[0] = (message){false, s->client, TAG_REQUEST, &s->asked, sizeof s->asked, {0}};
        start_at(c, s, 1);
        s->state = SLOT_LISTENING;
    } else if (s->state == SLOT_LISTENING && s->asked.kind == REQUEST_WRITE && !s->asked.shared) {
        s->messages[0] = message_at(s, false, s->buffer, view_bytes(asked_part(c, s).entries));
        start_at(c, s, 1);
        s->state = SLOT_RECEIVING;
    } else if (s->state != SLOT_ANSWERING) {
        answer(c, s);
        s->state = SLOT_ANSWERING;
    } else {
        s->state = SLOT_FREE;
    }
    return true;
}

bool serve_requests(cluster *c) {
    bool moved = false, asked_for_more = false;
    for (request_slot *s = c->slots; s < c->slots + REQUEST_SLOTS; s++) {
        if (s->state == SLOT_FREE && asked_for_more)
            continue;
        for (int steps = 0; steps < 3 && advance(c, s); steps++) /* the others wait meanwhile */
            moved = true;
        asked_for_more |= s->state == SLOT_FREE;
    }
    return moved;
}

bool is_serving(const cluster *c) {
    for (const request_slot *s = c->slots; s < c->slots + REQUEST_SLOTS; s++)
        if (s->state != SLOT_FREE)
            return true;
    return false;
}
