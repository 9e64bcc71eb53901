/* Type dispatch for nvcc, which compiles kernels as C++. See language_c.h for each name. */
#ifndef CUBE_DETAIL_BASE_LANGUAGE_CXX_H
#define CUBE_DETAIL_BASE_LANGUAGE_CXX_H

#include <type_traits>

#include "vector_cxx.h"

template <class A> using cube__plain = typename std::decay<A>::type;
template <bool first, class A, class B>
using cube__pick = typename std::conditional<first, A, B>::type;

#define CUBE__LET auto
#define CUBE__TYPE(...) __typeof__(cube__plain<__typeof__(__VA_ARGS__)>)
#define CUBE__SAME(A, B) (std::is_same<cube__plain<A>, cube__plain<B>>::value)
#define CUBE__SOME(Type) (*(__typeof__(Type) *)0)
#define CUBE__PICK_TYPE(condition, A, B) __typeof__(cube__pick<(condition), A, B>)

#define CUBE__IS_POINTER(Type) (std::is_pointer<cube__plain<__typeof__(Type)>>::value)

template <bool first, class A, class B>
CUBE__INLINE cube__pick<first, A, B> cube__choose(CUBE__UNUSED A a, CUBE__UNUSED B b) {
    if constexpr (first)
        return a;
    else
        return b;
}
#define CUBE__CHOOSE(condition, a, b) cube__choose<(bool)(condition)>(a, b)

#define CUBE__CARRY(name, value) static char(*name)[(value) + 1]
#define CUBE__CARRIED(x, name) (sizeof *(x).name - 1)

/* nvcc crashes on ({ ...; s; }).member. A call in between avoids it. */
template <class A> CUBE__INLINE A cube__value(A value) {
    return value;
}
#define CUBE__VALUE cube__value

template <class A> constexpr int cube__number_of() {
    if constexpr (std::is_enum<A>::value)
        return cube__number_of<typename std::underlying_type<A>::type>();
    else if constexpr (std::is_integral<A>::value && !std::is_same<A, bool>::value)
        return (std::is_signed<A>::value ? CUBE_I8 : CUBE_U8) + __builtin_ctz(sizeof(A));
#define CUBE__NUMBER_ROW(name, tag, number, c) std::is_same<A, cube_##name>::value ? number:
    else
        return CUBE__ALL_TYPES(CUBE__NUMBER_ROW, ~) 0;
}
template <class A> constexpr int cube__built_in = cube__number_of<cube__plain<A>>();
#define CUBE__BUILT_IN(Type) (cube__built_in<__typeof__(Type)>)

/* The members of a family are overloads, told apart by an empty first argument. They are
 * templates only so that the compiler passes over those that a file does not use. */
