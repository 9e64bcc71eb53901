/* The types of views. Each has `data`, `shape[rank]`, `strides[rank]` and `origin`. */
#ifndef CUBE_DETAIL_VIEW_TYPE_H
#define CUBE_DETAIL_VIEW_TYPE_H

#include "../base/spelling.h"
#include "../kernel/unit.h"

#include CUBE__TARGET_VIEW_SOURCE

#define CUBE__VIEW_FIELDS(Element, rank) \
    Element *data; \
    size_t shape[rank]; \
    size_t strides[rank]; \
    cube__origin origin; \
    CUBE__SOURCE_FIELD

#define CUBE__RANK(view) ((int)(sizeof(view).shape / sizeof(size_t)))
#define CUBE__ELEMENT(view) CUBE__TYPE(*(view).data)

#ifdef __cplusplus

template <class Element, int rank> struct cube__view {
    CUBE__VIEW_FIELDS(Element, rank)

    template <class Same, class = std::enable_if_t<std::is_same<Same, const Element>::value>>
    CUBE__MEMBER operator cube__view<Same, rank>() const {
        cube__view<Same, rank> view;
        view.data = data;
        view.origin = origin;
        CUBE__FOLLOW_SOURCE(view, *this, 0, false);
        for (int axis = 0; axis < rank; axis++) {
            view.shape[axis] = shape[axis];
            view.strides[axis] = strides[axis];
        }
        return view;
    }
};

#define CUBE__QUALIFIER_read const
#define CUBE__QUALIFIER_mut
#define CUBE__ANY_VIEW(access, Element, rank) \
    __typeof__(cube__view<CUBE__QUALIFIER_##access cube__plain<Element>, rank>)
#define CUBE__NAMED_VIEW CUBE__ANY_VIEW
#define CUBE__STAND_IN_VIEW(rank) __typeof__(cube__view<float, rank>)
#define CUBE__POINTEE(view) std::remove_pointer_t<decltype((view).data)>
#define CUBE__ROW_TYPE(view) \
    __typeof__(cube__view<CUBE__POINTEE(view), (CUBE__RANK(view) > 1 ? CUBE__RANK(view) - 1 : 1)>)
#define CUBE__IS_MUTABLE(view) (!std::is_const<CUBE__POINTEE(view)>::value)
#define CUBE__DECLARE_STRUCT_VIEWS CUBE__SEMICOLON

#else

/* C has no templates, so the views of each type are declared ahead. `row` takes no space: it only
 * names the type one rank down. A read-only view is a transparent union that holds the mutable
 * one, which lets a function take either. */
#define CUBE__DECLARE_VIEW(name, Element, rank, lower) \
    typedef struct cube_view_mut_##name##_##rank { \
        struct cube_view_mut_##name##_##lower *row[0]; \
        CUBE__VIEW_FIELDS(Element, rank) \
    } cube__mut_##name##_##rank; \
    typedef union __attribute__((transparent_union)) cube_view_##name##_##rank { \
        struct { \
            union cube_view_##name##_##lower *row[0]; \
            CUBE__VIEW_FIELDS(const Element, rank) \
        }; \
        cube__mut_##name##_##rank cube__mutable; \
    } cube__read_##name##_##rank;

#define CUBE__DECLARE_VIEWS(name, Element) \
    CUBE__DECLARE_VIEW(name, Element, 1, 1) \
    CUBE__DECLARE_VIEW(name, Element, 2, 1) \
    CUBE__DECLARE_VIEW(name, Element, 3, 2) \
    CUBE__DECLARE_VIEW(name, Element, 4, 3) \
    CUBE__DECLARE_VIEW(name, Element, 5, 4) \
    CUBE__DECLARE_VIEW(name, Element, 6, 5) \
    CUBE__DECLARE_VIEW(name, Element, 7, 6) \
    CUBE__DECLARE_VIEW(name, Element, 8, 7)

#define CUBE__DECLARE_BUILT_IN_VIEWS(name, tag, number, c) CUBE__DECLARE_VIEWS(name, cube_##name)
CUBE__ALL_TYPES(CUBE__DECLARE_BUILT_IN_VIEWS, ~)

/* The user's structs are declared the same way, under their places in CUBE_STRUCTS. */
#define CUBE__EACH_STRUCT(m, c) \
    CUBE__IF(CUBE__HAS_STRUCTS)(CUBE__INNER_EACH, CUBE__DROP)(m, c, CUBE_STRUCTS)
