#include "../../examples/kernels/q4_matvec.cu"

#include "../bench.h"

/* The weights come as rows of bytes. */
cube_status launch_example_q4_matvec(cube_client *on, cube_tensor y, cube_tensor weights,
                                     cube_tensor x) {
    return launch_q4_matvec(on, y, cube_reinterpret(weights, cube_dtype_of(q4_block)), x);
}
