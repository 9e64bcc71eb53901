/* min, max and their relatives, with NaN, infinities and both zeros. */
#include "../harness/reference.h"

#define CUBE_TYPES f32, f64
#include CUBE_GENERIC_BEGIN

/* Each cube is two units, which hold a pair. `cells` starts as two copies of row 0. */
cube_kernel(extremes, cube_in(T, x, 2), cube_out(T, y, 2), cube_out(T, cells, 2)) {
    const T a = cube_load(x, 0, CUBE_POS);
    const T b = cube_load(x, 1, CUBE_POS);
    const T mine = UNIT_POS ? b : a;
    cube_vec(T, 2) pair = cube_vec_splat(T, 2, a);
    pair[1] = b;
    const T results[] = {cube_min(a, b),
                         cube_max(a, b),
                         cube_plane_min(mine),
                         cube_plane_max(mine),
                         cube_block_inclusive_min(mine),
                         cube_block_max(mine),
                         cube_vec_min(pair),
                         cube_max(pair, b)[0],
                         cube_fmin(a, b),
                         cube_fmax(a, b),
                         cube_abs(a),
                         cube_clamp(a, -1, 2),
                         (T)(cube_is_nan(a) + 2 * cube_is_inf(a) + 4 * cube_is_finite(a)),
                         (T)cube_is_nan(cube_block_sum(mine))};
    if (UNIT_POS == 0)
        return;
    for (u32 i = 0; i < sizeof results / sizeof *results; i++)
        cube_store(y, CUBE_POS, i, results[i]);
    cube_atomic_min(cells, 0, CUBE_POS, b);
    cube_atomic_max(cells, 1, CUBE_POS, b);
}

TEST(nan_propagates_and_negative_zero_is_lower) {
    enum { COUNT = 1024, RESULTS = 14 };
    static const char *const names[] = {"min",      "max",      "plane min",    "plane max",
                                        "scan min", "cube max", "min of lanes", "max of vectors"};
    const cube_dtype dtype = cube_dtype_of(T);
    const number *given = sample_pairs(dtype, COUNT);
    number *twice = new_numbers(2 * COUNT);
    memcpy(twice, given, COUNT * sizeof *given);
    memcpy(twice + COUNT, given, COUNT * sizeof *given);
    const cube_tensor y = zeros(dtype, cube_shape(COUNT, RESULTS));
    const cube_tensor cells = matrix_of(dtype, twice, 2, COUNT);
    OK(cube_launch(client, extremes, cube_grid(cube_xyz(COUNT), cube_xyz(2)),
                   matrix_of(dtype, given, 2, COUNT), y, cells));

    const number *row = values_of(HERE, y);
    const number *updated = values_of(HERE, cells);
    const number infinity = decoded(CUBE_F16, 0x7c00);
    const number nan = decoded(CUBE_F16, 0x7fff);
    for (size_t i = 0; i < COUNT; i++, row += RESULTS) {
        const number a = given[i];
        const number b = given[COUNT + i];
        const number ends[] = {applied(OP_MIN, dtype, a, b), applied(OP_MAX, dtype, a, b)};
        const number magnitude = applied(OP_ABS, dtype, a, 0);
        for (size_t k = 0; k < 8; k++)
            expect_same(HERE, names[k], i, row[k], ends[k % 2]);
        expect_same(HERE, "atomic min", i, updated[i], ends[0]);
        expect_same(HERE, "atomic max", i, updated[COUNT + i], ends[1]);
        expect_same(HERE, "fmin", i, row[8], applied(OP_FMIN, dtype, a, b));
        expect_same(HERE, "fmax", i, row[9], applied(OP_FMAX, dtype, a, b));
        expect_same(HERE, "abs", i, row[10], magnitude);
        expect_same(HERE, "clamp", i, row[11],
                    applied(OP_MIN, dtype, applied(OP_MAX, dtype, a, -1), 2));
        expect_same(HERE, "class", i, row[12],
                    is_same(a, nan)                ? 1
                    : is_same(magnitude, infinity) ? 2
                                                   : 4);
        expect_same(HERE, "sum is NaN", i, row[13], is_same(applied(OP_ADD, dtype, a, b), nan));
    }
}

cube_kernel(raise_cell, cube_out(T, cell)) {
    cube_atomic_max(cell, 0, cube_bitcast(f32, 0x80000000));
    cube_atomic_max(cell, 0, -1);
}

TEST(atomic_max_keeps_negative_zero) {
    const cube_tensor cell = TENSOR(cube_dtype_of(T), -0x1.fffffep127);
    OK(cube_launch(client, raise_cell, ONE_CUBE(1), cell));
    expect_same(HERE, "cell", 0, *values_of(HERE, cell), decoded(CUBE_F32, 0x80000000));
}

#include CUBE_GENERIC_END
