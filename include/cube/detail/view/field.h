/* Loads of one field of a struct element. */
#ifndef CUBE_DETAIL_VIEW_FIELD_H
#define CUBE_DETAIL_VIEW_FIELD_H

#include "vector_lanes.h"

#ifdef __clang__
#define CUBE__EVEN_IF_PACKED(...) \
    CUBE__PRAGMA(clang diagnostic push) \
    CUBE__PRAGMA(clang diagnostic ignored "-Waddress-of-packed-member") \
    __VA_ARGS__ CUBE__PRAGMA(clang diagnostic pop)
#else
#define CUBE__EVEN_IF_PACKED(...) __VA_ARGS__
#endif

/* Checks and reads `count` of the field's type, `cube__Stored`, and declares `cube__from` as where
 * they then lie. In a packed struct a field is not aligned as its type is. */
#define CUBE__READ_FIELD(view, field, count, ...) \
    CUBE__LOCATE(cube__load, view, __VA_ARGS__); \
    CUBE__CHECK_PLACE(cube__load, CUBE_FAULT_LOAD); \
    cube__refuse_swizzled(CUBE__HERE, cube__load.origin); \
    const CUBE__LET cube__element = CUBE__ADDRESS(cube__load); \
    CUBE__EVEN_IF_PACKED(const CUBE__LET cube__field = &cube__element->field;) \
    typedef CUBE__TYPE(*cube__field) cube__Stored; \
    CUBE__REQUIRE(sizeof(cube__Stored) == sizeof *cube__field && !CUBE__IS_POINTER(cube__Stored), \
                  "this field is an array or a pointer; name an element, as in values[0]"); \
    CUBE__REQUIRE((count) * sizeof(cube__Stored) <= sizeof *cube__element, \
                  "these lanes are more than the struct holds"); \
    const size_t cube__into = (size_t)((uintptr_t)cube__field - (uintptr_t)cube__element); \
    cube__check_field(CUBE__HERE, cube__load.origin, cube__into, (count) * sizeof *cube__field, \
                      sizeof *cube__element); \
    cube__trace(CUBE__HERE, cube__load.origin, CUBE__READ, cube__field, sizeof *cube__field, \
                count); \
    uint32_t cube__words[((count) * sizeof(cube__Stored) + 3) / 4]; \
    const void *const cube__from = CUBE__AFTER_FAULT( \
        !CUBE__IS_SOUND(cube__load) || \
                (cube__is_checked(cube__load.origin) && \
                 cube__into > sizeof *cube__element - (count) * sizeof *cube__field) \
            ? cube__clear_words(cube__words, sizeof cube__words) \
            :) cube__read_unaligned(cube__words, cube__field, (count) * sizeof(cube__Stored), \
                                    __alignof__(*cube__element), cube__into)

CUBE__INLINE void cube__check_field(cube__site site, cube__origin origin, size_t offset,
                                    size_t bytes, size_t whole) {
    if (cube__is_checked(origin) && CUBE__UNLIKELY(bytes > whole || offset > whole - bytes))
        cube__fail(CUBE_FAULT_ASSERT, site, "the field lies inside its struct", 0, 0, 0);
}

#define CUBE__LOAD_FIELD(...) CUBE__LOAD_FIELD_NOW(__VA_ARGS__)
#define CUBE__LOAD_FIELD_NOW(view, field, ...) \
    CUBE__VALUE(({ \
        CUBE__READ_FIELD(view, field, 1, __VA_ARGS__); \
        cube__Stored cube__loaded; \
        CUBE__COPY(&cube__loaded, cube__from, sizeof cube__loaded); \
        cube_f16 cube__half = {0}; \
        if (CUBE__SAME(cube__Stored, cube_f16)) \
            CUBE__COPY(&cube__half, cube__from, sizeof cube__half); \
        CUBE__CHOOSE(CUBE__SAME(cube__Stored, cube_f16), cube__widen_lone_f16(cube__half), \
                     CUBE__WIDEN(cube__loaded)); \
    }))

#define CUBE__LOAD_FIELD_VECTOR(...) CUBE__LOAD_FIELD_VECTOR_NOW(__VA_ARGS__)
#define CUBE__LOAD_FIELD_VECTOR_NOW(view, count, field, ...) \
    CUBE__VALUE(({ \
        CUBE__REQUIRE_LENGTH(count); \
        CUBE__READ_FIELD(view, field, count, __VA_ARGS__); \
        CUBE__REQUIRE(CUBE__BUILT_IN(cube__Stored), "a vector holds numbers, not structs"); \
        CUBE__READ_LANES(count); \
    }))

#endif
