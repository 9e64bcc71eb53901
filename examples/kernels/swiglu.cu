/* out = silu(x gate^T) * (x up^T). Both products share each slice of x.
 * out: [rows, columns].  x: [rows, depth].  gate, up: [columns, depth]. */
#include <cube/cube.h>

cube_tile_kernel(swiglu, cube_part(bf16, out, 128, 128), cube_streamed(bf16, x, 2),
                 cube_streamed(bf16, gate, 2), cube_streamed(bf16, up, 2), cube_units(256)) {
    const usize row = cube_part_begin(out, 0), column = cube_part_begin(out, 1);
    cube_tile_accumulator(f32, gated, 128, 128);
    cube_tile_accumulator(f32, plain, 128, 128);
    cube_tile_stream(step, cube_div_ceil(cube_extent(x, 1), 64),
                     cube_fetch(inputs, x, cube_at(row, 64 * step), 128, 64),
                     cube_fetch(gates, gate, cube_at(column, 64 * step), 128, 64),
                     cube_fetch(ups, up, cube_at(column, 64 * step), 128, 64)) {
        cube_tile_mma(gated, inputs, cube_transposed(gates));
        cube_tile_mma(plain, inputs, cube_transposed(ups));
    }
    cube_tile_set(plain, (g, gated), (u, plain), cube_fast_div(u * g, 1 + cube_fast_exp(-g)));
    cube_tile_store(out, plain);
}

static inline cube_status launch_swiglu(cube_client *client, cube_tensor out, cube_tensor x,
                                        cube_tensor gate, cube_tensor up) {
    const cube_shape block = cube_shape(128, 128);
    return cube_launch(client, swiglu, cube_infer(), cube_partition(out, block), x, gate, up);
}
