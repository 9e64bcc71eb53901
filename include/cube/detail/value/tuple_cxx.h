/* Tuples for nvcc: see tuple.h. A tuple has one base class for each element. */
#ifndef CUBE_DETAIL_VALUE_TUPLE_CXX_H
#define CUBE_DETAIL_VALUE_TUPLE_CXX_H

#include <utility>

struct cube__nothing {};
struct cube__any_tuple {};

template <size_t index, class Element> struct cube__slot_of {
    alignas(16) alignas(Element) Element value;
};

template <class Indices, class... Elements> struct cube__slots;
template <size_t... indices, class... Elements>
struct cube__slots<std::index_sequence<indices...>, Elements...>
    : cube__slot_of<indices, Elements>... {};

struct cube__traits_of_value {
    uint64_t leaves, kinds, tokens, shape, flaws;
};

template <class A, class = void> constexpr bool cube__is_tuple = false;
template <class A> constexpr bool cube__is_tuple<A, decltype(void(A::cube__traits_in))> = true;
#define CUBE__IS_TUPLE(x) (cube__is_tuple<cube__plain<__typeof__(x)>>)

template <class A> constexpr cube__traits_of_value cube__describe() {
    if constexpr (cube__is_tuple<A>)
        return A::cube__traits_in;
    else
        return {1, CUBE__BUILT_IN(A), 1, CUBE__LEAF_TOKEN, (uint64_t)CUBE__FLAWS_OF_LEAF(A)};
}

template <class... Elements> constexpr cube__traits_of_value cube__describe_all() {
    const cube__traits_of_value parts[] = {cube__describe<Elements>()...,
                                           {0, 0, 1, CUBE__CLOSE_TOKEN, 0}};
    cube__traits_of_value all = {0, 0, 1, CUBE__OPEN_TOKEN, 0};
    for (const cube__traits_of_value &part : parts)
        all = {all.leaves + part.leaves, CUBE__SHIFT_UP(all.kinds, 4, part.leaves) + part.kinds,
               all.tokens + part.tokens, CUBE__SHIFT_UP(all.shape, 2, part.tokens) + part.shape,
               all.flaws | part.flaws};
    return all;
}

/* Device code may read a constant variable only if it is a scalar. */
template <class A> struct cube__about {
    static constexpr uint64_t leaves = cube__describe<A>().leaves;
    static constexpr uint64_t kinds = cube__describe<A>().kinds;
    static constexpr uint64_t tokens = cube__describe<A>().tokens;
    static constexpr uint64_t shape = cube__describe<A>().shape;
    static constexpr uint64_t flaws = cube__describe<A>().flaws;
};
#define CUBE__TRAIT(x, name) (cube__about<cube__plain<__typeof__(x)>>::name)

template <class... Elements>
struct cube_tuple : cube__slots<std::index_sequence_for<Elements...>, Elements...> {
    CUBE__CARRY(cube__tuple_length, sizeof...(Elements));
    static constexpr cube__traits_of_value cube__traits_in = cube__describe_all<Elements...>();
    typedef std::index_sequence_for<Elements...> cube__indices;
};

template <class... Elements>
CUBE__INLINE cube_tuple<Elements...> cube__tuple_of(Elements... values) {
    return {{{values}...}};
}
#define CUBE__TUPLE_OF(...) cube__tuple_of(__VA_ARGS__)
#define CUBE__NO_TUPLE cube__tuple_of()

/* A named type is one of its own, as it is in C. */
#define CUBE__TUPLE_TYPE(name, ...) \
    CUBE__REQUIRE_ROOM(CUBE__COUNT(__VA_ARGS__)); \
    CUBE__EACH(CUBE__NAME_ELEMENT, CUBE__CAT(cube__element_of_, name), __VA_ARGS__) \
    typedef cube__named_tuple<struct CUBE__CAT(cube__name_of_, name) __VA_OPT__(, ) \
                                  CUBE__NAMES(CUBE__CAT(cube__element_of_, name), __VA_ARGS__)> \
        name
/* nvcc hangs on a __typeof__ among these template arguments. */
#define CUBE__NAME_ELEMENT(prefix, index, Type) typedef __typeof__(Type) CUBE__CAT(prefix, index);
template <class Name, class... Elements> struct cube__named_tuple : cube_tuple<Elements...> {};

/* Deduction finds the one base class that has this index. */
template <size_t index, class Element>
CUBE__INLINE Element &cube__slot_in(const cube__slot_of<index, Element> &slot) {
    return const_cast<Element &>(slot.value);
}

