/* Views: how a kernel reaches memory. Every access is checked, axis by axis. */
#ifndef CUBE_VIEW_H
#define CUBE_VIEW_H

#include "detail/view/access.h"

/* The type of a view: cube_view(f32) has rank 1, and cube_view(f32, 2) rank 2. A function that
 * takes a cube_view also takes the cube_view_mut of the same type and rank. */
#define cube_view(...) CUBE__VIEW_OF(read, __VA_ARGS__, 1, ~)
#define cube_view_mut(...) CUBE__VIEW_OF(mut, __VA_ARGS__, 1, ~)
#define CUBE__VIEW_OF(access, Element, rank, ...) CUBE__NAMED_VIEW(access, Element, rank)

/* After `#define CUBE_STRUCTS block_a, block_b`, makes cube_view(block_a) and the rest exist. */
#define cube_declare_views() CUBE__DECLARE_STRUCT_VIEWS

/* cube_load(view, indices...) gives a cube_compute of the element type. */
#define cube_load(view, ...) \
    CUBE__VALUE(({ \
        CUBE__LOCATE(cube__load, view, __VA_ARGS__); \
        CUBE__CHECK_PLACE(cube__load, CUBE_FAULT_LOAD); \
        CUBE__LET cube__loaded = CUBE__UNLESS_FAULTED(CUBE__IS_SOUND(cube__load), \
                                                      *CUBE__TOUCH(cube__load, CUBE__READ)); \
        CUBE__WIDEN(cube__loaded); \
    }))

/* cube_load_or(view, indices..., pad) gives pad, as an element, where cube_load would fault. */
#define cube_load_or(view, ...) CUBE__LOAD_OR(view, CUBE__LAST_FIRST(__VA_ARGS__))
#define CUBE__LOAD_OR(...) CUBE__LOAD_OR_NOW(__VA_ARGS__)
#define CUBE__LOAD_OR_NOW(view, pad, ...) \
    CUBE__VALUE(({ \
        CUBE__LOCATE(cube__load, view, __VA_ARGS__); \
        CUBE__AS_ELEMENT(cube__loaded, cube__load, pad); \
        if (cube__inside(cube__load_at, cube__load.shape, CUBE__RANK(cube__load))) \
            cube__loaded = *CUBE__TOUCH(cube__load, CUBE__READ); \
        CUBE__WIDEN(cube__loaded); \
    }))

/* cube_store(view, indices..., value) converts the value as cube_cast does. */
#define cube_store(view, ...) CUBE__STORE(view, CUBE__LAST_FIRST(__VA_ARGS__))
#define CUBE__STORE(...) CUBE__STORE_NOW(__VA_ARGS__)
#define CUBE__STORE_NOW(view, value, ...) \
    __extension__({ \
        CUBE__LOCATE(cube__store, view, __VA_ARGS__); \
        CUBE__REQUIRE_MUTABLE(cube__store); \
        CUBE__AS_ELEMENT(cube__stored, cube__store, value); \
        CUBE__CHECK_PLACE(cube__store, CUBE_FAULT_STORE); \
        CUBE__ONCE(cube__store.origin, CUBE__AFTER_FAULT(if (CUBE__IS_SOUND(cube__store))) * \
                                           (CUBE__ELEMENT(cube__store) *)CUBE__TOUCH( \
                                               cube__store, CUBE__WRITE) = cube__stored); \
    })

/* The number of elements. */
#define cube_len(view) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__measured = (view); \
        cube__product(cube__measured.shape, CUBE__RANK(cube__measured)); \
    }))

/* The extent of an axis, and the elements between neighbours on it. */
#define cube_extent(view, axis) CUBE__ON_VIEW_AXIS(view, shape, axis)
#define cube_stride(view, axis) CUBE__ON_VIEW_AXIS(view, strides, axis)
#define CUBE__ON_VIEW_AXIS(view, field, axis) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__measured = (view); \
        const size_t cube__axis = (size_t)(axis); \
        if (cube__axis >= (size_t)CUBE__RANK(cube__measured)) \
            cube__fail(CUBE_FAULT_AXIS, CUBE__HERE, cube__measured.origin.name, 0, cube__axis, \
                       (size_t)CUBE__RANK(cube__measured)); \
        (size_t) cube__measured.field[cube__axis CUBE__AFTER_FAULT(% CUBE__RANK(cube__measured))]; \
    }))

/* The part of a view from `begin` up to `end` on axis 0. */
#define cube_sub(view, begin, end) \
    CUBE__VALUE(({ \
        CUBE__LET cube__part = (view); \
        CUBE__INDEX(cube__begin, begin); \
        CUBE__INDEX(cube__end, end); \
        cube__check_range(CUBE__HERE, cube__part.origin, cube__begin, cube__end, \
                          cube__part.shape[0]); \
        cube__part.data += cube__begin * cube__part.strides[0]; \
        cube__part.shape[0] = CUBE__UNLESS_FAULTED( \
            cube__is_range(cube__part.origin, cube__begin, cube__end, cube__part.shape[0]), \
            cube__end - cube__begin); \
        CUBE__FOLLOW_SOURCE(cube__part, cube__part, cube__begin, true); \
        cube__part; \
    }))

/* Entry `index` of axis 0, as a view without that axis. */
#define cube_row(view, index) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__rows = (view); \
        CUBE__REQUIRE(CUBE__RANK(cube__rows) > 1, "cube_row needs a view of rank 2 or more"); \
        CUBE__INDEX(cube__which, index); \
        cube__check_index(CUBE__HERE, cube__rows.origin, CUBE_FAULT_VIEW, 0, cube__which, \
                          cube__rows.shape[0]); \
        CUBE__ROW_TYPE(cube__rows) cube__row; \
        cube__row.data = cube__rows.data + cube__which * cube__rows.strides[0]; \
        cube__row.origin = cube__rows.origin; \
        CUBE__CLEAR_SOURCE(cube__row); \
        CUBE__FOLLOW_SOURCE(cube__row, cube__rows, cube__which, false); \
        cube__copy_sizes(cube__row.shape, cube__rows.shape + 1, CUBE__RANK(cube__row)); \
        cube__copy_sizes(cube__row.strides, cube__rows.strides + 1, CUBE__RANK(cube__row)); \
        CUBE__AFTER_FAULT(if (cube__is_checked(cube__rows.origin) && \
                              cube__which >= cube__rows.shape[0]) cube__row.shape[0] = 0;) \
        cube__row; \
    }))

/* How many elements the view's first lies past a 16-byte boundary. A tile or a vector that starts
 * that far before it moves in 16-byte accesses. */
#define cube_misalignment(view) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__measured = (view); \
        (uint32_t)((uintptr_t)cube__measured.data % 16 / sizeof *cube__measured.data); \
    }))

/* Called by a whole cube, starts to bring a view of rank 1 and stride 1 into the cache. It
 * changes no result. */
#define cube_prefetch(view) \
    __extension__({ \
        const CUBE__LET cube__wanted = (view); \
        CUBE__REQUIRE(CUBE__RANK(cube__wanted) == 1, "cube_prefetch takes a view of rank 1"); \
        if (cube__wanted.strides[0] == 1 && !(cube__wanted.origin.flags & CUBE__IN_SHARED)) \
            cube__prefetch(cube__wanted.data, cube__wanted.shape[0] * sizeof *cube__wanted.data); \
    })

#endif
