#include "../../examples/kernels/cross_entropy.cu"
#include "../bench.h"

cube_status launch_example_cross_entropy(cube_client *on, cube_tensor losses, cube_tensor gradient,
                                         cube_tensor logits, cube_tensor labels) {
    return launch_cross_entropy(on, losses, gradient, logits, labels);
}
