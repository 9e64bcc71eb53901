/* Which float outputs agree, where their values are of very different sizes. */
#include <math.h>

#include "tuning.h"

cube_extern(pick);

enum { COUNT = 1024 };

static const cube_dtype dtypes[] = {CUBE_BF16, CUBE_F32, CUBE_F64};

static number uniform(void) {
    return (number)(random_bits() >> 11) * 0x1p-52L - 1;
}

static bool agree(cube_dtype dtype, const number *right, const number *other) {
    tuning *t = tuning_of(ROW(0) | ROW(1), COUNT);
    t->reference = ROW(0);
    t->options.retune = true;
    OK(TUNE(t, pick, tensor_of(HERE, dtype, right, COUNT), tensor_of(HERE, dtype, other, COUNT),
            zeros(dtype, cube_shape(COUNT))));
    return t->reports[1].verdict != CUBE_TUNE_DISAGREED;
}

/* Only one element in `period` is data, and the second row has the first of those a quarter off. */
static void expect_caught(cube_dtype dtype, size_t period, number mask, number spread) {
    number right[COUNT], wrong[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        right[i] = wrong[i] = i % period ? mask + spread * uniform() : 2 * uniform();
    right[0] = 1;
    wrong[0] = 1.25;
    ck_assert_msg(!agree(dtype, right, wrong), "%s, with %Lg and up to %Lg more, in %zu of %zu",
                  cube_dtype_name(dtype), mask, spread, period - 1, period);
}

TEST(no_mask_hides_a_wrong_value) {
    static const number masks[] = {-100, -1e4, 65504, -1e9, -1e30, -3e38};
    for (size_t type = 0; type < sizeof dtypes / sizeof *dtypes; type++)
        for (size_t i = 0; i < sizeof masks / sizeof *masks; i++) {
            expect_caught(dtypes[type], 2, masks[i], 0);
            expect_caught(dtypes[type], COUNT, masks[i], 4);
        }
}

TEST(large_values_of_many_sizes_hide_no_wrong_one) {
    for (size_t type = 0; type < sizeof dtypes / sizeof *dtypes; type++) {
        expect_caught(dtypes[type], 3, 0, 1e6);
        expect_caught(dtypes[type], COUNT, 0, 1e30);
    }
}

TEST(sums_that_cancel_agree_with_or_without_a_mask) {
    number first[COUNT], second[COUNT];
    for (size_t type = 0; type < sizeof dtypes / sizeof *dtypes; type++)
        for (int masked = 0; masked < 2; masked++) {
            const number rounding = dtypes[type] == CUBE_F64 ? 1e-14 : 2e-6;
            for (size_t i = 0; i < COUNT; i++) {
                const number exact = masked && i % 2 ? -1e30 : i % 16 ? uniform() : 0;
                first[i] = exact + rounding * uniform();
                second[i] = exact + rounding * uniform();
            }
            ck_assert(agree(dtypes[type], first, second));
        }
}
