/* The first pass over a very long row of floats: each cube sums one tile, or finds its best
 * element. With no loop and no running totals, all its registers go to loads in flight. The views
 * are those of tiles.cu. */
#include "reduce.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_reduce_tile_per_cube, cube_in(T, x, 4), cube_out(f32, totals, 4),
                 cube_out(i64, places, 4), cube_in(i64, origins, 4), cube_scalar(u32, op),
                 cube_scalar(u32, tiles), cube_units(256), cube_resident(4),
                 cube_needs(CUBE_FEATURE_GPU)) {
    const usize row = (u32)CUBE_POS_X / tiles;
    const usize tile = (u32)CUBE_POS_X % tiles;
    const bool lowest = op == CUBE_MIN || op == CUBE_ARGMIN;
    cube_tile(f32, part, ONE_TILE);
    cube_tile_load(part, x, IN_BATCH(row, tile * ONE_TILE),
                   op == CUBE_SUM ? 0
                   : lowest       ? INFINITY
                                  : -INFINITY);
    f32 total;
    if (op == CUBE_SUM)
        total = cube_tile_sum(part);
    else
        total = cube_if(lowest, cube_tile_min(part), cube_tile_max(part));
    cube_store(totals, CUBE_POS_Z, CUBE_POS_Y, row, tile, total);
    if (op < CUBE_ARGMIN)
        return;

    const u32 wanted = cube_bitcast(u32, total);
    if (cube_is_nan(total))
        cube_tile_map(part, v, cube_is_nan(v) ? total : v);
    cube_tile(u32, where, ONE_TILE);
    cube_tile_zip(where, _, part, v,
                  cube_bitcast(u32, v) == wanted ? cube_tile_index(0) : UINT32_MAX);
    const usize place = tile * ONE_TILE + cube_tile_min(where);
    cube_store(places, CUBE_POS_Z, CUBE_POS_Y, row, tile,
               cube_extent(origins, 3) ? cube_load(origins, CUBE_POS_Z, CUBE_POS_Y, row, place)
                                       : (i64)place);
}

#include CUBE_GENERIC_END
