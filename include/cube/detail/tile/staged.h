/* Reading a staged tile. On the GPU and in the simulator it lies in the pool, as abi/staging.h
 * says. On the CPU its rows are runs in the tensor itself, or in a copy. */
#ifndef CUBE_DETAIL_TILE_STAGED_H
#define CUBE_DETAIL_TILE_STAGED_H

#include "../view/vector_access.h"
#include "pool.h"

#define CUBE__DTYPE_SIZE(dtype, Lane) \
    (CUBE__IN_SET(dtype, CUBE__NARROW_SET) ? (dtype) == CUBE_F16 || (dtype) == CUBE_BF16 ? 2U : 1U \
                                           : (uint32_t)sizeof(Lane))
#define CUBE__STORED_SIZE(tile) CUBE__DTYPE_SIZE(CUBE__TILE_DTYPE(tile), (tile).cube__lanes[0])

#define CUBE__IS_FLAT(rows) ((rows) < 8)

CUBE__INLINE cube__staging cube__staging_of(int dtype, uint32_t size, uint32_t layers,
                                            uint32_t rows, uint32_t columns) {
    const cube__staging shape = {(uint32_t)dtype, size, layers, rows, columns, CUBE__IS_FLAT(rows)};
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

CUBE__INLINE float cube__widen_bits(uint32_t dtype, uint64_t word) {
#define CUBE__WIDEN_BITS_ROW(name, tag, number, c) \
    dtype == number ? cube__widen_##name(CUBE__CALL_FOR(cube__from_word, name, word)):
    return CUBE__NARROW(CUBE__WIDEN_BITS_ROW, ~) 0;
}

/* The element is lane `lane` of a piece of `width`. A GPU reads up to 16 bytes of that at once into
 * `words`, so a piece's lanes must come in order. */
#define CUBE__DEFINE_READ_STAGED(name) \
    CUBE__DEFINE(cube_##name, cube__read_staged, name, cube__site site, cube__staging shape, \
                 const cube__tile_state *state, uint32_t layer, uint32_t row, uint32_t column, \
                 uint32_t width, uint32_t lane, uint32_t *words) { \
        const cube__origin origin = {state->label, CUBE__IN_SHARED}; \
        const uint32_t run = !CUBE__ON_GPU             ? 1 \
                             : width * shape.size < 16 ? width \
                                                       : 16 / shape.size; \
        const char *const address = \
            cube__staged_address(shape, state, layer, row, column - lane % run); \
        cube__trace(site, origin, CUBE__READ, address, shape.size, 1); \
        const uint64_t word = cube__read_lane(words, address, shape.size, run, lane % run); \
        return shape.size < sizeof(cube_##name) ? (cube_##name)cube__widen_bits(shape.dtype, word) \
                                                : CUBE__CALL_FOR(cube__from_word, name, word); \
    } \
    CUBE__DEFINE(void, cube__load_staged, name, cube__site site, cube__layout layout, \
                 cube__staging shape, const cube__tile_state *state, const void *lanes) { \
        uint32_t words[4]; \
        CUBE__EACH_ELEMENT(layout, ((cube_##name *)lanes)[cube__held] = CUBE__CALL_FOR( \
                                       cube__read_staged, name, site, shape, state, \
                                       cube__spot_now.at[0], cube__spot_now.at[1], cube__column, \
                                       layout.width, cube__in_piece, words)) \
    }
CUBE__FOR_TYPES(CUBE__DEFINE_READ_STAGED, CUBE__ARITHMETIC_NAMES)

#define CUBE__READ_STAGED(tile, ...) \
    CUBE__CALL(CUBE__ARITHMETIC, cube__read_staged, (tile).cube__lanes[0], CUBE__HERE, \
               CUBE__STAGING_OF(tile), &(tile).cube__state, __VA_ARGS__)

#define CUBE__REQUIRE_FETCHED(tile) \
    CUBE__CHECK(!(tile).cube__state.fresh, "a fetch does not use a tile of its own stream")

/* A helper does not know the units, so a tile that it fetches has no lanes. */
#define CUBE__LOAD_IF_STAGED(layout, tile) \
    CUBE__REQUIRE(CUBE__TILE_KIND(tile) != CUBE__STAGED_TILE || CUBE__KERNEL_FLAGS, \
                  "in a helper, cube_tile_copy must bring a fetched tile into a tile for this"); \
    CUBE__LOAD_LANES(layout, tile)
#define CUBE__LOAD_LANES(layout, tile) \
    if (CUBE__TILE_KIND(tile) == CUBE__STAGED_TILE) { \
        CUBE__REQUIRE_FETCHED(tile); \
        CUBE__CALL(CUBE__ARITHMETIC, cube__load_staged, (tile).cube__lanes[0], CUBE__HERE, layout, \
                   CUBE__STAGING_OF(tile), &(tile).cube__state, (tile).cube__lanes); \
    } \
    (void)0

#define CUBE__STAGED_AT(tile, ...) \
    CUBE__VALUE(({ \
        CUBE__REQUIRE(CUBE__TILE_KIND(tile) == CUBE__STAGED_TILE, \
                      "cube_tile_at takes a fetched tile"); \
        CUBE__REQUIRE(CUBE__COUNT(__VA_ARGS__) == CUBE__TILE_RANK(tile), \
                      "wrong number of indices: give one for each axis of the tile"); \
        CUBE__REQUIRE_FETCHED(tile); \
        uint32_t cube__word_of[4]; \
        size_t cube__place_in[3] = {0, 0, 0}; \
        const size_t cube__limits[] = {CUBE__EXTENTS(tile)}; \
        const cube__origin cube__whose = {(tile).cube__state.label, CUBE__IN_SHARED}; \
        CUBE__INNER_EACH(CUBE__SET_INDEX, (cube__place_in + 3 - CUBE__COUNT(__VA_ARGS__)), \
                         __VA_ARGS__) \
        cube__check_place(CUBE__HERE, cube__whose, CUBE_FAULT_LOAD, \
                          cube__place_in + 3 - CUBE__TILE_RANK(tile), \
                          cube__limits + 3 - CUBE__TILE_RANK(tile), CUBE__TILE_RANK(tile)); \
        CUBE__READ_STAGED(tile, (uint32_t)cube__place_in[0], (uint32_t)cube__place_in[1], \
                          (uint32_t)cube__place_in[2], 1, 0, cube__word_of); \
    }))

#endif
