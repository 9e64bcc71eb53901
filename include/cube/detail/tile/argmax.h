/* Argmin and argmax as two reductions: for the highest key, and for the lowest index that has it.
 */
#ifndef CUBE_DETAIL_TILE_ARGMAX_H
#define CUBE_DETAIL_TILE_ARGMAX_H

#include "key.h"
#include "reduce.h"

/* NaN wins either way. */
CUBE__INLINE uint64_t cube__merit_of(cube__keying keying, bool smallest, uint64_t word) {
    return cube__key_of(keying, smallest && !cube__word_is_nan(keying, word), word);
}

/* Declares the tiles `cube__merits`, and `cube__places` for the indices. */
#define CUBE__BIND_MERITS(tile, smallest) \
    CUBE__BIND_KEYING(tile); \
    typedef CUBE__BITS(sizeof(cube__Keyed) > 4 ? 8 : 4) cube__Merit; \
    CUBE__TILE_LIKE(cube__Merit, tile, CUBE__EXTENTS(tile)) cube__merits = CUBE__ZEROS; \
    CUBE__TILE_LIKE(uint32_t, tile, CUBE__EXTENTS(tile)) cube__places = CUBE__ZEROS; \
    CUBE__BIND_LAYOUT(cube__ranked, tile); \
    CUBE__EACH_ELEMENT( \
        cube__ranked, \
        cube__merits.cube__lanes[cube__held] = (cube__Merit)cube__merit_of( \
            cube__keys_of, smallest, CUBE__TO_WORD(cube__Keyed, (tile).cube__lanes[cube__held])))

#define CUBE__FIND_BEST(tile, smallest) \
    CUBE__VALUE(({ \
        CUBE__NAME_TILE(cube__searched, tile); \
        CUBE__BIND_MERITS(*cube__searched, smallest) \
        const cube__Merit cube__best = CUBE__FOLD_TILE(cube__merits, CUBE_MAX); \
        CUBE__EACH_ELEMENT(cube__ranked, \
                           cube__places.cube__lanes[cube__held] = \
                               cube__merits.cube__lanes[cube__held] == cube__best \
                                   ? cube__flat_index(cube__ranked, cube__spot_now, cube__column) \
                                   : UINT32_MAX) \
        CUBE__FOLD_TILE(cube__places, CUBE_MIN); \
    }))

#define CUBE__FIND_BEST_ALONG(to, from, axis, smallest) \
    do { \
        CUBE__NAME_DESTINATION(cube__found, to); \
        CUBE__NAME_TILE(cube__searched, from); \
        CUBE__NAME_AXIS(cube__axis, *cube__searched, axis); \
        enum { \
            cube__a = cube__axis == 0 ? 1 : CUBE__EXTENT(*cube__searched, 0), \
            cube__b = cube__axis == 1 ? 1 : CUBE__EXTENT(*cube__searched, 1), \
            cube__c = cube__axis == 2 ? 1 : CUBE__EXTENT(*cube__searched, 2) \
        }; \
        CUBE__REQUIRE_EXTENTS(*cube__found, CUBE__TILE_RANK(*cube__searched), cube__a, cube__b, \
                              cube__c) \
        CUBE__REQUIRE_INDICES(*cube__found, CUBE__EXTENT(*cube__searched, cube__axis)); \
        CUBE__BIND_MERITS(*cube__searched, smallest) \
        CUBE__TILE_LIKE(cube__Merit, *cube__found, cube__a, cube__b, cube__c) \
        cube__bests = CUBE__ZEROS; \
        CUBE__TILE_LIKE(uint32_t, *cube__found, cube__a, cube__b, cube__c) \
        cube__firsts = CUBE__ZEROS; \
        CUBE__REDUCE_TILE(cube__bests, cube__merits, CUBE_MAX, cube__axis); \
        CUBE__SET_TILE(cube__places, \
                       cube__merits.cube__lanes[cube__held] == cube__best \
                           ? cube__index_on(cube__spot_now, cube__column, cube__axis) \
                           : UINT32_MAX, \
                       (cube__best, cube__bests)); \
        CUBE__REDUCE_TILE(cube__firsts, cube__places, CUBE_MIN, cube__axis); \
        CUBE__BIND_LAYOUT(cube__result, *cube__found); \
        CUBE__EACH_ELEMENT(cube__result, CUBE__ASSIGN(cube__found->cube__lanes[cube__held], \
                                                      cube__firsts.cube__lanes[cube__held])) \
    } while (0)

#endif
