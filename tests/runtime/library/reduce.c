/* cube_reduce. */
#include "library.h"

static cube_dtype total_dtype(cube_dtype dtype) {
    return is_real(dtype) ? working_dtype(dtype) : is_signed(dtype) ? CUBE_I64 : CUBE_U64;
}

static size_t place_of_best(const trial *t, const number *line) {
    const size_t step = line_step(t);
    size_t best = 0;
    for (size_t i = 1; i < line_length(t) && !isnan(line[best * step]); i++) {
        const number v = line[i * step];
        if (isnan(v) || (t->op == CUBE_ARGMIN ? v < line[best * step] : v > line[best * step]))
            best = i;
    }
    return best;
}

static running reduced(const trial *t, const number *line) {
    if (t->op > CUBE_MEAN)
        return (running){place_of_best(t, line), 0};
    const size_t step = line_step(t);
    const size_t length = line_length(t);
    running total = start_running(t, t->dtype);
    for (size_t i = 0; i < length; i++)
        take_in(&total, t, t->dtype, line[i * step]);
    if (t->op == CUBE_MEAN)
        return (running){total.value / length, total.slack / length};
    if (!is_real(t->dtype))
        total.value = converted(t->out_dtype, total_dtype(t->dtype), total.value);
    else if (t->op == CUBE_PROD)
        total.value = held(total_dtype(t->dtype), total.value);
    return total;
}

void check_reduce(trial t) {
    if ((t.op == CUBE_MEAN && !is_real(t.dtype)) || (line_length(&t) == 0 && t.op != CUBE_MEAN))
        t.op = t.op == CUBE_PROD ? CUBE_PROD : CUBE_SUM;
    if (t.op > CUBE_MEAN)
        t.out_dtype = CUBE_I64;
    cube_shape shrunk = t.shape;
    shrunk.extents[(t.axis + (int)shrunk.rank) % (int)shrunk.rank] = 1;
    const array x = new_input(&t);
    const array out = new_output(t.out_dtype, shrunk, t.out_layout);
    OK(cube_reduce(client, out.view, x.view, t.op, t.axis));
    const number *actual = results_of(&t, out);
    const size_t lines = cube_elements(out.view);
    for (size_t line = 0; line < lines; line++) {
        const running total = reduced(&t, x.values + line_start(&t, line));
        expect_near(&t, "reduce", line, t.out_dtype, actual[line], total.value, total.slack);
    }
    end_trial();
}

static void check_axis(cube_dtype dtype, cube_op op, cube_shape shape, int axis, filler *fill) {
    check_reduce((trial){dtype, shape, (layout)below(PADDED + 1), (layout)below(SHUFFLED + 1),
                         below(2) ? dtype : total_dtype(dtype), fill, op, .axis = axis});
}

TEST(reduce_takes_any_shape_layout_and_dtypes) {
    /* A CPU works through a whole tile for the shortest line, which sanitizers make slow. */
    const bool crawls = is_slow() && device.backend == CUBE_BACKEND_CPU;
    for (size_t round = 0; round < (crawls ? 10 : by_backend(120, 150, 700)); round++) {
        const cube_dtype dtype = random_dtype(CUBE_I8, CUBE_BOOL);
        trial t = random_trial(dtype, 1, by_backend(5000, 20000, 50000));
        t.op = (cube_op)below(CUBE_ARGMAX + 1);
        if (below(2))
            t.out_dtype = below(2) ? total_dtype(dtype)
                                   : random_dtype(is_real(dtype) ? CUBE_F16 : CUBE_I8, CUBE_F64);
        check_reduce(t);
    }
}

TEST(reduce_has_every_op_for_every_dtype_and_tile) {
    for (cube_dtype dtype = CUBE_I8; dtype <= CUBE_F64; dtype++)
        for (cube_op op = CUBE_SUM; op <= CUBE_ARGMAX; op++) {
            check_axis(dtype, op, cube_shape(2, 4200), 1, operand);
            check_axis(dtype, op, cube_shape(70, 37), 1, operand);
            check_axis(dtype, op, cube_shape(37, 131), 0, operand);
        }
}

