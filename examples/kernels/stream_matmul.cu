/* out = a x b, for any sizes and strides. One cube sums one block of out, and the stream loads the
 * next slices of a and b while it multiplies. */
#include <cube/cube.h>

cube_tile_kernel(stream_matmul, cube_part(bf16, out, 128, 256), cube_streamed(bf16, a, 2),
                 cube_streamed(bf16, b, 2), cube_units(256), cube_persistent(8)) {
    const usize row = cube_part_begin(out, 0), column = cube_part_begin(out, 1);
    cube_tile_accumulator(f32, sums, 128, 256);
    cube_tile_stream(step, cube_div_ceil(cube_extent(a, 1), 64),
                     cube_fetch(left, a, cube_at(row, 64 * step), 128, 64),
                     cube_fetch(right, b, cube_at(64 * step, column), 64, 256)) {
        cube_tile_mma(sums, left, right);
    }
    cube_tile_store(out, sums);
}

static inline cube_status launch_stream_matmul(cube_client *client, cube_tensor out, cube_tensor a,
                                               cube_tensor b) {
    const cube_shape block = cube_shape(128, 256);
    return cube_launch(client, stream_matmul, cube_infer(), cube_partition(out, block), a, b);
}
