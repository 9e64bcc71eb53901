#include "descriptor.h"

cube_status cube__check_descriptor(const cube_kernel *kernel) {
    if (kernel->version - 1 >= CUBE__ABI_VERSION)
        return FAIL(CUBE_ERROR_UNSUPPORTED,
                    "the kernel's descriptor has version %u, and libcube %s reads %d",
                    kernel->version, CUBE_VERSION, CUBE__ABI_VERSION);
    return CUBE_OK;
}
