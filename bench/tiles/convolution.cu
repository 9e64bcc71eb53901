#include "../../examples/kernels/convolution.cu"
#include "../bench.h"

cube_status launch_example_convolution(cube_client *on, cube_tensor out, cube_tensor x,
                                       cube_tensor weights) {
    return launch_convolution(on, out, x, weights);
}
