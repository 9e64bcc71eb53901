/* The examples that memory bounds, beside plain references, at sizes that their tiles do not fit.
 */
#include "../../../examples/kernels/cross_entropy.cu"
#include "../../../examples/kernels/rms_norm_backward.cu"
#include "../../../examples/kernels/rotary.cu"

#include "../harness/reference.h"

static number *random_values(cube_dtype dtype, size_t count, number low, number high) {
    number *values = new_numbers(count);
    for (size_t i = 0; i < count; i++)
        values[i] = held(dtype, low + (high - low) * (number)(random_bits() % 4096) / 4096);
    return values;
}

/* `magnitude` is that of the terms, which may cancel. */
static void expect_near(const char *what, size_t index, cube_dtype dtype, number actual,
                        number expected, number magnitude) {
    const number rounding = dtype == CUBE_BF16 ? fabsl(expected) / 256 : 0;
    if (!(fabsl(actual - expected) <= rounding + 1e-5 * magnitude))
        ck_abort_msg("%s is %Lg at %zu, not %Lg", what, actual, index, expected);
}

/* The classes from `allowed` on have the logit `mask`. */
static void try_cross_entropy(size_t rows, size_t classes, size_t allowed, number mask) {
    number *logits = random_values(CUBE_BF16, rows * classes, 90, 106);
    number *labels = new_numbers(rows);
    for (size_t row = 0; row < rows; row++) {
        labels[row] = (number)(row == 0 ? allowed - 1 : row == 1 ? 0 : random_bits() % allowed);
        for (size_t i = allowed; i < classes; i++)
            logits[row * classes + i] = held(CUBE_BF16, mask);
    }
    const cube_tensor losses = zeros(CUBE_F32, cube_shape(rows));
    const cube_tensor gradient = counting(CUBE_BF16, cube_shape(rows, classes), 1);
    OK(launch_cross_entropy(client, losses, gradient, matrix_of(CUBE_BF16, logits, rows, classes),
                            tensor_of(HERE, CUBE_I32, labels, rows)));
    const number *loss = values_of(HERE, losses);
    const number *slopes = values_of(HERE, gradient);
    for (size_t row = 0; row < rows; row++) {
        const size_t first = row * classes;
        const size_t label = first + (size_t)labels[row];
        number sum = 0;
        for (size_t i = first; i < first + classes; i++)
            sum += expl(logits[i]);
        expect_near("the loss", row, CUBE_F32, loss[row], logl(sum) - logits[label], 10);
        for (size_t i = first; i < first + classes; i++) {
            const number share = expl(logits[i]) / sum;
            expect_near("the gradient", i, CUBE_BF16, slopes[i], share - (i == label), share);
        }
    }
}

TEST(the_cross_entropy_example_takes_rows_of_any_length_and_alignment) {
    try_cross_entropy(2, 1, 1, 0);
    try_cross_entropy(9, 333, 333, 0);
    try_cross_entropy(3, ENTROPY_STEP - 1, ENTROPY_STEP - 1, 0);
    try_cross_entropy(2, 2 * ENTROPY_STEP + 13, 2 * ENTROPY_STEP + 13, 0);
}

TEST(the_cross_entropy_example_takes_a_step_of_masked_classes) {
    try_cross_entropy(1, ENTROPY_STEP + 40, 1000, -INFINITY);
    try_cross_entropy(1, ENTROPY_STEP + 40, 1000, -1e30);
}

TEST(the_cross_entropy_example_faults_on_a_label_that_is_no_class) {
    const cube_shape shape = cube_shape(1, 5);
    OK(launch_cross_entropy(client, zeros(CUBE_F32, cube_shape(1)), zeros(CUBE_BF16, shape),
                            zeros(CUBE_BF16, shape), TENSOR(CUBE_I32, 5)));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "logits");
}

