/* Loading and launching kernels on the GPU. It goes through the driver, since the runtime of
 * CUDA 12.4 takes no handle from another runtime. */
#include <stdatomic.h>
#include <string.h>

#include "../../module/module.h"
#include "device.h"

/* The runtime's errors have the driver's numbers. */
static CUresult find_with(int (*finder)(void **), CUfunction *function) {
    void *handle = NULL;
    const int found = finder(&handle);
    if (found == cudaSuccess)
        return cube__driver.cuKernelGetFunction(function, handle);
    if (found == CUBE__FOUND_FUNCTION) {
        *function = handle;
        return CUDA_SUCCESS;
    }
    (void)cube__cuda_ignore((cudaError_t)found);
    return (CUresult)found;
}

static CUresult find_function(const cube_kernel *kernel, CUfunction *function) {
    return kernel->flags & CUBE__LOADED
               ? cube__driver.cuKernelGetFunction(function, cube__entry_of(kernel)->handle)
               : find_with(kernel->find_gpu_code, function);
}

/* Once in a process. */
static void tell_of_missing_wgmma(const cube_client *client, const cube_kernel *kernel) {
    static atomic_bool told;
    int (*const finder)(void **) = cube__extension_of(kernel).find_probe;
    CUfunction probe = NULL;
    int mark = CUBE__HOPPER_MARK;
    if (client->info.features & CUBE_FEATURE_SM90A && finder && !told &&
        find_with(finder, &probe) == CUDA_SUCCESS)
        (void)cube__driver.cuFuncGetAttribute(&mark, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                              probe);
    if (mark != CUBE__HOPPER_MARK && !atomic_exchange(&told, true))
        (void)fprintf(stderr,
                      "cube: kernel %s was built without wgmma, so its products are slower on %s "
                      "than they could be; give nvcc -gencode arch=compute_90a,code=sm_90a\n",
                      kernel->name, client->info.name);
}

static cube_status refuse_device(const cube_client *client, const cube_kernel *kernel) {
    static const char library[] = "cube_library_";
    const bool hopper = kernel->needs & CUBE_FEATURE_SM90A;
    if (strncmp(kernel->name, library, sizeof library - 1) == 0)
        return FAIL(CUBE_ERROR_UNSUPPORTED,
                    "it was not built for %s (%s); build cube again with make KERNEL_ARCH=-arch=%s",
                    client->info.device, client->info.name, client->info.isa);
    return FAIL(CUBE_ERROR_UNSUPPORTED, "it was not built for %s (%s); give nvcc %s%s",
                client->info.device, client->info.name,
                hopper ? "-gencode arch=compute_90a,code=" : "-arch=",
                hopper ? "sm_90a" : client->info.isa);
}

static int most_dynamic_bytes(const cube_client *client, const loaded_kernel *loaded) {
    return (int)(client->info.max_shared_bytes - loaded->static_shared);
}

static cube_status load(cube_client *client, const cube_kernel *kernel, loaded_kernel *loaded) {
    const uint32_t units = kernel->units[0] * kernel->units[1] * kernel->units[2];
    CUfunction function = NULL;
    int max_units, static_shared, ptx_version;
    const CUresult error = find_function(kernel, &function);
    /* A driver that is older than the toolkit cannot read its PTX, but runs its machine code. */
    if (error == CUDA_ERROR_NO_BINARY_FOR_GPU || error == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
        error == CUDA_ERROR_NOT_FOUND || error == (CUresult)cudaErrorInvalidDeviceFunction)
        return refuse_device(client, kernel);
    TRY(cube__driver_status(error, "loading it"));
    TRY(DRIVER(cuFuncGetAttribute, &max_units, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    TRY(DRIVER(cuFuncGetAttribute, &static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    TRY(DRIVER(cuFuncGetAttribute, &ptx_version, CU_FUNC_ATTRIBUTE_PTX_VERSION, function));
    if (kernel->needs && max_units == CUBE__STUB_UNITS(units))
        return refuse_device(client, kernel);
    loaded->max_units = (uint32_t)max_units;
    loaded->static_shared = (size_t)static_shared;
    loaded->starts_early = kernel->flags & CUBE__DEPENDENT && ptx_version >= 90;
    TRY(DRIVER(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
               most_dynamic_bytes(client, loaded)));
    TRY(cube__cuda_measure_pool(client, kernel, function, loaded));
    if (loaded->pool.hopper)
        tell_of_missing_wgmma(client, kernel);
    loaded->has_tma = ptx_version >= 90;
    loaded->handle = function;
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
static bool is_still_loaded(const cube_client *client, const known_kernel *known) {
    CUfunction function = NULL;
    int limit;
    return find_function(known->link.key, &function) == CUDA_SUCCESS &&
           function == known->loaded.handle &&
           cube__driver.cuFuncGetAttribute(&limit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                           function) == CUDA_SUCCESS &&
           limit == most_dynamic_bytes(client, &known->loaded);
}

bool cube__cuda_has_code(cube_client *client, const known_kernel *known) {
    bool has = false;
    (void)ON_DEVICE(client, (has = is_still_loaded(client, known), CUBE_OK));
    return has;
}

static CUlaunchConfig configure(const cube_client *client, const launch_plan *plan,
                                const uint32_t *units) {
    return (CUlaunchConfig){.gridDimX = plan->cubes[0],
                            .gridDimY = plan->cubes[1],
                            .gridDimZ = plan->cubes[2],
                            .blockDimX = units[0],
                            .blockDimY = units[1],
                            .blockDimZ = units[2],
                            .sharedMemBytes = (unsigned)plan->shared_bytes,
                            .hStream = cube__cuda_stream(client)};
}

static cube_status start(cube_client *client, const loaded_kernel *loaded, launch_plan *plan) {
    const uint32_t *cluster = plan->kernel->cluster;
    CUlaunchAttribute attributes[2];
    CUlaunchConfig config = configure(client, plan, plan->units);
    void *arguments = plan->arguments;
    config.attrs = attributes;
    if (cube__cluster_size(plan->kernel) > 1)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                .value.clusterDim = {cluster[0], cluster[1], cluster[2]}};
    if (loaded->starts_early)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = 1};
    size_t dynamic_bytes;
    TRY(cube__cuda_allow_pool(client, loaded, plan, &dynamic_bytes));
    config.sharedMemBytes = (unsigned)dynamic_bytes;
    TRY(cube__cuda_encode_maps(plan, loaded->has_tma));
    return DRIVER(cuLaunchKernelEx, &config, loaded->handle, &arguments, NULL);
}

/* The driver launches a module's handle as it is. */
static cube_status start_cutile(cube_client *client, launch_plan *plan) {
    const CUlaunchConfig config = configure(client, plan, (uint32_t[]){1, 1, 1});
    void *slots[CUBE__MAX_ARGUMENT_BYTES / sizeof(uint64_t)];
    for (size_t i = 0; i < plan->slot_count; i++)
        slots[i] = plan->arguments + i * sizeof(uint64_t);
    return DRIVER(cuLaunchKernelEx, &config, cube__entry_of(plan->kernel)->handle, slots, NULL);
}

cube_status cube__cuda_launch(cube_client *client, launch_plan *plan) {
    const cuda_device *device = client->device;
    if (cube__is_cutile(plan->kernel))
        return ON_DEVICE(client, start_cutile(client, plan));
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
