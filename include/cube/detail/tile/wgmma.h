/* Group products: the layouts and checks that all targets share. */
#ifndef CUBE_DETAIL_TILE_WGMMA_H
#define CUBE_DETAIL_TILE_WGMMA_H

#include "../sync/async.h"
#include "pool.h"

/* 64 rows of 128 bytes. Word i holds the bytes of a row that elements 2i and 2i + 1 of a fragment
 * of 16-bit values would. */
typedef struct cube_operand {
    uint32_t cube__words[16];
    cube__mark cube__used;
} cube_operand;

#define CUBE__GROUP_ROWS 64U
#define CUBE__PLANE_ROWS 16U

CUBE__INLINE uint32_t cube__fragment_row(uint32_t index) {
    const uint32_t unit = cube__unit() % CUBE__GROUP_UNITS;
    return unit / CUBE__PLANE * CUBE__PLANE_ROWS + unit % CUBE__PLANE / 4 + index / 2 % 2 * 8;
}

CUBE__INLINE uint32_t cube__fragment_column(uint32_t index) {
    return index / 4 * 8 + cube__unit() % 4 * 2 + index % 2;
}

/* Where word `index` of an operand lies in a swizzled view, which with `rows` as 16 is one plane's.
 */
CUBE__INLINE uint32_t *cube__operand_word(cube__origin origin, const void *data, uint32_t rows,
                                          uint32_t index) {
    const uint32_t offset = cube__fragment_row(2 * index) % rows * CUBE__SWIZZLED_ROW +
                            2 * cube__fragment_column(2 * index);
    return (uint32_t *)cube__swizzled(origin, (const char *)data + offset);
}

#include CUBE__TARGET_WGMMA

#define CUBE__MOVE_REGISTERS(count, takes) \
    __extension__({ \
        CUBE__REQUIRE((count) >= 24 && (count) <= 256 && (count) % 8 == 0, \
                      "registers come in a constant multiple of 8, from 24 to 256"); \
        CUBE__SET_REGISTERS(count, takes); \
    })

#define CUBE__DECLARE_FRAGMENT(prefix, Type, columns) \
    CUBE__REQUIRE(CUBE__SAME(Type, float) || CUBE__SAME(Type, int32_t), \
                  "a fragment holds f32 or i32"); \
    CUBE__REQUIRE((columns) == 16 || (columns) == 32 || \
                      ((columns) > 0 && (columns) <= 256 && (columns) % 64 == 0), \
                  "a fragment has 16, 32, 64, 128, 192 or 256 columns"); \
    prefix struct { \
        Type cube__lanes[(columns) / 2]; \
        cube__mark cube__used; \
    }

#define CUBE__FRAGMENT_AT(fragment, text, index) \
    (*CUBE__VALUE(({ \
        const size_t cube__nth = (size_t)(index); \
        const cube__origin cube__whose = {text, 0}; \
        cube__check_index(CUBE__HERE, cube__whose, CUBE_FAULT_LOAD, 0, cube__nth, \
                          cube_fragment_len(fragment)); \
        cube__require_settled(CUBE__HERE, text, &(fragment).cube__used); \
        CUBE__PIN((fragment).cube__lanes[cube__nth]); \
        &(fragment).cube__lanes[cube__nth]; \
    })))

/* A test of the address would stay in the code, and a test between two products makes the GPU
 * finish the first. So that one is the simulator's. */
CUBE__INLINE void cube__check_swizzled(cube__site site, cube__origin origin, const void *data,
                                       size_t rows, size_t wanted) {
    cube__require(site, cube__is_own_shared(origin) && origin.flags & CUBE__SWIZZLED,
                  "the view is from cube_shared_swizzled");
    cube__require(site, rows == wanted, "the view has as many rows as the operation takes");
    if (CUBE__SIMULATING)
        cube__require(site, cube__shared_offset(data) % CUBE__SWIZZLED_BLOCK == 0,
                      "the view starts on a multiple of 8 rows");
}

#define CUBE__BIND_SWIZZLED(name, view, rows) \
    const CUBE__LET name = (view); \
    CUBE__REQUIRE(CUBE__RANK(name) == 2, "this takes a swizzled view of rank 2"); \
    cube__check_swizzled(CUBE__HERE, name.origin, name.data, name.shape[0], rows)