static void try_rms_norm_backward(size_t rows, size_t columns, size_t shares) {
    const number *x = random_values(CUBE_BF16, rows * columns, -1, 3);
    const number *dy = random_values(CUBE_BF16, rows * columns, -1, 2);
    const number *weight = random_values(CUBE_BF16, columns, 0.5, 1.5);
    number *scales = new_numbers(rows);
    for (size_t row = 0; row < rows; row++) {
        number squares = 0;
        for (size_t i = row * columns; i < (row + 1) * columns; i++)
            squares += x[i] * x[i];
        scales[row] = held(CUBE_F32, 1 / sqrtl(squares / (number)columns + 1e-5));
    }
    const cube_tensor dx = zeros(CUBE_BF16, cube_shape(rows, columns));
    const cube_tensor dweight = counting(CUBE_F32, cube_shape(columns), 1);
    OK(launch_rms_norm_backward(client, dx, dweight, matrix_of(CUBE_BF16, dy, rows, columns),
                                matrix_of(CUBE_BF16, x, rows, columns),
                                tensor_of(HERE, CUBE_BF16, weight, columns),
                                tensor_of(HERE, CUBE_F32, scales, rows),
                                counting(CUBE_F32, cube_shape(shares, columns), 1)));
    const number *slopes = values_of(HERE, dx);
    number *sums = new_numbers(columns);
    memset(sums, 0, columns * sizeof *sums);
    for (size_t row = 0; row < rows; row++) {
        const size_t first = row * columns;
        const number scale = scales[row];
        number mean = 0;
        for (size_t i = 0; i < columns; i++) {
            mean += dy[first + i] * weight[i] * x[first + i] * scale / (number)columns;
            sums[i] += dy[first + i] * x[first + i] * scale;
        }
        for (size_t i = 0; i < columns; i++)
            expect_near("dx", first + i, CUBE_BF16, slopes[first + i],
                        (dy[first + i] * weight[i] - x[first + i] * scale * mean) * scale, scale);
    }
    const number *totals = values_of(HERE, dweight);
    for (size_t i = 0; i < columns; i++)
        expect_near("dweight", i, CUBE_F32, totals[i], sums[i], (number)rows);
}

TEST(the_rms_norm_backward_example_takes_any_rows_and_columns) {
    try_rms_norm_backward(1, 1, 3);
    try_rms_norm_backward(7, 333, 2);
    try_rms_norm_backward(RMS_SHARES + 5, 9, RMS_SHARES + 2);
    try_rms_norm_backward(3, 2 * RMS_BAND + 21, 2);
}

static void try_rotary(size_t tokens, size_t heads, size_t half) {
    const cube_shape shape = cube_shape(tokens, heads, 2 * half);
    const size_t count = tokens * heads * 2 * half;
    const number *q = random_values(CUBE_BF16, count, -4, 4);
    const number *cosines = random_values(CUBE_F32, tokens * half, -1, 1);
    const number *sines = random_values(CUBE_F32, tokens * half, -1, 1);
    const cube_tensor out = zeros(CUBE_BF16, shape);
    OK(launch_rotary(client, out, cube_reshape(tensor_of(HERE, CUBE_BF16, q, count), shape),
                     matrix_of(CUBE_F32, cosines, tokens, half),
                     matrix_of(CUBE_F32, sines, tokens, half)));
    const number *actual = values_of(HERE, out);
    for (size_t i = 0; i < count; i++) {
        const size_t angle = i / (heads * 2 * half) * half + i % half;
        const number partner = i / half % 2 ? q[i - half] : -q[i + half];
        expect_near("out", i, CUBE_BF16, actual[i], q[i] * cosines[angle] + partner * sines[angle],
                    1);
    }
}

TEST(the_rotary_example_takes_any_heads_of_any_even_size) {
    try_rotary(1, 1, 1);
    try_rotary(2, ROTARY_HEADS, ROTARY_PAIRS);
    try_rotary(3, 5, 48);
    try_rotary(2, ROTARY_HEADS + 3, ROTARY_PAIRS + 7);
}
