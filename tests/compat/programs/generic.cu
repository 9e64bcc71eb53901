/* A chain of instances: choosing one, naming it, and replaying it in a graph. */
#include "expect.h"
#include "kernels/add_scaled.cu"

int main(void) {
    const u16 halves[] = {0x3c00, 0x4000}; /* 1 and 2 */
    cube_client *client = open_client(NULL);
    const cube_tensor x = counting(client, cube_shape(2));
    const cube_tensor y = zeros(client, CUBE_F32, cube_shape(2));
    const cube_tensor whole = zeros(client, CUBE_I32, cube_shape(2));
    cube_tensor narrow;
    CUBE_CHECK(cube_upload(client, &narrow, CUBE_F16, cube_shape(2), halves));

    CUBE_CHECK(cube_launch(client, add_scaled, cube_over(2), 3, x, y));
    EXPECT_VALUES(client, y, 3, 6);
    CUBE_CHECK(cube_launch(client, add_scaled, cube_over(2), -1, narrow, y, cube_config(2, 10)));
    EXPECT_VALUES(client, y, 11, 12);
    EXPECT_ERROR(CUBE_ERROR_INVALID, cube_launch(client, add_scaled, cube_over(2), 1, whole, y),
                 "f16, f32");
    EXPECT_ERROR(CUBE_ERROR_INVALID,
                 cube_launch(client, add_scaled, cube_over(2), 1, x, y, cube_config(3, 3)),
                 "[1, 0], [2, 10]");

    char symbol[200];
    CUBE_CHECK(cube_kernel_symbol(symbol, sizeof symbol, cube_kernel_ref(add_scaled),
                                  cube_types(f16), cube_config(2, 10)));
    EXPECT(strcmp(symbol, "add_scaled_Kc1_Si32_A1f16_1t1_g0w_A1f32_1t1_g0w_Cd_f16_I2_I10") == 0);

    cube_graph *graph;
    CUBE_CHECK(cube_graph_begin(client));
    CUBE_CHECK(cube_launch(client, add_scaled, cube_over(2), 1, x, y));
    CUBE_CHECK(cube_graph_end(client, &graph));
    CUBE_CHECK(cube_graph_replay(client, graph));
    CUBE_CHECK(cube_graph_replay(client, graph));
    EXPECT_VALUES(client, y, 13, 16);
    CUBE_CHECK(cube_close(client));
}
