/* A tile matmul on the GPU: mma.sync from sm_80 on, where the types and shapes allow. */
#ifndef CUBE_DETAIL_TARGET_CUDA_TILE_MATMUL_H
#define CUBE_DETAIL_TARGET_CUDA_TILE_MATMUL_H

#if __CUDA_ARCH__ >= 800
#include "mma_matmul.h"
#endif

#include "../../tile/plain_matmul.h"

#endif
