/* A config's constants by name, and attributes that are given more than once. */
#include "harness/harness.h"

#define CUBE_TYPES f32, i32
#define CUBE_CONFIGS (32, -2, 1LL << 40), (64, 3, 5)
#define CUBE_CONFIG_NAMES UNITS, STEP, LIMIT
#include CUBE_GENERIC_BEGIN

cube_fn i64 cube_local(limit)(void) {
    return cube_const(LIMIT);
}

cube_kernel(named_constants, cube_in(T, x), cube_out(i64, y), cube_units(cube_const(UNITS))) {
    cube_static_assert(cube_const(STEP) == cube_const(1));
    cube_shared(T, staged, cube_const(UNITS));
    if (UNIT_POS == 0) {
        cube_store(y, 0, (i64)cube_len(staged));
        cube_store(y, 1, cube_const(STEP));
        cube_store(y, 2, cube_local(limit)());
    }
}

cube_kernel(repeated_attributes, cube_out(T, y), cube_skip_if(cube_const(UNITS) == 32),
            cube_skip_if(cube_const(STEP) < 0), cube_unchecked, cube_unchecked) {
    cube_store(y, 0, cube_const(UNITS));
}

TEST(names_give_the_constants_of_the_config) {
    const cube_tensor x = zeros(cube_dtype_of(T), cube_shape(1)),
                      y = zeros(CUBE_I64, cube_shape(3));
    OK(cube_launch(client, named_constants, ONE_CUBE(cube_const(0)), x, y,
                   cube_config(cube_const(UNITS), cube_const(STEP), cube_const(LIMIT))));
    EXPECT(y, cube_const(0), cube_const(1), cube_const(2));
}

TEST(an_attribute_means_the_same_twice) {
    const cube_tensor y = zeros(cube_dtype_of(T), cube_shape(1));
    OK(cube_launch(client, repeated_attributes, ONE_CUBE(1), y));
    EXPECT(y, 64);
}

#include CUBE_GENERIC_END
