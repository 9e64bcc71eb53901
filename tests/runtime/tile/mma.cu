/* Products of tiles and of views, for each type of operand. */
#include "products.h"

#define CUBE_TYPES (f16, f32), (bf16, f32), (f32, f32), (f64, f64), (i8, i32), (e4m3, f32)
#include CUBE_GENERIC_BEGIN

/* With a negative depth, the product goes through tiles. */
cube_tile_kernel(add_product, cube_out(U, out, 2), cube_in(T, a, 2), cube_in(T, b, 2),
                 cube_scalar(i32, shift), cube_scalar(i32, depth), cube_tile_lanes(4)) {
    cube_tile_accumulator(U, sums, 19, 32);
    cube_tile_load(sums, out, cube_at(0, 0), 0);
    if (depth < 0) {
        cube_tile(T, left, 19, 13);
        cube_tile(T, right, 13, 32);
        cube_tile_map(left, _, cube_load_or(a, cube_tile_index(0), cube_tile_index(1), 0));
        cube_tile_map(right, _, cube_load_or(b, cube_tile_index(0), cube_tile_index(1), 0));
        cube_tile_mma(sums, left, right);
    }
    cube_tile_mma_load(sums, a, cube_at(shift, shift), b, cube_at(shift, shift), depth);
    cube_tile_store(out, sums, cube_at(0, 0));
}

TEST(a_product_of_tiles_takes_odd_shapes) {
    const cube_tensor out = random_matrix(cube_dtype_of(U), 19, 32, ALIGNED);
    const cube_tensor a = random_matrix(cube_dtype_of(T), 19, 13, ALIGNED);
    const cube_tensor b = random_matrix(cube_dtype_of(T), 13, 32, ALIGNED);
    const number *expected = plain_product(out, a, b, 0, 13);
    OK(cube_launch(client, add_product, cube_blocks(1), out, a, b, 0, -1));
    expect_values(HERE, out, expected, cube_elements(out));
}

TEST(a_product_of_views_takes_any_layouts_and_edges) {
    /* rows, columns, the views' depth, the product's depth, shift */
    const int cases[][5] = {{16, 32, 330, 330, 0}, {19, 7, 67, 500, 0},  {19, 32, 70, 33, -3},
                            {18, 32, 40, 40, -16}, {19, 32, 40, 40, 16}, {5, 5, 9, 0, 0},
                            {3, 4, 1101, 1101, 0}, {7, 6, 2200, 2100, 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases * LAYOUTS * LAYOUTS; i++) {
        const int *sizes = cases[i / LAYOUTS / LAYOUTS];
        const layout one = (layout)(i % LAYOUTS);
        const layout other = (layout)(i / LAYOUTS % LAYOUTS);
        const cube_tensor out = random_matrix(cube_dtype_of(U), sizes[0], sizes[1], one);
        const cube_tensor a = random_matrix(cube_dtype_of(T), sizes[0], sizes[2], one);
        const cube_tensor b = random_matrix(cube_dtype_of(T), sizes[2], sizes[1], other);
        const number *expected = plain_product(out, a, b, sizes[4], sizes[3]);
        OK(cube_launch(client, add_product, cube_blocks(1), out, a, b, sizes[4], sizes[3]));
        expect_values(HERE, out, expected, cube_elements(out));
    }
}

#include CUBE_GENERIC_END
