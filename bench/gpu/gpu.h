/* The GPU's peers. They run on the client's stream. */
#ifndef CUBE_BENCH_GPU_H
#define CUBE_BENCH_GPU_H

#include "../bench.h"

#ifdef __cplusplus
static inline cudaStream_t stream(void) {
    return (cudaStream_t)cube_stream(client);
}

static inline void check_cuda(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "a peer failed: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

extern "C" {
#endif

/* A copy of x to y, which counts its bytes both ways. */
contender device_copy(cube_tensor x, cube_tensor y);

typedef struct matmul_operands {
    cube_tensor out, a, b;
} matmul_operands;

/* Gives cuBLAS the client's stream, and a workspace. */
void open_blas(void);

/* Lists the ways that cuBLAS has for operands of this kind, and counts them. Way 0 is cublasGemmEx,
 * and the others are what cuBLASLt's heuristics offer. */
size_t plan_blas(const matmul_operands *operands);

/* Queues a matmul in one of those ways, or returns false if cuBLAS refuses it. */
bool blas_matmul(size_t way, const matmul_operands *operands);

#ifdef __cplusplus
}
#endif

#endif
