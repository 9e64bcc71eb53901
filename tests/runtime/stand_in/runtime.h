/* A stand-in for CUDA, on host memory: two GPUs that only count launches. It does only what CUDA's
 * manual promises, as late as it may. It shows which calls the backend makes, and nothing of CUDA.
 */
#ifndef CUBE_TESTS_STAND_IN_RUNTIME_H
#define CUBE_TESTS_STAND_IN_RUNTIME_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

struct CUctx_st {
    int device;
    bool made; /* which on a real GPU takes half a gigabyte */
};

/* A kernel's handle leads to its function, and is not one. */
struct CUfunc_st {
    int launches;
};
struct CUkern_st {
    struct CUfunc_st *function;
};

typedef struct stand_in_state {
    struct CUctx_st primary[2];
    bool no_pools;
    cudaError_t wait_error;
    cudaStream_t last_filled;   /* by cudaMemsetAsync */
    cudaStream_t last_recorded; /* by cudaEventRecord */
    int allocations;            /* that are live */
    int waits;
    int strays; /* calls on a stream from another context, and frees of memory that is in use */
} stand_in_state;

extern stand_in_state stand_in;
extern _Thread_local struct CUctx_st *current_context;

#endif
