/* y = W x, where W has 4-bit weights in ggml's Q4_0 layout. As in ggml, each block of x is first
 * rounded to 8 bits, so that the products are of bytes.
 * weights: [rows, blocks] of q4_block. x: [32 * blocks] of f32. y: [rows] of f32. */
#define CUBE_UNROLL_ON_CPU
#include "q4_matvec.h"

/* A row goes to one unit of a CPU, which takes two blocks at a time to fill its registers. On a GPU
 * it goes to a plane, whose units take a block each. */
#define CUBE_CONFIGS (1, 2), (PLANE_DIM, 1)
#define CUBE_CONFIG_NAMES SHARERS, BLOCKS
#include CUBE_GENERIC_BEGIN

/* Each lane has four bytes of a block. A block past the last repeats it, and meets zeros in x. */
#if cube_const(1) == 1
#define Q4_LANES(part, row, block) part(weights, row, block)
#else
#define Q4_LANES(part, row, block) \
    cube_vec_shuffle(part(weights, row, block), \
                     part(weights, row, cube_min(block + 1, blocks - 1)), 0, 1, 2, 3, 4, 5, 6, 7)
#endif

cube_kernel(q4_matvec, cube_in(q4_block, weights, 2), cube_in(u32, x, 2), cube_out(f32, y),
            cube_scalar(usize, columns), cube_units(Q4_UNITS), cube_dependent) {
    enum { LANES = 4 * cube_const(BLOCKS), STEP = cube_const(SHARERS) * cube_const(BLOCKS) };
    const usize first = ABSOLUTE_POS / cube_const(SHARERS) * Q4_ROWS;
    const usize sharer = ABSOLUTE_POS % cube_const(SHARERS);
    const usize rows = cube_extent(weights, 0), blocks = cube_extent(weights, 1);
    cube_assert(columns == blocks * Q4_WEIGHTS && cube_len(y) == rows);
    if (cube_const(SHARERS) == 1 && first >= rows)
        return;
    cube_wait_for_earlier();
    cube_let_next_start();

    cube_vec(f32, LANES) sums[Q4_ROWS] = {0};
    for (usize block = sharer * cube_const(BLOCKS); block < blocks; block += STEP) {
        cube_let(low, cube_load_vec(x, Q8_LOW, 4 * block, LANES));
        cube_let(high, cube_load_vec(x, Q8_HIGH, 4 * block, LANES));
        cube_let(offsets, cube_load_vec(x, Q8_OFFSETS, 4 * block, LANES));
        cube_let(scales, cube_vec_unpack(f32, cube_load_vec(x, Q8_SCALES, 4 * block, LANES)));
        cube_unroll
        for (usize i = 0; i < Q4_ROWS; i++) {
            const usize row = cube_min(first + i, rows - 1);
            cube_let(nibbles, Q4_LANES(q4_words, row, block));
            cube_vec(i32, LANES) dots = cube_dot4_u8_i8(nibbles & 0x0f0f0f0f, low, offsets);
            dots = cube_dot4_u8_i8(nibbles >> 4 & 0x0f0f0f0f, high, dots);
            sums[i] += cube_vec_cast(f32, dots) *
                       (cube_vec_unpack(f16, Q4_LANES(q4_scales, row, block)) * scales);
        }
    }
    cube_unroll
    for (usize i = 0; i < Q4_ROWS; i++) {
        const f32 own = cube_vec_sum(sums[i]);
        const f32 sum = cube_const(SHARERS) > 1 ? cube_plane_sum(own) : own;
        if (sharer == 0 && first + i < rows)
            cube_store(y, first + i, sum);
    }
}

#undef Q4_LANES
#include CUBE_GENERIC_END
