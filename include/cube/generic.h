/* Generic files. The text between the two includes is built once for each type and config:
 *
 *     #define CUBE_TYPES f16, f32              // or pairs, for T and U: (f16, f32), (i8, i32)
 *     #define CUBE_CONFIGS (64, 64), (128, 256)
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

/* Entry `index` of the current row of CUBE_CONFIGS. It also works in #if. */
#define cube_const(index) (CUBE__CONSTANT_AT(index, CUBE__CONSTANTS_GIVEN))

/* A name that differs in each instance, for helpers and types inside a section. */
#define cube_local(name) CUBE__CAT3(name, CUBE__BITS_OF(_SECTION), CUBE__BITS_OF(_NOW))

/* Whether two type names mean the same type, for #if: `#if cube_type_is(T, f64)`. */
#define cube_type_is(a, b) (CUBE__SPELLED_NUMBER(a) == CUBE__SPELLED_NUMBER(b))

/* Stands in for a kernel that #if leaves out of this instance. */
#define cube_skip(name) CUBE__SKIP(name)

#endif
