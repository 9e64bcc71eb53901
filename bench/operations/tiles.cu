/* The tile operations. Each row also loads a tile and stores it. */
#include "operations.h"

#define CUBE_TYPES f32, bf16, f16, i32, i8
#include CUBE_GENERIC_BEGIN

TILE_OPERATION(copy, (void)0);
TILE_OPERATION(zip_load, cube_tile_zip_load(a, v, z, cube_at(row, 0), 0, u, v + u));
TILE_OPERATION(fetch, cube_tile_fetch(b, z, cube_at(row, 0), TILE_ROWS, COLUMNS);
               cube_tile_zip(a, v, b, u, v + u));
TILE_OPERATION(load_transposed, cube_tile_load(cube_transposed(a), z, cube_at(0, row), 0));

/* A narrow float computes as f32 does. */
#if cube_type_is(T, f32) || cube_type_is(T, i32) || cube_type_is(T, i8)
#define OR_SKIP TILE_OPERATION
#else
#define OR_SKIP(name, ...) cube_skip(tile_##name)
#endif
#define BACK_FROM(line) cube_tile_zip(a, v, line, u, v + u)
#define PLACES \
    cube_tile(i32, places, TILE_ROWS, COLUMNS); \
    cube_tile_map(places, _, (i32)(cube_tile_index(1) * 37 % COLUMNS))

OR_SKIP(map, cube_tile_map(a, v, v *v + 1));
OR_SKIP(sum, cube_let(sum, cube_tile_sum(a)); cube_tile_map(a, v, v + sum));
OR_SKIP(max, cube_let(most, cube_tile_max(a)); cube_tile_map(a, v, v + most));
OR_SKIP(argmax, cube_let(best, cube_tile_argmax(a)); cube_tile_map(a, v, v + (i8)best));
OR_SKIP(sum_rows, cube_tile(T, b, TILE_ROWS, 1); cube_tile_reduce(b, a, CUBE_SUM, 1); BACK_FROM(b));
OR_SKIP(max_rows, cube_tile(T, b, TILE_ROWS, 1); cube_tile_reduce(b, a, CUBE_MAX, 1); BACK_FROM(b));
OR_SKIP(sum_columns, cube_tile(T, b, 1, COLUMNS); cube_tile_reduce(b, a, CUBE_SUM, 0);
        BACK_FROM(b));
OR_SKIP(reduce_with, cube_tile(T, b, TILE_ROWS, 1); cube_tile_reduce_with((b, a, l, r, l + r), 1);
        BACK_FROM(b));
OR_SKIP(scan_rows, cube_tile_scan(a, CUBE_SUM, 1, false));
OR_SKIP(scan_columns, cube_tile_scan(a, CUBE_SUM, 0, false));
OR_SKIP(scan_with, cube_tile_scan_with((a, l, r, l + r), 1));
OR_SKIP(transpose, cube_tile(T, b, COLUMNS, TILE_ROWS); cube_tile_transpose(b, a);
        cube_tile_reshape(a, b));
OR_SKIP(extract, cube_tile_extract(a, a, cube_at(0, 1), 0));
OR_SKIP(interleave, cube_tile_per_pair(T, even, a); cube_tile_per_pair(T, odd, a);
        cube_tile_deinterleave(even, odd, a); cube_tile_interleave(a, odd, even));
OR_SKIP(gather, PLACES; cube_tile_gather(a, cube_row(z, row), places));
OR_SKIP(scatter, PLACES; cube_tile_scatter(cube_row(y, row + cube_tile_index(0)), places, a));
OR_SKIP(store_if, cube_tile_store_if(y, a, cube_at(row, 0), a));
OR_SKIP(atomic_add, cube_tile_atomic_add(y, a, cube_at(row, 0)));
OR_SKIP(sort, cube_tile_sort(a, CUBE_ASCENDING));
#undef OR_SKIP

#include CUBE_GENERIC_END
