/* Casts to every type. Narrow floats are missing as sources, since they load as f32. */
#include "../harness/reference.h"

/* In the order of the dtypes, which start at 1. */
#define TARGETS 15
#define BITS_AS(Type, value) cube_bitcast(cube_bits(Type), cube_cast(Type, value))
#define EVERY_CAST(v) \
    { \
        BITS_AS(i8, v), BITS_AS(i16, v), BITS_AS(i32, v), BITS_AS(i64, v), BITS_AS(u8, v), \
            BITS_AS(u16, v), BITS_AS(u32, v), BITS_AS(u64, v), BITS_AS(f16, v), BITS_AS(bf16, v), \
            BITS_AS(f32, v), BITS_AS(f64, v), BITS_AS(bool, v), BITS_AS(e4m3, v), BITS_AS(e5m2, v) \
    }

#define CUBE_TYPES CUBE_INTS, f32, f64, bool
#include CUBE_GENERIC_BEGIN

cube_kernel(cast_to_all, cube_in(T, x, 1), cube_out(u64, y, 2)) {
    const T value = cube_load(x, ABSOLUTE_POS);
    const u64 casts[TARGETS] = EVERY_CAST(value);
    for (u32 to = 0; to < TARGETS; to++)
        cube_store(y, ABSOLUTE_POS, to, casts[to]);
}

TEST(every_cast_follows_the_rules) {
    enum { COUNT = sizeof(T) < 4 ? 1024 : 8192 };
    const cube_dtype from = cube_dtype_of(T);
    const number *given = samples(from, COUNT);
    const cube_tensor y = zeros(CUBE_U64, cube_shape(COUNT, TARGETS));
    OK(cube_launch(client, cast_to_all, cube_grid(cube_xyz(COUNT / 256), cube_xyz(256)),
                   tensor_of(HERE, from, given, COUNT), y));
    u64 *bits = (u64 *)scratch(COUNT * TARGETS * sizeof *bits);
    OK(cube_read(client, y, bits, COUNT * TARGETS * sizeof *bits));
    for (size_t i = 0; i < COUNT * TARGETS; i++) {
        const cube_dtype to = (cube_dtype)(1 + i % TARGETS);
        const number value = given[i / TARGETS];
        /* Fast-math flags let the hardware flush an f32 subnormal on its way to or from f64. */
        if (FAST_MATH && cube_is_float(T) && (to == CUBE_F32 || to == CUBE_F64) && to != from &&
            fabsl(value) < 0x1p-126)
            continue;
        expect_same(HERE, cube_dtype_name(to), i / TARGETS, decoded(to, bits[i]),
                    converted(to, from, value));
    }
}

#include CUBE_GENERIC_END
