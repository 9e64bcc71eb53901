/* The OpenCL backend: one in-order queue, on the process's context for the device. */
#include <string.h>

#include "device.h"

enum { NVIDIA = 0x10de };

#define ASK(device, name, answer) \
    CL(clGetDeviceInfo, (device)->id, name, sizeof(answer), &(answer), NULL)

/* A new buffer of the answer and zeros after it, or null if the device has none. */
static void *ask_for_list(const opencl_device *device, uint32_t name, size_t *size) {
    *size = 0;
    void *list = cube__cl.clGetDeviceInfo(device->id, name, 0, NULL, size) == 0
                     ? calloc(*size + 1, 1)
                     : NULL;
    if (list)
        (void)cube__cl.clGetDeviceInfo(device->id, name, *size, list, NULL);
    return list;
}

static bool lists(const opencl_device *device, uint32_t name, const char *word) {
    size_t size;
    char *list = ask_for_list(device, name, &size);
    const bool found = list && strstr(list, word);
    free(list);
    return found;
}

static bool has_planes(const opencl_device *device) {
    size_t size, *sizes = ask_for_list(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, &size);
    bool found = false;
    for (size_t i = 0; sizes && i < size / sizeof *sizes; i++)
        found |= sizes[i] == CUBE__PLANE;
    free(sizes);
    return found && lists(device, CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_shuffle");
}

/* OpenCL promises neither of CUDA's two guarantees, but PTX does, and so do rounds. */
static uint32_t features_of(const opencl_device *device) {
    if (device->takes_ptx)
        return CUBE_FEATURE_GPU | CUBE__USUAL_FEATURES;
    return CUBE_FEATURE_GPU | (has_planes(device) ? CUBE_FEATURE_PLANES : 0) |
           (device->runs_in_rounds ? CUBE_FEATURE_EARLY_RETURN | CUBE_FEATURE_LONE_PLANES : 0) |
           (lists(device, CL_DEVICE_EXTENSIONS, "cl_khr_fp64") ? CUBE_FEATURE_F64 : 0) |
           (lists(device, CL_DEVICE_EXTENSIONS, "cl_khr_int64_base_atomics")
                ? CUBE_FEATURE_ATOMICS_64
                : 0);
}

static cube_status describe(cube_device_info *info, opencl_device *device, int ordinal) {
    uint32_t vendor;
    uint64_t floats;
    size_t units, size;
    char *name = ask_for_list(device, CL_DEVICE_NAME, &size);
    (void)snprintf(info->name, sizeof info->name, "%.127s", name ? name : "");
    free(name);
    char *version = ask_for_list(device, CL_DRIVER_VERSION, &size);
    device->identity = cube__digest_of(version, version ? size : 0);
    cube__digest_text(&device->identity, info->name);
    free(version);
    TRY(ASK(device, CL_DEVICE_VENDOR_ID, vendor));
    TRY(ASK(device, CL_DEVICE_SINGLE_FP_CONFIG, floats));
    TRY(ASK(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, units));
    TRY(ASK(device, CL_DEVICE_MAX_COMPUTE_UNITS, info->processors));
    TRY(ASK(device, CL_DEVICE_LOCAL_MEM_SIZE, info->max_shared_bytes));
    TRY(ASK(device, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes));
    TRY(ASK(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->largest_buffer));
    device->takes_ptx = vendor == NVIDIA;
    device->runs_in_rounds = lists(device, CL_DEVICE_VERSION, "PoCL") && has_planes(device);
    device->rounds_well = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    (void)snprintf(info->device, sizeof info->device, "opencl:%d", ordinal);
    (void)snprintf(info->isa, sizeof info->isa, "%s",
                   (device->takes_ptx ? cube__ptx_format : cube__spirv_format).name);
    if (!device->takes_ptx && !lists(device, CL_DEVICE_IL_VERSION, "SPIR-V"))
        return FAIL(CUBE_ERROR_UNSUPPORTED, "%s (%s) has a driver that takes no SPIR-V",
                    info->device, info->name);
    info->backend = CUBE_BACKEND_OPENCL;
    info->features = features_of(device);
    info->max_units = units < MAX_UNITS ? (uint32_t)units : MAX_UNITS;
    return CUBE_OK;
}

static cube_status opencl_open(cube_client *client, int ordinal, const cube_client_desc *desc) {
    (void)desc;
    opencl_device *device = client->device = calloc(1, sizeof *device);
    if (!device)
        return cube__out_of_memory();
    pthread_mutex_init(&device->poll_lock, NULL);
    TRY(cube__find_opencl_device(ordinal, &device->id, &device->context));
    TRY(describe(&client->info, device, ordinal));
    TRY(CL_MAKE(device->queue, clCreateCommandQueue, device->context, device->id,
                CL_QUEUE_PROFILING_ENABLE));
    TRY(CL_MAKE(device->state, clCreateBuffer, device->context, CL_MEM_READ_WRITE,
                sizeof(cube__portable_state), NULL));
    return cube__opencl_clear_state(device, CUBE__LOG_BYTES);
}

/* Errors are dropped here: the wait before it has reported them. */
static void opencl_close(cube_client *client) {
    opencl_device *device = client->device;
    if (device->queue) {
        (void)cube__cl.clFinish(device->queue);
        (void)cube__opencl_pooled(client, true);
        (void)cube__cl.clReleaseCommandQueue(device->queue);
    }
    if (device->polled)
        (void)cube__cl.clReleaseEvent(device->polled);
    if (device->milestone)
        (void)cube__cl.clReleaseEvent(device->milestone);
    if (device->state)
        (void)cube__cl.clReleaseMemObject(device->state);
    pthread_mutex_destroy(&device->poll_lock);
    free(device);
}

/* The driver gets each kernel at its first launch. */
static cube_status opencl_load(cube_client *client, cube_module *module) {
    if (strcmp(module->architecture_name, client->info.isa) != 0)
        return FAIL(CUBE_ERROR_UNSUPPORTED, "it was built for %s, but %s (%s) takes %s",
                    module->architecture_name, client->info.device, client->info.name,
                    client->info.isa);
    module->library = module;
    return CUBE_OK;
}

static void opencl_unload(cube_client *client, cube_module *module) {
    (void)client, (void)module;
}

const backend cube__opencl_backend = {
    .open = opencl_open,
    .close = opencl_close,
    .allocate = cube__opencl_allocate,
    .release = cube__opencl_release,
    .borrow = cube__opencl_borrow,
    .copy = cube__opencl_copy,
    .accept = cube__opencl_accept,
    .launch = cube__opencl_launch,
    .finish = cube__opencl_finish,
    .collect_fault = cube__opencl_collect,
    .after = cube__opencl_after,
    .load = opencl_load,
    .unload = opencl_unload,
    .pooled = cube__opencl_pooled,
    .forget = cube__opencl_forget,
    .lost_in_fork = true,
    .queue = &cube__opencl_queue,
};
