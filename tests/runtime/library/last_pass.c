/* The matmul's residual, pre_activation and gradient_at, against the same call without them. */
#include "products.h"

static number slope_of(number v, cube_activation activation) {
    const number step = 0x1p-20L;
    return activation == CUBE_RELU
               ? v > 0
               : (activated(v + step, activation) - activated(v - step, activation)) / (2 * step);
}

static number wide_spread(const trial *t, size_t index) {
    return below(50) ? 5 * centred_operand(t, index) : below(2) ? 6e4 : -6e4;
}

static array input_of(cube_dtype dtype, cube_shape shape, layout how, filler *fill) {
    return new_input(&(trial){dtype, shape, how, .fill = fill});
}

static layout layout_for(bool packed) {
    return packed ? PACKED : any_layout();
}

/* `which` has a bit for each of the three. */
static void check_last_pass(size_t pair, size_t m, size_t k, size_t n, unsigned which,
                            bool packed) {
    const cube_dtype dtype = pairs[pair][1];
    const cube_shape shape = cube_shape(1 + below(2), m, n);
    const trial t = {dtype, shape, .out_dtype = dtype};
    const array a =
        input_of(pairs[pair][0], cube_shape(shape.extents[0], m, k), PACKED, centred_operand);
    const array b = input_of(pairs[pair][0], cube_shape(k, n), PACKED, centred_operand);
    cube_matmul_options options = {.accumulate = !packed && below(3) == 0};
    options.bias = input_of(dtype, cube_shape(n), PACKED, centred_operand).view;
    const array out = new_result(dtype, shape, layout_for(packed), options.accumulate);
    const array plain = new_output(dtype, shape, PACKED);
    if (options.accumulate)
        OK(cube_copy(client, plain.view, out.view));
    OK(cube_matmul(client, plain.view, a.view, b.view, &options));
    const number *sums = values_of(HERE, plain.view);

    const array residual =
        which & 1 ? input_of(dtype, shape, packed || below(4) ? layout_for(packed) : BROADCAST,
                             centred_operand)
                  : ABSENT;
    const array kept = which & 2 ? new_output(dtype, shape, layout_for(packed)) : ABSENT;
    const array at = which & 4 ? input_of(dtype, shape, layout_for(packed), wide_spread) : ABSENT;
    options.activation = (cube_activation)(which & 4 ? 1 + below(CUBE_SILU) : below(CUBE_SILU + 1));
    if (packed && which == 1)
        options.activation = CUBE_NO_ACTIVATION;
    options.residual = &residual.view;
    options.pre_activation = &kept.view;
    options.gradient_at = &at.view;
    OK(cube_matmul(client, out.view, a.view, b.view, &options));
    const number *actual = results_of(&t, out), *before = which & 2 ? results_of(&t, kept) : NULL;
    const number unit = roundoff(working_dtype(dtype));
    for (size_t i = 0; i < cube_elements(out.view); i++) {
        const number noise = 2 * roundoff(dtype) * fabsl(sums[i]) + 32 * unit * sqrtl(k + 1);
        if (before)
            expect_near(&t, "pre_activation", i, dtype, before[i], sums[i], noise);
        const number value = which & 4 ? sums[i] * slope_of(at.values[i], options.activation)
                                       : activated(sums[i], options.activation);
        expect_near(&t, "the last pass", i, dtype, actual[i],
                    value + (which & 1 ? residual.values[i] : 0),
                    2 * noise + 1e-8 * fabsl(sums[i]));
    }
    end_trial();
}

TEST(matmul_keeps_its_sums_takes_a_gradient_and_adds_a_residual) {
    static const size_t types[] = {BF16_PAIR, F16_PAIR, BF16_F32_PAIR, F32_PAIR, F64_PAIR};
    static const size_t sides[][3] = {
        {1, 8, 1}, {9, 16, 257}, {33, 0, 16}, {1, 8, 700}, {40, 24, 32}};
    for (size_t round = 0; round < by_backend(21, 140, 140); round++) {
        const size_t *side = sides[below(LENGTH(sides))];
        check_last_pass(types[round % LENGTH(types)], side[0], side[1], side[2], 1 + round % 7,
                        false);
    }
}

/* One step on aligned tensors needs no pass of its own there, in any of the tiles. */
TEST(hoppers_matmul_takes_one_of_those_steps_itself) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90A, "it needs Hopper");
    static const size_t types[] = {BF16_PAIR, F16_PAIR, BF16_F32_PAIR, BF16_PAIR};
    const size_t sides[][2] = {{9, 72},
                               {by_backend(70, 70, 700), by_backend(136, 136, 1032)},
                               {by_backend(250, 250, 2100), by_backend(504, 504, 1800)}};
    for (size_t round = 0; round < by_backend(9, 9, 18); round++) {
        const size_t *side = sides[round < 3 ? 2 : round / 3 % 2];
        check_last_pass(types[below(LENGTH(types))], side[0], 72, side[1], 1U << round % 3, true);
        expect_path(HERE, "matmul/wgmma");
    }
}
