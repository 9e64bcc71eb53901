/* Kernels that each need one feature of a device. Usage: demanding plain|f64|atomics|planes */
#include <cube/cube.h>
#include <string.h>

cube_kernel(plain, cube_out(u64, y)) {
    cube_store(y, UNIT_POS, 32);
}

cube_kernel(wide, cube_out(u64, y)) {
    cube_store(y, UNIT_POS, (u64)cube_sqrt(1024.0 + (f64)cube_load(y, UNIT_POS)));
}

cube_kernel(atomics, cube_out(u64, y)) {
    cube_atomic_add(y, 0, 1);
}

cube_kernel(planes, cube_out(u64, y)) {
    cube_store(y, UNIT_POS, cube_plane_sum(1));
}

int main(int count, char **words) {
    const char *name = count > 1 ? words[1] : "";
    const cube_kernel *kernel = !strcmp(name, "f64")       ? cube_kernel_ref(wide)
                                : !strcmp(name, "atomics") ? cube_kernel_ref(atomics)
                                : !strcmp(name, "planes")  ? cube_kernel_ref(planes)
                                                           : cube_kernel_ref(plain);
    cube_client *c;
    cube_tensor y;
    u64 values[32];
    CUBE_CHECK(cube_open(&c, "opencl"));
    CUBE_CHECK(cube_zeros(c, &y, CUBE_U64, cube_shape(32)));
    CUBE_CHECK(cube_launch_ref(c, kernel, cube_grid(cube_xyz(1), cube_xyz(32)), y));
    CUBE_CHECK(cube_read(c, y, values, sizeof values));
    CUBE_CHECK(cube_close(c));
    printf("%d\n", (int)values[0]);
}
