/* Passes over a kernel's list. Each item is one of
 *
 *   (_PLAIN, kind, Type, name)   (_VIEW, access, Element, name, rank)   (_ATTRIBUTE, (key,
 * value)...)
 *
 * and CUBE__PASS(_FIELD, id, items...) calls CUBE__FIELD_PLAIN(id, index, kind, Type, name) and so
 * on. `id` is the prefix of the instance's private names. The words begin with _ so that no
 * macro of the user's, such as COUNT, can replace them. */
#ifndef CUBE_DETAIL_KERNEL_PARAMETERS_H
#define CUBE_DETAIL_KERNEL_PARAMETERS_H

#include "../view/access.h"

#define CUBE__PASS(pass, id, ...) CUBE__EACH(CUBE__PASS_ITEM, (pass, id), __VA_ARGS__)
#define CUBE__PASS_ITEM(c, index, item) \
    CUBE__PASS_OPENED(CUBE__OPEN c, index, \
                      CUBE__IF(CUBE__IS_LIST(item))(CUBE__OPEN_LIST, CUBE__NOT_AN_ITEM)(item))
#define CUBE__NOT_AN_ITEM(item) _ATTRIBUTE, (CUBE__STRANGERS, 1)
#define CUBE__PASS_OPENED(...) CUBE__PASS_CALL(__VA_ARGS__)
#define CUBE__PASS_CALL(pass, id, index, class, ...) CUBE_##pass##class(id, index, __VA_ARGS__)

/* SETTING gives the value of one attribute, or 0. It takes the attribute's key as its id. */
enum {
    CUBE__FLAGS,
    CUBE__NEEDS,
    CUBE__RESIDENT,
    CUBE__GROUP,
    CUBE__LANES_GIVEN,
    CUBE__SIMD_SPARED,
    CUBE__STAGES,
    CUBE__CLUSTER,
    CUBE__UNITS = CUBE__CLUSTER + 3
};

/* These keys count items instead. CUBE__VIEWS_OF + 2 counts the views whose elements have 2 bytes.
 */
enum { CUBE__STRANGERS = CUBE__UNITS + 3, CUBE__PARAMETERS, CUBE__PARTS, CUBE__VIEWS_OF };
#define CUBE__SETTING(key, ...) (0 CUBE__PASS(_SETTING, (int)(key), __VA_ARGS__))
#define CUBE__SETTING_PLAIN(key, ...) +((key) == CUBE__PARAMETERS)
#define CUBE__SETTING_VIEW(key, index, access, Element, ...) \
    +((key) == CUBE__PARAMETERS || (key) == CUBE__VIEWS_OF + (int)sizeof(Element))
#define CUBE__SETTING_ATTRIBUTE(key, index, ...) CUBE__INNER_EACH(CUBE__IF_KEY, key, __VA_ARGS__)
#define CUBE__IF_KEY(key, index, pair) +((key) == CUBE__FIRST pair ? (int)(CUBE__SECOND pair) : 0)
#define CUBE__THREE(key, x, y, z, ...) (key, x), (key + 1, y), (key + 2, z)

/* BITS_SET is SETTING for an attribute whose values are bits, which may be given more than once. */
#define CUBE__BITS_SET(key, ...) (0 CUBE__PASS(_BITS, (int)(key), __VA_ARGS__))
#define CUBE__BITS_PLAIN(...)
#define CUBE__BITS_VIEW(...)
#define CUBE__BITS_ATTRIBUTE(key, index, first, ...) | (0 CUBE__IF_KEY(key, 0, first))

/* Rank 0 stands for a flat run, which is a view of rank 1 whose stride is the constant 1. */
#define CUBE__FLAT_0 CUBE__FOUND
#define CUBE__IF_FLAT(rank) CUBE__IF(CUBE__PROBE(CUBE__CAT(CUBE__FLAT_, rank)))
#define CUBE__VIEW_RANK(rank) CUBE__IF_FLAT(rank)(1, rank)

/* In a generic file T has become a type's name by now, and dozens of errors would follow. Asking
 * for a missing file is the one way for a macro to stop the compiler. gcc gives that no line. */
#define CUBE__REFUSE_TYPE_NAME(name) \
    CUBE__IF(CUBE__IS_OWN_SPELLING(name))(CUBE__STOP_AT_T, CUBE__DROP)()
// clang-format off
#define CUBE__STOP_AT_T() \
    CUBE__PRAGMA(GCC warning "cube: T and U are types in a generic file; rename this parameter") \
    CUBE__PRAGMA(GCC dependency "cube: T and U are types in a generic file, and not parameters")
// clang-format on

