/* Matrix products of tiles: on tensor cores where the GPU has them, and in SIMD on the CPU. */
#ifndef CUBE_OPS_TILE_MMA_H
#define CUBE_OPS_TILE_MMA_H

#include "../detail/tile/matmul.h"
#include "tile.h"

/* A cube_tile of two axes, or three for a batch, that lies in the registers as products need it. */
#define cube_tile_accumulator(Type, name, ...) \
    CUBE__REQUIRE(CUBE__KERNEL_FLAGS &CUBE__TILED, \
                  "cube_tile_accumulator is for the body of a cube_tile_kernel; a helper uses " \
                  "cube_tile_accumulator_type"); \
    CUBE__ACCUMULATOR_TYPE(cube__Sums_##name, Type, CUBE__KERNEL_UNITS, __VA_ARGS__); \
    CUBE__UNUSED cube__Sums_##name CUBE__START_ACCUMULATOR(name)

/* Its cube_tile_type. */
#define cube_tile_accumulator_type(name, Type, units, ...) \
    CUBE__ACCUMULATOR_TYPE(name, Type, units, __VA_ARGS__)

/* These declare zeros in the shape of a tile, but with one column or one row. For an accumulator,
 * the units that hold a row or a column all hold its element, so that they need not share it. */
#define cube_tile_per_row(Type, name, tile) \
    CUBE__DECLARE_BESIDE(CUBE__DECLARE_PER_ROW, Type, name, tile)
#define cube_tile_per_column(Type, name, tile) \
    CUBE__DECLARE_BESIDE(CUBE__DECLARE_PER_COLUMN, Type, name, tile)

/* sums[m][n] += a[m][k] x b[k][n], for each layer of a batch. a and b are declared with one type,
 * or as i8 and u8, and their elements are rounded to it; an accumulator takes the other's type.
 * `sums` is of i32 for bytes, of f64 for f64, and of f32 for the other floats. */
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
