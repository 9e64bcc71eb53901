/* What a unit asks of libcube: shared memory, barriers, collectives and faults. And a tuple. */
#include "expect.h"

cube_tuple_type(Scaling, i8, f32);

cube_kernel(reverse, cube_value(Scaling, scaling), cube_in(f32, x), cube_out(f32, y)) {
    cube_shared(f32, staged, 4);
    cube_store(staged, UNIT_POS, cube_load(x, UNIT_POS));
    cube_sync();
    const f32 mirrored = cube_load(staged, 3 - UNIT_POS);
    const f32 total = cube_plane_sum(mirrored);
    cube_store(y, UNIT_POS, cube_get(scaling, 0) * total + cube_get(scaling, 1) * mirrored);
}

int main(void) {
    const cube_grid grid = cube_grid(cube_xyz(1), cube_xyz(4));
    const Scaling scaling = cube_make(Scaling, -2, 0.5F);
    cube_client *client = open_client(NULL);
    const cube_tensor x = counting(client, cube_shape(4));
    const cube_tensor y = zeros(client, CUBE_F32, cube_shape(4));
    CUBE_CHECK(cube_launch(client, reverse, grid, cube_by_value(scaling), x, y));
    EXPECT_VALUES(client, y, -18, -18.5F, -19, -19.5F);
    EXPECT_ERROR(CUBE_ERROR_INVALID,
                 cube_launch(client, reverse, grid, cube_by_value(cube_tuple(1, 2.0F)), x, y),
                 "takes (i8, f32)");

    CUBE_CHECK(
        cube_launch(client, reverse, grid, cube_by_value(scaling), x, cube_slice(y, 0, 0, 3)));
    EXPECT(cube_wait(client) == CUBE_ERROR_FAULT);
    const cube_fault *fault = cube_last_fault();
    EXPECT(fault->kind == CUBE_FAULT_STORE && fault->index == 3 && fault->extent == 3);
    EXPECT(strcmp(fault->kernel, "reverse") == 0 && strcmp(fault->view, "y") == 0);
    EXPECT(strstr(fault->at.file, "units.cu") && fault->at.unit[0] == 3);
    CUBE_CHECK(cube_close(client));
}
