/* A candidate is a method and a number of devices. search.c fits each into memory, and the one with
 * the lowest price wins. */
#include "plan/planner.h"

#include "device/tuning.h"
#include "plan/geometry.h"
#include "plan/search.h"
#include "plan/sizing.h"

#include <inttypes.h>
#include <math.h>

enum { SMALL_ORDER = 2560 };
enum { ONE_STAGE_PAYS_REAL = 1472, ONE_STAGE_PAYS_COMPLEX = 1216 }; /* up to these orders */

static void describe(const plan *p, const machine *m, decision *made) {
    place_demand(demand_of_solve(p), m, made);
    made->plan = *p;
    made->report.method = p->method;
    made->report.band = p->band;
    made->report.block = p->block;
    made->report.leaf = p->leaf;
    made->report.slab = p->slab;
    made->report.rounds = plan_rounds(p);
    made->report.turns = p->turns > 1 && p->job.columns ? p->turns : 0;
    made->report.interior = p->interior ? shape_of_samples(p).order : 0;
}

static int64_t largest_order(bigeig_method method, element type) {
    return method == BIGEIG_METHOD_DIRECT      ? MAX_DIRECT_ORDER
           : method == BIGEIG_METHOD_ONE_STAGE ? max_tridiagonal_order(type)
                                               : BIGEIG_MAX_ORDER;
}

/* Over MPI, a matrix that is not small is spread even where one device could hold it. */
static bool is_spread(job j, const machine *m) {
    return m->nodes && m->count > 1 && j.n >= SMALL_ORDER;
}

/* LAPACK beats the host's reference kernels at every size. The GPU's figures are measured. */
static bigeig_method fastest_method(job j, const machine *m) {
    const int64_t last_one_stage =
        is_complex(j.type) ? ONE_STAGE_PAYS_COMPLEX : ONE_STAGE_PAYS_REAL;
    if (m->kind->is_gpu && j.n >= 64 && j.n <= last_one_stage)
        return BIGEIG_METHOD_ONE_STAGE;
    return (m->kind->is_gpu ? j.n >= 64 : is_spread(j, m)) ? BIGEIG_METHOD_TWO_STAGE
                                                           : BIGEIG_METHOD_DIRECT;
}

/* ---- The candidates ---- */

enum { MAX_CANDIDATES = 2 * BIGEIG_MAX_DEVICES + 2 };

typedef struct {
    plan least[MAX_CANDIDATES];
    int count;
} candidates;

static void add_candidate(candidates *list, const solve_request *asked, const machine *m,
                          bigeig_method method, int ranks) {
    if (asked->job.n > largest_order(method, asked->job.type))
        return;
    list->least[list->count] = least_plan(asked->job, asked->prefs, m, method, ranks);
    list->count += list->least[list->count].diagonalize_bytes >= 0;
}

/* The preferred method comes first, and the most devices. */
static void list_candidates(const solve_request *asked, const machine *m, candidates *list) {
    const bool any = asked->prefs.method == BIGEIG_METHOD_AUTO;
    const bigeig_method first = any ? fastest_method(asked->job, m) : asked->prefs.method;
    list->count = 0;
    if (first != BIGEIG_METHOD_TWO_STAGE)
        add_candidate(list, asked, m, first, 1);
    for (int ranks = m->count; ranks > 0 && (any || first == BIGEIG_METHOD_TWO_STAGE);
         ranks = fewer_devices(ranks))
        add_candidate(list, asked, m, BIGEIG_METHOD_TWO_STAGE, ranks);
    if (any && first != BIGEIG_METHOD_DIRECT && !is_spread(asked->job, m))
        add_candidate(list, asked, m, BIGEIG_METHOD_DIRECT, 1);
}

/* ---- The choice ---- */

/* How many devices a job is to take whatever the links cost, or 0 if the estimate decides. It is
 * too rough for a small matrix, and knows nothing of cpu devices, which mostly wait for one another
 * unless each has much of the matrix. */
static int devices_wanted(const solve_request *asked, const machine *m) {
    if (asked->prefs.method != BIGEIG_METHOD_AUTO)
        return m->count;
    if (m->kind->is_gpu)
        return asked->job.n < SMALL_ORDER;
    return (int)clamp64(asked->job.n / (is_spread(asked->job, m) ? 512 : 8192), 1, m->count);
}

