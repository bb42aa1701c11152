/* Starting GPUs and NCCL is slow, so contexts are kept: one with several devices, one with the
 * first, one for each card that a call has named, and those of the last few sets of ranks. Threads
 * use them one after another, because each solve plans for all the memory that is free. Calls that
 * keep to one card wait only for that card. On cpu devices, a thread that would wait makes its own.
 *
 * Ranks use a context only if all of them still have theirs. Otherwise all replace it. So those
 * that they have are always parts of the same one. */
#include "compat/kept_context.h"

#include "compat/native.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    bigeig_context *ctx; /* NULL if it could not be made */
    int64_t devices, last_use;
} slot;
enum { SEVERAL, FIRST, NAMED, OF_RANKS = NAMED + BIGEIG_MAX_DEVICES, SLOTS = OF_RANKS + 4 };
static slot kept[SLOTS];
static _Atomic int64_t uses;
static pthread_mutex_t lock, card_locks[BIGEIG_MAX_DEVICES];

static atomic_bool on_cpu;       /* the settings have been seen to choose cpu devices */
static atomic_bool cuda_touched; /* by this process or, before a fork, by its parent */
static bool forked, cuda_unusable;

static void open_locks(void) {
    pthread_mutex_init(&lock, NULL);
    for (int gpu = 0; gpu < BIGEIG_MAX_DEVICES; gpu++)
        pthread_mutex_init(&card_locks[gpu], NULL);
}

/* The child has neither the context's threads nor the one that may have held the lock. */
static void forget_parent(void) {
    open_locks();
    memset(kept, 0, sizeof kept);
    forked = true;
    cuda_unusable = cuda_touched;
}

__attribute__((constructor)) static void watch_forks(void) {
    open_locks();
    pthread_atfork(NULL, NULL, forget_parent);
}

static bool on_any_rank(const request *r, bool mine) {
    return r->ranks ? r->ranks->on_any(r, mine) : mine;
}

/* The inverse of only_gpu. */
static int64_t named_gpu(int64_t devices) {
    return CPU_ONLY - 1 - devices;
}

static bigeig_status create(bigeig_context **ctx, const request *r, int64_t devices) {
    if (r->ranks)
        return r->ranks->create(ctx, r);
    const int64_t bound = cuda_unusable ? CPU_ONLY : devices,
                  users_bound = positive_setting("BIGEIG_MAX_DEVICES");
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, bound > 0 ? bound : named_gpu(bound));
    bigeig_config *config = NULL;
    bigeig_status status = NATIVE(bigeig_config_create)(&config);
    if (!status && bound < 0)
        status = NATIVE(bigeig_config_set)(config, "devices", bound == CPU_ONLY ? "cpu" : text);
    else if (!status && bound < (users_bound ? users_bound : BIGEIG_MAX_DEVICES))
        status = NATIVE(bigeig_config_set)(config, "max_devices", text);
    if (!status)
        status = NATIVE(bigeig_create)(ctx, config);
    NATIVE(bigeig_config_destroy)(config);
    return status;
}

/* Whether a new context under `bound` would have the same devices as a kept one. */
static bool serves(const slot *s, int64_t bound) {
    const int count = NATIVE(bigeig_device_count)(s->ctx);
    return s->ctx &&
           (s->devices == bound ||
            (s->devices > 0 && (count == bound || (count < bound && count < s->devices))));
}

/* Ranks and cards that could not start do not try again while they can pass their calls on. */
static bool is_ready(const slot *s, const request *r) {
    return r->ranks || r->keeps_to_card ? s->devices == r->devices && (s->ctx || r->needs_gpu)
                                        : serves(s, r->devices);
}

static slot *slot_for(const request *r) {
    if (!r->ranks)
        return &kept[r->devices > 1 || serves(&kept[SEVERAL], r->devices) ? SEVERAL
                     : r->devices == 1                                    ? FIRST
                                       : NAMED + named_gpu(r->devices)];
    slot *oldest = &kept[OF_RANKS];
    for (slot *s = oldest; s < kept + SLOTS; s++) {
        if (s->devices == r->devices)
            return s;
        oldest = s->last_use < oldest->last_use ? s : oldest;
    }
    return oldest;
}

