/* A tile kernel's blocks, and the passes of parameters.h for (_PART, Element, name, rank,
 * extents...). The body gets a part as the view of one slab, and beside it the hidden
 * parameters of tile/slab.h. */
#ifndef CUBE_DETAIL_KERNEL_PART_H
#define CUBE_DETAIL_KERNEL_PART_H

#include "../tile/pool.h"
#include "../tile/slab.h"
#include "parameters.h"

typedef struct cube__blocks {
    size_t counts[3];
    size_t at[3];
} cube__blocks;

/* The launch has checked that the parts agree and have blocks. An absent one seems to have at most
 * one, so it changes nothing. */
CUBE__INLINE void cube__count_blocks(cube__blocks *blocks, const size_t *shape, const size_t *slab,
                                     int rank) {
    size_t counts[3] = {1, 1, 1};
#define CUBE__COUNT_STEP(axis) \
    counts[axis % 3] = slab[axis] == SIZE_MAX ? 1 : CUBE__DIVIDE_UP(shape[axis], slab[axis])
    CUBE__EACH_AXIS(rank, CUBE__COUNT_STEP)
    if (cube__product(counts, 3) > 1)
        cube__copy_sizes(blocks->counts, counts, 3);
}

/* Block `index` of the grouped order, which runs down `group` rows of blocks before it moves on
 * along axis 1, so that cubes which run together share their inputs. False past the last. */
CUBE__INLINE bool cube__find_block(cube__blocks *blocks, size_t index, size_t group) {
    const size_t layer = blocks->counts[0] * blocks->counts[1];
    if (cube__agreed(index >= layer * blocks->counts[2]))
        return false;
    const size_t in_group = index % layer % (group * blocks->counts[1]);
    const size_t first_row = index % layer / (group * blocks->counts[1]) * group;
    const size_t rows =
        blocks->counts[0] - first_row < group ? blocks->counts[0] - first_row : group;
    blocks->at[0] = cube__agreed(first_row + in_group % rows);
    blocks->at[1] = cube__agreed(in_group / rows);
    blocks->at[2] = cube__agreed(index / layer);
    return true;
}

/* Runs the call for this cube's block, or in a persistent kernel for each of its share. */
#define CUBE__FOR_EACH_BLOCK(id, call, ...) \
    CUBE__UNUSED cube__blocks cube__all = { \
        {1, 1, 1}, {cube__cube_at(0), cube__cube_at(1), cube__cube_at(2)}}; \
    CUBE__PASS(_COUNT, id, __VA_ARGS__) \
    size_t cube__index = cube__cube_at(0); \
    do { \
        if (id##_group > 0 && !cube__find_block(&cube__all, cube__index, id##_group ?: 1)) \
            break; \
        call; \
        cube__index += cube__cubes_on(0); \
    } while (id##_group > 0)

CUBE__INLINE size_t cube__slab_begin(const cube__blocks *blocks, const size_t *slab, int axis) {
    return slab[axis] == SIZE_MAX ? 0 : blocks->at[axis % 3] * slab[axis];
}

CUBE__INLINE cube__placed_slab cube__place_slab(const cube__blocks *blocks, const size_t *slab,
                                                int rank) {
    cube__placed_slab placed = {{0}, {1, 1, 1}};
    for (int axis = 0; axis < 3; axis++)
        placed.begin[axis] = cube__slab_begin(blocks, slab, axis);
    cube__copy_sizes(placed.extents + 3 - rank, slab, rank);
    return placed;
}

/* Cuts a shape down to the slab, and gives the slab's offset. */
CUBE__INLINE size_t cube__cut_slab(const cube__blocks *blocks, const size_t *slab, size_t *shape,
                                   const size_t *strides, int rank) {
    size_t offset = 0;
#define CUBE__CUT_STEP(axis) \
    if (slab[axis] != SIZE_MAX) { \
        const size_t begin = cube__slab_begin(blocks, slab, axis); \
        const size_t left = shape[axis] > begin ? shape[axis] - begin : 0; \
        shape[axis] = left < slab[axis] ? left : slab[axis]; \
        offset += begin * strides[axis]; \
    }
    CUBE__EACH_AXIS(rank, CUBE__CUT_STEP)
    return offset;
}

#define CUBE__BIND_SLAB(...) \
    const size_t cube__slab[8] = {CUBE__INNER_EACH(CUBE__AS_SIZE, ~, __VA_ARGS__)}

#define CUBE__SETTING_PART(key, index, Element, ...) \
    CUBE__SETTING_VIEW(key, index, mut, Element, ~) + ((key) == CUBE__PARTS)
#define CUBE__FIELD_PART(id, index, Element, name, rank, ...) \
    CUBE__FIELD_VIEW(id, index, mut, Element, name, rank)
#define CUBE__COVERS_PART(...)
#define CUBE__BITS_PART(...)

#define CUBE__TYPEDEF_PART(id, index, Element, name, rank, ...) \
    CUBE__TYPEDEF_VIEW(id, index, mut, Element, name, rank) \
    CUBE__REQUIRE(rank <= 3, "a cube_part has 1 to 3 axes"); \
    CUBE__REQUIRE(1 CUBE__INNER_EACH(CUBE__AND_GIVEN, ~, __VA_ARGS__), \
                  "a cube_part's extents are positive, or CUBE_ALL");
#define CUBE__AND_GIVEN(c, index, extent) &&(extent) != 0

#define CUBE__ROW_PART(id, index, Element, name, rank, ...) \
    CUBE__ROW(id, name, CUBE__PART, Element, rank, CUBE__INNER_EACH(CUBE__AS_SIZE, ~, __VA_ARGS__))

#define CUBE__PARAMETER_PART(id, index, Element, name, rank, ...) \
    CUBE__PARAMETER_PLAIN(id, index, ~, ~, name), CUBE__SLAB_PARAMETERS(name, __VA_ARGS__)

#define CUBE__UNPACK_PART(id, index, Element, field, rank, ...) \
    , CUBE__VALUE(({ \
        CUBE__BIND_SLAB(__VA_ARGS__); \
        CUBE__LET cube__cut = CUBE__UNPACKED_VIEW(id, index, field, rank); \
        cube__cut.data += \
            cube__cut_slab(&cube__all, cube__slab, cube__cut.shape, cube__cut.strides, rank); \
        cube__cut; \
    })), \
        CUBE__VALUE(({ \
            CUBE__BIND_SLAB(__VA_ARGS__); \
            cube__place_slab(&cube__all, cube__slab, rank); \
        })), \
        0

#define CUBE__COUNT_PLAIN(...)
#define CUBE__COUNT_VIEW(...)
#define CUBE__COUNT_ATTRIBUTE(...)
#define CUBE__COUNT_PART(id, index, Element, field, rank, ...) \
    if (CUBE__CAT(id, _group) > 0) { \
        CUBE__BIND_SLAB(__VA_ARGS__); \
        cube__count_blocks(&cube__all, cube__block->field.sizes, cube__slab, rank); \
    }

#endif
