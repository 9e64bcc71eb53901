/* Loads, stores and atomics in which each piece has a place of its own, or a mask. A piece moves as
 * one run where it is whole and aligned, and else lane by lane. */
#ifndef CUBE_DETAIL_TILE_PIECES_H
#define CUBE_DETAIL_TILE_PIECES_H

#include "../sync/atomic.h"
#include "access.h"
#include "operand.h"

#include CUBE__TARGET_TILE_ATOMIC

/* Stands beside the atomics' operations. */
enum { CUBE__PLAIN_STORE = -1 };

CUBE__INLINE bool cube__is_one_run(cube__patch patch, cube__piece piece) {
    const size_t bytes = patch.layout.width * patch.size;
    const bool is_aligned = (uintptr_t)piece.address % (bytes < 16 ? bytes : 16) == 0;
    const bool is_packed = patch.layout.width == 1 || patch.strides[2] == 1;
    return is_aligned && is_packed && piece.low == 0 && piece.high == patch.layout.width &&
           CUBE__SPREAD;
}

CUBE__INLINE cube__run cube__run_of_piece(cube__patch patch, cube__piece piece) {
    cube__run run = CUBE__ZEROS;
    run.site = patch.site;
    run.origin = patch.origin;
    run.address = piece.address;
    run.size = patch.size;
    run.lanes = run.extent = patch.layout.width;
    run.stride = 1;
    return run;
}

#define CUBE__WRITE_CELL(operation, origin, address, value) \
    { \
        const cube__Element cube__written = CUBE__CONVERT(cube__Element, value); \
        const cube__atomic cube__how = {CUBE__HERE, origin, CUBE_RELAXED, (void *)(address), \
                                        sizeof cube__written}; \
        if ((int)(operation) == CUBE__PLAIN_STORE) { \
            cube__trace(CUBE__HERE, origin, CUBE__WRITE, cube__how.cell, cube__how.bytes, 1); \
            *(cube__Element *)cube__how.cell = cube__written; \
        } else if (!cube__send_atomic(origin, operation, CUBE__BUILT_IN(cube__Element), \
                                      cube__how.cell, \
                                      CUBE__TO_WORD(cube__Element, cube__written))) { \
            (void)CUBE__CALL(CUBE__ALL_TYPES, cube__update, cube__Element, cube__how, operation, \
                             cube__written); \
        } \
    }
#define CUBE__REQUIRE_WRITES(operation, view) \
    CUBE__REQUIRE_MUTABLE(view); \
    CUBE__REQUIRE(!cube_is_float(cube__Element) || (int)(operation) < CUBE__AND || \
                      (int)(operation) > CUBE__XOR, \
                  "atomic and, or and xor work on integers")

/* The rest follows CUBE__BEGIN_PATCH. `piece` is an expression in `cube__step` and
 * `cube__spot_now`. */
#define CUBE__BEGIN_RUNS(tile) \
    enum { \
        cube__run_lanes = CUBE__SPREAD ? CUBE__TILE_WIDTH(tile) : 1, \
        cube__run_bytes = cube__run_lanes * sizeof(cube__Element), \
        cube__run_words = CUBE__DIVIDE_UP(cube__run_bytes, 4) \
    }
#define CUBE__EACH_PIECE(tile, piece, ...) \
    CUBE__LANE_LOOP \
    for (uint32_t cube__step = 0; cube__step < CUBE__TILE_STEPS(tile); cube__step++) { \
        const cube__spot cube__spot_now = cube__spot_of(cube__moved, cube__step); \
        const cube__piece cube__part = piece; \
        CUBE__UNUSED const size_t cube__first = (size_t)cube__step * cube__moved.width; \
        __VA_ARGS__ \
    }
#define CUBE__EACH_IN_RUN(...) \
    CUBE__LANE_LOOP \
    for (uint32_t cube__i = 0; cube__i < cube__run_lanes; cube__i++) { \
        __VA_ARGS__; \
    }

/* For each lane `cube__i` that is inside the view, at `cube__in_view`. Registers need constant
 * bounds, and the CPU's SIMD a constant stride. */
#define CUBE__EACH_LANE_INSIDE(...) \
    if (!CUBE__SPREAD && cube__under.strides[2] == 1) \
        CUBE__LANES_AT_STRIDE(1, __VA_ARGS__) \
    else \
        CUBE__LANES_AT_STRIDE(cube__under.strides[2], __VA_ARGS__)
#define CUBE__LANES_AT_STRIDE(stride, ...) \
    { \
        CUBE__LANE_LOOP \
        for (size_t cube__i = CUBE__SPREAD ? 0 : cube__part.low; \
             cube__i < (CUBE__SPREAD ? (uint32_t)cube__run_lanes : cube__part.high); cube__i++) { \
            cube__Element *const cube__in_view = (cube__Element *)cube__displaced( \
                cube__part.address, cube__i * (stride) * sizeof(cube__Element)); \
            if (!CUBE__SPREAD || (cube__i >= cube__part.low && cube__i < cube__part.high)) { \
                __VA_ARGS__; \
            } \
        } \
    }

