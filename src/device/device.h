/* One logical device, and the table of functions that a back end fills in. */
#ifndef BIGEIG_DEVICE_DEVICE_H
#define BIGEIG_DEVICE_DEVICE_H

#include "device/failure.h"
#include "device/operation.h"
#include "device/rates.h"

/* Work on one stream runs in order. Streams are ordered against each other by events only. The
 * transfer stream takes the collectives and copies that run beside other work. It takes no
 * operation that cuBLAS or cuSOLVER runs. */
typedef enum { STREAM_COMPUTE, STREAM_TRANSFER, STREAM_COUNT } stream;

enum { MAX_COPIERS = 16 };

/* A card keeps its last block, for a call that asks for the same size again, if that takes no more
 * than this or 1/128 of its memory. */
enum { SMALL_BLOCK_BYTES = 128 << 20 };

/* Events with two slots take the name and the number after it. */
enum {
    EVENT_READY,      /* a collective's data may be read */
    EVENT_DONE,       /* this device has read its peers' */
    EVENT_HANDOVER,   /* from one stream to the other */
    EVENT_CHECKPOINT, /* for progress reports */
    EVENT_ARRIVED,    /* a prefetched piece is in its buffer */
    EVENT_CONSUMED = EVENT_ARRIVED + 2,
    EVENT_STAGING = EVENT_CONSUMED + 2,
    EVENT_COUNT = EVENT_STAGING + 2 * MAX_COPIERS
};

/* Pinned memory is the host's, and only copies reach it. Spill memory is the host's too, but any
 * operation may use it, at the speed of the link. */
typedef enum { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_SPILL } memory_kind;

/* Device memory of the caller's. A solve whose one block fits there allocates none. */
typedef struct {
    void *memory;
    int64_t bytes;
    bool confines; /* plans count on no other memory, not even the host's */
} loan;

typedef struct device device;

/* A function that fails says so with device_fault. All are called on threads bound to the device;
 * run, record and wait from several at once. */
typedef struct {
    bool is_gpu;
    /* Also binds the calling thread, and sets the device's name. close follows even a failed open.
     */
    void (*open)(device *d);
    void (*close)(device *d);
    void (*bind)(device *d);
    /* Begins each job, and fails it if the program has reset the device. May be NULL. */
    void (*resume)(device *d);
    /* Lets this device's copies go straight to the other cards, or stops them. May be NULL. */
    void (*set_peer_access)(device *d, bool on);
    /* Bytes that may be allocated now, by all the logical devices on this one's hardware. */
    int64_t (*free_bytes)(device *d);
    /* Bytes of `work` that OP_DIAGONALIZE takes for so many matrices of order n, or -1 if it does
     * not take them. */
    int64_t (*dense_work_bytes)(device *d, element type, int64_t n, int64_t count, bool vectors);
    void *(*allocate)(device *d, memory_kind kind, int64_t bytes);
    void (*release)(device *d, memory_kind kind, void *memory);
    /* Whether a caller's array is in device memory. If so, waits for the caller's work there,
     * unless that card is `awaited`. */
    bool (*adopt)(device *d, const void *array);
    /* Whether any operation may use a caller's array where it is. Does not wait. May be NULL. */
    bool (*holds)(device *d, const void *array);
    void (*run)(device *d, stream s, const operation *op);
    void (*record)(device *d, stream s, int event);
    /* Later work on the stream waits for what the owner's event marks now. */
    void (*await)(device *d, stream s, device *owner, int event);
    void (*wait)(device *d, int event);
    /* Waits for both streams, also after a failure. */
    void (*drain)(device *d);
} backend;

struct device {
    const backend *backend;
    void *state;
    device *siblings; /* all devices of the context, this one at `index` */
    int index, count;
    int sharers;      /* logical devices on the same hardware, with this one */
    int gpu;          /* CUDA's number for the card, or -1 */
    bool fast_links;  /* NVLink joins it to all its siblings */
    bool shares_host; /* a GPU that has no memory but the host's */
    card_rates rates;
    char name[128];
    const char *limit; /* what bounds free_bytes, if not the hardware */
    const char *blas;  /* the file that a cpu device takes BLAS from, or NULL */
    failure *failure;
    bigeig_stage stage;
    bool log_transfers;
    void *callers_stream; /* as bigeig_set_stream got it */
    int awaited;          /* the last card on which this job has waited for the caller, or -1 */
    int64_t held, peak;   /* bytes of device memory */
    int64_t idle_bytes;   /* of a released block that it has kept, and can give out again */
    loan loan;
    view gemm_work; /* the present solve's, if its products may be split or emulated */
};

extern const backend host_backend, strict_backend, cuda_backend;

static inline bool takes_host_memory(const device *d) {
    return !d->backend->is_gpu || d->shares_host;
}

/* Fails the call with a message that names the device and the stage. */
void device_fault(device *d, bigeig_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* NULL after a failure, and for no bytes. */
void *device_allocate(device *d, int64_t bytes);
void device_release(device *d, void *memory, int64_t bytes);

/* These do nothing once the call has failed. */
void submit_on(device *d, stream s, const operation *op);
void record(device *d, stream s, int event);
void await(device *d, stream s, device *owner, int event);
void wait_for(device *d, int event);

static inline void submit(device *d, const operation *op) {
    submit_on(d, STREAM_COMPUTE, op);
}

/* The common operations, on the compute stream unless one is named. Those with a name from BLAS
 * take their arguments in its order, and the others have their result first. */
void copy_on(device *d, stream s, view to, view from);
void copy(device *d, view to, view from);
/* By a kernel, which takes half the time of CUDA's copy for a tall, narrow matrix. It stays within
 * one device, and may lose the sign of a zero. */
void copy_panel(device *d, stream s, view to, view from);
void zero(device *d, view to);
void axpby(device *d, double alpha, view from, double beta, view to);
void transpose(device *d, view to, view from);
void fill_upper(device *d, view square, upper_fill fill);
void scale(device *d, view to, int exponent);
void gemm(device *d, char trans_a, char trans_b, double alpha, view a, view b, double beta, view c);
/* The same, and `bounded` as operation.h defines it. */
void marked_gemm(device *d, bool bounded, char trans_a, char trans_b, double alpha, view a, view b,
                 double beta, view c);
void trsm(device *d, char side, char trans, view lower, view c);
/* y = A(first:, first:) x, over this device's block columns only. */
void hermitian_product(device *d, const triangle *a, int64_t first, view x, view y, view work);

#endif
