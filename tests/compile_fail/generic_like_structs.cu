/* A tensor knows only its struct's size. */
// no line from: gcc nvcc
#include <cube/cube.h>
#ifndef CUBE_STRUCTS
typedef struct like_a {
    i8 values[2];
} like_a;
typedef struct like_b {
    u8 values[2];
} like_b;
#define CUBE_STRUCTS like_a, like_b
cube_declare_views();
#endif
#ifdef FIXED
#define CUBE_TYPES like_a, i16
#else
#define CUBE_TYPES like_a, like_b
#endif
#include CUBE_GENERIC_BEGIN // error: cube: two structs in CUBE_TYPES have one size

cube_kernel(generic_like_structs, cube_out(T, y)) {
    cube_store(y, 0, cube_load(y, 1));
}

#include CUBE_GENERIC_END
#undef CUBE_STRUCTS