TEST(reduce_is_right_where_its_plan_changes) {
    static const size_t sizes[][3] = {{15, 40, 1},   {16, 40, 1},  {16, 2048, 1}, {16, 2049, 1},
                                      {40, 15, 0},   {40, 16, 0},  {1, 32767, 1}, {1, 32768, 1},
                                      {2, 49153, 1}, {319, 20, 0}, {320, 20, 0},  {1700, 17, 0},
                                      {300, 130, 0}, {3000, 2, 1}, {40000, 2, 0}};
    for (size_t i = 0; i < LENGTH(sizes); i++)
        for (size_t round = 0; round < by_backend(7, 7, 56); round++) {
            const cube_op op = (cube_op)((CUBE_MEAN + round) % (CUBE_ARGMAX + 1));
            check_axis(round < 2 ? CUBE_F32 : random_dtype(CUBE_I8, CUBE_F64), op,
                       cube_shape(sizes[i][0], sizes[i][1]), (int)sizes[i][2], operand);
        }
}

TEST(reduce_takes_one_huge_row_or_column_and_very_many_short_rows) {
    const size_t huge = by_backend(100003, 600011, 9000011);
    check_axis(CUBE_BF16, CUBE_SUM, cube_shape(huge), 0, operand);
    check_axis(CUBE_I32, CUBE_ARGMAX, cube_shape(huge), 0, operand);
    check_axis(CUBE_F32, CUBE_MEAN, cube_shape(huge / 16, 16), 0, operand);
    check_axis(CUBE_F32, CUBE_ARGMIN, cube_shape(huge / 16, 16), 0, operand);
    check_axis(CUBE_I16, CUBE_SUM, cube_shape(huge / 30, 3), 1, operand);
    if (!is_slow())
        check_reduce((trial){CUBE_I8, cube_shape(65540, 16, 1), PADDED, PADDED, CUBE_I8, operand,
                             .axis = 2});
}

/* About one for each line, so that some lines have none and some have several. */
static number with_specials(const trial *t, size_t index) {
    static const number specials[] = {NAN, -NAN, INFINITY, -INFINITY};
    return below(line_length(t)) < 2 ? specials[below(4)] : operand(t, index);
}

static number worst_possible(const trial *t, size_t index) {
    (void)index;
    return held(t->dtype, t->op == CUBE_MIN || t->op == CUBE_ARGMIN ? INFINITY : -INFINITY);
}

static number near_f16_limit(const trial *t, size_t index) {
    (void)t, (void)index;
    return 65504 - 32 * (number)below(100);
}

TEST(reduce_takes_infinities_nans_and_large_values) {
    static const size_t sizes[][3] = {{20, 45, 1}, {1000, 16, 0}, {1, 33000, 1}};
    for (size_t round = 0; round < by_backend(3, 4, 16); round++)
        for (size_t i = 0; i < LENGTH(sizes); i++) {
            const cube_shape shape = cube_shape(sizes[i][0], sizes[i][1]);
            const int axis = (int)sizes[i][2];
            for (cube_op op = CUBE_SUM; op <= CUBE_ARGMAX; op++)
                check_axis(random_dtype(CUBE_F16, CUBE_F64), op, shape, axis, with_specials);
            check_axis(CUBE_F32, CUBE_ARGMAX, shape, axis, worst_possible);
            check_axis(CUBE_U8, CUBE_ARGMIN, shape, axis, worst_possible);
            check_axis(CUBE_F16, CUBE_MEAN, shape, axis, near_f16_limit);
        }
}

TEST(reduce_gives_the_identity_over_an_empty_axis) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(3, 0));
    const cube_tensor out = counting(CUBE_F32, cube_shape(3, 1), 5);
    OK(cube_reduce(client, out, x, CUBE_SUM, 1));
    EXPECT(out, 0, 0, 0);
    OK(cube_reduce(client, out, x, CUBE_PROD, 1));
    EXPECT(out, 1, 1, 1);
    OK(cube_reduce(client, out, x, CUBE_MEAN, 1));
    EXPECT(out, NAN, NAN, NAN);
    REFUSED(cube_reduce(client, out, x, CUBE_MIN, 1), "has no min");
    REFUSED(cube_reduce(client, zeros(CUBE_I64, cube_shape(3, 1)), x, CUBE_ARGMAX, -1),
            "axis 1 of shape [3, 0] is empty, so it has no argmax");
}

