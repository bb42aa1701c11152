#include "api/planning.h"

#include "api/arguments.h"
#include "api/creation.h"
#include "device/host/memory.h"
#include "matvec/placing.h"
#include "plan/geometry.h"
#include "plan/sizing.h"
#include "processes/jobs.h"
#include "processes/membership.h"
#include "processes/nccl.h"
#include "team/staging.h"
#include "team/thread.h"

#include <inttypes.h>
#include <string.h>

/* What bigeig_plan's `internal` holds: enough to lay out any rank again. */
typedef struct {
    enum { NOTHING, SOLVE, SOLVE_TO_RESIDENT, RESIDENT } kind;
    int holders; /* of resident eigenvectors */
    int64_t buffer_bytes;
    union {
        plan plan;
        resident_shape shape;
    };
} recipe;
_Static_assert(sizeof(recipe) <= sizeof((bigeig_plan){0}.internal), "a recipe must fit a plan");

/* One of the first two is NULL. */
typedef struct {
    const solve_request *solve;
    const resident_shape *shape;
    machine *machine;
    decision *made;
    int64_t cap;
    failure *failure;
    int on_node; /* the devices that share the host's memory, or 0 to plan without it */
    int64_t promised;
} plan_call;

static void decide(const plan_call *call) {
    decision *made = call->made;
    recipe again = {call->solve ? SOLVE : RESIDENT, .buffer_bytes = call->machine->buffer_bytes};
    sort_rooms(call->machine);
    if (call->solve && call->solve->resident) {
        again.holders = plan_beside_vectors(call->solve, call->machine, made, call->failure);
        again.kind = SOLVE_TO_RESIDENT;
        again.plan = made->plan;
    } else if (call->solve) {
        make_plan(call->solve, call->machine, made, call->failure);
        again.plan = made->plan;
    } else {
        place_resident(call->shape, call->machine, made, call->failure);
        again.shape = *call->shape;
        again.shape.ranks = made->ranks.count;
        again.shape.block = made->report.block;
    }
    memcpy(made->report.internal, &again, sizeof again);
}

static void survey_rank(rank *r, void *argument) {
    const plan_call *call = argument;
    device_room *room = &call->machine->rooms[r->team->first_worker + r->index];
    *room = survey_room(r->device, call->cap, call->promised);
    if (call->on_node && call->solve)
        survey_host(room, r->device, call->solve->prefs, call->on_node, call->promised);
}

static void decide_on_rank(rank *r, void *argument) {
    if (r->index == 0)
        decide(argument);
}

/* One team job, since waking the threads is a visible part of a small solve's time. */
static void survey_and_decide(rank *r, void *argument) {
    survey_rank(r, argument);
    if (team_barrier(r))
        decide_on_rank(r, argument);
}

static void plan_on_cluster(cluster *c, plan_call *call) {
    const size_t bytes = (size_t)c->workers * sizeof(device_room);
    memset(call->machine->rooms, 0, bytes);
    memset(call->made, 0, sizeof *call->made);
    team_run(c->team, c->team->size, survey_rank, call);
    if (!settle(c->net, call->failure))
        return;
    merge(c->net, MERGE_OR, call->machine->rooms, bytes);
    if (c->addresses[0].process == c->net->index)
        team_run(c->team, 1, decide_on_rank, call);
    merge(c->net, MERGE_OR, call->made, sizeof *call->made);
    settle(c->net, call->failure);
}

static int devices_on_node(const bigeig_context *ctx) {
    const cluster *c = ctx->cluster;
    if (!c || !ctx->team.size)
        return ctx->team.size;
    int count = 0;
    for (int i = 0; i < c->workers; i++)
        count += c->addresses[i].node == c->addresses[ctx->team.first_worker].node;
    return count;
}

