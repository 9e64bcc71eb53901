/* Helpers that are compiled apart from the kernels that call them: see apart_kernels.c. */
#include "apart.h"

usize position_apart(void) {
    return ABSOLUTE_POS + 1000 * CUBE_POS_Y + 100000 * (usize)UNIT_POS_Y * CUBE_DIM;
}

u32 mirrored_apart(u32 value) {
    cube_shared(u32, values, 1024);
    cube_store(values, UNIT_POS, value);
    cube_sync();
    return cube_load(values, CUBE_DIM - 1 - UNIT_POS);
}

void await_apart(cube_view(u32) flag) {
    while (!cube_atomic_load(flag, 0))
        continue;
}

u32 load_apart(cube_view(u32) x) {
    return cube_load(x, UNIT_POS);
}

/* Its fault must leave no stale place in this file. */
cube_kernel(stray_apart, cube_out(u32, y)) {
    cube_store(y, cube_len(y), position_apart());
}
