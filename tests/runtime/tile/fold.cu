/* Reductions and scans of tiles, on every axis. */
#include "../harness/reference.h"

static const operation operations[] = {OP_ADD, OP_MUL, OP_MIN, OP_MAX};

/* The tile has three axes here, of which `axis` is the one that is folded. */
static void try_folds(const cube_kernel *kernel, cube_dtype dtype, cube_shape shape, int axis) {
    const size_t *extents = shape.extents;
    const size_t count = extents[0] * extents[1] * extents[2];
    const size_t along = extents[axis];
    const size_t step = axis == 2 ? 1 : axis == 1 ? extents[2] : extents[1] * extents[2];
    cube_shape reduced_shape = shape;
    reduced_shape.extents[axis] = 1;
    for (int op = CUBE_SUM; op <= CUBE_MAX; op++)
        for (int exclusive = 0; exclusive < 2; exclusive++) {
            const number *given = exact_samples(operations[op], dtype, count);
            const cube_tensor reduced = zeros(dtype, reduced_shape);
            const cube_tensor scanned = zeros(dtype, shape);
            OK(cube_launch_ref(client, kernel, cube_blocks(1), op, exclusive,
                               cube_reshape(tensor_of(HERE, dtype, given, count), shape), reduced,
                               scanned));
            number *totals = new_numbers(count / along);
            number *running = new_numbers(count);
            for (size_t line = 0; line < count / along; line++) {
                number total = folded(operations[op], dtype, NULL, 0);
                for (size_t i = 0; i < along; i++) {
                    const size_t at = (line / step * along + i) * step + line % step;
                    const number before = total;
                    total = applied(operations[op], dtype, total, given[at]);
                    running[at] = exclusive ? before : total;
                }
                totals[line] = total;
            }
            expect_values(HERE, reduced, totals, count / along);
            expect_values(HERE, scanned, running, count);
        }
}

#define FOLDS(name, Type, units, a, b, c, axis) \
    cube_tile_kernel(name, cube_scalar(i32, op), cube_scalar(bool, exclusive), \
                     cube_in(Type, x, 3), cube_out(Type, reduced, 3), cube_out(Type, scanned, 3), \
                     cube_units(units)) { \
        cube_tile(Type, t, a, b, c); \
        cube_tile(Type, totals, axis == 0 ? 1 : a, axis == 1 ? 1 : b, axis == 2 ? 1 : c); \
        cube_tile_load(t, x, cube_at(0, 0, 0), 0); \
        cube_tile_reduce(totals, t, op, axis); \
        cube_tile_scan(t, op, axis, exclusive); \
        cube_tile_store(reduced, totals, cube_at(0, 0, 0)); \
        cube_tile_store(scanned, t, cube_at(0, 0, 0)); \
    } \
    TEST(name) { \
        try_folds(cube_kernel_ref(name), cube_dtype_of(Type), cube_shape(a, b, c), axis); \
    }

FOLDS(tile_folds_axis_0, i32, 32, 3, 5, 7, 0)
FOLDS(tile_folds_axis_1, f64, 128, 2, 9, 13, 1)
FOLDS(tile_folds_odd_rows, i16, 32, 2, 7, 19, 2)
FOLDS(tile_folds_rows_of_one_group, f32, 128, 1, 19, 16, 2)
FOLDS(tile_folds_rows_of_three_groups, u64, 32, 1, 5, 24, 2)
FOLDS(tile_folds_rows_of_two_planes, i32, 256, 1, 3, 256, 2)
FOLDS(tile_folds_one_long_row, f32, 128, 1, 1, 777, 2)
FOLDS(tile_folds_one_column, u8, 32, 1, 45, 1, 1)
FOLDS(tile_folds_one_element, i32, 32, 1, 1, 1, 2)

cube_tile_kernel(tile_totals, cube_in(f32, x, 2), cube_out(f32, y), cube_units(256),
                 cube_tile_lanes(2)) {
    cube_tile(f32, t, 37, 21);
    cube_tile_load(t, x, cube_at(0, 0), NAN);
    cube_store(y, 0, cube_tile_sum(t));
    cube_store(y, 1, cube_tile_prod(t));
    cube_store(y, 2, cube_tile_min(t));
    cube_store(y, 3, cube_tile_max(t));
}

TEST(a_whole_tile_folds_to_a_scalar) {
    enum { ROWS = 37, COLUMNS = 21, COUNT = ROWS * COLUMNS };
    const cube_tensor y = zeros(CUBE_F32, cube_shape(4));
    for (int op = CUBE_SUM; op <= CUBE_MAX; op++) {
        const number *given = exact_samples(operations[op], CUBE_F32, COUNT);
        OK(cube_launch(client, tile_totals, cube_blocks(1),
                       matrix_of(CUBE_F32, given, ROWS, COLUMNS), y));
        EXPECT(cube_index(y, 0, op), folded(operations[op], CUBE_F32, given, COUNT));
    }
    OK(cube_launch(client, tile_totals, cube_blocks(1),
                   zeros(CUBE_F32, cube_shape(ROWS, COLUMNS - 1)), y));
    EXPECT(y, NAN, NAN, NAN, NAN);
}

cube_tile_kernel(tile_largest_of_four, cube_in(i32, x), cube_scalar(i32, op), cube_out(i32, y)) {
    cube_tile(i32, t, 4);
    cube_tile_load(t, x, cube_at(0), cube_identity(i32, CUBE_MAX));
    cube_store(y, 0, cube_tile_max(t));
    cube_tile_scan(t, op, 0, false);
    cube_store(y, 1, cube_tile_min(t));
}

TEST(padding_does_not_win_a_maximum) {
    const cube_tensor x = TENSOR(CUBE_I32, -5, -3, -9);
    const cube_tensor y = zeros(CUBE_I32, cube_shape(2));
    OK(cube_launch(client, tile_largest_of_four, cube_blocks(1), x, (i32)CUBE_MAX, y));
    EXPECT(y, -3, -5);
    OK(cube_launch(client, tile_largest_of_four, cube_blocks(1), x, (i32)CUBE_MEAN, y));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "CUBE_SUM, CUBE_PROD, CUBE_MIN or CUBE_MAX");
}