/* Declares the view `cube__b`, its `cube__dtype`, and the transposes `cube__how`. */
#define CUBE__BEGIN_GROUP(fragment, b, transposes) \
    CUBE__BIND_SWIZZLED(cube__b, b, 2 * (size_t)cube_fragment_len(fragment)); \
    enum { cube__dtype = CUBE__BUILT_IN(*cube__b.data) }; \
    CUBE__REQUIRE(CUBE__SAME(CUBE__TYPE((fragment).cube__lanes[0]), float) \
                      ? cube_is_narrow(*cube__b.data) || cube__dtype == (int)CUBE_F32 \
                      : cube__dtype == (int)CUBE_I8, \
                  "a group multiplies floats but f64 into f32, and i8 into i32"); \
    enum { cube__how = (transposes) }; \
    CUBE__REQUIRE(cube_fragment_len(fragment) >= 32 || \
                      (sizeof *cube__b.data == 2 && !(cube__how & (int)CUBE_TRANSPOSE_B)), \
                  "a fragment of under 64 columns takes f16 or bf16, and no CUBE_TRANSPOSE_B"); \
    CUBE__REQUIRE(cube__how == 0 || (sizeof *cube__b.data == 2 && cube__how >> 2 == 0), \
                  "the transposes are CUBE_TRANSPOSE_A and CUBE_TRANSPOSE_B, for f16 and bf16")

#define CUBE__SHARE(fragment, adds, words, a, a_name) \
    const cube__product_share cube__share = { \
        CUBE__HERE, cube__dtype,        2 * cube_fragment_len(fragment), \
        cube__how,  (adds) != 0,        (fragment).cube__lanes, \
        words,      (const char *)(a),  (const char *)cube__b.data, \
        a_name,     cube__b.origin.name}

#define CUBE__GROUP_VIEWS(fragment, a, b, transposes, adds) \
    __extension__({ \
        CUBE__BIND_SWIZZLED(cube__a, a, CUBE__GROUP_ROWS); \
        CUBE__BEGIN_GROUP(fragment, b, transposes); \
        CUBE__REQUIRE(CUBE__BUILT_IN(*cube__a.data) == cube__dtype, \
                      "a product's operands have one element type"); \
        CUBE__SHARE(fragment, adds, NULL, cube__a.data, cube__a.origin.name); \
        CUBE__START_PRODUCT(fragment, NULL); \
    })

#define CUBE__GROUP_OPERAND(fragment, a, b, transposes, adds) \
    __extension__({ \
        cube_operand *const cube__a = &(a); \
        CUBE__BEGIN_GROUP(fragment, b, transposes); \
        CUBE__REQUIRE(!(cube__how & (int)CUBE_TRANSPOSE_A), "a cube_operand is not transposed"); \
        CUBE__SHARE(fragment, adds, cube__a->cube__words, NULL, NULL); \
        CUBE__START_PRODUCT(fragment, cube__a); \
    })

CUBE__INLINE void cube__load_operand(cube__site site, const char *name, cube_operand *operand,
                                     cube__origin origin, const void *data, size_t size) {
    cube__begin_filling(site, name, operand);
    CUBE__LANE_LOOP
    for (uint32_t i = 0; i < 16; i++) {
        const uint32_t *word = cube__operand_word(origin, data, CUBE__GROUP_ROWS, i);
        cube__trace(site, origin, CUBE__READ, word, size, 4 / size);
        operand->cube__words[i] = (uint32_t)cube__get_lane(word, 4, 0);
    }
}

#define CUBE__LOAD_OPERAND(operand, view) \
    __extension__({ \
        CUBE__BIND_SWIZZLED(cube__a, view, CUBE__GROUP_ROWS); \
        cube__load_operand(CUBE__HERE, #operand, &(operand), cube__a.origin, cube__a.data, \
                           sizeof *cube__a.data); \
    })

