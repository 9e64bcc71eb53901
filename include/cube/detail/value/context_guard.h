/* Running a context's clean-up at the end of a block, and refusing the code that would dodge it. */
#ifndef CUBE_DETAIL_VALUE_CONTEXT_GUARD_H
#define CUBE_DETAIL_VALUE_CONTEXT_GUARD_H

#include "../base/compiler.h"

/* A `return` with no value is otherwise only a warning. */
#define CUBE__GCC_ERROR(warning) \
    CUBE__PRAGMA(GCC diagnostic push) \
    CUBE__PRAGMA(GCC diagnostic error warning)
#define CUBE__GCC_AS_BEFORE CUBE__PRAGMA(GCC diagnostic pop)

#ifdef __cplusplus

/* nvcc ignores the cleanup attribute in device code, so a destructor does its work. */
template <class Frame> struct cube__guard : Frame {
    CUBE__MEMBER cube__guard(const Frame &frame) : Frame(frame) {}
    cube__guard(const cube__guard &) = delete;
    CUBE__MEMBER ~cube__guard() {
        cube__exit_context(static_cast<Frame *>(this));
    }
};
#define CUBE__GUARD(context, name, frame) cube__guard<CUBE__FRAME(context)> name(frame)
#define CUBE__TEACH_GUARD(context) \
    CUBE__INLINE void cube__exit_context(CUBE__FRAME(context) * frame) { \
        CUBE__EXIT(context)(frame); \
    }

/* No jump may pass the declaration of an object with a destructor. */
struct cube__no_jump {
    CUBE__MEMBER ~cube__no_jump() {}
};
#define CUBE__NO_JUMP_PAST(name) cube__no_jump name;

/* As the body of a braceless `if`, the first statement is out of scope for the second. */
#define CUBE__NEEDS_BLOCK(name) \
    typedef int CUBE__CAT(cube_with_needs_braces_round_its_block, name); \
    (void)sizeof(CUBE__CAT(cube_with_needs_braces_round_its_block, name));

#define CUBE__DECLARE_FLAG(name, value) enum { name = value }
#define CUBE__FRAME_IN(context, guard) static_cast<CUBE__FRAME(context) *>(&guard)

#define CUBE__BEGIN_STRICT \
    CUBE__PRAGMA(nv_diagnostic push) \
    CUBE__PRAGMA(nv_diag_error 117) \
    CUBE__PRAGMA(nv_diag_suppress 111, 128)
#define CUBE__END_STRICT CUBE__PRAGMA(nv_diagnostic pop)

#else

#define CUBE__GUARD(context, name, frame) \
    CUBE__NO_JUMP_PAST(CUBE__CAT(no_jump_may_pass_a_cube_with, name)) \
    __attribute__((unused, cleanup(CUBE__EXIT(context)))) CUBE__FRAME(context) name = frame
#define CUBE__TEACH_GUARD(context)

/* gcc lets a jump pass a cleanup, but no compiler lets one pass a type of variable size. */
CUBE__INLINE int cube__one(void) {
    return 1;
}
#define CUBE__NO_JUMP_PAST(name) CUBE__UNUSED typedef char name[cube__one()];

/* In C a declaration cannot be the body of an `if`. */
#define CUBE__NEEDS_BLOCK(name)

/* Inside an expression, since C wants a statement after an `if` or a label. */
#define CUBE__DECLARE_FLAG(name, value) (void)sizeof(enum {name = value})
#define CUBE__FRAME_IN(context, guard) _Generic(guard, CUBE__FRAME(context) : &guard)

#define CUBE__BEGIN_STRICT CUBE__GCC_ERROR("-Wreturn-type") CUBE__STRICT_ABOUT_HIDING
#define CUBE__END_STRICT CUBE__GCC_AS_BEFORE

#endif

#endif
