#include "bare.h"

#include <dlfcn.h>

#include "../../src/host/backend/opencl/driver.h"

static void *queue, *kernel, *buffers[2];

cube_status prepare_bare(void) {
    const char *source = "kernel void axpy(global float4 *x, global float4 *y) {"
                         "    y[get_global_id(0)] += 2 * x[get_global_id(0)]; }";
    void *device, *context;
    TRY(cube__find_opencl_device(0, &device, &context));
    void *(*from_source)(void *, uint32_t, const char **, const size_t *, int *) =
        dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clCreateProgramWithSource");
    void *program = from_source(context, 1, &source, NULL, NULL);
    TRY(CL(clBuildProgram, program, 1, &device, "", NULL, NULL));
    TRY(CL_MAKE(kernel, clCreateKernel, program, "axpy"));
    for (uint32_t i = 0; i < 2; i++) {
        TRY(CL_MAKE(buffers[i], clCreateBuffer, context, CL_MEM_READ_WRITE,
                    4 * sizeof(float) * BARE_UNITS, NULL));
        TRY(CL(clSetKernelArg, kernel, i, sizeof *buffers, &buffers[i]));
    }
    return CL_MAKE(queue, clCreateCommandQueue, context, device, 0);
}

cube_status launch_bare(void) {
    const size_t units = BARE_UNITS;
    return CL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &units, &units, 0, NULL, NULL);
}

cube_status wait_for_bare(void) {
    return CL(clFinish, queue);
}
