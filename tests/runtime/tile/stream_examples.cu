/* The examples that stream their products, on small ragged inputs. */
#include "../../../examples/kernels/convolution.cu"
#include "../../../examples/kernels/grouped_matmul.cu"
#include "../../../examples/kernels/q4_matmul.cu"
#include "../../../examples/kernels/stream_matmul.cu"
#include "../../../examples/kernels/swiglu.cu"

#include "products.h"

static cube_tensor unwritten(size_t rows, size_t columns) {
    return counting(CUBE_BF16, cube_shape(rows, columns), 1000);
}

static number *product_of(cube_dtype dtype, cube_tensor a, cube_tensor b) {
    return plain_product(zeros(dtype, cube_shape(a.shape[0], b.shape[1])), a, b, 0, a.shape[1]);
}

TEST(the_streamed_matmul_takes_ragged_matrices_of_any_layout) {
    NEEDS_SHARED(49);
    for (int lie = 0; lie < LAYOUTS; lie++) {
        const size_t rows = lie ? 30 : 131, columns = lie ? 27 : 264, depth = lie ? 70 : 330;
        const cube_tensor out = unwritten(rows, columns);
        const cube_tensor a = random_matrix(CUBE_BF16, rows, depth, (layout)lie);
        const cube_tensor b = random_matrix(CUBE_BF16, depth, columns, (layout)lie);
        OK(launch_stream_matmul(client, out, a, b));
        expect_values(HERE, out, product_of(CUBE_BF16, a, b), rows * columns);
    }
}

TEST(the_swiglu_example_gates_one_product_by_the_other) {
    NEEDS_SHARED(49);
    const cube_tensor out = unwritten(20, 136), x = random_matrix(CUBE_BF16, 20, 70, ALIGNED);
    const cube_tensor gate = random_matrix(CUBE_BF16, 136, 70, ALIGNED);
    const cube_tensor up = random_matrix(CUBE_BF16, 136, 70, MISALIGNED);
    const number *gated = product_of(CUBE_F32, x, cube_transpose(gate, 0, 1));
    const number *plain = product_of(CUBE_F32, x, cube_transpose(up, 0, 1));
    OK(launch_swiglu(client, out, x, gate, up));
    const number *actual = values_of(HERE, out);
    for (size_t i = 0; i < cube_elements(out); i++) {
        const number wanted = plain[i] * gated[i] / (1 + expl(-gated[i]));
        ck_assert_msg(fabsl(actual[i] - wanted) <= 0x1p-7 * fabsl(wanted) + 1e-20,
                      "element %zu is %Lg, not %Lg", i, actual[i], wanted);
    }
}

TEST(the_q4_example_unpacks_nibbles_and_scales_each_block) {
    NEEDS_SHARED(105);
    enum { ROWS = 19, COLUMNS = 136, DEPTH = 256 };
    number *bytes = new_numbers(COLUMNS * DEPTH / 2),
           *weights = new_numbers((size_t)COLUMNS * DEPTH);
    const cube_tensor scales = random_matrix(CUBE_BF16, COLUMNS, DEPTH / 128, ALIGNED);
    const number *scale = values_of(HERE, scales);
    for (size_t i = 0; i < (size_t)COLUMNS * DEPTH; i++) {
        const int nibble = (int)(random_bits() % 16);
        bytes[i / 2] += nibble << i % 2 * 4;
        weights[i] = (nibble - 8) * scale[i / 128];
    }
    const cube_tensor out = unwritten(ROWS, COLUMNS);
    const cube_tensor x = random_matrix(CUBE_BF16, ROWS, DEPTH, ALIGNED);
    const cube_tensor w = cube_transpose(matrix_of(CUBE_F32, weights, COLUMNS, DEPTH), 0, 1);
    OK(launch_q4_matmul(client, out, x, matrix_of(CUBE_U8, bytes, COLUMNS, DEPTH / 2), scales));
    expect_values(HERE, out, product_of(CUBE_BF16, x, w), cube_elements(out));
}

TEST(the_grouped_example_gives_each_block_of_rows_its_expert) {
    NEEDS_SHARED(49);
    enum { TOKENS = 11, PADDED = 256, COLUMNS = 24, DEPTH = 72 };
    number *rows = new_numbers(PADDED), *expected = new_numbers((size_t)PADDED * COLUMNS);
    const cube_tensor x = random_matrix(CUBE_BF16, TOKENS, DEPTH, ALIGNED);
    const cube_tensor weights = random_matrix(CUBE_BF16, (size_t)3 * COLUMNS, DEPTH, ALIGNED);
    const number *all = product_of(CUBE_BF16, x, cube_transpose(weights, 0, 1));
    for (size_t i = 0; i < (size_t)PADDED * COLUMNS; i++) {
        const size_t row = i / COLUMNS * 7 % (TOKENS + 1), expert = i / COLUMNS < 128 ? 2 : 0;
        rows[i / COLUMNS] = (number)row;
        expected[i] = row < TOKENS ? all[(3 * row + expert) * COLUMNS + i % COLUMNS] : 0;
    }
    const cube_tensor out = unwritten(PADDED, COLUMNS);
    OK(launch_grouped_matmul(client, out, x, cube_reshape(weights, cube_shape(3, COLUMNS, DEPTH)),
                             tensor_of(HERE, CUBE_I32, rows, PADDED), TENSOR(CUBE_I32, 2, 0)));
    expect_values(HERE, out, expected, cube_elements(out));
}

TEST(the_convolution_example_pads_each_image_with_zeros) {
    NEEDS_SHARED(49);
    enum { HEIGHT = 5, WIDTH = 7, PIXELS = 2 * HEIGHT * WIDTH, CHANNELS = 12, FILTERS = 10 };
    const cube_tensor x = random_matrix(CUBE_BF16, PIXELS, CHANNELS, ALIGNED);
    const cube_tensor weights = random_matrix(CUBE_BF16, (size_t)9 * CHANNELS, FILTERS, ALIGNED);
    const number *pixels = values_of(HERE, x);
    number *patches = new_numbers((size_t)PIXELS * 9 * CHANNELS);
    for (int i = 0; i < PIXELS * 9 * CHANNELS; i++) {
        const int pixel = i / CHANNELS / 9, down = i / CHANNELS / 3 % 3 - 1;
        const int right = i / CHANNELS % 3 - 1;
        if ((unsigned)(pixel / WIDTH % HEIGHT + down) < HEIGHT &&
            (unsigned)(pixel % WIDTH + right) < WIDTH)
            patches[i] = pixels[(pixel + down * WIDTH + right) * CHANNELS + i % CHANNELS];
    }
    const cube_tensor out = unwritten(PIXELS, FILTERS);
    OK(launch_convolution(client, cube_reshape(out, cube_shape(2, HEIGHT, WIDTH, FILTERS)),
                          cube_reshape(x, cube_shape(2, HEIGHT, WIDTH, CHANNELS)),
                          cube_reshape(weights, cube_shape(9, CHANNELS, FILTERS))));
    const cube_tensor unfolded = matrix_of(CUBE_BF16, patches, PIXELS, (size_t)9 * CHANNELS);
    expect_values(HERE, out, product_of(CUBE_BF16, unfolded, weights), cube_elements(out));
}