/* Devices must earn their place: twice as many have to save an eighth of the time. Those that are
 * wanted are taken to share the work perfectly, and others to bring nothing. */
static double price_of(plan p, int wanted, const machine *m) {
    const int ranks = p.ranks;
    p.ranks = wanted ? 1 : ranks;
    return seconds_on(&p, m) / (double)clamp64(wanted, 1, ranks) * pow(ranks, 0.2);
}

static bool is_short_of_memory(const plan *p, int wanted, const machine *m) {
    return handicap(p) > 1 ||
           (wanted < m->count && (plan_rounds(p) > 1 || (p->turns > 1 && !p->leg)));
}

/* Where memory is short, any device that saves time is welcome. A plan with no ranks is worst. */
static bool is_better(const plan *p, const plan *best, int wanted, const machine *m) {
    if (!p->ranks || !best->ranks)
        return p->ranks;
    if (is_short_of_memory(p, wanted, m) || is_short_of_memory(best, wanted, m))
        return handicap(p) * seconds_on(p, m) < handicap(best) * seconds_on(best, m);
    return price_of(*p, wanted, m) < price_of(*best, wanted, m);
}

static const device_room *poorest_host(const machine *m) {
    const device_room *poorest = m->rooms;
    for (int i = 1; i < m->count; i++)
        poorest = m->rooms[i].host < poorest->host ? &m->rooms[i] : poorest;
    return poorest;
}

/* Whether the least room of so many devices is clearly more than that of the next larger number. */
static bool is_roomier(const plan *p, const machine *m) {
    const int64_t before = p[-1].ranks > p->ranks ? p[-1].ranks : p->ranks;
    const int64_t room = m->rooms[m->by_room[before - 1]].available;
    return m->rooms[m->by_room[p->ranks - 1]].available > room + room / 8;
}

/* With fewer devices of one size, more of a job would go to the host. So that is tried only with
 * all of them, without the poorer ones, and with one, which exchanges nothing. */
static search_result choose(const solve_request *asked, const candidates *list, const machine *m) {
    const int wanted = devices_wanted(asked, m);
    search_result best = {.least_share = INT64_MAX};
    for (const plan *p = list->least; p < list->least + list->count; p++) {
        const bool roomier = p->ranks == m->count || (p > list->least && is_roomier(p, m));
        if (best.plan.ranks && (p->method != best.plan.method || (p->ranks < wanted && !roomier)))
            continue;
        const bool may_spill = roomier || (p->ranks == 1 && !(wanted && best.plan.ranks));
        const search_result found =
            fastest_plan(*p, asked->prefs, m, may_spill ? poorest_host(m)->host : 0);
        best.least_share = min64(best.least_share, found.least_share);
        if (is_better(&found.plan, &best.plan, wanted, m))
            best.plan = found.plan;
    }
    return best;
}

/* ---- A job that does not fit ---- */

enum { FORMS = 4 };

/* The forms of a candidate that may need least, and their number. Usually narrow block columns do.
 * A grid holds A twice, but with under 16 block columns for each device it may save more. */
static int list_forms(plan least, const solve_request *asked, const machine *m, plan *forms) {
    int count = 0;
    forms[count] = with_narrowest_blocks(least, asked->prefs, m);
    count += forms[count].narrowed;
    forms[count++] = least;
    for (int i = 0, plain = count; i < plain; i++) {
        forms[count] = with_grid(forms[i], m);
        count += forms[count].gridded != least.gridded &&
                 least.job.n < 16 * forms[i].block * least.ranks;
    }
    return count;
}

bool solve_fits(const void *subject, const machine *m) {
    const solve_request *asked = subject;
    candidates list;
    list_candidates(asked, m, &list);
    for (int i = 0; i < list.count; i++) {
        plan forms[FORMS];
        for (int k = 0, count = list_forms(list.least[i], asked, m, forms); k < count; k++)
            if (plan_fits(&forms[k], m))
                return true;
    }
    return false;
}

