/* A cube_part is a view and two hidden parameters: where its slab lies, and a null pointer whose
 * type carries the slab's shape, so that a kernel and a helper can both name that type. */
#ifndef CUBE_DETAIL_TILE_SLAB_H
#define CUBE_DETAIL_TILE_SLAB_H

#include "layout.h"

/* For a view that is no part, these undeclared names are the errors. */
#define CUBE__SLAB_OF(name) CUBE__CAT(this_needs_a_cube_part__, name)
#define CUBE__SLAB_SHAPE_OF(name) CUBE__CAT(this_needs_cube_at_or_a_cube_part__, name)

typedef struct cube__placed_slab {
    size_t begin[3];
    size_t extents[3]; /* filled up with leading 1s */
} cube__placed_slab;

#define CUBE__SLAB_PARAMETERS(name, ...) \
    CUBE__UNUSED cube__placed_slab CUBE__SLAB_OF(name), \
        CUBE__UNUSED char(*CUBE__SLAB_SHAPE_OF(name)) \
            CUBE__SLAB_ARRAY(CUBE__THREE_AXES(1, __VA_ARGS__))
#define CUBE__SLAB_ARRAY(...) CUBE__SLAB_ARRAY_NOW(__VA_ARGS__)
#define CUBE__SLAB_ARRAY_NOW(a, b, c) \
    [CUBE__SLAB_LENGTH(a)][CUBE__SLAB_LENGTH(b)][CUBE__SLAB_LENGTH(c)]
#define CUBE__SLAB_LENGTH(extent) ((extent) > 0 ? (extent) + 1 : 1)

/* Declares the constants cube__slab_0 to cube__slab_2, in which CUBE_ALL is 0. C only warns of a
 * helper that names another shape than its caller's, so that is a fault too. */
#define CUBE__BIND_SLAB_SHAPE(name) \
    typedef __typeof__(*CUBE__SLAB_SHAPE_OF(name)) cube__Shape; \
    enum { \
        cube__slab_0 = CUBE__OUTER_EXTENT(*(cube__Shape *)0), \
        cube__slab_1 = CUBE__OUTER_EXTENT(**(cube__Shape *)0), \
        cube__slab_2 = CUBE__OUTER_EXTENT(***(cube__Shape *)0) \
    }; \
    CUBE__CHECK(cube__slab_is(CUBE__SLAB_OF(name), cube__slab_0, cube__slab_1, cube__slab_2), \
                "a cube_part_view has the shape of the part that it is given")

CUBE__INLINE bool cube__slab_is(cube__placed_slab slab, size_t a, size_t b, size_t c) {
    return slab.extents[0] == a && slab.extents[1] == b && slab.extents[2] == c;
}

#endif
