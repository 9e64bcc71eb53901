/* Tuples in C: see tuple.h. C cannot recurse over types, so each tuple's type carries its traits.
 *
 *   union { struct { i32 _0; f32 _1; cube__nothing _2; ... }; length and traits }
 *
 * It is a union aligned to 16 bytes because that is all that C can ask of an unknown type. */
#ifndef CUBE_DETAIL_VALUE_TUPLE_C_H
#define CUBE_DETAIL_VALUE_TUPLE_C_H

__extension__ typedef struct {
} cube__nothing;

#define CUBE__UNION_CLASS 13
#define CUBE__IS_TUPLE(x) \
    (__builtin_classify_type(x) == CUBE__UNION_CLASS && __alignof__(__typeof__(x)) >= 16)

#define CUBE__CARRY_TRAITS(leaves, kinds, tokens, shape, flaws) \
    CUBE__CARRY(cube__leaves, leaves); \
    CUBE__CARRY(cube__kinds, kinds); \
    CUBE__CARRY(cube__tokens, tokens); \
    CUBE__CARRY(cube__shape, shape); \
    CUBE__CARRY(cube__flaws, flaws);

/* Something whose type carries x's traits: x itself, or a stand-in for a leaf. */
#define CUBE__ABOUT(x) \
    __builtin_choose_expr(CUBE__IS_TUPLE(x), x, \
                          *(struct {CUBE__CARRY_TRAITS(1, CUBE__BUILT_IN(x), 1, CUBE__LEAF_TOKEN, \
                                                       CUBE__FLAWS_OF_LEAF(x))} *)0)
#define CUBE__TRAIT(x, name) CUBE__CARRIED(CUBE__ABOUT(x), cube__##name)

/* The slots are given as 12 or more types, of which the first 12 count. */
#define CUBE__TUPLE_UNION(length, traits, ...) \
    { \
        struct { \
            CUBE__SLOTS_FOR(__VA_ARGS__) \
        }; \
        CUBE__CARRY(cube__tuple_length, length); \
        traits \
    }
#define CUBE__SLOTS_FOR(a, b, c, d, e, f, g, h, i, j, k, l, ...) \
    CUBE__INNER_EACH(CUBE__SLOT, ~, a, b, c, d, e, f, g, h, i, j, k, l)
#define CUBE__SLOT(c, index, Type) \
    CUBE__TYPE(CUBE__SOME(Type)) CUBE__SLOT_NAME(index) CUBE__ALIGNED;
#define CUBE__SLOT_NAME(index) CUBE__CAT(_, index)
#define CUBE__ALIGNED __attribute__((aligned(16)))
#define CUBE__SIX_NOTHINGS \
    cube__nothing, cube__nothing, cube__nothing, cube__nothing, cube__nothing, cube__nothing

/* The body of the union for these types or variables, after CUBE__DESCRIBE_EACH has named their
 * traits `about0`, `about1` and so on. */
#define CUBE__DESCRIBE_EACH(about, ...) CUBE__INNER_EACH(CUBE__DESCRIBE, about, __VA_ARGS__)
#define CUBE__DESCRIBE(about, index, Type) \
    typedef __typeof__(CUBE__ABOUT(CUBE__SOME(Type))) CUBE__CAT(about, index);
#define CUBE__UNION_FOR(about, ...) \
    CUBE__TUPLE_UNION(CUBE__COUNT(__VA_ARGS__), CUBE__TRAITS_FOR(CUBE__NAMES(about, __VA_ARGS__)), \
                      __VA_ARGS__ __VA_OPT__(, ) CUBE__SIX_NOTHINGS, CUBE__SIX_NOTHINGS, ~)

#define CUBE__TRAITS_FOR(...) \
    CUBE__CARRY_TRAITS( \
        CUBE__GATHER(0, +, leaves, __VA_ARGS__), CUBE__CHAIN(0, (4, leaves, kinds), __VA_ARGS__), \
        CUBE__GATHER(2, +, tokens, __VA_ARGS__), \
        CUBE__CHAIN(CUBE__OPEN_TOKEN, (2, tokens, shape), __VA_ARGS__) % (1ULL << 58) * 4 + \
            CUBE__CLOSE_TOKEN, \
        CUBE__GATHER(0, |, flaws, __VA_ARGS__))
#define CUBE__OF(About, name) CUBE__CARRIED(CUBE__SOME(About), CUBE__CAT(cube__, name))

/* (start + a.trait + b.trait) */
#define CUBE__GATHER(start, sign, trait, ...) \
    (start CUBE__INNER_EACH(CUBE__GATHER_ONE, (sign, trait), __VA_ARGS__))
