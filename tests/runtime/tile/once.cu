/* A tile kernel's body runs once for each cube, and its accesses happen in order. */
#include <unistd.h>

#include "../harness/reference.h"

cube_fn i32 bump(cube_view_mut(i32) counts, usize i) {
    return cube_atomic_add(counts, i, 1);
}

cube_tile_kernel(tile_counts_once, cube_out(i32, counts), cube_part(i32, y, 200)) {
    cube_shared(i32, kept, 1);
    cube_store(kept, 0, 5);
    for (int i = 0; i < 3; i++)
        cube_store(kept, 0, cube_load(kept, 0) + 1);
    cube_atomic_add(counts, 0, cube_load(kept, 0));
    cube_tile(i32, t, 200);
    cube_tile_fill(t, bump(counts, 1));
    cube_tile_store(y, t);
}

TEST(scalar_stores_and_atomics_happen_once) {
    const cube_tensor counts = zeros(CUBE_I32, cube_shape(2));
    const cube_tensor y = zeros(CUBE_I32, cube_shape(600));
    OK(cube_launch(client, tile_counts_once, cube_infer(), counts,
                   cube_partition(y, cube_shape(200))));
    EXPECT(counts, 24, 3);
    const number *tickets = values_of(HERE, y);
    int seen = 0;
    for (int i = 0; i < 600; i++) {
        ck_assert(tickets[i] == tickets[i - i % 200]);
        seen |= 1 << (int)tickets[i];
    }
    ck_assert_int_eq(seen, 7);

    OK(cube_launch(client, tile_counts_once, cube_infer(), cube_slice(counts, 0, 0, 1),
                   cube_partition(y, cube_shape(200))));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'counts'", "index 1");
}

cube_tile_kernel(tile_counts_elements, cube_scalar(bool, forget), cube_out(i32, counts)) {
    cube_tile(i32, t, 3, 70);
    cube_tile(i32, one, 1);
    cube_tile_map(t, v, cube_atomic_add(counts, cube_tile_index(0), 1));
    cube_tile_map(t, v, forget ? bump(counts, 3) : bump(cube_per_element(counts), 3));
    cube_tile_map(one, v, bump(cube_per_element(counts), 4) + cube_atomic_add(counts, 4, 1));
    cube_store(counts, 5, cube_tile_max(t));
}

TEST(in_a_map_they_happen_for_each_element) {
    const cube_tensor counts = zeros(CUBE_I32, cube_shape(6));
    OK(cube_launch(client, tile_counts_elements, cube_blocks(1), false, counts));
    EXPECT(counts, 70, 70, 70, 210, 2, 209);
    if (device.backend == CUBE_BACKEND_SIM) {
        OK(cube_launch(client, tile_counts_elements, cube_blocks(1), true, counts));
        FAILS(CUBE_ERROR_FAULT, cube_wait(client), "cube_per_element");
    }
}

/* Each round moves every element on by 9, so another unit loads what one has stored. */
cube_tile_kernel(tile_shifts_in_place, cube_out(i32, y), cube_units(256)) {
    cube_tile(i32, t, 1000);
    for (int round = 0; round < 3; round++) {
        cube_tile_load(t, y, cube_at(-9), -1);
        cube_tile_store(y, t, cube_at(0));
        cube_store(y, 500, -cube_load(y, 500));
    }
}

TEST(a_load_sees_the_stores_before_it) {
    const cube_tensor y = counting(CUBE_I32, cube_shape(1000), 0);
    OK(cube_launch(client, tile_shifts_in_place, cube_blocks(1), y));
    number *expected = new_numbers(1000);
    for (int i = 0; i < 1000; i++)
        expected[i] = i < 27 ? -1 : i == 500 || i == 509 || i == 518 ? 27 - i : i - 27;
    expect_values(HERE, y, expected, 1000);
}

/* A map's own stores have no barriers round them. */
cube_tile_kernel(tile_through_shared, cube_part(i32, y, 256)) {
    cube_shared(i32, kept, 256);
    cube_tile(i32, t, 256);
    cube_tile_map(t, v, cube_tile_index(0));
    cube_tile_store(kept, t, cube_at(0));
    cube_tile_map(t, v, cube_atomic_add(kept, 255 - v, 2 * v));
    cube_sync();
    cube_tile_load(t, kept, cube_at(1), 254);
    cube_tile_store(y, t);
}

TEST(tiles_move_through_shared_memory) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(256));
    OK(cube_launch(client, tile_through_shared, cube_infer(), cube_partition(y, cube_shape(256))));
    number *expected = new_numbers(256);
    for (int i = 0; i < 256; i++)
        expected[i] = 509 - i;
    expect_values(HERE, y, expected, 256);
}

cube_tile_kernel(tile_prints, cube_scalar(i32, first)) {
    cube_tile(f32, halves, 2, 5);
    cube_tile(i8, small, 2, 1, 2);
    cube_tile(u64, large, 1);
    cube_tile_map(halves, v, 5 * cube_tile_index(0) + cube_tile_index(1) + 0.5F);
    cube_tile_map(small, v, first + (i32)(2 * cube_tile_index(0) + cube_tile_index(2)));
    cube_tile_fill(large, UINT64_MAX);
    cube_printf("from %d\n", first);
    cube_tile_print(halves);
    cube_tile_print(small);
    cube_tile_print(large);
}

TEST(a_tile_kernel_prints_once) {
    char printed[256] = "";
    FILE *capture = tmpfile();
    ck_assert_ptr_nonnull(capture);
    (void)fflush(stdout);
    const int original = dup(STDOUT_FILENO);
    ck_assert(original >= 0 && dup2(fileno(capture), STDOUT_FILENO) >= 0);
    const cube_status launched = cube_launch(client, tile_prints, cube_blocks(1), -2);
    const cube_status waited = cube_wait(client);
    (void)fflush(stdout);
    ck_assert(dup2(original, STDOUT_FILENO) >= 0 && close(original) == 0);
    ck_assert(pread(fileno(capture), printed, sizeof printed - 1, 0) >= 0 && fclose(capture) == 0);
    OK(launched);
    OK(waited);
    ck_assert_str_eq(printed, "from -2\n"
                              "halves:\n0.5 1.5 2.5 3.5 4.5\n5.5 6.5 7.5 8.5 9.5\n"
                              "small:\n-2 -1\n0 1\n"
                              "large:\n18446744073709551615\n");
}
