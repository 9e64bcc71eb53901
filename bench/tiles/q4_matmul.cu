#include "../../examples/kernels/q4_matmul.cu"
#include "../bench.h"

cube_status launch_example_q4_matmul(cube_client *on, cube_tensor out, cube_tensor x,
                                     cube_tensor weights, cube_tensor scales) {
    return launch_q4_matmul(on, out, x, weights, scales);
}
