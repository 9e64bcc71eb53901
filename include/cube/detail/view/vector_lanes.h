/* Operations across the lanes of a vector, and those that change its type. */
#ifndef CUBE_DETAIL_VIEW_VECTOR_LANES_H
#define CUBE_DETAIL_VIEW_VECTOR_LANES_H

#include "vector_load_store.h"

#define CUBE__REQUIRE_VECTOR(x) CUBE__REQUIRE(CUBE__IS_VECTOR(x), "this operation takes a vector")

/* A vector for this element type. The statements give each lane from `cube__lane_given`. */
#define CUBE__MAP_LANES(Element, vector, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__mapped = (vector); \
        CUBE__REQUIRE_VECTOR(cube__mapped); \
        CUBE__VECTOR_OF(Element, CUBE__LANES(cube__mapped)) cube__result = CUBE__ZERO; \
        CUBE__FILL_LANES(cube__result, __extension__({ \
                             const CUBE__LET cube__lane_given = CUBE__MINE(cube__mapped); \
                             __VA_ARGS__; \
                         })); \
        cube__result; \
    }))

#define CUBE__SELECT_LANES(mask, a, b) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__mask = (mask); \
        const CUBE__LET cube__a = CUBE__OPERAND(a); \
        const CUBE__LET cube__b = CUBE__OPERAND(b); \
        CUBE__UNUSED CUBE__COMMON(cube__a, cube__b) cube__both = CUBE__ZERO; \
        typedef CUBE__LANE_TYPE(cube__both) cube__Lane; \
        CUBE__REQUIRE_VECTOR(cube__mask); \
        CUBE__REQUIRE_SAME_VECTORS(cube__a, cube__b); \
        CUBE__REQUIRE(!CUBE__IS_VECTOR(cube__both) || \
                          CUBE__LANES(cube__both) == CUBE__LANES(cube__mask), \
                      "the mask and the vectors need the same number of lanes"); \
        CUBE__VECTOR_OF(cube__Lane, CUBE__LANES(cube__mask)) cube__result = CUBE__ZERO; \
        CUBE__FILL_LANES(cube__result, CUBE__MINE(cube__mask) ? CUBE__A : CUBE__B); \
        cube__result; \
    }))

#define CUBE__FOLD_LANES(operation, vector) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__folded = (vector); \
        CUBE__LANE_TYPE(cube__folded) cube__total = CUBE__LANE(cube__folded, 0); \
        CUBE__LANE_LOOP \
        for (int cube__next = 1; cube__next < CUBE__LANES(cube__folded); cube__next++) \
            cube__total = CUBE__COMBINE(cube__total, operation, cube__total, \
                                        CUBE__LANE(cube__folded, cube__next)); \
        cube__total; \
    }))

#define CUBE__DOT_LANES(a, b) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__a = CUBE__OPERAND(a); \
        const CUBE__LET cube__b = CUBE__OPERAND(b); \
        CUBE__REQUIRE(CUBE__IS_VECTOR(cube__a) && CUBE__IS_VECTOR(cube__b), \
                      "cube_vec_dot takes two vectors"); \
        CUBE__REQUIRE_SAME_VECTORS(cube__a, cube__b); \
        typedef CUBE__TYPE(+CUBE__LANE(cube__a, 0)) cube__Lane; \
        cube__Lane cube__total = 0; \
        CUBE__LANE_LOOP \
        for (int cube__lane_index = 0; cube__lane_index < CUBE__LANES(cube__a); \
             cube__lane_index++) \
            cube__total = \
                CUBE__COMBINE(cube__Lane, CUBE__ADD, cube__total, \
                              CUBE__COMBINE(cube__Lane, CUBE__MULTIPLY, CUBE__A, CUBE__B)); \
        cube__total; \
    }))

#endif