/* Of the plans on the devices alone: the one that needs least if any fits, or else the nearest. */
static void describe_least(const solve_request *asked, const candidates *list, const machine *m,
                           decision *made) {
    for (int i = list->count; i-- > 0;) {
        plan forms[FORMS];
        for (int k = 0, count = list_forms(list->least[i], asked, m, forms); k < count; k++) {
            decision other;
            describe(&forms[k], m, &other);
            if (!made->plan.ranks || other.fullness < made->fullness ||
                (other.fullness == made->fullness &&
                 other.report.least_device_bytes < made->report.least_device_bytes))
                *made = other;
        }
    }
}

static void suggest_less(const solve_request *asked, const machine *m, failure *f) {
    int64_t fitting = 0, too_large = asked->job.n;
    while (too_large - fitting > 1) {
        solve_request smaller = *asked;
        smaller.job.n = (fitting + too_large) / 2;
        smaller.job.columns = min64(asked->job.columns, smaller.job.n);
        *(solve_fits(&smaller, m) ? &fitting : &too_large) = smaller.job.n;
    }
    if (fitting)
        failure_append(f, "; n up to %" PRId64 " fits%s", fitting,
                       m->rooms[0].host ? " the devices alone" : "");
    if (asked->prefs.method == BIGEIG_METHOD_DIRECT ||
        asked->prefs.method == BIGEIG_METHOD_ONE_STAGE)
        failure_append(f, "; the two-stage method needs less for a large matrix");
}

static void suggest_host_memory(const solve_request *asked, const machine *m, int64_t least_share,
                                failure *f) {
    const device_room *room = poorest_host(m);
    if (!room->host || asked->prefs.method == BIGEIG_METHOD_DIRECT ||
        asked->prefs.method == BIGEIG_METHOD_ONE_STAGE)
        return;
    if (least_share < INT64_MAX) {
        failure_append(f, "; to hold the rest, the host needs %s and has %s%s%s",
                       format_bytes(least_share * m->count).text,
                       format_bytes(room->host * m->count).text, *room->host_limit ? " under " : "",
                       room->host_limit);
        return;
    }
    const plan p = least_with_host(
        least_plan(asked->job, asked->prefs, m, BIGEIG_METHOD_TWO_STAGE, 1), asked->prefs, m);
    decision placed;
    describe(&p, m, &placed);
    failure_append(f, "; with the rest on the host, one device needs %s",
                   format_bytes((int64_t)placed.report.least_device_bytes).text);
}

static void refuse_order(job j, bigeig_method method, failure *f) {
    fail(f, BIGEIG_ERROR_ARGUMENT, "n is %" PRId64 ", but the %s method takes ", j.n,
         bigeig_method_name(method));
    if (j.n > largest_order(method, j.type))
        failure_append(f, "at most %" PRId64 "; use two-stage", largest_order(method, j.type));
    else
        failure_append(f, "no such order with this release of cuSOLVER; use two-stage");
}

void make_plan(const solve_request *asked, const machine *m, decision *made, failure *f) {
    const bigeig_method method = asked->prefs.method;
    place_demand((demand){0}, m, made);
    if (asked->job.n == 0) {
        made->report.method = method == BIGEIG_METHOD_AUTO ? BIGEIG_METHOD_DIRECT : method;
        return;
    }
    candidates list;
    list_candidates(asked, m, &list);
    describe_least(asked, &list, m, made);
    if (failed(f))
        return;
    if (list.count == 0) {
        refuse_order(asked->job, method, f);
        return;
    }
    search_result best = choose(asked, &list, m);
    if (!best.plan.ranks) {
        refuse(f, made, m, solve_fits, asked);
        suggest_less(asked, m, f);
        suggest_host_memory(asked, m, best.least_share, f);
        return;
    }
    solve_request second_try = *asked;
    second_try.prefs.method = BIGEIG_METHOD_TWO_STAGE;
    best.plan.declines_graded =
        best.plan.method == BIGEIG_METHOD_DIRECT && m->kind->is_gpu && solve_fits(&second_try, m);
    const uint64_t least = made->report.least_device_bytes;
    describe(&best.plan, m, made);
    made->report.least_device_bytes = least;
    if (!m->kind->is_gpu)
        return;
    const plan exact = by_exact_route(best.plan);
    made->report.seconds = seconds_on(&best.plan, m);
    made->report.exact_seconds = seconds_on(&exact, m);
}
