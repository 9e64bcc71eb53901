/* Sizing a tile kernel's pool. It gets what its operations need, and for deeper streams what is
 * left of a multiprocessor's shared memory once as many cubes are resident as can be. */
#include <string.h>

#include "device.h"

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t share_of(int whole, int reserved, int resident) {
    const size_t share = (size_t)(whole / (resident > 1 ? resident : 1) - reserved);
    return share / CUBE__POOL_GRAIN * CUBE__POOL_GRAIN;
}

cube_status cube__cuda_measure_pool(cube_client *client, const cube_kernel *kernel,
                                    CUfunction function, loaded_kernel *loaded) {
    const cuda_device *device = client->device;
    const size_t limit = client->info.max_shared_bytes;
    int resident, whole, reserved;
    loaded->pool = cube__pool_demand(kernel);
    if (!loaded->pool.spare)
        return CUBE_OK;
    const size_t first = CUBE__ROUND_UP(loaded->static_shared, CUBE__POOL_GRAIN);
    TRY(DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, function,
               (int)kernel->units[0],
               least(first + loaded->pool.likely, limit) - loaded->static_shared));
    TRY(CUDA(cudaDeviceGetAttribute, &whole, cudaDevAttrMaxSharedMemoryPerMultiprocessor,
             device->ordinal));
    TRY(CUDA(cudaDeviceGetAttribute, &reserved, cudaDevAttrReservedSharedMemoryPerBlock,
             device->ordinal));
    if (kernel->resident && (int)kernel->resident < resident)
        resident = (int)kernel->resident;
    /* A third stage, which lets products stay in flight, is worth more than a third cube. */
    while (!kernel->resident && resident > 2 &&
           share_of(whole, reserved, resident) <
               first + loaded->pool.likely + loaded->pool.spare / 2)
        resident--;
    loaded->shared_share = least(share_of(whole, reserved, resident), limit);
    return CUBE_OK;
}

cube_status cube__cuda_allow_pool(const cube_client *client, const loaded_kernel *loaded,
                                  launch_plan *plan, size_t *dynamic_bytes) {
    const size_t limit = client->info.max_shared_bytes;
    const size_t first = CUBE__ROUND_UP(
        CUBE__ROUND_UP(loaded->static_shared, 128) + plan->shared_bytes, CUBE__POOL_GRAIN);
    cube__allowance allowance = {(uint32_t)plan->shared_bytes, 0, 0};
    *dynamic_bytes = plan->shared_bytes;
    if (loaded->pool.certain && first + loaded->pool.certain > limit)
        return FAIL(CUBE_ERROR_LIMIT,
                    "it needs %zu bytes of shared memory, and %s (%s) has %zu; use smaller tiles "
                    "or fewer cube_stages",
                    first + loaded->pool.certain, client->info.device, client->info.name, limit);
    if (loaded->pool.likely && first < limit) {
        const size_t end = least(first + loaded->pool.likely, limit);
        const size_t left = loaded->shared_share > end ? loaded->shared_share - end : 0;
        allowance.room = (uint32_t)(end - first);
        allowance.spare = (uint32_t)least(left, loaded->pool.spare);
        *dynamic_bytes = end + allowance.spare - loaded->static_shared;
    }
    if (cube__has_pool(plan->kernel))
        memcpy(plan->arguments + sizeof(cube__header), &allowance, sizeof allowance);
    return CUBE_OK;
}
