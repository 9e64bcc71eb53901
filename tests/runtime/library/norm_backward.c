/* cube_layer_norm_backward and cube_rms_norm_backward. */
#include "rows.h"

static layout layout_beside(const trial *t) {
    return t->x_layout == ALIGNED ? ALIGNED : any_layout();
}

static array gradient_of(const trial *t, cube_shape shape, bool wanted, bool accumulates) {
    return wanted ? new_result(mixed_dtype(t), shape, layout_beside(t), accumulates) : ABSENT;
}

static void add_term(running *sum, number term, number unit) {
    sum->value += term;
    sum->slack += unit * fabsl(term);
}

static void expect_gradient(const trial *t, const char *what, array made, const running *expected) {
    if (cube_is_none(made.view))
        return;
    const number *actual = results_of(t, made);
    for (size_t i = 0; i < cube_elements(made.view); i++) {
        const number old = made.values ? made.values[i] : 0;
        expect_near(t, what, i, made.view.dtype, actual[i], expected[i].value + old,
                    expected[i].slack + 2 * roundoff(working_dtype(t->dtype)) * fabsl(old));
    }
}

void check_norm_backward(trial t, bool centred) {
    const size_t columns = line_length(&t);
    const cube_dtype working = working_dtype(t.dtype);
    cube_shape by_row = t.shape;
    by_row.rank--;
    cube_norm_options options = {.accumulate = t.out_layout != IN_PLACE && below(2),
                                 .accumulate_weights = below(2)};
    const array x = new_input(&t);
    const array dy =
        new_input(&(trial){mixed_dtype(&t), t.shape, layout_beside(&t), .fill = centred_operand});
    const array weight =
        below(4) ? new_result(mixed_dtype(&t), cube_shape(columns), any_layout(), true) : ABSENT;
    const array mean = centred ? new_result(working, by_row, any_layout(), true) : ABSENT;
    const array rstd = new_result(working, by_row, any_layout(), true);
    const array dx =
        t.out_layout == IN_PLACE
            ? (array){dy.view, dy.whole, NULL}
            : gradient_of(&t, t.shape, t.x_layout == ALIGNED || below(8), options.accumulate);
    const array dweight =
        gradient_of(&t, cube_shape(columns), below(8), options.accumulate_weights);
    const array dbias =
        gradient_of(&t, cube_shape(columns), centred && below(8), options.accumulate_weights);
    options.mean = mean.view;
    options.rstd = rstd.view;
    if (centred)
        OK(cube_layer_norm_backward(client, dx.view, dweight.view, dbias.view, dy.view, x.view,
                                    weight.view, &options));
    else
        OK(cube_rms_norm_backward(client, dx.view, dweight.view, dy.view, x.view, weight.view,
                                  &options));

    const size_t count = cube_elements(x.view);
    const number unit = 32 * roundoff(working);
    running *of_x = scratch(count * sizeof *of_x), *of_weight = scratch(columns * sizeof *of_x);
    running *of_bias = scratch(columns * sizeof *of_x);
    for (size_t row = 0; row * columns < count; row++) {
        const number *values = x.values + row * columns, *slopes = dy.values + row * columns;
        const number centre = centred ? mean.values[row] : 0, scale = rstd.values[row];
        running shift = {0, 0}, pull = {0, 0};
        for (size_t i = 0; i < columns; i++) {
            const number normed = (values[i] - centre) * scale;
            const number g = slopes[i] * (weight.values ? weight.values[i] : 1);
            add_term(&shift, centred ? g / columns : 0, unit);
            add_term(&pull, g * normed / columns, unit);
            add_term(&of_weight[i], slopes[i] * normed, unit);
            add_term(&of_bias[i], slopes[i], unit);
            add_term(&of_x[row * columns + i], g * scale, unit);
        }
        for (size_t i = 0; i < columns; i++) {
            const number normed = (values[i] - centre) * scale;
            of_x[row * columns + i].value -= (shift.value + normed * pull.value) * scale;
            of_x[row * columns + i].slack +=
                (shift.slack + fabsl(normed) * pull.slack) * fabsl(scale);
        }
    }
    expect_gradient(&t, "dx", dx, of_x);
    expect_gradient(&t, "dweight", dweight, of_weight);
    expect_gradient(&t, "dbias", dbias, of_bias);
    end_trial();
}

