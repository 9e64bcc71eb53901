/* Tile loads and stores. A patch is the part of a view under a tile, and is checked once. Each
 * target supplies CUBE__LOAD_STEPS and CUBE__STORE_STEPS, which move a unit's pieces. */
#ifndef CUBE_DETAIL_TILE_ACCESS_H
#define CUBE_DETAIL_TILE_ACCESS_H

#include "../view/vector_access.h"
#include "slab.h"
#include "sources.h"

typedef struct cube__patch {
    cube__site site;
    cube__origin origin;
    cube__layout layout;
    char *first; /* where the tile's first element lies, or would */
    size_t size;
    size_t strides[3];
    uint32_t low[3], high[3]; /* the tile's indices that lie inside the view */
    bool whole;
} cube__patch;

/* One piece's part of a patch: lanes `low` up to `high` are inside the view. */
typedef struct cube__piece {
    char *address; /* of lane 0 */
    CUBE__LOOSE uint32_t low, high;
} cube__piece;

CUBE__INLINE uint32_t cube__within(int64_t value, uint32_t limit) {
    const uint32_t low = (uint32_t)value < limit ? (uint32_t)value : limit;
    const int32_t high = (int32_t)(value >> 32);
    return high == 0 ? low : high < 0 ? 0 : limit;
}

/* An address that may lie outside the view. */
CUBE__INLINE char *cube__displaced(const void *address, size_t bytes) {
    return CUBE__DISPLACE(address, bytes); // NOLINT(performance-no-int-to-ptr)
}

/* An offset wraps round, so that a negative one is huge. */
CUBE__INLINE cube__patch cube__patch_of(cube__site site, cube__origin origin, cube__layout layout,
                                        const void *data, size_t size, const size_t *at,
                                        const size_t *shape, const size_t *strides, int rank) {
    cube__refuse_swizzled(site, origin);
    const bool inside = cube__inside(at, shape, rank - 3);
    char *const first = cube__displaced(data, cube__offset(at, strides, rank) * size);
    cube__patch patch = {site,      origin,    layout,         first, size,
                         {0, 0, 0}, {0, 0, 0}, {inside, 1, 1}, inside};
#define CUBE__PATCH_STEP(axis) \
    if (rank - 3 + axis >= 0) { \
        const int mine = rank - 3 + axis < 0 ? 0 : rank - 3 + axis; \
        const uint32_t extent = layout.extents[axis]; \
        patch.strides[axis] = strides[mine]; \
        patch.low[axis] = extent == 1 ? 0 : cube__within((int64_t)(0 - at[mine]), extent); \
        patch.high[axis] = extent == 1 ? at[mine] < shape[mine] \
                                       : cube__within((int64_t)(shape[mine] - at[mine]), extent); \
        patch.whole &= (patch.low[axis] == 0) & (patch.high[axis] == extent); \
    }
    CUBE__PATCH_STEP(0)
    CUBE__PATCH_STEP(1)
    CUBE__PATCH_STEP(2)
    patch.high[0] = inside ? patch.high[0] : 0;
    return patch;
}

CUBE__INLINE char *cube__piece_address(cube__patch patch, cube__spot spot, size_t last_stride) {
    const size_t rows = spot.at[0] * patch.strides[0] + spot.at[1] * patch.strides[1];
    return cube__displaced(patch.first, (rows + spot.at[2] * last_stride) * patch.size);
}

CUBE__INLINE bool cube__row_is_inside(cube__patch patch, cube__spot spot) {
    return spot.held & (spot.at[0] >= patch.low[0]) & (spot.at[0] < patch.high[0]) &
           (spot.at[1] >= patch.low[1]) & (spot.at[1] < patch.high[1]);
}

CUBE__INLINE cube__piece cube__piece_of(cube__patch patch, cube__spot spot) {
    const bool inside = cube__row_is_inside(patch, spot);
    const uint32_t width = patch.layout.width;
    const uint32_t low = patch.low[2] > spot.at[2] ? patch.low[2] - spot.at[2] : 0;
    const uint32_t high = inside && patch.high[2] > spot.at[2] ? patch.high[2] - spot.at[2] : 0;
    const cube__piece piece = {cube__piece_address(patch, spot, patch.strides[2]),
                               low < width ? low : width, high < width ? high : width};
    return piece;
}

CUBE__INLINE cube__layout cube__flip_extents(cube__layout layout, bool flipped) {
    const uint32_t rows = layout.extents[1];
    layout.extents[1] = flipped ? layout.extents[2] : rows;
    layout.extents[2] = flipped ? rows : layout.extents[2];
    return layout;
}

/* The same memory, for a tile that has the last two axes the other way round. */
CUBE__INLINE cube__patch cube__flip_patch(cube__patch patch, bool flipped) {
    cube__patch turned = patch;
    turned.layout = cube__flip_extents(patch.layout, flipped);
#define CUBE__FLIP_FIELD(field) \
    turned.field[1] = flipped ? patch.field[2] : patch.field[1]; \
    turned.field[2] = flipped ? patch.field[1] : patch.field[2]
    CUBE__FLIP_FIELD(strides);
    CUBE__FLIP_FIELD(low);
    CUBE__FLIP_FIELD(high);
    return turned;
}

