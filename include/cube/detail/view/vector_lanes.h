/* Operations across the lanes of a vector, and those that change its type. */
#ifndef CUBE_DETAIL_VIEW_VECTOR_LANES_H
#define CUBE_DETAIL_VIEW_VECTOR_LANES_H

#include "vector_load_store.h"

#define CUBE__REQUIRE_VECTOR(x) CUBE__REQUIRE(CUBE__IS_VECTOR(x), "this operation takes a vector")

/* A vector for this element type. The statements give each lane from `cube__lane_given`. They do
 * what a conversion to `Type` does, from `From`, which may name the vector's `cube__Given` lanes.
 */
#define CUBE__MAP_LANES(Element, Type, From, vector, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__mapped = (vector); \
        CUBE__REQUIRE_VECTOR(cube__mapped); \
        CUBE__UNUSED typedef CUBE__LANE_TYPE(cube__mapped) cube__Given; \
        enum { \
            cube__count = CUBE__LANES(cube__mapped), \
            cube__to_dtype = CUBE__BUILT_IN(Type), \
            cube__from_dtype = CUBE__BUILT_IN(From) \
        }; \
        CUBE__VECTOR_OF(Element, cube__count) cube__result = CUBE__ZERO; \
        if (CUBE__CONVERTS_QUICKLY((int)cube__to_dtype, (int)cube__from_dtype, cube__count)) { \
            cube__convert_run(cube__to_dtype, &cube__result, cube__from_dtype, &cube__mapped, \
                              cube__count); \
            if (sizeof cube__result > cube__count * sizeof(Type)) { \
                CUBE__UNUSED const CUBE__LET cube__rounded = cube__result; \
                cube__convert_run(CUBE_F32, &cube__result, cube__to_dtype, &cube__rounded, \
                                  cube__count); \
            } \
        } else { \
            CUBE__FILL_LANES(cube__result, __extension__({ \
                                 const CUBE__LET cube__lane_given = CUBE__MINE(cube__mapped); \
                                 __VA_ARGS__; \
                             })); \
        } \
        cube__result; \
    }))

#define CUBE__SHUFFLE_VECTORS(a, b, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__a = (a); \
        const CUBE__LET cube__b = (b); \
        CUBE__REQUIRE( \
            CUBE__IS_VECTOR(cube__a) && CUBE__IS_VECTOR(cube__b), \
            "cube_vec_shuffle takes two vectors, which may be the same, and then indices"); \
        CUBE__REQUIRE_SAME_VECTORS(cube__a, cube__b); \
        CUBE__REQUIRE_LENGTH(CUBE__COUNT(__VA_ARGS__)); \
        CUBE__REQUIRE(1 CUBE__EACH(CUBE__AND_IS_LANE, 2 * CUBE__LANES(cube__a), __VA_ARGS__), \
                      "an index of cube_vec_shuffle is a lane of the first vector or the second"); \
        CUBE__VECTOR(CUBE__LANE_TYPE(cube__a), CUBE__COUNT(__VA_ARGS__)) cube__result; \
        CUBE__SHUFFLE_LANES(cube__result, cube__a, cube__b, __VA_ARGS__); \
        cube__result; \
    }))
#define CUBE__AND_IS_LANE(lanes, place, index) &&(size_t)(index) < (size_t)(lanes)

#define CUBE__LOOK_UP_LANES(table, indices) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__a = (table); \
        const CUBE__LET cube__b = (indices); \
        CUBE__REQUIRE(CUBE__IS_VECTOR(cube__a) && CUBE__IS_VECTOR(cube__b) && \
                          cube_is_integer(CUBE__LANE(cube__b, 0)), \
                      "cube_vec_lookup takes a vector of entries, and a vector of integers"); \
        typedef CUBE__LANE_TYPE(cube__a) cube__Lane; \
        CUBE__VECTOR(cube__Lane, CUBE__LANES(cube__b)) cube__result = CUBE__ZERO; \
        if (sizeof cube__result != sizeof cube__b || \
            !cube__look_up_run(&cube__result, &cube__a, CUBE__LANES(cube__a), sizeof(cube__Lane), \
                               &cube__b, CUBE__LANES(cube__b))) { \
            CUBE__FILL_LANES(cube__result, CUBE__LANE(cube__a, (int)((size_t)CUBE__MINE(cube__b) % \
                                                                     CUBE__LANES(cube__a)))); \
        } \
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
        CUBE__FILL_LANES(cube__result, __extension__({ \
                             const cube__Lane cube__yes = CUBE__A, cube__no = CUBE__B; \
                             CUBE__MINE(cube__mask) ? cube__yes : cube__no; \
                         })); \
        cube__result; \
    }))

#define CUBE__FOLD_LANES(operation, vector) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__folded = (vector); \
        CUBE__LANE_TYPE(cube__folded) cube__total = CUBE__LANE(cube__folded, 0); \
        CUBE__FOLD_LOOP \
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
        CUBE__FOLD_LOOP \
        for (int cube__lane_index = 0; cube__lane_index < CUBE__LANES(cube__a); \
             cube__lane_index++) \
            cube__total = \
                CUBE__COMBINE(cube__Lane, CUBE__ADD, cube__total, \
                              CUBE__COMBINE(cube__Lane, CUBE__MULTIPLY, CUBE__A, CUBE__B)); \
        cube__total; \
    }))

#endif
