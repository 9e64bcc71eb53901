/* The gradients of y = x * scale * weight, where a row's scale is 1 / its root mean square. One
 * cube takes a band of columns in many rows, and sums its own share of the weight's gradient. */
#include <cube/cube.h>

enum { RMS_BAND = 4096, RMS_SHARES = 384, RMS_STRIP = 32 };

cube_tile_kernel(rms_norm_backward, cube_out(bf16, dx, 2), cube_part(f32, share, 1, RMS_BAND),
                 cube_in(bf16, dy, 2), cube_in(bf16, x, 2), cube_in(bf16, weight),
                 cube_in(f32, scales), cube_resident(2), cube_stages(3)) {
    cube_tile(f32, sums, 1, RMS_BAND);
    cube_tile(f32, weights, 1, RMS_BAND);
    cube_tile(f32, terms, 1, RMS_BAND);
    const usize first = CUBE_POS_X, apart = CUBE_COUNT_X, band = cube_part_begin(share, 1);
    cube_tile_load(weights, weight, cube_at(band), 0);
    cube_tile_stream(step, ((u32)(cube_extent(x, 0) - first) + (u32)apart - 1) / (u32)apart,
                     cube_fetch(inputs, x, cube_at(first + apart * step, band), 1, RMS_BAND),
                     cube_fetch(slopes, dy, cube_at(first + apart * step, band), 1, RMS_BAND),
                     cube_fetch(scaled, scales, cube_at(first + apart * step), 1)) {
        const usize row = first + apart * step;
        const f32 scale = cube_tile_at(scaled, 0);
        f32 dot = 0;
        for (usize other = 1; other < CUBE_COUNT_Y; other++) { /* a wide row's other bands */
            const usize left = (u32)(CUBE_POS_Y + other) % (u32)CUBE_COUNT_Y * (usize)RMS_BAND;
            cube_tile_load(terms, x, cube_at(row, left), 0);
            cube_tile_zip_load(terms, v, dy, cube_at(row, left), 0, s, v * s);
            cube_tile_zip_load(terms, v, weight, cube_at(left), 0, w, v * w);
            dot += cube_tile_sum(terms);
        }
        cube_tile_set(sums, (sum, sums), (s, slopes), (v, inputs), sum + s * v * scale);
        cube_tile_set(terms, (s, slopes), (v, inputs), (w, weights), s * v * w);
        const f32 pull = (dot + cube_tile_sum(terms)) * scale * scale / (f32)cube_extent(x, 1);
        cube_tile_set(terms, (s, slopes), (v, inputs), (w, weights), (s * w - v * pull) * scale);
        cube_tile_store(dx, terms, cube_at(row, band));
    }
    cube_tile_store(share, sums);
}

cube_tile_kernel(add_shares, cube_part(f32, total, 1, RMS_STRIP), cube_in(f32, shares, 2),
                 cube_units(512)) {
    cube_tile(f32, sums, RMS_SHARES, RMS_STRIP);
    cube_tile(f32, terms, RMS_SHARES, RMS_STRIP);
    cube_tile(f32, strip, 1, RMS_STRIP);
    for (usize row = 0; row < cube_extent(shares, 0); row += RMS_SHARES) {
        cube_tile_load(terms, shares, cube_at(row, cube_part_begin(total, 1)), 0);
        cube_tile_zip(sums, sum, terms, term, sum + term);
    }
    cube_tile_reduce(strip, sums, CUBE_SUM, 0);
    cube_tile_store(total, strip);
}

/* dx, dy and x are [rows, columns], and `scales` is from the forward pass. `shares` is scratch of
 * [n, columns], where the best n is twice the device's processors. */
static inline cube_status launch_rms_norm_backward(cube_client *client, cube_tensor dx,
                                                   cube_tensor dweight, cube_tensor dy,
                                                   cube_tensor x, cube_tensor weight,
                                                   cube_tensor scales, cube_tensor shares) {
    const cube_tensor total = cube_reshape(dweight, cube_shape(1, x.shape[1]));
    const cube_status status =
        cube_launch(client, rms_norm_backward, cube_infer(), dx,
                    cube_partition(shares, cube_shape(1, RMS_BAND)), dy, x, weight, scales);
    if (status != CUBE_OK)
        return status;
    return cube_launch(client, add_shares, cube_infer(),
                       cube_partition(total, cube_shape(1, RMS_STRIP)), shares);
}
