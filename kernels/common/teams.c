#include "teams.h"

#include "dtype.h"
#include "layout.h"

/* Enough for a multiprocessor's cubes to keep memory busy while some of them compute. Wide
 * teams have longer rounds, and gain from more of them. */
enum { SPAN_BYTES = 16384, WIDE_SPAN_BYTES = 24576 };

/* Longer rows have vectors enough for a cube each. */
enum { MOST_COLUMNS = 1024 };

typedef struct held_count {
    size_t count;
} held_count;

static const held_count counts[] = {EACH_HELD_COUNT(AS_ROW)};
enum { ODD_COUNTS = sizeof counts / sizeof *counts - 1 };

static size_t width_for(size_t columns, size_t held) {
    size_t width = 1;
    while (width * held < columns)
        width *= 2;
    return width;
}

/* Teams are as narrow as they can be, and then leave the fewest places empty. */
static size_t held_for(cube_client *client, cube_tensor x) {
    if (lies_in_vectors(client, x, 3))
        return HELD_IN_VECTORS;
    const size_t width = width_for(x.shape[3], counts[ODD_COUNTS - 1].count);
    const held_count *held = counts;
    while (width * held->count < x.shape[3])
        held++;
    return held->count;
}

bool cube_library_suits_teams(const device *on, cube_tensor x) {
    return on->is_gpu && (is_float_of(x.dtype, 16, 32) || x.dtype == CUBE_U32) && x.shape[3] > 0 &&
           x.shape[0] * x.shape[1] == 1 && is_packed_matrix(x) && x.shape[3] <= MOST_COLUMNS;
}

teams_plan cube_library_plan_teams(const device *on, cube_tensor x) {
    const size_t columns = x.shape[3], size = cube_dtype_size(x.dtype);
    const size_t held = held_for(on->client, x), width = width_for(columns, held);
    const size_t at_once = TEAMS_UNITS / width;
    const size_t rounds =
        cube_max(cube_min((width >= 16 ? WIDE_SPAN_BYTES : SPAN_BYTES) / (at_once * columns * size),
                          x.shape[2] / (at_once * on->processors * TEAMS_RESIDENT)),
                 (size_t)1);
    const size_t rows = rounds * at_once;
    return (teams_plan){{(u32)columns, (u32)rows, (u32)width},
                        held,
                        cube_div_ceil(x.shape[2], rows),
                        (rows * columns + held) * size + 32};
}
