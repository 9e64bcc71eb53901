/* Kernels that are also written in AVX2's intrinsics, and a cube-wide sum. */
#include "operations.h"

/* y = x * z, where x is widened. */
#define WIDENING(name, From, lanes) \
    cube_kernel(name, cube_out(f32, y), cube_in(From, x), cube_in(f32, z), cube_units(64)) { \
        const usize first = ABSOLUTE_POS % ROWS * COLUMNS; \
        for (usize at = first; at < first + COLUMNS; at += lanes) \
            cube_store_vec(y, at, \
                           cube_vec_cast(f32, cube_load_vec(x, at, lanes)) * \
                               cube_load_vec(z, at, lanes)); \
    }
WIDENING(from_i8, i8, 8)
WIDENING(from_i8_wide, i8, 16)
WIDENING(from_bf16, bf16, 8)
WIDENING(from_f16, f16, 8)

cube_kernel(roots, cube_out(f32, y), cube_in(f32, x), cube_in(f32, z), cube_units(256)) {
    if (ABSOLUTE_POS < cube_len(y))
        cube_store(y, ABSOLUTE_POS,
                   cube_sqrt(cube_load(x, ABSOLUTE_POS)) * cube_load(z, ABSOLUTE_POS));
}

/* Each row of blocks times the first row of z.  */
#define BLOCK_PRODUCT(name, lanes) \
    cube_kernel(name, cube_out(f32, y), cube_in(q8_block, x), cube_in(f32, z), cube_units(64)) { \
        cube_vec(f32, lanes) sums = cube_vec_splat(f32, lanes, 0); \
        for (usize i = 0; i < COLUMNS / 32; i++) { \
            const usize block = ABSOLUTE_POS % ROWS * (COLUMNS / 32) + i; \
            cube_vec(f32, lanes) terms = cube_vec_splat(f32, lanes, 0); \
            cube_unroll \
            for (u32 at = 0; at < 32; at += lanes) \
                terms += cube_vec_cast(f32, cube_load_field_vec(x, block, values[at], lanes)) * \
                         cube_load_vec(z, 32 * i + at, lanes); \
            sums += terms * cube_load_field(x, block, scale); \
        } \
        cube_store(y, ABSOLUTE_POS % ROWS, cube_vec_sum(sums)); \
    }
BLOCK_PRODUCT(fields, 8)
BLOCK_PRODUCT(fields_wide, 16)

cube_kernel(sum_in_cube, cube_out(f32, y), cube_in(f32, x), cube_units(256)) {
    cube_store(y, ABSOLUTE_POS, cube_block_sum(cube_load(x, ABSOLUTE_POS)));
}
