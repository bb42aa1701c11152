/* bigeig: dense symmetric and Hermitian eigenproblems, and repeated products, on GPUs.
 *
 * Matrices are column-major, and arguments named as in LAPACK or BLAS mean the same. Option letters
 * may be in either case. Any array may be in host memory or, if the context uses GPUs, in the
 * memory of a GPU. A call that is given a GPU array first waits for all work already queued on that
 * GPU (for managed memory, on all), on any stream, unless bigeig_set_stream names one. Every call
 * has finished when it returns. As in BLAS, an array that a call writes must not overlap another of
 * its arrays. */
#ifndef BIGEIG_BIGEIG_H
#define BIGEIG_BIGEIG_H

#include <stddef.h>
#include <stdint.h>

#define BIGEIG_VERSION_MAJOR 0
#define BIGEIG_VERSION_MINOR 2
#define BIGEIG_VERSION_PATCH 0

#define BIGEIG_API __attribute__((visibility("default")))

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> bigeig_complex_float;
typedef std::complex<double> bigeig_complex_double;
extern "C" {
#else
typedef float _Complex bigeig_complex_float;
typedef double _Complex bigeig_complex_double;
#endif

/* The version of the library that is running, as "0.2.0". */
BIGEIG_API const char *bigeig_version(void);

/* Not for programs: bigeig's other libraries reach the rest of their own version through this. */
BIGEIG_API const void *bigeig_private(const char *version);

/* ---- Statuses. Later releases may add more. ---- */

typedef enum bigeig_status {
    BIGEIG_SUCCESS = 0,
    BIGEIG_ERROR_ARGUMENT = 1,       /* a bad argument or setting; the message names it */
    BIGEIG_ERROR_NOT_FINITE = 2,     /* NaN or Inf in the input, or a result overflows */
    BIGEIG_ERROR_DEVICE_MEMORY = 3,  /* the job does not fit the devices */
    BIGEIG_ERROR_HOST_MEMORY = 4,    /* the host is out of memory or threads */
    BIGEIG_ERROR_DEVICE = 5,         /* a device call failed; the message names call and stage */
    BIGEIG_ERROR_NO_CONVERGENCE = 6, /* an iteration did not converge */
    BIGEIG_ERROR_CANCELLED = 7,      /* a callback asked to stop */
    BIGEIG_ERROR_NOT_POSITIVE_DEFINITE = 8, /* B is not; see bigeig_last_minor */
    BIGEIG_ERROR_TRUNCATED = 9,             /* more vectors in the interval than max_columns */
    BIGEIG_ERROR_DEVICE_LOST = 10,          /* CUDA failed for good, or the card was reset */
    BIGEIG_ERROR_BUSY = 11,                 /* another call is using this context */
    BIGEIG_ERROR_VERIFY = 12                /* a check found a wrong result or a damaged transfer */
} bigeig_status;

/* A few fixed words for a status. bigeig_last_error has the details. */
BIGEIG_API const char *bigeig_status_name(bigeig_status status);

/* ---- Settings and contexts ---- */

typedef struct bigeig_config bigeig_config;
typedef struct bigeig_context bigeig_context;

BIGEIG_API bigeig_status bigeig_config_create(bigeig_config **config);
BIGEIG_API void bigeig_config_destroy(bigeig_config *config);

/* Sets one setting. One that is not set comes from the environment variable of the same name
 * ("method": BIGEIG_METHOD), then from its default.
 *
 *   devices        "0,1,2,3"; "0,0" (two logical devices on one card); "cpu"; "cpu:4"
 *   peer_access    "0": copies between devices go through the host
 *   transport      over MPI, between GPUs: "auto", "nccl" or "mpi"
 *   nccl_timeout   over MPI: seconds for which NCCL may stall before it is given up; "0": 120
 *   max_devices    use only the first so many of them
 *   device_memory  most bytes to allocate on one device: "40GiB", "512MiB", "1000000"
 *   host_memory    most bytes of host memory for what the devices cannot hold; "0": none
 *   method         "auto", "two-stage", "direct" or "one-stage" (n to 2560; 1792 in c, 1344 in z)
 *   log            "1": devices, plan, progress and stage times on stderr; "2": transfers too
 *   probe          "0": skip the O(n^2) check of the standard problem's solution
 *   verify         "1": probe every step, strictly, and check every transfer to or from the host
 *   blas           the library file from which cpu devices take BLAS and LAPACK
 *   sample         "0": no eigenvector is rebuilt from samples; all take the slower, exact route
 *   emulation      "auto", "on" or "off": whether cuBLAS may emulate double precision
 *   band, block, leaf, slab, turns, interior   for tests and tuning; "0" leaves one to the planner
 *   strict         "1": cpu devices check every access and delay work as a GPU may (for tests) */
BIGEIG_API bigeig_status bigeig_config_set(bigeig_config *config, const char *name,
                                           const char *value);

/* Reads a size as the settings do: "40GiB", "80GB", "1000000", or "80G", which is 80 GiB. */
BIGEIG_API bigeig_status bigeig_parse_size(const char *text, uint64_t *bytes);

/* config may be NULL, and may be destroyed afterwards. A context runs one call at a time; separate
 * contexts run at once. It cannot be used in the child of a fork. */
BIGEIG_API bigeig_status bigeig_create(bigeig_context **ctx, const bigeig_config *config);

/* Resident matrices of the context stay valid until each is destroyed. NULL is allowed. */
BIGEIG_API void bigeig_destroy(bigeig_context *ctx);

/* Why the context's last call failed, or "". With NULL: why this thread's last call failed that had
 * no context to report to (bigeig_create, bigeig_config_set, bigeig_plan_solve_on), or was refused
 * with BIGEIG_ERROR_BUSY. Valid until the next such call. */
BIGEIG_API const char *bigeig_last_error(const bigeig_context *ctx);

/* After BIGEIG_ERROR_NOT_POSITIVE_DEFINITE, the order of the first leading minor of B that is not
 * positive. Otherwise 0. */
BIGEIG_API int64_t bigeig_last_minor(const bigeig_context *ctx);

/* After BIGEIG_ERROR_NOT_FINITE, finds the entry of the input that is NaN or Inf. Returns 1 if it
 * is in A and 2 if it is in B, and sets its row and column, counted from 0. Returns 0, and sets
 * nothing, if the last call found no such entry or an argument is NULL. */
BIGEIG_API int bigeig_last_bad_entry(const bigeig_context *ctx, int64_t *row, int64_t *col);

/* How many of the last solve's eigenvectors were rebuilt from samples, and passed their check. */
BIGEIG_API int64_t bigeig_last_rebuilt(const bigeig_context *ctx);

/* Nonzero if the last call began to write the caller's arrays. After a failure, 0 means that all of
 * them are as they were. */
BIGEIG_API int bigeig_last_wrote_output(const bigeig_context *ctx);

/* The context's devices are numbered from 0. For any other number the answer is NULL, -1 or 0. */
BIGEIG_API int bigeig_device_count(const bigeig_context *ctx);
BIGEIG_API const char *bigeig_device_name(const bigeig_context *ctx, int device);
/* CUDA's number for the card, or -1 for a cpu device. */
BIGEIG_API int bigeig_device_gpu(const bigeig_context *ctx, int device);
/* 1 if the device's memory is the host's: for a cpu device, and for a GPU such as the GB10. */
BIGEIG_API int bigeig_device_takes_host_memory(const bigeig_context *ctx, int device);
/* The most bytes the context held on the device during its last call. */
BIGEIG_API uint64_t bigeig_device_peak_bytes(const bigeig_context *ctx, int device);

/* The host memory that this process can still take, as the planner sees it: the machine's free
 * memory, or less under a ulimit or a cgroup. UINT64_MAX if the system does not say. */
BIGEIG_API uint64_t bigeig_host_available_bytes(void);
/* The limit that sets that amount, such as "ulimit -v". NULL if it is the machine's own memory. */
BIGEIG_API const char *bigeig_host_memory_limit(void);

/* Copies a pattern between two of the context's devices as a solve would, and times it.
 * BIGEIG_ERROR_VERIFY if it arrives damaged, or did when the context was created: such a context
 * sends all copies through the host, and its results stay right. */
BIGEIG_API bigeig_status bigeig_check_copy(bigeig_context *ctx, int from, int to,
                                           double *bytes_per_second);

/* Checks and times a broadcast (kind 'B') or a sum ('S') among all devices, as a solve makes them.
 * Each device has `bytes` of data, from 8 to 2^30. `model_seconds` gets the time that the planner
 * assumes for it on GPUs. BIGEIG_ERROR_VERIFY if the result is wrong. */
BIGEIG_API bigeig_status bigeig_check_collective(bigeig_context *ctx, char kind, int64_t bytes,
                                                 double *seconds, double *model_seconds);

/* ---- Progress and times ---- */

typedef enum bigeig_stage {
    BIGEIG_STAGE_SETUP = 0,           /* planning and allocation */
    BIGEIG_STAGE_LOAD = 1,            /* input to the devices */
    BIGEIG_STAGE_CHOLESKY = 2,        /* B = L L^H */
    BIGEIG_STAGE_STANDARD_FORM = 3,   /* generalized problem to standard one */
    BIGEIG_STAGE_BAND = 4,            /* dense to band */
    BIGEIG_STAGE_CHASE = 5,           /* band to tridiagonal */
    BIGEIG_STAGE_TREE = 6,            /* divide and conquer: the eigenvalues */
    BIGEIG_STAGE_TREE_VECTORS = 7,    /* vectors of the tridiagonal matrix */
    BIGEIG_STAGE_CHASE_VECTORS = 8,   /* ... of the band matrix */
    BIGEIG_STAGE_BAND_VECTORS = 9,    /* ... of the dense matrix */
    BIGEIG_STAGE_FACTOR_VECTORS = 10, /* ... of the generalized problem */
    BIGEIG_STAGE_DIRECT = 11,         /* the direct method's one library call */
    BIGEIG_STAGE_STORE = 12,          /* results to the caller */
    BIGEIG_STAGE_PRODUCT = 13,        /* a product with a resident matrix */
    BIGEIG_STAGE_INTERIORS = 14,      /* the small eigenproblems that sampled vectors need */
    BIGEIG_STAGE_SAMPLES = 15,        /* a few products with each vector of the band matrix */
    BIGEIG_STAGE_REBUILD = 16         /* those vectors, from the products */
} bigeig_stage;

/* NULL past the last stage, so that a loop from 0 lists them all. */
BIGEIG_API const char *bigeig_stage_name(bigeig_stage stage);

/* Wall-clock seconds that the last call spent in a stage. */
BIGEIG_API double bigeig_stage_seconds(const bigeig_context *ctx, bigeig_stage stage);

/* Called during a solve, on the thread that called the solver. `done` rises from 0 to 1 over the
 * whole solve. Stages can repeat, and need not come in the order of their numbers. Return nonzero
 * to cancel it. */
typedef int (*bigeig_progress)(void *user, bigeig_stage stage, double done);

/* A callback of NULL stops the reports. */
BIGEIG_API void bigeig_set_progress(bigeig_context *ctx, bigeig_progress callback, void *user);

/* Later calls that are given GPU arrays wait for this cudaStream_t alone. NULL, the default, means
 * all work on the card; CUDA's default stream is cudaStreamLegacy. */
BIGEIG_API void bigeig_set_stream(bigeig_context *ctx, void *cuda_stream);

/* Should free the device memory that the program can spare, such as an allocator's pool. Called at
 * most once for a plan, on the calling thread and before any work, if the job does not fit or its
 * eigenvectors need several rounds. The job is then planned again. */
typedef void (*bigeig_reclaim)(void *user);
BIGEIG_API void bigeig_set_reclaim(bigeig_context *ctx, bigeig_reclaim callback, void *user);

/* ---- The planner. Set `size` to sizeof the struct and zero the rest, as in
 *      bigeig_job job = {.size = sizeof job}. Later releases add fields at the end, and
 *      earlier ones refuse a job in which those are not zero. ---- */

#define BIGEIG_MAX_DEVICES 32   /* of one process */
#define BIGEIG_MAX_WORKERS 1024 /* devices of all the processes of an MPI job */
#define BIGEIG_MAX_PURPOSES 16
#define BIGEIG_MAX_ORDER 16777216 /* of an eigenproblem, or a symmetric resident matrix */

typedef enum bigeig_method {
    BIGEIG_METHOD_AUTO = 0,
    BIGEIG_METHOD_TWO_STAGE = 1,
    BIGEIG_METHOD_DIRECT = 2,   /* one call of cuSOLVER or LAPACK */
    BIGEIG_METHOD_ONE_STAGE = 3 /* for small matrices: a band of width 1, so no chase */
} bigeig_method;

/* As the `method` setting spells it. NULL past the last method. */
BIGEIG_API const char *bigeig_method_name(bigeig_method method);

typedef enum bigeig_purpose {
    BIGEIG_PURPOSE_MATRIX = 0,    /* A, and the band reflectors that replace it */
    BIGEIG_PURPOSE_FACTOR = 1,    /* B, then its Cholesky factor */
    BIGEIG_PURPOSE_SWEEPS = 2,    /* reflectors from band to tridiagonal, and saved bands */
    BIGEIG_PURPOSE_TREE = 3,      /* divide and conquer */
    BIGEIG_PURPOSE_SLAB = 4,      /* the eigenvectors being finished */
    BIGEIG_PURPOSE_WORKSPACE = 5, /* scratch */
    BIGEIG_PURPOSE_LIBRARY = 6,   /* workspace of cuSOLVER or LAPACK */
    BIGEIG_PURPOSE_STAGING = 7,   /* host buffers for transfers */
    BIGEIG_PURPOSE_SAMPLES = 8,   /* what eigenvectors are rebuilt from */
    BIGEIG_PURPOSE_RESIDENT = 9   /* the resident matrix that gets the eigenvectors */
} bigeig_purpose;

/* NULL past the last purpose. */
BIGEIG_API const char *bigeig_purpose_name(bigeig_purpose purpose);

typedef struct bigeig_job {
    size_t size;
    int64_t n;
    int64_t columns; /* eigenvectors wanted at most; 0 means n */
    char precision;  /* 's', 'd', 'c' or 'z' */
    char jobz;       /* 'N' values, 'V' vectors too */
    int itype;       /* 0 for a standard problem; 1, 2 or 3 for a generalized one */
    /* Nonzero: a plan counts a resident matrix of n by `columns` for the eigenvectors, which you
     * have yet to create. A solve ignores it. */
    int64_t resident;
} bigeig_job;

typedef struct bigeig_memory {
    uint64_t bytes;                           /* the peak */
    uint64_t by_purpose[BIGEIG_MAX_PURPOSES]; /* at the peak; they add up to `bytes` */
} bigeig_memory;

typedef struct bigeig_plan {
    size_t size;
    bigeig_method method; /* never BIGEIG_METHOD_AUTO for a solve */
    int devices;          /* the job uses the first so many of `context_device` */
    int64_t band, block, leaf;
    int64_t slab;   /* eigenvectors that one device finishes at a time */
    int64_t rounds; /* slabs per device */
    /* The least `device_memory` under which the job runs on the devices alone. */
    uint64_t least_device_bytes;
    /* What a card must have besides the planned bytes, for CUDA itself. 0 for cpu devices. */
    uint64_t device_overhead;
    /* Besides the caller's arrays. Its matrix, factor, sweeps and samples are what the devices do
     * not hold. */
    bigeig_memory host;
    bigeig_memory device[BIGEIG_MAX_DEVICES];
    uint64_t available[BIGEIG_MAX_DEVICES]; /* what the job could have taken on each device */
    /* A rough time from host array to host array. Absent GPUs count as H100s. For several
     * it is a model. 0 for cpu devices, resident matrices and jobs that do not fit. */
    double seconds;
    /* The context's number for the device that device[i] and available[i] describe. It is i unless
     * the job passes over a device with little memory free. */
    int context_device[BIGEIG_MAX_DEVICES];
    /* Over MPI: the host memory that every rank adds, whether it has a device or not. `devices` may
     * then pass BIGEIG_MAX_DEVICES; the arrays describe the first, and bigeig_plan_memory any. */
    uint64_t rank_overhead;
    uint64_t internal[32];
    /* 0 if all the chase's reflectors are kept. Otherwise they are made again whenever they are
     * needed, in so many turns. */
    int64_t turns;
    /* The order of the band's interiors if eigenvectors may be rebuilt from samples, or else 0.
     * `seconds` assumes that all are, and `exact_seconds` that the spectrum is too crowded for any.
     * The memory is enough for any spectrum. */
    int64_t interior;
    double exact_seconds;
} bigeig_plan;

/* The plan that a solve on this context would follow now. Allocates nothing. If the job does not
 * fit, the status is BIGEIG_ERROR_DEVICE_MEMORY, the plan is the least one, and the message says
 * what would fit. */
BIGEIG_API bigeig_status bigeig_plan_solve(bigeig_context *ctx, const bigeig_job *job,
                                           bigeig_plan *plan);

/* The same for `gpus` cards of `gpu_bytes` each that need not be present. Does not start CUDA.
 * config may be NULL; its devices, max_devices and device_memory are not used. */
BIGEIG_API bigeig_status bigeig_plan_solve_on(const bigeig_config *config, int gpus,
                                              uint64_t gpu_bytes, const bigeig_job *job,
                                              bigeig_plan *plan);

/* The same for an MPI job on `nodes` nodes, each with `gpus_per_node` such cards. */
BIGEIG_API bigeig_status bigeig_plan_solve_across(const bigeig_config *config, int nodes,
                                                  int gpus_per_node, uint64_t gpu_bytes,
                                                  const bigeig_job *job, bigeig_plan *plan);

/* What one of a plan's devices holds, and what the library holds on the host for it. */
BIGEIG_API bigeig_status bigeig_plan_memory(const bigeig_plan *plan, int device,
                                            bigeig_memory *on_device, bigeig_memory *on_host);

/* The plan that the context's last solve followed, or was refused with. */
BIGEIG_API bigeig_status bigeig_last_plan(const bigeig_context *ctx, bigeig_plan *plan);

/* ---- Eigenproblems ---- */

/* All eigenvalues of A, ascending, into w.
 *
 *   jobz  'N': A is only read. 'V': A is overwritten by the orthonormal eigenvectors.
 *   uplo  'L' or 'U': the triangle that holds A. The other one, and the imaginary part of the
 *         diagonal, may hold anything.
 *   lda   at least max(1, n) */
BIGEIG_API bigeig_status bigeig_ssyevd(bigeig_context *ctx, char jobz, char uplo, int64_t n,
                                       float *a, int64_t lda, float *w);
BIGEIG_API bigeig_status bigeig_dsyevd(bigeig_context *ctx, char jobz, char uplo, int64_t n,
                                       double *a, int64_t lda, double *w);
BIGEIG_API bigeig_status bigeig_cheevd(bigeig_context *ctx, char jobz, char uplo, int64_t n,
                                       bigeig_complex_float *a, int64_t lda, float *w);
BIGEIG_API bigeig_status bigeig_zheevd(bigeig_context *ctx, char jobz, char uplo, int64_t n,
                                       bigeig_complex_double *a, int64_t lda, double *w);

/* Part of the spectrum.
 *
 *   range        'A' all; 'V' those in (vl, vu]; 'I' the il-th to the iu-th, counted from 1.
 *                The bounds of another range are ignored.
 *   found        how many there are (in host memory)
 *   w            gets them all: room for iu - il + 1 with 'I', otherwise for n
 *   z, ldz       get the vectors, and A is only read. With z NULL they go to A's first columns.
 *   max_columns  write at most so many vectors, and plan for no more; 0 means no bound. If more are
 *                found, the lowest are written and the status is BIGEIG_ERROR_TRUNCATED. */
BIGEIG_API bigeig_status bigeig_ssyevdx(bigeig_context *ctx, char jobz, char range, char uplo,
                                        int64_t n, float *a, int64_t lda, float vl, float vu,
                                        int64_t il, int64_t iu, int64_t *found, float *w, float *z,
                                        int64_t ldz, int64_t max_columns);
BIGEIG_API bigeig_status bigeig_dsyevdx(bigeig_context *ctx, char jobz, char range, char uplo,
                                        int64_t n, double *a, int64_t lda, double vl, double vu,
                                        int64_t il, int64_t iu, int64_t *found, double *w,
                                        double *z, int64_t ldz, int64_t max_columns);
BIGEIG_API bigeig_status bigeig_cheevdx(bigeig_context *ctx, char jobz, char range, char uplo,
                                        int64_t n, bigeig_complex_float *a, int64_t lda, float vl,
                                        float vu, int64_t il, int64_t iu, int64_t *found, float *w,
                                        bigeig_complex_float *z, int64_t ldz, int64_t max_columns);
BIGEIG_API bigeig_status bigeig_zheevdx(bigeig_context *ctx, char jobz, char range, char uplo,
                                        int64_t n, bigeig_complex_double *a, int64_t lda, double vl,
                                        double vu, int64_t il, int64_t iu, int64_t *found,
                                        double *w, bigeig_complex_double *z, int64_t ldz,
                                        int64_t max_columns);

/* Generalized problems with a positive definite B.
 *
 *   itype  1: A x = w B x.  2: A B x = w x.  3: B A x = w x.
 *          The vectors satisfy X^H B X = I (types 1 and 2) or X^H inv(B) X = I (type 3).
 *   b      its triangle `uplo` is overwritten, last of all, by the Cholesky factor */
BIGEIG_API bigeig_status bigeig_ssygvd(bigeig_context *ctx, int itype, char jobz, char uplo,
                                       int64_t n, float *a, int64_t lda, float *b, int64_t ldb,
                                       float *w);
BIGEIG_API bigeig_status bigeig_dsygvd(bigeig_context *ctx, int itype, char jobz, char uplo,
                                       int64_t n, double *a, int64_t lda, double *b, int64_t ldb,
                                       double *w);
BIGEIG_API bigeig_status bigeig_chegvd(bigeig_context *ctx, int itype, char jobz, char uplo,
                                       int64_t n, bigeig_complex_float *a, int64_t lda,
                                       bigeig_complex_float *b, int64_t ldb, float *w);
BIGEIG_API bigeig_status bigeig_zhegvd(bigeig_context *ctx, int itype, char jobz, char uplo,
                                       int64_t n, bigeig_complex_double *a, int64_t lda,
                                       bigeig_complex_double *b, int64_t ldb, double *w);

/* Part of the spectrum of a generalized problem.
 *
 *   fact  'N': b holds B, and gets its factor. 'F': b holds the factor that an earlier call or
 *         LAPACK's potrf left there, with its real diagonal, and is only read. */
BIGEIG_API bigeig_status bigeig_ssygvdx(bigeig_context *ctx, int itype, char fact, char jobz,
                                        char range, char uplo, int64_t n, float *a, int64_t lda,
                                        float *b, int64_t ldb, float vl, float vu, int64_t il,
                                        int64_t iu, int64_t *found, float *w, float *z, int64_t ldz,
                                        int64_t max_columns);
BIGEIG_API bigeig_status bigeig_dsygvdx(bigeig_context *ctx, int itype, char fact, char jobz,
                                        char range, char uplo, int64_t n, double *a, int64_t lda,
                                        double *b, int64_t ldb, double vl, double vu, int64_t il,
                                        int64_t iu, int64_t *found, double *w, double *z,
                                        int64_t ldz, int64_t max_columns);
BIGEIG_API bigeig_status bigeig_chegvdx(bigeig_context *ctx, int itype, char fact, char jobz,
                                        char range, char uplo, int64_t n, bigeig_complex_float *a,
                                        int64_t lda, bigeig_complex_float *b, int64_t ldb, float vl,
                                        float vu, int64_t il, int64_t iu, int64_t *found, float *w,
                                        bigeig_complex_float *z, int64_t ldz, int64_t max_columns);
BIGEIG_API bigeig_status bigeig_zhegvdx(bigeig_context *ctx, int itype, char fact, char jobz,
                                        char range, char uplo, int64_t n, bigeig_complex_double *a,
                                        int64_t lda, bigeig_complex_double *b, int64_t ldb,
                                        double vl, double vu, int64_t il, int64_t iu,
                                        int64_t *found, double *w, bigeig_complex_double *z,
                                        int64_t ldz, int64_t max_columns);

/* ---- Resident matrices. Their errors are reported to their context. ---- */

typedef struct bigeig_matrix bigeig_matrix;

/* What a resident matrix would take, as bigeig_plan_solve says it for a solve. */
BIGEIG_API bigeig_status bigeig_plan_matrix(bigeig_context *ctx, char precision, char shape,
                                            int64_t m, int64_t n, bigeig_plan *plan);

/* The same for cards that need not be present, as in bigeig_plan_solve_on. */
BIGEIG_API bigeig_status bigeig_plan_matrix_on(const bigeig_config *config, int gpus,
                                               uint64_t gpu_bytes, char precision, char shape,
                                               int64_t m, int64_t n, bigeig_plan *plan);

/* Spreads an m by n matrix over the context's devices.
 *
 *   shape  'G' general; 'L' or 'U' symmetric or Hermitian, given by that triangle (m = n)
 *   a      is copied. NULL makes a matrix of zeros, to be filled block by block. */
BIGEIG_API bigeig_status bigeig_smatrix_create(bigeig_context *ctx, bigeig_matrix **matrix,
                                               char shape, int64_t m, int64_t n, const float *a,
                                               int64_t lda);
BIGEIG_API bigeig_status bigeig_dmatrix_create(bigeig_context *ctx, bigeig_matrix **matrix,
                                               char shape, int64_t m, int64_t n, const double *a,
                                               int64_t lda);
BIGEIG_API bigeig_status bigeig_cmatrix_create(bigeig_context *ctx, bigeig_matrix **matrix,
                                               char shape, int64_t m, int64_t n,
                                               const bigeig_complex_float *a, int64_t lda);
BIGEIG_API bigeig_status bigeig_zmatrix_create(bigeig_context *ctx, bigeig_matrix **matrix,
                                               char shape, int64_t m, int64_t n,
                                               const bigeig_complex_double *a, int64_t lda);

/* Replaces the block of `rows` by `cols` entries that starts at (row, col), counted from 0. With
 * shape 'L' or 'U', entries of the block outside that triangle are ignored. */
BIGEIG_API bigeig_status bigeig_smatrix_set(bigeig_matrix *matrix, int64_t row, int64_t col,
                                            int64_t rows, int64_t cols, const float *block,
                                            int64_t ld);
BIGEIG_API bigeig_status bigeig_dmatrix_set(bigeig_matrix *matrix, int64_t row, int64_t col,
                                            int64_t rows, int64_t cols, const double *block,
                                            int64_t ld);
BIGEIG_API bigeig_status bigeig_cmatrix_set(bigeig_matrix *matrix, int64_t row, int64_t col,
                                            int64_t rows, int64_t cols,
                                            const bigeig_complex_float *block, int64_t ld);
BIGEIG_API bigeig_status bigeig_zmatrix_set(bigeig_matrix *matrix, int64_t row, int64_t col,
                                            int64_t rows, int64_t cols,
                                            const bigeig_complex_double *block, int64_t ld);

/* Reads such a block. With shape 'L' or 'U' it gets the entries of both triangles. */
BIGEIG_API bigeig_status bigeig_smatrix_get(bigeig_matrix *matrix, int64_t row, int64_t col,
                                            int64_t rows, int64_t cols, float *block, int64_t ld);
BIGEIG_API bigeig_status bigeig_dmatrix_get(bigeig_matrix *matrix, int64_t row, int64_t col,
                                            int64_t rows, int64_t cols, double *block, int64_t ld);
BIGEIG_API bigeig_status bigeig_cmatrix_get(bigeig_matrix *matrix, int64_t row, int64_t col,
                                            int64_t rows, int64_t cols, bigeig_complex_float *block,
                                            int64_t ld);
BIGEIG_API bigeig_status bigeig_zmatrix_get(bigeig_matrix *matrix, int64_t row, int64_t col,
                                            int64_t rows, int64_t cols,
                                            bigeig_complex_double *block, int64_t ld);

/* y = alpha op(A) x + beta y, with trans 'N', 'T' or 'C'. As in BLAS, strides may be negative,
 * beta = 0 does not read y, alpha = 0 does not read x, and an empty A leaves y as it is.
 * The complex functions also take a real A of their precision, and read it once. */
BIGEIG_API bigeig_status bigeig_sgemv(bigeig_matrix *matrix, char trans, float alpha,
                                      const float *x, int64_t incx, float beta, float *y,
                                      int64_t incy);
BIGEIG_API bigeig_status bigeig_dgemv(bigeig_matrix *matrix, char trans, double alpha,
                                      const double *x, int64_t incx, double beta, double *y,
                                      int64_t incy);
BIGEIG_API bigeig_status bigeig_cgemv(bigeig_matrix *matrix, char trans, bigeig_complex_float alpha,
                                      const bigeig_complex_float *x, int64_t incx,
                                      bigeig_complex_float beta, bigeig_complex_float *y,
                                      int64_t incy);
BIGEIG_API bigeig_status bigeig_zgemv(bigeig_matrix *matrix, char trans,
                                      bigeig_complex_double alpha, const bigeig_complex_double *x,
                                      int64_t incx, bigeig_complex_double beta,
                                      bigeig_complex_double *y, int64_t incy);

/* The same for `count` vectors, the columns of X and Y. As in BLAS, an empty A gives beta Y. */
BIGEIG_API bigeig_status bigeig_sgemm(bigeig_matrix *matrix, char trans, int64_t count, float alpha,
                                      const float *x, int64_t ldx, float beta, float *y,
                                      int64_t ldy);
BIGEIG_API bigeig_status bigeig_dgemm(bigeig_matrix *matrix, char trans, int64_t count,
                                      double alpha, const double *x, int64_t ldx, double beta,
                                      double *y, int64_t ldy);
BIGEIG_API bigeig_status bigeig_cgemm(bigeig_matrix *matrix, char trans, int64_t count,
                                      bigeig_complex_float alpha, const bigeig_complex_float *x,
                                      int64_t ldx, bigeig_complex_float beta,
                                      bigeig_complex_float *y, int64_t ldy);
BIGEIG_API bigeig_status bigeig_zgemm(bigeig_matrix *matrix, char trans, int64_t count,
                                      bigeig_complex_double alpha, const bigeig_complex_double *x,
                                      int64_t ldx, bigeig_complex_double beta,
                                      bigeig_complex_double *y, int64_t ldy);

/* Waits for a call that another thread is making on the same context, so a progress callback must
 * not call it. NULL is allowed. */
BIGEIG_API void bigeig_matrix_destroy(bigeig_matrix *matrix);

/* ---- Eigenproblems with no array: sources and sinks ---- */

/* Part of a matrix, in the job's precision. It is valid until the callback returns. */
typedef struct bigeig_block {
    void *entries;
    int64_t ld;
    int64_t row, col; /* of its first entry, counted from 0 */
    int64_t rows, cols;
    int gpu; /* CUDA's number for the card that is to read or write it, or -1 in host memory */
} bigeig_block;

/* Called on the thread that called the solver, and must not use its context. Return nonzero to
 * cancel the solve. */
typedef int (*bigeig_block_callback)(void *user, const bigeig_block *block);

/* Called in the same way, once the number of eigenvectors is known, and again if the solve must
 * start over. Returns an array with so many columns, or NULL to cancel the solve. */
typedef void *(*bigeig_allocate)(void *user, int64_t columns);

/* Where a matrix comes from, or goes to. Set `size` to sizeof the struct, and one of `array`,
 * `matrix`, `callback` and `allocate`; zero what you do not need. */
typedef struct bigeig_operand {
    size_t size;
    void *array;
    int64_t ld;
    bigeig_matrix *matrix; /* of the same context */
    bigeig_block_callback callback;
    void *user;
    int64_t on_gpu;           /* nonzero: the callback takes blocks where the device has them */
    bigeig_allocate allocate; /* only for z; its array has the leading dimension `ld` */
    /* These make `array` the entries of a sparse source, by compressed columns in host memory.
     * Column j has the entries from starts[j] to before starts[j + 1], and `rows` has the row of
     * each. Both count from starts[0], which is 0 or 1. A column's rows ascend, and entries with
     * the same row are added. */
    const int64_t *starts, *rows;
    /* Only for b. 'N': its array gets the Cholesky factor. 'F': it holds that factor already. */
    int64_t fact;
} bigeig_operand;

/* Sets all of a resident matrix from a source that is no resident matrix. */
BIGEIG_API bigeig_status bigeig_matrix_fill(bigeig_matrix *matrix, const bigeig_operand *a);

/* bigeig_?syevdx or bigeig_?sygvdx, as `job` says, on operands. `job->columns` is max_columns.
 *
 *   a, b  sources, which are only read unless b's fact is 'N'; b is NULL for a standard problem. A
 *         callback fills the entries of each block that are in the triangle `uplo`. It may get a
 *         block twice.
 *   w     real, in the job's precision. It is written before a sink is first called.
 *   z     the sink; may be NULL for jobz 'N'. A callback gets blocks of whole eigenvectors, each
 *         once and in no fixed order. Column j belongs to w[j]. A resident matrix has shape 'G'. */
BIGEIG_API bigeig_status bigeig_solve(bigeig_context *ctx, const bigeig_job *job, char range,
                                      char uplo, const bigeig_operand *a, const bigeig_operand *b,
                                      double vl, double vu, int64_t il, int64_t iu, int64_t *found,
                                      void *w, const bigeig_operand *z);

/* ---- Stacks: many eigenproblems of one shape ---- */

/* A stride is the number of entries from one problem's array to the next one's. It may be negative.
 * With 0, or with an operand that is no dense array, all problems share that A or B. A shared B
 * whose fact is 'N' is factored only once. */
typedef struct bigeig_stack {
    size_t size;
    int64_t count;
    int64_t a_stride, b_stride, w_stride, z_stride;
} bigeig_stack;

/* bigeig_solve for each problem of the stack. The arguments are those of the first.
 *
 *   z      an array. It may be a's own, with the same stride.
 *   found  has `count` entries. Unless an argument is refused, each gets its problem's number of
 *          eigenvalues, or -1 if that was not solved. The first -1 is the problem that failed. */
BIGEIG_API bigeig_status bigeig_solve_stack(bigeig_context *ctx, const bigeig_job *job,
                                            const bigeig_stack *stack, char range, char uplo,
                                            const bigeig_operand *a, const bigeig_operand *b,
                                            double vl, double vu, int64_t il, int64_t iu,
                                            int64_t *found, void *w, const bigeig_operand *z);

#ifdef __cplusplus
}
#endif

#endif
