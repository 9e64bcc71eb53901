/* How code is compiled for the portable target. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_COMPILER_H
#define CUBE_DETAIL_TARGET_PORTABLE_COMPILER_H

#include "../gpu/compiler.h"

/* A late error would come from the driver, which sees no line. */
#define CUBE__OPTIMISER_FOLDS 0
#define CUBE__LATE_ERROR(name, message) \
    CUBE__INLINE void name(void) {} \
    CUBE__SEMICOLON
#define CUBE__FETCHES_AT_ONCE 1
#define CUBE__COPY(to, from, bytes) __builtin_memcpy(to, from, bytes)

#ifndef __NVPTX__
#define CUBE__GOES_ON 1
#define CUBE__STOPS
#define CUBE__UNLESS_FAULTED(sound, ...) \
    ((sound) ? (__VA_ARGS__) : cube__plain<decltype(__VA_ARGS__)>{})
#define CUBE__AFTER_FAULT(...) __VA_ARGS__
#endif

#endif
