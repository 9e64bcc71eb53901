/* Long f32 sums that do not drift: what one addition rounds away goes into the next. */
#ifndef CUBE_KERNELS_COMMON_CARRY_H
#define CUBE_KERNELS_COMMON_CARRY_H

#include <cube/kernels.h>

/* What is left of `added`, where it made a sum grow by `growth`. An infinity leaves nothing. */
cube_fn f32 left_over(f32 added, f32 growth) {
    return cube_is_finite(growth) ? added - growth : 0;
}

/* Moves what it can of the tile `recent` into the tile `sum`. `spare` is a third like them. */
#define CARRY_INTO(sum, recent, spare) \
    do { \
        cube_tile_copy(spare, sum); \
        cube_tile_zip(sum, before, recent, term, before + term); \
        cube_tile_zip(spare, before, sum, after, after - before); \
        cube_tile_zip(recent, term, spare, growth, left_over(term, growth)); \
    } while (0)

#endif
