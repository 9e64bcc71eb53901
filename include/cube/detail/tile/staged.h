/* Reading a staged tile. On the GPU and in the simulator it lies in the pool, as abi/staging.h
 * says. On the CPU its rows are runs in the tensor itself, or in a copy. */
#ifndef CUBE_DETAIL_TILE_STAGED_H
#define CUBE_DETAIL_TILE_STAGED_H

#include "pool.h"

#define CUBE__DTYPE_SIZE(dtype, Lane) \
    (CUBE__IN_SET(dtype, CUBE__NARROW_SET) ? (dtype) == CUBE_F16 || (dtype) == CUBE_BF16 ? 2U : 1U \
                                           : (uint32_t)sizeof(Lane))
#define CUBE__STORED_SIZE(tile) CUBE__DTYPE_SIZE(CUBE__TILE_DTYPE(tile), (tile).cube__lanes[0])

CUBE__INLINE cube__staging cube__staging_of(int dtype, uint32_t size, uint32_t layers,
                                            uint32_t rows, uint32_t columns) {
    const cube__staging shape = {(uint32_t)dtype, size, layers, rows, columns};
    return shape;
}
#define CUBE__STAGING_OF(tile) \
    cube__staging_of(CUBE__TILE_DTYPE(tile), CUBE__STORED_SIZE(tile), CUBE__EXTENTS(tile))

CUBE__INLINE const char *cube__staged_address(cube__staging shape, const cube__tile_state *state,
                                              uint32_t layer, uint32_t row, uint32_t column) {
    if (!CUBE__SPREAD)
        return state->data +
               (layer * state->strides[0] + row * state->strides[1] + column) * shape.size;
    const uint32_t byte = column * shape.size;
    return state->data +
           cube__staged_offset(shape, layer * cube__padded_rows(shape) + row, byte / 16 * 16) +
           byte % 16;
}

CUBE__INLINE float cube__read_narrow(uint32_t dtype, const char *address) {
#define CUBE__READ_NARROW_ROW(name, tag, number, c) \
    dtype == number ? cube__widen_##name(*(const cube_##name *)address):
    return CUBE__NARROW(CUBE__READ_NARROW_ROW, ~) 0;
}

#define CUBE__DEFINE_READ_STAGED(name) \
    CUBE__DEFINE(cube_##name, cube__read_staged, name, cube__site site, cube__staging shape, \
                 const cube__tile_state *state, uint32_t layer, uint32_t row, uint32_t column) { \
        const cube__origin origin = {state->label, CUBE__IN_SHARED}; \
        const char *const address = cube__staged_address(shape, state, layer, row, column); \
        cube__trace(site, origin, CUBE__READ, address, shape.size, 1); \
        return shape.size < sizeof(cube_##name) \
                   ? (cube_##name)cube__read_narrow(shape.dtype, address) \
                   : *(const cube_##name *)address; \
    } \
    CUBE__DEFINE(void, cube__load_staged, name, cube__site site, cube__layout layout, \
                 cube__staging shape, const cube__tile_state *state, const void *lanes) { \
        CUBE__EACH_ELEMENT(layout, ((cube_##name *)lanes)[cube__held] = CUBE__CALL_FOR( \
                                       cube__read_staged, name, site, shape, state, \
                                       cube__spot_now.at[0], cube__spot_now.at[1], cube__column)) \
    }
CUBE__FOR_TYPES(CUBE__DEFINE_READ_STAGED, CUBE__ARITHMETIC_NAMES)

#define CUBE__READ_STAGED(tile, ...) \
    CUBE__CALL(CUBE__ARITHMETIC, cube__read_staged, (tile).cube__lanes[0], CUBE__HERE, \
               CUBE__STAGING_OF(tile), &(tile).cube__state, __VA_ARGS__)

/* A helper does not know the units, so a tile that it fetches has no lanes. */
#define CUBE__LOAD_IF_STAGED(layout, tile) \
    CUBE__REQUIRE(CUBE__TILE_KIND(tile) != CUBE__STAGED_TILE || CUBE__KERNEL_FLAGS, \
                  "in a helper, cube_tile_copy must bring a fetched tile into a tile for this"); \
    if (CUBE__TILE_KIND(tile) == CUBE__STAGED_TILE) \
    CUBE__CALL(CUBE__ARITHMETIC, cube__load_staged, (tile).cube__lanes[0], CUBE__HERE, layout, \
               CUBE__STAGING_OF(tile), &(tile).cube__state, (tile).cube__lanes)

#define CUBE__STAGED_AT(tile, ...) \
    CUBE__VALUE(({ \
        CUBE__REQUIRE(CUBE__TILE_KIND(tile) == CUBE__STAGED_TILE, \
                      "cube_tile_at takes a fetched tile"); \
        CUBE__REQUIRE(CUBE__COUNT(__VA_ARGS__) == CUBE__TILE_RANK(tile), \
                      "wrong number of indices: give one for each axis of the tile"); \
        size_t cube__place_in[3] = {0, 0, 0}; \
        const size_t cube__limits[] = {CUBE__EXTENTS(tile)}; \
        const cube__origin cube__whose = {(tile).cube__state.label, CUBE__IN_SHARED}; \
        CUBE__INNER_EACH(CUBE__SET_INDEX, (cube__place_in + 3 - CUBE__COUNT(__VA_ARGS__)), \
                         __VA_ARGS__) \
        cube__check_place(CUBE__HERE, cube__whose, CUBE_FAULT_LOAD, \
                          cube__place_in + 3 - CUBE__TILE_RANK(tile), \
                          cube__limits + 3 - CUBE__TILE_RANK(tile), CUBE__TILE_RANK(tile)); \
        CUBE__READ_STAGED(tile, (uint32_t)cube__place_in[0], (uint32_t)cube__place_in[1], \
                          (uint32_t)cube__place_in[2]); \
    }))

#endif
