/* Integer operations. Operands travel sign-extended in 64 bits, beside their type's format, which
 * is a constant. So each operation is written once, and narrows again when it is inlined. */
#ifndef CUBE_DETAIL_NUMBER_INTEGER_H
#define CUBE_DETAIL_NUMBER_INTEGER_H

#include "../kernel/unit.h"
#include "math.h"

typedef struct cube__format {
    uint32_t bits;
    bool is_signed;
} cube__format;

CUBE__INLINE cube__format cube__format_of(size_t bytes, bool is_signed) {
    const cube__format format = {8 * (uint32_t)bytes, is_signed};
    return format;
}
#define CUBE__FORMAT cube__format_of(sizeof(cube__Lane), cube_is_signed(cube__Lane))

enum { CUBE__REM, CUBE__MOD, CUBE__FLOOR, CUBE__CEIL };

/* The truncated quotient. Division is much quicker in 32 bits, so it is done there if it can be. */
CUBE__INLINE uint64_t cube__quotient(cube__format format, uint64_t x, uint64_t y) {
    if (!format.is_signed)
        return format.bits <= 32 ? (uint32_t)x / (uint32_t)y : x / y;
    if (y == UINT64_MAX)
        return 0 - x;
    return (uint64_t)(format.bits <= 32 ? (int32_t)x / (int32_t)y : (int64_t)x / (int64_t)y);
}

CUBE__INLINE uint64_t cube__divide(cube__site site, const char *name, int result,
                                   cube__format format, uint64_t x, uint64_t y) {
    if (CUBE__UNLIKELY(y == 0)) {
        if (cube__in_kernel())
            cube__fail(CUBE_FAULT_DIVISION, site, name, 0, 0, 0);
        return 0;
    }
    const uint64_t quotient = cube__quotient(format, x, y);
    const uint64_t remainder = x - quotient * y;
    const bool inexact = remainder << (64 - format.bits) != 0;
    const bool negative = format.is_signed && (int64_t)(x ^ y) < 0;
    return result == CUBE__REM     ? remainder
           : result == CUBE__MOD   ? remainder + (inexact && negative ? y : 0)
           : result == CUBE__FLOOR ? quotient - (inexact && negative)
                                   : quotient + (inexact && !negative);
}

CUBE__INLINE uint64_t cube__mul_hi(cube__format format, uint64_t x, uint64_t y) {
    return format.bits < 64 ? x * y >> format.bits : cube__mul_hi_64(format.is_signed, x, y);
}

/* Whether the exact result of a 64-bit operation differs from `wrapped`. */
CUBE__INLINE bool cube__overflows(int operation, cube__format format, uint64_t x, uint64_t y,
                                  uint64_t wrapped) {
    if (operation == CUBE__MULTIPLY)
        return cube__mul_hi(format, x, y) != (format.is_signed ? 0 - (wrapped >> 63) : 0);
    if (!format.is_signed)
        return operation == CUBE__ADD ? wrapped < x : x < y;
    return (int64_t)((x ^ wrapped) & (operation == CUBE__ADD ? y ^ wrapped : x ^ y)) < 0;
}

CUBE__INLINE uint64_t cube__saturate(int operation, cube__format format, uint64_t x, uint64_t y) {
    const uint64_t highest = UINT64_MAX >> (64 - format.bits + format.is_signed);
    const uint64_t lowest = format.is_signed ? ~highest : 0;
    const uint64_t result = CUBE__CALL_FOR(cube__combine, u64, operation, x, y);
    if (format.bits == 64) {
        const bool downwards = format.is_signed
                                   ? (int64_t)(operation == CUBE__MULTIPLY ? x ^ y : x) < 0
                                   : operation == CUBE__SUBTRACT;
        return !cube__overflows(operation, format, x, y, result) ? result
               : downwards                                       ? lowest
                                                                 : highest;
    }
    if (!format.is_signed && operation == CUBE__MULTIPLY)
        return result > highest ? highest : result;
    return (int64_t)result > (int64_t)highest  ? highest
           : (int64_t)result < (int64_t)lowest ? lowest
                                               : result;
}

#define CUBE__DOT4(Sum, a_signed, b_signed, a, b, sum) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__a = CUBE__OPERAND(a); \
        const CUBE__LET cube__b = CUBE__OPERAND(b); \
        const CUBE__LET cube__c = (sum); \
        enum { cube__count = CUBE__LANES(cube__a), cube__wide = CUBE__IS_VECTOR(cube__a) }; \
        CUBE__REQUIRE(cube__wide ? CUBE__ARE_WORDS(cube__a) && CUBE__ARE_WORDS(cube__b) && \
                                       (CUBE__ARE_WORDS(cube__c) || cube_is_integer(cube__c)) \
                                 : cube_is_integer(cube__a) && cube_is_integer(cube__b) && \
                                       cube_is_integer(cube__c), \
                      "this takes three integers, or like vectors of 32-bit ones; cube_bitcast " \
                      "packs bytes"); \
        CUBE__PICK_TYPE(cube__wide > 0, CUBE__VECTOR(Sum, cube__count), Sum) \
        cube__result = CUBE__ZERO; \
        CUBE__FILL_LANES(cube__result, (Sum)CUBE__MINE(cube__c)); \
        if (cube__count < 4 || \
            !cube__dot_run(a_signed, b_signed, &cube__result, &cube__a, &cube__b, cube__count)) { \
            CUBE__FILL_LANES(cube__result, \
                             (Sum)cube__dot4(a_signed, b_signed, (uint32_t)CUBE__MINE(cube__a), \
                                             (uint32_t)CUBE__MINE(cube__b), \
                                             (uint32_t)CUBE__MINE(cube__result))); \
        } \
        cube__result; \
    }))