template <int number> struct cube__tag;
#define CUBE__DEFINE_TAG(name, tag, number, c) \
    template <> struct cube__tag<number> { typedef cube_##name type; };
CUBE__ALL_TYPES(CUBE__DEFINE_TAG, ~)

#define CUBE__DEFINE(Result, family, name, ...) \
    CUBE__SECOND(CUBE__HEAD_FOR_##name, CUBE__HEAD_FOR_ONE) \
    (name) CUBE__INLINE Result family( \
        cube__tag<CUBE__THIRD(CUBE__HEAD_FOR_##name, ~, cube__built_in<cube_##name>)>, \
        __VA_ARGS__)
#define CUBE__HEAD_FOR_ONE(name) template <int = 0>

/* Members that differ only in their type are one template, which is much quicker to compile. Its
 * names are _any and _integer, so that cube_##name is the type that the tag stands for. */
#define CUBE__FOR_TYPES(definer, ...) definer(_any)
#define CUBE__FOR_INTEGER_TYPES(definer) definer(_integer)
#define CUBE__HEAD_FOR__any ~, CUBE__HEAD_FOR_ALL, cube__tagged
#define CUBE__HEAD_FOR__integer ~, CUBE__HEAD_FOR_INTEGERS, cube__tagged
#define CUBE__HEAD_FOR_ALL(name) template <int cube__tagged>
#define CUBE__HEAD_FOR_INTEGERS(name) \
    template <int cube__tagged, \
              std::enable_if_t<CUBE__IN_SET(cube__tagged, CUBE__INTEGER_SET), int> = 0>
template <int number> using cube__type_tagged = typename cube__tag<number>::type;
#define cube__any cube__type_tagged<cube__tagged>
#define cube__integer cube__any

#define CUBE__CALL(group, family, Type, ...) \
    family(cube__tag<(CUBE__IN_GROUP(Type, group) ? CUBE__BUILT_IN(Type) : (int)CUBE_U64)>{}, \
           __VA_ARGS__)
#define CUBE__CALL_FOR(family, name, ...) \
    family(cube__tag<cube__built_in<cube_##name>>{}, __VA_ARGS__)
#define CUBE__CALL_REAL(family, Type, ...) \
    family(cube__tag<(CUBE__SAME(__typeof__(Type), double) ? CUBE_F64 : CUBE_F32)>{}, __VA_ARGS__)

template <class A>
using cube__compute =
    cube__pick<cube__built_in<A> != 0 && std::is_class<A>::value, float, cube__plain<A>>;
#define CUBE__COMPUTE(Type) __typeof__(cube__compute<__typeof__(Type)>)

#define CUBE__BITS(bytes) __typeof__(cube__unsigned<(bytes)>)

template <class A>
using cube__steady = cube__pick<CUBE__SAME(A, bool) || CUBE__SAME(A, char), int, cube__plain<A>>;
#define CUBE__STEADY(Type) __typeof__(cube__steady<__typeof__(Type)>)

template <class A> CUBE__INLINE constexpr auto cube__promoted(A value) {
    if constexpr (std::is_enum<A>::value)
        return +value;
    else
        return value;
}
#define CUBE__OPERAND(...) cube__promoted(__VA_ARGS__)

template <class Integer, class A> CUBE__ANYWHERE constexpr bool cube__holds_value(A value) {
    if constexpr (std::is_integral<Integer>::value &&
                  CUBE__IN_SET(cube__built_in<A>, CUBE__INTEGER_SET))
        return (A)(Integer)value == value && ((Integer)value > 0) == (value > 0);
    else
        return false;
}
/* A const variable with a constant value is a constant here, though __builtin_constant_p says so
 * only inside an expression. */
#define CUBE__REQUIRE_FIT(sure, Integer, bound, rule, message) \
    CUBE__REQUIRE((sure) || (__builtin_constant_p(cube__holds_value<Integer>(bound)) \
                                 ? cube__holds_value<Integer>(bound) \
                                 : false), \
                  message)
#define CUBE__IF_CONSTANT(bound, x) (__builtin_constant_p(bound + 0) ? bound : 0)

/* The ?: of a choice takes the last arm's type, to which only an arm of that type converts. */
template <class A> struct cube__last_arm { A value; };
template <class A> struct cube__earlier_arm {
    A value;
    template <class B> CUBE__MEMBER operator cube__last_arm<B>() const {
        CUBE__REQUIRE_ARM(CUBE__SAME(A, B));
        return {*(const B *)&value};
    }
};
template <template <class> class Arm, class A> CUBE__INLINE auto cube__as_arm(A value) {
    return Arm<cube__steady<A>>{value};
}
template <class A> CUBE__INLINE A cube__outcome(cube__last_arm<A> arm) {
    return arm.value;
}
#define CUBE__CHOICE(last, ...) \
    cube__outcome(CUBE__EACH(CUBE__TAKE_ARM, ~, __VA_ARGS__) cube__as_arm<cube__last_arm>(last))
#define CUBE__TAKE_ARM(c, index, arm) \
    CUBE__FIRST arm ? cube__as_arm<cube__earlier_arm>(CUBE__SECOND arm):

#define CUBE__VECTOR(Lane, n) __typeof__(cube__vector<cube__plain<Lane>, (n)>)
template <class A> constexpr bool cube__is_vector = false;
template <class Lane, int n> constexpr bool cube__is_vector<cube__vector<Lane, n>> = true;
#define CUBE__IS_VECTOR(Type) (cube__is_vector<cube__plain<__typeof__(Type)>>)

template <class A> CUBE__INLINE auto &cube__lane(A &value, int lane) {
    if constexpr (cube__is_vector<cube__plain<A>>)
        return value[lane];
    else
        return (void)lane, value;
}
#define CUBE__LANE(x, i) cube__lane(x, i)

template <class A, class B> CUBE__ANYWHERE auto cube__common(A a, B b) {
    if constexpr (cube__is_vector<A> || std::is_same<A, B>::value)
        return a;
    else if constexpr (cube__is_vector<B>)
        return b;
    else
        return a + b;
}
#define CUBE__COMMON(a, b) CUBE__TYPE(cube__common(a, b))

#endif