static void check_either(trial t) {
    check_norm_backward(t, below(2));
}

TEST(the_norms_gradients_take_any_shape_and_layout) {
    try_any_layout(check_either);
}

TEST(the_norms_gradients_take_long_rows_and_many_short_ones) {
    check_either(row_trial(CUBE_F32, 2, 66000, spread));
    check_either(row_trial(CUBE_BF16, by_backend(100, 70001, 70001), 3, spread));
}

TEST(a_gpu_holds_aligned_rows_of_up_to_8192_columns) {
    static const size_t lengths[] = {8, 256, 264, 768, 2048, 4096, 4104, 8192, 8200};
    for (size_t round = 0; round < LENGTH(lengths) * by_backend(1, 1, 3); round++) {
        const size_t columns = lengths[round % LENGTH(lengths)];
        trial t =
            row_trial(random_dtype(CUBE_F16, CUBE_F32), columns < 1000 ? 37 : 3, columns, spread);
        t.x_layout = ALIGNED;
        check_either(t);
        expect_path(HERE, columns > 8192 ? "norm/backward"
                                         : on_gpu_else("norm/backward_held", "norm/backward"));
    }
}

/* y = 3 * x / sqrt(mean(x^2)) for x = (3, 4), by hand. */
TEST(rms_norm_backward_takes_what_the_forward_pass_wrote) {
    const cube_tensor x = TENSOR(CUBE_F64, 3, 4), weight = TENSOR(CUBE_F64, 3, 3);
    const cube_tensor dx = zeros(CUBE_F64, cube_shape(2)), dweight = zeros(CUBE_F64, cube_shape(2));
    const cube_norm_options options = {1e-30, .rstd = zeros(CUBE_F64, cube_shape(1))};
    OK(cube_rms_norm(client, dx, x, weight, &options));
    OK(cube_rms_norm_backward(client, dx, dweight, TENSOR(CUBE_F64, 1, 0), x, weight, &options));
    expect_all(HERE, cube_index(dx, 0, 0), 3 * 16 / (25 * sqrtl(12.5)), 1e-14);
    expect_all(HERE, cube_index(dx, 0, 1), -3 * 12 / (25 * sqrtl(12.5)), 1e-14);
    expect_all(HERE, cube_index(dweight, 0, 0), 3 / sqrtl(12.5), 1e-14);
}

static cube_status weight_gradient(cube_tensor out, cube_tensor x) {
    const cube_tensor rows = cube_reshape(x, cube_shape(cube_elements(x) / 256, 256));
    const cube_norm_options options = {.rstd = cube_index(rows, 1, 0)};
    return cube_rms_norm_backward(client, CUBE_NONE, out, rows, rows, CUBE_NONE, &options);
}

TEST(the_norms_gradients_repeat_bit_for_bit) {
    expect_repeatable(weight_gradient, zeros(CUBE_F32, cube_shape(256)), mixed_sizes());
}

TEST(the_norms_gradients_say_what_is_wrong) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(2, 3)), dx = zeros(CUBE_F32, cube_shape(2, 3));
    const cube_tensor two = zeros(CUBE_F32, cube_shape(2)), none = CUBE_NONE;
    const cube_norm_options options = {.rstd = two};
    REFUSED(cube_rms_norm_backward(client, dx, none, x, x, none, NULL),
            "cube_rms_norm_backward: 'rstd' is CUBE_NONE, but is needed");
    REFUSED(cube_layer_norm_backward(client, dx, none, none, x, x, none, &options),
            "'mean' is CUBE_NONE");
    REFUSED(cube_rms_norm_backward(client, x, none, dx, x, none, &options), "'dx' overlaps 'x'");
    REFUSED(cube_rms_norm_backward(client, dx, none, two, x, none, &options),
            "'dy' has shape [2], where [2, 3] is needed");
    REFUSED(
        cube_rms_norm_backward(client, dx, zeros(CUBE_F32, cube_shape(2)), x, x, none, &options),
        "'dweight' has shape [2], where [3] is needed");
}
