/* A matmul of spread tiles with no tensor cores. The operands pass through scratch, a slice of the
 * depth at a time. A target that has a faster way defines CUBE__TRY_TILES and CUBE__TRY_VIEWS
 * first. */
#ifndef CUBE_DETAIL_TILE_PLAIN_MATMUL_H
#define CUBE_DETAIL_TILE_PLAIN_MATMUL_H

#ifndef CUBE__TRY_TILES
#define CUBE__TRY_TILES(sums, a, b) enum { cube__tuned = 0 }
#define CUBE__TRY_VIEWS(sums) enum { cube__tuned = 0 }
#endif

/* Scratch holds a row for each k of a slice: a's lines, and then b's. `staging` writes the
 * `cube__count` rows from `cube__from` on. The simulator sees the reads for a unit's first element
 * alone, which is enough to check the barriers. */
#define CUBE__MULTIPLY_PLAINLY(sums, first_try, staging) \
    typedef CUBE__PICK_TYPE(cube_is_integer(cube__Sum), uint32_t, cube__Sum) cube__Wrapping; \
    enum { cube__pitch = (cube__rows + cube__columns) | 1 }; \
    enum { cube__slice = CUBE__PRODUCT_BYTES / sizeof(cube__Sum) / cube__pitch }; \
    CUBE__BIND_SCRATCH(cube__Sum, 0, CUBE__PRODUCT_BYTES / sizeof(cube__Sum)); \
    first_try; \
    if (cube__tuned > 0) \
        break; \
    for (size_t cube__from = 0; cube__from < cube__depth; cube__from += cube__slice) { \
        const uint32_t cube__count = \
            (uint32_t)cube__count_before(cube__depth, cube__from, cube__slice); \
        cube__tile_barrier(CUBE__HERE); \
        staging; \
        cube__tile_barrier(CUBE__HERE); \
        for (uint32_t cube__k = 0; cube__k < cube__count; cube__k++) { \
            const cube__Sum *const cube__lines = cube__scratch + cube__k * cube__pitch; \
            CUBE__EACH_ELEMENT(cube__summed, \
                               (sums).cube__lanes[cube__held] = \
                                   (cube__Sum)((cube__Wrapping)(sums).cube__lanes[cube__held] + \
                                               CUBE__STAGED(cube__spot_now.at[1]) * \
                                                   CUBE__STAGED(cube__rows + cube__column))) \
        } \
    }
#define CUBE__STAGED(line) \
    (cube__Wrapping)(cube__held ? cube__lines[line] \
                                : CUBE__IN_SCRATCH(CUBE__HERE, CUBE__READ, cube__lines + (line)))

#define CUBE__STAGE(k, line, dtype, value) \
    CUBE__IN_SCRATCH(CUBE__HERE, CUBE__WRITE, cube__scratch + (k)*cube__pitch + (line)) = \
        CUBE__SAME(cube__Sum, float) ? (cube__Sum)cube__round_to(dtype, (float)(value)) \
                                     : (cube__Sum)(value)

#define CUBE__STAGE_TILE(tile, layout, k, line) \
    CUBE__EACH_ELEMENT(layout, if (cube__spot_now.owned && k - cube__from < cube__count) \
                                   CUBE__STAGE(k - cube__from, line, cube__rounded, \
                                               (tile).cube__lanes[cube__held]))

#define CUBE__STAGE_VIEW(factor, view, lines, first_line) \
    for (uint32_t cube__i = cube__unit_at(0); cube__i < lines * cube__count; \
         cube__i += cube__summed.units) { \
        const bool cube__deep = factor.depth_stride == 1; \
        const uint32_t cube__line = cube__deep ? cube__i / cube__count : cube__i % lines; \
        const uint32_t cube__k = cube__deep ? cube__i % cube__count : cube__i / lines; \
        const size_t cube__along = cube__from + cube__k; \
        cube_compute(cube__Element) cube__widened = 0; \
        if (cube__line >= factor.low && cube__line < factor.high && cube__along >= factor.begin && \
            cube__along < factor.end) { \
            const cube__Element *const cube__one = (const cube__Element *)cube__displaced( \
                factor.first, \
                (cube__line * factor.line_stride + cube__along * factor.depth_stride) * \
                    sizeof(cube__Element)); \
            cube__trace(CUBE__HERE, view.origin, CUBE__READ, cube__one, sizeof *cube__one, 1); \
            const cube__Element cube__stored = *cube__one; \
            cube__widened = CUBE__WIDEN(cube__stored); \
        } \
        CUBE__STAGE(cube__k, first_line + cube__line, \
                    (int)cube__rounded == CUBE__TF32 ? (int)CUBE__TF32 : (int)CUBE_F32, \
                    cube__widened); \
    }

#define CUBE__PRODUCT_OF_TILES(sums, a, b) \
    CUBE__MULTIPLY_PLAINLY( \
        sums, CUBE__TRY_TILES(sums, a, b), \
        CUBE__STAGE_TILE(a, cube__a_layout, cube__column, cube__spot_now.at[1]) \
            CUBE__STAGE_TILE(b, cube__b_layout, cube__spot_now.at[1], cube__rows + cube__column))
#define CUBE__PRODUCT_OF_VIEWS(sums) \
    CUBE__MULTIPLY_PLAINLY(sums, CUBE__TRY_VIEWS(sums), \
                           CUBE__STAGE_VIEW(cube__a, cube__a_view, cube__rows, 0) \
                               CUBE__STAGE_VIEW(cube__b, cube__b_view, cube__columns, cube__rows))

#endif
