/* The type names that the preprocessor knows, for CUBE_TYPES and cube_types. It cannot read a
 * table, so each spelling is a macro. */
#ifndef CUBE_DETAIL_BASE_SPELLING_H
#define CUBE_DETAIL_BASE_SPELLING_H

#include "pp.h"

/* Each expands to "~, 1, name, number". An unknown spelling is left as it is. */
#define CUBE__SPELLING(type) CUBE__CAT(CUBE__SPELLING_, type)
#define CUBE__IS_SPELLING(type) CUBE__PROBE(CUBE__SPELLING(type))
/* 1 for cube_f32, and 0 for f32. */
#define CUBE__IS_OWN_SPELLING(word) \
    CUBE__IF(CUBE__IS_SPELLING(CUBE__CAT(cube_, word)))(0, CUBE__IS_SPELLING(word))
#define CUBE__SPELLED_NAME(type) CUBE__SECOND(CUBE__REST(CUBE__SPELLING(type), 0, i32))
#define CUBE__SPELLED_NUMBER(type) CUBE__THIRD(CUBE__REST(CUBE__SPELLING(type), 0, 0, 0))

/* 1 once the user has defined CUBE_STRUCTS. */
#define CUBE__UNSET_CUBE_STRUCTS CUBE__FOUND
#define CUBE__HAS_STRUCTS \
    CUBE__IF(CUBE__PROBE(CUBE__CAT(CUBE__UNSET_, CUBE__FIRST(CUBE_STRUCTS))))(0, 1)

#define CUBE__SPELLING_i8 CUBE__FOUND i8, 1
#define CUBE__SPELLING_i16 CUBE__FOUND i16, 2
#define CUBE__SPELLING_i32 CUBE__FOUND i32, 3
#define CUBE__SPELLING_i64 CUBE__FOUND i64, 4
#define CUBE__SPELLING_u8 CUBE__FOUND u8, 5
#define CUBE__SPELLING_u16 CUBE__FOUND u16, 6
#define CUBE__SPELLING_u32 CUBE__FOUND u32, 7
#define CUBE__SPELLING_u64 CUBE__FOUND u64, 8
#define CUBE__SPELLING_f16 CUBE__FOUND f16, 9
#define CUBE__SPELLING_bf16 CUBE__FOUND bf16, 10
#define CUBE__SPELLING_f32 CUBE__FOUND f32, 11
#define CUBE__SPELLING_f64 CUBE__FOUND f64, 12
#define CUBE__SPELLING_e4m3 CUBE__FOUND e4m3, 14
#define CUBE__SPELLING_e5m2 CUBE__FOUND e5m2, 15
#define CUBE__SPELLING_b8 CUBE__FOUND b8, 13

#define CUBE__SPELLING_cube_i8 CUBE__SPELLING_i8
#define CUBE__SPELLING_cube_i16 CUBE__SPELLING_i16
#define CUBE__SPELLING_cube_i32 CUBE__SPELLING_i32
#define CUBE__SPELLING_cube_i64 CUBE__SPELLING_i64
#define CUBE__SPELLING_cube_u8 CUBE__SPELLING_u8
#define CUBE__SPELLING_cube_u16 CUBE__SPELLING_u16
#define CUBE__SPELLING_cube_u32 CUBE__SPELLING_u32
#define CUBE__SPELLING_cube_u64 CUBE__SPELLING_u64
#define CUBE__SPELLING_cube_f16 CUBE__SPELLING_f16
#define CUBE__SPELLING_cube_bf16 CUBE__SPELLING_bf16
#define CUBE__SPELLING_cube_f32 CUBE__SPELLING_f32
#define CUBE__SPELLING_cube_f64 CUBE__SPELLING_f64
#define CUBE__SPELLING_cube_e4m3 CUBE__SPELLING_e4m3
#define CUBE__SPELLING_cube_e5m2 CUBE__SPELLING_e5m2
#define CUBE__SPELLING_cube_b8 CUBE__SPELLING_b8
#define CUBE__SPELLING_bool CUBE__SPELLING_b8
#define CUBE__SPELLING__Bool CUBE__SPELLING_b8
#define CUBE__SPELLING_int CUBE__SPELLING_i32
#define CUBE__SPELLING_float CUBE__SPELLING_f32
#define CUBE__SPELLING_double CUBE__SPELLING_f64

#endif
