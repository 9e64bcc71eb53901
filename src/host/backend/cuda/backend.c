/* The CUDA backend: one stream and one memory pool on the device's primary context. */
#include <string.h>

#include "../../queue/queue.h"
#include "device.h"

static bool is_fatal(cudaError_t error) {
    return error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout ||
           error == cudaErrorAssert || error == cudaErrorECCUncorrectable ||
           (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

cube_status cube__cuda_status(cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return CUBE_OK;
    (void)cudaGetLastError(); /* or the program's next check would see this error as its own */
    if (is_fatal(error))
        return FAIL(CUBE_ERROR_DEVICE_LOST,
                    "the GPU is lost until the process ends: %s; look at kernels with "
                    "cube_unchecked, and at memory given to cube_wrap",
                    cudaGetErrorString(error));
    return FAIL(error == cudaErrorMemoryAllocation ? CUBE_ERROR_MEMORY : CUBE_ERROR_DEVICE,
                "%s failed: %s", call, cudaGetErrorString(error));
}

static cube_status describe(cube_device_info *info, int ordinal) {
    struct cudaDeviceProp properties;
    TRY(CUDA(cudaGetDeviceProperties, &properties, ordinal));
    (void)snprintf(info->device, sizeof info->device, "cuda:%d", ordinal);
    (void)snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    (void)snprintf(info->isa, sizeof info->isa, "sm_%d", properties.major * 10 + properties.minor);
    info->backend = CUBE_BACKEND_CUDA;
    info->features = CUBE_FEATURE_GPU | (properties.major >= 8 ? CUBE_FEATURE_SM80 : 0) |
                     (properties.major >= 9 ? CUBE_FEATURE_SM90 : 0) |
                     (properties.major == 9 ? CUBE_FEATURE_SM90A : 0);
    info->processors = (uint32_t)properties.multiProcessorCount;
    info->max_shared_bytes = properties.sharedMemPerBlockOptin;
    info->memory_bytes = properties.totalGlobalMem;
    return CUBE_OK;
}

static cube_status set_up(cube_client *client, void *stream) {
    cuda_device *device = client->device;
    TRY(describe(&client->info, device->ordinal));
    client->stream = stream;
    if (!stream)
        TRY(CUDA(cudaStreamCreateWithFlags, (cudaStream_t *)&client->stream,
                 cudaStreamNonBlocking));
    device->owns_stream = !stream;

    /* The pool keeps what it has, rather than giving it back at each wait. */
    uint64_t keep = UINT64_MAX;
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = device->ordinal}};
    TRY(CUDA(cudaMemPoolCreate, &device->pool, &properties));
    TRY(CUDA(cudaMemPoolSetAttribute, device->pool, cudaMemPoolAttrReleaseThreshold, &keep));

    TRY(CUDA(cudaHostAlloc, (void **)&device->report, sizeof *device->report, cudaHostAllocMapped));
    memset(device->report, 0, sizeof *device->report);
    const cube__gpu_state state = {.report = device->report};
    TRY(CUDA(cudaMalloc, (void **)&device->state, sizeof state));
    return CUDA(cudaMemcpyAsync, device->state, &state, sizeof state, cudaMemcpyHostToDevice,
                client->stream);
}

static cube_status cuda_open(cube_client *client, int ordinal, const cube_client_desc *desc) {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    (void)cudaGetLastError();
    if (error == cudaErrorInsufficientDriver)
        return FAIL(CUBE_ERROR_NO_DEVICE,
                    "cuda:%d is missing: there is no NVIDIA driver, or it is too old for CUDA %d",
                    ordinal, CUDART_VERSION / 1000);
    if (error != cudaSuccess)
        return FAIL(CUBE_ERROR_NO_DEVICE, "cuda:%d is missing: %s", ordinal,
                    cudaGetErrorString(error));
    if (ordinal >= count)
        return FAIL(CUBE_ERROR_NO_DEVICE, "cuda:%d is missing: the last GPU is cuda:%d", ordinal,
                    count - 1);
    cuda_device *device = client->device = calloc(1, sizeof *device);
    if (!device)
        return cube__out_of_memory();
    device->ordinal = ordinal;
    device->alone = count == 1;
    return ON_DEVICE(client, set_up(client, desc->stream));
}

/* Errors are dropped here: the wait before it has reported a lost device. */
static cube_status tear_down(cube_client *client) {
    cuda_device *device = client->device;
    if (client->stream)
        (void)cudaStreamSynchronize(client->stream);
    if (device->owns_stream)
        (void)cudaStreamDestroy(client->stream);
    if (device->pool)
        (void)cudaMemPoolDestroy(device->pool);
    (void)cudaFree(device->state);
    (void)cudaFreeHost(device->report);
    (void)cudaGetLastError();
    return CUBE_OK;
}

static void cuda_close(cube_client *client) {
    (void)ON_DEVICE(client, tear_down(client));
    free(((cuda_device *)client->device)->loaded);
    free(client->device);
}

static cube_status allocate(cube_client *client, size_t bytes, bool zeroed, void **memory) {
    const cuda_device *device = client->device;
    if (bytes > client->info.memory_bytes)
        return CUBE_ERROR_MEMORY;
    /* An atomic on a small element works on the whole word that holds it. */
    const size_t padded = (bytes + 3) / 4 * 4;
    /* In a capture, the pool would make the allocation a step of the graph. */
    TRY(client->capture
            ? CUDA(cudaMalloc, memory, padded)
            : CUDA(cudaMallocFromPoolAsync, memory, padded, device->pool, client->stream));
    const cube_status status =
        zeroed ? CUDA(cudaMemsetAsync, *memory, 0, bytes, client->stream) : CUBE_OK;
    if (status != CUBE_OK)
        (void)cudaFreeAsync(*memory, client->stream);
    return status;
}

