#include "../../examples/kernels/stream_matmul.cu"
#include "../bench.h"

cube_status launch_example_stream_matmul(cube_client *on, cube_tensor out, cube_tensor a,
                                         cube_tensor b) {
    return launch_stream_matmul(on, out, a, b);
}
