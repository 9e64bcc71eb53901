/* A load gives no array. */
#include <cube/cube.h>

typedef struct eight_values {
    i8 values[8];
} eight_values;

cube_kernel(field_array, cube_in(eight_values, x), cube_out(i8, y)) {
#ifdef FIXED
    cube_store_vec(y, 0, cube_load_field_vec(x, 0, values[0], 8));
#else
    cube_store_vec(y, 0, cube_load_field_vec(x, 0, values, 8)); // error: cube: this field is an array
#endif
}
