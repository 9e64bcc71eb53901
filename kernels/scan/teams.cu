/* Running sums along short packed rows: see ../common/teams.h. x and out are whole tensors, and as
 * misaligned as each other. */
#include "../common/teams.h"

#include "scan.h"

#define CUBE_TYPES f16, bf16, f32, u32
#define CUBE_CONFIGS HELD_COUNTS
#define CUBE_CONFIG_NAMES HELD
#include CUBE_GENERIC_BEGIN

#include "../common/span.h"

/* The sum over the team's earlier units. Every unit of the cube calls it. */
cube_fn Held cube_local(sum_before)(Held own, u32 width, u32 *turn) {
    const u32 member = UNIT_POS & (width - 1), lane = member % 32;
    if (width == 1)
        return 0;
    cube_unroll
    for (u32 distance = 1; distance < 32; distance *= 2) {
        if (distance >= width)
            break;
        const Held earlier = cube_plane_shuffle_up(own, distance);
        own += lane >= distance ? earlier : 0;
    }
    const Held neighbour = cube_plane_shuffle_up(own, 1);
    Held before = lane ? neighbour : 0;
    if (width <= 32)
        return before;
    SHOW_PLANES(Held, shown, *turn, own);
    for (u32 back = member / 32; back > 0; back--)
        before += cube_load(shown, PLANE_POS - back);
    return before;
}

cube_kernel(cube_library_scan_teams, cube_out(T, out), cube_in(T, x), cube_scalar(bool, exclusive),
            cube_value(teams, shape), cube_units(TEAMS_UNITS), cube_resident(TEAMS_RESIDENT),
            cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    const cube_view(T) span = SPAN_OF(x, shape);
    const cube_view_mut(T) staged = cube_local(stage)(span, shape);
    const u32 rows = (u32)cube_len(span) / shape.columns;
    cube_local(await_span)();
    u32 turn = 0;
    portion mine = portion_of(shape, PIECE, cube_const(HELD));
    EACH_ROUND(mine, shape, rows) {
        Held held[cube_const(HELD)], sum = 0;
        cube_local(take)(held, staged, mine, 0);
        EACH_HELD(i) {
            const Held next = sum + held[i];
            held[i] = exclusive ? sum : next;
            sum = next;
        }
        const Held before = cube_local(sum_before)(sum, shape.width, &turn);
        EACH_HELD(i)
        held[i] += before;
        cube_local(put)(staged, held, mine);
    }
    cube_local(write_back)(SPAN_OF(out, shape), staged);
}

#include CUBE_GENERIC_END
