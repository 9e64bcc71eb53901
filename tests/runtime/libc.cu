/* The functions of libc that quantising code calls. */
#include <math.h>
#include <stdlib.h>

#include "harness/harness.h"

cube_kernel(calls_libc, cube_scalar(f32, x), cube_out(f32, y)) {
    int power;
    const f32 fraction = frexpf(x, &power);
    const f32 results[] = {fraction,           (f32)power,         ldexpf(x, 2),    scalbnf(x, -1),
                           nearbyintf(x),      (f32)lrintf(x),     (f32)lroundf(x), fdimf(1.0F, x),
                           (f32)labs((long)x), remainderf(x, 2.0F)};
    for (u32 i = 0; i < 10; i++)
        cube_store(y, i, results[i]);
}

TEST(a_kernel_may_call_libcs_roundings_and_powers_of_two) {
    const cube_tensor y = zeros(CUBE_F32, cube_shape(10));
    OK(cube_launch(client, calls_libc, ONE_CUBE(1), -2.5, y));
    EXPECT(y, -0.625, 2, -10, -1.25, -2, -2, -3, 3.5, 2, -0.5);
}