#include CUBE__TARGET_TILE_ACCESS

/* Declares `cube__under`, and the types `cube__Element` and `cube__Lane`. A column runs along a
 * view of rank 1. In an accumulator, `cube__squares` is how many lie across a block. */
#define CUBE__BEGIN_PATCH(tile, flipped, view, ...) \
    CUBE__LOCATE(cube__patched, view, __VA_ARGS__); \
    typedef CUBE__ELEMENT(cube__patched) cube__Element; \
    typedef CUBE__TILE_LANE(tile) cube__Lane; \
    enum { \
        cube__turned = CUBE__RANK(cube__patched) > 1 ? (flipped) : CUBE__EXTENT(tile, 1) > 1, \
        cube__squares = \
            CUBE__SPREAD_BLOCKS(tile) \
                ? CUBE__BLOCK_EXTENT(CUBE__EXTENT(tile, 2), CUBE__SPREAD_BLOCKS(tile)) / 8 \
                : 0 \
    }; \
    CUBE__REQUIRE(CUBE__BUILT_IN(cube__Element), "a tile holds numbers, not structs"); \
    CUBE__REQUIRE( \
        (CUBE__RANK(cube__patched) > 2 || CUBE__EXTENT(tile, 0) == 1) && \
            (CUBE__RANK(cube__patched) > 1 || CUBE__FLIPPED_EXTENT(tile, cube__turned, 1) == 1), \
        "the tile has more axes than the view"); \
    CUBE__BIND_LAYOUT(cube__moved, tile); \
    const cube__patch cube__under = cube__flip_patch( \
        cube__patch_of(CUBE__HERE, cube__patched.origin, \
                       cube__flip_extents(cube__moved, cube__turned), cube__patched.data, \
                       sizeof(cube__Element), cube__patched_at, cube__patched.shape, \
                       cube__patched.strides, CUBE__RANK(cube__patched)), \
        cube__turned)

#define CUBE__BIND_PAD(pad) \
    cube__Lane cube__padding; \
    CUBE__ASSIGN(cube__padding, pad)

#define CUBE__LOAD_TILE(tile, flipped, view, pad, ...) \
    do { \
        CUBE__TAKE_TILE_AND_VIEW(tile, view, CUBE__COUNT(__VA_ARGS__)); \
        CUBE__REQUIRE_WRITABLE(*cube__the_tile); \
        CUBE__IF(flipped) \
        (CUBE__LOAD_TURNED, CUBE__DROP)(pad, __VA_ARGS__) \
            CUBE__LOAD_AS_IT_LIES(*cube__the_tile, flipped, pad, __VA_ARGS__) \
    } while (0)
#define CUBE__LOAD_AS_IT_LIES(tile, flipped, pad, ...) \
    { \
        CUBE__BEGIN_PATCH(tile, flipped, *cube__the_view, __VA_ARGS__); \
        CUBE__BIND_PAD(pad) \
        CUBE__LOAD_STEPS((tile).cube__lanes, 0, CUBE__TILE_STEPS(tile), CUBE__TILE_WIDTH(tile), \
                         CUBE__TILE_WIDTH(tile) == 1) \
    }

/* A plane's pieces of a transposed tile lie far apart in a view of packed rows, unless the tile is
 * an accumulator. So they pass through a second tile, which lies as the view does. */
#define CUBE__IF_BETTER_TURNED \
    enum { \
        cube__may_turn = CUBE__TILE_KIND(*cube__the_tile) < CUBE__ACCUMULATOR && \
                         CUBE__EXTENT(*cube__the_tile, 1) > 1 && \
                         CUBE__EXTENT(*cube__the_tile, 2) > 1 && CUBE__RANK(*cube__the_view) > 1 \
    }; \
    const CUBE__LET cube__upright = \
        CUBE__ADDRESS_IF(cube__may_turn, *cube__the_tile, cube__no_tile); \
    enum { \
        cube__turned_0 = CUBE__EXTENT(*cube__upright, 0), \
        cube__turned_1 = CUBE__EXTENT(*cube__upright, 2), \
        cube__turned_2 = CUBE__EXTENT(*cube__upright, 1), \
        cube__turned_units = CUBE__SPREAD_UNITS(*cube__the_tile), \
        cube__turned_width = CUBE__PIECE_WIDTH(16 / sizeof *cube__the_view->data, cube__turned_2) \
    }; \
    CUBE__PLAIN_STRUCT(CUBE__TILE_LANE(*cube__the_tile), CUBE__PLAIN_TILE, cube__turned_units, \
                       cube__turned_width, 3, cube__turned_0, cube__turned_1, cube__turned_2) \
    cube__turned_tile; \
    if (CUBE__SPREAD && cube__may_turn > 0 && \
        cube__the_view->strides[CUBE__RANK(*cube__the_view) - 1] == 1)
