/* The examples' kernels on small inputs, so that the simulator sees them too. */
#include "../../examples/kernels/best_by_key.cu"
#include "../../examples/kernels/count_bytes.cu"
#include "../../examples/kernels/gelu.cu"
#include "../../examples/kernels/q4_matvec.cu"

#include "harness/reference.h"

TEST(the_gelu_example_handles_a_tail) {
    enum { COUNT = 2051 };
    const cube_dtype dtypes[] = {CUBE_F16, CUBE_BF16, CUBE_F32, CUBE_F64};
    const double tolerances[] = {1e-3, 8e-3, 1e-5, 1e-12};
    for (int type = 0; type < 4; type++) {
        number *given = new_numbers(COUNT);
        for (int i = 0; i < COUNT; i++)
            given[i] = held(dtypes[type], 12.0 * i / COUNT - 6);
        const cube_tensor y = zeros(dtypes[type], cube_shape(COUNT));
        OK(cube_launch(client, gelu, cube_over(cube_div_ceil(COUNT, GELU_LANES)),
                       tensor_of(HERE, y.dtype, given, COUNT), y));
        const number *actual = values_of(HERE, y);
        int wrong = 0;
        for (int i = 0; i < COUNT; i++) {
            const number v = given[i];
            const number want = v / 2 * (1 + tanhl(sqrtl(2 / M_PI) * (v + 0.044715 * v * v * v)));
            wrong += !(fabsl(actual[i] - want) <= tolerances[type] * (fabsl(want) + 0.01));
        }
        ck_assert_msg(wrong == 0, "%d values of %s are wrong", wrong, cube_dtype_name(y.dtype));
    }
}

TEST(the_histogram_example_counts_whole_steps_and_a_tail) {
    enum { COUNT = 3 * COUNT_STEP + 777 };
    number *bytes = new_numbers(COUNT);
    number expected[256] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        bytes[i] = (u8)random_bits();
        expected[(int)bytes[i]]++;
    }
    const cube_tensor counts = zeros(CUBE_U64, cube_shape(256));
    OK(cube_launch(client, count_bytes, cube_grid(cube_xyz(2), cube_xyz(COUNT_UNITS)),
                   tensor_of(HERE, CUBE_U8, bytes, COUNT), counts));
    expect_values(HERE, counts, expected, 256);
}

/* The blocks are laid out byte by byte. Scales of 1/2, -1 and 2 make the sums exact, and x loses
 * nothing to its rounding, as each block's largest is 127. */
static void expect_q4_product(size_t rows, size_t blocks) {
    const u8 high_bytes[] = {0x38, 0xbc, 0x40};
    u8 *host = (u8 *)scratch(rows * blocks * 18);
    number *x = new_numbers(blocks * 32);
    number *expected = new_numbers(rows);
    for (size_t i = 0; i < blocks * 32; i++)
        x[i] = i % 32 == i / 32 % 32 ? 127 : (number)(random_bits() % 255) - 127;
    for (size_t i = 0; i < rows * blocks; i++) {
        u8 *block = host + 18 * i;
        const number *part = x + i % blocks * 32;
        block[1] = high_bytes[random_bits() % 3];
        for (int j = 0; j < 16; j++) {
            const u8 byte = block[2 + j] = (u8)random_bits();
            expected[i / blocks] +=
                decoded(CUBE_F16, block[1] << 8) *
                (((byte & 15) - 8) * part[j] + ((byte >> 4) - 8) * part[j + 16]);
        }
    }
    cube_tensor weights;
    const cube_tensor y = counting(CUBE_F32, cube_shape(rows), 1);
    OK(cube_upload(client, &weights, cube_dtype_of(q4_block), cube_shape(rows, blocks), host));
    OK(launch_q4_matvec(client, y, weights, tensor_of(HERE, CUBE_F32, x, blocks * 32)));
    expect_values(HERE, y, expected, rows);
}

TEST(the_quantised_example_takes_any_shape) {
    expect_q4_product(1, 1);
    expect_q4_product(3, 0);
    expect_q4_product(Q4_ROWS * Q4_UNITS + 3, 2);
    expect_q4_product(Q4_ROWS + 3, 2 * PLANE_DIM + 5);
}

TEST(the_lock_example_keeps_the_first_of_the_best) {
    enum { COUNT = 600 };
    number *keys = new_numbers(COUNT);
    number *scores = new_numbers(COUNT);
    for (int i = 0; i < COUNT; i++) {
        keys[i] = i % 2;
        scores[i] = i < 500 ? i : 498;
    }
    const cube_tensor best = TENSOR(CUBE_F32, -INFINITY, -INFINITY, -INFINITY);
    const cube_tensor places = TENSOR(CUBE_U64, UINT64_MAX, UINT64_MAX, UINT64_MAX);
    const cube_tensor locks = zeros(CUBE_U32, cube_shape(3));
    OK(cube_launch(client, best_by_key, cube_over(COUNT), tensor_of(HERE, CUBE_U32, keys, COUNT),
                   tensor_of(HERE, CUBE_F32, scores, COUNT), best, places, locks));
    EXPECT(best, 498, 499, -INFINITY);
    EXPECT(places, 498, 499, UINT64_MAX);
    EXPECT(locks, 0, 0, 0);
}
