#include "eig/grid.h"

#include "team/collectives.h"

view local_column(const grid_space *g, int64_t j) {
    const int64_t block = g->part.shape.block, rows = rows_from(g, g->own, j * block);
    return rows ? view_rows(triangle_padded_column(&g->part, j / g->column.count), 0, rows)
                : view_of(NULL, g->part.storage.type, 0, block, 1);
}

/* The part of `room` for one set's rows of block column j, without the zeros around A. */
static view within_matrix(const workspace *w, int set, int64_t j, view room) {
    const triangle_shape *a = &w->matrix.shape;
    const grid_space *g = &w->reduction.grid;
    return view_part(room, 0, 0, rows_from(g, set, j * a->block) - rows_from(g, set, a->n),
                     triangle_width(a, j));
}

/* Between the owner's block column j and one set's rows of it. */
static void copy_blocks(device *d, const workspace *w, int set, int64_t j, view packed, bool back) {
    const view whole = triangle_column(&w->matrix, j);
    const int64_t block = w->matrix.shape.block, sets = w->reduction.grid.column.count;
    for (int64_t top = 0, i = (set + sets - j % sets) % sets; top < packed.rows;
         top += block, i += sets) {
        const view there = view_rows(packed, top, min64(block, packed.rows - top)),
                   home = view_rows(whole, i * block, there.rows);
        copy(d, back ? home : there, back ? there : home);
    }
}

/* The ranks of a column of the grid take one block column each at a time. In each step a rank
 * serves the one that is so many places ahead, and is served by the one as far behind. */
static void move_matrix(rank *r, const workspace *w, bool back) {
    const grid_space *g = &w->reduction.grid;
    const int64_t blocks = triangle_blocks(&w->matrix.shape);
    const int sets = g->column.count;
    for (int64_t first = 0; first < blocks && !rank_failed(r); first += r->count)
        for (int step = 0; step < sets; step++) {
            const int set = (g->own + step) % sets, ahead = member_at(g->column, r->index, set),
                      behind = member_at(g->column, r->index, (g->own + sets - step) % sets);
            const int64_t j = first + r->index, k = first + behind;
            const view local =
                           k < blocks ? within_matrix(w, g->own, k, local_column(g, k)) : (view){0},
                       packed = j >= blocks ? (view){0}
                                : step      ? within_matrix(w, set, j, w->reduction.vw[0])
                                            : local;
            if (!back && j < blocks)
                copy_blocks(r->device, w, set, j, packed, false);
            if (step)
                pass_on(r, STREAM_COMPUTE,
                        back ? (handoff){behind, ahead, local, packed}
                             : (handoff){ahead, behind, packed, local},
                        (view){0});
            if (back && j < blocks)
                copy_blocks(r->device, w, set, j, packed, true);
        }
}

void move_to_grid(rank *r, const workspace *w) {
    if (!has_several_rows(&w->reduction.grid))
        return;
    zero(r->device, w->reduction.grid.part.storage);
    move_matrix(r, w, false);
}

void move_from_grid(rank *r, const workspace *w) {
    if (has_several_rows(&w->reduction.grid))
        move_matrix(r, w, true);
}

static void swap_with_partner(rank *r, stream s, const grid_space *g, view to, view from,
                              view term) {
    if (has_several_rows(g))
        pass_on(r, s,
                g->partner == r->index ? (handoff){0} : (handoff){g->partner, g->partner, from, to},
                term);
}

void mirror(rank *r, stream s, const grid_space *g, view to, view from) {
    if (g->partner == r->index)
        copy_panel(r->device, s, to, from);
    swap_with_partner(r, s, g, to, from, (view){0});
}

void add_mirrored(rank *r, stream s, const grid_space *g, view to, view from, view scratch) {
    swap_with_partner(r, s, g, to, from, scratch);
}
