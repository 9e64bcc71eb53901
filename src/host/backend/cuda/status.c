/* From CUDA's errors to cube's. The runtime and the driver give each the same number. */
#include "device.h"

/* Those that CUDA 12.4 has no names for. */
enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721, EXTERNAL_DEVICE = 911 };

static bool is_a_kernels_doing(int error) {
    return error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout ||
           error == cudaErrorAssert || error == TENSOR_MEMORY_LEAK ||
           (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

/* After one of these, CUDA says that the process must be started again. */
static bool is_fatal(int error) {
    return is_a_kernels_doing(error) || error == cudaErrorECCUncorrectable || error == CONTAINED ||
           error == cudaErrorMpsClientTerminated || error == EXTERNAL_DEVICE;
}

static cube_status fail(int error, const char *call, const char *words) {
    if (is_fatal(error))
        return FAIL(CUBE_ERROR_DEVICE_LOST, "the GPU is lost until the process ends: %s%s", words,
                    is_a_kernels_doing(error) ? "; look at kernels with cube_unchecked, and at "
                                                "memory given to cube_wrap"
                                              : "");
    return FAIL(error == cudaErrorMemoryAllocation ? CUBE_ERROR_MEMORY : CUBE_ERROR_DEVICE,
                "%s failed: %s", call, words);
}

/* The error is taken, or the program's next check would see it as its own. */
cube_status cube__cuda_ignore(cudaError_t error) {
    if (error != cudaSuccess)
        (void)cudaGetLastError();
    return CUBE_OK;
}

cube_status cube__cuda_status(cudaError_t error, const char *call) {
    (void)cube__cuda_ignore(error);
    return error == cudaSuccess ? CUBE_OK : fail((int)error, call, cudaGetErrorString(error));
}

cube_status cube__driver_status(CUresult error, const char *call) {
    const char *words = NULL;
    if (error == CUDA_SUCCESS)
        return CUBE_OK;
    (void)cube__driver.cuGetErrorString(error, &words);
    return fail((int)error, call, words ? words : "an unknown error");
}
