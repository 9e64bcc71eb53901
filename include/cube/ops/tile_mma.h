/* Matrix products of tiles: on tensor cores where the GPU has them, and in SIMD on the CPU. */
#ifndef CUBE_OPS_TILE_MMA_H
#define CUBE_OPS_TILE_MMA_H

#include "../detail/tile/matmul.h"
#include "tile.h"

/* A cube_tile of two axes that lies in the registers as products need it. */
#define cube_tile_accumulator(Type, name, rows, columns) \
    CUBE__REQUIRE(CUBE__KERNEL_FLAGS &CUBE__TILED, \
                  "cube_tile_accumulator is for the body of a cube_tile_kernel; a helper uses " \
                  "cube_tile_accumulator_type"); \
    CUBE__DECLARE_ACCUMULATOR(CUBE__UNUSED, Type, CUBE__KERNEL_UNITS, rows, columns) \
    name = CUBE__ZEROS

/* Its cube_tile_type. */
#define cube_tile_accumulator_type(name, Type, units, rows, columns) \
    CUBE__DECLARE_ACCUMULATOR(typedef, Type, units, rows, columns) name

/* sums[m][n] += a[m][k] x b[k][n]. a and b are declared with one type, and their elements are
 * rounded to it. `sums` is of i32 for i8, of f64 for f64, and of f32 for the other floats. */
#define cube_tile_mma(sums, a, b) CUBE__MULTIPLY_TILES(sums, a, b, false)

/* The same, with a and b as cube_tile_load would give them with a padding of 0, and k running up to
 * `depth`, which need not be a constant. Loads overlap with the arithmetic. */
#define cube_tile_mma_load(sums, a, a_at, b, b_at, depth) \
    CUBE__MULTIPLY_VIEWS(sums, a, a_at, b, b_at, depth, false)

/* For f32 operands, which these round to 10 bits of mantissa, as tensor cores need. */
#define cube_tile_mma_tf32(sums, a, b) CUBE__MULTIPLY_TILES(sums, a, b, true)
#define cube_tile_mma_load_tf32(sums, a, a_at, b, b_at, depth) \
    CUBE__MULTIPLY_VIEWS(sums, a, a_at, b, b_at, depth, true)

#endif
