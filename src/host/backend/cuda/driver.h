/* The driver's own functions, for what the runtime lacks, or lacked in CUDA 12.4. */
#ifndef CUBE_HOST_BACKEND_CUDA_DRIVER_H
#define CUBE_HOST_BACKEND_CUDA_DRIVER_H

#include <cuda.h>

#include "../../core/error.h"

// clang-format off
#define EACH_DRIVER_FUNCTION(X) \
    X(cuGetErrorString) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuStreamGetCtx) \
    X(cuLibraryLoadData) X(cuLibraryGetKernel) X(cuLibraryUnload) X(cuKernelGetFunction) \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuLaunchKernelEx) X(cuTensorMapEncodeTiled) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)
// clang-format on

#define DRIVER_FIELD(name) __typeof__(name) *name;
extern struct driver { EACH_DRIVER_FUNCTION(DRIVER_FIELD) } cube__driver;

/* Fills the table, once the runtime has found a GPU. It makes no context. */
cube_status cube__load_driver(void);

/* Fails in the child of a process that had loaded the driver. */
cube_status cube__check_driver_process(void);

#endif
