/* How cube_compile builds a file for CUDA: in nvcc's device pass alone. */
#ifndef CUBE_DETAIL_TARGET_CUDA_COMPILED_H
#define CUBE_DETAIL_TARGET_CUDA_COMPILED_H

#include "../gpu/description.h"

#undef CUBE__GPU_ENTRY
#define CUBE__GPU_ENTRY(name, id) extern "C" CUBE__GLOBAL_FUNCTION(id##_gpu, id);
#undef CUBE__GPU_FINDER
#define CUBE__GPU_FINDER(id) NULL
#undef CUBE__POOL_PROBE
#define CUBE__POOL_PROBE(id)
#undef CUBE__PROBE_FINDER
#define CUBE__PROBE_FINDER(id) NULL

#undef CUBE__DESCRIBE_INSTANCE
#define CUBE__DESCRIBE_INSTANCE CUBE__DESCRIPTION

#endif