#define CUBE__GATHER_ONE(how, index, About) CUBE__FIRST how CUBE__OF(About, CUBE__SECOND how)

/* (((start) * scale of a + a.trait) * scale of b + b.trait), modulo 2^60. `how` is the bits of one
 * item, the trait that counts the items, and the trait to chain. */
#define CUBE__CHAIN(start, how, ...) \
    ((CUBE__INNER_EACH(CUBE__OPEN_LINK, ~, __VA_ARGS__)(uint64_t) \
          start CUBE__INNER_EACH(CUBE__CLOSE_LINK, how, __VA_ARGS__)) % \
     (1ULL << 60))
// clang-format off
#define CUBE__OPEN_LINK(c, index, About) (
#define CUBE__CLOSE_LINK(how, index, About) \
    * CUBE__SHIFT_UP(1, CUBE__FIRST how, CUBE__OF(About, CUBE__SECOND how)) + \
    CUBE__OF(About, CUBE__THIRD how))
// clang-format on

#define CUBE__TUPLE_OF(...) \
    CUBE__DESCRIBE_EACH(cube__About, __VA_ARGS__) \
    (union cube_tuple CUBE__UNION_FOR(cube__About, __VA_ARGS__)) { \
        CUBE__INNER_EACH(CUBE__START_SLOT, ~, __VA_ARGS__) \
    }
#define CUBE__START_SLOT(c, index, value) .CUBE__SLOT_NAME(index) = value,

#define CUBE__TUPLE_TYPE(name, ...) \
    CUBE__REQUIRE_ROOM(CUBE__COUNT(__VA_ARGS__)); \
    CUBE__DESCRIBE_EACH(CUBE__CAT(cube__About_, name), __VA_ARGS__) \
    typedef union name CUBE__UNION_FOR(CUBE__CAT(cube__About_, name), __VA_ARGS__) name

typedef union cube__no_tuple {
    struct {
        cube__nothing _0 CUBE__ALIGNED, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11;
    };
    CUBE__CARRY(cube__tuple_length, 0);
    CUBE__CARRY_TRAITS(0, 0, 2, CUBE__OPEN_TOKEN * 4 + CUBE__CLOSE_TOKEN, 0)
} cube__no_tuple;
#define CUBE__NO_TUPLE ((cube__no_tuple){})

/* An array's length turns the constant k into a type, which _Generic can choose by. */
// clang-format off
#define CUBE__AT(t, k) \
    _Generic((char(*)[(unsigned)(k) < 12 ? (k) + 1 : 13])0, \
             CUBE__SLOT_ROW(t, 0) CUBE__SLOT_ROW(t, 1) CUBE__SLOT_ROW(t, 2) CUBE__SLOT_ROW(t, 3) \
             CUBE__SLOT_ROW(t, 4) CUBE__SLOT_ROW(t, 5) CUBE__SLOT_ROW(t, 6) CUBE__SLOT_ROW(t, 7) \
             CUBE__SLOT_ROW(t, 8) CUBE__SLOT_ROW(t, 9) CUBE__SLOT_ROW(t, 10) CUBE__SLOT_ROW(t, 11) \
             default: (cube__nothing){})
#define CUBE__SLOT_ROW(t, k) char(*)[k + 1]: t._##k,
// clang-format on
#define CUBE__SET_AT(t, k, value) t._##k = value

/* In the shape, a's closing bracket and b's opening one go. */
#define CUBE__JOIN(a, b) \
    __extension__({ \
        CUBE__EACH_SLOT(CUBE__PICK_SLOT, a, b) \
        (union cube_tuple CUBE__TUPLE_UNION( \
            cube_tuple_len(a) + cube_tuple_len(b), CUBE__JOINED_TRAITS(a, b), \
            CUBE__EACH_SLOT(CUBE__PICKED, ~) ~)){{CUBE__EACH_SLOT(CUBE__PICKED, ~)}}; \
    })
