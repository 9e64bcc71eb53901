/* See cache.h. */
#include "cache.h"

#define CUBE_TYPES e4m3, e5m2, f16, bf16, f32
#include CUBE_GENERIC_BEGIN

#if cube_type_is(T, f32)
/* A unit takes one key. rows: [batch, 2, keys or more]. */
cube_kernel(cube_library_list_rows, cube_out(i64, rows, 3), cube_in(i32, lengths, 1),
            cube_in(i32, pages, 2), cube_scalar(usize, keys_in_cache), cube_value(paging, cache),
            cube_units(PADDED_KEYS), cube_dependent, cube_cpu_simd(CUBE_SIMD_PORTABLE)) {
    const usize key = ABSOLUTE_POS_X;
    cube_wait_for_earlier();
    cube_let_next_start();
    const i64 length = checked_length(lengths, keys_in_cache);
    if ((i64)(key - UNIT_POS) >= length)
        return;
    const i64 page = (i64)key < length ? checked_page(page_of(pages, cache, key), cache.pages) : -1;
    for (u32 side = 0; side < 2; side++)
        cube_store(rows, CUBE_POS_Z, side, key, row_in(pages, cache, page, key, side));
}
#else
cube_skip(cube_library_list_rows);
#endif

/* Of the outputs, which are [batch, heads, keys, dim], two are absent. list: [batch, keys or more].
 */
cube_tile_kernel(cube_library_gather_rows, cube_out(f16, halves, 4), cube_out(bf16, brains, 4),
                 cube_out(f32, floats, 4), cube_in(T, cache, 4), cube_in(i64, list, 2),
                 cube_in(i32, lengths, 1), cube_scalar(u32, across),
                 cube_cpu_simd(CUBE_SIMD_PORTABLE)) {
    const usize key = CUBE_POS_X / across * GATHERED_ROWS;
    const usize column = CUBE_POS_X % across * GATHERED_COLUMNS;
    if (key / PADDED_KEYS * PADDED_KEYS >= length_of(lengths, cube_extent(list, 1)))
        return;
    cube_tile(T, some, GATHERED_ROWS, GATHERED_COLUMNS);
    cube_tile_load_rows(some, cache, cube_row(list, CUBE_POS_Z), IN_BATCH(key, column), 0);
    if (cube_extent(floats, 3))
        cube_tile_store(floats, some, IN_BATCH(key, column));
    else if (cube_extent(brains, 3))
        cube_tile_store(brains, some, IN_BATCH(key, column));
    else
        cube_tile_store(halves, some, IN_BATCH(key, column));
}

#include CUBE_GENERIC_END
