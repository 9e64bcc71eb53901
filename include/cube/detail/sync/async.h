/* Asynchronous copies, barrier objects and clusters: the checks that all targets share. Each target
 * supplies the primitives, and makes it an error to use one that it lacks. */
#ifndef CUBE_DETAIL_SYNC_ASYNC_H
#define CUBE_DETAIL_SYNC_ASYNC_H

#include "../../debug.h"
#include "../view/vector_access.h"

CUBE__LATE_ERROR(this_operation_needs_cube_needs_with_its_feature,
                 "this operation is not on every device, so the kernel needs cube_needs");
#define CUBE__LACKS() \
    CUBE__MUST_FOLD_AWAY(this_operation_needs_cube_needs_with_its_feature, \
                         "the kernel has cube_needs for this operation")

#include CUBE__TARGET_ASYNC

/* cube_assert, for the line that called a function. */
CUBE__INLINE void cube__require(cube__site site, bool condition, const char *text) {
    if (CUBE__UNLIKELY(!condition))
        cube__fail(CUBE_FAULT_ASSERT, site, text, 0, 0, 0);
}

CUBE__INLINE void cube__require_in_cluster(cube__site site, uint32_t cube) {
    cube__require(site, cube < cube__cluster_dim(), "the cube is one of the cluster's");
}

typedef struct cube_barrier_set {
    cube_barrier cube__first;
    uint32_t cube__count;
} cube_barrier_set;

CUBE__INLINE cube_barrier cube__barrier_at(cube__site site, cube_barrier_set set, size_t index) {
    const cube__origin origin = {set.cube__first.cube__name, CUBE__IN_SHARED};
    cube__check_index(site, origin, CUBE_FAULT_VIEW, 0, index, set.cube__count);
    set.cube__first.cube__cell += index;
    return set.cube__first;
}

/* The barriers are not ready until cube__publish_barriers. */
CUBE__INLINE cube_barrier_set cube__make_barriers(cube__site site, void *cells, const char *name,
                                                  uint32_t count, uint32_t arrivals) {
    const cube_barrier_set set = {{(uint64_t *)cells, name}, count};
    cube__require(site, arrivals - 1 < (1U << 20) - 1, "a barrier has 1 to 2^20 - 1 arrivals");
    for (uint32_t i = 0; i < count && cube__unit() == 0; i++)
        cube__set_barrier(site, cube__barrier_at(site, set, i), arrivals);
    return set;
}

#define CUBE__BARRIER_CELLS(pointer, text, count) \
    CUBE__REQUIRE((count) > 0 && (count) <= CUBE__MAX_BARRIERS, \
                  "a cube has 1 to 128 barrier objects"); \
    CUBE__SHARED_MEMORY(pointer, text, (count) * sizeof(uint64_t))

CUBE__INLINE void cube__expect(cube__site site, cube_barrier barrier, size_t bytes) {
    cube__require(site, bytes < 1U << 20, "a barrier expects under 2^20 bytes");
    cube__arrive_expecting(site, barrier, (uint32_t)bytes);
}

#define CUBE__NAMED(number, units, waits) \
    __extension__({ \
        const uint32_t cube__which = (number), cube__many = (units); \
        CUBE__CHECK(cube__which - 1 < 15, "a named barrier has a number from 1 to 15"); \
        CUBE__CHECK(cube__many % CUBE__PLANE == 0 && cube__many - 1 < cube__units(), \
                    "a named barrier counts whole planes of the cube"); \
        cube__named(CUBE__HERE, cube__which, cube__many, waits); \
    })

#define CUBE__REQUIRE_PENDING(pending) \
    CUBE__REQUIRE((pending) >= 0 && (pending) <= CUBE__MAX_PENDING, \
                  "a wait leaves a constant 0 to 7 batches pending")
#define CUBE__DRAIN(queue, pending) \
    __extension__({ \
        CUBE__REQUIRE_PENDING(pending); \
        CUBE__DRAIN_QUEUE(queue, pending); \
    })

CUBE__INLINE bool cube__is_own_shared(cube__origin origin) {
    return (origin.flags & (CUBE__IN_SHARED | CUBE__REMOTE)) == CUBE__IN_SHARED;
}

