/* Each row has one index. */
#include <cube/cube.h>

cube_tile_kernel(tile_rows_from_row, cube_out(f32, y, 2)) {
    cube_tile(f32, t, 4, 4);
    cube_tile(i32, indices, 4);
#ifdef FIXED
    cube_tile_gather_rows(t, y, cube_transposed(indices), cube_at(0, 0), 0);
#else
    cube_tile_gather_rows(t, y, indices, cube_at(0, 0), 0); // error: the indices of rows are a column
#endif
    cube_tile_store(y, t, cube_at(0, 0));
}
