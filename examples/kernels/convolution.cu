/* A 3 x 3 convolution with a padding of 1. A cube takes 4 x 64 pixels, as a batch of 4 products
 * with one right operand. A fetch is zero outside the image, which is the padding.
 * out: [images, height, width, filters].  x: [images, height, width, channels].
 * weights: [9, channels, filters]. */
#include <cube/cube.h>

cube_tile_kernel(convolution, cube_out(bf16, out, 4), cube_streamed(bf16, x, 4),
                 cube_streamed(bf16, weights, 3), cube_units(256)) {
    const u32 across = cube_div_ceil(cube_extent(x, 2), 64);
    const usize top = (u32)CUBE_POS_X / across * 4, left = (u32)CUBE_POS_X % across * 64;
    const usize filter = CUBE_POS_Y * 128, image = CUBE_POS_Z;
    cube_tile_accumulator(f32, sums, 4, 64, 128);
    cube_tile_stream(
        step, 9 * cube_div_ceil(cube_extent(x, 3), 64),
        cube_fetch(pixels, x,
                   cube_at(image, top + step / 3 % 3 - 1, left + step % 3 - 1, step / 9 * 64), 4,
                   64, 64),
        cube_fetch(taps, weights, cube_at(step % 9, step / 9 * 64, filter), 64, 128)) {
        cube_tile_mma(sums, pixels, taps);
    }
    cube_tile_store(out, sums, cube_at(image, top, left, filter));
}

static inline cube_status launch_convolution(cube_client *client, cube_tensor out, cube_tensor x,
                                             cube_tensor weights) {
    const usize patches = cube_div_ceil(out.shape[1], 4) * cube_div_ceil(out.shape[2], 64);
    const cube_grid grid = cube_blocks(patches, cube_div_ceil(out.shape[3], 128), out.shape[0]);
    return cube_launch(client, convolution, grid, out, x, weights);
}
