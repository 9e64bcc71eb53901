/* A group's products. Each plane works out its own 16 rows, when all its lanes have come. */
#include <cube/detail/number/convert.h>
#include <string.h>

#include "sim.h"

enum { ROWS = 16, BLOCK_ROWS = 64, MOST_TERMS = 128, MOST_COLUMNS = 256 };

/* f32 holds every operand, and every sum of 128 products of i8, exactly. Tensor cores ignore the
 * last 13 bits of an f32. */
static float widen(uint32_t dtype, const char *element) {
    uint32_t bits = 0;
    memcpy(&bits, element, cube_dtype_size((cube_dtype)dtype));
    return dtype == CUBE_F32    ? cube__bits_f32(bits & ~0x1fffU)
           : dtype == CUBE_F16  ? cube__widen_f16((cube_f16){(uint16_t)bits})
           : dtype == CUBE_BF16 ? cube__widen_bf16((cube_bf16){(uint16_t)bits})
           : dtype == CUBE_E4M3 ? cube__widen_e4m3((cube_e4m3){(uint8_t)bits})
           : dtype == CUBE_E5M2 ? cube__widen_e5m2((cube_e5m2){(uint8_t)bits})
                                : (float)(int8_t)bits;
}

/* One term of one of a view's lines, which is a row of A or a column of B. */
static const char *term_at(const char *view, bool transposed, size_t size, size_t line,
                           size_t term) {
    const size_t row = transposed ? line - line % BLOCK_ROWS + term : line;
    const size_t plain = row * CUBE__SWIZZLED_ROW + (transposed ? line % BLOCK_ROWS : term) * size;
    return view + CUBE__SWIZZLE(plain);
}

static const cube__product_share *share_of(const sim_unit *unit, size_t lane) {
    return unit->cube->units[unit->place.unit / 32 * 32 + lane].share;
}

/* The same for an A in registers: see cube_operand. */
static const char *held_term_at(const sim_unit *unit, size_t row, size_t byte) {
    const uint32_t *words = share_of(unit, row % 8 * 4 + byte / 4 % 4)->words;
    return (const char *)&words[byte / 16 * 2 + row / 8] + byte % 4;
}

static void read_view(sim_unit *unit, const char *name, const char *view, uint32_t size,
                      uint32_t rows) {
    const cube__access access = {
        unit->share->site, name, (char *)view, size, rows * CUBE__SWIZZLED_ROW / size,
        CUBE__READ,        true};
    cube__sim_access_as(unit, &access, CUBE__PRODUCTS);
}

static void add_to_lane(const cube__product_share *share, size_t index, float sum) {
    float *const reals = share->lanes;
    uint32_t *const integers = share->lanes;
    if (share->dtype == CUBE_I8)
        integers[index] = (share->adds ? integers[index] : 0) + (uint32_t)(int32_t)sum;
    else
        reals[index] = (share->adds ? reals[index] : 0) + sum;
}

static void multiply(sim_unit *unit) {
    const cube__product_share *share = unit->share;
    const uint32_t size = (uint32_t)cube_dtype_size((cube_dtype)share->dtype);
    const size_t terms = CUBE__SWIZZLED_ROW / size;
    const size_t first_row = (size_t)unit->place.unit / 32 % 4 * ROWS;
    float a[MOST_TERMS][ROWS];
    if (share->a)
        read_view(unit, share->a_name, share->a, size, BLOCK_ROWS);
    read_view(unit, share->b_name, share->b, size, share->columns);
    for (size_t term = 0; term < terms; term++)
        for (size_t row = 0; row < ROWS; row++)
            a[term][row] = widen(share->dtype,
                                 share->a ? term_at(share->a, share->transposes & CUBE_TRANSPOSE_A,
                                                    size, first_row + row, term)
                                          : held_term_at(unit, row, term * size));
    for (size_t column = 0; column < share->columns; column++) {
        float sums[ROWS] = {0};
        for (size_t term = 0; term < terms; term++) {
            const float b =
                widen(share->dtype,
                      term_at(share->b, share->transposes & CUBE_TRANSPOSE_B, size, column, term));
            for (size_t row = 0; row < ROWS; row++)
                sums[row] += a[term][row] * b;
        }
        for (size_t row = 0; row < ROWS; row++)
            add_to_lane(share_of(unit, row % 8 * 4 + column / 2 % 4),
                        column / 8 * 4 + row / 8 * 2 + column % 2, sums[row]);
    }
}

