/* The primitives of tile/fill.h and tile/ring.h on the GPU. Before sm_80 copies are made at once,
 * and a wait is a barrier for the whole cube. */
#ifndef CUBE_DETAIL_TARGET_CUDA_FETCH_H
#define CUBE_DETAIL_TARGET_CUDA_FETCH_H

#define CUBE__HAS_TMA (__CUDA_ARCH__ >= 900)
#if __CUDA_ARCH__ >= 800
#define CUBE__SM80(...) asm volatile(__VA_ARGS__)
#else
#define CUBE__SM80(...) (void)0
#endif

#define CUBE__STREAM_CHECKS
#define CUBE__BEGIN_CHECKS(stream, watched) (void)(watched)
#define CUBE__END_CHECKS(stream) (void)0
#define CUBE__KEEP_DIGEST(stream, digest) (void)0
#define CUBE__DIGEST(digest, fetch) 0
#define CUBE__CHECK_STEP_OF(stream, ...)

CUBE__INLINE bool cube__is_elected(void) {
    uint32_t elected = cube__lane_of_unit() == 0;
    CUBE__SM90_OR_NOTHING("{.reg .pred p; elect.sync _|p, -1; selp.b32 %0, 1, 0, p;}"
                          : "=r"(elected));
    return elected;
}

/* ptxas would work a static address out again for each use, with a slow instruction. */
CUBE__INLINE void *cube__keep_address(void *cells) {
    return __cvta_shared_to_generic(cube__shared_offset(cells) ^ cube__get_pool().room >> 31);
}

CUBE__INLINE void cube__init_cell(cube__site, CUBE__UNUSED cube_barrier cell,
                                  CUBE__UNUSED uint32_t arrivals) {
    CUBE__SM80("mbarrier.init.shared.b64 [%0], %1;" ::CUBE__CELL(cell), "r"(arrivals) : "memory");
}

CUBE__INLINE void cube__drop_cell(CUBE__UNUSED cube_barrier cell) {
    CUBE__SM80("mbarrier.inval.shared.b64 [%0];" ::CUBE__CELL(cell) : "memory");
}

/* Without TMA no plane fills alone, so the count is 1. */
CUBE__INLINE void cube__arrive_at(cube__site, CUBE__UNUSED cube_barrier cell,
                                  CUBE__UNUSED uint32_t count) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.arrive.shared.b64 _, [%0], %1;" ::CUBE__CELL(cell), "r"(count)
                 : "memory");
#else
    CUBE__SM80("{.reg .b64 state; mbarrier.arrive.shared.b64 state, [%0];}" ::CUBE__CELL(cell)
               : "memory");
#endif
}

CUBE__INLINE void cube__expect_bytes(CUBE__UNUSED cube_barrier cell, CUBE__UNUSED uint32_t bytes) {
    CUBE__SM90_OR_NOTHING("mbarrier.expect_tx.shared.b64 [%0], %1;" ::CUBE__CELL(cell), "r"(bytes)
                          : "memory");
}

CUBE__INLINE void cube__arrive_after_copies(CUBE__UNUSED cube_barrier cell) {
    CUBE__SM80("cp.async.mbarrier.arrive.shared.b64 [%0];" ::CUBE__CELL(cell) : "memory");
}

CUBE__INLINE void cube__finish_copies(void) {
    CUBE__SM80("cp.async.wait_all;" ::: "memory");
}

CUBE__INLINE void cube__fence_for_products(void) {
    if (CUBE__HAS_WGMMA)
        cube__fence_async();
}

CUBE__INLINE void cube__await(cube__site site, CUBE__UNUSED cube_barrier cell,
                              CUBE__UNUSED uint32_t parity) {
#if __CUDA_ARCH__ >= 900
    cube__wait(site, cell, parity);
#elif __CUDA_ARCH__ >= 800
    for (uint32_t ended, tries = 1;; tries++) {
        asm volatile("{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2;\n"
                     "selp.b32 %0, 1, 0, p;}"
                     : "=r"(ended)
                     : CUBE__CELL(cell), "r"(parity)
                     : "memory");
        if (ended)
            break;
        cube__poll(site, tries % 4096 == 0);
    }
    __syncwarp();
#else
    cube__barrier(site, true);
#endif
}

CUBE__INLINE void cube__load_box(CUBE__UNUSED const cube__bulk_fetch *plan,
                                 CUBE__UNUSED const uint32_t *at, CUBE__UNUSED char *to,
                                 CUBE__UNUSED cube_barrier full) {
#if __CUDA_ARCH__ >= 900
    cube__bulk bulk = {};
    bulk.box.map = &plan->maps->boxes[plan->box];
    bulk.shared = to;
    bulk.rank = plan->rank;
#pragma unroll
    for (int axis = 0; axis < CUBE__MAX_BULK_RANK; axis++)
        bulk.at[axis] = at[axis];
    cube__bulk_load(&bulk, full, false, 0);
#endif
}

