/* y = SiLU(gate) * up, and its gradients. One cube takes BLOCK elements. */
#include <cube/cube.h>

#define BLOCK 2048

#define CUBE_TYPES CUBE_FLOATS
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(forward, cube_part(T, y, BLOCK), cube_in(T, gate), cube_in(T, up)) {
    cube_tile(cube_compute(T), values, BLOCK);
    const usize first = cube_part_begin(y, 0);
    cube_tile_load(values, gate, cube_at(first), 0);
    cube_tile_zip_load(values, g, up, cube_at(first), 0, u, g / (1 + cube_exp(-g)) * u);
    cube_tile_store(y, values);
}

cube_tile_kernel(backward, cube_part(T, dgate, BLOCK), cube_part(T, dup, BLOCK), cube_in(T, dy),
                 cube_in(T, gate), cube_in(T, up)) {
    cube_tile(cube_compute(T), gates, BLOCK);
    cube_tile(cube_compute(T), shares, BLOCK);
    cube_tile(cube_compute(T), slopes, BLOCK);
    const usize first = cube_part_begin(dup, 0);
    cube_tile_load(gates, gate, cube_at(first), 0);
    cube_tile_load(slopes, dy, cube_at(first), 0);
    cube_tile_set(shares, (g, gates), 1 / (1 + cube_exp(-g)));
    cube_tile_set(slopes, (d, slopes), (s, shares), d * s);
    cube_tile_set(shares, (d, slopes), (s, shares), (g, gates), d * (1 + g * (1 - s)));
    cube_tile_zip_load(shares, d, up, cube_at(first), 0, u, d * u);
    cube_tile_store(dgate, shares);
    cube_tile_set(slopes, (d, slopes), (g, gates), d * g);
    cube_tile_store(dup, slopes);
}

#include CUBE_GENERIC_END
