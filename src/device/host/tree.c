/* The divide-and-conquer operations. merges.h has the formulas. */
#include "device/chebyshev.h"
#include "device/host/binding.h"
#include "device/host/kernels.h"
#include "device/secular.h"

#include <string.h>

typedef struct {
    int64_t first, size, kept;
    merge_pole *poles; /* these three start at the merge's first position */
    merge_root *roots;
    const merge_slot *slots;
    bool adjoint;
} merge;

static merge merge_at(const operation *op, int64_t index) {
    const merge_level *level = &op->tree.level;
    const int64_t first = merge_start(&op->shape.level, index),
                  size = merge_start(&op->shape.level, index + 1) - first;
    const merge_slot *slots = (const merge_slot *)level->slots.data + first;
    return (merge){first,
                   size,
                   size ? slots->kept : 0,
                   (merge_pole *)level->poles.data + first,
                   (merge_root *)level->roots.data + first,
                   slots,
                   op->adjoint};
}

static double *column_of(view v, int64_t col) {
    return (double *)view_cols(v, col, 1).data;
}

static merge_root find_root(const merge *m, int64_t root, double squares) {
    secular_search search = secular_begin(m->poles, m->kept, root, squares);
    while (!search.done) {
        secular_sums sums = {0, 0, 0, 0};
        for (int64_t i = 0; i < m->kept; i++) {
            const double ratio =
                m->poles[i].weight / ((m->poles[i].value - search.origin) - search.offset);
            *(i <= search.split ? &sums.left : &sums.right) += m->poles[i].weight * ratio;
            *(i <= search.split ? &sums.left_slope : &sums.right_slope) += ratio * ratio;
        }
        secular_step(&search, sums);
    }
    return (merge_root){search.origin, search.offset, 0};
}

/* The weight for which the computed roots are exact (Gu and Eisenstat): it makes U orthogonal. */
static double exact_weight(const merge *m, int64_t pole) {
    const double value = m->poles[pole].value;
    double product = 1;
    for (int64_t j = 0; j < m->kept; j++)
        product *=
            pole_minus_root(value, &m->roots[j]) / (j == pole ? 1 : value - m->poles[j].value);
    return copysign(sqrt(fabs(product)), m->poles[pole].weight);
}

void host_solve_merges(const operation *op, void *scratch) {
    (void)scratch;
    for (int64_t index = 0; index < op->shape.level.merges; index++) {
        const merge m = merge_at(op, index);
        const merge_edge *from = (const merge_edge *)op->tree.from.data + m.first;
        double squares = 0;
        for (int64_t i = 0; i < m.kept; i++)
            squares += m.poles[i].weight * m.poles[i].weight;
        for (int64_t j = 0; j < m.kept; j++)
            m.roots[j] = find_root(&m, j, squares);
        for (int64_t i = 0; i < m.kept; i++)
            m.poles[i].weight = exact_weight(&m, i);
        for (int64_t j = 0; j < m.kept; j++) {
            double norm = 0, top = 0, bottom = 0;
            for (int64_t i = 0; i < m.kept; i++) {
                const double u = m.poles[i].weight / pole_minus_root(m.poles[i].value, &m.roots[j]);
                norm += u * u;
                top += u * from[i].top;
                bottom += u * from[i].bottom;
            }
            const double factor = m.roots[j].scale = 1 / sqrt(norm);
            ((merge_edge *)op->tree.to.data)[m.first + j] =
                (merge_edge){top * factor, bottom * factor};
        }
        for (int64_t j = m.kept; j < m.size; j++) {
            m.roots[j] = (merge_root){0, 0, 0};
            ((merge_edge *)op->tree.to.data)[m.first + j] = (merge_edge){0, 0};
        }
    }
}

static void rotate(const operation *op, view vectors) {
    const merge_rotation *rotations = (const merge_rotation *)op->tree.level.rotations.data;
    const int64_t count = *(const int64_t *)op->tree.level.rotation_count.data;
    for (int64_t col = 0; col < vectors.cols; col++) {
        double *y = column_of(vectors, col);
        for (int64_t r = 0; r < count; r++) {
            const merge_rotation g = rotations[op->adjoint ? r : count - 1 - r];
            const double deflated = y[g.deflated], kept = y[g.kept],
                         sine = op->adjoint ? -g.sine : g.sine;
            y[g.deflated] = g.cosine * deflated + sine * kept;
            y[g.kept] = g.cosine * kept - sine * deflated;
        }
    }
}

void host_merge_columns(const operation *op, void *scratch) {
    (void)scratch;
    for (int64_t col = 0; col < op->tree.to.cols; col++) {
        const int64_t j =
            view_empty(op->tree.from) ? col : ((const int32_t *)op->tree.from.data)[col];
        double *y = column_of(op->tree.to, col);
        for (int64_t index = 0; index < op->shape.level.merges; index++) {
            const merge m = merge_at(op, index);
            for (int64_t i = 0; i < m.size; i++)
                y[m.slots[i].target] = i < m.kept && j < m.kept
                                           ? m.poles[i].weight * m.roots[j].scale /
                                                 pole_minus_root(m.poles[i].value, &m.roots[j])
                                           : i == j;
        }
    }
    rotate(op, op->tree.to);
}

/* The scratch holds four squares of this size: the product, the far field, a tile of the matrix and
 * one of x. */
enum { TILE = 128, TILE_ENTRIES = TILE * TILE };

/* Position i's row of the product, and of its factor. */
static int64_t row_written(const merge *m, int64_t i) {
    return m->adjoint ? m->first + i : m->slots[i].target;
}
static int64_t row_read(const merge *m, int64_t i) {
    return m->adjoint ? m->slots[i].target : m->first + i;
}

