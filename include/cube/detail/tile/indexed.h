/* Accesses in which each element has its own index, or its own bit of a mask. */
#ifndef CUBE_DETAIL_TILE_INDEXED_H
#define CUBE_DETAIL_TILE_INDEXED_H

#include "../../view.h"
#include "pieces.h"

/* An element's index is `cube__where`. The view is evaluated for each element that is `selected`,
 * so that it may depend on cube_tile_index. With `clips`, an index outside it is no fault. */
#define CUBE__IS_REACHED(clips) (!(clips) || (size_t)cube__where < cube__indexed.shape[0])

#define CUBE__GATHER_TILE(tile, view, indices) \
    CUBE__WITH_SOURCES(tile, (CUBE__ASSIGN_ELEMENT(*cube__to, cube_load(view, cube__where))), \
                       (cube__where, indices))

#define CUBE__GATHER_PADDED(tile, view, pad, selected, clips, ...) \
    do { \
        typedef CUBE__TILE_LANE(*CUBE__TILE_ADDRESS(tile)) cube__Lane; \
        CUBE__BIND_PAD(pad) \
        CUBE__WITH_SOURCES(tile, (CUBE__GATHER_ELEMENT(view, selected, clips)), __VA_ARGS__); \
    } while (0)
#define CUBE__GATHER_ELEMENT(view, selected, clips) \
    cube__to->cube__lanes[cube__held] = cube__padding; \
    if (selected) { \
        const CUBE__LET cube__indexed = (view); \
        if (CUBE__IS_REACHED(clips)) { \
            CUBE__ASSIGN_ELEMENT(*cube__to, cube_load(cube__indexed, cube__where)); \
        } \
    }

#define CUBE__SCATTER(operation, view, tile, selected, clips, ...) \
    do { \
        cube__tile_barrier(CUBE__HERE); \
        CUBE__WITH_SOURCES(tile, (CUBE__SCATTER_ELEMENT(operation, view, selected, clips)), \
                           __VA_ARGS__); \
        cube__tile_barrier(CUBE__HERE); \
    } while (0)
#define CUBE__SCATTER_ELEMENT(operation, view, selected, clips) \
    if (cube__spot_now.owned && (selected)) { \
        CUBE__LOCATE(cube__indexed, view, cube__where); \
        typedef CUBE__ELEMENT(cube__indexed) cube__Element; \
        CUBE__REQUIRE(CUBE__BUILT_IN(cube__Element), "a tile holds numbers, not structs"); \
        CUBE__REQUIRE_WRITES(operation, cube__indexed); \
        const CUBE__LET cube__one = cube__to->cube__lanes[cube__held]; \
        if (CUBE__IS_REACHED(clips)) { \
            CUBE__CHECK_PLACE(cube__indexed, CUBE_FAULT_STORE); \
            CUBE__NOTE_IN_ELEMENT(cube__per_element); \
            CUBE__WRITE_CELL(operation, cube__indexed.origin, CUBE__ADDRESS(cube__indexed), \
                             cube__one) \
            CUBE__NOTE_IN_ELEMENT(false); \
        } \
    }

#define CUBE__STORE_MASKED(view, tile, mask, ...) \
    do { \
        CUBE__NAME_TILE(cube__stored, tile); \
        CUBE__BEGIN_PATCH(*cube__stored, 0, view, __VA_ARGS__); \
        bool cube__keeps[CUBE__HELD_COUNT(*cube__stored)] = CUBE__ZEROS; \
        CUBE__WITH_SOURCES(*cube__stored, (cube__keeps[cube__held] = cube__keep != 0), \
                           (cube__keep, mask)); \
        CUBE__WRITE_PIECES(CUBE__PLAIN_STORE, *cube__stored, CUBE__PIECE_IN_PATCH, \
                           cube__keeps[cube__first + cube__i]); \
    } while (0)

#endif
