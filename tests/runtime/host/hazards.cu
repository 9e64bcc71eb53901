/* The kernels that the tests of the caller's process use: its modes, signals, stacks and forks. */
#include <cube/cube.h>

/* y = x * factor, rounded from f64. The barrier moves all units but the first to other fibers. */
cube_kernel(narrow_product, cube_scalar(f32, factor), cube_in(f64, x), cube_out(f32, y)) {
    cube_sync();
    cube_store(y, ABSOLUTE_POS, cube_cast(f32, cube_load(x, ABSOLUTE_POS) * factor));
}

cube_kernel(plain_quotient, cube_scalar(bool, meet), cube_in(i32, x), cube_out(i32, y)) {
    if (meet)
        cube_sync();
    cube_store(y, ABSOLUTE_POS, cube_load(y, ABSOLUTE_POS) / cube_load(x, ABSOLUTE_POS));
}

/* Each cube waits for all the others, so each needs a thread. */
cube_kernel(roll_call, cube_out(u32, present)) {
    cube_atomic_add(present, 0, 1);
    while (cube_atomic_load(present, 0) < CUBE_COUNT)
        continue;
}

/* Says that it has started, in flags[0], and goes on until flags[1] is set. */
cube_kernel(stay_until_told, cube_out(u32, flags)) {
    cube_atomic_store(flags, 0, 1);
    while (!cube_atomic_load(flags, 1))
        continue;
}

/* Keeps 3 MB on its stack through enough atomics to be taken for a unit that spins. */
cube_kernel(deep_and_busy, cube_needs(CUBE_FEATURE_CPU), cube_out(u32, y)) {
    enum { WORDS = (3 << 20) / 4, PAGE = 1024 };
    volatile u32 own[WORDS];
    for (u32 at = 0; at < WORDS; at += PAGE)
        own[at] = UNIT_POS;
    for (u32 turn = 0; turn < 70000; turn++)
        cube_atomic_max(y, UNIT_POS, turn);
    for (u32 at = 0; at < WORDS; at += PAGE)
        cube_assert(own[at] == UNIT_POS);
}
