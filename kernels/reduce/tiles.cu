/* Reduces x along its last axis, or for COLUMNS_DOWN along the one before. A cube takes `stretch`
 * elements of that axis, for a tile's width of the other, and gives one result for each: so the
 * outputs are x's shape, with the number of stretches on that axis. Those that are absent are left
 * out.
 *
 *   out, totals   the value, as T and unrounded
 *   places        for argmin and argmax, its index; or with `origins`, the element of that there */
#include "reduce.h"

#define CUBE_TYPES \
    (u8, u64), (u16, u64), (u32, u64), (u64, u64), (f16, f32), (bf16, f32), (f32, f32), (f64, f64)
#define CUBE_CONFIGS (LONG_ROWS), (SHORT_ROWS), (COLUMNS_DOWN)
#define CUBE_CONFIG_NAMES FORM
#include CUBE_GENERIC_BEGIN

/* Flipping a signed integer's top bit adds `sign` to it. A minimum or a maximum needs that order,
 * and takes it off at the end. */
cube_fn U cube_local(take_in)(cube_op op, U total, cube_compute(T) value, u64 sign) {
    const U bias = cube_is_integer(T) && op < CUBE_MIN ? (U)sign : 0;
    return cube_combine(op, total, (U)FLIPPED(value, sign) - bias);
}

