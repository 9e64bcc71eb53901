/* Generic files. The text between the two includes is built once for each type and config:
 *
 *     #define CUBE_TYPES f16, f32              // or pairs, for T and U: (f16, f32), (i8, i32)
 *     #define CUBE_CONFIGS (64, 64), (128, 256)
 *     #define CUBE_CONFIG_NAMES ROWS, COLUMNS  // optional
 *     #include CUBE_GENERIC_BEGIN
 *     ...
 *     #include CUBE_GENERIC_END
 *
 * The file includes itself to repeat. So it has one section and no include guard, and outside the
 * section it has only #defines and guarded #includes. */
#ifndef CUBE_GENERIC_H
#define CUBE_GENERIC_H

#include "detail/generic/state.h"

#define CUBE_GENERIC_BEGIN <cube/detail/generic/begin.h>
#define CUBE_GENERIC_END <cube/detail/generic/end.h>

/* A constant of the current config, by its index or its name. In #if, only an index works. */
#define cube_const(which) \
    (CUBE__IF(CUBE__IS_INDEX(which))(CUBE__CONSTANT_AT, \
                                     CUBE__CONSTANT_NAMED)(which, CUBE__CONSTANTS_GIVEN))

/* A name that differs in each instance, for helpers and types inside a section. */
#define cube_local(name) CUBE__CAT3(name, CUBE__BITS_OF(_SECTION), CUBE__BITS_OF(_NOW))

/* Whether two type names mean the same type, for #if: `#if cube_type_is(T, f64)`. */
#define cube_type_is(a, b) CUBE__TYPE_IS(a, b)

/* A name that ends in a type's: cube_typed(dot, T) is dot_f32, or for a struct dot_block_q4. */
#define cube_typed(name, Type) \
    CUBE__CAT3(name, _, CUBE__IF(CUBE__IS_SPELLING(Type))(CUBE__SPELLED_NAME(Type), Type))

/* Stands in for a kernel that #if leaves out of this instance. */
#define cube_skip(name) CUBE__SKIP(name)

#endif
