/* Two formats of blocks and a plain number, each with its own way to a value. */
#ifndef CUBE_TESTS_FORMATS_H
#define CUBE_TESTS_FORMATS_H

#include <cube/cube.h>

typedef struct scaled {
    i8 scale, value;
} scaled;

typedef struct shifted {
    i16 shift, value;
} shifted;

#define CUBE_STRUCTS scaled, shifted
cube_declare_views();

cube_fn f32 value_of_scaled(cube_view(scaled) x, usize i) {
    return (f32)(cube_load_field(x, i, scale) * cube_load_field(x, i, value));
}

cube_fn f32 value_of_shifted(cube_view(shifted) x, usize i) {
    return (f32)(cube_load_field(x, i, shift) + cube_load_field(x, i, value));
}

cube_fn f32 value_of_f32(cube_view(f32) x, usize i) {
    return cube_load(x, i);
}

#endif
