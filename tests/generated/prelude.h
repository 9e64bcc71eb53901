/* What generated kernels are written with, besides cube's operations. */
#ifndef CUBE_TESTS_GENERATED_PRELUDE_H
#define CUBE_TESTS_GENERATED_PRELUDE_H

#include <cube/cube.h>

#include "sizes.h"

/* A generated file defines these for the driver. */
CUBE__BEGIN_C
extern const uint64_t generated_seed;
const cube_kernel *generated_kernel(int index, cube_xyz *units);
CUBE__END_C

#define FLAT_INPUT(Type) cube_in(Type, x_##Type),
#define MATRIX_INPUT(Type) cube_in(Type, x_##Type, 2),
#define FLAT_PARAMETERS EACH_INPUT(FLAT_INPUT) cube_out(u64, out, 3)
#define MATRIX_PARAMETERS EACH_INPUT(MATRIX_INPUT) cube_out(u64, out, 3)

/* Targets may differ in the bits of a NaN, and in whether they fuse a product with a sum. Neither
 * shows in a value that has passed through these. */
#define SETTLED(...) \
    __extension__({ \
        cube_let(unsettled, __VA_ARGS__); \
        cube_is_nan(unsettled) ? NAN : unsettled; \
    })
#define SETTLED_LANES(...) \
    __extension__({ \
        cube_let(unsettled, __VA_ARGS__); \
        cube_vec_select(unsettled == unsettled, unsettled, NAN); \
    })

#define BITS_OF(Type, value) \
    (cube_is_float(Type) ? cube_bitcast(u64, SETTLED((f64)(value))) : (u64)(value))

/* These check that value number `n` has the type that the manual gives it, and write it out. */
#define KEEP_LANE(Type, n, lane, value) \
    cube_static_assert(cube_dtype_of(__typeof__(value)) == cube_dtype_of(Type)); \
    cube_store(out, n % VALUES, ABSOLUTE_POS, lane, BITS_OF(Type, value))
#define KEEP(Type, n) KEEP_LANE(Type, n, 0, v##n)
#define KEEP_LANES(Type, n) \
    for (int lane = 0; lane < cube_vec_len(v##n); lane++) { \
        cube_let(kept, v##n[lane]); \
        KEEP_LANE(Type, n, lane, kept); \
    }
#define KEEP_TILE(Type, n, rows, columns) \
    cube_tile(u64, bits##n, rows, columns); \
    cube_tile_zip(bits##n, old, v##n, kept, BITS_OF(Type, kept)); \
    cube_tile_store(out, bits##n, cube_at(n % VALUES, CUBE_POS * rows, 0))

#endif
