/* A module of format 1. Away from its own GPU, a launch passes every check and names its code. */
#include "expect.h"

int main(void) {
    cube_device_info info;
    cube_module *module;
    const cube_kernel *scale;
    cube_client *client = open_client(&info);
    const bool on_gpu = info.backend == CUBE_BACKEND_CUDA;
    if (on_gpu && strcmp(info.isa, "sm_90") != 0)
        return EXIT_SKIPPED;
    const cube_tensor x = counting(client, cube_shape(4));
    const cube_tensor y = zeros(client, CUBE_F32, cube_shape(4));
    CUBE_CHECK(cube_module_load(client, &module, "tests/data/exported-v1.cubin"));
    CUBE_CHECK(cube_module_kernel(client, &scale, module, "scale"));
    const cube_status status =
        cube_launch_ref(client, scale, cube_over(1), 3, x, y, cube_config(-2));
    if (on_gpu) {
        CUBE_CHECK(status);
        EXPECT_VALUES(client, y, -6, -12, -18, -24);
    } else {
        EXPECT_ERROR(CUBE_ERROR_UNSUPPORTED, status, "_Cd_f32_I_2 is code for sm_90");
    }
    CUBE_CHECK(cube_close(client));
}