#define CUBE__ARE_WORDS(x) \
    (CUBE__IS_VECTOR(x) && cube_is_integer(CUBE__LANE(x, 0)) && CUBE__LANES(x) == cube__count && \
     sizeof(x) == 4 * cube__count)

/* A remainder of floats is exact. A modulus may round up to y, as in Python. */
#define CUBE__DEFINE_REAL_REMAINDER(name, tag, number, c) \
    CUBE__DEFINE(cube_##name, cube__remainder, name, int result, cube_##name x, cube_##name y) { \
        const cube_##name remainder = CUBE__CALL_FOR(cube__fmod, name, x, y); \
        if (result == CUBE__REM || cube__##name##_is_nan(remainder)) \
            return remainder; \
        const cube_##name signed_as_y = CUBE__CALL_FOR(cube__copysign, name, remainder, y); \
        return signed_as_y == remainder ? signed_as_y : remainder + y; \
    }
CUBE__REALS(CUBE__DEFINE_REAL_REMAINDER, ~)

CUBE__LATE_WARNING(cube__truncates_scalar,
                   "a float beside integer lanes is truncated; use cube_vec_cast on the vector");
#define CUBE__FOR_REMAINDERS(Lane) \
    CUBE__FOR_NUMBERS(Lane); \
    if (cube_is_integer(Lane) && (cube_is_float(cube__a) || cube_is_float(cube__b))) \
    cube__truncates_scalar()

#define CUBE__REMAINDER(result, name, x, y) \
    CUBE__BINARY( \
        CUBE__FOR_REMAINDERS, x, y, \
        cube_is_float(cube__Lane) \
            ? (cube__Lane)CUBE__CALL_REAL(cube__remainder, cube__Lane, result, CUBE__A, CUBE__B) \
            : (cube__Lane)cube__divide(CUBE__HERE, name, result, CUBE__FORMAT, (uint64_t)CUBE__A, \
                                       (uint64_t)CUBE__B))

#define CUBE__DIVIDE(result, name, x, y) \
    CUBE__BINARY(CUBE__FOR_INTEGERS, x, y, \
                 (cube__Lane)cube__divide(CUBE__HERE, name, result, CUBE__FORMAT, \
                                          (uint64_t)CUBE__A, (uint64_t)CUBE__B))

#define CUBE__ON_BITS(function, x) \
    CUBE__UNARY(CUBE__FOR_INTEGERS, x, \
                (cube__Lane)function(8 * sizeof(cube__Lane), (cube_bits(cube__Lane))CUBE__A))

#define CUBE__WRAPPING(operation, x, y) \
    CUBE__IN_OWN_TYPE(x, y, CUBE__COMBINE(cube__Lane, operation, CUBE__A, CUBE__B))
#define CUBE__SATURATING(operation, x, y) \
    CUBE__IN_OWN_TYPE( \
        x, y, \
        (cube__Lane)cube__saturate(operation, CUBE__FORMAT, (uint64_t)CUBE__A, (uint64_t)CUBE__B))

/* As CUBE__BINARY, but the result has a's type. If a is a scalar beside a vector, or an int as a
 * literal is, it has b's. The other operand must be sure to fit. */
#define CUBE__IN_OWN_TYPE(a, b, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__a = CUBE__OPERAND(a); \
        const CUBE__LET cube__b = CUBE__OPERAND(b); \
        typedef CUBE__STEADY(cube__a) cube__Left; \
        typedef CUBE__STEADY(cube__b) cube__Right; \
        typedef CUBE__PICK_TYPE(CUBE__SAME(cube__Left, int) || \
                                    CUBE__IS_VECTOR(cube__b) > CUBE__IS_VECTOR(cube__a), \
                                cube__Right, cube__Left) cube__Own; \
        CUBE__REQUIRE_SAME_VECTORS(cube__a, cube__b); \
        cube__Own cube__result = CUBE__ZERO; \
        typedef CUBE__LANE_TYPE(cube__result) cube__Lane; \
        CUBE__FOR_INTEGERS(cube__Lane); \
        CUBE__REQUIRE_IN_LANE(cube__a); \
        CUBE__REQUIRE_IN_LANE(cube__b); \
        CUBE__FILL_LANES(cube__result, __VA_ARGS__); \
        cube__result; \
    }))

/* Every value of this operand's type, or else its constant value, must be a cube__Lane. */
#define CUBE__REQUIRE_IN_LANE(bound) \
    CUBE__REQUIRE_FIT(cube_is_integer(CUBE__LANE(bound, 0)) && \
                          cube_is_signed(CUBE__LANE(bound, 0)) <= cube_is_signed(cube__Lane) && \
                          CUBE__VALUE_BITS(CUBE__LANE(bound, 0)) <= CUBE__VALUE_BITS(cube__Lane), \
                      cube__Lane, bound, an_operand_may_not_fit_so_cast_both_to_one_type, \
                      "one operand may not fit in the other's type; cast them to one type")
#define CUBE__VALUE_BITS(Integer) (8 * sizeof(Integer) - cube_is_signed(Integer))

#endif
