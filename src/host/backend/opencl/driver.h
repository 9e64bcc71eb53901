/* The part of OpenCL 2.1 that cube uses. The loader is opened at run time, and these declarations
 * stand in for Khronos's headers, so neither is needed to build. */
#ifndef CUBE_HOST_BACKEND_OPENCL_DRIVER_H
#define CUBE_HOST_BACKEND_OPENCL_DRIVER_H

#include "../../core/error.h"

// clang-format off
enum {
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4, CL_OUT_OF_RESOURCES = -5, CL_OUT_OF_HOST_MEMORY = -6,
    CL_INVALID_CONTEXT = -34, CL_INVALID_BUFFER_SIZE = -61,
    CL_COMPLETE = 0, CL_MEM_READ_WRITE = 1, CL_QUEUE_PROFILING_ENABLE = 2,
    CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED = 2, CL_DEVICE_TYPE_GPU = 4,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 128,
    CL_DEVICE_TYPE = 0x1000, CL_DEVICE_VENDOR_ID = 0x1001, CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004, CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B, CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023, CL_DEVICE_NAME = 0x102B, CL_DRIVER_VERSION = 0x102D,
    CL_DEVICE_VERSION = 0x102F, CL_DEVICE_EXTENSIONS = 0x1030,
    CL_PROGRAM_BINARY_SIZES = 0x1165, CL_PROGRAM_BINARIES = 0x1166,
    CL_DEVICE_IL_VERSION = 0x105B, CL_PROGRAM_BUILD_LOG = 0x1183, CL_KERNEL_WORK_GROUP_SIZE = 0x11B0,
    CL_KERNEL_LOCAL_MEM_SIZE = 0x11B2, CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3,
    CL_PROFILING_COMMAND_END = 0x1283, CL_DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108
};

/* Every handle is a pointer. */
#define CL_EVENTS uint32_t, void *const *, void **
#define CL_ANSWER uint32_t, size_t, void *, size_t *
#define CL_RECTANGLE void *, void *, uint32_t, const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t
#define EACH_OPENCL_FUNCTION(X) \
    X(int, clGetPlatformIDs, uint32_t, void **, uint32_t *) \
    X(int, clGetDeviceIDs, void *, uint64_t, uint32_t, void **, uint32_t *) \
    X(int, clGetDeviceInfo, void *, CL_ANSWER) \
    X(void *, clCreateContext, const intptr_t *, uint32_t, void *const *, void *, void *, int *) \
    X(void *, clCreateCommandQueue, void *, void *, uint64_t, int *) \
    X(int, clReleaseCommandQueue, void *) \
    X(int, clFlush, void *) \
    X(int, clFinish, void *) \
    X(void *, clCreateBuffer, void *, uint64_t, size_t, void *, int *) \
    X(int, clReleaseMemObject, void *) \
    X(int, clEnqueueMigrateMemObjects, void *, uint32_t, void *const *, uint64_t, CL_EVENTS) \
    X(int, clEnqueueFillBuffer, void *, void *, const void *, size_t, size_t, size_t, CL_EVENTS) \
    X(int, clEnqueueReadBuffer, void *, void *, uint32_t, size_t, size_t, void *, CL_EVENTS) \
    X(int, clEnqueueWriteBuffer, void *, void *, uint32_t, size_t, size_t, const void *, CL_EVENTS) \
    X(int, clEnqueueReadBufferRect, CL_RECTANGLE, void *, CL_EVENTS) \
    X(int, clEnqueueWriteBufferRect, CL_RECTANGLE, const void *, CL_EVENTS) \
    X(void *, clCreateProgramWithIL, void *, const void *, size_t, int *) \
    X(void *, clCreateProgramWithBinary, void *, uint32_t, void *const *, const size_t *, char *const *, int *, int *) \
    X(int, clBuildProgram, void *, uint32_t, void *const *, const char *, void *, void *) \
    X(int, clGetProgramInfo, void *, CL_ANSWER) \
    X(int, clGetProgramBuildInfo, void *, void *, CL_ANSWER) \
    X(int, clReleaseProgram, void *) \
    X(void *, clCreateKernel, void *, const char *, int *) \
    X(int, clGetKernelWorkGroupInfo, void *, void *, CL_ANSWER) \
    X(int, clSetKernelArg, void *, uint32_t, size_t, const void *) \
    X(int, clReleaseKernel, void *) \
    X(int, clEnqueueNDRangeKernel, void *, void *, uint32_t, const size_t *, const size_t *, const size_t *, CL_EVENTS) \
    X(int, clEnqueueMarkerWithWaitList, void *, CL_EVENTS) \
    X(int, clEnqueueBarrierWithWaitList, void *, CL_EVENTS) \
    X(int, clWaitForEvents, uint32_t, void *const *) \
    X(int, clGetEventInfo, void *, CL_ANSWER) \
    X(int, clGetEventProfilingInfo, void *, CL_ANSWER) \
    X(int, clReleaseEvent, void *)
// clang-format on

#define DECLARE_OPENCL_FUNCTION(Result, name, ...) Result (*name)(__VA_ARGS__);
extern struct opencl { EACH_OPENCL_FUNCTION(DECLARE_OPENCL_FUNCTION) } cube__cl;

/* CUBE_OK for success, else the status and the sentence for the error. */
cube_status cube__opencl_status(int error, const char *call);
#define CL(function, ...) cube__opencl_status(cube__cl.function(__VA_ARGS__), #function)

/* For a function that gives a handle. */
#define CL_MAKE(handle, function, ...) \
    __extension__({ \
        int error_made; \
        (handle) = cube__cl.function(__VA_ARGS__, &error_made); \
        cube__opencl_status(error_made, #function); \
    })

/* Device `ordinal` of all platforms, GPUs first, and the process's one context for it. */
cube_status cube__find_opencl_device(int ordinal, void **device, void **context);

#endif
