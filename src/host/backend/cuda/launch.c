/* Loading and launching kernels on the GPU. */
#include <string.h>

#include "../../module/module.h"
#include "device.h"

static cube_status load(cube_client *client, const cube_kernel *kernel, loaded_kernel *loaded) {
    const uint32_t units = kernel->units[0] * kernel->units[1] * kernel->units[2];
    struct cudaFuncAttributes attributes;
    cudaError_t error = cudaSuccess;
    void *handle = NULL;
    if (kernel->flags & CUBE__LOADED)
        handle = cube__entry_of(kernel)->handle;
    else
        error = (cudaError_t)kernel->find_gpu_code(&handle);
    if (error == cudaSuccess)
        error = cudaFuncGetAttributes(&attributes, handle);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction ||
        (error == cudaSuccess && kernel->needs &&
         attributes.maxThreadsPerBlock == CUBE__STUB_UNITS(units))) {
        (void)cudaGetLastError();
        const bool hopper = kernel->needs & CUBE_FEATURE_SM90A;
        return FAIL(CUBE_ERROR_UNSUPPORTED, "it was not built for %s (%s); give nvcc %s%s",
                    client->info.device, client->info.name,
                    hopper ? "-gencode arch=compute_90a,code=" : "-arch=",
                    hopper ? "sm_90a" : client->info.isa);
    }
    if (error != cudaSuccess)
        return cube__cuda_status(error, "loading it");
    loaded->max_units = (uint32_t)attributes.maxThreadsPerBlock;
    loaded->static_shared = attributes.sharedSizeBytes;
    loaded->starts_early = kernel->flags & CUBE__DEPENDENT && attributes.ptxVersion >= 90;
    TRY(CUDA(cudaFuncSetAttribute, handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
             (int)(client->info.max_shared_bytes - attributes.sharedSizeBytes)));
    loaded->handle = handle;
    return CUBE_OK;
}

cube_status cube__cuda_accept(cube_client *client, const cube_kernel *kernel) {
    known_kernel *known;
    if (!kernel->find_gpu_code && !(kernel->flags & CUBE__LOADED))
        return FAIL(CUBE_ERROR_UNSUPPORTED, "it has no code for %s; compile it with nvcc",
                    client->info.device);
    TRY(cube__know_kernel(client, kernel, &known));
    return known->loaded.handle ? CUBE_OK : ON_DEVICE(client, load(client, kernel, &known->loaded));
}

/* A library that was opened again may lie where it did, and even get the same handles. But its
 * kernels have lost the limit on shared memory that loading them raised. */
static cudaError_t find_again(const cube_client *client, const known_kernel *known, bool *same) {
    const cube_kernel *kernel = known->link.key;
    struct cudaFuncAttributes attributes;
    void *handle = NULL;
    cudaError_t error = (cudaError_t)kernel->find_gpu_code(&handle);
    if (error != cudaSuccess || handle != known->loaded.handle)
        return error;
    error = cudaFuncGetAttributes(&attributes, handle);
    *same = error == cudaSuccess && (size_t)attributes.maxDynamicSharedSizeBytes ==
                                        client->info.max_shared_bytes - attributes.sharedSizeBytes;
    return error;
}

bool cube__cuda_has_code(cube_client *client, const known_kernel *known) {
    bool same = false;
    QUIETLY_ON_DEVICE(client, find_again(client, known, &same));
    return same;
}

static cube_status start(cube_client *client, const loaded_kernel *loaded, launch_plan *plan) {
    const uint32_t *cluster = plan->kernel->cluster;
    cudaLaunchAttribute attributes[2];
    cudaLaunchConfig_t config = {.gridDim = {plan->cubes[0], plan->cubes[1], plan->cubes[2]},
                                 .blockDim = {plan->units[0], plan->units[1], plan->units[2]},
                                 .dynamicSmemBytes = plan->shared_bytes,
                                 .stream = cube__cuda_stream(client),
                                 .attrs = attributes};
    void *arguments = plan->arguments;
    if (cube__cluster_size(plan->kernel) > 1)
        attributes[config.numAttrs++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeClusterDimension,
                                  .val.clusterDim = {cluster[0], cluster[1], cluster[2]}};
    if (loaded->starts_early)
        attributes[config.numAttrs++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                  .val.programmaticStreamSerializationAllowed = 1};
    TRY(cube__cuda_encode_maps(plan));
    return CUDA(cudaLaunchKernelExC, &config, loaded->handle, &arguments);
}

cube_status cube__cuda_launch(cube_client *client, launch_plan *plan) {
    const cuda_device *device = client->device;
    if (cube__is_cutile(plan->kernel))
        return cube__cuda_launch_cutile(client, plan);
    const known_kernel *known = cube__table_find(&client->kernels, plan->kernel);
    const loaded_kernel *loaded = &known->loaded;
    const uint32_t units = plan->units[0] * plan->units[1] * plan->units[2];
    if (units > loaded->max_units)
        return FAIL(CUBE_ERROR_LIMIT,
                    "a cube has %u units, but the kernel's registers allow %u; with cube_units the "
                    "compiler makes them fit",
                    units, loaded->max_units);
    if (plan->shared_bytes + loaded->static_shared > client->info.max_shared_bytes)
        return FAIL(
            CUBE_ERROR_LIMIT,
            "cube_shared_bytes asks for %zu beside the kernel's own %zu, and the limit is %zu",
            plan->shared_bytes, loaded->static_shared, client->info.max_shared_bytes);
    const cube__header header = {device->state, plan->kernel};
    memcpy(plan->arguments, &header, sizeof header);
    return ON_DEVICE(client, start(client, loaded, plan));
}
