/* The kept modules, which are for sm_90. A client on the host opens them and makes every check of a
 * launch, and then says which signature it cannot run. */
#ifndef CUBE_TESTS_MODULES_H
#define CUBE_TESTS_MODULES_H

#include "../harness/harness.h"

#define DATA "tests/data/"
#define ON_GPU (device.backend == CUBE_BACKEND_CUDA)
#define NEEDS_SM90_OR_HOST \
    SKIP_UNLESS(ON_GPU ? strcmp(device.isa, "sm_90") == 0 : !ON_OPENCL, "the module is for sm_90")

/* The launch runs on the GPU, and on the host picks a symbol that holds this text. */
#define PICKS(symbol, ...) \
    do { \
        if (ON_GPU) \
            OK(__VA_ARGS__); \
        else \
            FAILS(CUBE_ERROR_UNSUPPORTED, __VA_ARGS__, symbol, "is code for sm_90"); \
    } while (0)
#define EXPECT_ON_GPU(...) \
    if (ON_GPU) \
    EXPECT(__VA_ARGS__)

static inline const cube_kernel *kernel_in(const char *path, const char *name) {
    cube_module *module;
    const cube_kernel *kernel;
    OK(cube_module_load(client, &module, path));
    OK(cube_module_kernel(client, &kernel, module, name));
    return kernel;
}

#endif
