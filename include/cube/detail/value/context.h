/* What cube_context expands to. Its body is a macro argument, and cube_yield, cube_keep and
 * cube_hold expand to brackets and commas that cut it up. So
 *
 *   { a(); cube_keep(i32, n, 1); b(); cube_yield(n); c(); }
 *
 * arrives as a list of set-up pieces, the yielded value, and a list of clean-up pieces:
 *
 *   ((_CODE, { a();), (_KEEP, i32, n, 1), (_CODE, ; b();)), (n), ((_CODE, ; c(); }))
 *
 * The halves become sibling blocks of one function, and a frame carries the parameters, the kept
 * values and the held contexts from one call of it to the next. After inlining the frame is
 * registers.
 */
#ifndef CUBE_DETAIL_VALUE_CONTEXT_H
#define CUBE_DETAIL_VALUE_CONTEXT_H

#include "context_hiding.h"
#include "tuple.h"

#define CUBE__FRAME(context) CUBE__CAT(cube__frame_of_, context)
#define CUBE__ENTER(context) CUBE__CAT(cube__enter_, context)
#define CUBE__EXIT(context) CUBE__CAT(cube__exit_, context)

/* The body's function, and the type that it returns, are named for the error that a `return` gets.
 */
#define CUBE__BODY(context) CUBE__CAT(returning_from_a_context_is_not_allowed__, context)
typedef struct returning_from_a_context_is_not_allowed {
    bool nothing;
} returning_from_a_context_is_not_allowed;

/* Ends the piece of code before a cut. As the body of a braceless `if` or loop, its flag goes out
 * of scope again at once. Outside a context, the undeclared name is the first error. */
#define CUBE__CUT_HERE(flag) CUBE__DECLARE_FLAG(flag, this_is_allowed_only_in_a_cube_context)
#define CUBE__CUT_FOR(name) CUBE__CAT(cube_keep_and_cube_hold_stand_directly_in_the_body__, name)

/* Blocks hide these, which is how the checks see where a yield stands. */
enum { cube__in_set_up = 0, cube__in_clean_up = 0, cube__directly_in_body = 0 };
struct cube__open_context;
typedef struct cube__open_context cube__no_open_context;

CUBE__LATE_ERROR(cube_context_must_have_one_yield_statement,
                 "a context must have one yield statement");

#define CUBE__VOID_void CUBE__FOUND
#define CUBE__IF_VOID(Result) CUBE__IF(CUBE__IS_WORD(CUBE__VOID_, Result))
#define CUBE__BLANK__ CUBE__FOUND
#define CUBE__IF_BLANK(name) CUBE__IF(CUBE__IS_WORD(CUBE__BLANK_, name))

/* A body that was not cut has no yield. */
#define CUBE__CONTEXT(...) CUBE__CONTEXT_CUT(__VA_ARGS__)
#define CUBE__CONTEXT_CUT(Result, name, parameters, set_up, ...) \
    CUBE__IF(CUBE__IS_EMPTY(__VA_ARGS__)) \
    (CUBE__NO_YIELD, CUBE__DEFINE_CONTEXT)(Result, name, parameters, set_up, __VA_ARGS__)
#define CUBE__NO_YIELD(Result, name, parameters, ...) \
    CUBE__REQUIRE(0, "this context has no reachable yield statement"); \
    CUBE__DEFINE_CONTEXT(void, name, parameters, ((_CODE, CUBE__EMPTY_SET_UP)), (), \
                         ((_CODE, CUBE__CLOSE_BRACE)))
// clang-format off
#define CUBE__EMPTY_SET_UP { CUBE__CUT_HERE(cube__directly_in_body)
#define CUBE__CLOSE_BRACE ; }
// clang-format on

#define CUBE__DEFINE_CONTEXT(Result, name, parameters, set_up, yielded, ...) \
    CUBE__DEFINE_FRAME(Result, name, parameters, set_up) \
    CUBE__DEFINE_BODY(Result, name, parameters, set_up, yielded, __VA_ARGS__) \
    CUBE__INLINE CUBE__FRAME(name) \
        CUBE__ENTER(name)(int cube__first CUBE__PARAMETERS_AS(_ARGUMENT, parameters)) { \
        CUBE__FRAME(name) cube__opened = CUBE__ZEROS; \
        CUBE__FRAME(name) *const cube__frame = &cube__opened; \
        CUBE__PARAMETERS_AS(_SAVE, parameters) \
        CUBE__BODY(name)(cube__frame, cube__first); \
        cube__opened.cube__is_open = true; \
        return cube__opened; \
    } \
    CUBE__INLINE void CUBE__EXIT(name)(CUBE__FRAME(name) * cube__frame) { \
        if (cube__frame->cube__is_open) \
            CUBE__BODY(name)(cube__frame, false); \
        cube__frame->cube__is_open = false; \
    } \
    CUBE__TEACH_GUARD(name) \
    extern struct CUBE__CAT(cube_context_, name) name

