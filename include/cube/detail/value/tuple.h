/* The steps of each tuple operation that C and C++ share. tuple_c.h and tuple_cxx.h supply:
 *
 *   CUBE__TUPLE_OF(variables...)   CUBE__JOIN(a, b)   CUBE__TUPLE_TYPE   making tuples
 *   CUBE__AT(t, k)                 an element, or a cube__nothing if there is none at k
 *   CUBE__IS_TUPLE(x), CUBE__TRAIT(x, name)           constants about any variable
 *   CUBE__SAME_VALUE(a, b)         equality, for variables that hold only numbers
 *
 * A value's traits describe it flat. For (1, (2.5f, 'x')) they are
 *
 *   leaves 3      kinds 0x3b3, a dtype of 4 bits for each leaf, or 0
 *   tokens 7      shape "( . ( . . ) )", in 2 bits for each token      flaws 0
 *
 * Of kinds and shape only the last 60 bits are kept. Both languages give each element a slot
 * aligned to 16 bytes, so a tuple that C boxes for a launch is the one that a kernel from nvcc
 * reads. */
#ifndef CUBE_DETAIL_VALUE_TUPLE_H
#define CUBE_DETAIL_VALUE_TUPLE_H

#include "../../comptime.h"

/* Why a leaf cannot be compared. */
enum { CUBE__VECTOR_LEAF = 1, CUBE__OPAQUE_LEAF = 2 };
#define CUBE__FLAWS_OF_LEAF(x) \
    (CUBE__IS_VECTOR(x) ? CUBE__VECTOR_LEAF \
                        : CUBE__OPAQUE_LEAF * !CUBE__IN_GROUP(x, CUBE__COMPARABLE))
#define CUBE__COMPARABLE(X, c) CUBE__ARITHMETIC(X, c) CUBE__BOOLEAN(X, c)

/* Makes room at the end of a trait for `count` more items. */
#define CUBE__SHIFT_UP(trait, bits, count) \
    ((bits) * (count) < 60 ? (uint64_t)(trait) << (bits) * (count) % 60 & UINT64_MAX >> 4 : 0)

#define CUBE__EACH_SLOT(m, ...) \
    CUBE__FOUR_SLOTS(m, 0, 1, 2, 3, __VA_ARGS__) \
    CUBE__FOUR_SLOTS(m, 4, 5, 6, 7, __VA_ARGS__) \
    CUBE__FOUR_SLOTS(m, 8, 9, 10, 11, __VA_ARGS__)
#define CUBE__FOUR_SLOTS(m, a, b, c, d, ...) \
    m(a, __VA_ARGS__) m(b, __VA_ARGS__) m(c, __VA_ARGS__) m(d, __VA_ARGS__)

#define CUBE__REQUIRE_ROOM(length) \
    CUBE__REQUIRE((length) <= 12, "a tuple holds at most 12 elements")

/* Integers compare by value, so -1 is not UINT64_MAX. With a float, both compare as f64. */
typedef struct cube__comparand {
    int dtype;
    uint64_t bits;
    double real;
} cube__comparand;

CUBE__INLINE cube__comparand cube__as_number(int dtype, uint64_t bits, double real) {
    const cube__comparand number = {dtype, bits, real};
    return number;
}
#define CUBE__AS_NUMBER(dtype, x) \
    cube__as_number(dtype, CUBE__IN_SET(dtype, CUBE__INTEGER_SET) ? (uint64_t)(x) : 0, (double)(x))

CUBE__INLINE bool cube__same_number(cube__comparand a, cube__comparand b) {
    if (!CUBE__IN_SET(a.dtype, CUBE__INTEGER_SET) || !CUBE__IN_SET(b.dtype, CUBE__INTEGER_SET))
        return a.real == b.real;
    const bool signs_differ = (a.dtype == CUBE_U64) != (b.dtype == CUBE_U64);
    return a.bits == b.bits && !(signs_differ && (int64_t)a.bits < 0);
}

