/* How two values combine, for min and max, reductions, scans and atomics on every backend. */
#ifndef CUBE_DETAIL_NUMBER_COMBINE_H
#define CUBE_DETAIL_NUMBER_COMBINE_H

#include "../abi/abi.h"
#include "convert.h"

/* Integers wrap. */
#define CUBE__DEFINE_INTEGER_COMBINE(name) \
    CUBE__DEFINE(cube_##name, cube__combine, name, int operation, cube_##name a, cube_##name b) { \
        switch (operation) { \
        case CUBE__ADD: \
            return (cube_##name)((uint64_t)a + (uint64_t)b); \
        case CUBE__SUBTRACT: \
            return (cube_##name)((uint64_t)a - (uint64_t)b); \
        case CUBE__MULTIPLY: \
            return (cube_##name)((uint64_t)a * (uint64_t)b); \
        case CUBE__MIN: \
            return b < a ? b : a; \
        case CUBE__MAX: \
            return b > a ? b : a; \
        case CUBE__AND: \
            return (cube_##name)(a & b); \
        case CUBE__OR: \
            return (cube_##name)(a | b); \
        case CUBE__XOR: \
            return (cube_##name)(a ^ b); \
        default: \
            return b; \
        } \
    } \
    CUBE__DEFINE(cube_##name, cube__identity, name, int operation) { \
        switch (operation) { \
        case CUBE__MULTIPLY: \
            return 1; \
        case CUBE__MIN: \
            return CUBE__HIGHEST(cube_##name); \
        case CUBE__MAX: \
            return CUBE__LOWEST(cube_##name); \
        case CUBE__AND: \
            return (cube_##name)UINT64_MAX; \
        default: \
            return 0; \
        } \
    }
CUBE__FOR_INTEGER_TYPES(CUBE__DEFINE_INTEGER_COMBINE)

#define cube__extreme_f64 cube__portable_extreme_f64

#define CUBE__DEFINE_REAL_COMBINE(name, tag, number, c) \
    CUBE__DEFINE(cube_##name, cube__combine, name, int operation, cube_##name a, cube_##name b) { \
        switch (operation) { \
        case CUBE__ADD: \
            return a + b; \
        case CUBE__SUBTRACT: \
            return a - b; \
        case CUBE__MULTIPLY: \
            return a * b; \
        case CUBE__MIN: \
            return cube__extreme_##name(false, a, b); \
        case CUBE__MAX: \
            return cube__extreme_##name(true, a, b); \
        default: \
            return b; \
        } \
    } \
    CUBE__DEFINE(cube_##name, cube__identity, name, int operation) { \
        switch (operation) { \
        case CUBE__MULTIPLY: \
            return 1; \
        case CUBE__MIN: \
            return cube__bits_##name(CUBE__##tag##_INFINITY); \
        case CUBE__MAX: \
            return cube__bits_##name(CUBE__##tag##_INFINITY | CUBE__##tag##_SIGN); \
        default: \
            return 0; \
        } \
    }
CUBE__REALS(CUBE__DEFINE_REAL_COMBINE, ~)

#define CUBE__COMBINE(Type, operation, a, b) \
    CUBE__CALL(CUBE__ARITHMETIC, cube__combine, Type, operation, a, b)
#define CUBE__IDENTITY(Type, operation) \
    CUBE__CALL(CUBE__ARITHMETIC, cube__identity, Type, operation)

/* Any element as the low bytes of a word, and back. All supported targets are little-endian. */
#define CUBE__DEFINE_WORD(name) \
    CUBE__DEFINE(uint64_t, cube__to_word, name, cube_##name value) { \
        CUBE__BITS(sizeof value) bits; \
        CUBE__COPY(&bits, &value, sizeof bits); \
        return bits; \
    } \
    CUBE__DEFINE(cube_##name, cube__from_word, name, uint64_t word) { \
        cube_##name value; \
        const CUBE__BITS(sizeof value) bits = (CUBE__BITS(sizeof value))word; \
        CUBE__COPY(&value, &bits, sizeof value); \
        return value; \
    }
CUBE__FOR_TYPES(CUBE__DEFINE_WORD, CUBE__ALL_NAMES)

#define CUBE__TO_WORD(Type, value) CUBE__CALL(CUBE__ALL_TYPES, cube__to_word, Type, value)
#define CUBE__FROM_WORD(Type, word) CUBE__CALL(CUBE__ALL_TYPES, cube__from_word, Type, word)

#endif