/* Returns whether there was a context. */
static bool drop(slot *s) {
    const bool had_one = s->ctx != NULL;
    if (had_one)
        NATIVE(bigeig_destroy)(s->ctx);
    *s = (slot){0};
    return had_one;
}

static bool drop_others(const slot *spared) {
    bool any = false;
    for (slot *s = kept; s < kept + SLOTS; s++)
        any |= s != spared && drop(s);
    return any;
}

static bigeig_status renew(slot *s, const request *r, int64_t devices) {
    drop(s);
    s->devices = devices;
    const bool touched_before = atomic_exchange(&cuda_touched, !on_cpu || cuda_touched);
    bigeig_status status = create(&s->ctx, r, devices);
    /* The parent may also have started CUDA through another library. */
    if (status == BIGEIG_ERROR_DEVICE && forked && !r->ranks) {
        cuda_unusable = true;
        status = create(&s->ctx, r, devices);
    }
    on_cpu = !status && NATIVE(bigeig_device_gpu)(s->ctx, 0) < 0;
    if (on_cpu)
        cuda_touched = touched_before;
    if (s == &kept[SEVERAL] && serves(s, 1))
        drop(&kept[FIRST]);
    return status;
}

static bigeig_status run_on(bigeig_context *ctx, bigeig_status creation, request *r,
                            context_task *task) {
    failure_clear(&r->failure);
    if (!creation && r->needs_gpu && !on_any_rank(r, NATIVE(bigeig_device_gpu)(ctx, 0) >= 0))
        return fail(&r->failure, BIGEIG_ERROR_DEVICE,
                    ctx ? "no GPU can be used" : "bigeig could not start earlier");
    const bigeig_status status = creation ? creation : task(ctx, r);
    r->minor = NATIVE(bigeig_last_minor)(ctx);
    r->wrote_output = NATIVE(bigeig_last_wrote_output)(ctx);
    return status ? fail(&r->failure, status, "%s", NATIVE(bigeig_last_error)(ctx)) : status;
}

static bigeig_status run_on_kept(request *r, context_task *task) {
    slot *s = slot_for(r);
    const bigeig_status creation =
        on_any_rank(r, !is_ready(s, r)) ? renew(s, r, r->devices) : BIGEIG_SUCCESS;
    bigeig_status status = run_on(s->ctx, creation, r, task);
    /* The program may have reset a card since the last call, and idle contexts hold some memory.
     * All ranks get the same statuses and `wrote_output`, so all try again or none does. */
    if (!creation && !r->wrote_output &&
        ((status == BIGEIG_ERROR_DEVICE_LOST && !renew(s, r, s->devices)) ||
         (status == BIGEIG_ERROR_DEVICE_MEMORY && !r->keeps_to_card &&
          on_any_rank(r, drop_others(s)))))
        status = run_on(s->ctx, BIGEIG_SUCCESS, r, task);
    s->last_use = ++uses;
    if (status == BIGEIG_ERROR_DEVICE_LOST)
        drop(s);
    return status;
}

/* Without NVIDIA's driver, nothing is loaded only to learn that there is no GPU. */
bigeig_status run_with_context(request *r, context_task *task) {
    const char *why = r->needs_gpu && !r->ranks && !dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL)
                          ? "there is no GPU driver"
                          : load_native();
    if (why)
        return fail(&r->failure, BIGEIG_ERROR_DEVICE, "%s", why);
    if (r->devices == ALL_DEVICES)
        r->devices = BIGEIG_MAX_DEVICES;
    pthread_mutex_t *turn =
        r->keeps_to_card && r->devices < CPU_ONLY ? &card_locks[named_gpu(r->devices)] : &lock;
    if (r->devices == CPU_ONLY ||
        (on_cpu ? pthread_mutex_trylock(turn) : pthread_mutex_lock(turn))) {
        bigeig_context *own = NULL;
        const bigeig_status creation = create(&own, r, r->devices),
                            status = run_on(own, creation, r, task);
        NATIVE(bigeig_destroy)(own);
        return status;
    }
    const bigeig_status status = run_on_kept(r, task);
    pthread_mutex_unlock(turn);
    return status;
}

void release_context(void) {
    pthread_mutex_lock(&lock);
    drop_others(NULL);
    pthread_mutex_unlock(&lock);
}