#define CUBE__PICK_SLOT(k, a, b) \
    const __auto_type cube__picked_##k = \
        __builtin_choose_expr(k < cube_tuple_len(a), a._##k, CUBE__AT(b, k - cube_tuple_len(a)));
#define CUBE__PICKED(k, c) cube__picked_##k,
#define CUBE__JOINED_TRAITS(a, b) \
    CUBE__CARRY_TRAITS( \
        CUBE__OF(a, leaves) + CUBE__OF(b, leaves), \
        CUBE__SHIFT_UP(CUBE__OF(a, kinds), 4, CUBE__OF(b, leaves)) + CUBE__OF(b, kinds), \
        CUBE__OF(a, tokens) + CUBE__OF(b, tokens) - 2, \
        CUBE__SHIFT_UP(CUBE__OF(a, shape) / 4, 2, CUBE__OF(b, tokens) - 1) + CUBE__OF(b, shape) - \
            CUBE__SHIFT_UP(CUBE__OPEN_TOKEN, 2, CUBE__OF(b, tokens) - 1), \
        CUBE__OF(a, flaws) | CUBE__OF(b, flaws))

/* An assignment to the result is refused in the words of this member's name. For that it must be an
 * lvalue, and an element of a temporary's array is one. */
#define CUBE__READ_ONLY(...) (__extension__ __VA_ARGS__.only[0].tuples_are_immutable)
// clang-format off
#define CUBE__AS_READ_ONLY(x) \
    (struct { struct { const __typeof__(x) tuples_are_immutable; } only[1]; }){{{x}}}
// clang-format on

/* Only an integer constant expression makes a null pointer constant. */
#define CUBE__IS_INTEGER_CONSTANT(bound, x) \
    _Generic(1 ? (void *)(0L * (long)__builtin_choose_expr(cube_is_integer(bound), x, \
                                                           sizeof(bound) + cube__unit())) \
               : (int *)0, \
             int * : 1, default : 0)
#define CUBE__INDEX_OR_ZERO(known, bound, x) __builtin_choose_expr(known, x, 0)
#define CUBE__DECLARE_CONSTANT(name, value) enum { name = value }

/* One call for each length must compile, so those of the wrong length go to a stand-in. */
int cube__no_arguments(void);
int cube__any_arguments(int first, ...);

// clang-format off
#define CUBE__APPLY(function, tuple) \
    __extension__({ \
        CUBE__UNUSED const __auto_type cube__applied = (tuple); \
        _Generic((char(*)[cube_tuple_len(cube__applied) + 1])0, \
                 CUBE__EACH(CUBE__CALL_ROW, function, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) \
                 default: CUBE__IF_LENGTH(0, function, cube__no_arguments)()); \
    })
#define CUBE__CALL_ROW(function, index, length) \
    char(*)[length + 1]: CUBE__IF_LENGTH(length, function, cube__any_arguments)( \
        CUBE__IF_LENGTH(length, cube__applied._0, 0) \
        CUBE__INNER_EACH(CUBE__LATER_ARGUMENT, ~, CUBE__REST(CUBE__TILDES_##length))),
// clang-format on
#define CUBE__IF_LENGTH(length, yes, no) \
    __builtin_choose_expr(cube_tuple_len(cube__applied) == length, yes, no)
#define CUBE__LATER_ARGUMENT(c, index, tilde) , cube__applied.CUBE__SLOT_NAME(CUBE__NEXT(index))

/* With equal shapes, leaf i of either value lies at 16 * i, and the kinds say what it is. */
CUBE__INLINE cube__comparand cube__leaf(const void *value, uint64_t kinds, int leaves, int leaf) {
    const char *const at = (const char *)value + 16 * leaf;
#define CUBE__LEAF_ROW(name, tag, number, c) \
    if ((kinds >> 4 * (leaves - 1 - leaf) & 15) == number) { \
        cube_##name read; \
        __builtin_memcpy(&read, at, sizeof read); \
        return CUBE__AS_NUMBER(number, read); \
    }
    CUBE__COMPARABLE(CUBE__LEAF_ROW, ~)
    return CUBE__AS_NUMBER(CUBE_I32, 0);
}

CUBE__INLINE bool cube__same_leaves(const void *a, uint64_t a_kinds, const void *b,
                                    uint64_t b_kinds, int leaves) {
    bool same = true;
    cube_unroll
    for (int leaf = 0; leaf < leaves; leaf++)
        same &= cube__same_number(cube__leaf(a, a_kinds, leaves, leaf),
                                  cube__leaf(b, b_kinds, leaves, leaf));
    return same;
}

#define CUBE__SAME_VALUE(a, b) \
    __extension__({ \
        CUBE__DESCRIBE_EACH(cube__Compared, a, b) \
        CUBE__OF(cube__Compared0, shape) == CUBE__OF(cube__Compared1, shape) && \
            CUBE__OF(cube__Compared0, tokens) == CUBE__OF(cube__Compared1, tokens) && \
            cube__same_leaves(&a, CUBE__OF(cube__Compared0, kinds), &b, \
                              CUBE__OF(cube__Compared1, kinds), \
                              CUBE__OF(cube__Compared0, leaves)); \
    })

#endif
