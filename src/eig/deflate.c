/* Deflation in diag(values) + z z^T, as in LAPACK's laed2. A value whose z is negligible is already
 * an eigenvalue. Of two values that nearly coincide, a rotation makes one such. */
#include "eig/deflate.h"

#include <float.h>
#include <math.h>
#include <string.h>

static int64_t run_end(const double *values, const int32_t *order, int64_t start, int64_t count) {
    int64_t end = min64(start + 1, count);
    while (end < count && values[order[end - 1]] <= values[order[end]])
        end++;
    return end;
}

/* A merge sort over the runs that are already ascending: a merge's input has about four. */
void sort_rows(const double *values, int64_t first, int64_t count, int32_t *order, int32_t *spare) {
    for (int64_t i = 0; i < count; i++)
        order[i] = (int32_t)(first + i);
    while (run_end(values, order, 0, count) < count) {
        for (int64_t out = 0; out < count;) {
            const int64_t middle = run_end(values, order, out, count),
                          end = run_end(values, order, middle, count);
            for (int64_t left = out, right = middle; out < end; out++) {
                const bool from_left =
                    right == end || (left < middle && values[order[left]] <= values[order[right]]);
                spare[out] = order[from_left ? left++ : right++];
            }
        }
        memcpy(order, spare, (size_t)count * sizeof *order);
    }
}

/* What may be dropped beside a value and a term of z z^T. LAPACK compares with the merge's largest
 * value, and so loses the small ones of a graded matrix. The floor keeps squares from underflowing.
 */
static double tolerance(double value, double weight) {
    return 2 * DBL_EPSILON * (fabs(value) + 2 * weight * weight + 0x1p-80);
}

/* If rows i and j are close enough, rotates all of i's weight into j. */
static bool rotate_away(const host_tree *tree, double *values, int32_t i, int32_t j) {
    double *z = (double *)tree->z.data;
    const double length = sqrt(z[i] * z[i] + z[j] * z[j]), c = z[j] / length, s = z[i] / length;
    if (fabs((values[j] - values[i]) * c * s) >
        tolerance(values[fabs(values[i]) < fabs(values[j]) ? i : j], length))
        return false;
    const double shift = (values[j] - values[i]) * s * s, low = values[i];
    values[i] += shift;
    values[j] = fmax(values[j] - shift, low);
    z[j] = length;
    merge_edge *edges = (merge_edge *)tree->edges.data;
    const merge_edge a = edges[i], b = edges[j];
    edges[i] = (merge_edge){c * a.top - s * b.top, c * a.bottom - s * b.bottom};
    edges[j] = (merge_edge){s * a.top + c * b.top, s * a.bottom + c * b.bottom};
    int64_t *count = (int64_t *)tree->level.rotation_count.data;
    ((merge_rotation *)tree->level.rotations.data)[(*count)++] = (merge_rotation){c, s, i, j};
    return true;
}

void deflate_merge(const host_tree *tree, double *values, const level_shape *shape, int64_t merge) {
    const int64_t first = merge_start(shape, merge), size = merge_start(shape, merge + 1) - first;
    const int64_t cut = merge_cut(shape, merge);
    double *z = (double *)tree->z.data;
    merge_edge *edges = (merge_edge *)tree->edges.data;
    int32_t *order = (int32_t *)tree->order.data, *deflated = (int32_t *)tree->spare_order.data;

    /* The merged matrix is diag(values) + z z^T. A merge with an empty child changes nothing. */
    const bool two_children = cut > first && cut < first + size;
    const tear u = two_children ? ((const tear *)tree->tears.data)[cut - 1] : (tear){0, 0};
    for (int64_t i = first; i < first + size; i++) {
        z[i] = i < cut ? u.above * edges[i].bottom : u.below * edges[i].top;
        if (two_children)
            *(i < cut ? &edges[i].bottom : &edges[i].top) = 0;
    }
    const double larger = fmax(u.above, fabs(u.below)), smaller = fmin(u.above, fabs(u.below));

    sort_rows(values, first, size, order, deflated);
    int64_t kept = 0, dropped = 0;
    for (int64_t i = 0; i < size; i++) {
        const int32_t row = order[i];
        if (larger * fabs(z[row]) <= tolerance(values[row], smaller)) {
            deflated[dropped++] = row;
            continue;
        }
        if (kept && rotate_away(tree, values, order[kept - 1], row))
            deflated[dropped++] = order[--kept];
        order[kept++] = row;
    }

    merge_pole *poles = (merge_pole *)tree->level.poles.data + first;
    merge_slot *slots = (merge_slot *)tree->level.slots.data + first;
    for (int64_t i = 0; i < size; i++) {
        const int32_t row = i < kept ? order[i] : deflated[i - kept];
        poles[i] = (merge_pole){values[row], z[row]};
        slots[i] = (merge_slot){(int32_t)first, (int32_t)kept, row, (int32_t)first,
                                (int32_t)(first + kept)};
        ((merge_edge *)tree->pole_edges.data)[first + i] = edges[row];
    }
    int32_t *exponents = (int32_t *)tree->exponents.data;
    for (int64_t i = 0; i < size; i++)
        order[i] = exponents[slots[i].target];
    memcpy(exponents + first, order, (size_t)size * sizeof *order);
}

/* Poles and roots interlace, so the poles alone say which sources are far from a chunk. */
void find_near_sources(const merge_level *level, const level_shape *shape, int64_t merge,
                       const tree_shape *tree) {
    const merge_pole *poles = (const merge_pole *)level->poles.data;
    merge_slot *slots = (merge_slot *)level->slots.data;
    const int64_t first = merge_start(shape, merge), kept_end = first + slots[first].kept;
    for (int64_t begin = first; begin + 1 < kept_end; begin += shape->chunk) {
        const int64_t end = min64(begin + shape->chunk, kept_end);
        const double low = poles[begin].value,
                     high = highest_target(poles, (const merge_root *)level->roots.data, end,
                                           kept_end, tree->adjoint),
                     reach = (high - low) * tree->reach;
        int64_t near_first = begin, near_end = end;
        while (near_first > first && low - poles[near_first].value < reach)
            near_first--;
        while (near_end < kept_end && poles[near_end].value - high < reach)
            near_end++;
        for (int64_t i = begin; i < end; i++) {
            slots[i].near_first = (int32_t)near_first;
            slots[i].near_end = (int32_t)near_end;
        }
    }
}
