#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

enum { MOST_DEVICES = 64 };

struct opencl cube__cl;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *missing;
static void *devices[MOST_DEVICES], *contexts[MOST_DEVICES];
static uint32_t device_count;
static _Atomic pid_t loader;

cube_status cube__opencl_status(int error, const char *call) {
    if (error == 0)
        return CUBE_OK;
    const bool is_full = error == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                         error == CL_OUT_OF_HOST_MEMORY || error == CL_INVALID_BUFFER_SIZE;
    return FAIL(is_full ? CUBE_ERROR_MEMORY : CUBE_ERROR_DEVICE, "%s gave OpenCL's error %d%s",
                call, error,
                is_full                        ? ", for want of memory"
                : error == CL_OUT_OF_RESOURCES ? ", CL_OUT_OF_RESOURCES"
                                               : "");
}

static void list_devices(bool gpus) {
    void *platforms[MOST_DEVICES], *found[MOST_DEVICES];
    uint32_t platform_count = 0;
    (void)cube__cl.clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (uint32_t platform = 0; platform < platform_count && platform < MOST_DEVICES; platform++) {
        uint32_t count = 0;
        (void)cube__cl.clGetDeviceIDs(platforms[platform], UINT32_MAX, MOST_DEVICES, found, &count);
        for (uint32_t i = 0; i < count && i < MOST_DEVICES && device_count < MOST_DEVICES; i++) {
            uint64_t type = 0;
            (void)cube__cl.clGetDeviceInfo(found[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
            if (!!(type & CL_DEVICE_TYPE_GPU) == gpus)
                devices[device_count++] = found[i];
        }
    }
}

static void load(void) {
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
#define FIND(Result, name, ...) \
    if (library && !(cube__cl.name = dlsym(library, #name))) \
        missing = "libOpenCL.so.1 lacks " #name;
    EACH_OPENCL_FUNCTION(FIND)
    missing = library ? missing : "there is no libOpenCL.so.1";
    if (missing)
        return;
    loader = getpid();
    list_devices(true);
    list_devices(false);
    missing = device_count ? NULL : "no OpenCL driver has a device";
}

cube_status cube__find_opencl_device(int ordinal, void **device, void **context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (missing)
        return FAIL(CUBE_ERROR_NO_DEVICE, "opencl:%d is missing: %s", ordinal, missing);
    if (loader != getpid())
        return FAIL(CUBE_ERROR_DEVICE, "OpenCL does not work after a fork of a process that has "
                                       "used it; fork first, or start the child with exec");
    if ((uint32_t)ordinal >= device_count)
        return FAIL(CUBE_ERROR_NO_DEVICE, "opencl:%d is missing: the last device is opencl:%u",
                    ordinal, device_count - 1);
    pthread_mutex_lock(&lock);
    const cube_status status = contexts[ordinal] ? CUBE_OK
                                                 : CL_MAKE(contexts[ordinal], clCreateContext, NULL,
                                                           1, &devices[ordinal], NULL, NULL);
    *device = devices[ordinal];
    *context = contexts[ordinal];
    pthread_mutex_unlock(&lock);
    return status;
}