#define CUBE__DECLARE_STRUCT(c, index, Element) CUBE__DECLARE_VIEWS(struct##index, Element)
#define CUBE__DECLARE_STRUCT_VIEWS CUBE__EACH_STRUCT(CUBE__DECLARE_STRUCT, ~) CUBE__SEMICOLON

/* A null pointer to the declared view of Element, else `otherwise`. */
// clang-format off
#define CUBE__FIND_VIEW(access, Element, rank, otherwise) \
    CUBE__LOOK_UP(Element, CUBE__ALL_TYPES, CUBE__VIEW_ROW, (access, rank), \
                  _Generic(CUBE__SOME(Element), \
                           CUBE__EACH_STRUCT(CUBE__STRUCT_ROW, (access, rank)) default: otherwise))
#define CUBE__STRUCT_ROW(kind, index, Element) Element: CUBE__VIEW_ROW(struct##index, 0, kind),
// clang-format on
#define CUBE__VIEW_ROW(name, number, kind) \
    (CUBE__VIEW_NAME(CUBE__FIRST kind, name, CUBE__SECOND kind) *)0
#define CUBE__VIEW_NAME(...) CUBE__VIEW_NAME_NOW(__VA_ARGS__)
#define CUBE__VIEW_NAME_NOW(access, name, rank) cube__##access##_##name##_##rank

/* For a helper's parameter, which must be a type that its callers can name too. */
#define CUBE__NAMED_VIEW(access, Element, rank) \
    __typeof__(*((void)sizeof(struct { \
                     CUBE__REQUIRE( \
                         !CUBE__SAME(CUBE__TYPE(CUBE__FIND_VIEW(access, Element, rank, 0)), int), \
                         "to name a view of a struct, list the struct in CUBE_STRUCTS and write " \
                         "cube_declare_views();"); \
                     char filler; \
                 }), \
                 CUBE__FIND_VIEW(access, Element, rank, (cube__read_u8_1 *)0)))

/* For a kernel's parameter or shared memory. An unlisted struct gets a view type of its own. */
#define CUBE__ANY_VIEW(access, Element, rank) \
    __typeof__(*CUBE__FIND_VIEW( \
        access, Element, rank, \
        (CUBE__CAT(CUBE__OWN_VIEW_, rank)(CUBE__QUALIFIER_##access __typeof__(Element)) *)0))
#define CUBE__QUALIFIER_read const
#define CUBE__QUALIFIER_mut
// clang-format off
#define CUBE__OWN_VIEW(Element, rank, Row) struct { Row *row[0]; CUBE__VIEW_FIELDS(Element, rank) }
// clang-format on
#define CUBE__OWN_VIEW_1(Element) CUBE__OWN_VIEW(Element, 1, cube__mut_u8_1)
#define CUBE__OWN_VIEW_2(Element) CUBE__OWN_VIEW(Element, 2, CUBE__OWN_VIEW_1(Element))
#define CUBE__OWN_VIEW_3(Element) CUBE__OWN_VIEW(Element, 3, CUBE__OWN_VIEW_2(Element))
#define CUBE__OWN_VIEW_4(Element) CUBE__OWN_VIEW(Element, 4, CUBE__OWN_VIEW_3(Element))
#define CUBE__OWN_VIEW_5(Element) CUBE__OWN_VIEW(Element, 5, CUBE__OWN_VIEW_4(Element))
#define CUBE__OWN_VIEW_6(Element) CUBE__OWN_VIEW(Element, 6, CUBE__OWN_VIEW_5(Element))
#define CUBE__OWN_VIEW_7(Element) CUBE__OWN_VIEW(Element, 7, CUBE__OWN_VIEW_6(Element))
#define CUBE__OWN_VIEW_8(Element) CUBE__OWN_VIEW(Element, 8, CUBE__OWN_VIEW_7(Element))

#define CUBE__STAND_IN_VIEW(rank) CUBE__VIEW_NAME(mut, f32, rank)
#define CUBE__ROW_TYPE(view) __typeof__(*(view).row[0])
#define CUBE__IS_MUTABLE(view) CUBE__SAME(__typeof__((view).data), CUBE__ELEMENT(view) *)

#endif

#endif
