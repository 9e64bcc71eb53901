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
#elif defined __CUDA__ || defined __HIP__
#define CUBE__ANYWHERE __attribute__((host, device))
#else
#define CUBE__ANYWHERE
#endif

#include CUBE__TARGET_COMPILER

/* Where a unit that faults cannot stop, it goes on, and passes over each access that is not sound.
 */
#ifndef CUBE__GOES_ON
#define CUBE__GOES_ON 0
#define CUBE__STOPS __attribute__((noreturn))
#define CUBE__UNLESS_FAULTED(sound, ...) __VA_ARGS__
#define CUBE__AFTER_FAULT(...)
#endif

/* In C++ clang lets no enumerator name a variable, even to ask whether that is a constant. */
#if defined __cplusplus && defined __clang__ && !defined __CUDACC__
#define CUBE__LOCAL_CONSTANT(name, ...) constexpr int name = __VA_ARGS__
#else
#define CUBE__LOCAL_CONSTANT(name, ...) enum { name = __VA_ARGS__ }
#endif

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
