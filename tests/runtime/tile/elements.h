/* Setting and checking a tile of rank 2 inside a kernel, by an expression in `row` and `column`. */
#ifndef CUBE_TESTS_ELEMENTS_H
#define CUBE_TESTS_ELEMENTS_H

#include "products.h"

#define SET(tile, ...) \
    cube_tile_map(tile, old, ({ \
                      __attribute__((unused)) const i32 row = (i32)cube_tile_index(0); \
                      __attribute__((unused)) const i32 column = (i32)cube_tile_index(1); \
                      __VA_ARGS__; \
                  }))

/* Adds the number of wrong elements to `wrong`, and leaves the line of the last such check. */
#define CHECK(tile, ...) \
    SET(tile, old != (__VA_ARGS__)); \
    note_wrong(wrong, (i32)cube_tile_sum(tile), __LINE__)

cube_fn void note_wrong(cube_view_mut(i32) wrong, i32 count, i32 line) {
    cube_atomic_add(wrong, 0, count);
    cube_atomic_max(wrong, 1, count ? line : 0);
}

#define PASSES(kernel) \
    do { \
        const cube_tensor wrong = zeros(CUBE_I32, cube_shape(2)); \
        OK(cube_launch(client, kernel, cube_blocks(1), wrong, 3)); \
        EXPECT(wrong, 0, 0); \
    } while (0)

#endif
