/* How code is compiled by nvcc for the GPU. */
#ifndef CUBE_DETAIL_TARGET_CUDA_COMPILER_H
#define CUBE_DETAIL_TARGET_CUDA_COMPILER_H

#include "../gpu/compiler.h"

#ifdef __CUDACC_DEBUG__
#define CUBE__OPTIMISER_FOLDS 0
#else
#define CUBE__OPTIMISER_FOLDS 1
#endif

/* ptxas prints the name. */
#define CUBE__LATE_ERROR(name, message) extern "C" __device__ void name(void)

/* nvcc turns memcpy into moves in device code, where it lacks the builtin. */
#define CUBE__COPY(to, from, bytes) memcpy(to, from, bytes)

#endif
