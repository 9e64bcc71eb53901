/* Rotary embedding: element i of a head's low half and element i of its high half turn together,
 * by the token's angle i. One cube takes one token. */
#include <cube/cube.h>

enum { ROTARY_HEADS = 32, ROTARY_PAIRS = 64 };

/* out and q are [tokens, 2 halves, heads, pairs]. */
cube_tile_kernel(rotary, cube_out(bf16, out, 4), cube_in(bf16, q, 4), cube_in(f32, cosines, 2),
                 cube_in(f32, sines, 2), cube_units(128)) {
    const usize token = CUBE_POS_X;
    const usize head = CUBE_POS_Y * ROTARY_HEADS, pair = CUBE_POS_Z * ROTARY_PAIRS;
    cube_tile(f32, low, ROTARY_HEADS, ROTARY_PAIRS);
    cube_tile(f32, high, ROTARY_HEADS, ROTARY_PAIRS);
    cube_tile(f32, turned, ROTARY_HEADS, ROTARY_PAIRS);
    cube_tile_per_column(f32, cosine, low);
    cube_tile_per_column(f32, sine, low);
    cube_tile_load(low, q, cube_at(token, 0, head, pair), 0);
    cube_tile_load(high, q, cube_at(token, 1, head, pair), 0);
    cube_tile_load(cosine, cosines, cube_at(token, pair), 0);
    cube_tile_load(sine, sines, cube_at(token, pair), 0);
    cube_tile_set(turned, (a, low), (b, high), (c, cosine), (s, sine), a * c - b * s);
    cube_tile_set(high, (a, low), (b, high), (c, cosine), (s, sine), b * c + a * s);
    cube_tile_store(out, turned, cube_at(token, 0, head, pair));
    cube_tile_store(out, high, cube_at(token, 1, head, pair));
}

static inline cube_tensor in_halves(cube_tensor heads) {
    const cube_shape shape = cube_shape(heads.shape[0], heads.shape[1], 2, heads.shape[2] / 2);
    return cube_transpose(cube_reshape(heads, shape), 1, 2);
}

/* out and q are [tokens, heads, dim], and the tables are [tokens, dim / 2]. */
static inline cube_status launch_rotary(cube_client *client, cube_tensor out, cube_tensor q,
                                        cube_tensor cosines, cube_tensor sines) {
    const cube_grid grid = cube_blocks(q.shape[0], (q.shape[1] + ROTARY_HEADS - 1) / ROTARY_HEADS,
                                       (q.shape[2] / 2 + ROTARY_PAIRS - 1) / ROTARY_PAIRS);
    return cube_launch(client, rotary, grid, in_halves(out), in_halves(q), cosines, sines);
}
