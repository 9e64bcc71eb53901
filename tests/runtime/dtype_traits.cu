/* The traits of every dtype, in host code and in a kernel. */
#include "harness/harness.h"

typedef struct triple {
    f32 values[3];
} triple;

cube_kernel(read_traits, cube_scalar(i32, dtype), cube_out(u32, y)) {
    const cube_dtype_traits traits = cube_traits_of((cube_dtype)dtype);
    cube_store(y, 0, (u32)traits.kind);
    cube_store(y, 1, traits.bits);
    cube_store(y, 2, traits.block);
}

static void expect_traits(int dtype, cube_dtype_class kind, u32 bits, u32 block) {
    const cube_dtype_traits traits = cube_traits_of((cube_dtype)dtype);
    ck_assert_msg(traits.kind == kind && traits.bits == bits && traits.block == block, "dtype %d",
                  dtype);
    const cube_tensor y = zeros(CUBE_U32, cube_shape(3));
    OK(cube_launch(client, read_traits, ONE_CUBE(1), dtype, y));
    EXPECT(y, kind, bits, block);
}

TEST(each_dtype_has_its_class_and_bits) {
    const cube_dtype signs[] = {CUBE_I8, CUBE_I16, CUBE_I32, CUBE_I64};
    const cube_dtype naturals[] = {CUBE_U8, CUBE_U16, CUBE_U32, CUBE_U64};
    const cube_dtype floats[] = {CUBE_E4M3, CUBE_F16, CUBE_F32, CUBE_F64};
    for (int i = 0; i < 4; i++) {
        expect_traits(signs[i], CUBE_CLASS_SIGNED, 8U << i, 1);
        expect_traits(naturals[i], CUBE_CLASS_UNSIGNED, 8U << i, 1);
        expect_traits(floats[i], CUBE_CLASS_FLOAT, 8U << i, 1);
    }
    expect_traits(CUBE_E5M2, CUBE_CLASS_FLOAT, 8, 1);
    expect_traits(CUBE_BF16, CUBE_CLASS_FLOAT, 16, 1);
    expect_traits(CUBE_BOOL, CUBE_CLASS_BOOL, 8, 1);
    expect_traits(cube_dtype_of(triple), CUBE_CLASS_STRUCT, 96, 1);
    expect_traits(CUBE_Q4_0, CUBE_CLASS_QUANTISED, 144, 32);
    expect_traits(CUBE_Q6_K, CUBE_CLASS_QUANTISED, 1680, 256);
}

TEST(a_value_that_is_no_dtype_has_no_traits) {
    expect_traits(CUBE_NO_DTYPE, CUBE_CLASS_NONE, 0, 0);
    expect_traits(1000, CUBE_CLASS_NONE, 0, 0);
    expect_traits(INT32_MAX, CUBE_CLASS_NONE, 0, 0);
}
