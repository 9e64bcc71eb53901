/* A tile matmul on the CPU is libcube's work. */
#ifndef CUBE_DETAIL_TARGET_CPU_TILE_MATMUL_H
#define CUBE_DETAIL_TARGET_CPU_TILE_MATMUL_H

#define CUBE__MULTIPLY_IN_LIBRARY(sums, stored) \
    const cube__multiplication cube__work = { \
        (sums).cube__lanes, cube__rows, cube__columns, cube__depth, cube__a, cube__b, stored, \
        cube__rounded}; \
    cube__cpu_multiply(cube__here.runtime, &cube__work);

#define CUBE__PRODUCT_OF_VIEWS(sums) CUBE__MULTIPLY_IN_LIBRARY(sums, cube__given)
#define CUBE__PRODUCT_OF_TILES(sums, a, b) \
    const cube__factor cube__a = { \
        (const char *)(a).cube__lanes, cube__depth, 1, 0, cube__rows, 0, cube__depth}; \
    const cube__factor cube__b = { \
        (const char *)(b).cube__lanes, 1, cube__columns, 0, cube__columns, 0, cube__depth}; \
    CUBE__MULTIPLY_IN_LIBRARY(sums, CUBE__BUILT_IN(CUBE__TILE_LANE(a)))

#endif
