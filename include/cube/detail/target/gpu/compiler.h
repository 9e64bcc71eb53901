/* How code is compiled for any GPU. */
#ifndef CUBE_DETAIL_TARGET_GPU_COMPILER_H
#define CUBE_DETAIL_TARGET_GPU_COMPILER_H

#define CUBE__ON_GPU 1
#define CUBE__SIMULATING 0
#define CUBE__SPREAD 1
#define CUBE__INLINING __attribute__((always_inline))

/* nvcc's host pass gives it. */
#define CUBE__LATE_WARNING(name, message) \
    CUBE__INLINE void name(void) {} \
    CUBE__SEMICOLON

/* A vector's lanes stay in registers only if loops over them are unrolled. */
#define CUBE__LANE_LOOP CUBE__PRAGMA(unroll)
#define CUBE__VECTOR_LOOP CUBE__LANE_LOOP
#define CUBE__FOLD_LOOP CUBE__LANE_LOOP
#define CUBE__KEEP_LOOP CUBE__PRAGMA(unroll 1)
#define CUBE__UNROLL CUBE__PRAGMA(unroll)
#define CUBE__UNROLL_BY(count) CUBE__PRAGMA(unroll(count))

#define CUBE__CONSTANT static __device__ const

/* Through an integer, nvcc would forget that the address is global. */
#define CUBE__DISPLACE(address, bytes) ((char *)(address) + (bytes))

#define CUBE__LOOSE
#define CUBE__LANE_STORAGE(Lane, n) Lane lanes[n]
#define CUBE__EVERY_LANE(result, whole, each) \
    CUBE__LANE_LOOP \
    for (int i = 0; i < n; i++) \
    result.lanes[i] = (each)

#endif
