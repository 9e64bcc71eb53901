/* CUBE_GENERIC_BEGIN: starts a section, or moves it on to its next instance. */
#ifndef CUBE__LINT
#pragma GCC system_header
#endif

#if !CUBE__GENERIC_OPEN
#include "open.h"
#else
#include "next.h"
#undef CUBE__FIRST_INSTANCE
#define CUBE__FIRST_INSTANCE 0
CUBE__REQUIRE(__INCLUDE_LEVEL__ == CUBE__FIRST_DEPTH + CUBE__NUMBER(_NOW),
              "the generic section before this one did not finish: a generic file needs "
              "CUBE_GENERIC_END, and no include guard or #pragma once");
#endif

#if defined CUBE_TYPES && !defined CUBE_STRUCTS && !CUBE__IS_SPELLING(CUBE__T_SPELLING)
#error \
    "cube: unknown type in CUBE_TYPES: use i8 to i64, u8 to u64, f16, bf16, f32, f64, bool, e4m3, e5m2, or a struct in CUBE_STRUCTS"
#define CUBE__GENERIC_FAILED
#elif CUBE__COUNT(CUBE__TYPE_PAIR) == 2 && !defined CUBE_STRUCTS && \
    !CUBE__IS_SPELLING(CUBE__U_SPELLING)
#error "cube: unknown type in second place in a row of CUBE_TYPES"
#define CUBE__GENERIC_FAILED
#elif CUBE__COUNT(CUBE__TYPE_PAIR) > 2 || \
    CUBE__COUNT(CUBE__TYPE_PAIR) != CUBE__COUNT(CUBE__AS_LIST(CUBE__FIRST(CUBE__TYPE_LIST)))
#error "cube: the rows of CUBE_TYPES are all single types, or all pairs"
#define CUBE__GENERIC_FAILED
#elif CUBE__CONSTANT_COUNT > 8 || \
    CUBE__CONSTANT_COUNT != CUBE__COUNT(CUBE__AS_LIST(CUBE__FIRST(CUBE__CONFIG_LIST)))
#error "cube: the rows of CUBE_CONFIGS all have the same length, of at most 8"
#define CUBE__GENERIC_FAILED
#endif

#ifndef CUBE__GENERIC_FAILED
CUBE__EACH(CUBE__NAME_CONSTANT, ~, CUBE__NAME_LIST)
#if defined CUBE_TYPES && !CUBE__IS_SPELLING(CUBE__T_SPELLING)
CUBE__REQUIRE_OWN_SIZE(CUBE__T_SPELLING, CUBE__T_IN);
#endif
#if CUBE__COUNT(CUBE__TYPE_PAIR) == 2 && !CUBE__IS_SPELLING(CUBE__U_SPELLING)
CUBE__REQUIRE_OWN_SIZE(CUBE__U_SPELLING, CUBE__U_IN);
#endif
#endif

/* After an error the section stops repeating, and so it does for the linter. */
#undef CUBE_GENERIC_END
#undef CUBE__LAST_INSTANCE
#if defined CUBE__GENERIC_FAILED || defined CUBE__ONE_INSTANCE || \
    CUBE__NUMBER(_NOW) + 1 == CUBE__TYPE_ROWS * CUBE__CONFIG_ROWS
#define CUBE_GENERIC_END <cube/detail/generic/end.h>
#define CUBE__LAST_INSTANCE 1
#else
#define CUBE_GENERIC_END __FILE_NAME__
#define CUBE__LAST_INSTANCE 0
#endif
