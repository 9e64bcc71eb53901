/* The passes of parameters.h for (_STREAMED, Element, name, rank): an input that brings tensor maps
 * along in its view. */
#ifndef CUBE_DETAIL_KERNEL_STREAMED_H
#define CUBE_DETAIL_KERNEL_STREAMED_H

#include "parameters.h"

#define CUBE__SETTING_STREAMED(key, index, Element, ...) \
    CUBE__SETTING_VIEW(key, index, read, Element, ~)
#define CUBE__COVERS_STREAMED(...)
#define CUBE__BITS_STREAMED(...)
#define CUBE__COUNT_STREAMED(...)
#define CUBE__TYPEDEF_STREAMED(id, index, Element, name, rank) \
    CUBE__TYPEDEF_VIEW(id, index, read, Element, name, rank) \
    CUBE__REQUIRE(CUBE__BUILT_IN(Element) && (rank) >= 2 && (rank) <= CUBE__MAX_BULK_RANK, \
                  "a cube_streamed tensor holds numbers, and has rank 2 to 5; use cube_in");
#define CUBE__FIELD_STREAMED(id, index, Element, name, rank) \
    CUBE__FIELD_VIEW(id, index, read, Element, name, rank) \
    uint32_t CUBE__CAT(cube__built_, index); \
    cube__stream_maps CUBE__CAT(cube__maps_, index);
#define CUBE__ROW_STREAMED(id, index, Element, name, rank) \
    CUBE__ROW(id, name, CUBE__INPUT, Element, rank, 0, \
              offsetof(CUBE__CAT(id, _arguments), CUBE__CAT(cube__built_, index)), 0, \
              offsetof(CUBE__CAT(id, _arguments), CUBE__CAT(cube__maps_, index)))
#define CUBE__PARAMETER_STREAMED(id, index, Element, name, rank) \
    CUBE__PARAMETER_PLAIN(id, index, ~, ~, name)
#define CUBE__UNPACK_STREAMED(id, index, Element, field, rank) \
    , CUBE__VALUE(({ \
        CUBE__LET cube__mapped = CUBE__UNPACKED_VIEW(id, index, field, rank); \
        cube__mapped.origin.flags |= CUBE__STREAMED; \
        CUBE__SET_SOURCE(cube__mapped, \
                         cube__source_of(&cube__block->CUBE__CAT(cube__maps_, index), \
                                         cube__block->CUBE__CAT(cube__built_, index), rank)); \
        cube__mapped; \
    }))

#endif
