/* Transposes packed matrices of any size on a GPU, with aligned vectors on both sides. A cube
 * stages the vectors that touch its tile, and gathers each of out's from there. Each row of out has
 * its own misalignment, and its part of the tile begins that much early, in the halo. x: [z, y,
 * rows * columns].  out: [z, y, columns * rows]. */
#include "skewed.h"

#include "../common/vectors.h"

#define CUBE_TYPES u8, u16, u32, u64
#include CUBE_GENERIC_BEGIN

#define LANES cube_vec_width(T)

/* Stages runs of `length` elements, of which the first begins at `first` in x and `lead` here. */
cube_fn void cube_local(stage)(cube_view_mut(T) staged, u32 lead, cube_view(T) x, i64 first,
                               u32 runs, u32 length, skewed_tiles tiles) {
    for (u32 item = UNIT_POS; item < runs * tiles.vectors.value; item += SKEWED_UNITS) {
        const u32 run = quotient(item, tiles.vectors), begin = lead + run * tiles.pitch;
        const u32 to = (begin / LANES + item - run * tiles.vectors.value) * LANES;
        const i64 from = first + (i64)(run * tiles.columns) + (i32)(to - begin);
        if (to >= begin + length)
            continue;
        if (from >= 0 && from + LANES <= (i64)cube_len(x))
            cube_async_copy(staged, cube_at(to), x, cube_at(from));
        else
            cube_store_vec(staged, to, cube_load_vec_or(x, from, LANES, 0));
    }
    cube_async_commit();
    cube_async_wait(0);
    cube_sync();
}

/* Some neighbouring units write along a row of out, and the next along the next. */
cube_fn void cube_local(write_rows)(cube_view_mut(T) out, cube_view(T) staged, usize top,
                                    usize left, u32 columns, skewed_tiles tiles) {
    enum { SIDE = SIDE_BY_SIDE(sizeof(T)) };
    const u32 items = tiles.height.value / LANES * tiles.width.value;
    for (u32 item = UNIT_POS; item < items; item += SKEWED_UNITS) {
        const u32 band = quotient(item / SIDE, tiles.width);
        const u32 column = item / SIDE - band * tiles.width.value;
        const usize line = (left + column) * tiles.rows;
        const u32 early = (cube_misalignment(out) + (u32)line) & tiles.halo;
        const i32 row = (i32)((band * SIDE + item % SIDE) * LANES - early);
        const usize along = top + row;
        const u32 at = (row + tiles.halo) * tiles.pitch + column;
        if (column >= columns)
            continue;
        if (along < tiles.rows && along + LANES <= tiles.rows) {
            cube_vec(T, LANES) gathered = cube_vec_splat(T, LANES, 0);
            cube_unroll
            for (u32 lane = 0; lane < LANES; lane++)
                gathered[lane] = cube_load(staged, at + lane * tiles.pitch);
            cube_store_vec(out, line + along, gathered);
        } else if (along < tiles.rows || along + LANES - 1 < tiles.rows) {
            cube_unroll
            for (u32 lane = 0; lane < LANES; lane++)
                if (along + lane < tiles.rows)
                    cube_store(out, line + along + lane,
                               cube_load(staged, at + lane * tiles.pitch));
        }
    }
}

/* For rows of out so short that a vector crosses from one to the next. */
cube_fn void cube_local(write_run)(cube_view_mut(T) run, cube_view(T) staged, skewed_tiles tiles) {
    const u32 length = (u32)cube_len(run), rows = tiles.height.value;
    const vector_cut cut = cut_for_vectors(cube_misalignment(run), length, LANES, 0);
    for (u32 at = cut.head + UNIT_POS * LANES; at < cut.head + cut.body;
         at += SKEWED_UNITS * LANES) {
        cube_vec(T, LANES) gathered = cube_vec_splat(T, LANES, 0);
        cube_unroll
        for (u32 lane = 0; lane < LANES; lane++) {
            const u32 column = cube_mul_hi(at + lane, tiles.height.magic);
            gathered[lane] = cube_load(staged, (at + lane - column * rows) * tiles.pitch + column);
        }
        cube_store_vec(run, at, gathered);
    }
    if (cut.edge < length)
        cube_store(run, cut.edge,
                   cube_load(staged, cut.edge % rows * tiles.pitch + cut.edge / rows));
}

cube_kernel(cube_library_copy_skewed, cube_out(T, out, 3), cube_in(T, x, 3),
            cube_value(skewed_tiles, tiles), cube_units(SKEWED_UNITS), cube_resident(6),
            cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    cube_shared_dynamic(T, room);
    cube_assert(cube_stride(x, 2) == 1 && cube_stride(out, 2) == 1);
    const cube_view(T) from = MATRIX_OF(x);
    const cube_view_mut(T) to = MATRIX_OF(out);

    /* Neighbouring tiles share cache lines, so the order crosses the shorter side first. */
    const u32 tile = (u32)CUBE_POS_X, fewer = cube_min(tiles.down, tiles.across);
    const bool goes_down = tiles.down == fewer;
    const usize top = (usize)(goes_down ? tile % fewer : tile / fewer) * tiles.height.value;
    const usize left = (usize)(goes_down ? tile / fewer : tile % fewer) * tiles.width.value;
    const u32 rows = tiles.halo + (u32)cube_min((i64)(tiles.rows - top), (i64)tiles.height.value);
    const u32 columns = (u32)cube_min(tiles.columns - left, (usize)tiles.width.value);
    const i64 first = (i64)((top - tiles.halo) * tiles.columns + left);
    const u32 lead = (cube_misalignment(from) + (u32)first) % LANES;

    cube_local(stage)(room, lead, from, first, tiles.one_run_in ? 1 : rows,
                      tiles.one_run_in ? rows * columns : columns, tiles);
    const cube_view_mut(T) staged = cube_sub(room, lead, cube_len(room));
    if (tiles.one_run_out)
        cube_local(write_run)(cube_sub(to, left * tiles.rows, (left + columns) * tiles.rows),
                              staged, tiles);
    else
        cube_local(write_rows)(to, staged, top, left, columns, tiles);
}

#include CUBE_GENERIC_END