bool start_network(bigeig_context *ctx, const rank_map *ranks) {
    cluster *c = ctx->cluster;
    if (!c || failed(failure_of(ctx)) || c->nccl || c->nccl_refused || !spans_processes(c, ranks))
        return false;
    c->grouped = c->workers >= LEAST_GROUPED_WORKERS || ctx->settings.prefs.gridded;
    ctx->machine.fast_links = start_nccl(c, ctx->settings.transport == TRANSPORT_NCCL);
    ctx->machine.nccl = !c->nccl_refused;
    return !failed(failure_of(ctx));
}

static void plan_once(bigeig_context *ctx, const solve_request *solve, const resident_shape *shape,
                      decision *made, int on_node) {
    plan_call call = {solve,
                      shape,
                      &ctx->machine,
                      made,
                      ctx->settings.device_memory,
                      failure_of(ctx),
                      .on_node = on_node};
    if ((on_node || ctx->team.devices->shares_host) && solve && solve->output.data)
        call.promised = min64(
            (int64_t)untouched_bytes(solve->output.data, (uint64_t)view_extent(solve->output)),
            view_bytes(solve->output));
    cluster *c = ctx->cluster;
    if (!c) {
        memset(made, 0, sizeof *made);
        team_run(&ctx->team, ctx->team.size, survey_and_decide, &call);
        return;
    }
    plan_on_cluster(c, &call);
    if (start_network(ctx, &made->ranks)) /* NCCL has taken some of the memory */
        plan_on_cluster(c, &call);
}

/* Only a job that is short of memory makes the program free some, and the planner ask the host. */
static void plan_on_devices(bigeig_context *ctx, const solve_request *solve,
                            const resident_shape *shape, decision *made) {
    failure *f = failure_of(ctx);
    plan_once(ctx, solve, shape, made, 0);
    const bool cramped =
        failed(f) ? made->fullness > 0 && f->status == BIGEIG_ERROR_DEVICE_MEMORY
                  : made->plan.narrowed || (made->report.rounds > 1 && !ctx->settings.prefs.slab);
    if (!cramped || ctx->team.devices->loan.confines)
        return;
    close_lanes(ctx);
    if (ctx->reclaim)
        ctx->reclaim(ctx->reclaim_user);
    failure_clear(f);
    plan_once(ctx, solve, shape, made, devices_on_node(ctx));
}

void plan_solve(bigeig_context *ctx, const solve_request *asked, decision *made) {
    plan_on_devices(ctx, asked, NULL, made);
}

void plan_resident(bigeig_context *ctx, const resident_shape *shape, decision *made) {
    plan_on_devices(ctx, NULL, shape, made);
}

resident_shape check_resident(failure *f, preferences prefs, const backend *kind, element type,
                              char letter, int64_t m, int64_t n) {
    const char shape = check_letter(f, "shape", letter, "GLU");
    check_range(f, "m", m, 0, shape == 'G' ? MAX_ARRAY_ENTRIES / 16 : BIGEIG_MAX_ORDER);
    check_range(f, "n", n, 0, MAX_ARRAY_ENTRIES / 16 / max64(m, 1));
    if (shape != 'G' && m != n)
        fail(f, BIGEIG_ERROR_ARGUMENT,
             "m is %" PRId64 " and n is %" PRId64 "; shape '%c' needs them equal", m, n, shape);
    return (resident_shape){type,
                            shape,
                            m,
                            n,
                            block_width(n, prefs, kind, 1),
                            0,
                            kind->is_gpu && !prefs.block && shape != 'G'};
}

job check_job(failure *f, const bigeig_job *given, bool *resident) {
    bigeig_job j;
    import_struct(f, "job", (const size_t *)given, offsetof(bigeig_job, itype) + sizeof j.itype, &j,
                  sizeof j);
    if (failed(f))
        return (job){0};
    check_range(f, "n", j.n, 0, BIGEIG_MAX_ORDER);
    check_range(f, "columns", j.columns, 0, INT64_MAX);
    const element type = check_precision(f, j.precision);
    const bool vectors = check_letter(f, "jobz", j.jobz, "NV") == 'V';
    check_range(f, "itype", j.itype, 0, 3);
    if (resident)
        *resident = vectors && j.resident;
    return (job){type, j.n,
                 !vectors    ? 0
                 : j.columns ? min64(j.columns, j.n)
                             : j.n,
                 .itype = j.itype};
}

