#include "../../examples/kernels/grouped_matmul.cu"
#include "../bench.h"

cube_status launch_example_grouped_matmul(cube_client *on, cube_tensor out, cube_tensor x,
                                          cube_tensor weights, cube_tensor rows,
                                          cube_tensor experts) {
    return launch_grouped_matmul(on, out, x, weights, rows, experts);
}
