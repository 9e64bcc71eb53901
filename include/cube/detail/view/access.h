/* The steps of one access to a view: locate, check, touch. */
#ifndef CUBE_DETAIL_VIEW_ACCESS_H
#define CUBE_DETAIL_VIEW_ACCESS_H

#include "../tile/leader.h"
#include "type.h"

/* Runs step(axis) for each axis below a constant rank. Written out rather than as a loop, so that
 * a view breaks up into registers in the compiler's first passes. */
#define CUBE__EACH_AXIS(rank, step) CUBE__EACH(CUBE__IF_AXIS, (rank, step), 0, 1, 2, 3, 4, 5, 6, 7)
#define CUBE__IF_AXIS(c, index, axis) \
    if (axis < CUBE__FIRST c) \
        CUBE__SECOND c(axis);

CUBE__INLINE size_t cube__product(const size_t *sizes, int rank) {
    size_t product = 1;
#define CUBE__MULTIPLY_STEP(axis) product *= sizes[axis]
    CUBE__EACH_AXIS(rank, CUBE__MULTIPLY_STEP)
    return product;
}

CUBE__INLINE void cube__copy_sizes(size_t *to, const size_t *from, int rank){
#define CUBE__COPY_STEP(axis) to[axis] = from[axis]
    CUBE__EACH_AXIS(rank, CUBE__COPY_STEP)}

CUBE__INLINE size_t cube__offset(const size_t *at, const size_t *strides, int rank) {
    size_t offset = 0;
#define CUBE__OFFSET_STEP(axis) offset += at[axis] * strides[axis]
    CUBE__EACH_AXIS(rank, CUBE__OFFSET_STEP)
    return offset;
}

CUBE__INLINE bool cube__inside(const size_t *at, const size_t *shape, int rank) {
    bool inside = true;
#define CUBE__INSIDE_STEP(axis) inside = inside && at[axis] < shape[axis]
    CUBE__EACH_AXIS(rank, CUBE__INSIDE_STEP)
    return inside;
}

CUBE__INLINE bool cube__is_checked(cube__origin origin) {
    return CUBE__SIMULATING || !(origin.flags & CUBE__UNCHECKED);
}

CUBE__INLINE void cube__check_index(cube__site site, cube__origin origin, cube_fault_kind kind,
                                    uint32_t axis, size_t index, size_t extent) {
    if (cube__is_checked(origin) && CUBE__UNLIKELY(index >= extent))
        cube__fail_bounds(kind, site, origin, axis, index, extent);
}

CUBE__INLINE void cube__check_place(cube__site site, cube__origin origin, cube_fault_kind kind,
                                    const size_t *at, const size_t *shape, int rank){
#define CUBE__CHECK_STEP(axis) cube__check_index(site, origin, kind, axis, at[axis], shape[axis])
    CUBE__EACH_AXIS(rank, CUBE__CHECK_STEP)}

CUBE__INLINE bool cube__is_range(cube__origin origin, size_t begin, size_t end, size_t extent) {
    return !cube__is_checked(origin) || (begin <= end && end <= extent);
}

CUBE__INLINE void cube__check_range(cube__site site, cube__origin origin, size_t begin, size_t end,
                                    size_t extent) {
    if (cube__is_checked(origin) && CUBE__UNLIKELY(end > extent || begin > end))
        cube__fail_bounds(CUBE_FAULT_VIEW, site, origin, 0, end > extent ? end : begin,
                          end > extent ? extent : end);
}

/* Declares `name` as an index. A negative one becomes huge, and so fails its check. */
#define CUBE__INDEX(name, value) \
    const CUBE__LET CUBE__CAT(name, _given) = (value) + 0; \
    CUBE__REQUIRE(cube_is_integer(CUBE__CAT(name, _given)), "an index must be an integer"); \
    const size_t name = (size_t)CUBE__CAT(name, _given)

/* CUBE__LOCATE(v, x, i, j) declares the view `v = x` and its indices `v_at[] = {i, j}`. */
#define CUBE__LOCATE(name, view, ...) \
    const CUBE__LET name = (view); \
    CUBE__REQUIRE(CUBE__RANK(name) == CUBE__COUNT(__VA_ARGS__), \
                  "wrong number of indices: give one for each axis of the view, and put " \
                  "parentheses round a value that has a comma"); \
    size_t name##_at[CUBE__RANK(name) + CUBE__COUNT(__VA_ARGS__)]; \
    CUBE__INNER_EACH(CUBE__SET_INDEX, name##_at, __VA_ARGS__)(void) 0
#define CUBE__SET_INDEX(at, axis, value) \
    { \
        CUBE__INDEX(cube__index, value); \
        at[axis] = cube__index; \
    }

#define CUBE__CHECK_PLACE(name, kind) \
    cube__check_place(CUBE__HERE, name.origin, kind, name##_at, name.shape, CUBE__RANK(name))

#define CUBE__IS_SOUND(name) \
    (!cube__is_checked(name.origin) || cube__inside(name##_at, name.shape, CUBE__RANK(name)))

#define CUBE__ADDRESS(name) \
    ((__typeof__(name.data))cube__swizzled( \
        name.origin, name.data + cube__offset(name##_at, name.strides, CUBE__RANK(name))))

/* For an access that does not follow a swizzle. */
CUBE__INLINE void cube__refuse_swizzled(cube__site site, cube__origin origin) {
    if (origin.flags & CUBE__SWIZZLED)
        cube__fail(CUBE_FAULT_ASSERT, site,
                   "a swizzled view takes elements, or aligned vectors of at most 16 bytes", 0, 0,
                   0);
}

/* The element's address, once the simulator has seen the access. */
#define CUBE__TOUCH(name, access) \
    (cube__trace(CUBE__HERE, name.origin, access, CUBE__ADDRESS(name), sizeof *name.data, 1), \
     CUBE__ADDRESS(name))

#define CUBE__REQUIRE_MUTABLE(name) \
    CUBE__REQUIRE(CUBE__IS_MUTABLE(name), \
                  "this view is read-only: to store to it, declare it with cube_out or " \
                  "cube_view_mut")

/* Declares `name` as the value, converted to the view's element type. */
#define CUBE__AS_ELEMENT(name, view, value) \
    const CUBE__LET name##_given = (value); \
    CUBE__REQUIRE(CUBE__CONVERTS(CUBE__ELEMENT(view), name##_given), \
                  "this value does not convert to the view's element type; store a vector with " \
                  "cube_store_vec"); \
    CUBE__ELEMENT(view) name = CUBE__CONVERT(CUBE__ELEMENT(view), name##_given)

#endif
