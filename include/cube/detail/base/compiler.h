/* What differs between gcc, clang and nvcc in declarations. */
#ifndef CUBE_DETAIL_BASE_COMPILER_H
#define CUBE_DETAIL_BASE_COMPILER_H

#include "../target/target.h"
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

#define CUBE__REQUIRE_ARM(alike) \
    CUBE__REQUIRE(alike, "all arms must have the same type; cast the ones that differ")

/* The constant that an array type carries as its length less one. */
#define CUBE__OUTER_EXTENT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0]) - 1))

/* Ends a macro that defines functions, so that the user's semicolon has something to close. */
#define CUBE__SEMICOLON struct cube__semicolon

#ifdef __CUDACC__
#define CUBE__ANYWHERE __host__ __device__
/* nvcc only warns of a call to a host function in a kernel, and drops all the code from there on.
 */
#pragma nv_diag_error 20011, 20014
#else
#define CUBE__ANYWHERE
#endif

#include CUBE__TARGET_COMPILER

#define CUBE__MEMBER CUBE__ANYWHERE inline CUBE__INLINING
#define CUBE__INLINE static CUBE__UNUSED CUBE__MEMBER
#define CUBE__HOST_INLINE static inline __attribute__((always_inline))

/* A kernel's body and its helpers. */
#define CUBE__USER_CODE CUBE__INLINE

/* Whether this build folds constants well enough to rely on a late error. */
#ifdef CUBE_NO_COMPTIME_CHECKS
#define CUBE__FOLDS 0
#else
#define CUBE__FOLDS CUBE__OPTIMISER_FOLDS
#endif

/* Wide vectors only ever pass between inlined functions, where the calling convention is moot. */
#pragma GCC diagnostic ignored "-Wpsabi"

#endif