#ifdef __cplusplus
#include "tuple_cxx.h"
#else
#include "tuple_c.h"
#endif

#define CUBE__BIND_STEADY(name, ...) \
    const CUBE__LET CUBE__CAT(name, _given) = (__VA_ARGS__); \
    const CUBE__STEADY(CUBE__CAT(name, _given)) name = CUBE__CAT(name, _given)
#define CUBE__STEADY_VALUE(...) \
    CUBE__VALUE(({ \
        CUBE__BIND_STEADY(cube__steadied, __VA_ARGS__); \
        cube__steadied; \
    }))

/* Anything but a tuple is reported once, and then stands as the empty tuple. */
#define CUBE__BIND_TUPLE(name, value, message) \
    const CUBE__LET CUBE__CAT(name, _given) = (value); \
    CUBE__REQUIRE(CUBE__IS_TUPLE(CUBE__CAT(name, _given)), message); \
    CUBE__UNUSED const CUBE__LET name = CUBE__CHOOSE(CUBE__IS_TUPLE(CUBE__CAT(name, _given)), \
                                                     CUBE__CAT(name, _given), CUBE__NO_TUPLE)

/* Making. cube_tuple(a, b) binds cube__element_0 and cube__element_1, in that order. */

#define CUBE__PLAIN_TUPLE(...) \
    CUBE__VALUE(({ \
        CUBE__REQUIRE_ROOM(CUBE__COUNT(__VA_ARGS__)); \
        CUBE__EACH(CUBE__BIND_ELEMENT, ~, __VA_ARGS__) \
        CUBE__TUPLE_OF(CUBE__NAMES(cube__element_, __VA_ARGS__)); \
    }))
#define CUBE__BIND_ELEMENT(c, index, value) \
    CUBE__BIND_STEADY(CUBE__CAT(cube__element_, index), value);

/* prefix0, prefix1, ...: one name for each argument. */
#define CUBE__NAMES(prefix, ...) CUBE__REST(~CUBE__INNER_EACH(CUBE__NEXT_NAME, prefix, __VA_ARGS__))
#define CUBE__NEXT_NAME(prefix, index, value) , CUBE__CAT(prefix, index)

/* cube_tuple(7, cube_splat(a)) is cube_concat(cube_tuple(7), a). */
#define CUBE__HAS_SPLAT(...) CUBE__PROBE(CUBE__EACH(CUBE__FOUND_IF_SPLAT, ~, __VA_ARGS__))
#define CUBE__FOUND_IF_SPLAT(c, index, value) \
    CUBE__IF(CUBE__IS_MARKED(value))(CUBE__OPEN, CUBE__DROP)(CUBE__FOUND)
#define CUBE__SPLICED_TUPLE(...) CUBE__CONCAT(CUBE__REST(~CUBE__EACH_PART(__VA_ARGS__)))
#define CUBE__EACH_PART(...) CUBE__EACH(CUBE__AS_PART, ~, __VA_ARGS__)
#define CUBE__AS_PART(c, index, value) \
    , CUBE__IF(CUBE__IS_MARKED(value))(CUBE__UNMARK, CUBE__LONE_TUPLE)(value)
#define CUBE__LONE_TUPLE(value) \
    CUBE__VALUE(({ \
        CUBE__BIND_STEADY(cube__lone, value); \
        CUBE__TUPLE_OF(cube__lone); \
    }))

/* cube__joined_2 holds the first two parts. */
#define CUBE__CONCAT(...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__joined_0 = CUBE__NO_TUPLE; \
        CUBE__EACH(CUBE__JOIN_PART, ~, __VA_ARGS__) \
        CUBE__CAT(cube__joined_, CUBE__COUNT(__VA_ARGS__)); \
    }))
#define CUBE__JOIN_PART(c, index, value) \
    CUBE__JOIN_NAMED(CUBE__CAT(cube__joined_, CUBE__NEXT(index)), CUBE__CAT(cube__joined_, index), \
                     CUBE__CAT(cube__part_, index), value)
