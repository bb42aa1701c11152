/* What the devices have to offer, and whether a job fits it. */
#ifndef BIGEIG_PLAN_MACHINE_H
#define BIGEIG_PLAN_MACHINE_H

#include "plan/plan.h"
#include "team/arena.h"
#include "team/team.h"

/* Left free on every card, for kernels that CUDA loads on first use. */
#define GPU_RESERVE_BYTES (INT64_C(256) << 20)
/* That, and what the CUDA context and the cuBLAS and cuSOLVER handles hold. */
#define GPU_OVERHEAD_BYTES (INT64_C(1024) << 20)
/* Allowed for NCCL's buffers and those that its operands are packed in, where several processes
 * have cards. */
#define NCCL_OVERHEAD_BYTES (INT64_C(1536) << 20)
/* And for the row and for the column of the grid that a card is in. With fewer workers a grid
 * rarely pays, so NCCL does not get those groups. */
enum { LEAST_GROUPED_WORKERS = 16 };
#define NCCL_GROUP_BYTES (INT64_C(512) << 20)
/* And for each other card of the node. Over NVSwitch a pair has 32 channels, and for each of them a
 * card holds 10 MiB to receive and 2 MiB to send. */
#define NCCL_PEER_BYTES (INT64_C(32) * 12 << 20)

typedef struct {
    int64_t free;      /* of the hardware, which it may share */
    int64_t available; /* this device's part of that, under the cap */
    char limit[56];    /* what sets it, if not the hardware */
    int64_t host;      /* its share of spill memory */
    char host_limit[56];
    card_rates card;
} device_room;

/* What the device has free now. `cap` bounds all that the context holds on it, unless it is 0.
 * `promised` bytes of the host's memory look free, but the solve will fill them with its results.
 */
device_room survey_room(device *d, int64_t cap, int64_t promised);

/* Adds a share of the host's memory, for one of the node's `devices`. */
void survey_host(device_room *room, const device *d, preferences prefs, int devices,
                 int64_t promised);

typedef struct {
    const backend *kind;
    int count;
    int nodes;             /* 0 without MPI */
    bool fast_links;       /* NVLink joins all the devices of a node */
    bool nccl;             /* it carries the data between processes, or will be tried */
    int64_t buffer_bytes;  /* on the host, for each device */
    int64_t process_bytes; /* on the host, for each MPI process */
    device *query_device;  /* answers workspace queries; NULL for GPUs that are not present */
    device_room rooms[MAX_WORKERS];
    int by_room[MAX_WORKERS]; /* the roomiest first */
} machine;

/* After the rooms have changed. */
void sort_rooms(machine *m);

/* As slow in every way as the slowest card that a job would get, on so many ranks of so many bytes.
 */
card_rates slowest_card(const machine *m, int ranks, int64_t bytes);

/* What a card must have besides the planned bytes. */
int64_t overhead_bytes(const machine *m);

/* A job's buffers on each of its ranks. */
typedef struct {
    int ranks;
    void (*lay_out)(const void *subject, int index, arena *on_device, arena *on_host);
    const void *subject;
} demand;

/* It holds no pointers, since one process makes it for all. */
typedef struct {
    bigeig_plan report;
    rank_map ranks;
    /* 0 if the job fits. Otherwise the largest ratio of what a rank needs to what it has, and which
     * worker that is. */
    double fullness;
    int64_t fullest, fullest_bytes;
    plan plan; /* of a solve */
} decision;

/* Gives the ranks the first devices, or the roomiest if those cannot hold them. */
void place_demand(demand d, const machine *m, decision *placed);
bool demand_fits(demand d, const machine *m);

/* The next number of devices to try. Past one process's limit they go in steps. */
int fewer_devices(int count);

/* Says which device is too small, and how many such devices would do. */
typedef bool fit_test(const void *subject, const machine *m);
void refuse(failure *f, const decision *placed, const machine *m, fit_test *fits,
            const void *subject);

void log_plan(const bigeig_plan *report);

#endif
