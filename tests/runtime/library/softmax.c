/* cube_softmax. */
#include "rows.h"

void check_softmax(trial t) {
    const array x = new_input(&t);
    const array out = t.out_layout == IN_PLACE ? x : new_output(t.dtype, t.shape, t.out_layout);
    OK(cube_softmax(client, out.view, x.view));
    const number *actual = results_of(&t, out);
    const size_t columns = line_length(&t);
    const number unit = roundoff(working_dtype(t.dtype));
    const number flushed = t.dtype == CUBE_F64 ? 0x1p-1021 : 0x1p-125;
    number *powers = new_numbers(columns);
    for (size_t first = 0; first < cube_elements(x.view); first += columns) {
        const number *row = x.values + first;
        number top = -INFINITY;
        number sum = 0;
        for (size_t i = 0; i < columns; i++)
            top = row[i] > top ? row[i] : top;
        for (size_t i = 0; i < columns; i++)
            sum += powers[i] = expl(row[i] - top);
        /* An error in the exponent is a relative error in the result. */
        for (size_t i = 0; i < columns; i++) {
            const number expected = powers[i] / sum;
            const number slack =
                expected > 0 ? expected * unit * (16 + 3 * (top - row[i])) + flushed : 0;
            expect_near(&t, "softmax", first + i, t.dtype, actual[first + i], expected, slack);
        }
    }
    end_trial();
}

TEST(softmax_takes_any_shape_and_layout) {
    try_any_layout(check_softmax);
}

TEST(softmax_is_right_in_every_tile) {
    try_every_tile(check_softmax);
}

TEST(softmax_takes_long_rows_and_very_many_short_ones) {
    try_extreme_shapes(check_softmax);
}

/* Whole chunks and whole stretches of a long row are masked. */
static number mostly_masked(const trial *t, size_t index) {
    const size_t tenth = index % line_length(t) * 10 / line_length(t);
    return tenth == 7 ? spread(t, index) : -INFINITY;
}

static number all_masked(const trial *t, size_t index) {
    (void)t, (void)index;
    return -INFINITY;
}

static number near_f32_limits(const trial *t, size_t index) {
    (void)t, (void)index;
    return below(2) ? 0x1.fep127 : -0x1.fep127;
}

static number far_apart(const trial *t, size_t index) {
    return 30 * spread(t, index) - 1000;
}

TEST(softmax_takes_masks_and_extreme_values) {
    try_values(check_softmax, CUBE_BF16, mostly_masked);
    try_values(check_softmax, CUBE_F64, mostly_masked);
    try_values(check_softmax, CUBE_F16, all_masked);
    try_values(check_softmax, CUBE_F32, with_specials);
    try_values(check_softmax, CUBE_F32, with_large_mean);
    try_values(check_softmax, CUBE_F32, far_apart);
    try_values(check_softmax, CUBE_F16, near_f16_limits);
    try_values(check_softmax, CUBE_BF16, near_f32_limits);
}

TEST(softmax_of_4096_masked_columns_and_a_zero_is_exact) {
    enum { COUNT = 4097 };
    number *given = new_numbers(COUNT);
    number *expected = new_numbers(COUNT);
    for (size_t i = 0; i < COUNT - 1; i++)
        given[i] = -INFINITY;
    expected[COUNT - 1] = 1;
    for (cube_dtype dtype = CUBE_F16; dtype <= CUBE_F64; dtype++) {
        const cube_tensor x = tensor_of(HERE, dtype, given, COUNT);
        OK(cube_softmax(client, x, x));
        expect_values(HERE, x, expected, COUNT);
    }
}

TEST(softmax_says_what_is_wrong) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(2, 2));
    const cube_tensor whole = zeros(CUBE_I32, cube_shape(2, 2));
    const cube_tensor single = zeros(CUBE_F32, cube_shape());
    REFUSED(cube_softmax(client, whole, whole), "cube_softmax: 'x' is i32, where f16, bf16");
    REFUSED(cube_softmax(client, whole, x), "'out' is i32, where f32 is needed");
    REFUSED(cube_softmax(client, single, x), "'out' has shape [], where [2, 2] is needed");
    REFUSED(cube_softmax(client, single, single), "rank 0, so it has no last axis");
    REFUSED(cube_softmax(client, cube_transpose(x, 0, 1), x), "is not the same view");
}