/* All the runs are asked for before any is used. */
#define CUBE__READ_PIECES(tile, piece) \
    CUBE__BEGIN_RUNS(tile); \
    uint32_t cube__words[CUBE__TILE_STEPS(tile)][cube__run_words] = CUBE__ZEROS; \
    CUBE__EACH_PIECE(tile, piece, CUBE__ASK_FOR_RUN(cube__words[cube__step])) \
    CUBE__EACH_PIECE(tile, piece, CUBE__TAKE_PIECE((tile).cube__lanes, cube__words[cube__step]))
#define CUBE__ASK_FOR_RUN(words) \
    if (cube__is_one_run(cube__under, cube__part)) { \
        const void *const cube__loaded = \
            cube__load_run(words, cube__run_of_piece(cube__under, cube__part), false, 0); \
        if (!CUBE__ON_GPU) \
            CUBE__COPY(words, cube__loaded, cube__run_bytes); \
    }
#define CUBE__TAKE_PIECE(lanes, words) \
    if (cube__is_one_run(cube__under, cube__part)) { \
        CUBE__EACH_IN_RUN( \
            const cube__Element cube__one = CUBE__FROM_WORD( \
                cube__Element, cube__get_lane(words, sizeof(cube__Element), cube__i)); \
            (lanes)[cube__first + cube__i] = CUBE__CONVERT(cube__Lane, cube__one)) \
    } else { \
        if (CUBE__SPREAD || cube__part.high - cube__part.low != cube__moved.width) { \
            CUBE__LANE_LOOP \
            for (uint32_t cube__i = 0; cube__i < cube__moved.width; cube__i++) \
                (lanes)[cube__first + cube__i] = cube__padding; \
        } \
        CUBE__EACH_LANE_INSIDE(cube__trace(CUBE__HERE, cube__under.origin, CUBE__READ, \
                                           cube__in_view, sizeof(cube__Element), 1); \
                               const cube__Element cube__one = *cube__in_view; \
                               (lanes)[cube__first + cube__i] = \
                                   CUBE__CONVERT(cube__Lane, cube__one)) \
    }

/* `wanted` is an expression for the lane `cube__first + cube__i`. The barriers are a store's. */
#define CUBE__WRITE_PIECES(operation, tile, piece, wanted) \
    CUBE__REQUIRE_WRITES(operation, cube__patched); \
    CUBE__BEGIN_RUNS(tile); \
    const bool cube__in_runs = \
        (int)(operation) == CUBE__PLAIN_STORE || \
        ((int)(operation) == CUBE__ADD && \
         cube__adds_runs(cube__under.origin, CUBE__BUILT_IN(cube__Element), cube__run_bytes)); \
    cube__tile_barrier(CUBE__HERE); \
    CUBE__EACH_PIECE(tile, piece, CUBE__GIVE_PIECE(operation, (tile).cube__lanes, wanted)) \
    cube__tile_barrier(CUBE__HERE)
#define CUBE__GIVE_PIECE(operation, lanes, wanted) \
    bool cube__at_once = cube__in_runs && cube__is_one_run(cube__under, cube__part); \
    CUBE__EACH_IN_RUN(cube__at_once = cube__at_once && (wanted)) \
    if (cube__spot_now.owned && cube__at_once) { \
        CUBE__GIVE_RUN(operation, lanes) \
    } else if (cube__spot_now.owned) { \
        CUBE__EACH_LANE_INSIDE( \
            const cube__Lane cube__one = (lanes)[cube__first + cube__i]; \
            if (wanted) CUBE__WRITE_CELL(operation, cube__under.origin, cube__in_view, cube__one)) \
    }
#define CUBE__GIVE_RUN(operation, lanes) \
    const cube__run cube__given = cube__run_of_piece(cube__under, cube__part); \
    uint32_t cube__words[cube__run_words]; \
    void *const cube__packed = cube__begin_store(cube__words, cube__given, false); \
    CUBE__EACH_IN_RUN(const cube__Lane cube__one = (lanes)[cube__first + cube__i]; cube__set_lane( \
                          cube__packed, sizeof(cube__Element), cube__i, \
                          CUBE__TO_WORD(cube__Element, CUBE__CONVERT(cube__Element, cube__one)))) \
    if ((int)(operation) == CUBE__PLAIN_STORE) \
        cube__end_store(cube__words, cube__given, false); \
    else \
        cube__add_run(CUBE__BUILT_IN(cube__Element), cube__part.address, cube__words, \
                      cube__run_bytes);

#define CUBE__PIECE_IN_PATCH cube__piece_of(cube__under, cube__spot_now)

#endif
