#include "../../examples/kernels/rotary.cu"
#include "../bench.h"

cube_status launch_example_rotary(cube_client *on, cube_tensor out, cube_tensor q,
                                  cube_tensor cosines, cube_tensor sines) {
    return launch_rotary(on, out, q, cosines, sines);
}
