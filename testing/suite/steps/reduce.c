/* The two reductions, and their reflectors. */
#include "steps/steps.h"

typedef struct {
    view a;
    view bands;       /* by diagonals; the ranks' copies side by side */
    view tridiagonal; /* by diagonals */
    view q;           /* the identity, if the reflectors are to be applied */
    bool adjoint;
} reduction;

static view empty_bands(step_case c, int64_t copies) {
    return zeros(c.type, 2 * c.rig.prefs.band, copies * (c.n + 2 * c.rig.prefs.band));
}

static view from_diagonals(view diagonals, int64_t n) {
    const view a = zeros(wide(diagonals.type), n, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t d = 0; d < min64(diagonals.rows, n - j); d++)
            put(a, j + d, j, get(diagonals, d, j));
    make_hermitian(a);
    return a;
}

static void expect_same_spectrum(step_case c, view reduced, view a) {
    const view wanted = eigenvalues(a);
    if (expect(norm_max(reduced) < 1e30, "the reduced matrix holds NaN or Inf"))
        expect_values(c.accuracy, eigenvalues(reduced), wanted, norm_max(wanted));
}

static void expect_reduced_by(step_case c, view q, view reduced, view a) {
    q = converted(wide(c.type), q);
    expect_orthonormal(c.accuracy, q);
    expect_similar(c.accuracy, a, q, reduced);
}

static void slab_of_band(rank *r, const workspace *w, int64_t first, view padded, void *data) {
    (void)first, (void)data;
    zero(r->device, view_below(padded, w->matrix.shape.n));
    apply_band_reflectors(r, w, padded, &(delivery){0});
}

static void run_band(rank *r, const workspace *w, void *data) {
    const reduction *s = data;
    place_triangle(r, w, &w->matrix, s->a);
    reduce_to_band(r, w);
    download(r, view_cols(s->bands, r->index * w->band.cols, w->band.cols), w->band);
    through_slabs(r, w, s->q, slab_of_band, NULL);
}

static void check_band(step_case c) {
    const view a = random_hermitian(c.type, c.n);
    reduction s = {converted(c.type, a), .bands = empty_bands(c, c.rig.devices)};
    if (!run_step(c, 0, run_band, &s))
        return;
    const int64_t cols = s.bands.cols / c.rig.devices;
    const view band = view_cols(s.bands, 0, cols);
    for (int64_t i = 1; i < c.rig.devices; i++)
        expect(same_bits(view_cols(s.bands, i * cols, cols), band), "the ranks' bands differ");
    EXPECT(norm_max(view_below(band, c.rig.prefs.band + 1)) == 0);
    EXPECT(norm_max(view_cols(band, c.n, cols - c.n)) == 0);
    expect_same_spectrum(c, from_diagonals(band, c.n), a);
}

/* An update is still pending during the next block column only if each rank has several. */
static void with_backlog(void (*check)(step_case c)) {
    for (int64_t nth = 0; nth < (gpu_cases ? 2 : 8); nth++) {
        rig r = small_rig(2 + nth % 3);
        r.prefs.band = gpu_cases ? GPU_BAND : 2;
        r.prefs.block = (gpu_cases ? 2 + nth : 8) * r.prefs.band;
        check_step_case(check, r, type_at(nth + 1), (gpu_cases ? 7 : 11) * r.prefs.block - nth);
    }
}

void dense_to_band(void) {
    for_step_cases(check_band);
    with_backlog(check_band);
}

static void check_band_reflectors(step_case c) {
    const view a = random_hermitian(c.type, c.n);
    reduction s = {converted(c.type, a), empty_bands(c, c.rig.devices), .q = identity(c.type, c.n)};
    if (run_step(c, 0, run_band, &s))
        expect_reduced_by(c, s.q, from_diagonals(s.bands, c.n), a);
}

void band_reflectors(void) {
    for_step_cases(check_band_reflectors);
    with_backlog(check_band_reflectors);
}

