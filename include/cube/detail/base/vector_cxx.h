/* Vectors for nvcc, which rejects the compiler's own in device code. Operators act as in C. */
#ifndef CUBE_DETAIL_BASE_VECTOR_CXX_H
#define CUBE_DETAIL_BASE_VECTOR_CXX_H

#include <type_traits>

template <size_t bytes>
using cube__unsigned = std::conditional_t<
    bytes == 1, uint8_t,
    std::conditional_t<bytes == 2, uint16_t, std::conditional_t<bytes == 4, uint32_t, uint64_t>>>;

template <class Lane, int n> struct alignas(CUBE__VECTOR_ALIGNMENT(sizeof(Lane) * n)) cube__vector {
    /* A comparison gives -1 or 0 in each lane. */
    typedef cube__vector<std::make_signed_t<cube__unsigned<sizeof(Lane)>>, n> mask;

    CUBE__LANE_STORAGE(Lane, n);

    CUBE__MEMBER Lane &operator[](size_t i) {
        return ((Lane *)&lanes)[i];
    }
    CUBE__MEMBER const Lane &operator[](size_t i) const {
        return ((const Lane *)&lanes)[i];
    }
};

#define CUBE__VECTOR_TEMPLATE template <class Lane, int n> CUBE__INLINE
#define CUBE__VECTOR_TYPE cube__vector<Lane, n>

CUBE__LATE_ERROR(cube_scalar_may_not_fit_in_the_lanes_of_the_vector,
                 "this scalar may not fit in the vector's lanes; cast one of them");

/* As C does, integer lanes refuse a scalar that they might change. A shift takes any integer. */
template <class Lane, bool shifts, class Scalar> CUBE__INLINE Lane cube__as_lane(Scalar value) {
    if constexpr (std::is_integral<Lane>::value) {
        CUBE__REQUIRE(!std::is_floating_point<Scalar>::value,
                      "integer lanes take an integer scalar; use cube_vec_cast");
        if constexpr (CUBE__FOLDS && !shifts && sizeof(Scalar) > sizeof(Lane)) {
            const int64_t wide = (int64_t)value;
            if (wide != (std::make_signed_t<Lane>)wide && wide != (std::make_unsigned_t<Lane>)wide)
                cube_scalar_may_not_fit_in_the_lanes_of_the_vector();
        }
    }
    return (Lane)value;
}
#define CUBE__WITH_SCALAR \
    template <class Lane, int n, class Scalar, \
              class = std::enable_if_t<!std::is_class<Scalar>::value>> \
    CUBE__INLINE
#define CUBE__IS_SHIFT(op) (#op[0] == #op[1] && #op[0] != '=')

/* Vector with vector, vector with scalar, and scalar with vector. `sign` is - for a comparison. */
#define CUBE__VECTOR_BINARY(Result, sign, op) \
    CUBE__VECTOR_TEMPLATE Result operator op(CUBE__VECTOR_TYPE a, CUBE__VECTOR_TYPE b) { \
        Result result; \
        CUBE__EVERY_LANE(result, a.lanes op b.lanes, sign(a[i] op b[i])); \
        return result; \
    } \
    CUBE__WITH_SCALAR Result operator op(CUBE__VECTOR_TYPE a, Scalar given) { \
        const Lane b = cube__as_lane<Lane, CUBE__IS_SHIFT(op)>(given); \
        Result result; \
        CUBE__EVERY_LANE(result, a.lanes op b, sign(a[i] op b)); \
        return result; \
    } \
    CUBE__WITH_SCALAR Result operator op(Scalar given, CUBE__VECTOR_TYPE b) { \
        const Lane a = cube__as_lane<Lane, false>(given); \
        Result result; \
        CUBE__EVERY_LANE(result, a op b.lanes, sign(a op b[i])); \
        return result; \
    }

#define CUBE__VECTOR_ARITHMETIC(c, index, op) \
    CUBE__VECTOR_BINARY(CUBE__VECTOR_TYPE, +, op) \
    template <class Lane, int n, class B> \
    CUBE__INLINE CUBE__VECTOR_TYPE &operator op##=(CUBE__VECTOR_TYPE &a, B b) { \
        return a = a op b; \
    }
#define CUBE__VECTOR_COMPARISON(c, index, op) \
    CUBE__VECTOR_BINARY(typename CUBE__VECTOR_TYPE::mask, -, op)
#define CUBE__VECTOR_UNARY(c, index, op) \
    CUBE__VECTOR_TEMPLATE CUBE__VECTOR_TYPE operator op(CUBE__VECTOR_TYPE a) { \
        CUBE__VECTOR_TYPE result; \
        CUBE__EVERY_LANE(result, op a.lanes, op a[i]); \
        return result; \
    }

// clang-format off
CUBE__EACH(CUBE__VECTOR_ARITHMETIC, ~, +, -, *, /, %, &, |, ^, <<, >>)
CUBE__EACH(CUBE__VECTOR_COMPARISON, ~, ==, !=, <, <=, >, >=)
CUBE__EACH(CUBE__VECTOR_UNARY, ~, +, -, ~)
// clang-format on

#endif
