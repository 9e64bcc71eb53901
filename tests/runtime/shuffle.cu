/* Votes and shuffles, in whole and partial planes. */
#include "harness/reference.h"

static const size_t shapes[][2] = {{1, 1}, {5, 1}, {32, 1}, {33, 1}, {48, 1}, {9, 13}};
enum { SHAPES = sizeof shapes / sizeof *shapes, VOTES = 6, MOVES = 5 };

static cube_grid grid_of(size_t shape) {
    return cube_grid(cube_xyz(1), cube_xyz(shapes[shape][0], shapes[shape][1]));
}

static size_t plane_width(size_t unit, size_t units) {
    return units - unit / 32 * 32 < 32 ? units - unit / 32 * 32 : 32;
}

/* The condition is a float, so that one below 1 must count as true. */
cube_kernel(vote, cube_in(f32, x), cube_out(u32, y, 2)) {
    const f32 mine = cube_load(x, UNIT_POS);
    const u32 results[VOTES] = {cube_plane_ballot(mine), cube_plane_any(mine),
                                cube_plane_all(mine),    cube_plane_elect(),
                                cube_block_any(mine),    cube_block_all(mine)};
    for (u32 i = 0; i < VOTES; i++)
        cube_store(y, UNIT_POS, i, results[i]);
}

static void expect_votes(size_t shape, const number *given) {
    const size_t units = shapes[shape][0] * shapes[shape][1];
    const cube_tensor y = zeros(CUBE_U32, cube_shape(units, VOTES));
    OK(cube_launch(client, vote, grid_of(shape), tensor_of(HERE, CUBE_F32, given, units), y));
    const bool any = folded(OP_MAX, CUBE_F32, given, units) != 0;
    const bool all = folded(OP_MIN, CUBE_F32, given, units) != 0;
    for (size_t unit = 0; unit < units; unit++) {
        const size_t width = plane_width(unit, units);
        u64 ballot = 0;
        for (size_t lane = 0; lane < width; lane++)
            ballot |= (u64)(given[unit / 32 * 32 + lane] != 0) << lane;
        EXPECT(cube_index(y, 0, unit), ballot, ballot != 0, ballot + 1 == 1ULL << width,
               unit % 32 == 0, any, all);
    }
}

TEST(votes_count_the_units_that_exist) {
    for (size_t shape = 0; shape < SHAPES; shape++) {
        const size_t units = shapes[shape][0] * shapes[shape][1];
        number *given = new_numbers(units);
        for (int all = 0; all < 2; all++) {
            for (size_t i = 0; i < units; i++)
                given[i] = 0.25 * all;
            expect_votes(shape, given);
            given[units - 1] = 0.25 * !all;
            expect_votes(shape, given);
        }
        for (size_t i = 0; i < units; i++)
            given[i] = 0.25 * (number)(random_bits() % 2);
        expect_votes(shape, given);
    }
}

/* Each unit offers its position, so the results say where they came from. */
cube_kernel(shuffle, cube_scalar(i64, amount), cube_in(i32, sources), cube_out(u32, y, 2)) {
    const u32 from[MOVES] = {
        cube_plane_shuffle(UNIT_POS, cube_load(sources, UNIT_POS)),
        cube_plane_broadcast(UNIT_POS, amount), cube_plane_shuffle_xor(UNIT_POS, amount),
        cube_plane_shuffle_up(UNIT_POS, amount), cube_plane_shuffle_down(UNIT_POS, amount)};
    for (u32 move = 0; move < MOVES; move++)
        cube_store(y, UNIT_POS, move, from[move]);
}

TEST(a_unit_keeps_its_value_where_the_other_lane_does_not_exist) {
    const i64 amounts[] = {0, 1, 3, 16, 21, 31, 32, 33, -1, 1LL << 32};
    for (size_t trial = 0; trial < SHAPES * sizeof amounts / sizeof *amounts; trial++) {
        const size_t shape = trial % SHAPES;
        const size_t units = shapes[shape][0] * shapes[shape][1];
        const i64 amount = amounts[trial / SHAPES];
        number *sources = new_numbers(units);
        for (size_t i = 0; i < units; i++)
            sources[i] = (number)(random_bits() % 40) - 4;
        const cube_tensor y = zeros(CUBE_U32, cube_shape(units, MOVES));
        OK(cube_launch(client, shuffle, grid_of(shape), amount,
                       tensor_of(HERE, CUBE_I32, sources, units), y));

        const number *actual = values_of(HERE, y);
        for (size_t i = 0; i < units * MOVES; i++) {
            const size_t unit = i / MOVES;
            const size_t lane = unit % 32;
            const size_t step = amount < 0 ? 32 : (size_t)amount;
            const size_t lanes[MOVES] = {(size_t)(i64)sources[unit], step, lane ^ step, lane - step,
                                         lane + step};
            const size_t from =
                lanes[i % MOVES] < plane_width(unit, units) ? lanes[i % MOVES] : lane;
            expect_same(HERE, "source", i, actual[i], unit - lane + from);
        }
    }
}

/* Seven bytes, so the last word is partial. */
typedef struct odd {
    u8 bytes[7];
} odd;

cube_kernel(shuffle_types, cube_in(f64, x), cube_out(f64, y, 2)) {
    const f64 mine = cube_load(x, UNIT_POS);
    const odd bytes = {{1, 0, 0, (u8)mine, 0, 0, (u8)(mine + 1)}};
    const odd other = cube_plane_shuffle_xor(bytes, 1);
    cube_store(y, UNIT_POS, 0, cube_plane_shuffle_xor(mine, 1));
    cube_store(y, UNIT_POS, 1, cube_plane_shuffle_xor((i8)-mine, 1));
    cube_store(y, UNIT_POS, 2, cube_plane_shuffle_xor((i64)mine << 40, 1) >> 40);
    cube_store(y, UNIT_POS, 3, cube_plane_shuffle_xor(cube_cast(f16, mine), 1));
    cube_store(y, UNIT_POS, 4, cube_plane_shuffle_xor(cube_cast(e4m3, mine), 1));
    cube_store(y, UNIT_POS, 5, cube_plane_shuffle_xor(mine > 4, 1));
    cube_store(y, UNIT_POS, 6, other.bytes[0] + other.bytes[3] * other.bytes[6]);
    cube_store(y, UNIT_POS, 7,
               cube_vec_sum(cube_plane_shuffle_xor(cube_vec_splat(i16, 8, mine), 1)));
}

TEST(shuffles_move_values_of_any_type) {
    const cube_tensor y = zeros(CUBE_F64, cube_shape(3, 8));
    OK(cube_launch(client, shuffle_types, ONE_CUBE(3), TENSOR(CUBE_F64, 3 + 0x1p-40, 5.5, 7), y));
    EXPECT(cube_index(y, 0, 0), 5.5, -5, 5, 5.5, 5.5, 1, 31, 40);
    EXPECT(cube_index(y, 0, 1), 3 + 0x1p-40, -3, 3, 3, 3, 0, 13, 24);
    EXPECT(cube_index(y, 0, 2), 7, -7, 7, 7, 7, 1, 57, 56);
}
