/* The element types and their run-time tags. */
#ifndef CUBE_TYPES_H
#define CUBE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "detail/base/compiler.h"

typedef int8_t cube_i8;
typedef int16_t cube_i16;
typedef int32_t cube_i32;
typedef int64_t cube_i64;
typedef uint8_t cube_u8;
typedef uint16_t cube_u16;
typedef uint32_t cube_u32;
typedef uint64_t cube_u64;
typedef float cube_f32;
typedef double cube_f64;
typedef bool cube_b8; /* bool, under a name that is not a macro */
typedef size_t cube_usize;

/* Storage types: they have no arithmetic, and widen to f32 when loaded. */
// clang-format off
typedef struct cube_f16 { uint16_t bits; } cube_f16;
typedef struct cube_bf16 { uint16_t bits; } cube_bf16;
typedef struct cube_e4m3 { uint8_t bits; } cube_e4m3;
typedef struct cube_e5m2 { uint8_t bits; } cube_e5m2;

/* The one table of types: X(name, tag, number, context). Numbers are ABI and only grow. */
#define CUBE__SIGNED(X, c)   X(i8, I8, 1, c) X(i16, I16, 2, c) X(i32, I32, 3, c) X(i64, I64, 4, c)
#define CUBE__UNSIGNED(X, c) X(u8, U8, 5, c) X(u16, U16, 6, c) X(u32, U32, 7, c) X(u64, U64, 8, c)
#define CUBE__HALVES(X, c)   X(f16, F16, 9, c) X(bf16, BF16, 10, c)
#define CUBE__REALS(X, c)    X(f32, F32, 11, c) X(f64, F64, 12, c)
#define CUBE__BOOLEAN(X, c)  X(b8, BOOL, 13, c)
#define CUBE__QUARTERS(X, c) X(e4m3, E4M3, 14, c) X(e5m2, E5M2, 15, c)

#define CUBE__INTEGERS(X, c)   CUBE__SIGNED(X, c) CUBE__UNSIGNED(X, c)
#define CUBE__NARROW(X, c)     CUBE__HALVES(X, c) CUBE__QUARTERS(X, c)
#define CUBE__FLOATING(X, c)   CUBE__NARROW(X, c) CUBE__REALS(X, c)
#define CUBE__ARITHMETIC(X, c) CUBE__INTEGERS(X, c) CUBE__REALS(X, c)
#define CUBE__ALL_TYPES(X, c)  CUBE__ARITHMETIC(X, c) CUBE__NARROW(X, c) CUBE__BOOLEAN(X, c)

/* ggml's quantised formats, which are no types of a kernel: X(name, tag, number, block, bytes). */
#define CUBE__QUANTISED(X) \
    X(q8_0, Q8_0, 16, 32, 34) X(q4_0, Q4_0, 17, 32, 18) X(q5_0, Q5_0, 18, 32, 22) \
    X(q4_k, Q4_K, 19, 256, 144) X(q6_k, Q6_K, 20, 256, 210)
// clang-format on

/* A group as a set of bits, one for each dtype. Bit 0 stands for every struct. The named sets also
 * serve inside the table's own expansion. */
#define CUBE__GROUP_BIT(name, tag, number, c) | 1 << (number)
#define CUBE__IN_SET(dtype, set) (((uint32_t)(set) >> (dtype)&1U) != 0)
enum {
    CUBE__INTEGER_SET = 0 CUBE__INTEGERS(CUBE__GROUP_BIT, ~),
    CUBE__NARROW_SET = 0 CUBE__NARROW(CUBE__GROUP_BIT, ~),
    CUBE__FLOAT_SET = 0 CUBE__FLOATING(CUBE__GROUP_BIT, ~)
};

/* Groups for CUBE_TYPES. */
#define CUBE_INTS i8, i16, i32, i64, u8, u16, u32, u64
#define CUBE_FLOATS f16, bf16, f32, f64
#define CUBE_NUMERIC CUBE_INTS, CUBE_FLOATS

/* A macro cannot expand inside itself. So functions that look types up in the table are defined
 * from these lists, with CUBE__EACH, rather than from the table. */
#define CUBE__ARITHMETIC_NAMES CUBE_INTS, f32, f64
#define CUBE__ALL_NAMES CUBE_NUMERIC, b8, e4m3, e5m2

#define CUBE__DTYPE_ROW(name, tag, number, ...) CUBE_##tag = (number),

/* CUBE_I8 ... CUBE_U64, CUBE_F16, CUBE_BF16, CUBE_F32, CUBE_F64, CUBE_BOOL, CUBE_E4M3, CUBE_E5M2.
 * CUBE_Q8_0, CUBE_Q4_0, CUBE_Q5_0, CUBE_Q4_K and CUBE_Q6_K are ggml's formats, byte for byte.
 * A struct's dtype holds its size: see cube_dtype_of. */
