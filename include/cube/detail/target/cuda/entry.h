/* A kernel's __global__ function. nvcc's host pass reads this too, and sees no body. */
#ifndef CUBE_DETAIL_TARGET_CUDA_ENTRY_H
#define CUBE_DETAIL_TARGET_CUDA_ENTRY_H

#ifdef __CUDA_ARCH__
#define CUBE__HOST_ENTRIES(id, covers)
#define CUBE__HOST_TABLE(id) CUBE__ZERO

#define CUBE__GPU_BODY(id) \
    if (id##_built) { \
        cube__begin_kernel(block.cube__head, id##_flags &CUBE__DENY_CHECKS); \
        cube__place_report(id##_needs &CUBE_FEATURE_SM90A, \
                           id##_flags &CUBE__TILED &&id##_units % CUBE__GROUP_UNITS == 0); \
        cube__assume_units(id##_x, id##_y, id##_z); \
        id##_run(&block); \
    }

CUBE__INLINE void cube__assume_units(uint32_t x, uint32_t y, uint32_t z) {
    if (x == 0)
        return;
    __builtin_assume(blockDim.x == x);
    __builtin_assume(blockDim.y == y);
    __builtin_assume(blockDim.z == z);
    __builtin_assume(threadIdx.x < x);
    __builtin_assume(threadIdx.y < y);
    __builtin_assume(threadIdx.z < z);
}
#else
#define CUBE__GPU_BODY(id)
#endif

/* The driver refuses what cudaGetKernel gives in CUDA 12.4. 12.8 brought libraries to the runtime.
 */
static inline int cube__find_gpu_code(void **handle, const void *entry) {
#if CUDART_VERSION >= 12080
    return cudaGetKernel((cudaKernel_t *)handle, entry);
#else
    const cudaError_t error = cudaGetFuncBySymbol((cudaFunction_t *)handle, entry);
    return error == cudaSuccess ? (int)CUBE__FOUND_FUNCTION : (int)error;
#endif
}

/* What a multiprocessor holds. ptxas warns of a bound past that, and ignores it. */
#if __CUDA_ARCH__ == 750
enum { CUBE__MOST_CUBES = 16, CUBE__MOST_UNITS = 1024 };
#elif __CUDA_ARCH__ > 800 && __CUDA_ARCH__ < 890
enum { CUBE__MOST_CUBES = 16, CUBE__MOST_UNITS = 1536 };
#elif __CUDA_ARCH__ == 890 || __CUDA_ARCH__ == 1010 || __CUDA_ARCH__ >= 1100
enum { CUBE__MOST_CUBES = 24, CUBE__MOST_UNITS = 1536 };
#else
enum { CUBE__MOST_CUBES = 32, CUBE__MOST_UNITS = 2048 };
#endif

CUBE__INLINE constexpr int cube__resident_here(int units, int cubes) {
    const int room = CUBE__MOST_UNITS / (units > 32 ? (units + 31) / 32 * 32 : 32);
    const int most = room < CUBE__MOST_CUBES ? room : CUBE__MOST_CUBES;
    return cubes < most ? cubes : most;
}

/* Where the body is not built, an odd launch bound tells the host so. A bound of 0 is none. */
#define CUBE__GLOBAL_FUNCTION(function, id) \
    __global__ void __launch_bounds__(id##_built ? id##_units : CUBE__STUB_UNITS(id##_units), \
                                      id##_built ? cube__resident_here(id##_units, id##_resident) \
                                                 : 0) \
        function(CUBE__UNUSED const __grid_constant__ id##_arguments block) { \
        CUBE__GPU_BODY(id) \
    }
#define CUBE__GPU_ENTRY(name, id) \
    static CUBE__GLOBAL_FUNCTION(CUBE__READABLE(gpu_, name), id); \
    static int id##_find(void **handle) { \
        return cube__find_gpu_code(handle, (const void *)CUBE__READABLE(gpu_, name)); \
    }
#define CUBE__GPU_FINDER(id) id##_find

#define CUBE__ANNOUNCE(id)

#endif
