/* The CUDA backend: one stream and one memory pool on the device's primary context. */
#include <string.h>

#include "../../queue/queue.h"
#include "device.h"

static cube_status describe(cube_device_info *info, int ordinal) {
    struct cudaDeviceProp properties;
    TRY(CUDA(cudaGetDeviceProperties, &properties, ordinal));
    (void)snprintf(info->device, sizeof info->device, "cuda:%d", ordinal);
    (void)snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    (void)snprintf(info->isa, sizeof info->isa, "sm_%d", properties.major * 10 + properties.minor);
    info->backend = CUBE_BACKEND_CUDA;
    info->features = CUBE_FEATURE_GPU | CUBE__USUAL_FEATURES |
                     (properties.major >= 8 ? CUBE_FEATURE_SM80 : 0) |
                     (properties.major >= 9 ? CUBE_FEATURE_SM90 : 0) |
                     (properties.major == 9 ? CUBE_FEATURE_SM90A : 0);
    info->processors = (uint32_t)properties.multiProcessorCount;
    info->max_shared_bytes = properties.sharedMemPerBlockOptin;
    info->memory_bytes = properties.totalGlobalMem;
    return CUBE_OK;
}

static cube_status set_up(cube_client *client) {
    cuda_device *device = client->device;
    TRY(describe(&client->info, device->ordinal));
    if (!client->stream) {
        TRY(CUDA(cudaStreamCreateWithFlags, (cudaStream_t *)&client->stream,
                 cudaStreamNonBlocking));
        device->owns_stream = true;
    }
    TRY(cube__cuda_make_pool(device));
    TRY(CUDA(cudaHostAlloc, (void **)&device->mapped, sizeof *device->mapped, cudaHostAllocMapped));
    device->mapped->report = (cube__gpu_report){0};
    device->mapped->first_state = (cube__gpu_state){.report = &device->mapped->report};
    TRY(CUDA(cudaMalloc, (void **)&device->state, sizeof *device->state));
    return CUDA(cudaMemcpyAsync, device->state, &device->mapped->first_state, sizeof *device->state,
                cudaMemcpyHostToDevice, client->stream);
}

static cube_status cuda_open(cube_client *client, int ordinal, const cube_client_desc *desc) {
    int count = 0;
    void *before;
    TRY(cube__check_driver_process());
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
    TRY(cube__load_driver());
    cuda_device *device = client->device = calloc(1, sizeof *device);
    if (!device)
        return cube__out_of_memory();
    device->ordinal = ordinal;
    client->stream = desc->stream;
    TRY(cube__cuda_bind(client, &before));
    const cube_status status = set_up(client);
    cube__cuda_leave(client, before);
    return status;
}

/* Errors are dropped here: the wait before it has reported a lost device. */
static cube_status tear_down(cube_client *client) {
    cuda_device *device = client->device;
    if (client->stream)
        (void)cube__cuda_synchronize(cube__cuda_stream(client));
    if (device->owns_stream)
        (void)cudaStreamDestroy(client->stream);
    if (device->pool)
        (void)cudaMemPoolDestroy(device->pool);
    (void)cudaFree(device->state);
    (void)cudaFreeHost(device->mapped);
    (void)cudaGetLastError();
    return CUBE_OK;
}

static void cuda_close(cube_client *client) {
    if (((cuda_device *)client->device)->context)
        (void)ON_DEVICE(client, tear_down(client));
    free(client->device);
}

static cube_status finish(cudaStream_t stream, bool block) {
    if (block)
        return cube__cuda_status(cube__cuda_synchronize(stream), "cudaStreamSynchronize");
    const cudaError_t error = cudaStreamQuery(stream);
    return error == cudaErrorNotReady ? CUBE_PENDING : cube__cuda_status(error, "cudaStreamQuery");
}

static cube_status cuda_finish(cube_client *client, bool block) {
    return ON_DEVICE(client, finish(cube__cuda_stream(client), block));
}

/* The device's side is cleared in stream order, so work that is already queued counts as reported.
 */
static void cuda_collect_fault(cube_client *client) {
    const cuda_device *device = client->device;
    cube__gpu_report *report = &device->mapped->report;
    if (!__atomic_load_n(&report->ready, __ATOMIC_ACQUIRE))
        return;
    client->fault = report->fault;
    const known_kernel *known = cube__table_find(&client->kernels, report->kernel);
    (void)snprintf(client->fault.kernel, sizeof client->fault.kernel, "%s",
                   known ? known->name : "(unloaded)");
    memset(report, 0, sizeof *report);
    (void)ON_DEVICE(client, CUDA(cudaMemsetAsync, &device->state->stopped, 0,
                                 sizeof device->state->stopped, cube__cuda_stream(client)));
}

static cube_status cuda_after(cube_client *client, cube_client *other) {
    cudaEvent_t event = NULL;
    TRY(ON_DEVICE(other, CUDA(cudaEventCreateWithFlags, &event, cudaEventDisableTiming)));
    cube_status status = ON_DEVICE(other, CUDA(cudaEventRecord, event, cube__cuda_stream(other)));
    if (status == CUBE_OK)
        status = ON_DEVICE(client, CUDA(cudaStreamWaitEvent, cube__cuda_stream(client), event, 0));
    QUIETLY_ON_DEVICE(other, cudaEventDestroy(event));
    return status;
}

const backend cube__cuda_backend = {
    .open = cuda_open,
    .close = cuda_close,
    .allocate = cube__cuda_allocate,
    .release = cube__cuda_release,
    .borrow = cube__cuda_borrow,
    .copy = cube__cuda_copy,
    .accept = cube__cuda_accept,
    .launch = cube__cuda_launch,
    .finish = cuda_finish,
    .collect_fault = cuda_collect_fault,
    .after = cuda_after,
    .load = cube__cuda_load,
    .unload = cube__cuda_unload,
    .pooled = cube__cuda_pooled,
    .enter = cube__cuda_enter,
    .leave = cube__cuda_leave,
    .has_code = cube__cuda_has_code,
    .lost_in_fork = true,
    .queue = &cube__cuda_queue,
};
