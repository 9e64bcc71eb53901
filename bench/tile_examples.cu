/* The examples that show what a user's own tile kernel gets. Python loads them too. */
#include "../examples/kernels/matmul.cu"
#include "../examples/kernels/softmax.cu"
#include "bench.h"

cube_status launch_example_softmax(cube_client *on, cube_tensor y, cube_tensor x) {
    return cube_launch(on, softmax, cube_infer(), x, cube_partition(y, cube_shape(1, 1024)));
}

cube_status launch_example_matmul(cube_client *on, cube_tensor out, cube_tensor a, cube_tensor b) {
    return launch_tile_matmul(on, out, a, b);
}
