/* The caller's floating-point mode changes no result, and is left as it was. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fenv.h>

#include "hazards.h"

enum { COUNT = 1 << 12, DOWN = 0, UP, TO_ZERO, FLUSHING, TRAPPING, MODES };

/* The control bits of the unit that floats use. */
static uint64_t control_word(void) {
#ifdef __x86_64__
    return __builtin_ia32_stmxcsr() & ~0x3fU;
#else
    return (uint64_t)fegetround();
#endif
}

static void set_mode(int mode) {
    static const int roundings[MODES] = {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST,
                                         FE_TONEAREST};
    (void)fesetenv(FE_DFL_ENV);
    (void)fesetround(roundings[mode]);
#ifdef __x86_64__
    if (mode == FLUSHING)
        __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
    if (mode == TRAPPING)
        (void)feenableexcept(FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID);
#endif
}

typedef enum way { LAUNCHING, REPLAYING, TUNING, WAYS } way;

static cube_status compute(cube_client *on, way how, cube_tensor x, cube_tensor y) {
    const cube_grid grid = cube_grid(cube_xyz(COUNT / 16), cube_xyz(16));
    const cube_tune_options options = {.seconds = 0.001, .memory_only = true};
    cube_tune_result best;
    cube_graph *graph;
    if (how == TUNING)
        CUBE_TRY(cube_tune(on, &best, &options, narrow_product, grid, 0.7, x, y));
    if (how == REPLAYING)
        CUBE_TRY(cube_graph_begin(on));
    CUBE_TRY(cube_launch(on, narrow_product, grid, 0.7, x, y));
    if (how != REPLAYING)
        return CUBE_OK;
    CUBE_TRY(cube_graph_end(on, &graph));
    return cube_graph_replay(on, graph);
}

/* The client is opened in the mode too, since its threads inherit that. */
static void expect_in_mode(int mode, way how, const f64 *inputs, const f32 *expected) {
    cube_tensor x, y;
    f32 *results = scratch(COUNT * sizeof *results);
    set_mode(mode);
    cube_client *own;
    const uint64_t before = control_word();
    const int rounding = fegetround();
    const bool worked =
        !cube_open_with(&own, &(cube_client_desc){.device = device.device, .threads = 3}) &&
        !cube_upload(own, &x, CUBE_F64, cube_shape(COUNT), inputs) &&
        !cube_zeros(own, &y, CUBE_F32, cube_shape(COUNT)) && !compute(own, how, x, y) &&
        !cube_read(own, y, results, COUNT * sizeof *results);
    const bool kept = control_word() == before && fegetround() == rounding;
    (void)fesetenv(FE_DFL_ENV);
    ck_assert_msg(worked, "%s", cube_last_error());
    OK(cube_close(own));
    ck_assert_msg(kept, "mode %d was changed, in way %d", mode, how);
    ck_assert_msg(memcmp((const char *)results, (const char *)expected, COUNT * sizeof(f32)) == 0,
                  "mode %d changed a result, in way %d", mode, how);
}

TEST(results_have_the_same_bits_in_every_floating_point_mode) {
    static const f64 values[] = {1.0 / 3, -1.0 / 3, 1.1, 3e-41, -7e-44, 1e300, 5e-324, 1e-3};
    f64 *inputs = scratch(COUNT * sizeof *inputs);
    f32 *expected = scratch(COUNT * sizeof *expected);
    for (size_t i = 0; i < COUNT; i++) {
        inputs[i] = values[i % (sizeof values / sizeof *values)];
        expected[i] = (f32)(inputs[i] * 0.7F);
    }
    for (int mode = 0; mode < MODES; mode++)
        for (way how = 0; how < WAYS; how++)
            expect_in_mode(mode, how, inputs, expected);
}