cube_tile_kernel(cube_library_reduce_tiles, cube_in(T, x, 4), cube_out(T, out, 4),
                 cube_out(U, totals, 4), cube_out(i64, places, 4), cube_in(i64, origins, 4),
                 cube_scalar(u32, op), cube_scalar(u64, sign), cube_scalar(U, divisor),
                 cube_scalar(u32, stretches), cube_scalar(usize, stretch), cube_units(256),
                 cube_resident(3), cube_tile_lanes(LANES_FOR(T)), cube_cpu_simd(SIMD_FOR(T))) {
    enum {
        ROWS = REDUCE_ROWS(cube_const(FORM), sizeof(U)),
        COLUMNS = REDUCE_COLUMNS(cube_const(FORM))
    };
    enum { DOWN = cube_const(FORM) == COLUMNS_DOWN, AXIS = !DOWN, STEP = DOWN ? ROWS : COLUMNS };
    enum { RESULT_ROWS = DOWN ? 1 : ROWS, RESULT_COLUMNS = DOWN ? COLUMNS : 1 };
    const u32 bands = (u32)CUBE_COUNT_X / stretches;
    const usize split = DOWN ? (u32)CUBE_POS_X / bands : (u32)CUBE_POS_X % stretches;
    const usize band =
        DOWN ? (u32)CUBE_POS_X % bands * (usize)COLUMNS : (u32)CUBE_POS_X / stretches * (usize)ROWS;
    const usize result_row = DOWN ? split : band, result_column = DOWN ? band : split;
    const usize begin = split * stretch;
    const usize end = cube_min(begin + stretch, cube_extent(x, 2 + AXIS));
    const u32 fold = op > CUBE_MEAN ? CUBE_MIN + (op == CUBE_ARGMAX) : op % CUBE_MEAN;
    const U bias = cube_is_integer(T) ? (U)sign : 0;
    const cube_compute(T) neutral = cube_identity(T, fold);
    const cube_compute(T) pad = fold >= CUBE_MIN ? FLIPPED(neutral, sign) : neutral;
    cube_tile(T, loaded, ROWS, COLUMNS);
    cube_tile(U, result, RESULT_ROWS, RESULT_COLUMNS);

    if (op < CUBE_ARGMIN) {
        cube_tile(U, running, ROWS, COLUMNS);
        cube_tile_fill(running, cube_identity(U, fold));
        for (usize at = begin; at < end; at += STEP) {
            cube_tile_load(loaded, x, IN_BATCH(DOWN ? at : band, DOWN ? band : at), pad);
            if (fold == CUBE_SUM)
                cube_tile_zip(running, sum, loaded, v, cube_local(take_in)(CUBE_SUM, sum, v, sign));
            else if (fold == CUBE_PROD)
                cube_tile_zip(running, product, loaded, v,
                              cube_local(take_in)(CUBE_PROD, product, v, sign));
            else if (fold == CUBE_MIN)
                cube_tile_zip(running, least, loaded, v,
                              cube_local(take_in)(CUBE_MIN, least, v, sign));
            else
                cube_tile_zip(running, most, loaded, v,
                              cube_local(take_in)(CUBE_MAX, most, v, sign));
        }
        if (cube_is_float(T) && fold == CUBE_SUM)
            cube_tile_reduce(result, running, CUBE_SUM, AXIS);
        else
            cube_tile_reduce(result, running, fold, AXIS);
        if (op == CUBE_MEAN)
            cube_tile_map(result, sum, sum / divisor);
    } else {
        /* A value is better if taking it in changes the best one's bits. NaN does so once. */
        typedef cube_bits(cube_compute(T)) Bits;

        cube_tile(T, best, ROWS, COLUMNS);
        cube_tile(u32, where, ROWS, COLUMNS);
        cube_tile(Bits, change, ROWS, COLUMNS);
        /* Flipping these bits reverses the order, so argmin is an argmax. */
        const Bits mirror =
            fold == CUBE_MAX
                ? 0
                : (Bits)(cube_is_integer(T) ? UINT64_MAX : 1ULL << (8 * sizeof(Bits) - 1));
        cube_tile_fill(best, cube_identity(T, CUBE_MAX));
        for (usize at = begin; at < end; at += STEP) {
            cube_tile_load(loaded, x, IN_BATCH(DOWN ? at : band, DOWN ? band : at), pad);
            cube_tile_zip(change, _, best, old, cube_bitcast(Bits, old));
            cube_tile_zip(best, old, loaded, v,
                          cube_max(old, WITH_BITS_FLIPPED(
                                            v, mirror ^ (Bits)(cube_is_integer(T) ? sign : 0))));
            cube_tile_zip(change, old, best, now, old ^ cube_bitcast(Bits, now));
            cube_tile_zip(where, old, change, changed, changed ? (u32)(at - begin) : old);
        }
        cube_tile(T, top, RESULT_ROWS, RESULT_COLUMNS);
        cube_tile(u32, first, RESULT_ROWS, RESULT_COLUMNS);
        cube_tile(i64, place, RESULT_ROWS, RESULT_COLUMNS);
        cube_tile_reduce(top, best, CUBE_MAX, AXIS);
        cube_tile_zip(change, _, top, winner, cube_bitcast(Bits, winner));
        cube_tile_zip(change, winner, best, mine, winner ^ cube_bitcast(Bits, mine));
        cube_tile_zip(where, step, change, loses,
                      loses ? UINT32_MAX : step + cube_tile_index(AXIS));
        cube_tile_reduce(first, where, CUBE_MIN, AXIS);
        cube_tile_zip(place, _, first, offset, begin + offset);
        if (cube_extent(origins, 3))
            cube_tile_map(place, stretch_won,
                          cube_load_or(origins, CUBE_POS_Z, CUBE_POS_Y,
                                       DOWN ? (usize)stretch_won : band + cube_tile_index(0),
                                       DOWN ? band + cube_tile_index(1) : (usize)stretch_won, 0));
        cube_tile_store(places, place, IN_BATCH(result_row, result_column));
        cube_tile_zip(result, _, top, winner, WITH_BITS_FLIPPED(winner, mirror));
    }
    if (cube_is_integer(T) && fold >= CUBE_MIN)
        cube_tile_map(result, flipped, flipped - bias);
    if (cube_extent(out, 3))
        cube_tile_store(out, result, IN_BATCH(result_row, result_column));
    else
        cube_tile_store(totals, result, IN_BATCH(result_row, result_column));
}

#include CUBE_GENERIC_END
