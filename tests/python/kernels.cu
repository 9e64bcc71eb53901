#include <cube/cube.h>

typedef struct line {
    f32 slope;
    i64 offset;
} line;

cube_kernel(copy, cube_out(f32, y, 2), cube_in(f32, x, 2)) {
    const usize row = ABSOLUTE_POS;
    for (usize column = 0; row < cube_extent(y, 0) && column < cube_extent(y, 1); column++)
        cube_store(y, row, column, cube_load(x, row, column));
}

cube_kernel(numbers, cube_out(f64, y), cube_scalar(i8, small), cube_scalar(u64, large),
            cube_scalar(bool, flag), cube_value(line, given), cube_in(f64, absent)) {
    cube_store(y, 0, small);
    cube_store(y, 1, (f64)large);
    cube_store(y, 2, flag);
    cube_store(y, 3, given.slope + (f64)given.offset);
    cube_store(y, 4, (f64)cube_len(absent));
}

/* It lacks its barrier unless it is asked for. */
cube_kernel(reverse, cube_out(f32, y), cube_scalar(bool, waits), cube_units(64)) {
    cube_shared(f32, held, 64);
    cube_store(held, UNIT_POS, cube_load(y, UNIT_POS));
    if (waits)
        cube_sync();
    cube_store(y, UNIT_POS, cube_load(held, 63 - UNIT_POS));
}
