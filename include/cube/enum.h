/* Enums whose variants may hold a value, and an exhaustive switch over them. */
#ifndef CUBE_ENUM_H
#define CUBE_ENUM_H

#include "detail/value/enum.h"

/* cube_enum(Op, (Push, i32), (Stop)) defines the struct Op, and Op_Push(value) and Op_Stop(), which
 * make one in a kernel or on the host. Zeroed memory holds the first variant. */
#define cube_enum(name, ...) CUBE__ENUM(name, __VA_ARGS__)

/* cube_variant(Op, Push, 3) is Op_Push(3), also where the enum's name is a cube_local. */
#define cube_variant(name, variant, ...) CUBE__CAT(name, _##variant)(__VA_ARGS__)

/* cube_switch(op, cube_case(Push, n, { ... }), cube_case(Stop, _, { ... })) runs one block, with
 * the payload under that name. Every variant needs a case, unless a cube_default comes last.
 * `break` and `continue` reach the enclosing loop. */
#define cube_switch(value, ...) CUBE__SWITCH(value, __VA_ARGS__)
#define cube_case(variant, name, ...) (_CASE, variant, name, __VA_ARGS__)
#define cube_default(...) (_DEFAULT, ~, _, __VA_ARGS__)

/* Whether the value is this variant; and its payload, which is a fault if it is another. */
#define cube_is(value, variant) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__switched = (value); \
        (bool)CUBE__HOLDS_VARIANT(variant); \
    }))
#define cube_payload(value, variant) \
    CUBE__CHECKED_PAYLOAD(value, variant, "cube_is(" #value ", " #variant ")")
#define CUBE__CHECKED_PAYLOAD(value, variant, text) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__switched = (value); \
        CUBE__REQUIRE_PAYLOAD(variant); \
        CUBE__CHECK(CUBE__HOLDS_VARIANT(variant), text); \
        CUBE__PAYLOAD(variant); \
    }))

/* cube_option(MaybeIndex, usize) is an enum of None and Some. */
#define cube_option(name, Type) cube_enum(name, (None), (Some, Type))

/* The option's value. For None the first is a fault, and only then the second evaluates `other`. */
#define cube_unwrap(option) CUBE__CHECKED_PAYLOAD(option, Some, "cube_is(" #option ", Some)")
#define cube_unwrap_or(option, other) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__switched = (option); \
        CUBE__TYPE(CUBE__PAYLOAD(Some)) cube__unwrapped; \
        if (cube__switched.cube__variant == CUBE__NUMBER_OF(None)) \
            CUBE__ASSIGN(cube__unwrapped, other) \
        else \
            cube__unwrapped = CUBE__PAYLOAD(Some); \
        cube__unwrapped; \
    }))

#endif
