/* A tile kernel has no visible units, so it is judged alike whichever unit holds an element. */
#include "planted.h"

enum { ELEMENTS = 256 };
enum { SCATTER, STORE_IN_A_MAP, LOAD_IN_A_MAP, FORMS };

/* Element 1 goes where `second` says, and each other element to its own place. */
cube_tile_kernel(place_elements, cube_scalar(u32, form), cube_scalar(u32, second), cube_out(u32, y),
                 cube_units(32)) {
    cube_tile(u32, places, ELEMENTS);
    cube_tile_map(places, old, cube_tile_index(0) == 1 ? second : cube_tile_index(0));
    for (int round = 0; round < 2; round++) {
        if (form == SCATTER)
            cube_tile_scatter(y, places, places);
        if (form == STORE_IN_A_MAP)
            cube_tile_map(places, at, ({
                              cube_store(y, at, 0);
                              cube_store(y, at, at);
                              at;
                          }));
        if (form == LOAD_IN_A_MAP)
            cube_tile_map(places, at, ({
                              cube_store(y, cube_tile_index(0), 1);
                              at + 0 * cube_load(y, at);
                          }));
        cube_sync();
    }
}

TEST(two_elements_of_one_unit_race) {
    ONLY_SIMULATED;
    const cube_tensor y = zeros(CUBE_U32, cube_shape(ELEMENTS));
    for (u32 form = 0; form < FORMS; form++) {
        OK(cube_launch(client, place_elements, cube_blocks(1), form, 0, y));
        FAILS(CUBE_ERROR_FAULT, cube_wait(client), "a race on 'y' at offset 0");
        OK(cube_launch(client, place_elements, cube_blocks(1), form, 1, y));
        OK(cube_wait(client));
    }
}

cube_fn u32 count_under_lock(cube_view_mut(u32) y) {
    while (cube_atomic_exchange_explicit(y, 0, 1, CUBE_ACQUIRE))
        continue;
    cube_store(y, 1, cube_load(y, 1) + 1);
    cube_atomic_store_release(y, 0, 0);
    return 0;
}

cube_tile_kernel(count_elements, cube_out(u32, y), cube_units(32)) {
    cube_tile(u32, each, ELEMENTS);
    cube_tile_fill(each, 0);
    cube_tile_map(each, old, count_under_lock(cube_per_element(y)));
}

TEST(a_lock_orders_elements) {
    ONLY_SIMULATED;
    const cube_tensor y = zeros(CUBE_U32, cube_shape(2));
    OK(cube_launch(client, count_elements, cube_blocks(1), y));
    EXPECT(y, 0, ELEMENTS);
}

cube_fn void take_turn(cube_view_mut(u32) turn, bool acquires) {
    while (cube_atomic_load(turn, 0) != CUBE_POS)
        continue;
    if (acquires)
        cube_fence_acquire();
}

cube_fn void end_turn(cube_view_mut(u32) turn, bool releases) {
    if (releases)
        cube_fence_release();
    cube_atomic_store(turn, 0, CUBE_POS + 1);
}

enum { IN_HELPERS, IN_THE_BODY, NO_ACQUIRE, NO_RELEASE };

/* Each cube adds to the tile, and ends with a load, which the next cube's store must follow. */
cube_tile_kernel(add_in_order, cube_scalar(u32, form), cube_out(u32, turn), cube_out(u32, y)) {
    cube_tile(u32, sums, ELEMENTS);
    take_turn(turn, form == IN_HELPERS || form == NO_RELEASE);
    if (form == IN_THE_BODY)
        cube_fence_acquire();
    cube_tile_load(sums, y, cube_at(0), 0);
    cube_tile_map(sums, sum, sum + 1);
    cube_tile_store(y, sums, cube_at(0));
    cube_tile_load(sums, y, cube_at(0), 0);
    if (form == IN_THE_BODY)
        cube_fence();
    end_turn(turn, form == IN_HELPERS || form == NO_ACQUIRE);
}

TEST(a_fence_in_a_tile_kernel_is_the_whole_cubes) {
    for (u64 seed = 0; seed < seeds_to_try(); seed++) {
        use_seed(seed);
        for (u32 form = 0; form <= (device.backend == CUBE_BACKEND_SIM ? NO_RELEASE : IN_THE_BODY);
             form++) {
            const cube_tensor y = zeros(CUBE_U32, cube_shape(ELEMENTS));
            OK(cube_launch(client, add_in_order, cube_blocks(3), form,
                           zeros(CUBE_U32, cube_shape(1)), y));
            if (form >= NO_ACQUIRE)
                FAILS(CUBE_ERROR_FAULT, cube_wait(client), "a race on 'y'");
            else
                EXPECT(cube_slice(y, 0, ELEMENTS - 2, ELEMENTS), 3, 3);
        }
    }
}
