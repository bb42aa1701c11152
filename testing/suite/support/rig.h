/* The devices under test: strict cpu devices, or logical devices on GPU 0. */
#ifndef BIGEIG_TESTS_RIG_H
#define BIGEIG_TESTS_RIG_H

#include "api/creation.h"
#include "api/planning.h"
#include "device/tuning.h"
#include "plan/machine.h"
#include "support/check.h"
#include "team/arena.h"
#include "team/collectives.h"
#include "team/staging.h"

typedef struct {
    int64_t devices;
    preferences prefs;
    int64_t memory; /* the device_memory setting, or 0 */
} rig;

bool gpu_present(void);

/* 1, 2, 3, 4 and 8; or 1 and 4 for the GPU. With BIGEIG_TEST_FEW_DEVICES, cpu devices are 1 to 4.
 */
const int64_t *device_counts(void);

/* Goes round that list. */
int64_t device_count_at(int64_t nth);

/* The two-stage method with the smallest sizes that cross every edge. */
rig small_rig(int64_t devices);
rig direct_rig(void);
rig one_stage_rig(void);

/* The same, with blocks that keep a matrix of order n quick on cpu devices. */
rig rig_for_order(int64_t devices, int64_t n);

/* The same, with samples whatever the spectrum, if the band has room for an interior. */
rig sampled_rig(int64_t devices, int64_t n);

/* The same rig, with split products where the job allows them, or never. By default GPUs have them
 * and cpu devices do not. */
rig splitting(bool wanted, rig r);

/* The same rig, with its devices on a grid if their number allows. More than four are by default.
 */
rig on_grid(rig r);

/* The same rig, with the steps of a wide band in double precision. */
rig emulating(rig r);

const char *rig_text(rig r);

/* The value of the `devices` setting for so many. */
const char *devices_setting(int64_t devices);

/* There is one context for each count of devices, since a GPU's is slow to make. The rig holds
 * until the next call. */
bigeig_context *context_for(rig r);
void close_contexts(void);

/* Runs a job on all of the context's devices, as one call. */
bigeig_status run_job(bigeig_context *ctx, team_job *job, void *argument);

/* A scoped copy of a host array in the memory of the context's last device, and the way back. They
 * leave the last call's results alone. */
view to_device(bigeig_context *ctx, view host);
void from_device(bigeig_context *ctx, view host, view array);

#endif