static solve_request check_request(failure *f, const bigeig_job *given, preferences prefs) {
    solve_request asked = {.prefs = prefs};
    asked.job = check_job(f, given, &asked.resident);
    return asked;
}

bigeig_status bigeig_plan_solve(bigeig_context *ctx, const bigeig_job *given, bigeig_plan *answer) {
    const bigeig_status status = begin_call(ctx);
    if (status)
        return status;
    const solve_request asked = check_request(failure_of(ctx), given, ctx->settings.prefs);
    const job j = asked.job;
    check_plan(failure_of(ctx), answer);
    terms t = terms_of_call(CALL_PLAN_SOLVE);
    add_to_terms(&t, "the precision", "sdcz"[j.type], 'c');
    add_to_terms(&t, "n", j.n, 'i');
    add_to_terms(&t, "the number of eigenvectors", j.columns, 'i');
    add_to_terms(&t, "itype", j.itype, 'i');
    add_to_terms(&t, "resident", asked.resident, 0);
    if (agree_on_call(ctx, &t)) {
        plan_solve(ctx, &asked, &ctx->other_plan);
        export_plan(answer, &ctx->other_plan.report);
    }
    return end_call(ctx);
}

typedef struct {
    const solve_request *solve; /* or NULL, for `shape` */
    const resident_shape *shape;
    int nodes, gpus; /* nodes is 0 without MPI */
    uint64_t gpu_bytes;
    bigeig_plan *answer;
    failure *failure;
} absent_call;

static void *plan_on_absent(void *argument) {
    const absent_call *call = argument;
    const backend *kind = &cuda_backend;
    machine m = {kind, call->gpus, call->nodes, .buffer_bytes = staging_bytes(kind, call->gpus)};
    if (call->nodes) {
        m.buffer_bytes = staging_bytes(kind, 1) + worker_bytes(kind);
        m.process_bytes = server_bytes(kind);
        m.nccl = m.fast_links = true;
    }
    const int64_t bytes = call->gpu_bytes > INT64_MAX ? INT64_MAX : (int64_t)call->gpu_bytes,
                  host = call->solve ? call->solve->prefs.host_memory : 0;
    for (int i = 0; i < m.count; i++) {
        m.rooms[i].available = max64(bytes - overhead_bytes(&m), 0);
        m.rooms[i].host = host / (m.count / max64(m.nodes, 1));
    }
    decision made;
    decide(&(plan_call){call->solve, call->shape, &m, &made, .failure = call->failure});
    export_plan(call->answer, &made.report);
    return NULL;
}

static bigeig_status plan_elsewhere(const bigeig_config *config, int nodes, int gpus,
                                    uint64_t gpu_bytes, const bigeig_job *given,
                                    bigeig_plan *answer) {
    failure *f = thread_failure();
    settings chosen;
    resolve_settings(config, true, &chosen, f);
    const solve_request asked = check_request(f, given, chosen.prefs);
    check_plan(f, answer);
    if (!failed(f))
        run_on_own_stack(plan_on_absent,
                         &(absent_call){&asked, NULL, nodes, gpus, gpu_bytes, answer, f}, f);
    return f->status;
}

bigeig_status bigeig_plan_solve_on(const bigeig_config *config, int gpus, uint64_t gpu_bytes,
                                   const bigeig_job *given, bigeig_plan *answer) {
    failure_clear(thread_failure());
    check_range(thread_failure(), "gpus", gpus, 1, BIGEIG_MAX_DEVICES);
    return plan_elsewhere(config, 0, gpus, gpu_bytes, given, answer);
}

