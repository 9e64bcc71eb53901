#include "../../examples/kernels/matmul.cu"
#include "../bench.h"

cube_status launch_example_matmul(cube_client *on, cube_tensor out, cube_tensor a, cube_tensor b) {
    return launch_tile_matmul(on, out, a, b);
}