/* TYPEDEF names each parameter's type. */
#define CUBE__TYPE_OF(id, index) CUBE__CAT3(id, _type, index)
#define CUBE__TYPEDEF_PLAIN(id, index, kind, Type, name) \
    CUBE__REFUSE_TYPE_NAME(name) \
    typedef CUBE__TYPE(CUBE__SOME(Type)) CUBE__TYPE_OF(id, index); \
    CUBE__REQUIRE(kind == CUBE__BY_VALUE || CUBE__BUILT_IN(CUBE__TYPE_OF(id, index)), \
                  "cube_scalar takes a number; use cube_value for a struct");
#define CUBE__TYPEDEF_VIEW(id, index, access, Element, name, rank) \
    CUBE__REFUSE_TYPE_NAME(name) \
    CUBE__REQUIRE((rank) <= CUBE_MAX_RANK, "a view's rank is at most 8"); \
    typedef CUBE__ANY_VIEW(access, Element, CUBE__VIEW_RANK(rank)) CUBE__TYPE_OF(id, index);
#define CUBE__TYPEDEF_ATTRIBUTE(...)

/* FIELD lays out the argument block, which the launch fills. */
#define CUBE__FIELD_PLAIN(id, index, kind, Type, name) CUBE__TYPE_OF(id, index) name;
#define CUBE__FIELD_VIEW(id, index, access, Element, name, rank) \
    struct { \
        __typeof__(CUBE__SOME(CUBE__TYPE_OF(id, index)).data) data; \
        size_t sizes[CUBE__IF_FLAT(rank)(1, 2 * (rank))]; \
    } name;
#define CUBE__FIELD_ATTRIBUTE(...)

/* ROW describes each parameter to the launch. */
#define CUBE__ROW(id, name, kind, Type, rank, ...) \
    {#name, \
     kind, \
     CUBE__DTYPE(Type), \
     __alignof__(Type), \
     rank, \
     offsetof(CUBE__CAT(id, _arguments), name), \
     {__VA_ARGS__}},
#define CUBE__ROW_PLAIN(id, index, kind, Type, name) \
    CUBE__ROW(id, name, kind, CUBE__TYPE_OF(id, index), 0, \
              kind##_DETAILS(CUBE__SOME(CUBE__TYPE_OF(id, index))))
#define CUBE__SCALAR_DETAILS(x) 0
#define CUBE__BY_VALUE_DETAILS CUBE__LAYOUT
#define CUBE__ROW_VIEW(id, index, access, Element, name, rank) \
    CUBE__ROW(id, name, CUBE__KIND_##access, Element, rank, 0)
#define CUBE__KIND_read CUBE__INPUT
#define CUBE__KIND_mut CUBE__OUTPUT
#define CUBE__ROW_ATTRIBUTE(...)

/* PARAMETER lists the body's parameters. */
#define CUBE__PARAMETER_PLAIN(id, index, kind, Type, name) \
    , CUBE__UNUSED CUBE__TYPE_OF(id, index) name
#define CUBE__PARAMETER_VIEW(id, index, access, Element, name, rank) \
    CUBE__PARAMETER_PLAIN(id, index, ~, ~, name)
#define CUBE__PARAMETER_ATTRIBUTE(...)

/* UNPACK makes the body's arguments from the block `cube__block`. */
#define CUBE__UNPACK_PLAIN(id, index, kind, Type, name) , cube__block->name
#define CUBE__UNPACK_VIEW(id, index, access, Element, field, rank) \
    , CUBE__UNPACKED_VIEW(id, index, field, rank)
#define CUBE__UNPACKED_VIEW(id, index, field, rank) \
    CUBE__VALUE(({ \
        CUBE__TYPE_OF(id, index) cube__unpacked; \
        cube__unpacked.data = cube__block->field.data; \
        cube__unpacked.origin.name = #field; \
        cube__unpacked.origin.flags = CUBE__CAT(id, _flags) & CUBE__VIEW_FLAGS; \
        CUBE__CLEAR_SOURCE(cube__unpacked); \
        cube__unpack_sizes(cube__unpacked.shape, cube__unpacked.strides, cube__block->field.sizes, \
                           rank); \
        cube__unpacked; \
    }))
#define CUBE__UNPACK_ATTRIBUTE(...)
#define CUBE__VIEW_FLAGS (CUBE__UNCHECKED | CUBE__DENY_CHECKS | CUBE__TILED)

CUBE__INLINE void cube__unpack_sizes(size_t *shape, size_t *strides, const size_t *sizes,
                                     int rank) {
    shape[0] = sizes[0];
    strides[0] = 1;
    cube__copy_sizes(shape, sizes, rank);
    cube__copy_sizes(strides, sizes + rank, rank);
}

/* COVERS is true when `cube__limit` elements lie inside every flat view. */
#define CUBE__COVERS_PLAIN(...)
#define CUBE__COVERS_VIEW(id, index, access, Element, name, rank) \
    CUBE__IF_FLAT(rank)(&&cube__limit <= cube__block->name.sizes[0], )
#define CUBE__COVERS_ATTRIBUTE(...)

#endif
