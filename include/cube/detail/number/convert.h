/* The rules of cube_cast: one family of functions for each kind of source. */
#ifndef CUBE_DETAIL_NUMBER_CONVERT_H
#define CUBE_DETAIL_NUMBER_CONVERT_H

#include "narrow.h"

#define CUBE__IS_SIGNED(Integer) ((Integer)-1 < (Integer)1)
#define CUBE__HIGHEST(Integer) \
    ((Integer)(UINT64_MAX >> (64 - 8 * sizeof(Integer) + CUBE__IS_SIGNED(Integer))))
#define CUBE__LOWEST(Integer) ((Integer)~CUBE__HIGHEST(Integer))

/* Rounding twice goes wrong on a false tie. These keep 24 bits and set the last one if any were
 * lost, so that a second rounding, to 22 bits or fewer, is that of the exact value. */
CUBE__INLINE float cube__f64_to_odd(double x) {
    const uint64_t bits = cube__f64_bits(x);
    const uint32_t sign = (uint32_t)(bits >> 32) & CUBE__F32_SIGN;
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + 127;
    if (exponent >= 255)
        return cube__bits_f32(sign | CUBE__F32_INFINITY | cube__f64_is_nan(x));
    const uint64_t mantissa = (bits & 0xfffffffffffffU) | 1ULL << 52;
    const int dropped = exponent > 0 ? 29 : exponent > -30 ? 30 - exponent : 60;
    const uint32_t kept = (uint32_t)(mantissa >> dropped) | (mantissa << (64 - dropped) != 0);
    return cube__bits_f32(sign | (kept + (exponent > 0 ? (uint32_t)(exponent - 1) << 23 : 0)));
}

CUBE__INLINE float cube__integer_to_odd(uint64_t magnitude, bool negative) {
    /* Past 2^53 the low bits fold into one, which makes the f64 exact. */
    const uint64_t folded = (magnitude | ((magnitude & 0x7ff) + 0x7ff)) & ~(uint64_t)0x7ff;
    const double exact = (double)(magnitude >> 53 ? folded : magnitude);
    const float odd = magnitude >> 24 ? cube__f64_to_odd(exact) : (float)(int32_t)magnitude;
    return negative ? -odd : odd;
}

