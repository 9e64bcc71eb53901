/* Partitions, a reduction, and the matmul that libcube does for a tile on the CPU. */
#include "expect.h"

cube_tile_kernel(centred_matmul, cube_part(f32, out, 16, 16), cube_in(f32, a, 2),
                 cube_in(f32, b, 2)) {
    cube_tile_accumulator(f32, sums, 16, 16);
    cube_tile_mma_load(sums, a, cube_at(cube_part_begin(out, 0), 0), b,
                       cube_at(0, cube_part_begin(out, 1)), cube_extent(a, 1));
    const f32 top = cube_tile_max(sums);
    cube_tile_map(sums, v, v - top);
    cube_tile_store(out, sums);
}

int main(void) {
    cube_client *client = open_client(NULL);
    const cube_tensor a = counting(client, cube_shape(2, 3));
    const cube_tensor out = zeros(client, CUBE_F32, cube_shape(2, 2));
    CUBE_CHECK(cube_launch(client, centred_matmul, cube_infer(),
                           cube_partition(out, cube_shape(16, 16)), a, cube_transpose(a, 0, 1)));
    EXPECT_VALUES(client, out, 14 - 77, 32 - 77, 32 - 77, 0);
    CUBE_CHECK(cube_close(client));
}
