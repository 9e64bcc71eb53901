/* Shared memory: a mutable view that all units of a cube see. It starts uninitialised. */
#ifndef CUBE_SHARED_H
#define CUBE_SHARED_H

#include "kernel.h"

/* cube_shared(f32, s, 256) or cube_shared(f32, s, rows, cols) declares s, with constant extents. */
#define cube_shared(Element, name, ...) \
    CUBE__SHARED(Element, name, CUBE__COUNT(__VA_ARGS__), \
                 sizeof(Element) CUBE__INNER_EACH(CUBE__TIMES, ~, __VA_ARGS__), __VA_ARGS__)
#define CUBE__TIMES(c, axis, extent) *(size_t)(extent)
#define CUBE__SHARED(Element, name, rank, bytes, ...) \
    CUBE__REQUIRE((bytes) > 0 && (bytes) <= CUBE__STATIC_SHARED_BYTES, \
                  "cube_shared holds from 1 byte to 48 KB; for more, use cube_shared_dynamic"); \
    CUBE__SHARED_MEMORY(cube__shared_##name, #name, ((bytes) + 3) / 4 * 4); \
    CUBE__UNUSED const CUBE__LET name = CUBE__VALUE(({ \
        const size_t cube__extents[] = {CUBE__INNER_EACH(CUBE__AS_SIZE, ~, __VA_ARGS__)}; \
        CUBE__PACKED_VIEW(Element, rank, cube__shared_##name, #name); \
    }))

/* Declares s, of rank 1, over the bytes that the launch gave with cube_shared_bytes. */
#define cube_shared_dynamic(Element, name) \
    CUBE__UNUSED const CUBE__LET name = CUBE__VALUE(({ \
        size_t cube__bytes; \
        void *const cube__memory = cube__dynamic_shared(CUBE__HERE, #name, &cube__bytes); \
        const size_t cube__extents[] = {cube__bytes / sizeof(Element)}; \
        CUBE__PACKED_VIEW_WITH(CUBE__DYNAMIC, Element, 1, cube__memory, #name); \
    }))

/* cube_shared_at(f32, s, offset, rows, cols) declares s at a byte offset in that memory, which is a
 * multiple of 128, with constant extents. */
#define cube_shared_at(Element, name, offset, ...) \
    CUBE__REQUIRE((offset) % 128 == 0, "the offset in shared memory is a multiple of 128"); \
    CUBE__CARVED_VIEW(0, Element, name, offset, CUBE__COUNT(__VA_ARGS__), \
                      sizeof(Element) CUBE__INNER_EACH(CUBE__TIMES, ~, __VA_ARGS__), __VA_ARGS__)

/* cube_shared_swizzled(bf16, s, offset, stages, rows) declares s at a byte offset in that memory,
 * which is a multiple of 1024. It has one more axis, of 128 bytes, laid out as the tensor cores and
 * swizzled boxes want. */
#define cube_shared_swizzled(Element, name, offset, ...) \
    CUBE__REQUIRE(CUBE__BUILT_IN(Element) && (offset) % CUBE__SWIZZLED_BLOCK == 0, \
                  "swizzled memory holds numbers, at an offset that is a multiple of 1024"); \
    CUBE__CARVED_VIEW(CUBE__SWIZZLED, Element, name, offset, CUBE__COUNT(__VA_ARGS__, ~), \
                      CUBE__SWIZZLED_ROW CUBE__INNER_EACH(CUBE__TIMES, ~, __VA_ARGS__), \
                      __VA_ARGS__, CUBE__SWIZZLED_ROW / sizeof(Element))
#define CUBE__CARVED_VIEW(layout, Element, name, offset, rank, bytes, ...) \
    CUBE__UNUSED const CUBE__LET name = CUBE__VALUE(({ \
        size_t cube__extents[] = {CUBE__INNER_EACH(CUBE__AS_SIZE, ~, __VA_ARGS__)}; \
        void *const cube__memory = cube__carve_shared(CUBE__HERE, #name, offset, bytes); \
        CUBE__AFTER_FAULT(if ((offset) + (bytes) > cube__now.given) cube__extents[0] = 0;) \
        CUBE__PACKED_VIEW_WITH(CUBE__DYNAMIC | layout, Element, rank, cube__memory, #name); \
    }))

CUBE__INLINE void *cube__carve_shared(cube__site site, const char *name, size_t offset,
                                      size_t bytes) {
    size_t given;
    char *const memory = (char *)cube__aligned_dynamic_shared(site, name, &given);
    if (CUBE__UNLIKELY(offset + bytes > given))
        cube__fail(CUBE_FAULT_SHARED, site, name, 0, offset + bytes, given);
    return memory + offset;
}

#define CUBE__PACKED_VIEW(...) CUBE__PACKED_VIEW_WITH(0, __VA_ARGS__)
#define CUBE__PACKED_VIEW_WITH(layout, Element, rank, memory, text) \
    CUBE__ANY_VIEW(mut, Element, rank) cube__packed; \
    cube__packed.data = (__typeof__(cube__packed.data))(memory); \
    cube__packed.origin.name = text; \
    cube__packed.origin.flags = \
        CUBE__IN_SHARED | layout | (CUBE__KERNEL_FLAGS & (CUBE__DENY_CHECKS | CUBE__TILED)); \
    CUBE__CLEAR_SOURCE(cube__packed); \
    cube__copy_sizes(cube__packed.shape, cube__extents, rank); \
    cube__pack_strides(cube__packed.strides, cube__extents, rank); \
    cube__packed

CUBE__INLINE void cube__pack_strides(size_t *strides, const size_t *extents, int rank) {
#define CUBE__STRIDE_STEP(axis) strides[axis] = cube__product(extents + axis + 1, rank - axis - 1)
    CUBE__EACH_AXIS(rank, CUBE__STRIDE_STEP)
}

#endif
