/* Tuples: immutable values of up to 12 elements, of any types. They live in registers. */
#ifndef CUBE_TUPLE_H
#define CUBE_TUPLE_H

#include "detail/value/tuple.h"

/* Binds a value of any type to a constant name. bool and char become i32, here and in tuples. */
#define cube_let(name, ...) CUBE__UNUSED const CUBE__LET name = CUBE__STEADY_VALUE(__VA_ARGS__)

/* A tuple of these values, evaluated from left to right. cube_splat(t) stands for t's elements. */
#define cube_tuple(...) \
    CUBE__IF(CUBE__HAS_SPLAT(__VA_ARGS__))(CUBE__SPLICED_TUPLE, CUBE__PLAIN_TUPLE)(__VA_ARGS__)
#define cube_splat(...) ()(__VA_ARGS__)

/* The elements of several tuples, as one. */
#define cube_concat(...) CUBE__CONCAT(__VA_ARGS__)

/* The number of elements, as a constant. */
#define cube_tuple_len(tuple) ((int)CUBE__CARRIED(tuple, cube__tuple_length))

/* The element at a constant index. A negative one counts from the end. */
#define cube_get(tuple, index) CUBE__GET(tuple, (index))

/* Tuples are equal if they nest alike and their numbers are equal, whatever the numbers' types. */
#define cube_eq(a, b) CUBE__EQUAL(a, b)
#define cube_ne(a, b) ((bool)!CUBE__EQUAL(a, b))

/* Whether an element equals the value. It looks no further than the first that does. */
#define cube_contains(tuple, value) CUBE__CONTAINS(tuple, value)

/* Calls a function with these arguments, of which any may be a cube_splat. A macro, such as
 * cube_store, must be told their number: cube_apply_n(cube_store, 3, cube_splat(t)). */
#define cube_apply(function, ...) CUBE__APPLY(function, cube_tuple(__VA_ARGS__))
#define cube_apply_n(macro, count, ...) CUBE__APPLY_N(macro, count, cube_tuple(__VA_ARGS__))

/* cube_for_each(i, v, t, { ... }) runs the block for each element: i is a constant, and v has that
 * element's type. `break` and `continue` act on this loop. */
#define cube_for_each(index, element, tuple, ...) CUBE__FOR_EACH(index, element, tuple, __VA_ARGS__)

/* cube_tuple_type(Pair, i32, f32) names a type, for a helper's result or parameter or for
 * cube_value. cube_make(Pair, 1, 2) makes one, and converts numbers as cube_cast does. */
#define cube_tuple_type(name, ...) CUBE__TUPLE_TYPE(name, __VA_ARGS__)
#define cube_make(Type, ...) CUBE__MAKE(Type, cube_tuple(__VA_ARGS__))

#endif