/* The context's own name is an object that no expression can use, so a misuse shows this type. */
#define CUBE__DEFINE_FRAME(Result, name, parameters, set_up) \
    struct CUBE__CAT(cube_context_, name) { \
        char enter_it_with_cube_with; \
    }; \
    typedef struct CUBE__FRAME(name) { \
        __typeof__(CUBE__IF_VOID(Result)(bool, Result)) cube__yielded; \
        bool cube__is_open; \
        CUBE__CARRY(cube__yields, CUBE__IF_VOID(Result)(0, 1)); \
        CUBE__PARAMETERS_AS(_FIELD, parameters) \
        CUBE__PIECES_AS(_FIELD, set_up) \
    } CUBE__FRAME(name); \
    CUBE__REQUIRE(!CUBE__IS_POINTER(CUBE__SOME(CUBE__FRAME(name)).cube__yielded), \
                  "a context cannot yield a pointer, since the set-up's variables end at the " \
                  "yield; yield a view or an index");

/* The set-up leaves the body's opening brace open, and the clean-up brings the closing one. */
// clang-format off
#define CUBE__DEFINE_BODY(Result, name, parameters, set_up, yielded, ...) \
    CUBE__BEGIN_STRICT \
    CUBE__INLINE returning_from_a_context_is_not_allowed \
    CUBE__BODY(name)(CUBE__UNUSED CUBE__FRAME(name) *cube__frame, bool cube__entering) { \
        enum { this_is_allowed_only_in_a_cube_context = 1 }; \
        CUBE__PARAMETERS_AS(_LOAD, parameters) \
        if (cube__entering) { \
            enum { cube__in_set_up = 1 }; \
            CUBE__NO_JUMP_PAST(cube__no_goto_across_the_yield) \
            CUBE__WITHOUT_HIDING(CUBE__PIECES_AS(_SET_UP, set_up)) \
            CUBE__CHECK_YIELD(Result, yielded) \
            CUBE__PARAMETERS_AS(_UNHIDDEN, parameters) \
            CUBE__SAVE_YIELDED yielded \
            CUBE__PARAMETERS_AS(_SAVE, parameters) \
            CUBE__PIECES_AS(_SAVE, set_up) \
            CUBE__REHEARSE(name, CUBE__PARAMETERS_AS(_LOAD, parameters) \
                                 CUBE__WHOLE_CLEAN_UP(set_up, __VA_ARGS__)) \
        }} \
        CUBE__REQUIRE(!cube__in_set_up, CUBE__NESTED_YIELD); \
        if (!cube__entering) { \
            CUBE__NO_JUMP_PAST(cube__no_goto_across_the_yield) \
            CUBE__WHOLE_CLEAN_UP(set_up, __VA_ARGS__) \
        } \
        const returning_from_a_context_is_not_allowed cube__ended = {false}; \
        return cube__ended; \
    } \
    CUBE__END_STRICT

