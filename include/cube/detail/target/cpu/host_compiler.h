/* What the host's compiler needs, for the CPU and the simulator alike. */
#ifndef CUBE_DETAIL_TARGET_CPU_HOST_COMPILER_H
#define CUBE_DETAIL_TARGET_CPU_HOST_COMPILER_H

#define CUBE__ON_GPU 0

#define CUBE__LATE_ERROR(name, message) \
    CUBE__EXTERN CUBE__ANYWHERE void name(void) __attribute__((error("cube: " message)))

#define CUBE__WARNS(name, message) \
    __attribute__((noinline, warning("cube: " message))) static CUBE__UNUSED CUBE__ANYWHERE void \
    name(void) { \
        __asm__ volatile(""); \
    }

/* gcc keeps quiet in a system header's macro, but not in a function that is inlined there. */
#ifdef __clang__
#define CUBE__LATE_WARNING(name, message) CUBE__WARNS(name, message) CUBE__SEMICOLON
#else
#define CUBE__LATE_WARNING(name, message) \
    CUBE__WARNS(name##_here, message) \
    CUBE__ANYWHERE CUBE__HOST_INLINE void name(void) { \
        name##_here(); \
    } \
    CUBE__SEMICOLON
#endif

/* The best SIMD code comes from a loop over lanes as it stands. */
#define CUBE__LANE_LOOP
#define CUBE__KEEP_LOOP

#if defined __clang__
/* clang reports a hint that it could not take at the kernel's head, out of the hint's reach. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define CUBE__UNROLL CUBE__PRAGMA(unroll)
#define CUBE__UNROLL_BY(count) CUBE__PRAGMA(unroll(count))
#elif defined CUBE_SIM
#define CUBE__UNROLL
#define CUBE__UNROLL_BY(count)
#elif defined __CUDACC__
/* nvcc passes a hint on, but does not know it, or evaluate its count. */
#define CUBE__GCC_UNROLL(count) \
    CUBE__PRAGMA(nv_diagnostic push) \
    CUBE__PRAGMA(nv_diag_suppress 1675) \
    CUBE__PRAGMA(GCC unroll count) CUBE__PRAGMA(nv_diagnostic pop)
#ifdef CUBE_UNROLL_ON_CPU
#define CUBE__UNROLL CUBE__GCC_UNROLL(64)
#else
#define CUBE__UNROLL
#endif
#define CUBE__UNROLL_BY(count)
#else
#define CUBE__GCC_UNROLL(count) CUBE__PRAGMA(GCC unroll(count))
#define CUBE__UNROLL CUBE__GCC_UNROLL(64)
#define CUBE__UNROLL_BY CUBE__GCC_UNROLL
#endif

/* clang vectorises the lanes of a vector only once they are written out, and gcc only while they
 * are not. A fold of the lanes is best written out by both. */
#if defined CUBE_SIM || !defined __OPTIMIZE__
#define CUBE__VECTOR_LOOP
#define CUBE__FOLD_LOOP
#elif defined __clang__
#define CUBE__VECTOR_LOOP CUBE__UNROLL
#define CUBE__FOLD_LOOP CUBE__UNROLL
#else
#define CUBE__VECTOR_LOOP CUBE__GCC_UNROLL(1)
#define CUBE__FOLD_LOOP
#endif

#define CUBE__CONSTANT static const

#define CUBE__COPY(to, from, bytes) __builtin_memcpy(to, from, bytes)
#define CUBE__DISPLACE(address, bytes) ((char *)((uintptr_t)(address) + (bytes)))

/* g++ 12 keeps a const struct in memory if a call sets it, unless it has a mutable member. */
#ifdef __cplusplus
#define CUBE__LOOSE mutable
#else
#define CUBE__LOOSE
#endif

#define CUBE__LANE_STORAGE(Lane, n) \
    typedef Lane native __attribute__((vector_size(sizeof(Lane) * n), aligned(sizeof(Lane)))); \
    CUBE__LOOSE native lanes
#define CUBE__EVERY_LANE(result, whole, each) result.lanes = (whole)

/* A vector as the compiler's own. */
#ifdef __cplusplus
#define CUBE__NATIVE(vector) vector.lanes
#else
#define CUBE__NATIVE(vector) vector
#endif

#endif
