/* A tile's pieces on the CPU, where each is a row, and in the simulator: see tile/access.h. */
#ifndef CUBE_DETAIL_TARGET_CPU_TILE_ACCESS_H
#define CUBE_DETAIL_TARGET_CPU_TILE_ACCESS_H

CUBE__INLINE void cube__trace_piece(cube__patch patch, cube__piece piece, int kind) {
    const size_t stride = patch.strides[2];
    for (size_t lane = piece.low; lane < piece.high;) {
        const size_t count = stride == 1 ? piece.high - lane : 1;
        cube__trace(patch.site, patch.origin, kind, piece.address + lane * stride * patch.size,
                    patch.size, count);
        lane += count;
    }
}

/* Compilers do not find the instructions for f16. This moves what it can of a packed row, and says
 * from which lane the rest goes. */
CUBE__INLINE size_t cube__move_f16(int kind, float *lanes, cube__piece piece) {
    const size_t count = piece.high > piece.low ? (piece.high - piece.low) / 8 * 8 : 0;
    char *const first = piece.address + 2 * (size_t)piece.low;
    if (kind == CUBE__READ)
        cube__convert_run(CUBE_F32, lanes + piece.low, CUBE_F16, first, count);
    else
        cube__convert_run(CUBE_F16, first, CUBE_F32, lanes + piece.low, count);
    return piece.low + count;
}

/* Runs the statement on `cube__in_view` for each lane `cube__i` of `row` that is inside the view.
 * The loop for a stride of 1 vectorises. */
#define CUBE__EACH_INSIDE(kind, row, ...) \
    if (CUBE__SIMULATING || cube__under.origin.flags & CUBE__DYNAMIC) \
        cube__trace_piece(cube__under, cube__part, kind); \
    if (cube__under.strides[2] == 1 && !CUBE__SIMULATING) \
        CUBE__EACH_AT_STRIDE(CUBE__SAME(cube__Element, cube_f16) && CUBE__SAME(cube__Lane, float) \
                                 ? cube__move_f16(kind, (float *)(row), cube__part) \
                                 : cube__part.low, \
                             1, __VA_ARGS__) \
    else \
        CUBE__EACH_AT_STRIDE(cube__part.low, cube__under.strides[2], __VA_ARGS__)
#define CUBE__EACH_AT_STRIDE(first, stride, ...) \
    for (size_t cube__i = (first); cube__i < cube__part.high; cube__i++) { \
        cube__Element *const cube__in_view = \
            (cube__Element *)cube__part.address + cube__i * (stride); \
        __VA_ARGS__; \
    }

#define CUBE__LOAD_STEPS(lanes, first, steps, width, lean) \
    for (uint32_t cube__nth = 0; cube__nth < (steps); cube__nth++) { \
        const cube__piece cube__part = \
            cube__piece_of(cube__under, cube__spot_of(cube__moved, (first) + cube__nth)); \
        cube__Lane *const cube__run_of = (lanes) + (size_t)cube__nth * (width); \
        for (size_t cube__i = 0; cube__part.high - cube__part.low != (width) && cube__i < (width); \
             cube__i++) \
            cube__run_of[cube__i] = cube__padding; \
        CUBE__EACH_INSIDE(CUBE__READ, cube__run_of, \
                          const cube__Element cube__one = *cube__in_view; \
                          cube__run_of[cube__i] = CUBE__CONVERT(cube__Lane, cube__one)) \
    }

#define CUBE__STORE_STEPS(lanes, steps, width) \
    for (uint32_t cube__nth = 0; cube__nth < (steps); cube__nth++) { \
        cube__spot cube__next = cube__spot_of(cube__moved, cube__nth); \
        cube__next.held = cube__next.owned; \
        const cube__piece cube__part = cube__piece_of(cube__under, cube__next); \
        CUBE__EACH_INSIDE(CUBE__WRITE, (lanes) + (size_t)cube__nth * (width), \
                          const cube__Lane cube__one = \
                              (lanes)[(size_t)cube__nth * (width) + cube__i]; \
                          *cube__in_view = CUBE__CONVERT(cube__Element, cube__one)) \
    }

#endif
