/* Boxing: each launch argument becomes one cube_argument, whatever its type. */
#ifndef CUBE_DETAIL_ABI_ARGUMENT_H
#define CUBE_DETAIL_ABI_ARGUMENT_H

#include "../../tensor.h"
#include "../base/spelling.h"
#include "../number/convert.h"
#include "../value/tuple.h"

enum {
    CUBE__ARGUMENT_TENSOR = 1,
    CUBE__ARGUMENT_SIGNED,
    CUBE__ARGUMENT_UNSIGNED,
    CUBE__ARGUMENT_REAL,
    CUBE__ARGUMENT_VALUE,
    CUBE__ARGUMENT_TYPES,
    CUBE__ARGUMENT_CONFIG,
    CUBE__ARGUMENT_SHARED,
    CUBE__ARGUMENT_LIST,
    CUBE__ARGUMENT_TEXT,
    CUBE__ARGUMENT_PARTITION,
    CUBE__ARGUMENT_PREFIX
};

/* A value is copied into its box, so that it may be a temporary. */
#define CUBE__MAX_VALUE_BYTES 480

typedef struct cube_argument {
    uint64_t kind;
    uint64_t bytes;     /* of a value, or a list's length */
    uint64_t layout[2]; /* of a value: its kinds and its shape */
    union {
        cube_tensor tensor;
        struct {
            cube_tensor tensor;
            cube_shape slab;
        } partition;
        uint64_t integer;
        double real;
        const void *pointer;
        cube_shape list;
        unsigned char value[CUBE__MAX_VALUE_BYTES];
    } as;
} cube_argument;

CUBE__REQUIRE(sizeof(cube_argument) == 512, "cube_argument has one size in C and C++");

/* These fill a box in place: copying whole boxes would be most of a launch's own cost. */
#define CUBE__DEFINE_BOX(name, Type, tag, member) \
    CUBE__HOST_INLINE void cube__box_##name(cube_argument *box, Type value) { \
        box->kind = (tag); \
        box->as.member = (__typeof__(box->as.member))value; \
    }
CUBE__DEFINE_BOX(signed, int64_t, CUBE__ARGUMENT_SIGNED, integer)
CUBE__DEFINE_BOX(unsigned, uint64_t, CUBE__ARGUMENT_UNSIGNED, integer)
CUBE__DEFINE_BOX(real, double, CUBE__ARGUMENT_REAL, real)

CUBE__HOST_INLINE void cube__box_tensor(cube_argument *box, cube_tensor tensor) {
    box->kind = CUBE__ARGUMENT_TENSOR;
    box->as.tensor = tensor;
}

static inline cube_argument cube__list(uint64_t kind, cube_shape list) {
    cube_argument box;
    box.kind = kind;
    box.as.list = list;
    return box;
}

static inline cube_argument cube__box_bytes(const void *value, size_t bytes, uint64_t kinds,
                                            uint64_t shape) {
    cube_argument box;
    box.kind = CUBE__ARGUMENT_VALUE;
    box.bytes = bytes;
    box.layout[0] = kinds;
    box.layout[1] = shape;
    __builtin_memcpy(box.as.value, value, bytes);
    return box;
}

CUBE__HOST_INLINE void cube__box_again(cube_argument *box, cube_argument boxed) {
    *box = boxed;
}

#define CUBE__DEFINE_NARROW_BOX(name, tag, number, c) \
    CUBE__HOST_INLINE void cube__box_##name(cube_argument *box, cube_##name value) { \
        cube__box_real(box, (double)cube__widen_##name(value)); \
    }
CUBE__NARROW(CUBE__DEFINE_NARROW_BOX, ~)

#define CUBE__BY_VALUE_OF(...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__boxed = (__VA_ARGS__); \
        CUBE__REQUIRE(sizeof cube__boxed <= CUBE__MAX_VALUE_BYTES, \
                      "cube_by_value takes at most 480 bytes; pass more in a tensor"); \
        cube__box_bytes(&cube__boxed, sizeof cube__boxed, CUBE__LAYOUT(cube__boxed)); \
    }))

#define CUBE__BOX(box, ...) \
    { \
        CUBE__LET cube__given = CUBE__WITHOUT_ENUM(__VA_ARGS__); \
        CUBE__REQUIRE(CUBE__BUILT_IN(cube__given) || \
                          CUBE__SAME(__typeof__(cube__given), cube_tensor) || \
                          CUBE__SAME(__typeof__(cube__given), cube_argument), \
                      "a launch takes tensors and numbers; wrap a pointer with cube_wrap, and a " \
                      "struct in cube_by_value"); \
        CUBE__BOX_BY_TYPE(box, cube__given); \
    }

/* cube_types takes type names, such as f32, or dtypes, such as CUBE_F32 or cube_dtype_of(block). */
#define CUBE__AS_DTYPE(c, index, type) , CUBE__DTYPE_OR_VALUE(type)
#define CUBE__DTYPE_OR_VALUE(type) \
    CUBE__IF(CUBE__STARTS_WITH_LIST(type))(CUBE__OPEN, CUBE__DTYPE_OR_WORD)(type)
#define CUBE__DTYPE_OR_WORD(type) \
    CUBE__IF(CUBE__IS_SPELLING(type))(CUBE__SPELLED_NUMBER(type), type)
#define CUBE__STARTS_WITH_LIST(x) CUBE__PROBE(CUBE__LIST_PROBE x)
#define CUBE__LIST_PROBE(...) CUBE__FOUND

#ifdef __cplusplus
template <class A> CUBE__HOST_INLINE void cube__box(cube_argument *box, const A &value) {
    if constexpr (std::is_same<A, cube_tensor>::value)
        cube__box_tensor(box, value);
    else if constexpr (std::is_same<A, cube_argument>::value)
        *box = value;
    else if constexpr (cube_is_float(A))
        cube__box_real(box, cube__widen(value));
    else if constexpr (std::is_unsigned<A>::value)
        cube__box_unsigned(box, value);
    else if constexpr (cube__built_in<A> != 0)
        cube__box_signed(box, value);
}
#define CUBE__BOX_BY_TYPE(box, value) cube__box(box, value)

/* nvcc cannot spell the type of a constant whose enum is local and has no name. */
template <class A> CUBE__HOST_INLINE decltype(auto) cube__without_enum(const A &value) {
    if constexpr (std::is_enum<A>::value)
        return (typename std::underlying_type<A>::type)value;
    else
        return value;
}
#define CUBE__WITHOUT_ENUM(...) cube__without_enum((__VA_ARGS__))
#else
#define CUBE__WITHOUT_ENUM(...) (__VA_ARGS__)
// clang-format off
#define CUBE__NARROW_BOX_ROW(name, tag, number, c) cube_##name: cube__box_##name,
#define CUBE__BOX_BY_TYPE(box, value) \
    _Generic(value, CUBE__NARROW(CUBE__NARROW_BOX_ROW, ~) \
        cube_tensor: cube__box_tensor, cube_argument: cube__box_again, \
        float: cube__box_real, double: cube__box_real, \
        unsigned long: cube__box_unsigned, unsigned long long: cube__box_unsigned, \
        default: cube__box_signed)(box, value)
// clang-format on
#endif

#endif