/* Of 2 by 2, 2 by 4, 3 by 3, 2 by 6 and 4 by 4 ranks, from fewer block rows than ranks to more. */
void band_on_grids(void) {
    static const int devices[] = {4, 8, 9, 12, 16}, rows[] = {2, 2, 3, 2, 4};
    for (int64_t nth = 0; nth < (gpu_cases ? 12 : 30); nth++) {
        const int64_t kind = nth % (gpu_cases ? 3 : 5);
        rig r = on_grid(small_rig(devices[kind]));
        r.prefs.block = (gpu_cases ? 2 + nth / 4 % 2 * 2 : 1 + nth % 3) * r.prefs.band;
        check_step_case(nth % 7 == 6 ? check_band : check_band_reflectors, r, type_at(nth),
                        random_between(2, (gpu_cases ? 7 : 2 + nth) * r.prefs.block));
        expect_equal("rows", plan_grid_rows(&context_for(r)->other_plan.plan), rows[kind]);
    }
}

static void slab_of_sweeps(rank *r, const workspace *w, int64_t first, view padded, void *data) {
    (void)first;
    apply_sweeps(r, &w->sweeps, *(const bool *)data, padded);
}

static void run_chase(rank *r, const workspace *w, void *data) {
    reduction *s = data;
    upload(r, w->band, s->bands);
    chase_bulges(r, &w->sweeps, w->host_entries);
    if (r->index == 0)
        assign(s->tridiagonal, w->host_entries);
    through_slabs(r, w, s->q, slab_of_sweeps, &s->adjoint);
}

static reduction random_band(step_case c) {
    const view band = empty_bands(c, 1), entries = random_matrix(c.type, c.rig.prefs.band + 1, c.n);
    for (int64_t j = 0; j < c.n; j++)
        for (int64_t d = 0; d < min64(entries.rows, c.n - j); d++)
            put(band, d, j, d ? get(entries, d, j) : creal(get(entries, d, j)));
    return (reduction){from_diagonals(band, c.n), band, .tridiagonal = nans(c.type, 2, c.n)};
}

/* As the tree reads it: imaginary parts are dropped. */
static view real_tridiagonal(step_case c, const reduction *s) {
    return converted(wide(c.type), from_diagonals(converted(ELEMENT_D, s->tridiagonal), c.n));
}

static void check_chase(step_case c) {
    reduction s = random_band(c);
    if (run_step(c, 0, run_chase, &s))
        expect_same_spectrum(c, real_tridiagonal(c, &s), s.a);
}

void band_to_tridiagonal(void) {
    for_step_cases(check_chase);
}

static void check_legs(step_case c) {
    reduction whole = random_band(c), piped = whole;
    piped.tridiagonal = nans(c.type, 2, c.n);
    whole.q = identity(c.type, c.n);
    piped.q = identity(c.type, c.n);
    c.rig.prefs.turns = random_between(1, 3);
    c.rig.prefs.leg = 0;
    if (!run_step(c, 0, run_chase, &whole))
        return;
    c.rig.prefs.leg = random_between(1, 20);
    if (!run_step(c, 0, run_chase, &piped))
        return;
    EXPECT(context_for(c.rig)->other_plan.plan.leg > 0);
    expect(same_bits(piped.tridiagonal, whole.tridiagonal) && same_bits(piped.q, whole.q),
           "legs of %ld fronts gave other bits", c.rig.prefs.leg);
}

void legs_change_no_bit(void) {
    for (int64_t nth = 0; nth < (gpu_cases ? 8 : 24); nth++) {
        rig r = small_rig(gpu_cases ? 4 : 3 + nth % 2 * 5);
        r.prefs.slab = 0;
        check_step_case(check_legs, r, type_at(nth / 2),
                        random_between(2, gpu_cases ? 400 * (nth + 1) : 100));
    }
}

static void check_sweeps(step_case c) {
    reduction s = random_band(c);
    s.q = identity(c.type, c.n);
    s.adjoint = random_between(0, 1);
    c.rig.prefs.turns = random_between(1, 4);
    if (run_step(c, 0, run_chase, &s))
        expect_reduced_by(c, s.adjoint ? adjoint(s.q) : s.q, real_tridiagonal(c, &s), s.a);
}

/* Runs grow longer than 4 steps only from 160 bands on. */
void sweep_reflectors(void) {
    for_step_cases(check_sweeps);
    const rig long_runs = {3, {.method = BIGEIG_METHOD_TWO_STAGE, 2, 32, 32, 150}, 0};
    if (!gpu_cases)
        check_step_case(check_sweeps, long_runs, ELEMENT_Z, 401);
}