#define CUBE__ASYNC_COPY(to, to_at, from, from_at) \
    __extension__({ \
        CUBE__REQUIRE(CUBE__SAME(CUBE__ELEMENT(to), CUBE__ELEMENT(from)), \
                      "a copy does not convert, so both views need one element type"); \
        CUBE__REQUIRE_MUTABLE(to); \
        const cube__run cube__target = CUBE__CHUNK(CUBE_FAULT_STORE, to, CUBE__OPEN to_at); \
        const cube__run cube__source = CUBE__CHUNK(CUBE_FAULT_LOAD, from, CUBE__OPEN from_at); \
        CUBE__CHECK(cube__is_own_shared(cube__target.origin) && \
                        !(cube__source.origin.flags & CUBE__IN_SHARED), \
                    "cube_async_copy goes from an argument to shared memory"); \
        cube__copy_async(cube__target, cube__source); \
    })

/* The checked run of 16 bytes at a place in a view. */
#define CUBE__CHUNK(kind, view, ...) \
    CUBE__VALUE(({ \
        CUBE__LOCATE(cube__vectors, view, __VA_ARGS__); \
        CUBE__BEGIN_RUN(16 / sizeof *cube__vectors.data, false, kind); \
        (void)cube__words; \
        cube__span; \
    }))

/* For a view that is not declared for bulk copies, this undeclared name is the error. */
#define CUBE__BOX_OF(name) CUBE__CAT(this_needs_a_cube_bulk_in_or_cube_bulk_out__, name)

#define CUBE__BULK_PARAMETER(access, Element, name, rank) \
    CUBE__UNUSED CUBE__NAMED_VIEW(access, Element, rank) name, \
        CUBE__UNUSED cube__bulk_box CUBE__BOX_OF(name)

CUBE__INLINE void cube__check_bulk(const cube__bulk *bulk, cube__origin shared, const size_t *shape,
                                   const size_t *strides) {
    const cube__bulk_box box = bulk->box;

    const bool swizzled = box.form != CUBE__PLAIN_BOX;
    const uint32_t alignment = swizzled ? CUBE__SWIZZLED_BLOCK : 128;
    cube__require(bulk->site,
                  cube__is_own_shared(shared) && swizzled == !!(shared.flags & CUBE__SWIZZLED),
                  "the view is this cube's shared memory, and is swizzled if the box is");
    cube__require(bulk->site,
                  shape[0] == box.rows && shape[1] == box.columns && strides[0] == box.columns,
                  "the shared view has the shape of the box");
    cube__require(bulk->site, cube__shared_offset(bulk->shared) % alignment == 0,
                  "the shared view starts on 128 bytes, or if swizzled on 8 rows");
    cube__require(bulk->site, bulk->at[0] * bulk->size % 16 == 0,
                  "a box starts on 16 bytes of its row");
    cube__require(bulk->site, bulk->data != NULL, "the tensor of a bulk copy has elements");
}

CUBE__INLINE void cube__reverse_sizes(size_t *to, const size_t *from, int rank) {
#define CUBE__REVERSE_STEP(axis) to[axis] = from[rank - 1 - axis]
    CUBE__EACH_AXIS(rank, CUBE__REVERSE_STEP)
}

/* Declares `cube__moved`, the checked copy. */
#define CUBE__BEGIN_BULK(in_shared, tensor, ...) \
    CUBE__LOCATE(cube__far, tensor, __VA_ARGS__); \
    const CUBE__LET cube__near = (in_shared); \
    CUBE__REQUIRE(CUBE__RANK(cube__near) == 2, "a bulk copy's shared view has rank 2"); \
    CUBE__REQUIRE(CUBE__SAME(CUBE__ELEMENT(cube__near), CUBE__ELEMENT(cube__far)), \
                  "a copy does not convert, so both views need one element type"); \
    cube__bulk cube__moved = {CUBE__HERE, \
                              CUBE__BOX_OF(tensor), \
                              cube__far.origin.name, \
                              cube__near.origin.name, \
                              (char *)cube__far.data, \
                              (char *)cube__near.data, \
                              sizeof *cube__far.data, \
                              CUBE__RANK(cube__far), \
                              {0}, \
                              {0}, \
                              {0}}; \
    cube__reverse_sizes(cube__moved.shape, cube__far.shape, CUBE__RANK(cube__far)); \
    cube__reverse_sizes(cube__moved.strides, cube__far.strides, CUBE__RANK(cube__far)); \
    cube__reverse_sizes(cube__moved.at, cube__far_at, CUBE__RANK(cube__far)); \
    cube__check_bulk(&cube__moved, cube__near.origin, cube__near.shape, cube__near.strides)

