/* Keys: unsigned numbers that are in the order of the values, with every NaN as the highest. */
#ifndef CUBE_DETAIL_TILE_KEY_H
#define CUBE_DETAIL_TILE_KEY_H

#include "operand.h"

typedef struct cube__keying {
    uint64_t top; /* the type's highest bit */
    bool is_float, is_signed;
} cube__keying;

/* Declares `cube__Keyed`, the type of the tile's lanes, and `cube__keys_of` for it. */
#define CUBE__BIND_KEYING(tile) \
    typedef CUBE__TILE_LANE(tile) cube__Keyed; \
    const cube__keying cube__keys_of = {(uint64_t)1 << (8 * sizeof(cube__Keyed) - 1), \
                                        cube_is_float(cube__Keyed), cube_is_signed(cube__Keyed)}

CUBE__INLINE uint64_t cube__highest_key(cube__keying keying) {
    return keying.top | (keying.top - 1);
}

CUBE__INLINE bool cube__word_is_nan(cube__keying keying, uint64_t word) {
    return keying.is_float &&
           (keying.top == CUBE__F32_SIGN ? cube__f32_is_nan(cube__bits_f32((uint32_t)word))
                                         : cube__f64_is_nan(cube__bits_f64(word)));
}

/* Reversed keys are in the opposite order, NaN too. */
CUBE__INLINE uint64_t cube__key_of(cube__keying keying, bool reversed, uint64_t word) {
    const uint64_t all = cube__highest_key(keying);
    const uint64_t flipped = keying.is_float && word & keying.top  ? all
                             : keying.is_float || keying.is_signed ? keying.top
                                                                   : 0;
    return (cube__word_is_nan(keying, word) ? all : word ^ flipped) ^ (reversed ? all : 0);
}

CUBE__INLINE uint64_t cube__word_of_key(cube__keying keying, bool reversed, uint64_t given) {
    const uint64_t all = cube__highest_key(keying), key = given ^ (reversed ? all : 0);
    return key ^ (keying.is_float && !(key & keying.top) ? all
                  : keying.is_float || keying.is_signed  ? keying.top
                                                         : 0);
}

#endif
