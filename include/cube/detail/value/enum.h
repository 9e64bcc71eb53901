/* What cube_enum and cube_switch expand to. cube_enum(Op, (Push, i32), (Stop)) is
 *
 *   struct Op { u32 cube__variant; union { i32 cube_variant_Push; bool cube_variant_Stop; }; }
 *
 * whose type also carries each variant's number. So a case finds all it needs from the value and
 * the variant's name, and two enums may share names. */
#ifndef CUBE_DETAIL_VALUE_ENUM_H
#define CUBE_DETAIL_VALUE_ENUM_H

#include "context.h"

#define CUBE__ENUM(name, ...) \
    typedef struct name { \
        uint32_t cube__variant; \
        union { \
            CUBE__EACH_VARIANT(CUBE__PAYLOAD_FIELD, name, __VA_ARGS__) \
        }; \
        CUBE__CARRY(cube__variants, CUBE__COUNT(__VA_ARGS__)); \
        CUBE__EACH_VARIANT(CUBE__CARRY_VARIANT, name, __VA_ARGS__) \
    } name; \
    CUBE__EACH_VARIANT(CUBE__CONSTRUCTOR, name, __VA_ARGS__) CUBE__SEMICOLON

/* Calls m(Enum, number, variant) or m(Enum, number, variant, Payload). */
#define CUBE__EACH_VARIANT(m, name, ...) CUBE__EACH(CUBE__ONE_VARIANT, (m, name), __VA_ARGS__)
#define CUBE__ONE_VARIANT(c, index, variant) \
    CUBE__VARIANT_CALL(CUBE__FIRST c, CUBE__SECOND c, index, CUBE__AS_LIST(variant))
#define CUBE__VARIANT_CALL(m, ...) m(__VA_ARGS__)

#define CUBE__PAYLOAD_FIELD(name, number, variant, ...) \
    __typeof__(CUBE__FIRST(__VA_ARGS__ __VA_OPT__(, ) bool)) cube_variant_##variant;
#define CUBE__CARRY_VARIANT(name, number, variant, ...) \
    CUBE__REQUIRE(CUBE__COUNT(__VA_ARGS__) <= 1, \
                  "a variant holds one value; for more, give it a struct or a tuple type"); \
    CUBE__CARRY(cube_has_variant_##variant, number); \
    CUBE__CARRY(cube__has_payload_##variant, CUBE__COUNT(__VA_ARGS__));

#define CUBE__CONSTRUCTOR(name, number, variant, ...) \
    CUBE__INLINE name name##_##variant(CUBE__IF(CUBE__IS_EMPTY(__VA_ARGS__))( \
        void, __typeof__(CUBE__FIRST(__VA_ARGS__)) payload)) { \
        name cube__built = CUBE__ZEROS; \
        cube__built.cube__variant = number; \
        __VA_OPT__(cube__built.cube_variant_##variant = payload;) \
        return cube__built; \
    }

/* These are about the variable `cube__switched`. */
#define CUBE__NUMBER_OF(variant) CUBE__CARRIED(cube__switched, cube_has_variant_##variant)
#define CUBE__HOLDS_VARIANT(variant) (cube__switched.cube__variant == CUBE__NUMBER_OF(variant))
#define CUBE__PAYLOAD(variant) cube__switched.cube_variant_##variant
#define CUBE__REQUIRE_PAYLOAD(variant) \
    CUBE__REQUIRE(CUBE__CARRIED(cube__switched, cube__has_payload_##variant), \
                  "the variant " #variant " has no payload; in a cube_case, name it _")

/* A chain of `if`s in a plain block: a real switch would capture `break`, and nvcc allows no
 * cube_with in a statement expression. The cases' bits add up to their union only if no two are the
 * same. */
#define CUBE__SWITCH(value, ...) \
    { \
        const CUBE__LET cube__switched = (value); \
        enum { cube__last_case = CUBE__COUNT(__VA_ARGS__) - 1 }; \
        CUBE__REQUIRE((0 CUBE__EACH_CASE(_SUM, __VA_ARGS__)) == \
                          (0 CUBE__EACH_CASE(_UNION, __VA_ARGS__)), \
                      "this cube_switch has two cases for one variant"); \
        CUBE__REQUIRE( \
            (0 CUBE__EACH_CASE(_COVER, __VA_ARGS__)) >= \
                (1ULL << CUBE__CARRIED(cube__switched, cube__variants)) - 1, \
            "this cube_switch is not exhaustive: add the missing case, or a cube_default"); \
        CUBE__EACH_CASE(_RUN, __VA_ARGS__) __builtin_unreachable(); \
    } \
    (void)0

/* Calls CUBE__RUN_CASE(index, variant, name, block), and so on. */
#define CUBE__EACH_CASE(pass, ...) CUBE__EACH(CUBE__ONE_CASE, pass, __VA_ARGS__)
#define CUBE__ONE_CASE(pass, index, arm) CUBE__CASE_OPENED(pass, index, CUBE__OPEN arm)
#define CUBE__CASE_OPENED(...) CUBE__CASE_CALL(__VA_ARGS__)
#define CUBE__CASE_CALL(pass, index, kind, ...) CUBE_##pass##kind(index, __VA_ARGS__)

#define CUBE__SUM_CASE(index, variant, ...) +(1ULL << CUBE__NUMBER_OF(variant))
#define CUBE__SUM_DEFAULT(...)
#define CUBE__UNION_CASE(index, variant, ...) | 1ULL << CUBE__NUMBER_OF(variant)
#define CUBE__UNION_DEFAULT(...)
#define CUBE__COVER_CASE CUBE__UNION_CASE
#define CUBE__COVER_DEFAULT(...) | UINT64_MAX

/* The last case needs no test, so there is no path past them all. */
#define CUBE__RUN_CASE(index, variant, name, ...) \
    if (index == cube__last_case || CUBE__HOLDS_VARIANT(variant)) { \
        CUBE__IF_BLANK(name)(CUBE__DROP, CUBE__BIND_PAYLOAD)(variant, name)__VA_ARGS__; \
    } else
#define CUBE__BIND_PAYLOAD(variant, name) \
    CUBE__REQUIRE_PAYLOAD(variant); \
    CUBE__UNUSED const CUBE__LET name = CUBE__PAYLOAD(variant);
#define CUBE__RUN_DEFAULT(index, variant, name, ...) \
    if (true) { \
        CUBE__REQUIRE(index == cube__last_case, "cube_default comes last"); \
        __VA_ARGS__; \
    } else

#endif
