/* The matmul of a mixture of experts: out[p] = x[rows[p]] weights[experts[p / 128]]^T. Each
 * expert's rows are padded to a multiple of 128 with an index past x, which gives a row of zeros.
 * out: [padded, columns].  x: [tokens, depth].  weights: [experts, columns, depth]. */
#include <cube/cube.h>

cube_tile_kernel(grouped_matmul, cube_part(bf16, out, 128, 256), cube_in(bf16, x, 2),
                 cube_streamed(bf16, weights, 3), cube_in(i32, rows), cube_in(i32, experts),
                 cube_units(256)) {
    const usize row = cube_part_begin(out, 0), column = cube_part_begin(out, 1);
    const cube_view(bf16, 2) expert = cube_row(weights, cube_load(experts, row / 128));
    cube_tile_accumulator(f32, sums, 128, 256);
    cube_tile_stream(step, cube_div_ceil(cube_extent(x, 1), 64),
                     cube_fetch_rows(left, x, rows, cube_at(row, 64 * step), 128, 64),
                     cube_fetch(right, expert, cube_at(column, 64 * step), 256, 64)) {
        cube_tile_mma(sums, left, cube_transposed(right));
    }
    cube_tile_store(out, sums);
}

static inline cube_status launch_grouped_matmul(cube_client *client, cube_tensor out, cube_tensor x,
                                                cube_tensor weights, cube_tensor rows,
                                                cube_tensor experts) {
    const cube_shape block = cube_shape(128, 256);
    return cube_launch(client, grouped_matmul, cube_infer(), cube_partition(out, block), x, weights,
                       rows, experts);
}
