/* What differs between gcc, clang and nvcc in declarations. */
#ifndef CUBE_DETAIL_BASE_COMPILER_H
#define CUBE_DETAIL_BASE_COMPILER_H

#include "pp.h"

#define CUBE__UNUSED __attribute__((unused))
#define CUBE__API __attribute__((visibility("default")))
#define CUBE__UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#ifdef __cplusplus
#define CUBE__BEGIN_C extern "C" {
#define CUBE__END_C }
#define CUBE__EXTERN extern "C"
#define CUBE__EXTERN_DEFINITION extern "C"
#define CUBE__STATIC_ASSERT static_assert
#define CUBE__ZERO \
    {}
#else
#define CUBE__BEGIN_C
#define CUBE__END_C
#define CUBE__EXTERN extern
#define CUBE__EXTERN_DEFINITION
#define CUBE__STATIC_ASSERT _Static_assert
#define CUBE__ZERO \
    { 0 }
#endif

/* The same for a struct, whatever its first member is. */
#define CUBE__ZEROS \
    {}

/* Every compile-time rule goes through here, so each message starts the same way. */
#define CUBE__REQUIRE(condition, message) CUBE__STATIC_ASSERT(condition, "cube: " message)

/* Ends a macro that defines functions, so that the user's semicolon has something to close. */
#define CUBE__SEMICOLON struct cube__semicolon

#if defined CUBE_SIM && !defined __CUDA_ARCH__
#define CUBE__SIMULATING 1
#else
#define CUBE__SIMULATING 0
#endif

#ifdef __CUDACC__
#define CUBE__ANYWHERE __host__ __device__
#else
#define CUBE__ANYWHERE
#endif

/* Checks fold, and unit loops vectorise, only when the whole kernel is one function. The simulator
 * also needs each call kept apart from its neighbours: see CUBE__THIS_CALL. */
#if defined CUBE_SIM && defined __clang__
#define CUBE__MEMBER CUBE__ANYWHERE inline __attribute__((always_inline, nomerge))
#elif defined __OPTIMIZE__ || defined __CUDA_ARCH__ || defined CUBE_SIM
#define CUBE__MEMBER CUBE__ANYWHERE inline __attribute__((always_inline))
#else
#define CUBE__MEMBER CUBE__ANYWHERE inline
#endif
#define CUBE__INLINE static CUBE__UNUSED CUBE__MEMBER
#define CUBE__HOST_INLINE static inline __attribute__((always_inline))

/* A kernel's body and its helpers. */
#define CUBE__USER_CODE CUBE__INLINE

/* CUBE__LANE_LOOP stands before a loop over the lanes of a vector. The GPU needs it unrolled, to
 * keep the lanes in registers. A CPU compiler makes the best SIMD code from the loop itself. */
#if defined __CUDA_ARCH__
#define CUBE__LANE_LOOP CUBE__PRAGMA(unroll)
#define CUBE__KEEP_LOOP CUBE__PRAGMA(unroll 1)
#else
#define CUBE__LANE_LOOP
#define CUBE__KEEP_LOOP
#endif

/* CUBE__LATE_ERROR declares a function whose call stops the build unless the optimiser removes
 * it. gcc and clang print the message, and ptxas prints the name. */
#if defined __CUDA_ARCH__
#define CUBE__LATE_ERROR(name, message) extern "C" __device__ void name(void)
#else
#define CUBE__LATE_ERROR(name, message) \
    CUBE__EXTERN CUBE__ANYWHERE void name(void) __attribute__((error("cube: " message)))
#endif

/* Whether this build folds constants well enough to rely on a late error. */
#if defined CUBE_NO_COMPTIME_CHECKS
#define CUBE__FOLDS 0
#elif defined __CUDA_ARCH__ && !defined __CUDACC_DEBUG__
#define CUBE__FOLDS 1
#elif !defined __CUDA_ARCH__ && defined __OPTIMIZE__ && !defined __SANITIZE_ADDRESS__ && \
    !defined CUBE_SIM
#define CUBE__FOLDS 1
#else
#define CUBE__FOLDS 0
#endif

/* Wide vectors only ever pass between inlined functions, where the calling convention is moot. */
#pragma GCC diagnostic ignored "-Wpsabi"

#endif
