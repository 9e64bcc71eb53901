/* Type dispatch in C. language_cxx.h defines the same names for nvcc, which has no _Generic. */
#ifndef CUBE_DETAIL_BASE_LANGUAGE_C_H
#define CUBE_DETAIL_BASE_LANGUAGE_C_H

/* CUBE__LET binds a value once. CUBE__TYPE is an expression's type, without const. */
#define CUBE__LET __auto_type
#define CUBE__TYPE(...) __typeof__(((void)0, (__VA_ARGS__)))
#define CUBE__SAME(A, B) __builtin_types_compatible_p(A, B)
#define CUBE__PICK_TYPE(condition, A, B) \
    __typeof__(*__builtin_choose_expr(condition, (A *)0, (B *)0))

/* A value of the type, which is never evaluated. clang 23 would still warn of one at address 0. */
#define CUBE__SOME(Type) (*(__typeof__(Type) *)4096)

/* C's abs truncates a float, and nvcc's does not. */
#pragma GCC diagnostic warning "-Wabsolute-value"

#define CUBE__CHOOSE __builtin_choose_expr
#define CUBE__IS_POINTER(Type) (__builtin_classify_type(CUBE__SOME(Type)) == 5)

/* A member that takes no space, and carries a constant under 2^60 in its type. */
#define CUBE__CARRY(name, value) char name[0][(value) + 1]
#define CUBE__CARRIED(x, name) (sizeof *(x).name - 1)

/* Wraps each statement expression that gives a value: CUBE__VALUE(({ ...; result; })). */
#define CUBE__VALUE __extension__

/* char and long long are types of their own, which share the rows of the table. */
#ifdef __CHAR_UNSIGNED__
#define CUBE__CHAR_ROW(row, c) char : row(u8, 5, c),
#else
#define CUBE__CHAR_ROW(row, c) char : row(i8, 1, c),
#endif
// clang-format off
#define CUBE__TWIN_ROWS(row, c) \
    CUBE__CHAR_ROW(row, c) long long: row(i64, 4, c), unsigned long long: row(u64, 8, c),

/* CUBE__LOOK_UP(Type, group, row, c, otherwise) is row(name, number, c) for the type's row. */
#define CUBE__LOOK_UP(Type, group, row, c, otherwise) \
    _Generic(CUBE__SOME(Type), group(CUBE__ASSOCIATION, (row, c)) CUBE__TWIN_ROWS(row, c) \
             default: otherwise)
#define CUBE__ASSOCIATION(name, tag, number, pair) \
    cube_##name: CUBE__FIRST pair(name, number, CUBE__SECOND pair),
// clang-format on

/* The type's number in the table, or 0. */
#define CUBE__BUILT_IN(Type) CUBE__LOOK_UP(Type, CUBE__ALL_TYPES, CUBE__NUMBER_ROW, ~, 0)
#define CUBE__NUMBER_ROW(name, number, c) number

/* A family of functions has one member for each type of a group. CUBE__DEFINE starts a member,
 * CUBE__CALL picks one by type, from a group that holds the integers, and CUBE__CALL_FOR by name.
 */
