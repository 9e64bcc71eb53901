/* cube_layer_norm and cube_rms_norm. */
#include "rows.h"

/* A weight or a bias, which may be absent. */
static array by_column(const trial *t) {
    const layout how = t->x_layout == PACKED && below(4) ? PACKED : (layout)below(BROADCAST + 1);
    const trial column = {mixed_dtype(t), cube_shape(line_length(t)), how, .fill = spread};
    return below(3) ? new_input(&column) : (array){.view = CUBE_NONE};
}

/* A mean or an rstd in either of its shapes, or absent in either spelling. */
static array by_row(const trial *t, bool allowed) {
    if (!allowed || below(3) == 0 || line_length(t) == 0)
        return below(2) ? (array){.view = CUBE_NONE} : (array){0};
    cube_shape shape = t->shape;
    shape.extents[shape.rank - 1] = 1;
    shape.rank -= below(2);
    return new_output(working_dtype(t->dtype), shape, (layout)below(SHUFFLED + 1));
}

/* The mean is origin + centre, which keeps a large one from costing the reference precision. */
typedef struct moments {
    number origin, centre, variance;
} moments;

static moments moments_of(const number *row, size_t columns, bool centred) {
    moments m = {centred ? row[0] : 0, 0, 0};
    for (size_t i = 0; i < columns && centred; i++)
        m.centre += row[i] - m.origin;
    m.centre /= columns;
    for (size_t i = 0; i < columns; i++)
        m.variance += (row[i] - m.origin - m.centre) * (row[i] - m.origin - m.centre);
    m.variance /= columns;
    return m;
}

static void check_norm(trial t, bool centred) {
    const array x = new_input(&t);
    const array out =
        t.out_layout == IN_PLACE ? x : new_output(mixed_dtype(&t), t.shape, t.out_layout);
    const array weight = by_column(&t);
    const array bias = centred ? by_column(&t) : (array){.view = CUBE_NONE};
    const bool has_options = below(5);
    const array mean = by_row(&t, has_options && centred);
    const array rstd = by_row(&t, has_options);
    const cube_norm_options options = {has_options && below(2) ? 0.25 : 0, mean.view,
                                       .rstd = rstd.view};
    const cube_norm_options *given = has_options ? &options : NULL;
    OK(centred ? cube_layer_norm(client, out.view, x.view, weight.view, bias.view, given)
               : cube_rms_norm(client, out.view, x.view, weight.view, given));

    const number *actual = results_of(&t, out);
    const number *means = mean.whole.rank ? results_of(&t, mean) : NULL;
    const number *scales = rstd.whole.rank ? results_of(&t, rstd) : NULL;
    const size_t columns = line_length(&t);
    const cube_dtype working = working_dtype(t.dtype);
    const number unit = 12 * roundoff(working);
    for (size_t row = 0, at = 0; at < cube_elements(x.view); row++) {
        const moments m = moments_of(x.values + at, columns, centred);
        const number scale = 1 / sqrtl(m.variance + (options.eps > 0 ? options.eps : 1e-5));
        /* The second round rounds what the first has left of the mean. */
        const number left = fabsl(m.centre) + unit * fabsl(m.origin);
        const number drift = centred ? unit * (sqrtl(m.variance) + left) : 0;
        if (means && isfinite(m.variance))
            expect_near(&t, "mean", row, working, means[row], m.origin + m.centre, drift);
        if (scales)
            expect_near(&t, "rstd", row, working, scales[row], scale, unit * scale);
        for (size_t i = 0; i < columns; i++, at++) {
            const number w = weight.values ? weight.values[i] : 1;
            const number b = bias.values ? bias.values[i] : 0;
            const number scaled = (x.values[at] - m.origin - m.centre) * scale * w;
            expect_near(&t, centred ? "layer norm" : "RMS norm", at, out.view.dtype, actual[at],
                        scaled + b, unit * fabsl(scaled) + drift * scale * fabsl(w));
        }
    }
    end_trial();
}

void check_layer_norm(trial t) {
    check_norm(t, true);
}

void check_rms_norm(trial t) {
    check_norm(t, false);
}

TEST(layer_norm_takes_any_shape_and_layout) {
    try_any_layout(check_layer_norm);
}

TEST(rms_norm_takes_any_shape_and_layout) {
    try_any_layout(check_rms_norm);
}

TEST(layer_norm_is_right_in_every_tile) {
    try_every_tile(check_layer_norm);
}

TEST(rms_norm_is_right_in_every_tile) {
    try_every_tile(check_rms_norm);
}

TEST(layer_norm_takes_long_rows_and_very_many_short_ones) {
    try_extreme_shapes(check_layer_norm);
}

TEST(rms_norm_takes_long_rows_and_very_many_short_ones) {
    try_extreme_shapes(check_rms_norm);
}

TEST(the_norms_mix_f32_with_a_16_bit_dtype) {
    static const size_t widths[] = {3, 768, 2049, 40000};
    for (size_t round = 0; round < by_backend(12, 32, 32); round++) {
        const cube_dtype half = below(2) ? CUBE_F16 : CUBE_BF16;
        trial t = row_trial(round / 4 % 2 ? half : CUBE_F32, 2, widths[round % 4], spread);
        t.mixed = t.dtype == half ? CUBE_F32 : half;
        check_norm(t, below(2));
    }
}

