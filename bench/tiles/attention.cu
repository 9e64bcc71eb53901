#include "../../examples/kernels/attention.cu"
#include "../bench.h"

cube_status launch_example_attention(cube_client *on, cube_tensor out, cube_tensor q, cube_tensor k,
                                     cube_tensor v, int window) {
    return launch_attention(on, out, q, k, v, window);
}
