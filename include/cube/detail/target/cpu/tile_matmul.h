/* A tile matmul on the CPU is libcube's work. */
#ifndef CUBE_DETAIL_TARGET_CPU_TILE_MATMUL_H
#define CUBE_DETAIL_TARGET_CPU_TILE_MATMUL_H

/* Layer `layer` of an operand, whose lines are its rows if it is `deep`. */
CUBE__INLINE cube__factor cube__factor_in_tile(cube__layout layout, const void *lanes,
                                               const cube__tile_state *state, size_t size,
                                               bool deep, size_t layer) {
    const bool staged = layout.kind == CUBE__STAGED_TILE;
    const size_t pitch = staged ? state->strides[1] : layout.extents[2];
    const size_t apart = staged ? state->strides[0] : pitch * layout.extents[1];
    const char *const first = staged ? state->data : (const char *)lanes;
    const cube__factor factor = {first + (layout.extents[0] > 1 ? layer * apart * size : 0),
                                 deep ? pitch : 1,
                                 deep ? 1 : pitch,
                                 0,
                                 layout.extents[deep ? 1 : 2],
                                 0,
                                 layout.extents[deep ? 2 : 1]};
    return factor;
}

#define CUBE__HELD_DTYPE(tile) \
    (CUBE__TILE_KIND(tile) == CUBE__STAGED_TILE ? CUBE__TILE_DTYPE(tile) \
                                                : CUBE__BUILT_IN(CUBE__TILE_LANE(tile)))
#define CUBE__TILE_FACTOR(side) \
    cube__factor_in_tile(cube__##side##_layout, cube__##side##_tile->cube__lanes, \
                         &cube__##side##_tile->cube__state, \
                         CUBE__DTYPE_SIZE(CUBE__HELD_DTYPE(*cube__##side##_tile), \
                                          cube__##side##_tile->cube__lanes[0]), \
                         cube__##side##_deep, cube__layer)

#define CUBE__MULTIPLY_IN_LIBRARY(sums, depth, a, b, a_stored, b_stored) \
    const cube__multiplication cube__work = { \
        sums, cube__rows, cube__columns, depth, \
        a,    b,          a_stored,      cube__tf32 > 0 ? (int)CUBE__TF32 : (int)cube__a_dtype}; \
    cube__cpu_multiply_mixed(cube__here.runtime, &cube__work, b_stored);

#define CUBE__PRODUCT_OF_VIEWS \
    CUBE__MULTIPLY_IN_LIBRARY(cube__sums->cube__lanes, cube__whole_depth, cube__a_factor, \
                              cube__b_factor, cube__a_dtype, cube__b_dtype)
#define CUBE__PRODUCT_OF_TILES \
    for (size_t cube__layer = 0; cube__layer < cube__layers; cube__layer++) { \
        CUBE__MULTIPLY_IN_LIBRARY( \
            cube__sums->cube__lanes + cube__layer * cube__rows * cube__columns, cube__depth, \
            CUBE__TILE_FACTOR(a), CUBE__TILE_FACTOR(b), CUBE__HELD_DTYPE(*cube__a_tile), \
            CUBE__HELD_DTYPE(*cube__b_tile)) \
    }

#endif
