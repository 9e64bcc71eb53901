/* Conversions. They work in kernels and in host code. */
#ifndef CUBE_OPS_CAST_H
#define CUBE_OPS_CAST_H

#include "../detail/number/lanewise.h"

/* The value as a Type, the same on every backend. A float to an integer truncates and saturates,
 * and NaN gives 0. An integer to an integer wraps. To a float is nearest even, and fp8 saturates.
 */
#define cube_cast(Type, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__source = (__VA_ARGS__); \
        CUBE__REQUIRE(CUBE__CONVERTS(Type, cube__source), \
                      "cube_cast converts numbers; use cube_vec_cast for a vector, and " \
                      "cube_bitcast for a struct"); \
        CUBE__TYPE(CUBE__SOME(Type)) cube__cast = CUBE__CONVERT(Type, cube__source); \
        cube__cast; \
    }))

/* The same bytes as a Type. */
#define cube_bitcast(Type, ...) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__source = (__VA_ARGS__); \
        CUBE__TYPE(CUBE__SOME(Type)) cube__cast; \
        CUBE__REQUIRE(sizeof cube__cast == sizeof cube__source, \
                      "cube_bitcast needs types of the same size"); \
        if (sizeof cube__cast != 32 || \
            !cube__copy_run(&cube__cast, &cube__source, sizeof cube__cast)) \
            CUBE__COPY(&cube__cast, &cube__source, sizeof cube__cast); \
        cube__cast; \
    }))

#endif
