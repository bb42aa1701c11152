/* Laying out a resident matrix, and moving its blocks. */
#include "matvec/resident.h"

#include "device/tuning.h"
#include "team/collectives.h"
#include "team/progress.h"
#include "team/staging.h"

static view take_panel(const resident_shape *s, int index, arena *a) {
    const int64_t rows = cut_by_rows(s) ? part_of(s->m, s->ranks, index).count : s->m;
    const int64_t cols = cut_by_rows(s) ? s->n : part_of(s->n, s->ranks, index).count;
    /* Aligning short columns would cost a large fraction of the memory. */
    return (rows < 1024 ? take_packed : take_matrix)(a, BIGEIG_PURPOSE_MATRIX, s->type, rows, cols);
}

vector_buffers take_vector_buffers(const resident_shape *s, int64_t columns, arena *a) {
    const int64_t shorter = min64(s->m, s->n),
                  length = max64(shorter, ceil_div(max64(s->m, s->n), s->ranks));
    view each[3];
    for (int i = 0; i < 3; i++) {
        each[i] = take_matrix(a, BIGEIG_PURPOSE_WORKSPACE, s->type, length, columns);
        each[i].rows = length ? each[i].ld : 0;
    }
    return (vector_buffers){each[0], each[1], each[2],
                            take_packed(a, BIGEIG_PURPOSE_WORKSPACE, s->type,
                                        sum_scratch_entries(shorter, columns, s->ranks), 1)};
}

void lay_out_resident(const resident_shape *s, int index, arena *a, resident_part *part) {
    const bool general = s->shape == 'G';
    /* The vector buffers stay a small part of even a very tall or wide matrix. */
    const int64_t batch = general ? clamp64(min64(s->m, s->n) / 32, 1, 32) : THIN_COLUMNS;
    *part = (resident_part){.memory = a->memory};
    if (general) {
        part->panel = take_panel(s, index, a);
    } else {
        const triangle_shape shape = {s->n, s->block, round_up(s->n, 32), index, s->ranks};
        part->triangle = (triangle){shape, .storage = take_packed(a, BIGEIG_PURPOSE_MATRIX, s->type,
                                                                  triangle_entries(&shape), 1)};
    }
    part->vectors = take_vector_buffers(s, batch, a);
    const arena_mark buffers = a->now;
    if (!general)
        part->work = take_records(a, BIGEIG_PURPOSE_WORKSPACE, 1,
                                  hermitian_work_bytes(&part->triangle.shape, s->type, batch));
    arena_rewind(a, buffers);
    if (s->shape == 'U')
        part->transposed = take_packed(a, BIGEIG_PURPOSE_WORKSPACE, s->type,
                                       min64(min64(s->block, 512), s->n), s->n);
}

void allocate_resident(rank *r, void *matrix) {
    resident *m = matrix;
    resident_part *part = &m->parts[r->device->index];
    arena counted = counting_arena();
    lay_out_resident(&m->shape, r->index, &counted, part);
    arena real = arena_on(device_allocate(r->device, (int64_t)counted.peak.bytes),
                          (int64_t)counted.peak.bytes);
    lay_out_resident(&m->shape, r->index, &real, part);
    zero(r->device, part->memory);
}

void release_resident(rank *r, void *matrix) {
    const view memory = ((resident *)matrix)->parts[r->device->index].memory;
    device_release(r->device, memory.data, memory.rows);
}

static span overlap(span a, span b) {
    const int64_t first = max64(a.first, b.first);
    return (span){first, max64(min64(a.first + a.count, b.first + b.count) - first, 0)};
}

/* Where the block meets the storage. With `transposed`, the storage holds the block's transpose. */
static placement meet(view storage, int64_t top, int64_t left, const block_move *u,
                      bool transposed) {
    const span down = {u->row, u->block->entries.rows}, across = {u->col, u->block->entries.cols};
    const span rows = overlap((span){top, storage.rows}, transposed ? across : down);
    const span cols = overlap((span){left, storage.cols}, transposed ? down : across);
    if (rows.count == 0 || cols.count == 0)
        return (placement){0};
    return (placement){
        view_part(storage, rows.first - top, cols.first - left, rows.count, cols.count),
        (transposed ? cols : rows).first - u->row, (transposed ? rows : cols).first - u->col};
}

typedef struct {
    const block_move *move;
    const triangle *triangle;
} triangle_move;