TEST(reduce_picks_the_first_nan_and_the_first_tie) {
    const cube_tensor top = zeros(CUBE_F32, cube_shape(1));
    const cube_tensor place = zeros(CUBE_I64, cube_shape(1));
    OK(cube_reduce(client, top, TENSOR(CUBE_F32, 1, NAN, 3), CUBE_MAX, 0));
    EXPECT(top, NAN);
    OK(cube_reduce(client, place, TENSOR(CUBE_F32, 1, NAN, 3), CUBE_ARGMAX, 0));
    EXPECT(place, 1);
    OK(cube_reduce(client, place, TENSOR(CUBE_F32, 1, 2, -NAN, NAN, -NAN), CUBE_ARGMIN, 0));
    EXPECT(place, 2);
    OK(cube_reduce(client, place, TENSOR(CUBE_F32, 2, 7, 7), CUBE_ARGMAX, 0));
    EXPECT(place, 1);
    OK(cube_reduce(client, place, TENSOR(CUBE_F32, -0.0, 0), CUBE_ARGMAX, 0));
    EXPECT(place, 1);
}

static cube_status sum_all(cube_tensor out, cube_tensor x) {
    return cube_reduce(client, out, x, CUBE_SUM, 0);
}

TEST(reduce_repeats_bit_for_bit) {
    expect_repeatable(sum_all, zeros(CUBE_F32, cube_shape(1)), mixed_sizes());
}

TEST(reduce_takes_an_out_without_the_axis) {
    const cube_tensor x = counting(CUBE_I32, cube_shape(2, 2, 2), 0);
    const cube_tensor out = zeros(CUBE_I32, cube_shape(2, 2));
    OK(cube_reduce(client, out, x, CUBE_SUM, 0));
    EXPECT(out, 4, 6, 8, 10);
    OK(cube_reduce(client, cube_transpose(out, 0, 1), x, CUBE_SUM, 1));
    EXPECT(out, 2, 10, 4, 12);
    OK(cube_reduce(client, out, x, CUBE_SUM, -1));
    EXPECT(out, 1, 5, 9, 13);
    const cube_tensor total = zeros(CUBE_I32, cube_shape());
    OK(cube_reduce(client, total, cube_reshape(x, cube_shape(8)), CUBE_SUM, 0));
    EXPECT(total, 28);
    OK(cube_reduce(client, out, cube_slice(x, 1, 0, 0), CUBE_SUM, 1));
    EXPECT(out, 0, 0, 0, 0);
    REFUSED(cube_reduce(client, cube_slice(out, 0, 0, 1), x, CUBE_SUM, 1),
            "'out' has shape [1, 2], where [2, 2] is needed");
}

TEST(reduce_says_what_is_wrong) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(2, 3));
    const cube_tensor out = zeros(CUBE_F32, cube_shape(2, 1));
    REFUSED(cube_reduce(client, out, x, CUBE_SUM, 2), "cube_reduce: ", "no axis 2 in shape [2, 3]");
    REFUSED(cube_reduce(client, out, x, CUBE_SUM, -3), "no axis -3");
    REFUSED(sum_all(out, zeros(CUBE_F32, cube_shape())), "no axis 0 in shape []");
    REFUSED(sum_all(out, x), "'out' has shape [2, 1], where [1, 3] is needed");
    REFUSED(cube_reduce(client, out, x, (cube_op)7, 1), "7 is no cube_op");
    REFUSED(cube_reduce(client, out, out, CUBE_SUM, 1), "'out' overlaps 'x'");
    REFUSED(cube_reduce(client, out, x, CUBE_ARGMAX, 1), "'out' is f32, but argmax gives i64");
    REFUSED(cube_reduce(client, out, zeros(CUBE_I32, cube_shape(2, 3)), CUBE_MEAN, 1),
            "a mean needs floats");
    REFUSED(cube_reduce(client, out, zeros(CUBE_E4M3, cube_shape(2, 3)), CUBE_SUM, 1),
            "does not reduce e4m3 into f32");
}
