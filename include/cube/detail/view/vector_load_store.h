/* Vector loads and stores. */
#ifndef CUBE_DETAIL_VIEW_VECTOR_LOAD_STORE_H
#define CUBE_DETAIL_VIEW_VECTOR_LOAD_STORE_H

#include "../number/lanewise.h"
#include "vector_access.h"

/* After CUBE__LOCATE(cube__vectors, ...): declares the element type `cube__Element`, the run
 * `cube__span` and its `cube__words`. Unless `careful`, it checks the access. */
#define CUBE__BEGIN_RUN(count, careful, kind) \
    typedef CUBE__ELEMENT(cube__vectors) cube__Element; \
    CUBE__REQUIRE(CUBE__BUILT_IN(cube__Element), "a vector holds numbers, not structs"); \
    enum { cube__last = CUBE__RANK(cube__vectors) - 1 }; \
    const cube__run cube__span = { \
        CUBE__HERE, \
        cube__vectors.origin, \
        (char *)CUBE__ADDRESS(cube__vectors), \
        sizeof(cube__Element), \
        count, \
        cube__last, \
        cube__vectors_at[cube__last], \
        !((careful) || CUBE__GOES_ON) || \
                cube__inside(cube__vectors_at, cube__vectors.shape, cube__last) \
            ? cube__vectors.shape[cube__last] \
            : 0, \
        cube__vectors.strides[cube__last]}; \
    if ((careful) || (count) * sizeof(cube__Element) > 16) \
        cube__refuse_swizzled(cube__span.site, cube__span.origin); \
    if (!(careful)) { \
        cube__check_place(cube__span.site, cube__span.origin, kind, cube__vectors_at, \
                          cube__vectors.shape, cube__last); \
        cube__check_run(cube__span, kind); \
    } \
    uint32_t cube__words[((count) * sizeof(cube__Element) + 3) / 4]

/* `form` is CUBE__WIDE for lanes of cube_compute(T), or CUBE__RAW for lanes of cube_bits(T). */
#define CUBE__WIDE(Element) Element
#define CUBE__RAW(Element) cube_bits(Element)

#define CUBE__REQUIRE_LENGTH(count) \
    CUBE__REQUIRE((count) > 0 && ((count) & ((count)-1)) == 0, \
                  "a vector's length is a constant power of two")

#define CUBE__LOAD_VECTOR(...) CUBE__LOAD_VECTOR_NOW(__VA_ARGS__)
#define CUBE__LOAD_VECTOR_NOW(form, careful, view, pad, count, ...) \
    CUBE__VALUE(({ \
        CUBE__LOCATE(cube__vectors, view, __VA_ARGS__); \
        CUBE__REQUIRE_LENGTH(count); \
        CUBE__BEGIN_RUN(count, careful, CUBE_FAULT_LOAD); \
        typedef form(cube__Element) cube__Stored; \
        const CUBE__LET cube__pad = (pad); \
        const void *const cube__from = \
            cube__load_run(cube__words, cube__span, careful, \
                           CUBE__TO_WORD(cube__Stored, CUBE__CONVERT(cube__Stored, cube__pad))); \
        CUBE__READ_LANES(count); \
    }))

/* Gives the vector of `cube__Stored` that lies at `cube__from`. */
#define CUBE__READ_LANES(count) \
    CUBE__VECTOR_OF(cube__Stored, count) cube__vector_loaded = CUBE__ZERO; \
    if (cube_is_narrow(cube__Stored) \
            ? !cube__widen_run(CUBE__BUILT_IN(cube__Stored), &cube__vector_loaded, cube__from, \
                               count) \
            : !cube__copy_run(&cube__vector_loaded, cube__from, sizeof cube__vector_loaded)) { \
        CUBE__FOLD_LOOP \
        for (int cube__lane_index = 0; cube__lane_index < (int)(count); cube__lane_index++) { \
            cube__Stored cube__one = \
                CUBE__FROM_WORD(cube__Stored, cube__get_lane(cube__from, sizeof(cube__Stored), \
                                                             (size_t)cube__lane_index)); \
            CUBE__MINE(cube__vector_loaded) = CUBE__WIDEN(cube__one); \
        } \
    } \
    cube__vector_loaded

#define CUBE__STORE_VECTOR(...) CUBE__STORE_VECTOR_NOW(__VA_ARGS__)
#define CUBE__STORE_VECTOR_NOW(form, careful, view, value, ...) \
    __extension__({ \
        CUBE__LOCATE(cube__vectors, view, __VA_ARGS__); \
        CUBE__REQUIRE_MUTABLE(cube__vectors); \
        const CUBE__LET cube__vector_stored = (value); \
        CUBE__REQUIRE(CUBE__IS_VECTOR(cube__vector_stored), \
                      "this stores a vector; use cube_store for one element"); \
        enum { cube__count = CUBE__LANES(cube__vector_stored) }; \
        CUBE__BEGIN_RUN(cube__count, careful, CUBE_FAULT_STORE); \
        typedef form(cube__Element) cube__Stored; \
        CUBE__ONCE(cube__span.origin, CUBE__WRITE_LANES(careful)); \
    })
#define CUBE__WRITE_LANES(careful) \
    void *const cube__to = cube__begin_store(cube__words, cube__span, careful); \
    if (CUBE__SAME(CUBE__LANE_TYPE(cube__vector_stored), cube__Stored) \
            ? !cube__copy_run(cube__to, &cube__vector_stored, sizeof cube__vector_stored) \
            : !CUBE__SAME(CUBE__LANE_TYPE(cube__vector_stored), float) || \
                  !cube__narrow_run(CUBE__BUILT_IN(cube__Stored), cube__to, &cube__vector_stored, \
                                    cube__count)) { \
        CUBE__FOLD_LOOP \
        for (int cube__lane_index = 0; cube__lane_index < cube__count; cube__lane_index++) { \
            const CUBE__LET cube__one = CUBE__MINE(cube__vector_stored); \
            cube__set_lane(cube__to, sizeof(cube__Stored), (size_t)cube__lane_index, \
                           CUBE__TO_WORD(cube__Stored, CUBE__CONVERT(cube__Stored, cube__one))); \
        } \
    } \
    cube__end_store(cube__words, cube__span, careful)

/* Lanes are cube_compute(Element), except that bool has no vectors and takes u8. */
#define CUBE__VECTOR_OF(Element, count) \
    CUBE__VECTOR(CUBE__PICK_TYPE(CUBE__SAME(Element, bool), uint8_t, cube_compute(Element)), count)

#endif
