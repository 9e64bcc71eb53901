/* The GPU's memory: from a pool in stream order, or plainly where it has no pools. */
#include "device.h"

/* The pool keeps what it has, rather than giving it back at each wait. */
cube_status cube__cuda_make_pool(cuda_device *device) {
    uint64_t keep = UINT64_MAX;
    int supported;
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = device->ordinal}};
    TRY(CUDA(cudaDeviceGetAttribute, &supported, cudaDevAttrMemoryPoolsSupported, device->ordinal));
    if (!supported)
        return CUBE_OK;
    TRY(CUDA(cudaMemPoolCreate, &device->pool, &properties));
    return CUDA(cudaMemPoolSetAttribute, device->pool, cudaMemPoolAttrReleaseThreshold, &keep);
}

/* cudaFree does not promise to wait for the work that uses the memory. */
static cudaError_t release(const cube_client *client, void *memory) {
    if (((cuda_device *)client->device)->pool)
        return cudaFreeAsync(memory, cube__cuda_stream(client));
    const cudaError_t error = cube__cuda_synchronize(cube__cuda_stream(client));
    return error == cudaSuccess ? cudaFree(memory) : error;
}

void cube__cuda_release(cube_client *client, void *memory, size_t bytes) {
    (void)bytes;
    QUIETLY_ON_DEVICE(client, release(client, memory));
}

static cube_status allocate(cube_client *client, size_t bytes, bool zeroed, void **memory) {
    const cuda_device *device = client->device;
    cudaStream_t stream = cube__cuda_stream(client);
    if (bytes > client->info.memory_bytes)
        return CUBE_ERROR_MEMORY;
    /* An atomic on a small element works on the whole word that holds it. */
    const size_t padded = (bytes + 3) / 4 * 4;
    /* In a capture, the pool would make the allocation a step of the graph. */
    TRY(client->capture || !device->pool
            ? CUDA(cudaMalloc, memory, padded)
            : CUDA(cudaMallocFromPoolAsync, memory, padded, device->pool, stream));
    const cube_status status = zeroed ? CUDA(cudaMemsetAsync, *memory, 0, bytes, stream) : CUBE_OK;
    if (status != CUBE_OK)
        (void)cube__cuda_ignore(release(client, *memory));
    return status;
}

cube_status cube__cuda_allocate(cube_client *client, size_t bytes, bool zeroed, void **memory) {
    return ON_DEVICE(client, allocate(client, bytes, zeroed, memory));
}

static cudaError_t measure(cudaMemPool_t pool, bool trim, uint64_t *reserved, uint64_t *used) {
    cudaError_t error = trim ? cudaMemPoolTrimTo(pool, 0) : cudaSuccess;
    if (error == cudaSuccess)
        error = cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, reserved);
    if (error == cudaSuccess)
        error = cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, used);
    return error;
}

size_t cube__cuda_pooled(cube_client *client, bool trim) {
    const cuda_device *device = client->device;
    uint64_t reserved = 0, used = 0;
    if (device->pool)
        QUIETLY_ON_DEVICE(client, measure(device->pool, trim, &reserved, &used));
    return reserved > used ? reserved - used : 0;
}

cube_status cube__cuda_borrow(cube_client *client, void *memory, size_t bytes) {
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
