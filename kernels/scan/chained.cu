/* Scans long rows in one pass, a tile for each cube. Each cube publishes its tile's total, and the
 * last of every 256 publishes theirs one level up, and so on. A cube's prefix is then a fixed sum
 * of at most 255 totals from each level, so the bits do not depend on timing, and no cube waits at
 * the end of a long chain. x, out: [z, y, rows, columns].  links: zeros, [z * y * rows, words].
 * next: a zero, or absent. Where no cube may wait, earlier launches publish one level each: `span`
 * is then the tiles in one of its totals, and else 0. */
#include "scan.h"

#define CUBE_TYPES UNSIGNED_AND_FLOATS
#define CUBE_CONFIGS (0), (1)
#define CUBE_CONFIG_NAMES TUNED
#include CUBE_GENERIC_BEGIN

#define Total cube_compute(T)

cube_fn void cube_local(publish)(cube_view_mut(u64) links, usize link, Total total) {
    const u64 bits = cube_bitcast(cube_bits(Total), total);
    for (u32 word = 0; word < LINK_WORDS(sizeof(T)); word++)
        cube_atomic_store(links, link * LINK_WORDS(sizeof(T)) + word, bits >> 32 * word << 32 | 1);
}

cube_fn Total cube_local(await)(cube_view(u64) links, usize link) {
    u64 bits = 0;
    for (u32 word = 0; word < LINK_WORDS(sizeof(T)); word++) {
        u64 flagged;
        while (!(flagged = cube_atomic_load(links, link * LINK_WORDS(sizeof(T)) + word)))
            continue;
        bits |= flagged >> 32 << 32 * word;
    }
    return cube_bitcast(Total, (cube_bits(Total))bits);
}

cube_tile_kernel(cube_library_scan_chained, cube_out(T, out, 4), cube_in(T, x, 4),
                 cube_out(u64, all_links, 2), cube_out(u64, next), cube_scalar(u32, operation),
                 cube_scalar(u64, sign), cube_scalar(bool, exclusive), cube_scalar(u32, tiles),
                 cube_scalar(usize, span), cube_units(128), cube_resident(5),
                 cube_tile_lanes(LANES_FOR(T)), cube_cpu_simd(CUBE_SIMD_PORTABLE),
                 cube_skip_if(cube_const(TUNED) && !HAS_TUNED_SUM(cube_dtype_of(T)))) {
    enum { TILE = CHAIN_TILE(cube_const(TUNED)) };
    const u32 op = cube_const(TUNED) ? (u32)CUBE_SUM : operation % 4;
    const u64 flip = cube_const(TUNED) ? 0 : sign;

    /* A cube waits for those before it, so they must have started. A CPU thread takes many cubes at
     * a time, so there the tiles are handed out in order. A GPU is assumed to start cubes in the
     * order of CUBE_POS, which CUDA does not promise: a ticket would hold up each cube's loads. */
    const usize ticket = cube_len(next) ? cube_atomic_add(next, 0, 1) : CUBE_POS;
    const u32 in_batch = cube_len(next) ? (u32)(ticket % CUBE_COUNT_X) : (u32)CUBE_POS_X;
    const usize z = cube_len(next) ? ticket / CUBE_COUNT_X / CUBE_COUNT_Y : CUBE_POS_Z;
    const usize y = cube_len(next) ? ticket / CUBE_COUNT_X % CUBE_COUNT_Y : CUBE_POS_Y;
    const usize row = in_batch / tiles;
    const u32 tile = in_batch % tiles;
    if (span && (tile + 1) % span)
        return;
    const cube_view_mut(u64) links =
        cube_row(all_links, (z * CUBE_COUNT_Y + y) * cube_extent(x, 2) + row);

    cube_tile(T, part, TILE);
    cube_tile(T, total, 1);
    cube_tile_load(part, x, cube_at(z, y, row, (usize)tile * TILE), 0);
    cube_tile_map(part, v, FLIPPED(v, flip));
    cube_tile_reduce(total, part, op, 0);
    const Total own = cube_tile_sum(total);
    if (tiles > 1)
        cube_local(publish)(links, tile, own);
    cube_tile_scan(part, op, 0, exclusive);

    Total prefix = cube_identity(T, op);
    bool closes_group = true;
    usize reach = 1;
    for (u32 place = tile, count = tiles, level = 0; place && reach != span; place /= CHAIN_RADIX) {
        const u32 earlier = place % CHAIN_RADIX;
        cube_tile(T, totals, CHAIN_RADIX);
        cube_tile_map(totals, _,
                      cube_tile_index(0) < earlier
                          ? cube_local(await)(cube_per_element(links),
                                              level + place - earlier + cube_tile_index(0))
                          : cube_identity(T, op));
        cube_tile_reduce(total, totals, op, 0);
        prefix = cube_combine(op, cube_tile_sum(total), prefix);
        level += count;
        reach *= CHAIN_RADIX;
        count = cube_div_ceil(count, CHAIN_RADIX);
        closes_group = closes_group && earlier == CHAIN_RADIX - 1;
        if (closes_group)
            cube_local(publish)(links, level + place / CHAIN_RADIX, cube_combine(op, prefix, own));
    }
    if (span)
        return;
    cube_tile_map(part, v, cube_combine(op, prefix, v));
    cube_tile_map(part, v, FLIPPED(v, flip));
    cube_tile_store(out, part, cube_at(z, y, row, (usize)tile * TILE));
}

#include CUBE_GENERIC_END
