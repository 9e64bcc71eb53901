/* What apart_helpers.c defines. */
#ifndef CUBE_TESTS_APART_H
#define CUBE_TESTS_APART_H

#include <cube/cube.h>

usize position_apart(void);
u32 mirrored_apart(u32 value);
void await_apart(cube_view(u32) flag);
u32 load_apart(cube_view(u32) x);
cube_extern(stray_apart);

#endif