/* out += C x over the sources from `first` to `end`, where C(i, j) = scale_j / (place_i - source_j)
 * and place_i = bases[i] + shifts[i]. */
static void add_cauchy(const merge *m, const double *bases, const double *shifts, int rows,
                       int64_t first, int64_t end, view x, double *out, double *tile) {
    double *terms = tile + TILE_ENTRIES;
    for (; first < end; first += TILE) {
        const int count = (int)min64(TILE, end - first);
        for (int j = 0; j < count; j++) {
            const merge_root source = merge_point(m->poles, m->roots, first + j, !m->adjoint);
            for (int i = 0; i < rows; i++)
                tile[j * TILE + i] =
                    source.scale / (pole_minus_root(bases[i], &source) + shifts[i]);
        }
        for (int64_t col = 0; col < x.cols; col++) {
            const double *column = column_of(x, col);
            for (int j = 0; j < count; j++)
                terms[col * TILE + j] = column[row_read(m, first + j)];
        }
        FORTRAN(dgemm)
        ("N", "N", INTEGER(rows), INTEGER(x.cols), INTEGER(count), DOUBLE(1), tile, INTEGER(TILE),
         terms, INTEGER(TILE), DOUBLE(1), out, INTEGER(TILE), 1, 1);
    }
}

/* out += the far field, interpolated to the targets at `places` in [0, 1]. */
static void add_interpolated(const double *places, int rows, int cols, const double *far,
                             double *out, double *tile) {
    double sums[TILE] = {0};
    for (int node = 0; node < CHEBYSHEV_NODES; node++) {
        const double place = chebyshev_node(node), weight = chebyshev_weight(node);
        for (int i = 0; i < rows; i++)
            sums[i] += tile[node * TILE + i] = weight / chebyshev_gap(places[i], place);
    }
    for (int node = 0; node < CHEBYSHEV_NODES; node++)
        for (int i = 0; i < rows; i++)
            tile[node * TILE + i] /= sums[i];
    FORTRAN(dgemm)
    ("N", "N", INTEGER(rows), INTEGER(cols), INTEGER(CHEBYSHEV_NODES), DOUBLE(1), tile,
     INTEGER(TILE), far, INTEGER(TILE), DOUBLE(1), out, INTEGER(TILE), 1, 1);
}

/* The rows of targets `begin` to `end`, for at most TILE columns. */
static void descend_chunk(const merge *m, int64_t begin, int64_t end, view y, view x,
                          double *scratch) {
    double *out = scratch, *far = out + TILE_ENTRIES, *tile = far + TILE_ENTRIES, bases[TILE],
           shifts[TILE], factors[TILE];
    const int64_t near_first = m->slots[begin].near_first - m->first,
                  near_end = m->slots[begin].near_end - m->first;
    const double base = m->poles[begin].value,
                 width = highest_target(m->poles, m->roots, end, m->kept, m->adjoint) - base;
    const bool interpolated = near_end - near_first < m->kept;
    if (interpolated) {
        for (int node = 0; node < CHEBYSHEV_NODES; node++) {
            bases[node] = base;
            shifts[node] = width * chebyshev_node(node);
        }
        memset(far, 0, TILE_ENTRIES * sizeof *far);
        add_cauchy(m, bases, shifts, CHEBYSHEV_NODES, 0, near_first, x, far, tile);
        add_cauchy(m, bases, shifts, CHEBYSHEV_NODES, near_end, m->kept, x, far, tile);
    }
    for (int64_t row = begin; row < end; row += TILE) {
        const int rows = (int)min64(TILE, end - row);
        for (int i = 0; i < rows; i++) {
            const merge_root target = merge_point(m->poles, m->roots, row + i, m->adjoint);
            bases[i] = target.origin;
            shifts[i] = target.offset;
            factors[i] = m->adjoint ? -target.scale : target.scale;
        }
        memset(out, 0, (size_t)x.cols * TILE * sizeof *out);
        add_cauchy(m, bases, shifts, rows, near_first, near_end, x, out, tile);
        if (interpolated) {
            for (int i = 0; i < rows; i++)
                shifts[i] = (bases[i] - base + shifts[i]) / width;
            add_interpolated(shifts, rows, (int)x.cols, far, out, tile);
        }
        for (int64_t col = 0; col < x.cols; col++) {
            double *column = column_of(y, col);
            for (int i = 0; i < rows; i++)
                column[row_written(m, row + i)] = factors[i] * out[col * TILE + i];
        }
    }
}

void host_descend(const operation *op, void *scratch) {
    if (op->adjoint)
        rotate(op, op->tree.from);
    for (int64_t index = 0; index < op->shape.level.merges; index++) {
        const merge m = merge_at(op, index);
        const int64_t chunk = op->shape.level.chunk ? op->shape.level.chunk : m.kept;
        for (int64_t col = 0; col < op->tree.to.cols; col += TILE) {
            const int64_t cols = min64(TILE, op->tree.to.cols - col);
            for (int64_t begin = 0; begin < m.kept; begin += chunk)
                descend_chunk(&m, begin, min64(begin + chunk, m.kept),
                              view_cols(op->tree.to, col, cols),
                              view_cols(op->tree.from, col, cols), scratch);
        }
        for (int64_t col = 0; col < op->tree.to.cols; col++)
            for (int64_t i = m.kept; i < m.size; i++)
                column_of(op->tree.to, col)[row_written(&m, i)] =
                    column_of(op->tree.from, col)[row_read(&m, i)];
    }
    if (!op->adjoint)
        rotate(op, op->tree.to);
}