/* Whether whole chunks can be copied asynchronously. */
CUBE__INLINE bool cube__is_aligned_fetch(const cube__fetch *fetch) {
    const cube__patch &patch = fetch->patch;
    const size_t outer = (fetch->shape.layers > 1 ? patch.strides[0] : 0) | patch.strides[1];
    return (__CUDA_ARCH__ >= 800) & !(patch.origin.flags & CUBE__IN_SHARED) &
           (patch.strides[2] == 1) &
           (((uint32_t)(uintptr_t)patch.first | (uint32_t)(outer * patch.size)) % 16 == 0);
}

/* Starts to copy `taken` bytes, and to fill up to `bytes` with zeros. */
template <uint32_t bytes>
CUBE__INLINE void cube__start_copy(CUBE__UNUSED char *to, CUBE__UNUSED const char *from,
                                   CUBE__UNUSED uint32_t taken) {
    CUBE__SM80("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(cube__shared_offset(to)),
               "l"(from), "r"(taken), "n"(bytes)
               : "memory");
}

template <uint32_t size>
CUBE__INLINE void cube__copy_elements(const cube__fetch *fetch, cube__chunk chunk) {
    const bool starts =
        __CUDA_ARCH__ >= 800 && size >= 4 && !(fetch->patch.origin.flags & CUBE__IN_SHARED);
    const uint32_t inside = ((1U << chunk.high) - 1) >> chunk.low << chunk.low;
    uint32_t words[4];
#pragma unroll
    for (uint32_t i = 0; i < 16 / size; i++, chunk.from += chunk.stride) {
        if (starts)
            cube__start_copy<(size < 4 ? 4 : size)>(chunk.to + i * size, chunk.from,
                                                    inside >> i & 1 ? size : 0);
        else
            cube__set_lane(words, size, i, cube__read_if<size>(inside & 1U << i, chunk.from));
    }
    if (!starts)
        *(uint4 *)chunk.to = make_uint4(words[0], words[1], words[2], words[3]);
}

CUBE__INLINE void cube__copy_chunk(const cube__fetch *fetch, cube__chunk chunk) {
    if (cube__is_aligned_fetch(fetch) && chunk.low == 0)
        cube__start_copy<16>(chunk.to, chunk.from, chunk.high * chunk.size);
    else if (chunk.size == 1)
        cube__copy_elements<1>(fetch, chunk);
    else if (chunk.size == 2)
        cube__copy_elements<2>(fetch, chunk);
    else if (chunk.size == 4)
        cube__copy_elements<4>(fetch, chunk);
    else
        cube__copy_elements<8>(fetch, chunk);
}

/* For the whole cube, if each chunk is aligned, and wholly inside the view or outside it. A unit
 * takes one chunk of each panel, in every few rows. */
CUBE__INLINE bool cube__fill_quickly(const cube__fetch *fetch, char *to, uint32_t units) {
    const cube__staging shape = fetch->shape;
    const cube__patch &patch = fetch->patch;
    const uint32_t panel = cube__panel_of(shape), padded = cube__padded_rows(shape);
    const uint32_t together = units / (panel / 16), rows = shape.layers * padded;
    const uint32_t first = threadIdx.x / (panel / 16), byte = threadIdx.x % (panel / 16) * 16;
    const bool regular = shape.layers == 1 && !fetch->list.dtype;
    if (CUBE__UNLIKELY(!cube__is_aligned_fetch(fetch) | (patch.low[2] != 0) |
                       (patch.high[2] * shape.size % 16 != 0) | (regular && patch.low[1] != 0)))
        return false;
    const uint32_t mine = cube__shared_offset(to) + cube__staged_offset(shape, first, byte);
    const int bytes_left = (int)(patch.high[2] * shape.size - byte);
    const int rows_left = patch.high[0] ? (int)(patch.high[1] - first) : 0;
    const char *from = patch.first + first * patch.strides[1] * shape.size;
#pragma unroll
    for (uint32_t i = 0; i < CUBE__DIVIDE_UP(rows, together); i++) {
        const uint32_t row = first + i * together;
        if (rows % together != 0 && row >= rows)
            break;
        const cube__fetched_row found =
            regular ? cube__fetched_row{from, (int)(i * together) < rows_left}
                    : cube__row_of(fetch, row / padded, row % padded);
        CUBE__UNUSED const uint32_t place =
            together % 8 == 0 ? mine + i * together * panel
                              : cube__shared_offset(to) + cube__staged_offset(shape, row, byte);
#pragma unroll
        for (uint32_t j = 0; j < cube__panel_count(shape); j++)
            CUBE__SM80("{.reg .pred outside; setp.eq.u32 outside, %2, 0;\n"
                       "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, outside;}" ::"r"(
                           place + j * cube__panel_pitch(shape)),
                       "l"(found.first + byte + j * panel),
                       "r"((uint32_t)(found.inside & ((int)(j * panel) < bytes_left)))
                       : "memory");
        from += together * patch.strides[1] * shape.size;
    }
    return true;
}

#endif
