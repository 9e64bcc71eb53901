/* Running sums along many long packed rows on a GPU, in aligned vectors. A cube of any size goes
 * along a row, and in each step a plane takes a batch of neighbouring vectors for each lane.
 * x, out: [z, y, rows, columns], as misaligned as each other. */
#include "../common/vectors.h"

#include "scan.h"

#define CUBE_TYPES f16, bf16, f32, u32
#include CUBE_GENERIC_BEGIN

#define Total cube_compute(T)
#define LANES cube_vec_width(T)
#define SCAN_BATCH (SCAN_STEP / LANES)
#define Raw cube_vec(cube_bits(T), LANES)

cube_fn void cube_local(load_batch)(Raw *raw, cube_view(T) body, u32 at) {
    cube_unroll
    for (u32 k = 0; k < SCAN_BATCH; k++, at += 32 * LANES) {
        raw[k] = cube_vec_splat(cube_bits(T), LANES, 0);
        if (at < cube_len(body))
            raw[k] = cube_load_raw(body, at, LANES);
    }
}

/* Scans the plane's vectors, from `before` on, and gives the sum after them. */
cube_fn Total cube_local(scan_plane)(cube_vec(T, LANES) *values, Total before, bool exclusive) {
    Total sum = 0;
    cube_unroll
    for (u32 lane = 0; lane < LANES; lane++) {
        const Total next = sum + (*values)[lane];
        (*values)[lane] = exclusive ? sum : next;
        sum = next;
    }
    before += cube_plane_exclusive_sum(sum);
    *values += before;
    return cube_plane_broadcast(before + sum, 31);
}

/* The first plane scans a head or a tail. All planes get its sum. */
cube_fn Total cube_local(scan_edge)(cube_view_mut(T) to, cube_view(T) from, Total before,
                                    bool exclusive) {
    const Total own = PLANE_POS == 0 ? cube_load_or(from, UNIT_POS, 0) : 0;
    const Total earlier = before + cube_plane_exclusive_sum(own);
    if (UNIT_POS < cube_len(to))
        cube_store(to, UNIT_POS, exclusive ? earlier : earlier + own);
    return cube_block_sum(own);
}

cube_kernel(cube_library_scan_vectors, cube_out(T, out, 4), cube_in(T, x, 4),
            cube_scalar(bool, exclusive), cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    cube_shared(Total, slots, 2, 32);
    cube_assert(cube_stride(x, 3) == 1 && cube_stride(out, 3) == 1);
    const cube_view(T) from = ROW_OF(x, CUBE_POS_X);
    const cube_view_mut(T) to = ROW_OF(out, CUBE_POS_X);
    const u32 columns = (u32)cube_len(from), step = CUBE_DIM * SCAN_BATCH * LANES;
    const vector_cut cut = cut_for_vectors(cube_misalignment(from), columns, LANES, 0);
    const u32 tail = cut.head + cut.body;
    const u32 mine = (PLANE_POS * SCAN_BATCH * 32 + UNIT_POS_PLANE) * LANES;
    const cube_view(T) body = cube_sub(from, cut.head, tail);

    Raw raw[SCAN_BATCH];
    cube_local(load_batch)(raw, body, mine);
    Total carry = 0;
    if (cut.head > 0)
        carry = cube_local(scan_edge)(cube_sub(to, 0, cut.head), cube_sub(from, 0, cut.head), 0,
                                      exclusive);
    for (u32 first = 0, turn = 0; first < cut.body; first += step, turn ^= 1) {
        cube_vec(T, LANES) values[SCAN_BATCH];
        cube_unroll
        for (u32 k = 0; k < SCAN_BATCH; k++)
            values[k] = cube_vec_unpack(T, raw[k]);
        cube_local(load_batch)(raw, body, first + step + mine);
        Total sum = 0;
        cube_unroll
        for (u32 k = 0; k < SCAN_BATCH; k++)
            sum = cube_local(scan_plane)(&values[k], sum, exclusive);

        if (UNIT_POS_PLANE == 0)
            cube_store(slots, turn, PLANE_POS, sum);
        cube_sync();
        const Total of_plane =
            UNIT_POS_PLANE < CUBE_DIM / 32 ? cube_load(slots, turn, UNIT_POS_PLANE) : 0;
        const Total earlier = cube_plane_exclusive_sum(of_plane);
        const Total before = carry + cube_plane_broadcast(earlier, PLANE_POS);
        carry += cube_plane_broadcast(earlier + of_plane, 31);
        cube_unroll
        for (u32 k = 0; k < SCAN_BATCH; k++)
            if (first + mine + k * 32 * LANES < cut.body)
                cube_store_vec(to, cut.head + first + mine + k * 32 * LANES, values[k] + before);
    }
    if (tail < columns)
        (void)cube_local(scan_edge)(cube_sub(to, tail, columns), cube_sub(from, tail, columns),
                                    carry, exclusive);
}

#include CUBE_GENERIC_END
