/* out = x W^T, for weights of 4 bits with a scale for each 128: W[n][k] = (nibble - 8) * scale. An
 * even k is its byte's low nibble. The kernel works out W x^T, since a left operand can stay in the
 * registers where it is unpacked.
 * out: [rows, columns].  x: [rows, depth].  weights: [columns, depth / 2].
 * scales: [columns, depth / 128]. */
#include <cube/cube.h>

cube_tile_kernel(q4_matmul, cube_part(bf16, out, 256, 128), cube_streamed(bf16, x, 2),
                 cube_streamed(u8, weights, 2), cube_in(bf16, scales, 2), cube_units(256)) {
    const usize row = cube_part_begin(out, 0), column = cube_part_begin(out, 1);
    cube_tile_accumulator(f32, sums, 128, 256);
    cube_tile_per_row(f32, scale, sums);
    cube_tile_load(scale, scales, cube_at(column, 0), 0);
    cube_tile_stream(step, cube_div_ceil(cube_extent(x, 1), 128),
                     cube_fetch(inputs, x, cube_at(row, 128 * step), 256, 128),
                     cube_fetch(bytes, weights, cube_at(column, 64 * step), 128, 64)) {
        cube_tile_accumulator(bf16, unpacked, 128, 128);
        cube_tile_set(unpacked, (s, scale), ({
                          const u32 k = cube_tile_index(1);
                          const u32 byte = cube_tile_at(bytes, cube_tile_index(0), k / 2);
                          (f32)(k % 2 ? byte >> 4 : byte & 15) * s - 8 * s;
                      }));
        cube_tile_mma(sums, unpacked, cube_transposed(inputs));
        cube_tile_map(scale, _, cube_load_or(scales, column + cube_tile_index(0), step + 1, 0));
    }
    cube_tile_store(out, cube_transposed(sums));
}

static inline cube_status launch_q4_matmul(cube_client *client, cube_tensor out, cube_tensor x,
                                           cube_tensor weights, cube_tensor scales) {
    const cube_shape block = cube_shape(256, 128);
    return cube_launch(client, q4_matmul, cube_infer(), cube_partition(out, block), x, weights,
                       scales);
}
