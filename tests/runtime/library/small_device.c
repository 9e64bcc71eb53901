/* The calls that take most shared memory. tests/opencl/run.sh gives them a device with 48 KB. */
#include "scores.h"

TEST(attention_and_its_gradients_fit_any_device) {
    const attention_trial p = {CUBE_F32, 1, 1, 2, 20, 70, 72, .options.causal = true};
    check_attention(p);
    check_attention_backward(p);
}
