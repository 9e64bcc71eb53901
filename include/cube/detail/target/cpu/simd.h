/* The levels of SIMD, and how code that they all share reaches the instructions of one. */
#ifndef CUBE_DETAIL_TARGET_CPU_SIMD_H
#define CUBE_DETAIL_TARGET_CPU_SIMD_H

#define CUBE__FOR_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,f16c")))
#define CUBE__FOR_AVX512 \
    __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,fma,bmi,bmi2,f16c")))

/* cube__i8x8 is eight lanes of i8, which may lie anywhere. */
#define CUBE__DEFINE_LANES(name, count) \
    typedef cube_##name cube__##name##x##count \
        __attribute__((vector_size(sizeof(cube_##name) * count), aligned(1), may_alias));
#define CUBE__DEFINE_RUNS(c, index, name) \
    CUBE__DEFINE_LANES(name, 4) CUBE__DEFINE_LANES(name, 8) CUBE__DEFINE_LANES(name, 16)
CUBE__EACH(CUBE__DEFINE_RUNS, ~, i8, u8, i16, u16, i32, u32, f32)
CUBE__DEFINE_LANES(u8, 32)
CUBE__DEFINE_LANES(u64, 1)
CUBE__DEFINE_LANES(u64, 2)

/* Whether the optimiser knows a value. Outside a constexpr function, nvcc answers for it, with no.
 */
#ifdef __cplusplus
constexpr
#endif
    CUBE__INLINE bool
    cube__is_known(uint32_t value) {
    return __builtin_constant_p(value);
}

/* CUBE__WITH_AVX2(step, arguments...) runs cube__avx2_step and is true, in code that may use AVX2.
 * Elsewhere it is false. CUBE__WITH_NEON is the same for Arm64. */
#if defined __x86_64__ && CUBE__OPTIMISER_FOLDS

/* A kernel's body is inlined into an entry for each level. A function that is built for a level is
 * inlined only at that level or above, and only there is its result a constant. It has no body of
 * its own that the compiler could specialise, and its copy keeps C++ from evaluating it early. */
#ifdef __clang__
#define CUBE__ONLY_INLINED extern inline __attribute__((gnu_inline, const))
#else
#define CUBE__ONLY_INLINED extern inline __attribute__((gnu_inline, const, noclone))
#endif
#define CUBE__DEFINE_LEVEL_TEST(level, attributes) \
    CUBE__ONLY_INLINED CUBE__ANYWHERE attributes int cube__square_in_##level(int x) { \
        int same; \
        CUBE__COPY(&same, &x, sizeof x); \
        return x * same; \
    } \
    CUBE__INLINE bool cube__in_##level(void) { \
        int side = 3; \
        int square = cube__square_in_##level(side); \
        return cube__is_known((uint32_t)square); \
    }
CUBE__DEFINE_LEVEL_TEST(avx2, CUBE__FOR_AVX2)
CUBE__DEFINE_LEVEL_TEST(avx512, CUBE__FOR_AVX512)

#include "avx2.h"
#define CUBE__WITH_AVX2(step, ...) (cube__in_avx2() && (cube__avx2_##step(__VA_ARGS__), true))
#define CUBE__REGISTER_BYTES (cube__in_avx512() ? 64U : cube__in_avx2() ? 32U : 16U)
#else
#define CUBE__WITH_AVX2(step, ...) false
#define CUBE__REGISTER_BYTES 16U
#endif

#if defined __aarch64__ && CUBE__OPTIMISER_FOLDS
#include "neon.h"
#define CUBE__WITH_NEON(step, ...) (cube__neon_##step(__VA_ARGS__), true)
#else
#define CUBE__WITH_NEON(step, ...) false
#endif

#endif
