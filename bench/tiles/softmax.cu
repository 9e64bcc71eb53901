#include "../../examples/kernels/softmax.cu"
#include "../bench.h"

cube_status launch_example_softmax(cube_client *on, cube_tensor y, cube_tensor x) {
    return cube_launch(on, softmax, cube_infer(), x, cube_partition(y, cube_shape(1, 1024)));
}
