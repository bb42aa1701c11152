/* The entry points are the drop-in's own, and come here in place of its routing. The tests call
 * them by NVIDIA's header, so a wrong parameter there still gives a wrong answer. */
#include "stand_in.h"

#include "api/private.h"
#include "compat/cusolver/arguments.h"
#include "compat/cusolver/routing.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <dlfcn.h>
#include <stdlib.h>

struct cusolverDnContext {
    cudaStream_t stream;
};

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle) {
    *handle = calloc(1, sizeof **handle);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
    free(handle);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnGetStream(cusolverDnHandle_t handle, cudaStream_t *stream) {
    *stream = handle->stream;
    return CUSOLVER_STATUS_SUCCESS;
}

static int64_t bytes_needed(const cusolver_call *c) {
    return 4 * c->given.n * c->given.n * c->count * element_bytes(c->type) + stand_in.extra_bytes;
}

/* A length that does not fit an int wraps round. */
int route_cusolver_query(const cusolver_routine *routine, const cusolver_arguments *given,
                         const void *caller) {
    (void)caller;
    cusolver_call c = read_call(routine, given);
    if (!has_good_arguments(&c))
        return CUSOLVER_STATUS_INVALID_VALUE;
    if (routine->generic) {
        *given->bytes_answer = (size_t)bytes_needed(&c);
        *given->host_bytes_answer = 16;
    } else {
        *given->lwork_answer = (int)(bytes_needed(&c) / element_bytes(c.type));
    }
    return CUSOLVER_STATUS_SUCCESS;
}

#define FROM(library, function) ((__typeof__(&(function)))dlsym(library, #function))

static int solve_on_host(cusolver_call *c) {
    static bigeig_context *ctx;
    void *library = dlopen(BIGEIG_LIBRARY, RTLD_NOW);
    if (!ctx)
        FROM(library, bigeig_create)(&ctx, NULL);
    const private_calls *calls = FROM(library, bigeig_private)(PRIVATE_VERSION);
    const eigen_arguments arguments = native_arguments(c);
    const bigeig_status status = calls->solve(ctx, &arguments);
    *c->given.info = status ? (int)(c->given.n + FROM(library, bigeig_last_minor)(ctx)) : 0;
    return CUSOLVER_STATUS_SUCCESS;
}

/* Like cuSOLVER, it calls its own Xsyevd through the dynamic linker. */
static int solve_first_of_stack(const cusolver_arguments *g) {
    return (int)cusolverDnXsyevd(
        g->handle, g->params, (cusolverEigMode_t)g->jobz, (cublasFillMode_t)g->uplo, g->n,
        (cudaDataType)g->a_type, g->a, g->lda, (cudaDataType)g->w_type, g->w,
        (cudaDataType)g->compute_type, g->work, g->bytes, g->host_work, g->host_bytes, g->info);
}

int route_cusolver_solve(const cusolver_routine *routine, const cusolver_arguments *given,
                         const void *caller) {
    (void)caller;
    cusolver_call c = read_call(routine, given);
    stand_in.solves++;
    if (!has_good_arguments(&c) || c.bytes < bytes_needed(&c))
        return CUSOLVER_STATUS_INVALID_VALUE;
    cudaStreamSynchronize(((cusolverDnHandle_t)given->handle)->stream);
    int status = CUSOLVER_STATUS_SUCCESS;
    for (; !status && c.count > 0; finish_matrix(&c))
        status = routine->stacked ? solve_first_of_stack(&c.given)
                 : stand_in.idle  ? CUSOLVER_STATUS_SUCCESS
                                  : solve_on_host(&c);
    return status;
}
