/* Vector loads and stores, for every numeric type. */
#include "harness/harness.h"

#define CUBE_TYPES TEST_NUMERIC
#include CUBE_GENERIC_BEGIN

#define WIDTH cube_vec_width(T)

cube_kernel(vector_whole, cube_in(T, x), cube_out(T, doubled), cube_out(T, copied)) {
    const usize i = ABSOLUTE_POS * WIDTH;
    const cube_vec(T, WIDTH) lanes = cube_load_vec(x, i, WIDTH);
    cube_store_vec(doubled, i, lanes + lanes);
    cube_store_raw(copied, i, cube_load_raw(x, i, WIDTH));
}

TEST(whole_vectors_move_16_bytes) {
    number doubles[48];
    for (int i = 0; i < 48; i++)
        doubles[i] = 2 * i;
    const cube_tensor x = counting(cube_dtype_of(T), cube_shape(48), 0);
    const cube_tensor doubled = zeros(x.dtype, cube_shape(48));
    const cube_tensor copied = zeros(x.dtype, cube_shape(48));
    OK(cube_launch(client, vector_whole, ONE_CUBE(48 / WIDTH), x, doubled, copied));
    expect_values(HERE, doubled, doubles, 48);
    expect_values(HERE, copied, values_of(HERE, x), 48);
}

cube_kernel(vector_clipped, cube_in(T, x, 2), cube_out(T, y, 2)) {
    const usize i = (usize)UNIT_POS_X * 4;
    cube_store_vec_clip(y, UNIT_POS_Y, i,
                        cube_load_vec_or(x, UNIT_POS_Y, i, 4, 99) + cube_vec_splat(T, 4, 1));
}

/* The grid reaches past the end of both axes. */
#define ADD_ONE(x, y) \
    OK(cube_launch(client, vector_clipped, cube_grid(cube_xyz(1), cube_xyz(5, 4)), x, y))

TEST(a_misaligned_slice_leaves_its_neighbours) {
    const cube_tensor whole = counting(cube_dtype_of(T), cube_shape(1, 16), 0);
    const cube_tensor part = cube_slice(whole, 1, 1, 10);
    ADD_ONE(cube_alias(part), part);
    EXPECT(whole, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 11, 12, 13, 14, 15);
}

TEST(rows_of_stride_three_stay_apart) {
    const cube_tensor whole = counting(cube_dtype_of(T), cube_shape(3, 3), 1);
    const cube_tensor part = cube_slice(whole, 1, 0, 2);
    ADD_ONE(cube_alias(whole), whole);
    EXPECT(whole, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    ADD_ONE(cube_alias(part), part);
    EXPECT(whole, 3, 4, 4, 6, 7, 7, 9, 10, 10);
}

TEST(lanes_follow_a_stride_and_pad_past_the_end) {
    const cube_tensor x = cube_transpose(counting(cube_dtype_of(T), cube_shape(5, 2), 0), 0, 1);
    const cube_tensor y = cube_transpose(zeros(x.dtype, cube_shape(6, 3)), 0, 1);
    ADD_ONE(x, y);
    EXPECT(y, 1, 3, 5, 7, 9, 100, 2, 4, 6, 8, 10, 100, 100, 100, 100, 100, 100, 100);
}

TEST(every_offset_and_tail_works) {
    const cube_tensor x = counting(cube_dtype_of(T), cube_shape(1, 16), 0);
    for (size_t begin = 0; begin < 5; begin++) {
        for (size_t end = begin; end < begin + 10; end++) {
            const cube_tensor y = zeros(x.dtype, cube_shape(1, 16));
            number expected[16];
            for (size_t i = 0; i < 16; i++)
                expected[i] = i >= begin && i < end ? i + 1 : 0;
            ADD_ONE(cube_slice(x, 1, begin, end), cube_slice(y, 1, begin, end));
            expect_values(HERE, y, expected, 16);
        }
    }
}

#include CUBE_GENERIC_END
