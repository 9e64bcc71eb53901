/* Short rows that lie packed, on a GPU. A cube moves a span of whole rows through shared memory in
 * aligned vectors, whatever their length. There a team of neighbouring units takes each row, and
 * each unit holds some neighbouring elements of it. */
#ifndef CUBE_KERNELS_COMMON_TEAMS_H
#define CUBE_KERNELS_COMMON_TEAMS_H

#include "config.h"
#include "path.h"
#include "vectors.h"

enum { TEAMS_UNITS = 128, TEAMS_RESIDENT = 8 };

/* How many elements a unit holds. The odd counts keep its neighbours' in other banks. The last is
 * for rows in whole vectors, and is read as such. */
#define HELD_IN_VECTORS 16
#define EACH_HELD_COUNT(row) row(3) row(7) row(11) row(15) row(HELD_IN_VECTORS)
#define HELD_COUNTS AFTER_FIRST(~EACH_HELD_COUNT(AS_CONFIG))

typedef struct teams {
    u32 columns, rows; /* of a span */
    u32 width;         /* the units of a team: a power of two */
} teams;

typedef struct teams_plan {
    teams shape;
    size_t held, cubes, shared_bytes;
} teams_plan;

/* Whether x, of [z, y, rows, columns], is such rows of f16, bf16, f32 or u32. */
bool cube_library_suits_teams(const device *on, cube_tensor x);

teams_plan cube_library_plan_teams(const device *on, cube_tensor x);

/* The cube's rows of a whole tensor. */
#define SPAN_OF(view, shape) \
    cube_sub(view, CUBE_POS_X *(shape).rows *(shape).columns, \
             cube_min((CUBE_POS_X + 1) * (shape).rows * (shape).columns, cube_len(view)))

/* One unit's part of a span. In each round a team takes one row, and the unit the same columns. */
typedef struct portion {
    u32 row, column; /* its first */
    u32 count;       /* the columns from there to the row's end, or 0 */
    u32 apart;       /* its pieces */
    u32 at, step;    /* where it lies in the span, and how that moves in a round */
} portion;

cube_fn u32 teams_in_cube(teams shape) {
    return TEAMS_UNITS >> cube_ctz(shape.width);
}

/* A unit holds pieces of `piece` elements, which begin `together` from its neighbour's. One that
 * has no columns stays at the zeros after the span. */
cube_fn portion portion_of(teams shape, u32 piece, u32 together) {
    const u32 row = UNIT_POS >> cube_ctz(shape.width),
              column = (UNIT_POS & (shape.width - 1)) * together;
    const bool idle = column >= shape.columns;
    const portion mine = {row,
                          column,
                          idle ? 0 : shape.columns - column,
                          together == piece ? shape.width * piece : piece,
                          idle ? shape.rows * shape.columns : row * shape.columns + column,
                          idle ? 0 : teams_in_cube(shape) * shape.columns};
    return mine;
}

/* Every unit goes through the same rounds, so the last may have rows of zeros. */
#define EACH_ROUND(mine, shape, rows) \
    cube_unroll_by(1) \
    for (u32 first_row = 0; first_row < (rows); first_row += teams_in_cube(shape), \
             (mine).row += teams_in_cube(shape), (mine).at += (mine).step)

/* Shows each plane's `value` to the cube. Calls take turns with two rows of slots, so each needs
 * only one barrier. */
#define SHOW_PLANES(Type, shown, turn, value) \
    cube_shared(Type, slots, 2, TEAMS_UNITS / 32); \
    const cube_view_mut(Type) shown = cube_row(slots, (turn)++ % 2); \
    if (UNIT_POS_PLANE == 31) \
        cube_store(shown, PLANE_POS, value); \
    cube_sync()

/* Every unit of the cube calls it, and gets its own team's result. `turn` starts at 0. */
cube_fn f32 over_team(cube_op op, f32 value, u32 width, u32 *turn) {
    cube_unroll
    for (u32 distance = 1; distance < 32; distance *= 2) {
        if (distance >= width)
            return value;
        value = cube_combine(op, value, cube_plane_shuffle_xor(value, distance));
    }
    if (width == 32)
        return value;
    SHOW_PLANES(f32, shown, *turn, value);
    value = cube_combine(op, value, cube_load(shown, PLANE_POS ^ 1));
    if (width == 64)
        return value;
    return cube_combine(
        op, value,
        cube_combine(op, cube_load(shown, PLANE_POS ^ 2), cube_load(shown, PLANE_POS ^ 3)));
}

#endif
