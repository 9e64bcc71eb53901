/* Tile loads and stores, at every offset, alignment and stride. */
#include "../harness/reference.h"

/* A view of rank 3 in a flat parent, whose other elements are sentinels. */
typedef struct window {
    i64 shape[3];
    i64 skip;  /* elements before the first */
    i64 slack; /* and after each row */
    i64 step;  /* between neighbours in a row */
    i64 at[3]; /* where the tile lies */
} window;

typedef struct mover {
    const cube_kernel *kernel;
    cube_dtype from, lane, to;
    i64 tile[3];
} mover;

enum { SENTINEL = 96, MARGIN = 32 };

static i64 pitch_of(window w) {
    return w.shape[2] * w.step + w.slack * w.step;
}

static i64 span_of(window w) {
    return w.shape[0] * w.shape[1] * pitch_of(w);
}

static cube_tensor view_in(cube_tensor parent, window w) {
    const cube_tensor run = cube_slice(parent, 0, w.skip, w.skip + span_of(w));
    const cube_shape shape = cube_shape(w.shape[0], w.shape[1], w.shape[2] + w.slack, w.step);
    return cube_slice(cube_index(cube_reshape(run, shape), 3, 0), 2, 0, w.shape[2]);
}

/* Where the tile's i-th element lies in the parent, or -1 outside the view. */
static i64 place_of(window w, const i64 *tile, i64 i) {
    const i64 at[] = {w.at[0] + i / tile[2] / tile[1], w.at[1] + i / tile[2] % tile[1],
                      w.at[2] + i % tile[2]};
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] < 0 || at[axis] >= w.shape[axis])
            return -1;
    return w.skip + (at[0] * w.shape[1] + at[1]) * pitch_of(w) + at[2] * w.step;
}

static void try_move(mover m, window from, window to, number pad) {
    const i64 given_count = from.skip + span_of(from) + MARGIN;
    const i64 count = to.skip + span_of(to) + MARGIN;
    const number *given = samples(m.from, given_count);
    number *expected = new_numbers(count);
    for (i64 i = 0; i < count; i++)
        expected[i] = held(m.to, SENTINEL);
    const cube_tensor x = tensor_of(HERE, m.from, given, given_count);
    const cube_tensor y = tensor_of(HERE, m.to, expected, count);
    OK(cube_launch_ref(client, m.kernel, cube_blocks(1), view_in(x, from), from.at[0], from.at[1],
                       from.at[2], (f64)pad, view_in(y, to), to.at[0], to.at[1], to.at[2]));
    for (i64 i = 0; i < m.tile[0] * m.tile[1] * m.tile[2]; i++) {
        const i64 source = place_of(from, m.tile, i);
        const number lane =
            source < 0 ? held(m.lane, pad) : converted(m.lane, m.from, given[source]);
        if (place_of(to, m.tile, i) >= 0)
            expected[place_of(to, m.tile, i)] = converted(m.to, m.lane, lane);
    }
    expect_values(HERE, y, expected, count);
    OK(cube_free(client, x));
    OK(cube_free(client, y));
}

static i64 random_below(i64 limit) {
    return (i64)(random_bits() % (u64)limit);
}

/* The tile hangs over any edge, or all of them, or misses the view, which may be empty. */
static window random_window(const i64 *tile) {
    window w = {{0}, random_below(17), random_below(4), random_below(4) ? 1 : 3, {0}};
    for (int axis = 0; axis < 3; axis++) {
        const bool plain = random_below(3) == 0 || (tile[axis] == 1 && random_below(8));
        w.shape[axis] = plain ? tile[axis] + 1 : random_below(tile[axis] + 4);
        w.at[axis] = plain ? random_below(2) : random_below(tile[axis] + 2) - tile[axis] / 2 - 1;
    }
    return w;
}

