/* Single numbers on the CPU. */
#ifndef CUBE_DETAIL_TARGET_CPU_NUMBERS_H
#define CUBE_DETAIL_TARGET_CPU_NUMBERS_H

#define cube__widen_f16 cube__portable_widen_f16
#define cube__widen_e4m3 cube__portable_widen_e4m3
#define cube__encode_f16 cube__portable_encode_f16
#define cube__encode_bf16 cube__portable_encode_bf16
#define cube__encode_e4m3 cube__portable_encode_e4m3
#define cube__encode_e5m2 cube__portable_encode_e5m2
#define cube__extreme_f32 cube__portable_extreme_f32

CUBE__INLINE uint64_t cube__mul_hi_64(bool is_signed, uint64_t x, uint64_t y) {
#ifdef CUBE__WITHOUT_INT128
    const uint64_t low = (x >> 32) * (uint32_t)y + ((uint64_t)(uint32_t)x * (uint32_t)y >> 32);
    const uint64_t middle = (y >> 32) * (uint32_t)x + (uint32_t)low;
    const uint64_t high = (x >> 32) * (y >> 32) + (low >> 32) + (middle >> 32);
    return high - (is_signed && (int64_t)x < 0 ? y : 0) - (is_signed && (int64_t)y < 0 ? x : 0);
#else
    return (uint64_t)(is_signed ? (__uint128_t)((__int128_t)(int64_t)x * (int64_t)y) >> 64
                                : (__uint128_t)x * y >> 64);
#endif
}

CUBE__INLINE uint32_t cube__popcount(uint32_t bits, uint64_t x) {
    return (uint32_t)(bits <= 32 ? __builtin_popcount((uint32_t)x) : __builtin_popcountll(x));
}

CUBE__INLINE uint32_t cube__clz(uint32_t bits, uint64_t x) {
    return x ? (uint32_t)__builtin_clzll(x) - (64 - bits) : bits;
}

CUBE__INLINE uint64_t cube__bit_reverse(uint32_t bits, uint64_t x) {
    x = (x & 0x5555555555555555U) << 1 | (x >> 1 & 0x5555555555555555U);
    x = (x & 0x3333333333333333U) << 2 | (x >> 2 & 0x3333333333333333U);
    x = (x & 0x0f0f0f0f0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(x) >> (64 - bits);
}

CUBE__INLINE uint32_t cube__ctz(uint32_t bits, uint64_t x) {
    return x ? (uint32_t)__builtin_ctzll(x) : bits;
}

CUBE__INLINE uint32_t cube__dot4(bool a_signed, bool b_signed, uint32_t a, uint32_t b,
                                 uint32_t sum) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += (uint32_t)((a_signed ? (int8_t)(a >> shift) : (uint8_t)(a >> shift)) *
                          (b_signed ? (int8_t)(b >> shift) : (uint8_t)(b >> shift)));
    return sum;
}

#define CUBE__LIBM(function) __builtin_##function

#endif