bigeig_status bigeig_plan_matrix_on(const bigeig_config *config, int gpus, uint64_t gpu_bytes,
                                    char precision, char shape, int64_t m, int64_t n,
                                    bigeig_plan *answer) {
    failure *f = thread_failure();
    failure_clear(f);
    check_range(f, "gpus", gpus, 1, BIGEIG_MAX_DEVICES);
    settings chosen;
    resolve_settings(config, true, &chosen, f);
    const resident_shape checked =
        check_resident(f, chosen.prefs, &cuda_backend, check_precision(f, precision), shape, m, n);
    check_plan(f, answer);
    if (!failed(f))
        run_on_own_stack(plan_on_absent,
                         &(absent_call){NULL, &checked, 0, gpus, gpu_bytes, answer, f}, f);
    return f->status;
}

bigeig_status bigeig_plan_solve_across(const bigeig_config *config, int nodes, int gpus_per_node,
                                       uint64_t gpu_bytes, const bigeig_job *given,
                                       bigeig_plan *answer) {
    failure *f = thread_failure();
    failure_clear(f);
    check_range(f, "nodes", nodes, 1, MAX_WORKERS);
    check_range(f, "gpus_per_node", gpus_per_node, 1, BIGEIG_MAX_DEVICES);
    check_range(f, "the number of GPUs", (int64_t)nodes * gpus_per_node, 1, MAX_WORKERS);
    return failed(f)
               ? (bigeig_status)f->status
               : plan_elsewhere(config, nodes, nodes * gpus_per_node, gpu_bytes, given, answer);
}

typedef struct {
    recipe recipe;
    int index;
    arena on_device, on_host;
} memory_call;

static void *lay_out_again(void *argument) {
    memory_call *call = argument;
    const demand d = call->recipe.kind == RESIDENT ? demand_of_resident(&call->recipe.shape)
                                                   : demand_of_solve(&call->recipe.plan);
    if (call->index < d.ranks) /* a later device has only resident eigenvectors */
        d.lay_out(d.subject, call->index, &call->on_device, &call->on_host);
    return NULL;
}

bigeig_status bigeig_plan_memory(const bigeig_plan *given, int index, bigeig_memory *on_device,
                                 bigeig_memory *on_host) {
    failure *f = thread_failure();
    failure_clear(f);
    check_struct(f, "plan", (const size_t *)given,
                 offsetof(bigeig_plan, internal) + sizeof given->internal);
    check_pointer(f, "on_device", on_device);
    check_pointer(f, "on_host", on_host);
    if (failed(f))
        return f->status;
    memory_call call = {.index = index, counting_arena(), counting_arena()};
    memcpy(&call.recipe, given->internal, sizeof call.recipe);
    if (call.recipe.kind < SOLVE || call.recipe.kind > RESIDENT)
        return fail(f, BIGEIG_ERROR_ARGUMENT, "plan was not filled in by the planner");
    check_range(f, "device", index, 0, given->devices - 1);
    if (!failed(f))
        run_on_own_stack(lay_out_again, &call, f);
    if (failed(f))
        return f->status;
    *on_device = call.on_device.peak;
    if (call.recipe.kind == SOLVE_TO_RESIDENT && index < BIGEIG_MAX_DEVICES) {
        *on_device = given->device[index];
    } else if (call.recipe.kind == SOLVE_TO_RESIDENT) {
        const int64_t held = bytes_of_vectors(call.recipe.plan.job, call.recipe.holders, index);
        on_device->bytes += on_device->by_purpose[BIGEIG_PURPOSE_RESIDENT] = (uint64_t)held;
    }
    *on_host = call.on_host.peak;
    on_host->bytes += (uint64_t)call.recipe.buffer_bytes;
    on_host->by_purpose[BIGEIG_PURPOSE_STAGING] += (uint64_t)call.recipe.buffer_bytes;
    return BIGEIG_SUCCESS;
}

bigeig_status bigeig_last_plan(const bigeig_context *ctx, bigeig_plan *answer) {
    failure *f = thread_failure();
    failure_clear(f);
    check_pointer(f, "ctx", ctx);
    check_plan(f, answer);
    if (ctx && !failed(f))
        export_plan(answer, &ctx->last_solve.report);
    return f->status;
}
