/* The preprocessor splits a compound literal at its commas. */
#include <cube/cube.h>

typedef struct two_floats {
    f32 a, b;
} two_floats;

cube_kernel(store_struct_literal, cube_out(two_floats, y)) {
#ifdef FIXED
    cube_store(y, 0, ((two_floats){1, 2}));
#else
    cube_store(y, 0, (two_floats){1, 2}); // error: parentheses
#endif
}
