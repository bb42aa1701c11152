/* Five things can give way when memory is short, and each costs time:
 *
 *     the block columns narrow                      try_blocks
 *       the samples move to the host, or go         try_routes
 *         the chase takes more turns                try_turns
 *           block columns move to the host          try_slabs
 *           the slabs narrow
 *
 * The grid goes before anything moves to the host.
 *
 * Each loop starts with its fastest choice, and ends where even the widest slabs could not win. So
 * with plenty of memory only the first plan of each route is laid out. */
#include "plan/search.h"

#include "plan/layout.h"
#include "plan/sizing.h"

#include <math.h>

/* Once the saved bands are on the host, more turns take less of the device. */
enum { MOST_EXTRA_TURNS = 27 };

typedef struct {
    preferences prefs;
    const machine *machine;
    int64_t host_share;
    search_result found;
    double seconds; /* of that plan, with its handicap */
} search;

/* Moving block columns to the host moves the saved bands too, which can take much more of it. That
 * matters less on the larger host of several devices. */
double handicap(const plan *p) {
    return (p->narrowed || p->spilled_samples || has_spilled_blocks(p) ? 1.05 : 1) *
           (has_spilled_blocks(p) && p->turns > 1 ? 1 + 0.04 / p->ranks : 1);
}

static double seconds_of(const search *s, plan *p) {
    choose_overlap(p, s->prefs, s->machine);
    return handicap(p) * seconds_on(p, s->machine);
}

static bool could_win(const search *s, plan p) {
    if (!s->prefs.slab)
        p.slab = even_slab(p.job.columns, p.ranks, p.job.n);
    return !s->found.plan.ranks || seconds_of(s, &p) < s->seconds;
}

static void keep_if_faster(search *s, plan p) {
    const double seconds = seconds_of(s, &p);
    if (seconds < s->seconds) {
        s->found.plan = p;
        s->seconds = seconds;
    }
}

/* ---- Block columns on the host ---- */

static int64_t all_blocks(const plan *p) {
    return (p->job.itype ? 2 : 1) * ceil_div(p->job.n, p->block);
}

/* B's block columns leave first, since every panel reads those of A. */
static plan with_spilled_blocks(plan p, int64_t count) {
    p.spilled_factor = p.job.itype ? min64(count, ceil_div(p.job.n, p.block)) : 0;
    p.spilled_matrix = count - p.spilled_factor;
    return p;
}

/* Of a plan that does not fit. False if the rest does not even without the triangles. B's alone are
 * tried first, because the first of A's to leave adds buffers. */
static bool move_blocks(plan *p, const machine *m) {
    int64_t too_few = p->spilled_matrix + p->spilled_factor, enough = ceil_div(p->job.n, p->block);
    plan trial = with_spilled_blocks(*p, enough);
    while (!plan_fits(&trial, m)) {
        if (enough == all_blocks(p))
            return false;
        too_few = max64(too_few, enough);
        trial = with_spilled_blocks(*p, enough = all_blocks(p));
    }
    while (enough - too_few > 1) {
        const int64_t count = (too_few + enough) / 2;
        trial = with_spilled_blocks(*p, count);
        *(plan_fits(&trial, m) ? &enough : &too_few) = count;
    }
    *p = with_spilled_blocks(*p, enough);
    return true;
}

/* The devices of one process pool their shares. */
static bool host_holds(search *s, const plan *p) {
    int64_t most = 0, total = 0;
    for (int i = 0; i < p->ranks && (p->spilled_samples || has_spilled_blocks(p)); i++) {
        const int64_t bytes = bytes_to_spill(p, i);
        most = max64(most, bytes);
        total += bytes;
    }
    const int64_t share = s->machine->nodes ? most : ceil_div(total, s->machine->count);
    s->found.least_share = min64(s->found.least_share, share);
    return share <= s->host_share;
}

/* ---- The loops ---- */

