/* The operations of sampled vectors. samples.h has their terms. */
#include "device/host/scalar.h"

#include <string.h>

static void add_colour(const operation *op, int64_t colour, scalar *column) {
    const sample_shape *s = &op->shape.samples;
    const sample_pole *poles = (const sample_pole *)op->samples.poles.data;
    const real factor = (real)(1 / colour_length(s));
    for (int64_t t = colour; t < coefficient_count(s); t += s->colours) {
        const int64_t k = poles[t].coefficient / s->order;
        const scalar *vector =
            entry(op->samples.from, k * s->order, poles[t].coefficient % s->order);
        for (int64_t i = 0; i < s->order; i++)
            column[interior_top(s, k) + i] += factor * vector[i];
    }
}

void TYPED(host_write_samples)(const operation *op, void *scratch) {
    (void)scratch;
    const sample_shape *s = &op->shape.samples;
    for (int64_t j = 0; j < op->samples.to.cols; j++) {
        const int64_t sample = op->first + j;
        scalar *column = entry(op->samples.to, 0, j);
        memset(column, 0, (size_t)s->n * sizeof *column);
        if (sample < first_check(s))
            column[sampled_row(s, sample)] = 1;
        else if (sample >= first_sum(s))
            add_colour(op, sample - first_sum(s), column);
        else
            for (int64_t i = 0; i < s->n; i++)
                column[i] = (real)check_entry(s, i, sample - first_check(s));
    }
}

typedef COMPLEX_OR_REAL(double complex, double) wide_scalar;

/* Rows are taken in batches, so that each column is read in order. */
void TYPED(host_find_coefficients)(const operation *op, void *scratch) {
    enum { BATCH = 1024 };
    const sample_shape *s = &op->shape.samples;
    const sample_pole *poles = (const sample_pole *)op->samples.poles.data;
    const view to = op->samples.to;
    wide_scalar *rest = scratch;
    for (int64_t top = 0; top < to.rows; top += BATCH)
        for (int64_t colour = 0; colour < s->colours; colour++) {
            const int64_t rows = min64(BATCH, to.rows - top);
            const sample_value *values = (const sample_value *)op->samples.values.data + top;
            for (int64_t j = 0; j < rows; j++)
                rest[j] = colour_length(s) * *entry(op->samples.from, top + j, colour);
            for (int64_t t = colour; t < coefficient_count(s); t += s->colours) {
                scalar *column = entry(to, top, poles[t].coefficient);
                for (int64_t j = 0; j < rows; j++) {
                    const double gap = values[j].value - poles[t].value;
                    const bool distant = t < values[j].near || t >= values[j].near + s->colours;
                    rest[j] -= column[j] =
                        distant && can_divide(creal(column[j]), cimag(column[j]), gap)
                            ? (scalar)(column[j] / gap)
                            : 0;
                }
            }
            for (int64_t j = 0; j < rows; j++) {
                const int64_t t = colour + round_up(max64(values[j].near - colour, 0), s->colours);
                *entry(to, top + j, poles[t].coefficient) = (scalar)rest[j];
            }
        }
}

void TYPED(host_swap_columns)(const operation *op, void *scratch) {
    (void)scratch;
    const view to = op->move.to;
    for (int64_t j = 0; j < op->move.from.cols; j++) {
        scalar *one = entry(to, 0, j),
               *other = entry(to, 0, ((const int32_t *)op->move.from.data)[j]);
        for (int64_t i = 0; i < to.rows && one != other; i++) {
            const scalar x = one[i];
            one[i] = other[i];
            other[i] = x;
        }
    }
}
