/* Plane and cube-wide operations on values of every type, from each target's primitives. */
#ifndef CUBE_DETAIL_SYNC_COLLECTIVE_H
#define CUBE_DETAIL_SYNC_COLLECTIVE_H

#include "../number/lanewise.h"
#include "../view/access.h"

#define CUBE__COLLECT(whole_cube, action, operation, value) \
    CUBE__UNARY(CUBE__FOR_NUMBERS, value, \
                CUBE__CALL(CUBE__ARITHMETIC, cube__collect, cube__Lane, CUBE__HERE, whole_cube, \
                           action, operation, CUBE__A))

CUBE__INLINE uint32_t cube__lane_of_unit(void) {
    return cube__unit() % CUBE__PLANE;
}

CUBE__INLINE void cube__shuffle_bytes(cube__site site, void *value, size_t bytes, uint32_t source) {
    CUBE__LANE_LOOP
    for (size_t at = 0; at < bytes; at += 4) {
        const size_t piece = bytes - at < 4 ? bytes - at : 4;
        uint32_t word = 0;
        CUBE__COPY(&word, (char *)value + at, piece);
        word = cube__shuffle(site, word, source);
        CUBE__COPY((char *)value + at, &word, piece);
    }
}

/* `source` is an expression in cube__amount, which is at most 32. */
#define CUBE__SHUFFLE_FROM(value, amount, source) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__offered = (value); \
        CUBE__INDEX(cube__asked, amount); \
        const uint32_t cube__amount = \
            cube__asked < CUBE__PLANE ? (uint32_t)cube__asked : CUBE__PLANE; \
        CUBE__STEADY(cube__offered) cube__taken = cube__offered; \
        cube__shuffle_bytes(CUBE__HERE, &cube__taken, sizeof cube__taken, source); \
        cube__taken; \
    }))

#endif