/* If block columns may move, more of them go to make room for wider slabs. */
static void try_slabs(search *s, plan p, bool may_move) {
    static const int64_t widths[] = {0, 1024, 2048, 4096, 8192};
    for (size_t i = 0; i < (may_move && !s->prefs.slab ? sizeof widths / sizeof *widths : 1); i++) {
        const int64_t slab = i ? even_slab(p.job.columns, p.ranks, widths[i]) : p.slab;
        if (i && slab <= p.slab)
            continue;
        p.slab = slab;
        const bool fits = plan_fits(&p, s->machine) || (may_move && move_blocks(&p, s->machine));
        if (!fits || !could_win(s, p) || !host_holds(s, &p))
            return;
        if (!s->prefs.slab && p.method != BIGEIG_METHOD_DIRECT)
            widen_slabs(&p, s->machine);
        keep_if_faster(s, p);
    }
}

static bool turns_are_free(const plan *p, preferences prefs) {
    return !prefs.turns && p->job.columns && p->method == BIGEIG_METHOD_TWO_STAGE;
}

/* The least plan has the turns that take least of a device that holds the saved bands too. */
static plan with_turns(plan least, int turns) {
    const bool extra = turns > least.turns;
    least.turns = (int)min64(turns, MAX_TURNS);
    return with_spilled_blocks(least, extra);
}

static int next_turns(int turns, int least) {
    return turns < least ? (int)min64(2 * (int64_t)turns, least) : 3 * turns;
}

/* Shorter parts let more of them be under way at once in the chase's pipeline. */
static void try_short_parts(search *s, plan p) {
    const int64_t most = min64(p.job.n / (4 * p.band * p.ranks), MAX_TURNS);
    for (p.turns = 2; p.turns <= most; p.turns *= 2)
        if (could_win(s, p))
            try_slabs(s, p, false);
}

static void try_turns(search *s, plan least) {
    const bool free = turns_are_free(&least, s->prefs);
    const int first = free && plan_fits(&least, s->machine) ? 1 : least.turns,
              last = least.turns * (free && s->host_share ? MOST_EXTRA_TURNS : 1);
    for (int turns = first; turns <= last && could_win(s, with_turns(least, turns));
         turns = next_turns(turns, least.turns))
        try_slabs(s, with_turns(least, turns), s->host_share && turns >= least.turns);
    if (!s->prefs.turns && s->machine->kind->is_gpu && may_have_legs(&least) &&
        plan_fits(&least, s->machine))
        try_short_parts(s, least);
}

/* The estimate is a GPU's, where the interiors' latency counts. On cpu devices samples pay wherever
 * with_samples gives them. */
static void try_routes(search *s, plan exact) {
    plan sampled = with_samples(exact, s->prefs);
    const bool certain = sampled.interior && (s->prefs.interior || !s->machine->kind->is_gpu) &&
                         plan_fits(&sampled, s->machine);
    if (sampled.interior)
        try_turns(s, sampled);
    if (!certain)
        try_turns(s, exact);
    sampled.spilled_samples = true;
    if (sampled.interior && s->host_share)
        try_turns(s, sampled);
}

/* The grid gains too little to be worth any host memory. */
static void try_on_devices(search *s, plan p) {
    search hostless = *s;
    hostless.host_share = 0;
    try_routes(&hostless, p);
    s->found = hostless.found;
    s->seconds = hostless.seconds;
}

static void try_blocks(search *s, plan p) {
    const int64_t narrowest = narrowest_block(&p, s->prefs, s->machine);
    const plan widened = with_widened_blocks(p, s->prefs, s->machine);
    if (widened.widened)
        try_routes(s, widened);
    for (;; p.narrowed = true) {
        const plan gridded = with_grid(p, s->machine);
        if (gridded.gridded != p.gridded)
            try_on_devices(s, gridded);
        try_routes(s, p);
        if (p.block <= narrowest)
            return;
        p.block = round_up(p.block / 2, narrowest);
    }
}

search_result fastest_plan(plan least, preferences prefs, const machine *m, int64_t host_share) {
    search s = {prefs, m, least.method == BIGEIG_METHOD_TWO_STAGE ? host_share : 0,
                .found.least_share = INT64_MAX, .seconds = INFINITY};
    const plan wide = with_emulation(least, prefs, m);
    if (wide.emulated != least.emulated)
        try_blocks(&s, wide);
    try_blocks(&s, least);
    return s.found;
}

plan least_with_host(plan least, preferences prefs, const machine *m) {
    plan p = with_narrowest_blocks(least, prefs, m);
    p = with_turns(p, p.turns * (turns_are_free(&p, prefs) ? MOST_EXTRA_TURNS : 1));
    return with_spilled_blocks(p, all_blocks(&p));
}
