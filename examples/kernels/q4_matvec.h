/* The formats of q4_matvec.cu, the rounding of x, and the launch of both. */
#ifndef Q4_MATVEC_H
#define Q4_MATVEC_H

#include <cube/cube.h>

/* 32 weights, each (nibble - 8) * scale, in 18 bytes. Byte j holds weight j in its low half and
 * weight j + 16 in its high half. */
typedef struct q4_block {
    f16 scale;
    u8 bytes[16];
} q4_block;

#define CUBE_STRUCTS q4_block
cube_declare_views();

/* A unit takes Q4_ROWS rows past each piece of x. */
enum { Q4_WEIGHTS = 32, Q4_ROWS = 4, Q4_UNITS = 64 };

cube_fn cube_vec(u32, 4) q4_words(cube_view(q4_block, 2) weights, usize row, usize block) {
    return cube_bitcast(cube_vec(u32, 4), cube_load_field_vec(weights, row, block, bytes[0], 16));
}

cube_fn cube_vec(u16, 4) q4_scales(cube_view(q4_block, 2) weights, usize row, usize block) {
    return cube_vec_splat(u16, 4, cube_load_field(weights, row, block, scale.bits));
}

/* The rounded x has these rows of words, with four for each block, and an even number of blocks:
 * the first 16 bytes, the last 16, what the weights' offset of 8 takes off, and the scale. */
enum { Q8_LOW, Q8_HIGH, Q8_OFFSETS, Q8_SCALES, Q8_PARTS };

cube_fn usize q4_lanes_for(usize blocks) {
    return 4 * (blocks + blocks % 2);
}

/* A NaN or an infinity in a block spoils its scale, and so every result. */
cube_kernel(q8_round, cube_in(f32, x), cube_out(u32, rounded, 2), cube_units(Q4_UNITS),
            cube_dependent) {
    const usize block = ABSOLUTE_POS;
    cube_wait_for_earlier();
    cube_let_next_start();
    if (4 * block >= cube_extent(rounded, 1))
        return;
    cube_let(low, cube_load_vec_or(x, Q4_WEIGHTS * block, 16, 0));
    cube_let(high, cube_load_vec_or(x, Q4_WEIGHTS * block + 16, 16, 0));
    const f32 scale = cube_vec_max(cube_max(cube_abs(low), cube_abs(high))) / 127;
    cube_let(lows, cube_bitcast(cube_vec(u32, 4), cube_vec_cast(i8, cube_rint(low / scale))));
    cube_let(highs, cube_bitcast(cube_vec(u32, 4), cube_vec_cast(i8, cube_rint(high / scale))));
    const cube_vec(u32, 4) eights = cube_vec_splat(u32, 4, 0x08080808);
    cube_store_vec(rounded, Q8_LOW, 4 * block, lows);
    cube_store_vec(rounded, Q8_HIGH, 4 * block, highs);
    cube_store_vec(rounded, Q8_OFFSETS, 4 * block,
                   -cube_dot4_u8_i8(eights, lows, cube_dot4_u8_i8(eights, highs, 0)));
    cube_store_vec(rounded, Q8_SCALES, 4 * block,
                   cube_vec_pack(f32, cube_vec_splat(f32, 4, scale)));
}

cube_extern(q4_matvec);

static inline cube_status launch_q4_matvec(cube_client *client, cube_tensor y, cube_tensor weights,
                                           cube_tensor x) {
    cube_device_info info;
    cube_tensor rounded;
    const size_t lanes = q4_lanes_for(cube_elements(x) / Q4_WEIGHTS);
    cube_status status = cube_info(client, &info);
    if (status != CUBE_OK ||
        (status = cube_empty(client, &rounded, CUBE_U32, cube_shape(Q8_PARTS, lanes))) != CUBE_OK)
        return status;
    const bool on_cpu = info.backend == CUBE_BACKEND_CPU;
    const size_t sharers = on_cpu ? 1 : PLANE_DIM;
    status = cube_launch(client, q8_round, cube_over(lanes / 4), x, rounded);
    if (status == CUBE_OK)
        status = cube_launch(client, q4_matvec,
                             cube_over(cube_div_ceil(cube_elements(y), Q4_ROWS) * sharers), weights,
                             rounded, y, cube_elements(x), cube_config(sharers, on_cpu ? 2 : 1));
    const cube_status freed = cube_free(client, rounded);
    return status == CUBE_OK ? freed : status;
}

#endif