static view owned_column(const triangle *t, int64_t index) {
    return triangle_column(t, triangle_global_index(&t->shape, index));
}

static placement meet_column(const triangle_move *t, int64_t index, bool transposed) {
    const triangle_shape *shape = &t->triangle->shape;
    const int64_t start = triangle_global_index(shape, index) * shape->block;
    return meet(owned_column(t->triangle, index), start, start, t->move, transposed);
}

static placement column_placement(const void *context, int64_t index) {
    return meet_column(context, index, false);
}

/* `p` holds the conjugate transpose of its part of the block. It goes through `scratch` in tiles.
 */
static void move_transposed(rank *r, direction way, const array *block, placement p, view scratch) {
    const int64_t room = scratch.rows * scratch.cols, width = min64(p.inner.cols, room);
    for (int64_t left = 0; left < p.inner.cols; left += width)
        for (int64_t top = 0; top < p.inner.rows; top += room / width) {
            const view tile = view_part(p.inner, top, left, min64(room / width, p.inner.rows - top),
                                        min64(width, p.inner.cols - left)),
                       turned = view_reshape(scratch, tile.type, tile.cols, tile.rows, tile.cols);
            if (way == OUTWARD)
                transpose(r->device, turned, tile);
            transfer_block(r, way, block, (placement){turned, p.row + left, p.col + top});
            if (way == INWARD)
                transpose(r->device, tile, turned);
        }
}

/* Entries from the wrong side of the diagonal land in a diagonal block, and are mirrored over. */
static void move_triangle(rank *r, const block_move *u, const resident_part *part) {
    const triangle_move context = {u, &part->triangle};
    const int64_t owned = triangle_owned(&part->triangle.shape);
    const bool upper = u->matrix->shape.shape == 'U', reading = u->way == OUTWARD;
    if (reading || !upper)
        transfer_blocks(r, u->way, u->block, owned, column_placement, &context);
    for (int64_t i = 0; i < owned; i++) {
        const placement p = meet_column(&context, i, reading || upper);
        if (view_empty(p.inner))
            continue;
        if (reading || upper)
            move_transposed(r, u->way, u->block, p, upper ? part->transposed : part->vectors.in);
        if (!reading)
            fill_upper(r->device, diagonal_block(owned_column(&part->triangle, i)), UPPER_MIRROR);
    }
}

void move_block(rank *r, void *move) {
    const block_move *u = move;
    const resident_shape *s = &u->matrix->shape;
    const resident_part *part = &u->matrix->parts[r->device->index];
    begin_stage(r, u->way == INWARD ? BIGEIG_STAGE_LOAD : BIGEIG_STAGE_STORE);
    if (s->shape == 'G') {
        const int64_t first = part_of(max64(s->m, s->n), r->count, r->index).first;
        const placement p =
            meet(part->panel, cut_by_rows(s) ? first : 0, cut_by_rows(s) ? 0 : first, u, false);
        transfer_block(r, u->way, u->block, p);
    } else {
        move_triangle(r, u, part);
    }
    end_stages(r);
}

tile resident_tile(const resident *matrix, const rank_map *ranks, const team *here, int64_t row,
                   int64_t col) {
    const resident_shape *s = &matrix->shape;
    const bool general = s->shape == 'G';
    const int64_t j = general ? 0 : col / s->block, start = j * s->block;
    int index = (int)(j % s->ranks);
    span down = {start, s->m - start},
         across = {start, general ? s->n : min64(s->block, s->n - start)};
    if (general) {
        const int64_t longer = max64(s->m, s->n);
        while (part_start(longer, s->ranks, index + 1) <= (cut_by_rows(s) ? row : col))
            index++;
        *(cut_by_rows(s) ? &down : &across) = part_of(longer, s->ranks, index);
    }
    const int64_t top = row - down.first, left = col - across.first, cols = across.count - left;
    if (top < 0)
        return (tile){NOBODY, view_of(NULL, s->type, -top, cols, -top)};
    const int worker = ranks->workers[index], seat = worker - here->first_worker;
    const view all = seat < 0 || seat >= here->size
                         ? view_of(NULL, s->type, down.count, across.count, down.count)
                     : general ? matrix->parts[seat].panel
                               : triangle_column(&matrix->parts[seat].triangle, j);
    return (tile){worker, view_part(all, top, left, down.count - top, cols)};
}
