/* Vectors: 16-byte accesses on the GPU, and SIMD on the CPU. */
#ifndef CUBE_OPS_VECTOR_H
#define CUBE_OPS_VECTOR_H

#include "../detail/view/field.h"

/* A vector of `count` lanes of cube_compute(Type), with C's arithmetic and bit operators and [].
 * `count` is a power of two. One operand may be a scalar. */
#define cube_vec(Type, count) CUBE__VECTOR_OF(Type, count)

/* The number of lanes of a vector variable, and the number of Types in 16 bytes. Constants. */
#define cube_vec_len(vector) CUBE__LANES(vector)
#define cube_vec_width(Type) ((int)(16 / sizeof(Type)))

/* The lanes of cube_compute(Type) in one of the host's SIMD registers. It is a constant, and the
 * same in code for the GPU, so a launch may count on it. */
#define cube_vec_native(Type) ((int)(CUBE__SIMD_BYTES / sizeof(cube_compute(Type))))

/* A cube_vec(Type, count) with the value in every lane. */
#define cube_vec_splat(Type, count, value) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__splat = (value); \
        cube_vec(Type, count) cube__result = CUBE__ZERO; \
        CUBE__FILL_LANES(cube__result, CUBE__CONVERT(CUBE__LANE_TYPE(cube__result), cube__splat)); \
        cube__result; \
    }))

/* cube_load_vec(view, indices..., count) and cube_store_vec(view, indices..., vector) move lanes
 * along the last axis, whose stride must be 1. The address must be aligned to the run's size or to
 * 16 bytes. A new tensor is aligned. */
#define cube_load_vec(view, ...) \
    CUBE__LOAD_VECTOR(CUBE__WIDE, false, view, 0, CUBE__LAST_FIRST(__VA_ARGS__))
#define cube_store_vec(view, ...) \
    CUBE__STORE_VECTOR(CUBE__WIDE, false, view, CUBE__LAST_FIRST(__VA_ARGS__))

/* cube_load_vec_or(view, indices..., count, pad) and cube_store_vec_clip take any alignment and
 * stride. Lanes outside the view read as pad, converted to an element, and are not stored. */
#define cube_load_vec_or(view, ...) \
    CUBE__LOAD_VECTOR(CUBE__WIDE, true, view, CUBE__LAST_TWO_FIRST(__VA_ARGS__))
#define cube_store_vec_clip(view, ...) \
    CUBE__STORE_VECTOR(CUBE__WIDE, true, view, CUBE__LAST_FIRST(__VA_ARGS__))

/* The same four, with lanes of cube_bits(T): they move narrow floats without widening them. */
#define cube_load_raw(view, ...) \
    CUBE__LOAD_VECTOR(CUBE__RAW, false, view, 0, CUBE__LAST_FIRST(__VA_ARGS__))
#define cube_store_raw(view, ...) \
    CUBE__STORE_VECTOR(CUBE__RAW, false, view, CUBE__LAST_FIRST(__VA_ARGS__))
#define cube_load_raw_or(view, ...) \
    CUBE__LOAD_VECTOR(CUBE__RAW, true, view, CUBE__LAST_TWO_FIRST(__VA_ARGS__))
#define cube_store_raw_clip(view, ...) \
    CUBE__STORE_VECTOR(CUBE__RAW, true, view, CUBE__LAST_FIRST(__VA_ARGS__))

/* For a view of structs: cube_load_field(view, indices..., field) reads only that field, such as
 * `scale` or `values[i]`. cube_load_field_vec(view, indices..., values[i], count) reads a vector
 * that begins there, at any alignment. */
#define cube_load_field(view, ...) CUBE__LOAD_FIELD(view, CUBE__LAST_FIRST(__VA_ARGS__))
#define cube_load_field_vec(view, ...) \
    CUBE__LOAD_FIELD_VECTOR(view, CUBE__LAST_TWO_FIRST(__VA_ARGS__))

/* Each lane converted as by cube_cast, as a cube_vec(Type, n). Narrow floats are rounded. */
#define cube_vec_cast(Type, vector) \
    CUBE__MAP_LANES(Type, Type, cube__Given, vector, \
                    Type cube__lane_cast = CUBE__CONVERT(Type, cube__lane_given); \
                    CUBE__WIDEN(cube__lane_cast))

/* From a vector to the raw lanes that would store it as Type, and back. */
#define cube_vec_pack(Type, vector) \
    CUBE__MAP_LANES(cube_bits(Type), Type, cube__Given, vector, \
                    (cube_bits(Type))CUBE__TO_WORD(Type, CUBE__CONVERT(Type, cube__lane_given)))
#define cube_vec_unpack(Type, raw) \
    CUBE__MAP_LANES(Type, cube_compute(Type), Type, raw, \
                    CUBE__REQUIRE(CUBE__SAME(CUBE__TYPE(cube__lane_given), cube_bits(Type)), \
                                  "cube_vec_unpack takes lanes of cube_bits(Type)"); \
                    Type cube__lane_cast = CUBE__FROM_WORD(Type, cube__lane_given); \
                    CUBE__WIDEN(cube__lane_cast))

/* A comparison of vectors gives a mask, with -1 or 0 in each lane. This takes `yes` in the lanes
 * where the mask is not 0, and `no` in the rest. Either or both may be scalars. */
#define cube_vec_select(mask, yes, no) CUBE__SELECT_LANES(mask, yes, no)

/* cube_vec_shuffle(a, b, 0, 4, 1, 5) has a lane for each of up to 32 constant indices, which count
 * through the lanes of a and then those of b. */
#define cube_vec_shuffle(a, b, ...) CUBE__SHUFFLE_VECTORS(a, b, __VA_ARGS__)

/* A lane of `table` for each lane of `indices`. An index is taken modulo the table's length. */
#define cube_vec_lookup(table, indices) CUBE__LOOK_UP_LANES(table, indices)

/* Whether any, or every, lane is not 0. */
#define cube_vec_any(mask) ((bool)CUBE__FOLD_LANES(CUBE__OR, (mask) != 0))
#define cube_vec_all(mask) ((bool)CUBE__FOLD_LANES(CUBE__AND, (mask) != 0))

/* Over a vector's lanes, from the first to the last. Integers wrap, and NaN propagates. */
#define cube_vec_sum(vector) CUBE__FOLD_LANES(CUBE__ADD, vector)
#define cube_vec_prod(vector) CUBE__FOLD_LANES(CUBE__MULTIPLY, vector)
#define cube_vec_min(vector) CUBE__FOLD_LANES(CUBE__MIN, vector)
#define cube_vec_max(vector) CUBE__FOLD_LANES(CUBE__MAX, vector)

/* The sum of the lanes' products. Integers narrower than i32 widen to it first. */
#define cube_vec_dot(a, b) CUBE__DOT_LANES(a, b)

#endif
