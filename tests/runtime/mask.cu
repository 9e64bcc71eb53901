/* Comparisons of vectors, choices by a mask, and folds of a vector's lanes. */
#include "harness/reference.h"

#define LANES 4
#define VECTORS 256

#define CUBE_TYPES TEST_INTS, TEST_REALS
#include CUBE_GENERIC_BEGIN

/* `x` has rows a and b, to compare, and then one for each of OP_ADD to OP_MAX. Bit k of `truths` is
 * comparison k. */
cube_kernel(on_lanes, cube_in(T, x, 2), cube_out(T, truths, 2), cube_out(T, chosen, 2),
            cube_out(T, folds, 2), cube_out(__typeof__(+(T)0), dots)) {
    cube_vec(T, LANES) rows[6];
    for (u32 row = 0; row < 6; row++)
        rows[row] = cube_load_vec(x, row, UNIT_POS * LANES, LANES);
    const cube_vec(T, LANES) a = rows[0];
    const cube_vec(T, LANES) b = rows[1];
    const cube_vec(T, LANES) bits =
        cube_vec_cast(T, ((a == b) & 1) | ((a != b) & 2) | ((a < b) & 4) | ((a <= b) & 8) |
                             ((a > b) & 16) | ((a >= b) & 32) | ((a > 1) & 64));
    const T results[6] = {cube_vec_sum(rows[2]), cube_vec_prod(rows[3]), cube_vec_min(rows[4]),
                          cube_vec_max(rows[5]), cube_vec_any(a < b),    cube_vec_all(a < b)};
    cube_store_vec(truths, UNIT_POS, 0, bits);
    cube_store_vec(chosen, UNIT_POS, 0, cube_vec_select(a < b, a, cube_vec_select(a > b, b, 7)));
    cube_store(dots, UNIT_POS, cube_vec_dot(rows[2], rows[4]));
    for (u32 i = 0; i < 6; i++)
        cube_store(folds, UNIT_POS, i, results[i]);
}

TEST(vectors_compare_select_and_fold) {
    enum { COUNT = VECTORS * LANES };
    const cube_dtype dtype = cube_dtype_of(T);
    const cube_dtype promoted = sizeof(T) < 4 ? CUBE_I32 : dtype;
    number *x = new_numbers(6 * COUNT);
    memcpy(x, sample_pairs(dtype, COUNT), 2 * COUNT * sizeof *x);
    for (int op = 0; op < 4; op++)
        memcpy(x + (2 + op) * COUNT, exact_samples((operation)op, dtype, COUNT), COUNT * sizeof *x);
    const cube_tensor truths = zeros(dtype, cube_shape(VECTORS, LANES));
    const cube_tensor chosen = zeros(dtype, cube_shape(VECTORS, LANES));
    const cube_tensor folds = zeros(dtype, cube_shape(VECTORS, 6));
    const cube_tensor dots = zeros(promoted, cube_shape(VECTORS));
    OK(cube_launch(client, on_lanes, ONE_CUBE(VECTORS), matrix_of(dtype, x, 6, COUNT), truths,
                   chosen, folds, dots));

    const number *truth = values_of(HERE, truths);
    const number *choice = values_of(HERE, chosen);
    const number *fold = values_of(HERE, folds);
    const number *dot = values_of(HERE, dots);
    for (size_t vector = 0; vector < VECTORS; vector++, fold += 6) {
        int below = 0;
        number sum = 0;
        for (size_t i = vector * LANES; i < (vector + 1) * LANES; i++) {
            const number a = x[i];
            const number b = x[COUNT + i];
            expect_same(HERE, "comparisons", i, truth[i],
                        (a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a <= b) + 16 * (a > b) +
                            32 * (a >= b) + 64 * (a > 1));
            expect_same(HERE, "select", i, choice[i], a < b ? a : a > b ? b : 7);
            below += a < b;
            sum = applied(OP_ADD, promoted, sum,
                          applied(OP_MUL, promoted, x[2 * COUNT + i], x[4 * COUNT + i]));
        }
        for (int op = 0; op < 4; op++)
            expect_same(HERE, "fold", vector, fold[op],
                        folded((operation)op, dtype, x + (2 + op) * COUNT + vector * LANES, LANES));
        expect_same(HERE, "any", vector, fold[4], below > 0);
        expect_same(HERE, "all", vector, fold[5], below == LANES);
        expect_same(HERE, "dot", vector, dot[vector], sum);
    }
}

#include CUBE_GENERIC_END
