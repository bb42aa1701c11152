/* The two ways to factor a panel: which is taken, and that each is backward stable. */
#include "../../../cuda/state.h"
#include "support/eigen.h"

#include <math.h>

typedef struct {
    view r, v, t; /* wide */
    bool from_gram;
} factors;

static factors factor_on_card(element type, view panel) {
    bigeig_context *ctx = context_for(small_rig(1));
    device *d = ctx->team.devices;
    const int64_t rows = panel.rows, bytes = panel_work_bytes(rows, GPU_BAND);
    const view back = nans(type, rows, INT64_C(3) * GPU_BAND);
    int from_gram = 0;
    assign(column_share(back, 3, 0), panel);
    expect_success(ctx, begin_call(ctx));
    char *memory = cuda_backend.allocate(d, MEMORY_DEVICE, bytes + view_bytes(back));
    const view work = view_of_records(memory, 1, bytes),
               all = view_of(memory + bytes, type, rows, back.cols, rows);
    copy(d, all, back);
    submit(d, &(operation){OP_FACTOR_PANEL,
                           .panel = {column_share(all, 3, 0), column_share(all, 3, 1),
                                     view_rows(column_share(all, 3, 2), 0, GPU_BAND), work}});
    copy(d, back, all);
    copy(d, view_of_records(&from_gram, 1, sizeof from_gram),
         view_cols(work, lay_out_panel_work(GPU_BAND, 0).factored * element_bytes(wide(type)),
                   sizeof from_gram));
    cuda_backend.drain(d);
    cuda_backend.release(d, MEMORY_DEVICE, memory);
    expect_success(ctx, end_call(ctx));
    return (factors){adjoint(lower_part(adjoint(
                         converted(wide(type), view_rows(column_share(back, 3, 0), 0, GPU_BAND))))),
                     converted(wide(type), column_share(back, 3, 1)),
                     converted(wide(type), view_rows(column_share(back, 3, 2), 0, GPU_BAND)),
                     from_gram};
}

/* Q is unitary, which it is if T^H V^H V T = T + T^H. And Q R is the panel, whose entries have
 * about the given size. Returns whether it was factored from its inner products. */
static bool check_panel(element type, view given, double size) {
    const view panel = rounded_to(type, given), first = zeros(panel.type, panel.rows, GPU_BAND);
    const factors f = factor_on_card(type, panel);
    const accuracy bound = {type, GPU_BAND, true};
    const view vt = times('N', f.v, f.t);
    expect_small(bound, "orthogonality",
                 difference(difference(times('C', vt, vt), f.t), adjoint(f.t)), 1);
    assign(view_rows(first, 0, GPU_BAND), identity(first.type, GPU_BAND));
    const view q = difference(first, times('N', vt, adjoint(view_rows(f.v, 0, GPU_BAND))));
    expect_small(bound, "Q R - A", difference(times('N', q, f.r), panel),
                 size * sqrt((double)panel.rows));
    return f.from_gram;
}

/* Each column of a random panel gets a multiple of the first, or of all earlier ones. */
static view mixed_panel(element type, int64_t rows, double multiple, bool of_all) {
    const view mixer = identity(wide(type), GPU_BAND);
    for (int64_t col = 1; col < GPU_BAND; col++)
        for (int64_t row = 0; row < (of_all ? col : 1); row++)
            put(mixer, row, col, multiple);
    return times('N', random_matrix(type, rows, GPU_BAND), mixer);
}

static void check_both_ways(const int64_t *heights) {
    for (; *heights > 0; heights++)
        for (element type = ELEMENT_S; type <= ELEMENT_Z; type++) {
            name_case("%c, %ld rows", letter_of(type), *heights);
            EXPECT(check_panel(type, mixed_panel(type, *heights, 0, false), 1));
            EXPECT(!check_panel(type, mixed_panel(type, *heights, 30, false), 30));
        }
}

static void small_panels(void) {
    check_both_ways(LIST(323));
}

/* Tall enough for two exchanges in each column, and then for rows that fit nowhere on the chip. */
static void tall_panels(void) {
    check_both_ways(LIST(13001, 160001));
}

/* No pivot is small in these. But with the first column in all others, its errors add up; and with
 * -1/8 of all earlier columns, the condition number is thousands. */
static void conditions(void) {
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++)
        for (int step = 0; step < 16; step++) {
            const double multiple = step * step / 64.0;
            name_case("%c, step %d", letter_of(type), step);
            const bool ways[] = {
                check_panel(type, mixed_panel(type, 700, multiple, false), 1 + multiple),
                check_panel(type, mixed_panel(type, 700, -step / 120.0, true), 1)};
            if (step < 3 || step > 5)
                EXPECT(ways[0] == (step < 3) && ways[1] == (step < 3));
        }
}

/* From the smallest entries that a solve keeps to the largest. In single precision, the inner
 * products underflow at one end and overflow at the other. */
static void sizes(void) {
    for (element type = ELEMENT_S; type <= ELEMENT_Z; type++)
        for (int exponent = -90; exponent <= 80; exponent += 10) {
            const double size =
                ldexp(1, is_single(type) ? exponent : exponent * (exponent < 0 ? 5 : 6));
            const view panel = random_matrix(type, 300, GPU_BAND);
            name_case("%c, entries of %g", letter_of(type), size);
            for (int64_t i = 0; i < view_bytes(panel) / 8; i++)
                ((double *)panel.data)[i] *= size;
            const bool from_gram = check_panel(type, panel, size);
            EXPECT(from_gram == (!is_single(type) || (exponent > -50 && exponent < 70)));
        }
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(small_panels), TEST(tall_panels), TEST(conditions),
                                 TEST(sizes)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
