/* B = Q2 T Q2^H, with T real and tridiagonal: LAPACK's sytrd_sb2st.
 *
 * Sweep s clears column s under its subdiagonal with one reflector. That makes a bulge one band
 * further down, whose first column the next step clears, and so on to the end. sweeps.h says where
 * the reflectors live, and in which order they are applied.
 *
 * The sweeps are cut into turns, and each turn into a part for every rank:
 *
 *     sweeps   |  rank 0 | rank 1 |  rank 0  |  rank 1  |   rank 0   |     rank 1     |
 *              |      turn 0      |       turn 1        |           turn 2            |
 *
 * A rank has room for the reflectors of one part. With one turn they are kept. With more, it saves
 * the band at the start of each of its parts, and chases a part again whenever it is needed.
 *
 * The parts form a pipeline. In each beat a part makes the steps of one leg, and passes the columns
 * that it has finished to the next, which makes the same leg a beat later:
 *
 *     beat       0   1   2   3   4   5   6   7
 *     part 0     0   1   2   3
 *     part 1             1   2   3   4
 *     part 2                     2   3   4   5
 */
#include "eig/chase.h"

#include "team/collectives.h"
#include "team/staging.h"

/* Makes room for one part's tiles, wave by wave. */
static view place_tiles(rank *r, const sweep_space *s, int part) {
    int64_t *origins = (int64_t *)s->host_origins.data, tiles = 0;
    for (int64_t i = 0; i < s->host_origins.cols; i++) {
        const step_range held = steps_in(s, lowest_wave(&s->shape) + i, part, part + 1);
        origins[i] = tiles - held.first;
        tiles += held.count;
    }
    upload(r, s->origins, s->host_origins);
    return view_cols(s->tiles, 0, bands_in(&s->shape, s->band) * tiles);
}

/* The steps of a part on so many fronts from `front` on. `tiles` may be empty. */
static void chase_part(rank *r, const sweep_space *s, const chase_space *in, view tiles, int part,
                       int64_t front, int64_t fronts) {
    const int64_t first = first_sweep(&s->shape, s->parts, part),
                  end = first_sweep(&s->shape, s->parts, part + 1);
    if (first < min64(end, front + fronts))
        submit(r->device,
               &(operation){OP_CHASE,
                            .chase = {in->band, tiles, view_empty(tiles) ? tiles : s->origins,
                                      in->work, in->parking},
                            .shape.sweeps = s->shape, .first = first, .end = end, .skipped = front,
                            .fronts = fronts});
}

/* The columns that a part still has to clear, as they are when it begins. */
static view saved_band(const rank *r, const sweep_space *s, int part) {
    int64_t before = 0;
    for (int earlier = part - r->count; earlier > 0; earlier -= r->count)
        before += saved_columns(&s->shape, s->parts, earlier);
    return part ? view_cols(s->saved, before, saved_columns(&s->shape, s->parts, part)) : s->band;
}

void recover_tiles(rank *r, const sweep_space *s, int part) {
    if (s->parts == r->count)
        return;
    const view saved = saved_band(r, s, part), band = s->again.band;
    copy(r->device, view_cols(band, band.cols - saved.cols, saved.cols), saved);
    chase_part(r, s, &s->again, place_tiles(r, s, part), part, 0, s->shape.n);
}

/* When a beat begins, the part has passed on the columns from its end to before this one. */
static int64_t passed_before(const sweep_space *s, int part, int64_t beat) {
    const int64_t end = first_sweep(&s->shape, s->parts, part + 1), front = (beat - part) * s->leg,
                  reach = front > 0 ? end + (front - end + 1) * s->shape.band : 0;
    return reach < s->shape.n ? max64(reach, end) : band_columns(&s->shape);
}

static bool has_ended(const sweep_space *s, int part, int64_t beat) {
    return passed_before(s, part, beat) == band_columns(&s->shape);
}

/* `whole` ends with the band's last column. Returns those that the part passes on in this beat. */
static view passed_in(const sweep_space *s, view whole, int part, int64_t beat) {
    if (part + 1 >= s->parts)
        return (view){0};
    const int64_t first = passed_before(s, part, beat);
    return view_cols(whole, whole.cols - band_columns(&s->shape) + first,
                     passed_before(s, part, beat + 1) - first);
}

/* Each rank has made its own parts' columns tridiagonal. */
static void join_parts(rank *r, const sweep_space *s, view entries) {
    int64_t first = 0;
    for (int part = r->index; part < s->parts; part += r->count) {
        zero(r->device, view_cols(entries, first, first_sweep(&s->shape, s->parts, part) - first));
        first = part + 1 < s->parts ? first_sweep(&s->shape, s->parts, part + 1) : entries.cols;
    }
    zero(r->device, view_cols(entries, first, entries.cols - first));
    sum_all(r, entries, s->first_pass.work);
}

void chase_bulges(rank *r, const sweep_space *s, view host_entries) {
    const view band = s->first_pass.band, tiles = s->parts == r->count && !view_empty(s->origins)
                                                      ? place_tiles(r, s, r->index)
                                                      : (view){0};
    if (r->index == 0)
        copy(r->device, band, s->band);
    int own = r->index, before = (r->index + r->count - 1) % r->count;
    for (int64_t beat = 0; !has_ended(s, s->parts - 1, beat) && !rank_failed(r); beat++) {
        own += own < s->parts && has_ended(s, own, beat) ? r->count : 0;
        before += before < s->parts && has_ended(s, before, beat) ? r->count : 0;
        if (own < s->parts)
            chase_part(r, s, &s->first_pass, tiles, own, (beat - own) * s->leg, s->leg);
        const view received = passed_in(s, band, before, beat);
        pass_on(r, STREAM_COMPUTE,
                (handoff){(own + 1) % r->count, before % r->count, passed_in(s, band, own, beat),
                          received},
                (view){0});
        if (!view_empty(received) && !view_empty(s->saved))
            copy(r->device, passed_in(s, saved_band(r, s, before + 1), before, beat), received);
    }
    if (s->parts > 1 && r->count > 1)
        join_parts(r, s, view_part(band, 0, 0, 2, s->shape.n));
    const int64_t bands = bands_in(&s->shape, band);
    for (int64_t i = 0; i < bands && r->index == 0; i++)
        download(r, column_share(host_entries, bands, i),
                 view_part(column_share(band, bands, i), 0, 0, 2, s->shape.n));
}
