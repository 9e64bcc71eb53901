/* The peers of by_hand.cu. */
#include "operations.h"

cube_extern(from_i8);
cube_extern(from_i8_wide);
cube_extern(from_bf16);
cube_extern(from_f16);
cube_extern(roots);
cube_extern(fields);
cube_extern(fields_wide);

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma,f16c")))

AVX2 static inline __m256 eight_bytes(const i8 *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)from)));
}

#define TIMES_Z(name, From, widened) \
    AVX2 static void name(float *y, const void *given, const float *z) { \
        for (const From *x = given, *end = x + ELEMENTS; x < end; x += 8, y += 8, z += 8) \
            _mm256_store_ps(y, (widened)*_mm256_load_ps(z)); \
    }
#define HALVES _mm_load_si128((const __m128i *)x)
TIMES_Z(i8_by_hand, i8, eight_bytes(x))
TIMES_Z(bf16_by_hand, bf16, (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(HALVES), 16))
TIMES_Z(f16_by_hand, f16, _mm256_cvtph_ps(HALVES))
TIMES_Z(roots_by_hand, f32, _mm256_sqrt_ps(_mm256_load_ps(x)))

AVX2 static void fields_by_hand(float *y, const void *given, const float *z) {
    const q8_block *x = given;
    for (size_t row = 0; row < ROWS; row++) {
        __m256 sums = _mm256_setzero_ps();
        for (size_t first = 0; first < COLUMNS; first += 32, x++) {
            __m256 terms = eight_bytes(x->values) * _mm256_load_ps(z + first);
            for (size_t at = 8; at < 32; at += 8)
                terms = _mm256_fmadd_ps(eight_bytes(x->values + at), _mm256_load_ps(z + first + at),
                                        terms);
            sums = _mm256_fmadd_ps(terms, _mm256_set1_ps(_cvtsh_ss(x->scale.bits)), sums);
        }
        y[row] = cube_vec_sum((cube_vec(f32, 8))sums);
    }
}

#define Q8 cube_dtype_of(q8_block)
const duel duels[] = {
    {"i8 to f32", &cube_kernel_ref(from_i8), CUBE_I8, COLUMNS, i8_by_hand},
    {"i8 to f32, 16 lanes", &cube_kernel_ref(from_i8_wide), CUBE_I8, COLUMNS, i8_by_hand},
    {"bf16 to f32", &cube_kernel_ref(from_bf16), CUBE_BF16, COLUMNS, bf16_by_hand},
    {"f16 to f32", &cube_kernel_ref(from_f16), CUBE_F16, COLUMNS, f16_by_hand},
    {"cube_sqrt", &cube_kernel_ref(roots), CUBE_F32, 1, roots_by_hand},
    {"Q8_0 fields", &cube_kernel_ref(fields), Q8, COLUMNS, fields_by_hand},
    {"Q8_0 fields, 16 lanes", &cube_kernel_ref(fields_wide), Q8, COLUMNS, fields_by_hand},
    {0}};
#else
const duel duels[] = {{0}};
#endif
