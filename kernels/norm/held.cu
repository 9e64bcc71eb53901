/* The norms of mixed dtypes on a GPU, where a cube holds one row of whole vectors. The views are
 * those of tiles.cu. Between the matmuls of a decoding step, even its code comes from memory, so it
 * is short. */
#include "mixed.h"
#include "norm.h"

#define CUBE_TYPES f16, bf16
#define CUBE_CONFIGS AFTER_FIRST(~HOLDING_UNITS(AS_CONFIG))
#define CUBE_CONFIG_NAMES UNITS
#include CUBE_GENERIC_BEGIN

#define LOAD_HELD(name, ...) \
    (IS_WIDE(name) ? cube_load_vec(wide_##name, __VA_ARGS__, HELD_COLUMNS) \
                   : cube_load_vec(name, __VA_ARGS__, HELD_COLUMNS))

cube_kernel(cube_library_norm_held, MIXED_OUT(out, 4), MIXED_IN(x, 4), cube_out(f32, mean, 4),
            cube_out(f32, rstd, 4), MIXED_IN(weight, 1), MIXED_IN(bias, 1), cube_scalar(u32, kind),
            cube_scalar(f32, eps), cube_units(cube_const(UNITS)), cube_dependent,
            cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    const usize z = CUBE_POS_Z, y = CUBE_POS_Y, row = CUBE_POS_X;
    const u32 columns = (u32)(cube_extent(x, 3) + cube_extent(wide_x, 3));
    const bool is_inside = UNIT_POS * HELD_COLUMNS < columns;
    const u32 at = is_inside ? (u32)UNIT_POS * HELD_COLUMNS : 0;
    cube_wait_for_earlier();
    cube_let_next_start();

    cube_vec(f32, HELD_COLUMNS) values = LOAD_HELD(x, z, y, row, at);
    cube_let(weights,
             IS_GIVEN(weight) ? LOAD_HELD(weight, at) : cube_vec_splat(f32, HELD_COLUMNS, 1));

    /* The second round takes off what the first mean's rounding has left. */
    f32 centre = 0;
    cube_unroll_by(1)
    for (u32 round = 0; round < 2 && kind == LAYER_NORM; round++) {
        const f32 rest = exact_mean(cube_block_sum(is_inside ? cube_vec_sum(values) : 0),
                                    (f32)columns, 1 / (f32)columns);
        values -= rest;
        centre += rest;
    }
    const f32 squares = cube_block_sum(is_inside ? cube_vec_dot(values, values) : 0);
    const f32 scale = cube_rsqrt(squares / (f32)columns + eps);
    values = values * scale * weights;
    if (IS_GIVEN(bias))
        values += LOAD_HELD(bias, at);
    if (is_inside && IS_WIDE(out))
        cube_store_vec(wide_out, z, y, row, at, values);
    else if (is_inside)
        cube_store_vec(out, z, y, row, at, values);
    if (UNIT_POS == 0 && cube_extent(mean, 3))
        cube_store(mean, z, y, row, 0, centre);
    if (UNIT_POS == 0 && cube_extent(rstd, 3))
        cube_store(rstd, z, y, row, 0, scale);
}

#include CUBE_GENERIC_END