static number constant(const trial *t, size_t index) {
    const size_t row = index / line_length(t);
    return (number)row * 1234.567 + 0.1;
}

/* The parts of a long row have means far apart. */
static number rising(const trial *t, size_t index) {
    return (number)(index % line_length(t)) / 100 + uniform();
}

static number with_vanishing_squares(const trial *t, size_t index) {
    return 0x1p-100L * (1000 + spread(t, index));
}

static number with_first_outlier(const trial *t, size_t index) {
    return index % line_length(t) ? spread(t, index) : 3000;
}

TEST(layer_norm_takes_extreme_values) {
    try_values(check_layer_norm, CUBE_F32, with_large_mean);
    try_values(check_layer_norm, CUBE_F64, with_large_mean);
    try_values(check_layer_norm, CUBE_F16, near_f16_limits);
    try_values(check_layer_norm, CUBE_BF16, with_specials);
    try_values(check_layer_norm, CUBE_F32, constant);
    try_values(check_layer_norm, CUBE_F32, rising);
    try_values(check_layer_norm, CUBE_F32, with_first_outlier);
    try_values(check_layer_norm, CUBE_F32, with_vanishing_squares);
}

/* rstd is 316 here, and magnifies whatever rounding leaves of the mean. */
TEST(layer_norm_of_a_large_constant_row_is_zero) {
    static const size_t widths[] = {13, 1000, 3001, 8200, 17001};
    for (size_t round = 0; round < 4 * LENGTH(widths); round++) {
        const cube_tensor x =
            full(CUBE_F32, cube_shape(2, widths[round % LENGTH(widths)]), 1e12 * (2 + uniform()));
        OK(cube_layer_norm(client, x, x, CUBE_NONE, CUBE_NONE, NULL));
        expect_all(HERE, x, 0, 0);
    }
}

TEST(rms_norm_takes_extreme_values) {
    try_values(check_rms_norm, CUBE_F32, with_large_mean);
    try_values(check_rms_norm, CUBE_F16, near_f16_limits);
    try_values(check_rms_norm, CUBE_BF16, with_specials);
}

#define WITH_OPTIONS(out, x, ...) \
    cube_layer_norm(client, out, x, CUBE_NONE, CUBE_NONE, &(cube_norm_options){__VA_ARGS__})

TEST(the_norms_say_what_is_wrong) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(2, 3));
    const cube_tensor out = zeros(CUBE_F32, cube_shape(2, 3));
    const cube_tensor empty = zeros(CUBE_F32, cube_shape(2, 0));
    const cube_tensor two = zeros(CUBE_F32, cube_shape(2));
    const cube_tensor halves = zeros(CUBE_F16, cube_shape(3));
    REFUSED(cube_rms_norm(client, out, x, two, NULL),
            "cube_rms_norm: 'weight' has shape [2], where [3] is needed");
    REFUSED(cube_layer_norm(client, out, x, zeros(CUBE_BF16, cube_shape(3)), halves, NULL),
            "cube_layer_norm: 'bias' is f16, where bf16 or f32 is needed");
    REFUSED(cube_rms_norm(client, zeros(CUBE_F64, cube_shape(2, 3)), x, CUBE_NONE, NULL),
            "'out' is f64, where f16, bf16 or f32 is needed");
    REFUSED(cube_rms_norm(client, out, x, cube_index(out, 0, 0), NULL), "'out' overlaps 'weight'");
    REFUSED(cube_rms_norm(client, out, x, CUBE_NONE, &(cube_norm_options){.mean = two}),
            "'mean' is given, but RMS norm has none");
    REFUSED(WITH_OPTIONS(out, x, .mean = cube_read_only(two)), "'mean' is read-only");
    REFUSED(WITH_OPTIONS(out, x, .mean = halves), "'mean' is f16, where f32 is needed");
    REFUSED(WITH_OPTIONS(out, x, .rstd = x),
            "'rstd' has shape [2, 3], but needs one element for each row of [2, 3]");
    REFUSED(WITH_OPTIONS(out, x, .rstd = cube_index(out, 1, 0)), "'out' overlaps 'rstd'");
    REFUSED(WITH_OPTIONS(out, x, .rstd = cube_index(x, 1, 0)), "'rstd'", "overlaps", "'x'");
    REFUSED(WITH_OPTIONS(out, x, .mean = two, .rstd = two), "'mean'", "overlaps", "'rstd'");
    REFUSED(WITH_OPTIONS(out, x, .mean = cube_broadcast(cube_index(two, 0, 0), cube_shape(2))),
            "'mean'", "broadcast");
    REFUSED(WITH_OPTIONS(out, x, .eps = -1), "eps is -1, but must be finite and not negative");
    REFUSED(WITH_OPTIONS(out, x, .eps = NAN), "eps is nan");
    REFUSED(WITH_OPTIONS(out, x, .reserved = {1}), "reserved fields", "must be zero");
    REFUSED(WITH_OPTIONS(empty, empty, .mean = two), "the rows are empty");
}