static sim_operand *operand_at(const sim_unit *unit, const uint32_t *words) {
    sim_operand *operands = unit->cube->operands[unit->place.unit];
    for (uint32_t i = 0; i < unit->operand_count && i < MOST_OPERANDS; i++)
        if (operands[i].words == words)
            return &operands[i];
    return NULL;
}

static void note_operand(sim_unit *unit, const uint32_t *words, uint32_t batch) {
    sim_operand *entry = operand_at(unit, words);
    if (!entry)
        entry = &unit->cube->operands[unit->place.unit][unit->operand_count++ % MOST_OPERANDS];
    *entry = (sim_operand){words, batch};
}

/* The first lane to leave the meeting does the work, while the others' shares still stand. */
uint32_t cube__sim_multiply(void *runtime, const cube__product_share *share) {
    sim_unit *unit = runtime;
    sim_plane *plane = &unit->cube->planes[unit->place.unit / 32];
    const cube__meeting meeting = {.site = share->site, .action = CUBE__BALLOT};
    if ((unit->place.unit | (CUBE__GROUP_UNITS - 1)) >= unit->sim->unit_count)
        cube__sim_fail(unit, 0, CUBE_FAULT_ASSERT, share->site,
                       "the product's group has all its units", 0, 0, 0);
    const uint32_t done_before = plane->products;
    unit->share = share;
    (void)cube__sim_meet(unit, unit->place.unit, &meeting);
    if (plane->products == done_before) {
        plane->products++;
        plane->newest_product = share->site;
        multiply(unit);
    }
    const uint32_t batch = unit->queues[CUBE__PRODUCTS].committed + 1;
    if (share->words)
        note_operand(unit, share->words, batch);
    return batch;
}

/* The mark of a variable with no initialiser is whatever the stack held. */
void cube__sim_settled(void *runtime, cube__site site, const char *name, cube__mark used) {
    sim_unit *unit = runtime;
    const sim_queue *queue = &unit->queues[CUBE__PRODUCTS];
    if (used.batch <= queue->finished || used.batch > queue->committed + 1 ||
        !unit->cube->planes[unit->place.unit / 32].products ||
        !cube__shadow_has_site(&unit->sim->shadow, used.site))
        return;
    cube_fault *fault = cube__sim_begin_fault(unit, CUBE_FAULT_RACE, site, name);
    cube__sim_locate(unit->sim, &fault->other, used.site, unit->plane, unit->lane);
    fault->at.access = CUBE_ACCESS_LOAD;
    fault->other.access = CUBE_ACCESS_PRODUCT;
    cube__sim_stop(unit);
}

void cube__sim_refill(void *runtime, cube__site site, const char *name, const uint32_t *words,
                      cube__mark *used) {
    const sim_unit *unit = runtime;
    const sim_operand *entry = operand_at(unit, words);
    if (entry && entry->batch > unit->queues[CUBE__PRODUCTS].finished &&
        entry->batch == used->batch)
        cube__sim_settled(runtime, site, name, *used);
    used->batch = 0;
}

void cube__sim_check_groups(simulator *sim, sim_cube *cube) {
    for (uint32_t plane = 0; plane < sim->plane_count; plane++) {
        const uint32_t next = plane - plane % 4 + (plane + 1) % 4;
        if (!cube->planes[plane].products ||
            cube->planes[plane].products <= cube->planes[next].products)
            continue;
        (void)cube__sim_begin_fault(&cube->units[(size_t)plane * 32], CUBE_FAULT_ASSERT,
                                    cube->planes[plane].newest_product,
                                    "the four planes of a group make each product together");
        sim->stopped = true;
    }
}