typedef enum cube_dtype {
    CUBE_NO_DTYPE = 0,
    CUBE__ALL_TYPES(CUBE__DTYPE_ROW, ~) CUBE__QUANTISED(CUBE__DTYPE_ROW) CUBE__STRUCT = 1 << 24,
    CUBE__DTYPE_LIMIT = INT32_MAX
} cube_dtype;

/* The highest rank of a tensor or a view. */
#define CUBE_MAX_RANK 8
#define CUBE__AS_SIZE(c, index, value) (size_t)(value),

/* As an extent of a cube_part and of its partition: the slab spans this axis. */
#define CUBE_ALL (-1)

#ifdef __cplusplus
#include "detail/base/language_cxx.h"
#else
#include "detail/base/language_c.h"
#endif

/* The dtype of a type, as a constant. Any other type counts as a struct of its size. */
#define cube_dtype_of(Type) ((cube_dtype)CUBE__DTYPE(Type))

/* The type that a load of Type gives: f32 for the narrow floats, else Type itself. */
#define cube_compute(Type) CUBE__COMPUTE(Type)

/* The unsigned integer as wide as Type. */
#define cube_bits(Type) CUBE__BITS(sizeof(Type))

/* Constant expressions about a type. */
#define cube_is_integer(Type) CUBE__IN_SET(CUBE__BUILT_IN(Type), CUBE__INTEGER_SET)
#define cube_is_signed(Type) CUBE__IN_GROUP(Type, CUBE__SIGNED)
#define cube_is_narrow(Type) CUBE__IN_GROUP(Type, CUBE__NARROW)
#define cube_is_float(Type) CUBE__IN_SET(CUBE__BUILT_IN(Type), CUBE__FLOAT_SET)

typedef enum cube_dtype_class {
    CUBE_CLASS_NONE = 0, /* the value is no dtype */
    CUBE_CLASS_SIGNED = 1,
    CUBE_CLASS_UNSIGNED = 2,
    CUBE_CLASS_FLOAT = 3,
    CUBE_CLASS_BOOL = 4,
    CUBE_CLASS_STRUCT = 5,
    CUBE_CLASS_QUANTISED = 6
} cube_dtype_class;

/* Elements are stored `block` at a time, in `bits` bits. */
typedef struct cube_dtype_traits {
    cube_dtype_class kind;
    uint32_t bits;
    uint32_t block;
} cube_dtype_traits;

CUBE__INLINE cube_dtype_traits cube__traits_row(cube_dtype_class kind, size_t bytes,
                                                uint32_t block) {
    const cube_dtype_traits traits = {kind, (uint32_t)(8 * bytes), block};
    return traits;
}
#define CUBE__TRAITS_CASE(name, tag, number, kind) \
    case number: \
        return cube__traits_row(kind, sizeof(cube_##name), 1);
#define CUBE__QUANTISED_CASE(name, tag, number, block, bytes) \
    case number: \
        return cube__traits_row(CUBE_CLASS_QUANTISED, bytes, block);

/* What a dtype holds, in host code or in a kernel. All zeros for a value that is no dtype. */
CUBE__INLINE cube_dtype_traits cube_traits_of(cube_dtype dtype) {
    switch ((int)dtype) {
        CUBE__SIGNED(CUBE__TRAITS_CASE, CUBE_CLASS_SIGNED)
        CUBE__UNSIGNED(CUBE__TRAITS_CASE, CUBE_CLASS_UNSIGNED)
        CUBE__FLOATING(CUBE__TRAITS_CASE, CUBE_CLASS_FLOAT)
        CUBE__BOOLEAN(CUBE__TRAITS_CASE, CUBE_CLASS_BOOL)
        CUBE__QUANTISED(CUBE__QUANTISED_CASE)
    default:
        return dtype > CUBE__STRUCT && dtype < 2 * CUBE__STRUCT
                   ? cube__traits_row(CUBE_CLASS_STRUCT, (size_t)dtype - CUBE__STRUCT, 1)
                   : cube__traits_row(CUBE_CLASS_NONE, 0, 0);
    }
}

#define CUBE__IN_GROUP(Type, group) CUBE__IN_SET(CUBE__BUILT_IN(Type), 0 group(CUBE__GROUP_BIT, ~))
#define CUBE__DTYPE(Type) \
    (CUBE__BUILT_IN(Type) ? CUBE__BUILT_IN(Type) : (int)CUBE__STRUCT + (int)sizeof(Type))

#ifndef CUBE_NO_SHORT_NAMES
#define CUBE__SHORT_NAME(name, tag, number, c) typedef cube_##name name;
CUBE__ARITHMETIC(CUBE__SHORT_NAME, ~)
CUBE__NARROW(CUBE__SHORT_NAME, ~)
typedef cube_usize usize;
#endif

CUBE__REQUIRE(sizeof(cube_usize) == 8, "sizes are 64-bit, so a 64-bit target is needed");

#endif