#define CUBE__LOAD_TURNED(pad, ...) \
    CUBE__IF_BETTER_TURNED { \
        CUBE__LOAD_AS_IT_LIES(cube__turned_tile, 0, pad, __VA_ARGS__) \
        CUBE__SET_TILE(*cube__upright, cube__new, (cube__new, ()(cube__turned_tile))); \
    } \
    else
#define CUBE__STORE_TURNED(...) \
    CUBE__IF_BETTER_TURNED { \
        CUBE__SET_TILE(cube__turned_tile, cube__new, (cube__new, ()(*cube__upright))); \
        CUBE__STORE_AS_IT_LIES(cube__turned_tile, 0, __VA_ARGS__) \
    } \
    else

/* A batch is enough loads to have in flight, in few registers. */
CUBE__LATE_WARNING(cube__zip_load_converts,
                   "cube_tile_zip_load converts to the tile's type, which cannot hold all of the "
                   "view's values; use cube_tile_load and cube_tile_zip");
#define CUBE__ZIP_LOAD(tile, view, pad, loaded, statement, ...) \
    do { \
        CUBE__BEGIN_PATCH(tile, 0, view, __VA_ARGS__); \
        if (!CUBE__IS_EXACT(cube__Lane, cube__Element)) \
            cube__zip_load_converts(); \
        CUBE__BIND_PAD(pad) \
        CUBE__BEGIN_ELEMENTS(tile); \
        enum { cube__batch = CUBE__SPREAD && CUBE__TILE_STEPS(tile) > 1 ? 2 : 1 }; \
        CUBE__LANE_LOOP \
        for (uint32_t cube__from = 0; cube__from < CUBE__TILE_STEPS(tile); \
             cube__from += cube__batch) { \
            cube__Lane cube__fetched[cube__batch * CUBE__TILE_WIDTH(tile)]; \
            CUBE__LOAD_STEPS(cube__fetched, cube__from, cube__batch, CUBE__TILE_WIDTH(tile), true) \
            CUBE__EACH_IN_STEPS( \
                cube__tiled, cube__from, cube__batch, \
                CUBE__UNUSED const cube__Lane loaded = \
                    cube__fetched[cube__held - cube__from * CUBE__TILE_WIDTH(tile)]; \
                statement) \
        } \
    } while (0)

/* The barriers put the store in order with the cube's other accesses, which other units may make.
 */
#define CUBE__STORE_AT(view, tile, flipped, at) CUBE__STORE_TILE(view, tile, flipped, CUBE__OPEN at)
#define CUBE__STORE_TILE(view, tile, flipped, ...) \
    do { \
        CUBE__TAKE_TILE_AND_VIEW(tile, view, CUBE__COUNT(__VA_ARGS__)); \
        CUBE__REQUIRE_MUTABLE(*cube__the_view); \
        CUBE__IF(flipped) \
        (CUBE__STORE_TURNED, CUBE__DROP)(__VA_ARGS__) \
            CUBE__STORE_AS_IT_LIES(*cube__the_tile, flipped, __VA_ARGS__) \
    } while (0)
#define CUBE__STORE_AS_IT_LIES(tile, flipped, ...) \
    { \
        CUBE__BEGIN_PATCH(tile, flipped, *cube__the_view, __VA_ARGS__); \
        cube__tile_barrier(CUBE__HERE); \
        CUBE__STORE_STEPS((tile).cube__lanes, CUBE__TILE_STEPS(tile), CUBE__TILE_WIDTH(tile)) \
        cube__tile_barrier(CUBE__HERE); \
    }

/* The slab's view is widened to three axes, so that its offsets are three zeros whatever its rank.
 */
#define CUBE__STORE_SLAB(view, tile, flipped, ...) \
    do { \
        CUBE__BIND_SLAB_SHAPE(view); \
        CUBE__REQUIRE( \
            cube__slab_0 > 0 && cube__slab_1 > 0 && cube__slab_2 > 0, \
            "a cube_part with CUBE_ALL is wider than a tile, so the store needs cube_at"); \
        CUBE__REQUIRE_TILES(CUBE__IS_TILE(tile)); \
        const CUBE__LET cube__whole_tile = CUBE__TILE_ADDRESS(tile); \
        CUBE__REQUIRE_EXTENTS(*cube__whole_tile, CUBE__RANK(view), (uint32_t)cube__slab_0, \
                              (uint32_t)((flipped) ? cube__slab_2 : cube__slab_1), \
                              (uint32_t)((flipped) ? cube__slab_1 : cube__slab_2)) \
        CUBE__ANY_VIEW(mut, CUBE__ELEMENT(view), 3) cube__widened; \
        cube__widened.data = view.data; \
        cube__widened.origin = view.origin; \
        cube__widen_sizes(cube__widened.shape, view.shape, CUBE__RANK(view)); \
        cube__widen_sizes(cube__widened.strides, view.strides, CUBE__RANK(view)); \
        CUBE__STORE_TILE(cube__widened, *cube__whole_tile, flipped, 0, 0, 0); \
    } while (0)

CUBE__INLINE void cube__widen_sizes(size_t *three, const size_t *sizes, int rank) {
    three[0] = three[1] = 1;
    cube__copy_sizes(three + 3 - rank, sizes, rank);
}

#endif