#define CUBE__BULK_LOAD(to, tensor, at, barrier, multicast, cubes) \
    __extension__({ \
        CUBE__BEGIN_BULK(to, tensor, CUBE__OPEN at); \
        CUBE__REQUIRE_MUTABLE(cube__near); \
        const uint32_t cube__cubes = (cubes); \
        CUBE__CHECK(!multicast || (cube__cubes && cube__cubes >> cube__cluster_dim() == 0), \
                    "the mask has bits for cubes of the cluster"); \
        cube__bulk_load(&cube__moved, barrier, multicast, cube__cubes); \
    })

#define CUBE__BULK_STORE(tensor, from, at) \
    __extension__({ \
        CUBE__BEGIN_BULK(from, tensor, CUBE__OPEN at); \
        CUBE__REQUIRE_MUTABLE(cube__far); \
        for (int cube__axis = 0; cube__axis < CUBE__RANK(cube__far); cube__axis++) \
            CUBE__CHECK((int32_t)cube__far_at[cube__axis] >= 0, \
                        "a bulk store has no negative offset"); \
        cube__bulk_store(&cube__moved); \
    })

/* The passes of parameters.h for (_BULK, access, Element, name, rank, rows, columns, form). A
 * swizzled box has 0 columns. The body gets the view, and beside it a hidden cube__bulk_box. */
#define CUBE__BOX_COLUMNS(Element, columns) \
    ((uint32_t)((columns) ? (size_t)(columns) : CUBE__SWIZZLED_ROW / sizeof(Element)))
#define CUBE__SETTING_BULK CUBE__SETTING_VIEW
#define CUBE__COVERS_BULK(...)
#define CUBE__BITS_BULK(...)
#define CUBE__COUNT_BULK(...)
#define CUBE__TYPEDEF_BULK(id, index, access, Element, name, rank, rows, columns, form) \
    CUBE__TYPEDEF_VIEW(id, index, access, Element, name, rank) \
    CUBE__REQUIRE(CUBE__BUILT_IN(Element) && (rank) >= 2 && (rank) <= CUBE__MAX_BULK_RANK, \
                  "a tensor for bulk copies holds numbers, and has rank 2 to 5"); \
    CUBE__REQUIRE((rows) >= 1 && (rows) <= 256 && (columns) <= 256 && \
                      (columns) * sizeof(Element) % 16 == 0, \
                  "a box has at most 256 rows and columns, and rows of a multiple of 16 bytes"); \
    CUBE__REQUIRE(form != CUBE__TF32_BOX || \
                      (CUBE__SAME(Element, float) && (int)CUBE__KIND_##access == CUBE__INPUT), \
                  "cube_tf32_box is for a cube_bulk_in of f32");
#define CUBE__FIELD_BULK(id, index, access, Element, name, rank, ...) \
    CUBE__FIELD_VIEW(id, index, access, Element, name, rank) \
    cube__tensor_map cube__map_##name;
#define CUBE__ROW_BULK(id, index, access, Element, name, rank, rows, columns, form) \
    CUBE__ROW(id, name, CUBE__KIND_##access, Element, rank, rows, \
              CUBE__BOX_COLUMNS(Element, columns), form, \
              offsetof(CUBE__CAT(id, _arguments), cube__map_##name))
#define CUBE__PARAMETER_BULK(id, index, access, Element, name, ...) \
    CUBE__PARAMETER_PLAIN(id, index, ~, ~, name), CUBE__UNUSED cube__bulk_box CUBE__BOX_OF(name)
#define CUBE__UNPACK_BULK(id, index, access, Element, field, rank, rows, columns, form) \
    , CUBE__UNPACKED_VIEW(id, index, field, rank), \
        cube__box_of(&cube__block->cube__map_##field, rows, CUBE__BOX_COLUMNS(Element, columns), \
                     form)

CUBE__INLINE cube__bulk_box cube__box_of(const void *map, uint32_t rows, uint32_t columns,
                                         uint8_t form) {
    const cube__bulk_box box = {map, rows, columns, form};
    return box;
}

#endif
