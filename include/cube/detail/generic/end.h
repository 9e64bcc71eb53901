/* CUBE_GENERIC_END, after the last instance: closes the section and undefines its macros. */
#ifndef CUBE__LINT
#pragma GCC system_header
#endif

#if CUBE__GENERIC_OPEN
struct CUBE__END_TAG {
    char finished;
};
#elif !defined CUBE__GENERIC_FAILED
#error "cube: CUBE_GENERIC_END without CUBE_GENERIC_BEGIN"
#define CUBE__GENERIC_FAILED
#endif

#undef CUBE_TYPES
#undef CUBE_CONFIGS
#undef CUBE_T
#undef CUBE_U
#ifndef CUBE_NO_SHORT_NAMES
#undef T
#undef U
#endif

#include "reset.h"
