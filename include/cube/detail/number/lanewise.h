/* One operation on a scalar, or on each lane of a vector. */
#ifndef CUBE_DETAIL_NUMBER_LANEWISE_H
#define CUBE_DETAIL_NUMBER_LANEWISE_H

#include "combine.h"

#include CUBE__TARGET_LANES

/* These take a variable. A scalar has one lane. */
#define CUBE__LANE_TYPE(x) CUBE__TYPE(CUBE__LANE(x, 0))
#define CUBE__LANES(x) ((int)(sizeof(x) / sizeof(CUBE__LANE(x, 0))))

/* Sets each lane of `result` to an expression, in which CUBE__MINE(x) is that lane of x. */
#define CUBE__FILL_LANES(result, ...) \
    CUBE__VECTOR_LOOP \
    for (int cube__lane_index = 0; cube__lane_index < CUBE__LANES(result); cube__lane_index++) \
    CUBE__MINE(result) = (__VA_ARGS__)
#define CUBE__MINE(x) CUBE__LANE(x, cube__lane_index)

/* The checks that an operation makes on its lane type. */
#define CUBE__FOR_NUMBERS(Lane) \
    CUBE__REQUIRE(CUBE__IN_GROUP(Lane, CUBE__ARITHMETIC), \
                  "this operation takes integers, f32 or f64, or vectors of them")
#define CUBE__FOR_INTEGERS(Lane) \
    CUBE__REQUIRE(cube_is_integer(Lane), "this operation takes integers, or vectors of them")
#define CUBE__FOR_REALS(Lane) \
    CUBE__REQUIRE(CUBE__IN_GROUP(Lane, CUBE__REALS), \
                  "this function takes f32 or f64, or vectors of them; use cube_cast first")

/* In the expression that ends these, cube__Lane is the lane type, and CUBE__A, CUBE__B and CUBE__C
 * are the operands' lanes, converted to it. */
#define CUBE__A ((cube__Lane)CUBE__MINE(cube__a))
#define CUBE__B ((cube__Lane)CUBE__MINE(cube__b))
#define CUBE__C ((cube__Lane)CUBE__MINE(cube__c))

#define CUBE__GIVE_LANES(Result, check, ...) \
    Result cube__result = CUBE__ZERO; \
    typedef CUBE__LANE_TYPE(cube__result) cube__Lane; \
    check(cube__Lane); \
    CUBE__FILL_LANES(cube__result, __VA_ARGS__); \
    cube__result

#define CUBE__UNARY(check, a, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__a = CUBE__OPERAND(a); \
        CUBE__GIVE_LANES(CUBE__STEADY(cube__a), check, __VA_ARGS__); \
    }))

#define CUBE__BINARY(check, a, b, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__a = CUBE__OPERAND(a); \
        const CUBE__LET cube__b = CUBE__OPERAND(b); \
        typedef CUBE__COMMON(cube__a, cube__b) cube__Common; \
        CUBE__REQUIRE_SAME_VECTORS(cube__a, cube__b); \
        CUBE__REQUIRE_SIGNS(cube__a, cube__b); \
        CUBE__REQUIRE_SIGNS(cube__b, cube__a); \
        CUBE__GIVE_LANES(CUBE__STEADY(cube__Common), check, __VA_ARGS__); \
    }))

#define CUBE__TERNARY(check, a, b, c, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__a = CUBE__OPERAND(a); \
        const CUBE__LET cube__b = CUBE__OPERAND(b); \
        const CUBE__LET cube__c = CUBE__OPERAND(c); \
        CUBE__UNUSED CUBE__COMMON(cube__a, cube__b) cube__both = CUBE__ZERO; \
        typedef CUBE__COMMON(cube__both, cube__c) cube__Common; \
        CUBE__REQUIRE_SAME_VECTORS(cube__a, cube__b); \
        CUBE__REQUIRE_SAME_VECTORS(cube__both, cube__c); \
        CUBE__GIVE_LANES(cube__Common, check, __VA_ARGS__); \
    }))

#define CUBE__COMBINED(check, operation, a, b) \
    CUBE__BINARY(check, a, b, CUBE__COMBINE(cube__Lane, operation, CUBE__A, CUBE__B))

#define CUBE__REQUIRE_SAME_VECTORS(a, b) \
    CUBE__REQUIRE(!CUBE__IS_VECTOR(a) || !CUBE__IS_VECTOR(b) || \
                      CUBE__SAME(__typeof__(a), __typeof__(b)), \
                  "two vectors need the same type; use cube_vec_cast")

/* A signed a mixes with an unsigned b only if it is a constant that is not negative. */
#define CUBE__REQUIRE_SIGNS(a, b) \
    CUBE__REQUIRE_FIT(!cube_is_signed(CUBE__LANE(a, 0)) || \
                          !CUBE__IN_GROUP(CUBE__LANE(b, 0), CUBE__UNSIGNED), \
                      uint64_t, a, mixed_signedness_so_cast_one_operand, \
                      "mixed signedness: cast one operand to the other's type")

#endif
