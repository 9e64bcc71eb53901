/* The two steps of a Llama layer that the kernel library lacks. T is the type of a matmul's input,
 * and U that of the cache. */
#include <cube/cube.h>

#define CUBE_TYPES (f32, f32), (f32, f16), (f16, f16), (bf16, bf16)
#include CUBE_GENERIC_BEGIN

/* Turns each pair of the queries and keys by its position's angle, and puts the keys and values in
 * their pages. A cube takes one head of one token, and the grid is (heads, each, sequences).
 * fresh: [sequences, each, heads of queries, keys and values, dim].
 * queries: [sequences, each, heads, dim].  cache: [2, pages, shared heads, page size, dim]. */
cube_kernel(turn_and_store, cube_out(T, queries, 4), cube_out(U, cache, 5), cube_in(f32, fresh, 4),
            cube_in(f32, turns, 2), cube_in(i32, lengths), cube_in(i32, pages, 2), cube_dependent) {
    const usize sequence = CUBE_POS_Z, token = CUBE_POS_Y, head = CUBE_POS_X;
    const u32 heads = (u32)cube_extent(queries, 2), shared = (u32)cube_extent(cache, 2),
              size = (u32)cube_extent(cache, 3);
    cube_wait_for_earlier();
    cube_let_next_start();
    const u32 position = (u32)cube_load(lengths, sequence) - (u32)CUBE_COUNT_Y + (u32)token;
    const bool is_value = head >= heads + shared;
    for (usize at = 8 * UNIT_POS; at < cube_extent(fresh, 3); at += 8 * CUBE_DIM) {
        cube_vec(f32, 8) x = cube_load_vec_or(fresh, sequence, token, head, at, 8, 0);
        cube_let(turn, cube_load_vec_or(turns, position, at, 8, 0));
        if (!is_value)
            x = x * cube_vec_shuffle(turn, turn, 0, 0, 2, 2, 4, 4, 6, 6) +
                cube_vec_shuffle(-x, x, 1, 8, 3, 10, 5, 12, 7, 14) *
                    cube_vec_shuffle(turn, turn, 1, 1, 3, 3, 5, 5, 7, 7);
        if (head < heads)
            cube_store_vec_clip(queries, sequence, token, head, at, x);
        else
            cube_store_vec_clip(cube_row(cube_row(cache, (u32)is_value),
                                         cube_load(pages, sequence, position / size)),
                                head - heads - is_value * shared, position % size, at, x);
    }
}

/* out = silu(gates) * values, where a row of `both` has those in turn. A unit takes 8 columns of
 * row CUBE_POS_Y. */
cube_kernel(gate, cube_out(T, out, 2), cube_in(f32, both, 2), cube_dependent,
            cube_skip_if(sizeof(T) != sizeof(U))) {
    const usize row = CUBE_POS_Y, at = 8 * ABSOLUTE_POS_X;
    cube_wait_for_earlier();
    cube_let_next_start();
    cube_let(x, cube_load_vec_or(both, row, at, 8, 0));
    cube_let(values, cube_load_vec_or(both, row, cube_extent(out, 1) + at, 8, 0));
    cube_store_vec_clip(out, row, at, x / (cube_exp(-x) + 1.0F) * values);
}

#include CUBE_GENERIC_END