template <int index, class Tuple> CUBE__INLINE auto cube__element_at(const Tuple &tuple) {
    if constexpr ((size_t)index < Tuple::cube__indices::size())
        return cube__slot_in<index>(tuple);
    else
        return (void)tuple, cube__nothing{};
}
#define CUBE__AT(t, k) cube__element_at<(k)>(t)

template <int index, class Tuple, class A> CUBE__INLINE void cube__set_at(Tuple &tuple, A value) {
    if constexpr ((size_t)index < Tuple::cube__indices::size())
        cube__slot_in<index>(tuple) = value;
    else
        (void)tuple, (void)value;
}
#define CUBE__SET_AT(t, k, value) cube__set_at<k>(t, value)

template <class A, class B, size_t... in_a, size_t... in_b>
CUBE__INLINE auto cube__join(CUBE__UNUSED const A &a, CUBE__UNUSED const B &b,
                             std::index_sequence<in_a...>, std::index_sequence<in_b...>) {
    return cube__tuple_of(cube__slot_in<in_a>(a)..., cube__slot_in<in_b>(b)...);
}
#define CUBE__INDICES_OF(tuple) cube__plain<decltype(tuple)>::cube__indices()
#define CUBE__JOIN(a, b) cube__join(a, b, CUBE__INDICES_OF(a), CUBE__INDICES_OF(b))

/* const, or assigning to an element that is a struct would compile and do nothing. */
template <class A> CUBE__INLINE const A tuples_are_immutable(A value) {
    return value;
}
#define CUBE__READ_ONLY(...) tuples_are_immutable(__VA_ARGS__)

#define CUBE__REFUSE_OPERATOR(c, index, sign) \
    template <class... Elements, class B> \
    CUBE__INLINE bool operator sign(const cube_tuple<Elements...> &, const B &) { \
        CUBE__REQUIRE(sizeof(B) == 0, \
                      "operators are not supported for tuples; see cube_eq and cube_concat"); \
        return false; \
    }
// clang-format off
CUBE__EACH(CUBE__REFUSE_OPERATOR, ~, ==, !=, <, <=, >, >=, +)
// clang-format on

#define CUBE__AS_READ_ONLY(x) x

template <bool known, class A>
CUBE__ANYWHERE constexpr int cube__index_or_zero(CUBE__UNUSED A index) {
    if constexpr (known)
        return index > 99 ? 99 : (int64_t)index < -99 ? -99 : (int)index;
    else
        return 0;
}
#define CUBE__IS_INTEGER_CONSTANT(bound, x) \
    (cube_is_integer(bound) && \
     __builtin_constant_p(cube__index_or_zero<cube_is_integer(bound)>(bound)))
#define CUBE__INDEX_OR_ZERO(known, bound, x) (known ? cube__index_or_zero<known>(bound) : 0)
#define CUBE__DECLARE_CONSTANT(name, value) CUBE__UNUSED constexpr int name = value

template <class Function, class Tuple, size_t... indices>
CUBE__INLINE auto cube__apply(Function function, CUBE__UNUSED const Tuple &tuple,
                              std::index_sequence<indices...>) {
    return function(cube__slot_in<indices>(tuple)...);
}
template <class Function, class Tuple>
CUBE__INLINE auto cube__apply(Function function, Tuple tuple) {
    return cube__apply(function, tuple, typename Tuple::cube__indices());
}
#define CUBE__APPLY(function, tuple) \
    cube__apply( \
        [&](auto... cube__each) \
            __attribute__((always_inline)) { return function(cube__each...); }, \
        tuple)

template <int index = 0, class A, class B>
CUBE__INLINE bool cube__same_value(CUBE__UNUSED const A &a, CUBE__UNUSED const B &b) {
    if constexpr (cube__about<A>::shape != cube__about<B>::shape ||
                  cube__about<A>::tokens != cube__about<B>::tokens || cube__about<A>::flaws ||
                  cube__about<B>::flaws)
        return false;
    else if constexpr (!cube__is_tuple<A>)
        return cube__same_number(CUBE__AS_NUMBER(CUBE__BUILT_IN(A), a),
                                 CUBE__AS_NUMBER(CUBE__BUILT_IN(B), b));
    else if constexpr (index == A::cube__indices::size())
        return true;
    else
        return cube__same_value(CUBE__AT(a, index), CUBE__AT(b, index)) &&
               cube__same_value<index + 1>(a, b);
}
#define CUBE__SAME_VALUE(a, b) cube__same_value(a, b)

#endif
