/* Has the driver build a kernel, and keeps its binary in a cache like that of cube_compile. */
#include "../../compile/compile.h"
#include "device.h"

static cube_status explain(const opencl_device *device, void *program, int error) {
    size_t size = 0;
    (void)cube__cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return cube__out_of_memory();
    (void)cube__cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log,
                                         NULL);
    const cube_status status =
        FAIL(CUBE_ERROR_DEVICE, "the driver does not build it, with error %d: %s", error, log);
    free(log);
    return status;
}

static cube_status build(const opencl_device *device, char *const *bytes, size_t size,
                         bool is_binary, void **program) {
    TRY(is_binary ? CL_MAKE(*program, clCreateProgramWithBinary, device->context, 1, &device->id,
                            &size, bytes, NULL)
                  : CL_MAKE(*program, clCreateProgramWithIL, device->context, *bytes, size));
    const int error = cube__cl.clBuildProgram(
        *program, 1, &device->id,
        device->divides_exactly ? "-cl-fp32-correctly-rounded-divide-sqrt" : "", NULL, NULL);
    const cube_status status = error ? explain(device, *program, error) : CUBE_OK;
    if (error)
        (void)cube__cl.clReleaseProgram(*program);
    return status;
}

/* A binary that cannot be kept is only built again. */
static void keep_binary(const compile_request *request, const compiler *driver, void *program) {
    compiled binary = {.includes = ""};
    if (cube__cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.size,
                                  &binary.size, NULL) == 0 &&
        binary.size && (binary.code = malloc(binary.size)) &&
        cube__cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.code, &binary.code,
                                  NULL) == 0)
        (void)cube__write_cache(request, driver, &binary);
    free(binary.code);
}

static cube_status build_once(const opencl_device *device, const kernel_code *code,
                              void **program) {
    const compile_request request = {.options = &(cube_compile_options){0},
                                     .of_driver = true,
                                     .key = cube__digest_of(code->bytes, code->size)};
    const compiler driver = {"OpenCL", .identity = device->identity};
    compiled kept = {0};
    const bool is_built = cube__read_cache(&request, &driver, &kept) &&
                          build(device, &kept.code, kept.size, true, program) == CUBE_OK;
    free(kept.code);
    free(kept.includes);
    if (is_built)
        return CUBE_OK;
    TRY(build(device, &code->bytes, code->size, false, program));
    keep_binary(&request, &driver, *program);
    return CUBE_OK;
}

/* NVIDIA's driver and PoCL have caches of their own. The kernel keeps its program. */
cube_status cube__opencl_build(const opencl_device *device, const kernel_code *code,
                               void **kernel) {
    void *program;
    TRY(device->takes_ptx || device->runs_in_rounds
            ? build(device, &code->bytes, code->size, device->takes_ptx, &program)
            : build_once(device, code, &program));
    const cube_status status = CL_MAKE(*kernel, clCreateKernel, program, code->function);
    (void)cube__cl.clReleaseProgram(program);
    return status;
}