#define CUBE__DEFINE(Result, family, name, ...) CUBE__INLINE Result family##_##name(__VA_ARGS__)
/* Calls definer(name) for each name, to define members that differ only in their type. */
#define CUBE__FOR_INTEGER_TYPES(definer) CUBE__FOR_TYPES(definer, CUBE_INTS)
#define CUBE__FOR_TYPES(definer, ...) CUBE__EACH(CUBE__FOR_ONE_TYPE, definer, __VA_ARGS__)
#define CUBE__FOR_ONE_TYPE(definer, index, name) definer(name)
#define CUBE__CALL(group, family, Type, ...) \
    CUBE__LOOK_UP(Type, group, CUBE__FUNCTION_ROW, family, family##_u64)(__VA_ARGS__)
#define CUBE__CALL_FOR(family, name, ...) family##_##name(__VA_ARGS__)
#define CUBE__FUNCTION_ROW(name, number, family) CUBE__CAT3(family, _, name)
#define CUBE__CALL_REAL(family, Type, ...) \
    _Generic(CUBE__SOME(Type), double : family##_f64, default : family##_f32)(__VA_ARGS__)

// clang-format off
#define CUBE__COMPUTE(Type) \
    __typeof__(*_Generic(CUBE__SOME(Type), CUBE__NARROW(CUBE__COMPUTE_ROW, ~) \
                         default: (CUBE__TYPE(CUBE__SOME(Type)) *)0))
#define CUBE__COMPUTE_ROW(name, tag, number, c) cube_##name: (float *)0,

#define CUBE__BITS(bytes) \
    __typeof__(_Generic((char(*)[bytes])0, char(*)[1]: (uint8_t)0, char(*)[2]: (uint16_t)0, \
                        char(*)[4]: (uint32_t)0, default: (uint64_t)0))

/* `a < b`, `true` and `'a'` are int in C and one byte in C++, so values that keep their type pass
 * through here, and bool and char become int in both. */
#define CUBE__STEADY(Type) \
    __typeof__(*_Generic(CUBE__SOME(Type), _Bool: (int *)0, char: (int *)0, \
                         default: (CUBE__TYPE(CUBE__SOME(Type)) *)0))
// clang-format on

/* An operand of arithmetic. An enumerator is an int in C, and this makes it one in C++. */
#define CUBE__OPERAND(...) (__VA_ARGS__)

/* An error unless `sure` holds, or the const variable `bound` was set from an integer constant that
 * an Integer holds. Asking that of the initialiser's text would repeat it at each level of nesting.
 * Unoptimised, gcc reads such a variable only in a static initialiser, and then names the `rule`.
 */
#if defined __clang__
#define CUBE__REQUIRE_FIT(sure, Integer, bound, rule, message) \
    CUBE__REQUIRE((sure) || (__builtin_constant_p(bound) ? CUBE__HOLDS_IF(1, Integer, bound) : 0), \
                  message)
#elif defined __OPTIMIZE__
#define CUBE__REQUIRE_FIT(sure, Integer, bound, rule, message) \
    CUBE__REQUIRE((sure) || CUBE__HOLDS_IF(__builtin_constant_p(bound), Integer, bound), message)
#else
#define CUBE__REQUIRE_FIT(sure, Integer, bound, rule, message) \
    { \
        CUBE__UNUSED static const struct { \
            char rule; \
        } cube__rule = {(sure) || CUBE__HOLDS_IF(1, Integer, bound) ? 0 : cube__no_constant}; \
    }
extern char cube__no_constant;
#endif
#define CUBE__HOLDS_IF(known, Integer, bound) \
    CUBE__HOLDS(Integer, __builtin_choose_expr(known && cube_is_integer(bound), bound, \
                                               (__int128_t)1 << 64))
#define CUBE__HOLDS(Integer, value) ((__int128_t)(Integer)(value) == (__int128_t)(value))

/* x, which is also in the const variable `bound`, if that is a constant; else 0. */
#define CUBE__IF_CONSTANT(bound, x) __builtin_choose_expr(__builtin_constant_p(x), x, 0)

/* CUBE__CHOICE(last, (condition, value)...) evaluates the first value whose condition holds, else
 * `last`. It names each value once, so it jumps past the declaration that gives the type. */
#define CUBE__CHOICE(last, ...) \
    __extension__({ \
        __label__ cube__earlier, cube__chosen; \
        if (0 CUBE__EACH(CUBE__OR_CONDITION, ~, __VA_ARGS__)) \
            goto cube__earlier; \
        const __auto_type cube__last = (last); \
        CUBE__STEADY(cube__last) cube__outcome = cube__last; \
        goto cube__chosen; \
    cube__earlier: \
        CUBE__EACH(CUBE__TAKE_ARM, ~, __VA_ARGS__) \
        __builtin_unreachable(); \
    cube__chosen:; \
        cube__outcome; \
    })
#define CUBE__OR_CONDITION(c, index, arm) || CUBE__FIRST arm
#define CUBE__TAKE_ARM(c, index, arm) \
    if (CUBE__FIRST arm) { \
        const __auto_type cube__arm = CUBE__SECOND arm; \
        CUBE__REQUIRE_ARM(CUBE__SAME(CUBE__STEADY(cube__arm), __typeof__(cube__outcome))); \
        cube__outcome = cube__arm; \
    } else

/* Vectors are the compiler's own. Their type class is -1 before gcc 14 and clang 18, then 19. */
#define CUBE__VECTOR(Lane, n) __typeof__(Lane __attribute__((vector_size(sizeof(Lane) * (n)))))
#define CUBE__IS_VECTOR(Type) \
    (__builtin_classify_type(CUBE__SOME(Type)) == -1 || \
     __builtin_classify_type(CUBE__SOME(Type)) == 19)

/* Lane i of a variable. A scalar stands for itself in every lane. The branch that is not chosen
 * must still compile, so it indexes a stand-in. */
#define CUBE__LANE(x, i) \
    __builtin_choose_expr( \
        CUBE__IS_VECTOR(x), \
        __builtin_choose_expr(CUBE__IS_VECTOR(x), x, CUBE__SOME(cube__stand_in))[i], x)
typedef int cube__stand_in __attribute__((vector_size(16)));

/* The type of a + b, except that equal types are kept and a vector wins over a scalar. */
#define CUBE__COMMON(a, b) \
    __typeof__(__builtin_choose_expr( \
        CUBE__IS_VECTOR(a) || CUBE__SAME(__typeof__(a), __typeof__(b)), ((void)0, a), \
        __builtin_choose_expr(CUBE__IS_VECTOR(b), ((void)0, b), \
                              CUBE__LANE(a, 0) + CUBE__LANE(b, 0))))

#endif
