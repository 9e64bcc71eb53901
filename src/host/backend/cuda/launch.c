/* Loading and launching kernels on the GPU. */
#include <string.h>

#include "../../module/module.h"
#include "device.h"

/* The kernel's entry in the table, or the empty one where it would go. */
static loaded_kernel *entry_for(loaded_kernel *table, size_t capacity, const cube_kernel *kernel) {
    size_t at = (uintptr_t)kernel * 0x9e3779b97f4a7c15U >> 32;
    while (table[at & (capacity - 1)].kernel && table[at & (capacity - 1)].kernel != kernel)
        at++;
    return &table[at & (capacity - 1)];
}

static cube_status grow_table(cuda_device *device) {
    const size_t capacity = device->loaded_capacity ? 2 * device->loaded_capacity : 64;
    loaded_kernel *table = calloc(capacity, sizeof *table);
    if (!table)
        return cube__out_of_memory();
    for (size_t i = 0; i < device->loaded_capacity; i++)
        if (device->loaded[i].kernel)
            *entry_for(table, capacity, device->loaded[i].kernel) = device->loaded[i];
    free(device->loaded);
    device->loaded = table;
    device->loaded_capacity = capacity;
    return CUBE_OK;
}

static cube_status load(cube_client *client, const cube_kernel *kernel, loaded_kernel *loaded) {
    const uint32_t units = kernel->units[0] * kernel->units[1] * kernel->units[2];
    struct cudaFuncAttributes attributes;
    cudaError_t error = cudaSuccess;
    if (kernel->flags & CUBE__LOADED)
        loaded->handle = cube__entry_of(kernel)->handle;
    else
        error = (cudaError_t)kernel->find_gpu_code(&loaded->handle);
    if (error == cudaSuccess)
        error = cudaFuncGetAttributes(&attributes, loaded->handle);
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
    TRY(CUDA(cudaFuncSetAttribute, loaded->handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
             (int)(client->info.max_shared_bytes - attributes.sharedSizeBytes)));
    loaded->kernel = kernel;
    return CUBE_OK;
}

cube_status cube__cuda_accept(cube_client *client, const cube_kernel *kernel) {
    cuda_device *device = client->device;
    if (!kernel->find_gpu_code && !(kernel->flags & CUBE__LOADED))
        return FAIL(CUBE_ERROR_UNSUPPORTED, "it has no code for %s; compile it with nvcc",
                    client->info.device);
    if (2 * device->loaded_count >= device->loaded_capacity)
        TRY(grow_table(device));
    loaded_kernel *loaded = entry_for(device->loaded, device->loaded_capacity, kernel);
    if (loaded->kernel)
        return CUBE_OK;
    TRY(ON_DEVICE(client, load(client, kernel, loaded)));
    device->loaded_count++;
    return CUBE_OK;
}

static cube_status start(cube_client *client, const loaded_kernel *loaded, launch_plan *plan) {
    const uint32_t *cluster = plan->kernel->cluster;
    cudaLaunchAttribute attributes[2];
    cudaLaunchConfig_t config = {.gridDim = {plan->cubes[0], plan->cubes[1], plan->cubes[2]},
                                 .blockDim = {plan->units[0], plan->units[1], plan->units[2]},
                                 .dynamicSmemBytes = plan->shared_bytes,
                                 .stream = client->stream,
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
    TRY(cube__cuda_encode_maps(client->device, plan));
    return CUDA(cudaLaunchKernelExC, &config, loaded->handle, &arguments);
}

cube_status cube__cuda_launch(cube_client *client, launch_plan *plan) {
    const cuda_device *device = client->device;
    if (cube__is_cutile(plan->kernel))
        return cube__cuda_launch_cutile(client, plan);
    const loaded_kernel *loaded = entry_for(device->loaded, device->loaded_capacity, plan->kernel);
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