#define CUBE__JOIN_NAMED(joined, before, part, value) \
    CUBE__BIND_TUPLE(part, value, "expected a tuple in cube_splat or cube_concat"); \
    CUBE__REQUIRE_ROOM(cube_tuple_len(before) + cube_tuple_len(part)); \
    const CUBE__LET joined = CUBE__JOIN(before, part);

#define CUBE__MAKE(Type, values) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__values = (values); \
        Type cube__made = CUBE__ZEROS; \
        CUBE__REQUIRE(cube_tuple_len(cube__made) == cube_tuple_len(cube__values), \
                      "cube_make needs one value for each element of the type"); \
        CUBE__EACH_SLOT(CUBE__FILL_SLOT, ~) \
        cube__made; \
    }))
#define CUBE__FILL_SLOT(k, c) \
    { \
        const CUBE__LET cube__filling = CUBE__AT(cube__values, k); \
        typedef CUBE__TYPE(CUBE__AT(cube__made, k)) cube__Slot; \
        CUBE__REQUIRE(CUBE__CONVERTS(cube__Slot, cube__filling), \
                      "a value that is no number must have its element's own type"); \
        CUBE__SET_AT(cube__made, k, CUBE__CONVERT(cube__Slot, cube__filling)); \
    }

/* Reading. A bad index is reported once, and then stands as 0. */

#define CUBE__GET(tuple, index) \
    CUBE__READ_ONLY(({ \
        CUBE__BIND_TUPLE(cube__whole, tuple, "cube_get takes a tuple"); \
        CUBE__UNUSED const CUBE__LET cube__asked = index; \
        CUBE__REQUIRE(cube_is_integer(cube__asked), "tuple indices must be integers"); \
        enum { cube__known = CUBE__IS_INTEGER_CONSTANT(cube__asked, index) }; \
        CUBE__REQUIRE(cube__known || !cube_is_integer(cube__asked), \
                      "tuple indices must be constant; to visit each element, use cube_for_each"); \
        enum { cube__signed = CUBE__INDEX_OR_ZERO(cube__known, cube__asked, index) }; \
        enum { cube__slot = cube__signed + (cube__signed < 0 ? cube_tuple_len(cube__whole) : 0) }; \
        CUBE__REQUIRE(!CUBE__IS_TUPLE(cube__whole_given) || \
                          (cube__slot >= 0 && cube__slot < cube_tuple_len(cube__whole)), \
                      "the tuple index is out of range"); \
        const CUBE__LET cube__got = CUBE__AT_OR_FIRST(cube__whole, (int)cube__slot); \
        CUBE__AS_READ_ONLY(cube__got); \
    }))

/* Code for a slot that the tuple lacks never runs, but must compile. */
#define CUBE__AT_OR_FIRST(tuple, k) \
    CUBE__CHOOSE(cube_tuple_len(tuple) > 0, \
                 CUBE__AT(tuple, (unsigned)(k) < cube_tuple_len(tuple) ? (k) : 0), 0)

/* Each copy of the block is a loop of one round. Only a round that is not broken off reaches the
 * step that sets cube__going again. */
#define CUBE__FOR_EACH(index, element, tuple, ...) \
    do { \
        CUBE__BIND_TUPLE(cube__visited, tuple, "cube_for_each takes a tuple"); \
        bool cube__going = true; \
        CUBE__EACH_SLOT(CUBE__VISIT_SLOT, index, element, __VA_ARGS__) \
    } while (0)
#define CUBE__VISIT_SLOT(k, index, element, ...) \
    if (k < cube_tuple_len(cube__visited) && cube__going) { \
        enum { cube__place_now = k < cube_tuple_len(cube__visited) ? k : 0 }; \
        CUBE__DECLARE_CONSTANT(index, cube__place_now); \
        CUBE__UNUSED const CUBE__LET element = CUBE__AT_OR_FIRST(cube__visited, k); \
        for (cube__going = false; !cube__going; cube__going = true) { \
            __VA_ARGS__; \
        } \
    }

