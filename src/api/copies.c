#include "api/copies.h"

#include "api/layouts.h"
#include "team/staging.h"

#include <string.h>

/* Between jobs, the buffers for requests are idle. They lie side by side. */
static int64_t room_of(const copies *c) {
    return REQUEST_SLOTS * piece_bytes(c->ctx->team.kind);
}

/* Takes the next part of the buffer. */
static view pack_like(copies *c, view piece) {
    char *at = c->ctx->cluster->slots[0].buffer + c->bytes;
    c->bytes += round_up(view_bytes(piece), 16);
    return view_of(at, piece.type, piece.rows, piece.cols, piece.rows);
}

void finish_copies(copies *c) {
    cluster *all = c->ctx->cluster;
    merge(all->net, MERGE_OR, all->slots[0].buffer, (size_t)c->bytes);
    c->bytes = 0;
    for (const view *to = c->waiting; to < c->waiting + c->count; to++) {
        const view packed = pack_like(c, *to);
        if (to->data)
            copy_with_caller(c->ctx, *to, packed, to->data);
    }
    c->bytes = c->count = 0;
}

void copy_to_all(copies *c, view callers, bool has) {
    for (int64_t i = 0; i < piece_count(callers, room_of(c)); i++) {
        view piece = piece_of(callers, room_of(c), i).inner;
        if (c->count == MOST_COPIES || c->bytes + view_bytes(piece) > room_of(c))
            finish_copies(c);
        const view packed = pack_like(c, piece);
        memset(packed.data, 0, (size_t)round_up(view_bytes(packed), 16));
        if (has) {
            copy_with_caller(c->ctx, packed, piece, piece.data);
            piece.data = NULL;
        }
        c->waiting[c->count++] = piece;
    }
}

void copy_solution_to_all(copies *c, const problem *p, int64_t found, bool has) {
    const int64_t n = p->job.n;
    if (p->job.columns && p->vectors.entries.data)
        copy_to_all(c, view_cols(p->vectors.entries, 0, min64(found, p->job.columns)), has);
    for (int64_t j = 0; writes_b(p) && p->b.entries.data && j < n; j++)
        copy_to_all(c, view_part(p->b.entries, p->upper ? 0 : j, j, p->upper ? j + 1 : n - j, 1),
                    has);
}
