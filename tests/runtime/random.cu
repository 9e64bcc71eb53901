/* Counter-based random numbers. */
#include "harness/reference.h"

cube_kernel(draw, cube_scalar(u64, seed), cube_scalar(u64, stream), cube_scalar(u64, first),
            cube_out(u32, bits), cube_out(f32, uniform), cube_out(f32, normal)) {
    const u64 counter = first + ABSOLUTE_POS;
    cube_store_vec_clip(bits, 4 * ABSOLUTE_POS, cube_philox(seed, stream, counter));
    cube_store_vec_clip(uniform, 4 * ABSOLUTE_POS, cube_random_uniform(seed, stream, counter));
    cube_store_vec_clip(normal, 4 * ABSOLUTE_POS, cube_random_normal(seed, stream, counter));
}

static cube_tensor block_of(u64 seed, u64 stream, u64 counter) {
    const cube_tensor bits = zeros(CUBE_U32, cube_shape(4));
    OK(cube_launch(client, draw, ONE_CUBE(1), seed, stream, counter, bits, CUBE_NONE, CUBE_NONE));
    return bits;
}

/* The known answers that come with Random123, the library of Philox's authors. */
TEST(philox_gives_the_published_answers) {
    EXPECT(block_of(0, 0, 0), 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8);
    EXPECT(block_of(UINT64_MAX, UINT64_MAX, UINT64_MAX), 0x408f276d, 0x41c83b0e, 0xa20bc7c6,
           0x6d5451fd);
    EXPECT(block_of(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88), 0xd16cfe09,
           0x94fdcceb, 0x5001e420, 0x24126ea1);
}

TEST(host_code_draws_what_a_kernel_draws) {
    enum { COUNT = 4096 };
    const u64 seed = random_bits();
    const u64 stream = random_bits();
    const u64 first = UINT32_MAX - 100;
    const cube_tensor bits = zeros(CUBE_U32, cube_shape(COUNT));
    const cube_tensor uniform = zeros(CUBE_F32, cube_shape(COUNT));
    const cube_tensor normal = zeros(CUBE_F32, cube_shape(COUNT));
    OK(cube_launch(client, draw, cube_over(COUNT / 4), seed, stream, first, bits, uniform, normal));
    const number *words = values_of(HERE, bits);
    const number *u = values_of(HERE, uniform);
    const number *n = values_of(HERE, normal);
    number worst = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const u64 counter = first + i / 4;
        expect_same(HERE, "bits", i, words[i], cube_philox(seed, stream, counter)[i % 4]);
        expect_same(HERE, "uniform", i, u[i], cube_random_uniform(seed, stream, counter)[i % 4]);
        expect_same(HERE, "top bits", i, u[i], floorl(words[i] / 256) * 0x1p-24);
        const number error = fabsl(n[i] - cube_random_normal(seed, stream, counter)[i % 4]);
        worst = applied(OP_MAX, CUBE_F64, worst, error);
    }
    ck_assert_msg(worst <= 4e-6, "normal values differ by %Lg", worst);
}

/* `moments` are the distribution's first eight. Each estimate may be 5 standard errors off. */
static void expect_moments(cube_tensor drawn, const double moments[8]) {
    const size_t count = cube_elements(drawn);
    const number *values = values_of(HERE, drawn);
    number sums[4] = {0};
    number neighbours = 0;
    for (size_t i = 0; i < count; i++) {
        number power = 1;
        for (int k = 0; k < 4; k++)
            sums[k] += power *= values[i];
        neighbours += (values[i] - moments[0]) * (values[(i + 1) % count] - moments[0]);
    }
    for (int k = 0; k < 4; k++) {
        const double error = sqrt((moments[2 * k + 1] - moments[k] * moments[k]) / (double)count);
        ck_assert_msg(fabsl(sums[k] / count - moments[k]) <= 5 * error, "moment %d is %Lg", k + 1,
                      sums[k] / count);
    }
    const number correlation = neighbours / count / (moments[1] - moments[0] * moments[0]);
    ck_assert_msg(fabsl(correlation) <= 5 / sqrtl(count), "neighbours correlate: %Lg", correlation);
}

TEST(uniform_and_normal_values_have_the_right_moments) {
    enum { COUNT = 1 << 18 };
    const double of_uniform[] = {1. / 2, 1. / 3, 1. / 4, 1. / 5, 1. / 6, 1. / 7, 1. / 8, 1. / 9};
    const double of_normal[] = {0, 1, 0, 3, 0, 15, 0, 105};
    const cube_tensor uniform = zeros(CUBE_F32, cube_shape(COUNT));
    const cube_tensor normal = zeros(CUBE_F32, cube_shape(COUNT));
    OK(cube_launch(client, draw, cube_over(COUNT / 4), random_bits(), 0, 0, CUBE_NONE, uniform,
                   normal));
    expect_moments(uniform, of_uniform);
    expect_moments(normal, of_normal);
}
