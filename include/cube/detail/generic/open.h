/* The first pass of a generic section: checks its lists, and defines T and U. */
#ifndef __FILE_NAME__
#error "cube: generic files need gcc 12, clang 9 or later"
#define CUBE__GENERIC_FAILED
#endif

/* A second section in a file starts the first one again, ever deeper. */
#if __INCLUDE_LEVEL__ > 64 && !defined CUBE__GENERIC_FAILED
#error "cube: a file has one generic section; move the second to a file of its own"
#define CUBE__GENERIC_FAILED
#endif

#if CUBE__NUMBER(_SECTION) == 127
#error "cube: one compilation holds at most 127 generic sections"
#define CUBE__GENERIC_FAILED
#endif

#if !defined CUBE_NO_SHORT_NAMES && (defined T || defined U)
#error \
    "cube: a generic section defines T and U, but one is a macro already; see CUBE_NO_SHORT_NAMES"
#define CUBE__GENERIC_FAILED
#endif

/* cube_compile may give either list, in place of the file's. */
#if defined CUBE__GIVEN_TYPES && !defined CUBE_TYPES
#define CUBE_TYPES CUBE__GIVEN_TYPES
#endif
#if defined CUBE__GIVEN_CONFIGS && !defined CUBE_CONFIGS
#define CUBE_CONFIGS CUBE__GIVEN_CONFIGS
#endif

#if !defined CUBE_TYPES && !defined CUBE_CONFIGS
#error "cube: define CUBE_TYPES or CUBE_CONFIGS before CUBE_GENERIC_BEGIN"
#define CUBE__GENERIC_FAILED
#elif CUBE__IS_EMPTY(CUBE_TYPES) || CUBE__IS_EMPTY(CUBE_CONFIGS)
#error "cube: CUBE_TYPES and CUBE_CONFIGS cannot be empty"
#define CUBE__GENERIC_FAILED
#else
#ifdef CUBE_TYPES
#undef CUBE__TYPE_LIST
#define CUBE__TYPE_LIST CUBE_TYPES
#endif
#ifdef CUBE_CONFIGS
#undef CUBE__CONFIG_LIST
#define CUBE__CONFIG_LIST CUBE_CONFIGS
#endif
#ifdef CUBE__GIVEN_TYPES
#undef CUBE__TYPE_LIST
#define CUBE__TYPE_LIST CUBE__GIVEN_TYPES
#endif
#ifdef CUBE__GIVEN_CONFIGS
#undef CUBE__CONFIG_LIST
#define CUBE__CONFIG_LIST CUBE__GIVEN_CONFIGS
#endif
#endif

#if defined CUBE_CONFIG_NAMES && CUBE__COUNT(CUBE_CONFIG_NAMES) != CUBE__CONSTANT_COUNT
#error "cube: CUBE_CONFIG_NAMES has one name for each constant in a row of CUBE_CONFIGS"
#define CUBE__GENERIC_FAILED
#elif defined CUBE_CONFIG_NAMES
#undef CUBE__NAME_LIST
#define CUBE__NAME_LIST CUBE_CONFIG_NAMES
#endif

#if CUBE__TYPE_ROWS * CUBE__CONFIG_ROWS > 128
#error "cube: a generic file has at most 128 instances, counting each type with each config"
#define CUBE__GENERIC_FAILED
#endif

#ifdef CUBE_TYPES
#define CUBE_T CUBE__LISTED_TYPE(CUBE__T_SPELLING)
#ifndef CUBE_NO_SHORT_NAMES
#undef T
#define T CUBE_T
#endif
#endif

#if CUBE__COUNT(CUBE__TYPE_PAIR) == 2
#define CUBE_U CUBE__LISTED_TYPE(CUBE__U_SPELLING)
#ifndef CUBE_NO_SHORT_NAMES
#undef U
#define U CUBE_U
#endif
#endif

#include "section.h"
#undef CUBE__GENERIC_OPEN
#define CUBE__GENERIC_OPEN 1

enum { CUBE__FIRST_DEPTH = __INCLUDE_LEVEL__ - 1 };
