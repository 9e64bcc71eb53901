/* Vectors for nvcc, which rejects the compiler's own in device code. Operators act as in C. */
#ifndef CUBE_DETAIL_BASE_VECTOR_CXX_H
#define CUBE_DETAIL_BASE_VECTOR_CXX_H

#include <type_traits>

template <size_t bytes>
using cube__unsigned = std::conditional_t<
    bytes == 1, uint8_t,
    std::conditional_t<bytes == 2, uint16_t, std::conditional_t<bytes == 4, uint32_t, uint64_t>>>;

template <class Lane, int n> struct alignas(CUBE__VECTOR_ALIGNMENT(sizeof(Lane) * n)) cube__vector {
    typedef Lane scalar;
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

/* Vector with vector, vector with scalar, and scalar with vector. `sign` is - for a comparison. */
#define CUBE__VECTOR_BINARY(Result, sign, op) \
    CUBE__VECTOR_TEMPLATE Result operator op(CUBE__VECTOR_TYPE a, CUBE__VECTOR_TYPE b) { \
        Result result; \
        CUBE__EVERY_LANE(result, a.lanes op b.lanes, sign(a[i] op b[i])); \
        return result; \
    } \
    CUBE__VECTOR_TEMPLATE Result operator op(CUBE__VECTOR_TYPE a, \
                                             typename CUBE__VECTOR_TYPE::scalar b) { \
        Result result; \
        CUBE__EVERY_LANE(result, a.lanes op b, sign(a[i] op b)); \
        return result; \
    } \
    CUBE__VECTOR_TEMPLATE Result operator op(typename CUBE__VECTOR_TYPE::scalar a, \
                                             CUBE__VECTOR_TYPE b) { \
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