/* The macro's arguments are cube__applied_0 and so on. */
#define CUBE__APPLY_N(macro, count, tuple) \
    __extension__({ \
        const CUBE__LET cube__applied = (tuple); \
        CUBE__REQUIRE(cube_tuple_len(cube__applied) == count, \
                      "cube_apply_n is given another number of arguments than it was told"); \
        CUBE__EACH_SLOT(CUBE__BIND_APPLIED, ~) \
        CUBE__CALL_MACRO(macro, CUBE__NAMES(cube__applied_, CUBE__CAT(CUBE__TILDES_, count))); \
    })
#define CUBE__BIND_APPLIED(k, c) \
    CUBE__UNUSED const CUBE__LET cube__applied_##k = CUBE__AT_OR_FIRST(cube__applied, k);
#define CUBE__CALL_MACRO(macro, ...) macro(__VA_ARGS__)

/* Comparing. */

#define CUBE__REQUIRE_SMALL(x) \
    CUBE__REQUIRE(CUBE__TRAIT(x, leaves) <= 15 && CUBE__TRAIT(x, tokens) <= 30, \
                  "this tuple is too large to compare: the limit is 15 numbers, in 7 brackets")

#define CUBE__EQUAL(a, b) \
    CUBE__VALUE(({ \
        CUBE__BIND_STEADY(cube__left, a); \
        CUBE__BIND_STEADY(cube__right, b); \
        enum { cube__flawed = CUBE__TRAIT(cube__left, flaws) | CUBE__TRAIT(cube__right, flaws) }; \
        CUBE__REQUIRE(!(cube__flawed & CUBE__VECTOR_LEAF), \
                      "tuple comparison is not supported for non-scalar elements"); \
        CUBE__REQUIRE((int)cube__flawed != CUBE__OPAQUE_LEAF, \
                      "tuple comparison is not supported for elements of type view, tile, struct " \
                      "or pointer"); \
        CUBE__REQUIRE_SMALL(cube__left); \
        (bool)CUBE__SAME_VALUE(cube__left, cube__right); \
    }))

/* Whether the search reaches an element that is no scalar depends on values, so that check is late.
 */
CUBE__LATE_ERROR(cube_contains_requires_scalar_operands, "cube_contains requires scalar operands");

#define CUBE__CONTAINS(tuple, value) \
    CUBE__VALUE(({ \
        CUBE__BIND_TUPLE(cube__searched, tuple, "cube_contains takes a tuple, and then a value"); \
        CUBE__BIND_STEADY(cube__sought, value); \
        CUBE__UNUSED const CUBE__LET cube__foremost = CUBE__AT_OR_FIRST(cube__searched, 0); \
        CUBE__REQUIRE(!CUBE__TRAIT(cube__sought, flaws) && !CUBE__TRAIT(cube__foremost, flaws), \
                      "cube_contains requires scalar operands"); \
        CUBE__REQUIRE_SMALL(cube__sought); \
        bool cube__found = false; \
        CUBE__EACH_SLOT(CUBE__SEARCH_SLOT, ~) \
        cube__found; \
    }))
#define CUBE__SEARCH_SLOT(k, c) \
    if (k < cube_tuple_len(cube__searched) && !cube__found) { \
        const CUBE__LET cube__candidate = CUBE__AT(cube__searched, k); \
        if (k < cube_tuple_len(cube__searched) && CUBE__TRAIT(cube__candidate, flaws)) \
            CUBE__MUST_FOLD_AWAY(cube_contains_requires_scalar_operands, \
                                 "cube_contains requires scalar operands"); \
        cube__found = CUBE__SAME_VALUE(cube__sought, cube__candidate); \
    }

/* What a launch compares to tell one type of value from another. */
#define CUBE__LAYOUT(x) CUBE__TRAIT(x, kinds), CUBE__TRAIT(x, shape)

#endif
