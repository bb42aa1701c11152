// The operations of sampled vectors. samples.h has their terms.
#include "entries.cuh"

namespace {

template <class T> struct sample_entry {
    matrix<T> to, basis;
    const sample_pole *poles;
    sample_shape s;
    int64_t first;

    DEVICE T of_colour(int64_t row, int64_t colour) const {
        const int64_t k = max64(row - interior_top(&s, 0), 0) / (s.order + s.band),
                      i = row - interior_top(&s, k);
        const auto factor = real_t<T>(1 / colour_length(&s));
        T sum{};
        if (i < 0 || i >= s.order || k >= s.interiors)
            return sum;
        for (int64_t t = colour; t < coefficient_count(&s); t += s.colours)
            if (const int64_t j = poles[t].coefficient - k * s.order; j >= 0 && j < s.order)
                sum += factor * basis(k * s.order + i, j);
        return sum;
    }

    DEVICE void operator()(int64_t row, int64_t col) const {
        const int64_t sample = first + col;
        to(row, col) = sample < first_check(&s) ? convert<T>(double(row == sampled_row(&s, sample)))
                       : sample < first_sum(&s)
                           ? convert<T>(check_entry(&s, row, sample - first_check(&s)))
                           : of_colour(row, sample - first_sum(&s));
    }
};

// Visits one colour of one eigenvector, and so all the coefficients of that colour.
template <class T> struct colour_entry {
    matrix<T> to, products;
    const sample_pole *poles;
    const sample_value *values;
    int colours, count;
    double length;

    DEVICE void operator()(int64_t row, int64_t colour) const {
        constexpr int BATCH = 4; // read together, so that their latencies overlap
        const sample_value own = values[row];
        doubled<T> rest = length * convert<doubled<T>>(products(row, colour));
        T *near = nullptr;
        for (int first = int(colour); first < count; first += BATCH * colours) {
            sample_pole pole[BATCH];
            T entry[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                pole[i] = poles[first + i * colours < count ? first + i * colours : first];
                entry[i] = to(row, pole[i].coefficient);
            }
#pragma unroll
            for (int i = 0, t = first; i < BATCH; i++, t += colours) {
                T *place = &to(row, pole[i].coefficient);
                if (t >= own.near && t < own.near + colours) {
                    near = place;
                } else if (t < count) {
                    const double gap = own.value - pole[i].value;
                    const T distant =
                        can_divide(re(entry[i]), im(entry[i]), gap)
                            ? convert<T>(reciprocal(gap) * convert<doubled<T>>(entry[i]))
                            : T{};
                    *place = distant;
                    rest = rest - convert<doubled<T>>(distant);
                }
            }
        }
        *near = convert<T>(rest);
    }
};

template <class T> struct swap_entry {
    matrix<T> to;
    const int32_t *partners;
    DEVICE void operator()(int64_t row, int64_t col) const {
        if (const int64_t other = partners[col]; other != col) {
            const T x = to(row, col);
            to(row, col) = to(row, other);
            to(row, other) = x;
        }
    }
};

} // namespace

cudaError_t launch_write_samples(const gpu *g, const operation *op) {
    return with_type(op->samples.to.type, [&](auto zero) {
        using T = decltype(zero);
        visit_entries(g, op->samples.to,
                      sample_entry<T>{matrix<T>(op->samples.to), matrix<T>(op->samples.from),
                                      array_of<sample_pole>(op->samples.poles), op->shape.samples,
                                      op->first});
    });
}

cudaError_t launch_find_coefficients(const gpu *g, const operation *op) {
    const sample_shape *s = &op->shape.samples;
    return with_type(op->samples.to.type, [&](auto zero) {
        using T = decltype(zero);
        visit_entries(g, op->samples.from,
                      colour_entry<T>{matrix<T>(op->samples.to), matrix<T>(op->samples.from),
                                      array_of<sample_pole>(op->samples.poles),
                                      array_of<sample_value>(op->samples.values), int(s->colours),
                                      int(coefficient_count(s)), colour_length(s)});
    });
}

cudaError_t launch_swap_columns(const gpu *g, const operation *op) {
    return with_type(op->move.to.type, [&](auto zero) {
        using T = decltype(zero);
        visit_entries(g, view_cols(op->move.to, 0, op->move.from.cols),
                      swap_entry<T>{matrix<T>(op->move.to), array_of<int32_t>(op->move.from)});
    });
}
