/* The source of streamed-v2.cubin. tests/programs/modules.sh has the command. */
#include <cube/cube.h>

cube_tile_kernel(gram, cube_part(f32, y, 64, 64), cube_streamed(f16, x, 2)) {
    cube_tile_accumulator(f32, sums, 64, 64);
    cube_tile_stream(step, cube_div_ceil(cube_extent(x, 0), 64),
                     cube_fetch(rows, x, cube_at(64 * step, 0), 64, 64)) {
        cube_tile_mma(sums, cube_transposed(rows), rows);
    }
    cube_tile_store(y, sums);
}
