/* CUBE_SIM_FUSED rounds a multiply-add once, as a GPU does. */
#if defined CUBE_SIM && defined __OPTIMIZE__
#define CUBE_SIM_FUSED
#endif
#include "../harness/harness.h"

cube_fn f32 product(f32 a, f32 b) {
    return a * b;
}

cube_kernel(multiply_add, cube_in(f32, x), cube_out(f32, y)) {
    const f32 a = cube_load(x, 0), b = cube_load(x, 1), c = cube_load(x, 2);
    cube_store(y, 0, product(a, b) - c);
    const cube_vec(f32, 4) lanes = cube_load_vec_or(x, 0, 4, 0);
    cube_store(y, 1, (lanes * b - c)[0]);
}

TEST(a_product_is_not_rounded_before_its_sum) {
#ifndef CUBE_SIM_FUSED
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CUDA, "this build need not fuse");
#elif defined __x86_64__
    SKIP_UNLESS(__builtin_cpu_supports("fma"), "the processor cannot fuse");
#endif
    const cube_tensor y = zeros(CUBE_F32, cube_shape(2));
    const number near_one = 1 + 0x1p-13L;
    OK(cube_launch(client, multiply_add, ONE_CUBE(1),
                   TENSOR(CUBE_F32, near_one, near_one, 1 + 0x1p-12L), y));
    EXPECT(y, 0x1p-26L, 0x1p-26L);
}
