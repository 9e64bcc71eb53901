#include "../../examples/kernels/rms_norm_backward.cu"
#include "../bench.h"

cube_status launch_example_rms_norm_backward(cube_client *on, cube_tensor dx, cube_tensor dweight,
                                             cube_tensor dy, cube_tensor x, cube_tensor weight,
                                             cube_tensor scales, cube_tensor shares) {
    return launch_rms_norm_backward(on, dx, dweight, dy, x, weight, scales, shares);
}
