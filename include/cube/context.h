/* Contexts: set-up and clean-up that are written together, and run round a user's block. */
#ifndef CUBE_CONTEXT_H
#define CUBE_CONTEXT_H

#include "detail/value/context.h"

/* cube_context(i32, name, ((Type, parameter)...), { set-up; cube_yield(value); clean-up; });
 * It yields that type, or void. The cube_yield stands directly in the braces. */
#define cube_context(Result, name, parameters, ...) \
    CUBE__CONTEXT(Result, name, parameters, ((_CODE, __VA_ARGS__)))

/* Runs the set-up, and binds what it yields to a constant name, or to none for _. The clean-up runs
 * when the enclosing block ends in any way, the newest context's first. */
#define cube_with(name, context, ...) \
    CUBE__WITH(CUBE__CAT(cube__open_, __COUNTER__), name, context, __VA_ARGS__)

/* A context of clean-up alone. cube_defer(name, arguments...) evaluates the arguments now, and runs
 * it when the enclosing block ends. */
#define cube_deferred(name, parameters, ...) \
    cube_context(void, name, parameters, { \
        cube_yield(); \
        __VA_ARGS__; \
    })
#define cube_defer(name, ...) cube_with(_, name, __VA_ARGS__)

/* The rest is for a context's body. The clean-up sees the parameters, and of the set-up's variables
 * only those that cube_keep declares. cube_hold is a cube_with that stays open across the yield,
 * until the clean-up ends or calls cube_leave.
 *
 * The first three close the piece of code that they stand in, and open the next: see
 * detail/value/context.h. */
// clang-format off
#define cube_yield(...) CUBE__CUT_HERE(cube__directly_in_body) )), (__VA_ARGS__), ((_CODE,
#define cube_keep(Type, name, ...) \
    CUBE__CUT_HERE(CUBE__CUT_FOR(name)) ), (_KEEP, Type, name, __VA_ARGS__), (_CODE,
#define cube_hold(name, context, ...) \
    CUBE__CUT_HERE(CUBE__CUT_FOR(name)) ), (_HOLD, name, context, __VA_ARGS__), (_CODE,
// clang-format on
#define cube_leave(name, context) CUBE__LEAVE(CUBE__CAT(cube__held_, name), context)

#endif
