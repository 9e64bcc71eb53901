/* cube_scan. */
#include "library.h"

void check_scan(trial t) {
    const array x = new_input(&t);
    const array out = t.out_layout == IN_PLACE ? x : new_output(t.out_dtype, t.shape, t.out_layout);
    OK(cube_scan(client, out.view, x.view, t.op, t.axis, t.exclusive));
    const number *actual = results_of(&t, out);
    const cube_dtype dtype = t.out_dtype;
    const size_t length = line_length(&t);
    const size_t step = line_step(&t);
    for (size_t line = 0; line * length < cube_elements(x.view); line++) {
        running total = start_running(&t, dtype);
        for (size_t i = 0, at = line_start(&t, line); i < length; i++, at += step) {
            const running before = total;
            take_in(&total, &t, dtype,
                    dtype == t.dtype ? x.values[at] : converted(dtype, t.dtype, x.values[at]));
            const running due = t.exclusive ? before : total;
            expect_near(&t, "scan", at, dtype, actual[at],
                        is_real(dtype) ? due.value : converted(dtype, CUBE_I64, due.value),
                        due.slack);
        }
    }
    end_trial();
}

static void check_axis(cube_dtype dtype, cube_op op, cube_shape shape, int axis, filler *fill) {
    const layout out_layout = below(3) ? (layout)below(PADDED + 1) : IN_PLACE;
    check_scan((trial){dtype, shape, (layout)below(PADDED + 1), out_layout, dtype, fill, op, axis,
                       .exclusive = below(2)});
}

TEST(scan_takes_any_shape_layout_and_dtypes) {
    for (size_t round = 0; round < by_backend(90, 120, 500); round++) {
        trial t = random_trial(random_dtype(CUBE_I8, CUBE_F64), 1, by_backend(10000, 20000, 50000));
        t.op = (cube_op)below(CUBE_MAX + 1);
        t.exclusive = below(2);
        if (below(4) == 0)
            t.out_dtype = is_real(t.dtype) ? random_dtype(CUBE_F16, CUBE_F64)
                                           : random_dtype(CUBE_I8, CUBE_U64);
        else if (t.x_layout != BROADCAST && below(4) == 0)
            t.out_layout = IN_PLACE;
        check_scan(t);
    }
}

TEST(scan_has_every_op_for_every_dtype_and_kernel) {
    for (cube_dtype dtype = CUBE_I8; dtype <= CUBE_F64; dtype++)
        for (cube_op op = CUBE_SUM; op <= CUBE_MAX; op++) {
            check_axis(dtype, op, cube_shape(35, 133), 1, operand);
            check_axis(dtype, op, cube_shape(69, 67), 0, operand);
            check_axis(dtype, op, cube_shape(by_backend(8200, 17000, 70000)), 0, operand);
        }
}

TEST(scan_is_right_where_its_plan_changes) {
    static const size_t sizes[][3] = {{2, 2047, 1}, {2, 2048, 1}, {1, 4096, 1},  {2, 4097, 1},
                                      {1, 8192, 1}, {2, 8193, 1}, {40, 15, 0},   {40, 16, 0},
                                      {33, 64, 1},  {32, 65, 0},  {2100, 16, 0}, {8200, 2, 0}};
    for (size_t i = 0; i < LENGTH(sizes); i++)
        for (size_t round = 0; round < by_backend(2, 4, 24); round++)
            check_axis(round % 2 ? CUBE_I64 : CUBE_F32, CUBE_SUM,
                       cube_shape(sizes[i][0], sizes[i][1]), (int)sizes[i][2], operand);
    check_scan(
        (trial){CUBE_I32, cube_shape(2, 2, 2, 8200), PADDED, PADDED, CUBE_I32, operand, .axis = 3});
}

/* A tile of i64 is 4096 long, and one of 32 bits 8192. The totals of 256 go one level up. */
TEST(scan_chains_more_than_256_tiles) {
    check_axis(CUBE_I64, CUBE_SUM, cube_shape(257 * 4096 + 5), 0, operand);
    if (device.backend == CUBE_BACKEND_CUDA) {
        check_axis(CUBE_U64, CUBE_PROD, cube_shape(3, 256 * 4096), 1, operand);
        check_axis(CUBE_I32, CUBE_SUM, cube_shape(2, 513 * 8192 + 1), 1, operand);
        check_axis(CUBE_F32, CUBE_SUM, cube_shape(770 * 8192), 0, operand);
        check_axis(CUBE_F64, CUBE_MAX, cube_shape(600 * 4096), 0, operand);
    }
}

TEST(scan_takes_very_many_short_rows) {
    check_axis(CUBE_I32, CUBE_SUM, cube_shape(by_backend(2001, 70001, 700001), 3), 1, operand);
    if (!is_slow())
        check_scan(
            (trial){CUBE_I8, cube_shape(65540, 2, 2), PADDED, PADDED, CUBE_I8, operand, .axis = 2});
}

static number with_specials(const trial *t, size_t index) {
    static const number specials[] = {NAN, INFINITY, -INFINITY};
    return below(line_length(t)) < 3 ? specials[below(3)] : operand(t, index);
}

TEST(scan_carries_infinities_and_nans_forward_only) {
    for (size_t round = 0; round < by_backend(4, 16, 64); round++) {
        const cube_dtype dtype = random_dtype(CUBE_F16, CUBE_F64);
        const cube_op op = (cube_op)(round % 4);
        check_axis(dtype, op, cube_shape(9, 150), 1, with_specials);
        check_axis(dtype, op, cube_shape(70, 16), 0, with_specials);
        check_axis(dtype, op, cube_shape(17000), 0, with_specials);
    }
}

TEST(scan_keeps_narrow_floats_in_f32) {
    const cube_tensor x = TENSOR(CUBE_F16, 60000, 60000, -60000, -60000, 2048, 1, 1);
    OK(cube_scan(client, x, x, CUBE_SUM, 0, false));
    EXPECT(x, 60000, INFINITY, 60000, 0, 2048, 2048, 2050);
}

TEST(scan_counts_flags) {
    const cube_tensor out = zeros(CUBE_I32, cube_shape(5));
    OK(cube_scan(client, out, TENSOR(CUBE_BOOL, 1, 0, 1, 1, 0), CUBE_SUM, 0, true));
    EXPECT(out, 0, 1, 1, 2, 3);
}

static cube_status running_sum(cube_tensor out, cube_tensor x) {
    return cube_scan(client, out, x, CUBE_SUM, 0, false);
}

TEST(scan_repeats_bit_for_bit) {
    const cube_tensor x = mixed_sizes();
    expect_repeatable(running_sum, zeros(CUBE_F32, cube_shape_of(x)), x);
}

TEST(scan_says_what_is_wrong) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(4));
    REFUSED(cube_scan(client, x, x, CUBE_SUM, 1, false), "cube_scan: ", "no axis 1 in shape [4]");
    REFUSED(cube_scan(client, x, x, CUBE_MEAN, 0, false), "the operation must be", "CUBE_MAX");
    REFUSED(running_sum(zeros(CUBE_F32, cube_shape(5)), x), "shape [5], where [4] is needed");
    REFUSED(running_sum(zeros(CUBE_BOOL, cube_shape(4)), x), "'out' is bool, where an integer");
    REFUSED(running_sum(cube_slice(x, 0, 1, 4), cube_slice(x, 0, 0, 3)), "is not the same view");
}