static void try_moves(mover m) {
    const number pads[] = {0, -3, 100.5, -INFINITY, NAN};
    const window exact = {{m.tile[0], m.tile[1], m.tile[2]}, 0, 0, 1, {0, 0, 0}};
    window w = exact;
    for (w.skip = 0; w.skip <= 16; w.skip++) {
        try_move(m, w, exact, 0);
        try_move(m, exact, w, 0);
    }
    for (int i = 0; i < 30; i++) {
        w = random_window(m.tile);
        try_move(m, w, i % 3 ? exact : random_window(m.tile), pads[i % 5]);
        try_move(m, exact, w, 0);
    }
    const i64 far[] = {INT64_MIN / 2, -(1LL << 32), 1LL << 32, INT64_MAX / 2};
    for (int i = 0; i < 12; i++) {
        w = exact;
        w.at[i % 3] = far[i % 4];
        try_move(m, w, exact, 5);
        try_move(m, exact, w, 5);
    }
}

#define MOVES(name, From, Lane, To, units, a, b, c) \
    cube_tile_kernel(name, cube_in(From, x, 3), cube_scalar(i64, x0), cube_scalar(i64, x1), \
                     cube_scalar(i64, x2), cube_scalar(f64, pad), cube_out(To, y, 3), \
                     cube_scalar(i64, y0), cube_scalar(i64, y1), cube_scalar(i64, y2), \
                     cube_units(units)) { \
        cube_tile(Lane, t, a, b, c); \
        cube_tile_load(t, x, cube_at(x0, x1, x2), pad); \
        cube_tile_store(y, t, cube_at(y0, y1, y2)); \
    } \
    TEST(name) { \
        const mover m = {cube_kernel_ref(name), \
                         cube_dtype_of(From), \
                         cube_dtype_of(Lane), \
                         cube_dtype_of(To), \
                         {a, b, c}}; \
        try_moves(m); \
    }

MOVES(tile_moves_bytes, i8, i8, i8, 32, 1, 3, 80)
MOVES(tile_moves_halves, bf16, f32, f16, 32, 1, 2, 136)
MOVES(tile_moves_words, f32, f32, f32, 128, 2, 3, 24)
MOVES(tile_moves_longs_in_odd_rows, i64, i64, i64, 32, 3, 2, 11)
MOVES(tile_moves_short_rows, i16, i32, u16, 256, 1, 37, 3)
MOVES(tile_moves_fp8_to_f64, e4m3, f32, f64, 32, 1, 1, 45)
MOVES(tile_moves_f64_to_fp8, f64, f32, e5m2, 32, 1, 2, 16)
MOVES(tile_moves_one_element, f32, i32, u8, 32, 1, 1, 1)

/* A tile of rank 1 in a view of rank 4, which starts early so that its pieces are aligned. */
cube_tile_kernel(tile_in_a_deeper_view, cube_in(i32, x, 4), cube_scalar(i32, layer),
                 cube_out(i32, y), cube_units(32)) {
    cube_tile(i32, t, 6);
    cube_tile_load(t, x, cube_at(layer, 1, 0, -(i32)cube_misalignment(x)), -1);
    cube_tile_store(y, t, cube_at(0));
}

TEST(a_tile_runs_along_the_last_axes) {
    const cube_tensor x = cube_slice(counting(CUBE_I32, cube_shape(2, 2, 1, 4), 0), 3, 1, 4);
    const cube_tensor y = zeros(CUBE_I32, cube_shape(6));
    OK(cube_launch(client, tile_in_a_deeper_view, cube_blocks(1), x, 1, y));
    EXPECT(y, -1, 13, 14, 15, -1, -1);
    OK(cube_launch(client, tile_in_a_deeper_view, cube_blocks(1), x, 2, y));
    EXPECT(y, -1, -1, -1, -1, -1, -1);
    const cube_tensor same = cube_broadcast(TENSOR(CUBE_I32, 9), cube_shape(1, 2, 1, 5));
    OK(cube_launch(client, tile_in_a_deeper_view, cube_blocks(1), same, 0, y));
    EXPECT(y, 9, 9, 9, 9, 9, -1);
}
