/* cube_top_k. */
#include "rows.h"

static const number *ranked;

static int best_first(const void *one, const void *other) {
    const size_t i = *(const size_t *)one, j = *(const size_t *)other;
    const number a = ranked[i], b = ranked[j];
    if (is_same(a, b))
        return i < j ? -1 : 1;
    return isnan(a) || a > b || (a == b && signbit(b)) ? -1 : 1;
}

void check_top_k(trial t, size_t k) {
    const size_t columns = line_length(&t);
    cube_shape shape = t.shape;
    shape.extents[shape.rank - 1] = k;
    const array x = new_input(&t);
    const array indices = new_output(CUBE_I64, shape, any_layout());
    const array values = below(4) ? new_output(t.dtype, shape, any_layout()) : ABSENT;
    OK(cube_top_k(client, values.view, indices.view, x.view));
    const number *found = results_of(&t, indices);
    const number *best = cube_is_none(values.view) ? NULL : results_of(&t, values);
    size_t *order = scratch(columns * sizeof *order);
    for (size_t row = 0; row * k < cube_elements(indices.view); row++) {
        ranked = x.values + row * columns;
        for (size_t i = 0; i < columns; i++)
            order[i] = i;
        qsort(order, columns, sizeof *order, best_first);
        for (size_t i = 0; i < k; i++) {
            expect_near(&t, "the index", row * k + i, EXACTLY, found[row * k + i], order[i], 0);
            if (best)
                expect_same(HERE, "the value", row * k + i, best[row * k + i], ranked[order[i]]);
        }
    }
    end_trial();
}

static number with_ties(const trial *t, size_t index) {
    static const number few[] = {0, -0.0, 1, -1, NAN, INFINITY, -INFINITY};
    return below(2) ? few[below(is_real(t->dtype) ? LENGTH(few) : 3)] : centred_operand(t, index);
}

TEST(top_k_breaks_ties_by_column_and_puts_nan_first) {
    for (cube_dtype dtype = CUBE_I8; dtype <= CUBE_F64; dtype++)
        check_top_k(row_trial(dtype, 2, 200, with_ties), 200);
}

TEST(top_k_takes_a_vocabulary_and_any_k) {
    check_top_k(row_trial(CUBE_F32, by_backend(1, 3, 3), by_backend(17000, 300000, 300000), spread),
                40);
    check_top_k(row_trial(CUBE_BF16, 1, by_backend(2100, 20000, 20000), spread), 1500);
}

TEST(top_k_says_what_is_wrong) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(2, 3)),
                      two = zeros(CUBE_I64, cube_shape(2, 2));
    REFUSED(cube_top_k(client, CUBE_NONE, zeros(CUBE_I64, cube_shape(2, 4)), x),
            "cube_top_k: k is 4, but a row of 'x' has 3 elements");
    REFUSED(cube_top_k(client, CUBE_NONE, zeros(CUBE_I32, cube_shape(2, 2)), x),
            "'indices' is i32, where i64");
    REFUSED(cube_top_k(client, zeros(CUBE_F32, cube_shape(2, 3)), two, x),
            "'values' has shape [2, 3], where [2, 2] is needed");
    REFUSED(cube_top_k(client, cube_slice(x, 1, 0, 2), two, x), "'values' overlaps 'x'");
}
