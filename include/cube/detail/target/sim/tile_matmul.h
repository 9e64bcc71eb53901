/* The instructions of tile/staged_matmul.h in the simulator, where libcube does the sums. */
#ifndef CUBE_DETAIL_TARGET_SIM_TILE_MATMUL_H
#define CUBE_DETAIL_TARGET_SIM_TILE_MATMUL_H

/* A lane as the low bytes of an operand's element. */
static inline uint64_t cube__operand_bits(uint32_t dtype, const void *lane, size_t size) {
    uint64_t bits = 0;
    CUBE__COPY(&bits, lane, size);
#define CUBE__OPERAND_ROW(name, tag, number, c) \
    dtype == number ? cube__narrow_##name(cube__bits_f32((uint32_t)bits)).bits:
    return CUBE__NARROW(CUBE__OPERAND_ROW, ~) bits;
}

static inline void cube__stage_elements(cube__site site, cube__staged_operand operand,
                                        cube__layout layout, const void *lanes, size_t lane_size,
                                        uint32_t first) {
    CUBE__EACH_ELEMENT(
        layout, if (cube__is_in_slice(operand, layout, cube__spot_now, cube__column, first)) {
            char *const to = cube__place_in_slice(operand, cube__spot_now, cube__column, first);
            const uint64_t bits = cube__operand_bits(
                operand.shape.dtype, (const char *)lanes + cube__held * lane_size, lane_size);
            cube__trace_scratch(site, CUBE__WRITE, to, operand.shape.size);
            CUBE__COPY(to, &bits, operand.shape.size);
        })
}
#define CUBE__STAGE_PIECES(side) \
    cube__stage_elements(CUBE__HERE, cube__##side, cube__##side##_layout, \
                         cube__##side##_tile->cube__lanes, \
                         sizeof cube__##side##_tile->cube__lanes[0], cube__first);

static inline cube__held_elements cube__list_elements(cube__layout layout, const void *lanes,
                                                      cube__held_place *places) {
    cube__held_elements list = {(void *)lanes, places, 0};
    CUBE__EACH_ELEMENT(layout,
                       const cube__held_place place = {(uint32_t)cube__held, cube__spot_now.at[0],
                                                       cube__spot_now.at[1], cube__column};
                       places[list.count++] = place)
    return list;
}

#define CUBE__LANE_COUNT(tile) (sizeof(tile).cube__lanes / sizeof(tile).cube__lanes[0])
#define CUBE__MULTIPLY_STAGED(depth, left, held_layout) \
    { \
        cube__held_place cube__sum_places[CUBE__LANE_COUNT(*cube__sums)]; \
        cube__held_place cube__held_places[cube__is_held > 0 ? CUBE__LANE_COUNT(left) : 1]; \
        cube__tile_product cube__share = { \
            CUBE__HERE, \
            cube__a, \
            cube__b, \
            depth, \
            cube__tf32 > 0, \
            cube__flies > 0, \
            cube__list_elements(cube__summed, cube__sums->cube__lanes, cube__sum_places), \
            {NULL, NULL, 0}}; \
        if (cube__is_held > 0) \
            cube__share.held = \
                cube__list_elements(held_layout, (left).cube__lanes, cube__held_places); \
        if (cube__flies == 0) \
            CUBE__SETTLE(*cube__sums); \
        else if (cube__is_held > 0) \
            cube__finish_products(); \
        CUBE__IN_SIM(cube__sim_multiply_tiles, &cube__share); \
        if (cube__flies > 0) \
            cube__note_product(cube__is_held == 0 || !CUBE__MAY_FLY(left)); \
        if (cube__flies > 0 && !CUBE__MAY_FLY(*cube__sums)) \
            cube__finish_products(); \
    }

#endif
