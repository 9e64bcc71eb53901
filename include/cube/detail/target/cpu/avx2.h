/* The instructions of AVX2 and F16C that compilers do not find by themselves. Each step takes
 * addresses, since its caller is also built for a level that has no such registers. */
#ifndef CUBE_DETAIL_TARGET_CPU_AVX2_H
#define CUBE_DETAIL_TARGET_CPU_AVX2_H

#define CUBE__AVX2_STEP static inline CUBE__UNUSED CUBE__ANYWHERE CUBE__FOR_AVX2 void

/* Bytes, as the builtins take them. */
typedef char cube__charx16 __attribute__((vector_size(16)));
typedef char cube__charx32 __attribute__((vector_size(32)));

/* Eight f16 to f32, and f32 to f16 or bf16. A NaN gets the bits that portable.h gives it. */
CUBE__AVX2_STEP cube__avx2_widen_f16(void *to, const void *from) {
    const cube__f32x8 wide = __builtin_ia32_vcvtph2ps256(*(const cube__i16x8 *)from);
    const cube__i32x8 is_nan = ((cube__i32x8)wide & INT32_MAX) > 0x7f800000;
    const cube__i32x8 zeros = {0};
    *(cube__f32x8 *)to =
        __builtin_ia32_blendvps256(wide, (cube__f32x8)(zeros + INT32_MAX), (cube__f32x8)is_nan);
}

CUBE__AVX2_STEP cube__avx2_narrow_f16(void *to, const void *from) {
    const cube__i16x8 narrow = __builtin_ia32_vcvtps2ph256(*(const cube__f32x8 *)from, 0);
    const cube__i16x8 is_nan = (narrow & 0x7fff) > 0x7c00;
    *(cube__i16x8 *)to = (narrow & ~is_nan) | (is_nan & 0x7fff);
}

CUBE__AVX2_STEP cube__avx2_narrow_bf16(void *to, const void *from) {
    const cube__u32x8 bits = *(const cube__u32x8 *)from, zeros = {0};
    const cube__i32x8 is_nan = (cube__i32x8)(bits & INT32_MAX) > 0x7f800000;
    const cube__f32x8 rounded =
        __builtin_ia32_blendvps256((cube__f32x8)(bits + 0x7fff + (bits >> 16 & 1)),
                                   (cube__f32x8)(zeros + INT32_MAX), (cube__f32x8)is_nan);
    const cube__i32x8 narrow = (cube__i32x8)((cube__u32x8)rounded >> 16);
    *(cube__i16x8 *)to =
        __builtin_ia32_packusdw128(__builtin_shufflevector(narrow, narrow, 0, 1, 2, 3),
                                   __builtin_shufflevector(narrow, narrow, 4, 5, 6, 7));
}

CUBE__AVX2_STEP cube__avx2_widen_one_f16(float *to, uint16_t bits) {
    const cube__i32x4 word = {bits};
    const cube__f32x4 wide = __builtin_ia32_vcvtph2ps((cube__i16x8)word);
    *to = CUBE__UNLIKELY((bits & 0x7fff) > 0x7c00) ? cube__bits_f32(INT32_MAX) : wide[0];
}

/* Eight integers of 8 or 16 bits to 32, where gcc would take them in halves. */
CUBE__AVX2_STEP cube__avx2_extend_bytes(void *to, const void *from, bool is_signed) {
#ifdef __clang__
    *(cube__i32x8 *)to = is_signed
                             ? __builtin_convertvector(*(const cube__i8x8 *)from, cube__i32x8)
                             : __builtin_convertvector(*(const cube__u8x8 *)from, cube__i32x8);
#else
    const cube__u64x2 low = {(*(const cube__u64x1 *)from)[0], 0};
    *(cube__i32x8 *)to = is_signed ? __builtin_ia32_pmovsxbd256((cube__charx16)low)
                                   : __builtin_ia32_pmovzxbd256((cube__charx16)low);
#endif
}

CUBE__AVX2_STEP cube__avx2_extend_shorts(void *to, const void *from, bool is_signed) {
    const cube__i16x8 given = *(const cube__i16x8 *)from;
#ifdef __clang__
    *(cube__i32x8 *)to = is_signed ? __builtin_convertvector(given, cube__i32x8)
                                   : __builtin_convertvector((cube__u16x8)given, cube__i32x8);
#else
    *(cube__i32x8 *)to =
        is_signed ? __builtin_ia32_pmovsxwd256(given) : __builtin_ia32_pmovzxwd256(given);
#endif
}

/* Adds to each of eight sums the products of four unsigned bytes of a with signed ones of b. The
 * sum of two products must fit in 16 bits. */
CUBE__AVX2_STEP cube__avx2_add_small_products(void *sums, const void *a, const void *b,
                                              bool subtracts) {
    const cube__u32x8 left = *(const cube__u32x8 *)a, right = *(const cube__u32x8 *)b;
    const cube__i16x16 zeros = {0};
    const cube__u32x8 products = (cube__u32x8)__builtin_ia32_pmaddwd256(
        __builtin_ia32_pmaddubsw256((cube__charx32)left, (cube__charx32)right), zeros + 1);
    *(cube__u32x8 *)sums += subtracts ? -products : products;
}

/* The same for any unsigned bytes on both sides. */
CUBE__AVX2_STEP cube__avx2_add_unsigned_products(void *sums, const void *a, const void *b) {
    const cube__u16x16 left = *(const cube__u16x16 *)a, right = *(const cube__u16x16 *)b;
    *(cube__u32x8 *)sums += (cube__u32x8)__builtin_ia32_pmaddwd256((cube__i16x16)(left & 255),
                                                                   (cube__i16x16)(right & 255)) +
                            (cube__u32x8)__builtin_ia32_pmaddwd256((cube__i16x16)(left >> 8),
                                                                   (cube__i16x16)(right >> 8));
}

/* Sixteen or thirty-two look-ups in sixteen bytes, and eight in eight words. Indices wrap. */
CUBE__AVX2_STEP cube__avx2_look_up_16_bytes(void *to, const void *table, const void *indices) {
    const cube__u8x16 entries = *(const cube__u8x16 *)table, at = *(const cube__u8x16 *)indices;
    *(cube__u8x16 *)to =
        (cube__u8x16)__builtin_ia32_pshufb128((cube__charx16)entries, (cube__charx16)(at & 15));
}

CUBE__AVX2_STEP cube__avx2_look_up_32_bytes(void *to, const void *table, const void *indices) {
    const cube__u32x4 entries = *(const cube__u32x4 *)table;
    const cube__u32x8 twice = __builtin_shufflevector(entries, entries, 0, 1, 2, 3, 4, 5, 6, 7);
    *(cube__u8x32 *)to = (cube__u8x32)__builtin_ia32_pshufb256(
        (cube__charx32)twice, (cube__charx32)(*(const cube__u8x32 *)indices & 15));
}

CUBE__AVX2_STEP cube__avx2_look_up_words(void *to, const void *table, const void *indices) {
    *(cube__i32x8 *)to =
        __builtin_ia32_permvarsi256(*(const cube__i32x8 *)table, *(const cube__i32x8 *)indices);
}

#endif