static cube_status cuda_allocate(cube_client *client, size_t bytes, bool zeroed, void **memory) {
    return ON_DEVICE(client, allocate(client, bytes, zeroed, memory));
}

static void cuda_release(cube_client *client, void *memory, size_t bytes) {
    (void)bytes;
    if (cudaFreeAsync(memory, client->stream) != cudaSuccess)
        (void)cudaGetLastError();
}

static size_t cuda_pooled(cube_client *client, bool trim) {
    const cuda_device *device = client->device;
    uint64_t reserved = 0, used = 0;
    if ((trim && cudaMemPoolTrimTo(device->pool, 0) != cudaSuccess) ||
        cudaMemPoolGetAttribute(device->pool, cudaMemPoolAttrReservedMemCurrent, &reserved) ||
        cudaMemPoolGetAttribute(device->pool, cudaMemPoolAttrUsedMemCurrent, &used))
        (void)cudaGetLastError();
    return reserved > used ? reserved - used : 0;
}

static cube_status cuda_borrow(cube_client *client, void *memory, size_t bytes) {
    const cuda_device *device = client->device;
    const char *ends[] = {memory, (char *)memory + bytes - 1};
    for (size_t i = 0; i < 2; i++) {
        struct cudaPointerAttributes found;
        TRY(ON_DEVICE(client, CUDA(cudaPointerGetAttributes, &found, ends[i])));
        if (found.type == cudaMemoryTypeUnregistered)
            return FAIL(
                CUBE_ERROR_INVALID,
                "the %zu bytes at %p are not all CUDA memory; for host data use cube_upload", bytes,
                memory);
        if (found.type == cudaMemoryTypeDevice && found.device != device->ordinal)
            return FAIL(CUBE_ERROR_INVALID,
                        "the memory at %p is on cuda:%d, but the client is on %s", memory,
                        found.device, client->info.device);
    }
    return CUBE_OK;
}

cube_status cube__cuda_queue_copy(cudaStream_t stream, const transfer *piece) {
    char *to = piece->to_host ? piece->host : piece->device;
    const char *from = piece->to_host ? piece->device : piece->host;
    const size_t to_pitch = piece->to_host ? piece->width : piece->pitch;
    const size_t from_pitch = piece->to_host ? piece->pitch : piece->width;
    if (piece->rows > 1 && piece->pitch <= INT32_MAX)
        return CUDA(cudaMemcpy2DAsync, to, to_pitch, from, from_pitch, piece->width, piece->rows,
                    cudaMemcpyDefault, stream);
    for (size_t row = 0; row < piece->rows; row++)
        TRY(CUDA(cudaMemcpyAsync, to + row * to_pitch, from + row * from_pitch, piece->width,
                 cudaMemcpyDefault, stream));
    return CUBE_OK;
}

/* CUDA is done with ordinary host memory when a copy from it returns, but not with pinned memory.
 */
static cube_status copy(cube_client *client, const transfer *piece) {
    struct cudaPointerAttributes host;
    TRY(CUDA(cudaPointerGetAttributes, &host, piece->host));
    TRY(cube__cuda_queue_copy(client->stream, piece));
    if (!piece->to_host && host.type == cudaMemoryTypeUnregistered)
        return CUBE_OK;
    return CUDA(cudaStreamSynchronize, client->stream);
}

static cube_status cuda_copy(cube_client *client, const transfer *piece) {
    return ON_DEVICE(client, copy(client, piece));
}

static cube_status finish(cudaStream_t stream, bool block) {
    if (block)
        return CUDA(cudaStreamSynchronize, stream);
    const cudaError_t error = cudaStreamQuery(stream);
    return error == cudaErrorNotReady ? CUBE_PENDING : cube__cuda_status(error, "cudaStreamQuery");
}

static cube_status cuda_finish(cube_client *client, bool block) {
    return ON_DEVICE(client, finish(client->stream, block));
}

/* The device's side is cleared in stream order, so work that is already queued counts as reported.
 */
static void cuda_collect_fault(cube_client *client) {
    const cuda_device *device = client->device;
    cube__gpu_report *report = device->report;
    if (!__atomic_load_n(&report->ready, __ATOMIC_ACQUIRE))
        return;
    client->fault = report->fault;
    (void)snprintf(client->fault.kernel, sizeof client->fault.kernel, "%s", report->kernel->name);
    memset(report, 0, sizeof *report);
    (void)ON_DEVICE(client, CUDA(cudaMemsetAsync, &device->state->stopped, 0,
                                 sizeof device->state->stopped, client->stream));
}

static cube_status cuda_after(cube_client *client, cube_client *other) {
    cudaEvent_t event = NULL;
    TRY(ON_DEVICE(other, CUDA(cudaEventCreateWithFlags, &event, cudaEventDisableTiming)));
    cube_status status = ON_DEVICE(other, CUDA(cudaEventRecord, event, other->stream));
    if (status == CUBE_OK)
        status = ON_DEVICE(client, CUDA(cudaStreamWaitEvent, client->stream, event, 0));
    (void)cudaEventDestroy(event);
    return status;
}

const backend cube__cuda_backend = {
    .open = cuda_open,
    .close = cuda_close,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .borrow = cuda_borrow,
    .copy = cuda_copy,
    .accept = cube__cuda_accept,
    .launch = cube__cuda_launch,
    .finish = cuda_finish,
    .collect_fault = cuda_collect_fault,
    .after = cuda_after,
    .load = cube__cuda_load,
    .unload = cube__cuda_unload,
    .pooled = cuda_pooled,
    .queue = &cube__cuda_queue,
};