/* If the yield stood in deeper braces, the clean-up closes too many, and so the flag's block too. */
#define CUBE__WHOLE_CLEAN_UP(set_up, ...) \
    {{{ \
        enum { cube__in_clean_up = 1 }; \
        CUBE__PIECES_AS(_LOAD, set_up) \
        { CUBE__EACH(CUBE__CLEAN_UP, ~, __VA_ARGS__) \
        CUBE__REQUIRE(cube__in_clean_up, CUBE__NESTED_YIELD); \
    }}}
// clang-format on

#define CUBE__NESTED_YIELD \
    "this context has no reachable yield statement outside of loops and conditionals"
#define CUBE__CHECK_YIELD(Result, yielded) \
    CUBE__REQUIRE(cube__directly_in_body, CUBE__NESTED_YIELD); \
    CUBE__REQUIRE(CUBE__SAME(struct cube__open_context *, cube__no_open_context *), \
                  "a cube_with in the set-up would end at the yield; use cube_hold, or give it " \
                  "braces of its own"); \
    CUBE__REQUIRE(CUBE__IS_EMPTY yielded == CUBE__IF_VOID(Result)(1, 0), \
                  "cube_yield takes a value, unless the context yields void");
#define CUBE__SAVE_YIELDED(...) __VA_OPT__(CUBE__ASSIGN(cube__frame->cube__yielded, __VA_ARGS__))

/* After the first yield, lists of pieces alternate with the values of further yields. */
#define CUBE__CLEAN_UP(c, index, list) \
    CUBE__IF(CUBE__IS_EVEN(index))(CUBE__PIECES_AS, CUBE__LATER_YIELD)(_CLEAN_UP, list)
#define CUBE__LATER_YIELD(...) \
    ; \
    cube_context_must_have_one_yield_statement()

/* Passes over the parameters, each of which is (Type, name). */
#define CUBE__PARAMETERS_AS(pass, parameters) \
    CUBE__EACH(CUBE__ONE_PARAMETER, pass, CUBE__OPEN parameters)
#define CUBE__ONE_PARAMETER(pass, index, parameter) CUBE_##pass##_PARAMETER parameter
#define CUBE__FIELD_PARAMETER(Type, name) CUBE__TYPE(CUBE__SOME(Type)) name;
#define CUBE__ARGUMENT_PARAMETER(Type, name) , __typeof__(Type) name
#define CUBE__SAVE_PARAMETER(Type, name) cube__frame->name = name;
#define CUBE__LOAD_PARAMETER(Type, name) CUBE__FROM_FRAME(Type, name)
#define CUBE__UNHIDDEN_PARAMETER(Type, name) CUBE__REQUIRE_UNHIDDEN(name)

/* Passes over the pieces: CUBE__SAVE_KEEP(Type, name, value), and so on. */
#define CUBE__PIECES_AS(pass, pieces) CUBE__INNER_EACH(CUBE__ONE_PIECE, pass, CUBE__OPEN pieces)
#define CUBE__ONE_PIECE(pass, index, piece) CUBE__PIECE_OPENED(pass, CUBE__OPEN piece)
#define CUBE__PIECE_OPENED(...) CUBE__PIECE_CALL(__VA_ARGS__)
#define CUBE__PIECE_CALL(pass, kind, ...) CUBE_##pass##kind(__VA_ARGS__)

#define CUBE__FIELD_CODE(...)
#define CUBE__SET_UP_CODE(...) __VA_ARGS__
#define CUBE__SAVE_CODE(...)
#define CUBE__LOAD_CODE(...)
#define CUBE__CLEAN_UP_CODE(...) __VA_ARGS__

#define CUBE__FIELD_KEEP(Type, name, ...) \
    CUBE__FIELD_PARAMETER(Type, name) \
    CUBE__REQUIRE( \
        !CUBE__IS_POINTER(Type), \
        "cube_keep cannot keep a pointer, since the set-up's variables end at the yield");
#define CUBE__SET_UP_KEEP(Type, name, ...) \
    ; \
    (void)CUBE__CUT_FOR(name); \
    CUBE__TYPE(CUBE__SOME(Type)) name; \
    CUBE__ASSIGN(name, __VA_ARGS__)
#define CUBE__SAVE_KEEP(Type, name, ...) CUBE__SAVE_PARAMETER(Type, name)
#define CUBE__LOAD_KEEP(Type, name, ...) CUBE__LOAD_PARAMETER(Type, name)
#define CUBE__CLEAN_UP_KEEP(...) \
    ; \
    CUBE__REQUIRE(0, "cube_keep and cube_hold come before the cube_yield")

#define CUBE__FIELD_HOLD(name, context, ...) CUBE__FRAME(context) cube__held_##name;
#define CUBE__SET_UP_HOLD(name, context, ...) \
    ; \
    (void)CUBE__CUT_FOR(name); \
    CUBE__FRAME(context) \
    cube__held_##name = CUBE__ENTER(context)(true __VA_OPT__(, ) __VA_ARGS__); \
    CUBE__UNUSED const CUBE__LET name = cube__held_##name.cube__yielded
#define CUBE__SAVE_HOLD(name, ...) cube__frame->cube__held_##name = cube__held_##name;
#define CUBE__LOAD_HOLD(name, context, ...) \
    CUBE__GUARD(context, cube__held_##name, cube__frame->cube__held_##name); \
    CUBE__UNUSED const CUBE__LET name = cube__held_##name.cube__yielded;
#define CUBE__CLEAN_UP_HOLD CUBE__CLEAN_UP_KEEP

#define CUBE__LEAVE(held, context) CUBE__EXIT(context)(CUBE__FRAME_IN(context, held))

/* The bare struct declaration hides the outer one, which tells a cube_yield that a context is open.
 */
#define CUBE__WITH(open, name, context, ...) \
    CUBE__NEEDS_BLOCK(open) \
    struct cube__open_context; \
    CUBE__GUARD(context, open, CUBE__ENTER(context)(true __VA_OPT__(, ) __VA_ARGS__)); \
    CUBE__REQUIRE(CUBE__IF_BLANK(name)(1, CUBE__CARRIED(open, cube__yields)), \
                  "this context yields void, so its name in cube_with is _") \
    CUBE__IF_BLANK(name)(, ; CUBE__UNUSED const CUBE__LET name = open.cube__yielded)

#endif
