#include "../../examples/kernels/swiglu.cu"
#include "../bench.h"

cube_status launch_example_swiglu(cube_client *on, cube_tensor out, cube_tensor x, cube_tensor gate,
                                  cube_tensor up) {
    return launch_swiglu(on, out, x, gate, up);
}
