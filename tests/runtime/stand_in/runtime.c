/* These come before the real runtime on the link line, which supplies the calls that no test makes.
 */
#include "runtime.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name)

stand_in_state stand_in;
_Thread_local struct CUctx_st *current_context;

struct CUstream_st {
    struct CUctx_st *context;
};

/* All streams share one queue of copies, which run at the next wait. */
static struct {
    void *to;
    const void *from;
    size_t bytes;
} queued[4096];
static size_t queued_count;

static bool is_default(cudaStream_t stream) {
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

cudaError_t cudaSetDevice(int device) {
    current_context = &stand_in.primary[device];
    *current_context = (struct CUctx_st){device, true};
    return cudaSuccess;
}

/* What nearly every call of the runtime does first. */
static cudaError_t use(cudaStream_t stream) {
    if (!current_context)
        (void)cudaSetDevice(0);
    stand_in.strays += !is_default(stream) && stream->context != current_context;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
    *device = current_context ? current_context->device : 0;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = 2;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    *properties = (struct cudaDeviceProp){.name = "a stand-in", .major = 8, .totalGlobalMem = ~0U};
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    *value = attribute == cudaDevAttrMemoryPoolsSupported && !stand_in.no_pools;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    (void)use(NULL);
    *stream = malloc(sizeof **stream);
    (*stream)->context = current_context;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    (void)use(stream);
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    for (size_t i = 0; i < queued_count; i++)
        memcpy(queued[i].to, queued[i].from, queued[i].bytes);
    queued_count = 0;
    stand_in.waits++;
    (void)use(stream);
    return stand_in.wait_error;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    if (queued_count == sizeof queued / sizeof *queued)
        abort();
    queued[queued_count].to = to;
    queued[queued_count].from = from;
    queued[queued_count++].bytes = bytes;
    return use(stream);
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream) {
    memset(memory, value, bytes);
    stand_in.last_filled = stream;
    return use(stream);
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    *memory = malloc(bytes);
    stand_in.allocations++;
    return use(NULL);
}

cudaError_t cudaFree(void *memory) {
    for (size_t i = 0; i < queued_count; i++)
        stand_in.strays += queued[i].to == memory;
    stand_in.allocations -= memory != NULL;
    free(memory);
    return use(NULL);
}

static cudaError_t use_pool(cudaStream_t stream) {
    (void)use(stream);
    return stand_in.no_pools ? cudaErrorNotSupported : cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
    *pool = (cudaMemPool_t)&stand_in;
    return use_pool(NULL);
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    return use_pool(stream) ?: cudaMalloc(memory, bytes);
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
    return use_pool(stream) ?: cudaStreamSynchronize(stream) ?: cudaFree(memory);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    stand_in.last_recorded = stream;
    return use(stream);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *found, const void *pointer) {
    *found = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered};
    return use(NULL);
}

#define CALL(name, result, ...) \
    cudaError_t name(__VA_ARGS__) { \
        return result; \
    }
CALL(cudaGetLastError, cudaSuccess, void)
CALL(cudaHostAlloc, cudaMalloc(memory, bytes), void **memory, size_t bytes, unsigned flags)
CALL(cudaFreeHost, cudaFree(memory), void *memory)
CALL(cudaStreamQuery, cudaStreamSynchronize(stream), cudaStream_t stream)
CALL(cudaStreamIsCapturing, use(stream), cudaStream_t stream, enum cudaStreamCaptureStatus *status)
CALL(cudaStreamWaitEvent, use(stream), cudaStream_t stream, cudaEvent_t event, unsigned flags)
CALL(cudaStreamBeginCapture, use(stream), cudaStream_t stream, enum cudaStreamCaptureMode mode)
CALL(cudaStreamEndCapture, (*graph = NULL, use(stream)), cudaStream_t stream, cudaGraph_t *graph)
CALL(cudaGraphInstantiate, (*ready = (cudaGraphExec_t)&stand_in, use(NULL)), cudaGraphExec_t *ready,
     cudaGraph_t graph, unsigned long long flags)
CALL(cudaGraphLaunch, use(stream), cudaGraphExec_t ready, cudaStream_t stream)
CALL(cudaGraphDestroy, use(NULL), cudaGraph_t graph)
CALL(cudaGraphExecDestroy, use(NULL), cudaGraphExec_t ready)
CALL(cudaEventCreate, (*event = NULL, use(NULL)), cudaEvent_t *event)
CALL(cudaEventCreateWithFlags, cudaEventCreate(event), cudaEvent_t *event, unsigned flags)
CALL(cudaEventSynchronize, cudaStreamSynchronize(NULL), cudaEvent_t event)
CALL(cudaEventQuery, cudaStreamSynchronize(NULL), cudaEvent_t event)
CALL(cudaEventElapsedTime, (*time = 0, use(NULL)), float *time, cudaEvent_t start, cudaEvent_t end)
CALL(cudaEventDestroy, use(NULL), cudaEvent_t event)
CALL(cudaMemPoolSetAttribute, use_pool(NULL), cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
     void *value)
CALL(cudaMemPoolGetAttribute, use_pool(NULL), cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
     void *value)
CALL(cudaMemPoolTrimTo, use_pool(NULL), cudaMemPool_t pool, size_t bytes)
CALL(cudaMemPoolDestroy, use_pool(NULL), cudaMemPool_t pool)

const char *cudaGetErrorString(cudaError_t error) {
    return "an error";
}

static CUresult get_context(CUcontext *context) {
    *context = current_context;
    return CUDA_SUCCESS;
}

static CUresult set_context(CUcontext context) {
    current_context = context;
    return CUDA_SUCCESS;
}

static CUresult get_streams_context(CUstream stream, CUcontext *context) {
    *context = is_default(stream) ? current_context : stream->context;
    return CUDA_SUCCESS;
}

static CUresult get_function(CUfunction *function, CUkernel kernel) {
    *function = kernel->function;
    return CUDA_SUCCESS;
}

static CUresult get_attribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
    return CUDA_SUCCESS;
}

static CUresult set_attribute(CUfunction function, CUfunction_attribute attribute, int value) {
    return CUDA_SUCCESS;
}

static CUresult launch(const CUlaunchConfig *config, CUfunction function, void **arguments,
                       void **extra) {
    if (!current_context)
        return CUDA_ERROR_INVALID_CONTEXT;
    function->launches++;
    return (CUresult)use(config->hStream);
}

void *__wrap_dlopen(const char *name, int flags) {
    return strcmp(name, "libcuda.so.1") == 0 ? &stand_in : NULL;
}

void *__wrap_dlsym(void *library, const char *name) {
#define OFFER(function, ours) \
    if (strcmp(name, #function) == 0) \
    return (__typeof__(function) *){ours}
    OFFER(cuCtxGetCurrent, get_context);
    OFFER(cuCtxSetCurrent, set_context);
    OFFER(cuStreamGetCtx, get_streams_context);
    OFFER(cuKernelGetFunction, get_function);
    OFFER(cuFuncGetAttribute, get_attribute);
    OFFER(cuFuncSetAttribute, set_attribute);
    OFFER(cuLaunchKernelEx, launch);
    return (void *)abort;
}

// NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name)
