/* The instructions of Arm64 that compilers do not find by themselves. arm_neon.h would bring
 * thousands of names into the user's file. */
#ifndef CUBE_DETAIL_TARGET_CPU_NEON_H
#define CUBE_DETAIL_TARGET_CPU_NEON_H

/* Eight f16 to f32, and back. A NaN gets the bits that portable.h gives it. */
CUBE__INLINE void cube__neon_widen_f16(void *to, const void *from) {
    for (size_t half = 0; half < 2; half++) {
        cube__i32x4 wide;
        __asm__("fcvtl %0.4s, %1.4h" : "=w"(wide) : "w"(((const cube__u16x4 *)from)[half]));
        const cube__i32x4 is_nan = (wide & INT32_MAX) > 0x7f800000;
        ((cube__i32x4 *)to)[half] = (wide & ~is_nan) | (is_nan & INT32_MAX);
    }
}

CUBE__INLINE void cube__neon_narrow_f16(void *to, const void *from) {
    const cube__f32x4 *const wide = (const cube__f32x4 *)from;
    cube__i16x8 narrow;
    __asm__("fcvtn %0.4h, %1.4s; fcvtn2 %0.8h, %2.4s" : "=&w"(narrow) : "w"(wide[0]), "w"(wide[1]));
    const cube__i16x8 is_nan = (narrow & 0x7fff) > 0x7c00;
    *(cube__i16x8 *)to = (narrow & ~is_nan) | (is_nan & 0x7fff);
}

/* The products of four bytes of a and b, summed in each lane. `sign` is "s" or "u". */
#ifdef __ARM_FEATURE_DOTPROD
#define CUBE__DEFINE_NEON_DOT(name, sign) \
    CUBE__INLINE cube__u32x4 cube__neon_dot_##name(cube__u32x4 a, cube__u32x4 b) { \
        cube__u32x4 sums = {0}; \
        __asm__(sign "dot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b)); \
        return sums; \
    }
#else
#define CUBE__DEFINE_NEON_DOT(name, sign) \
    CUBE__INLINE cube__u32x4 cube__neon_dot_##name(cube__u32x4 a, cube__u32x4 b) { \
        cube__u32x4 low, high; \
        __asm__(sign "mull %0.8h, %2.8b, %3.8b; " sign "mull2 %1.8h, %2.16b, %3.16b; " sign \
                     "addlp %0.4s, %0.8h; " sign "addlp %1.4s, %1.8h; addp %0.4s, %0.4s, %1.4s" \
                : "=&w"(low), "=&w"(high) \
                : "w"(a), "w"(b)); \
        return low; \
    }
#endif
CUBE__DEFINE_NEON_DOT(signed, "s")
CUBE__DEFINE_NEON_DOT(unsigned, "u")

/* Adds to each of eight sums the products of four signed bytes, or of four unsigned ones. */
CUBE__INLINE void cube__neon_add_products(void *sums, const void *a, const void *b, bool is_signed,
                                          bool subtracts) {
    for (size_t half = 0; half < 2; half++) {
        const cube__u32x4 left = ((const cube__u32x4 *)a)[half];
        const cube__u32x4 right = ((const cube__u32x4 *)b)[half];
        const cube__u32x4 products =
            is_signed ? cube__neon_dot_signed(left, right) : cube__neon_dot_unsigned(left, right);
        ((cube__u32x4 *)sums)[half] += subtracts ? -products : products;
    }
}

/* Sixteen look-ups in sixteen bytes. Indices wrap. */
CUBE__INLINE void cube__neon_look_up_16_bytes(void *to, const void *table, const void *indices) {
    cube__u8x16 found;
    __asm__("tbl %0.16b, {%1.16b}, %2.16b"
            : "=w"(found)
            : "w"(*(const cube__u8x16 *)table), "w"(*(const cube__u8x16 *)indices & 15));
    *(cube__u8x16 *)to = found;
}

#endif