/* To an integer: floats truncate and saturate, and NaN gives 0. Integers wrap. */
#define CUBE__DEFINE_SATURATE(name, real) \
    CUBE__DEFINE(cube_##name, cube__from_##real, name, cube_##real x) { \
        const cube_##real low = (cube_##real)CUBE__LOWEST(cube_##name); \
        const cube_##real past = 2 * (cube_##real)((CUBE__HIGHEST(cube_##name) >> 1) + 1); \
        const cube_##real number = cube__choose_##real(cube__##real##_is_nan(x), 0, x); \
        const cube_##real raised = cube__choose_##real(number < low, low, number); \
        const cube_##name whole = (cube_##name)cube__choose_##real(number >= past, 0, raised); \
        if (CUBE__ON_GPU) \
            return number >= past ? CUBE__HIGHEST(cube_##name) : whole; \
        return (cube_##name)(whole | \
                             (CUBE__HIGHEST(cube_##name) & (0 - (cube_##name)(number >= past)))); \
    }

#define CUBE__DEFINE_PLAIN(name, source) \
    CUBE__DEFINE(cube_##name, cube__from_##source, name, cube_##source x) { \
        return (cube_##name)x; \
    }

#define CUBE__DEFINE_TO_INTEGER(name) \
    CUBE__DEFINE_SATURATE(name, f32) \
    CUBE__DEFINE_SATURATE(name, f64) \
    CUBE__DEFINE_PLAIN(name, i64) \
    CUBE__DEFINE_PLAIN(name, u64)
CUBE__FOR_INTEGER_TYPES(CUBE__DEFINE_TO_INTEGER)

#define CUBE__DEFINE_TO_REAL(name, tag, number, c) \
    CUBE__DEFINE_PLAIN(name, f32) \
    CUBE__DEFINE_PLAIN(name, f64) \
    CUBE__DEFINE_PLAIN(name, i64) \
    CUBE__DEFINE_PLAIN(name, u64)
CUBE__REALS(CUBE__DEFINE_TO_REAL, ~)

CUBE__DEFINE_PLAIN(b8, i64)
CUBE__DEFINE_PLAIN(b8, u64)
CUBE__DEFINE(bool, cube__from_f32, b8, float x) {
    return cube__f32_bits(x) << 1 != 0;
}
CUBE__DEFINE(bool, cube__from_f64, b8, double x) {
    return cube__f64_bits(x) << 1 != 0;
}

#define CUBE__DEFINE_TO_NARROW(name, tag, number, c) \
    CUBE__DEFINE(cube_##name, cube__from_f32, name, float x) { \
        return cube__narrow_##name(x); \
    } \
    CUBE__DEFINE(cube_##name, cube__from_f64, name, double x) { \
        return cube__narrow_##name(cube__f64_to_odd(x)); \
    } \
    CUBE__DEFINE(cube_##name, cube__from_u64, name, uint64_t x) { \
        return cube__narrow_##name(cube__integer_to_odd(x, false)); \
    } \
    CUBE__DEFINE(cube_##name, cube__from_i64, name, int64_t x) { \
        const uint64_t magnitude = x < 0 ? 0 - (uint64_t)x : (uint64_t)x; \
        return cube__narrow_##name(cube__integer_to_odd(magnitude, x < 0)); \
    }
CUBE__NARROW(CUBE__DEFINE_TO_NARROW, ~)

/* CUBE__WIDEN(x) is x as cube_compute gives its type. CUBE__CONVERT(To, x) follows the rules above,
 * and leaves a value that is a To already, such as a struct, alone. Both name x several times. */
#ifdef __cplusplus
template <class From> CUBE__INLINE cube__compute<From> cube__widen(From x) {
#define CUBE__WIDEN_ROW(name, tag, number, c) \
    if constexpr (std::is_same<From, cube_##name>::value) \
        return cube__widen_##name(x); \
    else
    CUBE__NARROW(CUBE__WIDEN_ROW, ~) return x;
}

template <class To, class From> CUBE__INLINE To cube__convert(From x) {
    typedef cube__tag<cube__built_in<To>> to;
    if constexpr (std::is_same<To, From>::value)
        return x;
    else if constexpr (cube__built_in<To> == 0 || cube__built_in<From> == 0)
        return To{}; /* the calling macro reports this on the user's line */
    else if constexpr (std::is_same<From, double>::value)
        return cube__from_f64(to{}, x);
    else if constexpr (std::is_same<cube__compute<From>, float>::value)
        return cube__from_f32(to{}, cube__widen(x));
    else if constexpr (cube__built_in<From> == CUBE_U64)
        return cube__from_u64(to{}, x);
    else
        return cube__from_i64(to{}, x);
}
#define CUBE__WIDEN(x) cube__widen(x)
#define CUBE__CONVERT(To, x) cube__convert<cube__plain<To>>(x)
#else
// clang-format off
/* Every branch must compile, so each sees x only if x has the branch's type. */
#define CUBE__ONLY(Type, x) _Generic(x, Type: x, default: (Type){0})
#define CUBE__WIDEN(x) _Generic(x, CUBE__NARROW(CUBE__WIDEN_ROW, x) default: x)
#define CUBE__WIDEN_ROW(name, tag, number, x) \
    cube_##name: cube__widen_##name(CUBE__ONLY(cube_##name, x)),

#define CUBE__CONVERT(To, x) \
    __builtin_choose_expr(CUBE__SAME(To, __typeof__(x)), x, __extension__({ \
        const __auto_type cube__wide = CUBE__WIDEN(x); \
        const __auto_type cube__number = \
            __builtin_choose_expr(CUBE__BUILT_IN(cube__wide), cube__wide, 0); \
        _Generic(cube__number, \
            float: CUBE__FROM(f32, To), \
            double: CUBE__FROM(f64, To), \
            unsigned long: CUBE__FROM(u64, To), \
            unsigned long long: CUBE__FROM(u64, To), \
            default: CUBE__FROM(i64, To))(cube__number); \
    }))
#define CUBE__FROM(source, To) \
    CUBE__LOOK_UP(To, CUBE__ALL_TYPES, CUBE__FUNCTION_ROW, cube__from_##source, \
                  cube__from_##source##_u64)
// clang-format on
#endif

/* Whether CUBE__CONVERT can make a To from x. */
#define CUBE__CONVERTS(To, x) \
    (CUBE__SAME(To, __typeof__(x)) || (CUBE__BUILT_IN(To) && CUBE__BUILT_IN(x)))

/* A statement that assigns, and converts a number by the rules above. */
#define CUBE__ASSIGN(variable, ...) \
    { \
        const CUBE__LET cube__assigned = (__VA_ARGS__); \
        typedef CUBE__TYPE(variable) cube__Assigned; \
        CUBE__REQUIRE(CUBE__CONVERTS(cube__Assigned, cube__assigned), \
                      "this value does not convert to the declared type"); \
        variable = CUBE__CONVERT(cube__Assigned, cube__assigned); \
    }

/* Whether every value of From is a To, which is an integer, f32 or f64. */
#define CUBE__IS_EXACT(To, From) \
    (cube_is_float(From) ? cube_is_float(To) && sizeof(From) <= sizeof(To) \
                         : CUBE__DIGITS(From) <= CUBE__DIGITS(To) && \
                               (!cube_is_signed(From) || !CUBE__IN_GROUP(To, CUBE__UNSIGNED)))
#define CUBE__DIGITS(Type) \
    (cube_is_integer(Type) ? 8 * sizeof(Type) - cube_is_signed(Type) \
     : cube_is_float(Type) ? (sizeof(Type) == 8 ? 53 : 24) \
                           : 1)

#endif