/* Sets `words` from the elements that make 128 bytes of Type in each row, from a column on. */
#define CUBE__PACK_WORDS(Type, words, fragment, column) \
    const uint32_t cube__first = (uint32_t)(column); \
    CUBE__CHECK(cube__first % 8 == 0, "the first column is a multiple of 8"); \
    CUBE__LANE_LOOP \
    for (uint32_t cube__word = 0; cube__word < 16; cube__word += 2) { \
        enum { cube__count = 8 / sizeof(Type) }; \
        CUBE__TYPE((fragment).cube__lanes[0]) cube__wide[cube__count]; \
        CUBE__LANE_LOOP \
        for (uint32_t cube__i = 0; cube__i < cube__count; cube__i++) \
            cube__wide[cube__i] = CUBE__FRAGMENT_AT( \
                fragment, #fragment, cube__first / 2 + cube__word / 2 * cube__count + cube__i); \
        CUBE__PACK_LANES(Type, (words) + cube__word, cube__wide, cube__count) \
    }
#define CUBE__PACK_LANES(Type, to, wide, count) \
    if (!CUBE__SAME(CUBE__TYPE(wide[0]), float) || !CUBE__PACKS_PAIRS || \
        !cube__narrow_run(CUBE__BUILT_IN(Type), to, wide, count)) { \
        CUBE__LANE_LOOP \
        for (uint32_t cube__i = 0; cube__i < count; cube__i++) { \
            const CUBE__LET cube__one = wide[cube__i]; \
            cube__set_lane(to, sizeof(Type), cube__i, \
                           CUBE__TO_WORD(Type, CUBE__CONVERT(Type, cube__one))); \
        } \
    }

#define CUBE__PACK_OPERAND(Type, operand, fragment, column) \
    __extension__({ \
        CUBE__REQUIRE(cube_is_narrow(Type) && sizeof(Type) == 2, \
                      "cube_operand_pack makes f16 or bf16"); \
        cube_operand *const cube__a = &(operand); \
        cube__begin_filling(CUBE__HERE, #operand, cube__a); \
        CUBE__PACK_WORDS(Type, cube__a->cube__words, fragment, column) \
    })

/* A unit's elements come in pairs, of one word or of two. */
CUBE__INLINE void cube__store_words(cube__site site, cube__origin origin, void *data, size_t size,
                                    const uint32_t *words) {
    if (size == 2 && cube__store_matrices(data, words))
        return;
    CUBE__LANE_LOOP
    for (uint32_t pair = 0; pair < 32 / size; pair++) {
        const size_t offset = cube__fragment_row(2 * pair) % CUBE__PLANE_ROWS * CUBE__SWIZZLED_ROW +
                              size * cube__fragment_column(2 * pair);
        void *const to = cube__swizzled(origin, (char *)data + offset);
        cube__trace(site, origin, CUBE__WRITE, to, size, 2);
        cube__store_pair(origin, to, words + pair * size / 2, 2 * size);
    }
}

CUBE__INLINE void cube__load_words(cube__site site, cube__origin origin, const void *data,
                                   size_t size, bool broadcasts, uint32_t *words) {
    CUBE__LANE_LOOP
    for (uint32_t pair = 0; pair < 32 / size; pair++) {
        const uint32_t row = broadcasts ? 0 : cube__fragment_row(2 * pair) % CUBE__PLANE_ROWS;
        const uint32_t byte = (uint32_t)size * cube__fragment_column(2 * pair);
        const char *const from =
            (const char *)data + row * CUBE__SWIZZLED_ROW + (byte ^ row % 8 * 16);
        cube__trace(site, origin, CUBE__READ, from, size, 2);
        cube__load_pair(words + pair * size / 2, from, 2 * size);
    }
}

#define CUBE__LOAD_FRAGMENT(fragment, view, column) \
    __extension__({ \
        const CUBE__LET cube__from = (view); \
        typedef CUBE__ELEMENT(cube__from) cube__Stored; \
        typedef CUBE__TYPE((fragment).cube__lanes[0]) cube__Sum; \
        CUBE__REQUIRE( \
            CUBE__RANK(cube__from) == 2 && \
                (sizeof(cube__Stored) == 2 || sizeof(cube__Stored) == 4), \
            "a fragment is loaded from a swizzled view of rank 2, with elements of 2 or 4 bytes"); \
        const bool cube__broadcasts = cube__from.shape[0] == 1; \
        cube__check_swizzled(CUBE__HERE, cube__from.origin, cube__from.data, \
                             cube__broadcasts ? CUBE__PLANE_ROWS : cube__from.shape[0], \
                             CUBE__PLANE_ROWS); \
        const uint32_t cube__first = (uint32_t)(column); \
        CUBE__CHECK(cube__first % 8 == 0, "the first column is a multiple of 8"); \
        uint32_t cube__packed[16]; \
        cube__load_words(CUBE__HERE, cube__from.origin, cube__from.data, sizeof(cube__Stored), \
                         cube__broadcasts, cube__packed); \
        CUBE__LANE_LOOP \
        for (uint32_t cube__i = 0; cube__i < 64 / sizeof(cube__Stored); cube__i++) { \
            const cube__Stored cube__one = CUBE__FROM_WORD( \
                cube__Stored, cube__get_lane(cube__packed, sizeof(cube__Stored), cube__i)); \
            CUBE__FRAGMENT_AT(fragment, #fragment, cube__first / 2 + cube__i) = \
                CUBE__CONVERT(cube__Sum, cube__one); \
        } \
    })

#define CUBE__STORE_FRAGMENT(view, fragment, column) \
    __extension__({ \
        CUBE__BIND_SWIZZLED(cube__to, view, CUBE__PLANE_ROWS); \
        CUBE__REQUIRE_MUTABLE(cube__to); \
        typedef CUBE__ELEMENT(cube__to) cube__Stored; \
        CUBE__REQUIRE(sizeof(cube__Stored) == 2 || sizeof(cube__Stored) == 4, \
                      "a fragment is stored as elements of 2 or 4 bytes"); \
        uint32_t cube__packed[16]; \
        CUBE__PACK_WORDS(cube__Stored, cube__packed, fragment, column) \
        cube__store_words(CUBE__HERE, cube__to.origin, cube__to.data, sizeof(cube__Stored), \
                          cube__packed); \
    })

#endif
