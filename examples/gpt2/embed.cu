/* stream[i] = token_table[tokens[i]] + positions[i], where the positions repeat for each sequence.
 * Launch it over the elements of `stream`. */
#include <cube/cube.h>
#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

cube_kernel(embed, cube_out(T, stream, 2), cube_in(i64, tokens), cube_in(T, token_table, 2),
            cube_in(T, positions, 2)) {
    const usize row = ABSOLUTE_POS / cube_extent(stream, 1);
    const usize column = ABSOLUTE_POS % cube_extent(stream, 1);
    if (row < cube_len(tokens))
        cube_store(stream, row, column,
                   cube_load(token_table, cube_load(tokens, row), column) +
                       cube_load(positions, row % cube_extent(positions, 0), column));
}

#include CUBE_GENERIC_END
