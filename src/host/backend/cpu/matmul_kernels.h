/* The micro-kernels of matmul.c, for each level of SIMD and each packing. */
#ifndef CUBE_HOST_BACKEND_CPU_MATMUL_KERNELS_H
#define CUBE_HOST_BACKEND_CPU_MATMUL_KERNELS_H

#include "matmul_pack.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { MOST_ROWS = 8, WIDEST_PANEL = 128, STEPS_BETWEEN_PREFETCHES = 16 };

/* The memory of the next slice, which the micro-kernel asks for bit by bit. */
typedef struct lookahead {
    uintptr_t run;
    size_t at, bytes, step, left;
} lookahead;

typedef void micro_kernel(char *sums, size_t pitch, const char *a, const char *b, size_t depth,
                          lookahead *ahead);

static inline void prefetch_some(lookahead *ahead) {
    if (!ahead->left)
        return;
    for (size_t line = 0; line < 4; line++) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch((const char *)(ahead->run + ahead->at + line * CACHE_LINE), 0, 2);
    ahead->at += 4 * CACHE_LINE;
    if (ahead->at < ahead->bytes)
        return;
    ahead->at = 0;
    ahead->run += ahead->step;
    ahead->left--;
}

// clang-format off
#define EACH_TOTAL(rows, ...) \
    CUBE__PRAGMA(GCC unroll 8) \
    for (size_t row = 0; row < (rows); row++) { \
        CUBE__PRAGMA(GCC unroll 2) \
        for (size_t half = 0; half < 2; half++) \
            __VA_ARGS__; \
    }
// clang-format on

#define ONE_STEP(Word, rows, add, k) \
    EACH_TOTAL(rows, add(totals[row][half], ((const Word *)a)[row * PITCH(sizeof(Word)) + (k)], \
                         ((const Vector *)b)[2 * (k) + half]))

/* sums[rows][two vectors] += a x b. `add` takes a total, a word of a, and a vector of b. */
#define DEFINE_KERNEL(name, attributes, Word, rows, vector_bytes, add) \
    attributes static void name(char *sums, size_t pitch, const char *a, const char *b, \
                                size_t depth, lookahead *ahead) { \
        typedef Word Vector __attribute__((vector_size(vector_bytes), aligned(4), may_alias)); \
        Vector totals[rows][2]; \
        EACH_TOTAL(rows, totals[row][half] = (Vector){0}) \
        EACH_TOTAL(rows, __builtin_prefetch(sums + row * pitch + half * (vector_bytes), 1)) \
        size_t k = 0; \
        for (; k + 4 <= depth; k += 4) { \
            if (k % STEPS_BETWEEN_PREFETCHES == 0) \
                prefetch_some(ahead); \
            ONE_STEP(Word, rows, add, k) \
            ONE_STEP(Word, rows, add, k + 1) \
            ONE_STEP(Word, rows, add, k + 2) \
            ONE_STEP(Word, rows, add, k + 3) \
        } \
        for (; k < depth; k++) { \
            ONE_STEP(Word, rows, add, k) \
        } \
        EACH_TOTAL(rows, ((Vector *)(sums + row * pitch))[half] += totals[row][half]) \
    }

/* One kernel for the most rows that the registers hold, and two for the last few rows. */
#define DEFINE_KERNELS(name, attributes, Word, rows, vector_bytes, add) \
    DEFINE_KERNEL(name##_most, attributes, Word, rows, vector_bytes, add) \
    DEFINE_KERNEL(name##_4, attributes, Word, 4, vector_bytes, add) \
    DEFINE_KERNEL(name##_2, attributes, Word, 2, vector_bytes, add) \
    enum { name##_rows = (rows), name##_panel_bytes = 2 * (vector_bytes) };

#define ADD_PRODUCT(total, word, vector) total += (word) * (vector)
DEFINE_KERNELS(portable_f32, , float, 6, 16, ADD_PRODUCT)
DEFINE_KERNELS(portable_f64, , double, 6, 16, ADD_PRODUCT)

#ifdef __x86_64__
DEFINE_KERNELS(avx2_f32, CUBE__FOR_AVX2, float, 6, 32, ADD_PRODUCT)
DEFINE_KERNELS(avx2_f64, CUBE__FOR_AVX2, double, 6, 32, ADD_PRODUCT)
DEFINE_KERNELS(avx512_f32, CUBE__FOR_AVX512, float, 8, 64, ADD_PRODUCT)
DEFINE_KERNELS(avx512_f64, CUBE__FOR_AVX512, double, 8, 64, ADD_PRODUCT)

/* The empty statement keeps gcc from regrouping the additions, which takes more registers than
 * there are. */
#define ADD_PAIRS(total, word, vector) \
    __extension__({ \
        total += (Vector)_mm256_madd_epi16(_mm256_set1_epi32((int)(word)), (__m256i)(vector)); \
        __asm__("" : "+x"(total)); \
    })
DEFINE_KERNELS(avx2_pairs, CUBE__FOR_AVX2, uint32_t, 6, 32, ADD_PAIRS)

/* AVX-VNNI takes unsigned bytes by signed ones. Each kernel is named for the bytes of b. */
#define ADD_BY_VNNI(total, of_unsigned, of_signed) \
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(total) : "x"(of_unsigned), "x"(of_signed))
#define ADD_TIMES_I8(total, word, vector) ADD_BY_VNNI(total, (Vector){0} + (word), vector)
#define ADD_TIMES_U8(total, word, vector) ADD_BY_VNNI(total, vector, (Vector){0} + (word))
DEFINE_KERNELS(vnni_i8, CUBE__FOR_AVX2, uint32_t, 6, 32, ADD_TIMES_I8)
DEFINE_KERNELS(vnni_u8, CUBE__FOR_AVX2, uint32_t, 6, 32, ADD_TIMES_U8)
#endif

#ifdef __aarch64__
#ifdef __clang__
#define DOT __attribute__((target("dotprod")))
#else
#define DOT __attribute__((target("arch=armv8.2-a+dotprod")))
#endif
#define ADD_FOURS(instruction, total, word, vector) \
    __asm__(instruction " %0.4s, %1.16b, %2.16b" \
            : "+w"(total) \
            : "w"((Vector){0} + (word)), "w"(vector))
#define ADD_SIGNED_FOURS(...) ADD_FOURS("sdot", __VA_ARGS__)
#define ADD_UNSIGNED_FOURS(...) ADD_FOURS("udot", __VA_ARGS__)
DEFINE_KERNELS(neon_i8, DOT, uint32_t, 8, 16, ADD_SIGNED_FOURS)
DEFINE_KERNELS(neon_u8, DOT, uint32_t, 8, 16, ADD_UNSIGNED_FOURS)
#endif

#endif
