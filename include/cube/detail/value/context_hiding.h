/* The clean-up does not see the set-up's variables. So the name of one that hides a global or a
 * parameter would silently mean that after the yield. Each compiler has its own way to refuse it.
 *
 *   CUBE__WITHOUT_HIDING(code)   wraps the set-up
 *   CUBE__REHEARSE(code)         a copy of the clean-up that never runs, in the set-up's scope */
#ifndef CUBE_DETAIL_VALUE_CONTEXT_HIDING_H
#define CUBE_DETAIL_VALUE_CONTEXT_HIDING_H

#include "context_guard.h"

// clang-format off
#ifdef __cplusplus

/* A lambda that captures nothing cannot name a variable of the set-up. Parameters are references to
 * the frame, which tells them from a variable of the same name. */
#define CUBE__WITHOUT_HIDING(...) __VA_ARGS__;
#define CUBE__REHEARSE(context, ...) \
    (void)[](CUBE__UNUSED CUBE__FRAME(context) *cube__frame) { __VA_ARGS__ };
#define CUBE__FROM_FRAME(Type, name) CUBE__UNUSED auto &name = cube__frame->name;
#define CUBE__REQUIRE_UNHIDDEN(name) \
    CUBE__REQUIRE(std::is_reference<decltype(name)>::value, \
                  "a variable of the set-up hides the parameter " #name);

#else

#define CUBE__FROM_FRAME(Type, name) CUBE__UNUSED __typeof__(Type) name = cube__frame->name;
#define CUBE__REQUIRE_UNHIDDEN(name)

#ifdef __clang__
/* clang's -Wshadow overlooks enumerators and functions. But after a jump past the set-up, it sees that
 * the rehearsal reads a variable that has no value. */
#define CUBE__STRICT_ABOUT_HIDING CUBE__PRAGMA(clang diagnostic error "-Wuninitialized")
#define CUBE__WITHOUT_HIDING(...) \
    if (!cube__one()) \
        goto cube__rehearsal; \
    CUBE__GCC_ERROR("-Wshadow") __VA_ARGS__; CUBE__GCC_AS_BEFORE
#define CUBE__REHEARSE(context, ...) \
    CUBE__PRAGMA(clang diagnostic push) \
    CUBE__PRAGMA(clang diagnostic ignored "-Wshadow") \
    if (0) cube__rehearsal: { __VA_ARGS__ } \
    CUBE__GCC_AS_BEFORE
#else
#define CUBE__STRICT_ABOUT_HIDING
#define CUBE__WITHOUT_HIDING(...) CUBE__GCC_ERROR("-Wshadow") __VA_ARGS__; CUBE__GCC_AS_BEFORE
#define CUBE__REHEARSE(context, ...)
#endif

#endif
// clang-format on

#endif
