#include "calls.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* Older headers lack these, so they get other names. */
typedef cusolverStatus_t Xsygvd_bufferSize(cusolverDnHandle_t, cusolverDnParams_t,
                                           cusolverEigType_t, cusolverEigMode_t, cublasFillMode_t,
                                           int64_t, cudaDataType, const void *, int64_t,
                                           cudaDataType, const void *, int64_t, cudaDataType,
                                           const void *, cudaDataType, size_t *, size_t *);
typedef cusolverStatus_t Xsygvd(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigType_t,
                                cusolverEigMode_t, cublasFillMode_t, int64_t, cudaDataType, void *,
                                int64_t, cudaDataType, void *, int64_t, cudaDataType, void *,
                                cudaDataType, void *, size_t, void *, size_t, int *);
typedef cusolverStatus_t XsyevBatched_bufferSize(cusolverDnHandle_t, cusolverDnParams_t,
                                                 cusolverEigMode_t, cublasFillMode_t, int64_t,
                                                 cudaDataType, const void *, int64_t, cudaDataType,
                                                 const void *, cudaDataType, size_t *, size_t *,
                                                 int64_t);
typedef cusolverStatus_t XsyevBatched(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                      cublasFillMode_t, int64_t, cudaDataType, void *, int64_t,
                                      cudaDataType, void *, cudaDataType, void *, size_t, void *,
                                      size_t, int *, int64_t);

static const char *const names[] = {"syevd",  "syevdx",  "sygvd",  "sygvdx",
                                    "Xsyevd", "Xsyevdx", "Xsygvd", "XsyevBatched"};

job job_of(routine which, char precision, int n) {
    return (job){which,
                 precision,
                 CUSOLVER_EIG_TYPE_1,
                 CUSOLVER_EIG_MODE_VECTOR,
                 CUSOLVER_EIG_RANGE_ALL,
                 CUBLAS_FILL_MODE_LOWER,
                 n,
                 .lda = n + 3,
                 .ldb = n + 5,
                 .il = 3,
                 .iu = n / 3,
                 .count = 1,
                 .vl = -0.25,
                 .vu = 0.125};
}

const char *describe(const job *j) {
    static char text[120];
    snprintf(text, sizeof text, "%c %s, %d x %d, itype %d, jobz %d, range %d, uplo %d",
             j->precision, names[j->routine], j->count, j->n, j->itype, j->jobz, j->range, j->uplo);
    return text;
}

void *real_cusolver(void) {
    static void *library;
    Dl_info owner;
    if (!library && dladdr((void *)cusolverDnGetStream, &owner))
        library = dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return library;
}

bool has_routine(void *library, routine which) {
    char name[32];
    snprintf(name, sizeof name, "cusolverDn%s%s", which < X_EVD ? "D" : "", names[which]);
    return dlsym(library, name);
}

#define CALL(name, ...)                                                                            \
    ((__typeof__(cusolverDn##name) *)dlsym(library, "cusolverDn" #name))(handle, __VA_ARGS__)
#define CALL_NEWER(name, ...)                                                                      \
    ((name *)dlsym(library, "cusolverDn" #name))(                                                  \
        handle, __VA_ARGS__) /* NOLINT(bugprone-macro-parentheses) */

/* clang-format off */
#define MATRIX j->uplo, j->n, at->a, j->lda
#define PENCIL MATRIX, at->b, j->ldb
#define SUBSET(real) (real)j->vl, (real)j->vu, j->il, j->iu, found
#define IN_PRECISION(p, real, suffix, ...)                                                         \
    (j->routine == EVD  ? CALL(p##evd##suffix, j->jobz, MATRIX, at->w, __VA_ARGS__) :              \
     j->routine == EVDX ? CALL(p##evdx##suffix, j->jobz, j->range, MATRIX, SUBSET(real), at->w,    \
                               __VA_ARGS__) :                                                      \
     j->routine == GVD  ? CALL(p##gvd##suffix, j->itype, j->jobz, PENCIL, at->w, __VA_ARGS__) :    \
                          CALL(p##gvdx##suffix, j->itype, j->jobz, j->range, PENCIL, SUBSET(real), \
                               at->w, __VA_ARGS__))
#define TYPED(...)                                                                                 \
    (j->precision == 's' ? IN_PRECISION(Ssy, float, __VA_ARGS__) :                                 \
     j->precision == 'd' ? IN_PRECISION(Dsy, double, __VA_ARGS__) :                                \
     j->precision == 'c' ? IN_PRECISION(Che, float, __VA_ARGS__) :                                 \
                           IN_PRECISION(Zhe, double, __VA_ARGS__))

#define X_MATRIX j->uplo, j->n, g.type, at->a, j->lda
#define X_VALUES g.w_type, at->w, g.type
#define GENERIC(suffix, ...)                                                                       \
    (j->routine == X_EVD  ? CALL(Xsyevd##suffix, NULL, j->jobz, X_MATRIX, X_VALUES, __VA_ARGS__) : \
     j->routine == X_EVDX ? CALL(Xsyevdx##suffix, NULL, j->jobz, j->range, X_MATRIX, &g.vl, &g.vu, \
                                 j->il, j->iu, &g.found, X_VALUES, __VA_ARGS__) :                  \
     j->routine == X_GVD  ? CALL_NEWER(Xsygvd##suffix, NULL, j->itype, j->jobz, X_MATRIX, g.type,  \
                                       at->b, j->ldb, X_VALUES, __VA_ARGS__) :                     \
                            CALL_NEWER(XsyevBatched##suffix, NULL, j->jobz, X_MATRIX, X_VALUES,    \
                                       __VA_ARGS__, j->count))
/* clang-format on */

typedef struct {
    cudaDataType type, w_type;
    union {
        float single;
        double twice;
    } vl, vu;
    int64_t found;
} generic_arguments;

static generic_arguments generic_arguments_of(const job *j, int found) {
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    static const char precisions[] = "sdcz";
    const bool single = real_bytes(j) == sizeof(float);
    generic_arguments g = {types[strchr(precisions, j->precision) - precisions],
                           types[single == j->mixed_types],
                           {.twice = j->vl},
                           {.twice = j->vu},
                           found};
    if (single) {
        g.vl.single = (float)j->vl;
        g.vu.single = (float)j->vu;
    }
    return g;
}

int query(void *library, cusolverDnHandle_t handle, const job *j, sizes *answer) {
    const arrays *at = &(arrays){0};
    int lwork = 0, *found = &(int){0};
    generic_arguments g = generic_arguments_of(j, 0);
    *answer = (sizes){0};
    if (j->routine >= X_EVD)
        return (int)GENERIC(_bufferSize, &answer->on_device, &answer->on_host);
    const int status = (int)TYPED(_bufferSize, &lwork);
    answer->on_device = (size_t)lwork * entry_bytes(j);
    return status;
}

int solve(void *library, cusolverDnHandle_t handle, const job *j, const arrays *at, sizes given,
          int *found) {
    if (j->routine < X_EVD)
        return (int)TYPED(, at->work, (int)(given.on_device / entry_bytes(j)), at->info);
    generic_arguments g = generic_arguments_of(j, *found);
    const int status =
        (int)GENERIC(, at->work, given.on_device, at->host_work, given.on_host, at->info);
    *found = (int)g.found;
    return status;
}
