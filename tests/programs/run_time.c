/* Runs axpy from its source, or from a module. Usage: run_time DEVICE [MODULE] */
#include <cube/cube.h>

int main(int count, char **arguments) {
    f32 host[4] = {1, 2, 3, 4};
    cube_client *c;
    cube_module *module;
    const cube_kernel *axpy;
    cube_tensor x, y;
    CUBE_CHECK(cube_open(&c, arguments[1]));
    CUBE_CHECK(count > 2 ? cube_module_load(c, &module, arguments[2])
                         : cube_compile_file(c, &module, "axpy.cu",
                                             &(cube_compile_options){.types = "f32"}));
    CUBE_CHECK(cube_module_kernel(c, &axpy, module, "axpy"));
    CUBE_CHECK(cube_upload(c, &x, CUBE_F32, cube_shape(4), host));
    CUBE_CHECK(cube_zeros(c, &y, CUBE_F32, cube_shape(4)));
    CUBE_CHECK(cube_launch_ref(c, axpy, cube_over(4), 2, x, y));
    CUBE_CHECK(cube_read(c, y, host, sizeof host));
    CUBE_CHECK(cube_close(c));
    printf("%g %g %g %g\n", host[0], host[1], host[2], host[3]);
}
