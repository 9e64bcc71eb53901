/* The tile examples' kernels on small inputs, so that the simulator sees them too. */
#include "../../../examples/kernels/centre_rows.cu"
#include "../../../examples/kernels/softmax.cu"

#include "../harness/reference.h"

static void try_softmax(cube_dtype dtype, size_t columns, double tolerance) {
    enum { ROWS = 3 };
    number *given = new_numbers(ROWS * columns);
    for (size_t i = 0; i < ROWS * columns; i++)
        given[i] = held(dtype, i % 7 == 5 ? -INFINITY : 100 + (number)(random_bits() % 8) / 2);
    const cube_tensor y = zeros(dtype, cube_shape(ROWS, columns));
    OK(cube_launch(client, softmax, cube_infer(), matrix_of(dtype, given, ROWS, columns),
                   cube_partition(y, cube_shape(1, 1024))));
    const number *actual = values_of(HERE, y);
    int wrong = 0;
    for (size_t first = 0; first < ROWS * columns; first += columns) {
        number sum = 0;
        for (size_t i = first; i < first + columns; i++)
            sum += expl(given[i]);
        for (size_t i = first; i < first + columns; i++)
            wrong += !(fabsl(actual[i] * sum - expl(given[i])) <= tolerance * expl(given[i]));
    }
    ck_assert_msg(wrong == 0, "%d values of %s are wrong", wrong, cube_dtype_name(dtype));
}

TEST(the_softmax_example_takes_rows_of_up_to_1024) {
    const size_t widths[] = {1, 333, 1024};
    for (int i = 0; i < 3; i++) {
        try_softmax(CUBE_F16, widths[i], 1e-3);
        try_softmax(CUBE_BF16, widths[i], 8e-3);
        try_softmax(CUBE_F32, widths[i], 1e-5);
    }
    const cube_shape wide = cube_shape(1, 1025);
    OK(cube_launch(client, softmax, cube_infer(), zeros(CUBE_F32, wide),
                   cube_partition(zeros(CUBE_F32, wide), cube_shape(1, 1024))));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "<= 1024");
}

TEST(the_remainder_example_covers_every_row) {
    const size_t heights[] = {0, 5, 32, 40};
    for (int i = 0; i < 4; i++) {
        const cube_shape shape = cube_shape(heights[i], CENTRE_COLUMNS);
        const cube_tensor y = zeros(CUBE_F32, shape);
        OK(launch_centre_rows(client, y, counting(CUBE_F32, shape, 0)));
        number *expected = new_numbers(cube_elements(y));
        for (size_t at = 0; at < cube_elements(y); at++)
            expected[at] = (number)(at % CENTRE_COLUMNS) - (CENTRE_COLUMNS - 1) / 2.0;
        expect_values(HERE, y, expected, cube_elements(y));
    }
}
