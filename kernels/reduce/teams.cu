/* Reduces short packed rows of floats: see ../common/teams.h. x is a whole tensor, and the outputs
 * are those of tiles.cu, as [rows]. All but one are absent. */
#include "../common/teams.h"

#include "reduce.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS HELD_COUNTS
#define CUBE_CONFIG_NAMES HELD
#include CUBE_GENERIC_BEGIN

#include "../common/span.h"

cube_fn void cube_local(fold_rows)(cube_op op, cube_view_mut(T) out, cube_view_mut(f32) totals,
                                   cube_view_mut(i64) places, cube_view(T) staged, teams shape,
                                   u32 rows, bool averages) {
    portion mine = ANY_PORTION(shape);
    const usize first = CUBE_POS_X * shape.rows;
    const u32 stored = mine.column == 0 ? rows : 0;
    u32 turn = 0;
    EACH_ROUND(mine, shape, rows) {
        f32 held[cube_const(HELD)];
        cube_local(take)(held, staged, mine, cube_identity(f32, op));
        f32 total = held[0];
        EACH_HELD(i)
        total = i ? cube_combine(op, total, held[i]) : total;
        total = over_team(op, total, shape.width, &turn);
        if (op != CUBE_SUM && cube_len(places)) {
            f32 found = INFINITY;
            EACH_HELD(i)
            found = cube_min(found, is_result(held[i], total) ? (f32)OFFSET_OF(mine, i) : INFINITY);
            found = over_team(CUBE_MIN, found + (f32)mine.column, shape.width, &turn);
            if (mine.row < stored)
                cube_store(places, first + mine.row, (u32)found);
        } else if (mine.row < stored) {
            total = cube_if(op == CUBE_SUM && averages, total / (f32)shape.columns, total);
            if (cube_len(out))
                cube_store(out, first + mine.row, total);
            else
                cube_store(totals, first + mine.row, total);
        }
    }
}

cube_kernel(cube_library_reduce_teams, cube_in(T, x), cube_out(T, out, 1), cube_out(f32, totals, 1),
            cube_out(i64, places, 1), cube_scalar(u32, op), cube_value(teams, shape),
            cube_units(TEAMS_UNITS), cube_resident(TEAMS_RESIDENT), cube_needs(CUBE_FEATURE_GPU),
            cube_unchecked) {
    const cube_view(T) span = SPAN_OF(x, shape);
    const cube_view_mut(T) staged = cube_local(stage)(span, shape);
    const u32 rows = (u32)cube_len(span) / shape.columns;
    cube_local(await_span)();
    if (op == CUBE_SUM || op == CUBE_MEAN)
        cube_local(fold_rows)(CUBE_SUM, out, totals, places, staged, shape, rows, op == CUBE_MEAN);
    else if (op == CUBE_MAX || op == CUBE_ARGMAX)
        cube_local(fold_rows)(CUBE_MAX, out, totals, places, staged, shape, rows, false);
    else
        cube_local(fold_rows)(CUBE_MIN, out, totals, places, staged, shape, rows, false);
}

#include CUBE_GENERIC_END
