/* A reduction and a scan with the caller's operator, on a pair of tiles. */
#include "../harness/reference.h"

/* (layers, rows, columns, axis) */
#define CUBE_CONFIGS (1, 1, 1000, 2), (2, 37, 5, 1), (3, 9, 20, 0)
#define CUBE_CONFIG_NAMES LAYERS, ROWS, COLUMNS, AXIS
#include CUBE_GENERIC_BEGIN

/* h = a * h + b along the axis, in place of b. */
cube_tile_kernel(recurrence, cube_in(u32, a, 3), cube_out(u64, b, 3), cube_out(u64, ends, 3)) {
    enum { L = cube_const(LAYERS), R = cube_const(ROWS), C = cube_const(COLUMNS) };
    enum { A = cube_const(AXIS) };
    cube_tile(u64, decay, L, R, C);
    cube_tile(u64, state, L, R, C);
    cube_tile(u64, product, A == 0 ? 1 : L, A == 1 ? 1 : R, A == 2 ? 1 : C);
    cube_tile(u64, end, A == 0 ? 1 : L, A == 1 ? 1 : R, A == 2 ? 1 : C);
    cube_tile_load(decay, a, cube_at(0, 0, 0), 0);
    cube_tile_load(state, b, cube_at(0, 0, 0), 0);
    cube_tile_reduce_with((product, decay, a0, a1, a0 * a1), (end, state, h0, h1, a1 * h0 + h1), A);
    cube_tile_scan_with((decay, a0, a1, a0 * a1), (state, h0, h1, a1 * h0 + h1), A);
    cube_tile_store(b, state, cube_at(0, 0, 0));
    cube_tile_store(ends, end, cube_at(0, 0, 0));
}

TEST(a_pair_of_tiles_scans_a_linear_recurrence) {
    const size_t n[] = {cube_const(LAYERS), cube_const(ROWS), cube_const(COLUMNS)};
    const int axis = cube_const(AXIS);
    const size_t count = n[0] * n[1] * n[2], step = axis == 2 ? 1 : axis ? n[2] : n[1] * n[2];
    number *odd = new_numbers(count), *states = new_numbers(count), *last = new_numbers(count);
    size_t lines = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t along = i / step % n[axis];
        odd[i] = (number)(random_bits() % 1000 | 1);
        states[i] = (number)(i + (along ? (uint64_t)odd[i] * (uint64_t)states[i - step] : 0));
        if (along == n[axis] - 1)
            last[lines++] = states[i];
    }
    const cube_shape shape = cube_shape(n[0], n[1], n[2]);
    const cube_tensor a = cube_reshape(tensor_of(HERE, CUBE_U32, odd, count), shape);
    const cube_tensor b = counting(CUBE_U64, shape, 0);
    const cube_tensor ends = zeros(
        CUBE_U64, cube_shape(axis == 0 ? 1 : n[0], axis == 1 ? 1 : n[1], axis == 2 ? 1 : n[2]));
    OK(cube_launch(client, recurrence, cube_blocks(1), a, b, ends,
                   cube_config(n[0], n[1], n[2], axis)));
    expect_values(HERE, b, states, count);
    expect_values(HERE, ends, last, lines);
}

#include CUBE_GENERIC_END
