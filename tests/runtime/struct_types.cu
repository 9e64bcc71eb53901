/* Structs in CUBE_TYPES, and tensors that are viewed as another dtype. */
#include "parts/decode.cu"

#include "harness/harness.h"

TEST(a_launch_chooses_a_struct_by_its_dtype) {
    const cube_tensor bytes = TENSOR(CUBE_U8, 2, 3, 4, 0, 1, 0, 7, 0);
    const cube_tensor y = zeros(CUBE_F32, cube_shape(2));
    OK(cube_launch(client, decode, ONE_CUBE(2), cube_reinterpret(bytes, cube_dtype_of(scaled)), y));
    EXPECT(y, 6, 0);
    OK(cube_launch(client, decode, ONE_CUBE(2), cube_reinterpret(bytes, cube_dtype_of(shifted)),
                   y));
    EXPECT(y, 774.25, 8.25);
    OK(cube_launch(client, decode, ONE_CUBE(2), TENSOR(CUBE_F32, 1, 2), y));
    EXPECT(y, 1.5, 2.5);
    FAILS(CUBE_ERROR_INVALID, cube_launch(client, decode, ONE_CUBE(2), bytes, y), "'x' is u8",
          "(a struct of 2 bytes, a struct of 4 bytes)", "cube_reinterpret");
    OK(cube_launch(client, decode, ONE_CUBE(2), bytes, y, cube_types(cube_dtype_of(shifted))));
    EXPECT(y, 774.25, 8.25);
}

TEST(each_struct_has_a_symbol_of_its_own) {
    char first[256], second[256];
    OK(cube_kernel_symbol(first, sizeof first, cube_kernel_ref(decode),
                          cube_types(cube_dtype_of(scaled))));
    OK(cube_kernel_symbol(second, sizeof second, cube_kernel_ref(decode),
                          cube_types(cube_dtype_of(shifted))));
    ck_assert_str_ne(first, second);
}

TEST(a_reinterpreted_view_has_the_same_bytes) {
    const cube_tensor bytes = counting(CUBE_U8, cube_shape(3, 8), 0);
    const cube_tensor shorts = cube_reinterpret(cube_slice(bytes, 1, 2, 6), CUBE_U16);
    ck_assert(shorts.shape[0] == 3 && shorts.shape[1] == 2 && shorts.strides[0] == 4);
    EXPECT(shorts, 0x0302, 0x0504, 0x0b0a, 0x0d0c, 0x1312, 0x1514);
    EXPECT(cube_reinterpret(cube_index(shorts, 0, 1), CUBE_I8), 10, 11, 12, 13);
    const cube_tensor reals = TENSOR(CUBE_F32, 1, -2);
    EXPECT(cube_reinterpret(reals, CUBE_U32), 0x3f800000, 0xc0000000);
    EXPECT(cube_index(cube_reinterpret(cube_transpose(bytes, 0, 1), CUBE_I8), 0, 1), 1, 9, 17);
    ck_assert(cube_is_none(cube_reinterpret(CUBE_NONE, CUBE_F32)));
    ck_assert(cube_is_read_only(cube_reinterpret(cube_read_only(bytes), CUBE_U64)));
    ck_assert(cube_reinterpret(zeros(CUBE_U8, cube_shape(0, 4)), CUBE_U16).shape[1] == 2);
}

TEST(structs_may_begin_at_any_byte_of_a_file) {
    const cube_tensor file = counting(CUBE_U8, cube_shape(7), 1);
    const cube_tensor pairs = cube_reinterpret(cube_slice(file, 0, 1, 7), cube_dtype_of(scaled));
    const cube_tensor y = zeros(CUBE_F32, cube_shape(2));
    OK(cube_launch(client, decode, ONE_CUBE(2), cube_slice(pairs, 0, 1, 3), y));
    EXPECT(y, 20, 42);
    EXPECT(cube_reinterpret(cube_slice(pairs, 0, 2, 3), CUBE_U8), 6, 7);
    ck_assert(cube_overlaps(client, cube_slice(pairs, 0, 2, 3), cube_slice(file, 0, 6, 7)));
    ck_assert(!cube_overlaps(client, pairs, cube_slice(file, 0, 0, 1)));
}

#define REFUSED(view, dtype, ...) \
    FAILS(CUBE_ERROR_INVALID, cube_validate(client, cube_reinterpret(view, dtype)), __VA_ARGS__)

TEST(a_view_that_cannot_be_reinterpreted_says_why) {
    const cube_tensor bytes = zeros(CUBE_U8, cube_shape(4, 6));
    REFUSED(bytes, CUBE_F32, "a row of 6 bytes", "elements of 4");
    REFUSED(cube_slice(bytes, 1, 0, 4), CUBE_F32, "a stride of 6 bytes", "axis 0");
    REFUSED(cube_transpose(bytes, 0, 1), CUBE_F32, "stride 1");
    REFUSED(zeros(CUBE_F32, cube_shape()), CUBE_U8, "a last axis");
    REFUSED(bytes, (cube_dtype)99, "99", "no dtype");
    REFUSED(cube_slice(bytes, 1, 1, 5), CUBE_U16, "not aligned for u16");
    REFUSED(cube_slice(bytes, 1, 1, 9), CUBE_U16, "cube_slice");
}
