/* Products of staged tiles. Each plane works out the sums that it holds, when all its lanes have
 * come. f64 holds every operand, and every sum of bytes, exactly. */
#include <cube/detail/abi/matmul_operand.h>
#include <cube/detail/number/convert.h>
#include <string.h>

#include "sim.h"

/* An operand's lines, each with its terms side by side. They are read when they are first needed.
 */
typedef struct dense {
    const cube__staged_operand *from;
    uint32_t lines, depth;
    bool tf32;
    double *terms;
    bool *ready;
} dense;

static double term_at(const dense *operand, const char *element) {
#define TERM_ROW(name, tag, number, c) \
    case number: \
        return cube__widen_##name(*(const cube_##name *)element);
    switch (operand->from->shape.dtype) {
        CUBE__NARROW(TERM_ROW, ~)
    case CUBE_I8:
        return *(const int8_t *)element;
    case CUBE_U8:
        return *(const uint8_t *)element;
    case CUBE_F64:
        return *(const double *)element;
    default:
        return cube__round_to(operand->tf32 ? CUBE__TF32 : CUBE_F32, *(const float *)element);
    }
}

static size_t line_number(const dense *operand, uint32_t layer, uint32_t line) {
    return (operand->from->shape.layers > 1 ? (size_t)layer * operand->lines : 0) + line;
}

static const double *line_of(const dense *operand, uint32_t layer, uint32_t line) {
    const cube__staged_operand *from = operand->from;
    const size_t number = line_number(operand, layer, line);
    double *terms = operand->terms + number * operand->depth;
    for (uint32_t k = 0; !operand->ready[number] && k < operand->depth; k++)
        terms[k] = term_at(operand, from->data + cube__operand_offset(*from, layer, line, k));
    operand->ready[number] = true;
    return terms;
}

/* As the instructions do, it reads on to the end of one, where the operands must have zeros. */
static dense make_dense(const cube__tile_product *share, const cube__staged_operand *from) {
    const uint32_t size = from->shape.size;
    dense made = {from,
                  from->deep ? from->shape.rows : from->shape.columns,
                  CUBE__ROUND_UP(share->depth, size == 8 ? 16 : 32 / size),
                  share->tf32,
                  NULL,
                  NULL};
    const size_t count = (size_t)from->shape.layers * made.lines;
    made.terms = calloc(count, made.depth * sizeof(double) + 1);
    made.ready = made.terms ? (bool *)(made.terms + count * made.depth) : NULL;
    return made;
}

static void take_held(const dense *left, const cube__tile_product *share) {
    const float *lanes = share->held.lanes;
    for (uint32_t i = 0; i < share->held.count; i++) {
        const cube__held_place place = share->held.places[i];
        const size_t number = line_number(left, place.layer, place.row);
        const uint32_t k = place.column - share->a.first;
        left->ready[number] = true;
        if (k < share->depth)
            left->terms[number * left->depth + k] =
                cube__round_to((int)share->a.shape.dtype, lanes[place.lane]);
    }
}

static void add_sums(const dense *left, const dense *right, const cube__tile_product *share) {
    const uint32_t dtype = share->a.shape.dtype;
    for (uint32_t i = 0; i < share->sums.count; i++) {
        const cube__held_place place = share->sums.places[i];
        const double *a = line_of(left, place.layer, place.row);
        const double *b = line_of(right, place.layer, place.column);
        double parts[4] = {0};
        for (uint32_t k = 0; k < left->depth; k += 4)
            for (uint32_t part = 0; part < 4; part++)
                parts[part] += a[k + part] * b[k + part];
        const double sum = (parts[0] + parts[1]) + (parts[2] + parts[3]);
        if (dtype == CUBE_F64)
            ((double *)share->sums.lanes)[place.lane] += sum;
        else if (dtype == CUBE_I8 || dtype == CUBE_U8)
            ((uint32_t *)share->sums.lanes)[place.lane] += (uint32_t)(int64_t)sum;
        else
            ((float *)share->sums.lanes)[place.lane] += (float)sum;
    }
}

static void read_operand(sim_unit *unit, const cube__staged_operand *operand) {
    const cube__staging shape = operand->shape;
    const cube__access access = {unit->tile_share->site,
                                 operand->name,
                                 (char *)operand->data,
                                 shape.size,
                                 cube__panel_count(shape) * cube__panel_pitch(shape) / shape.size,
                                 CUBE__READ,
                                 true};
    if (operand->data && unit->tile_share->in_flight)
        cube__sim_access_as(unit, &access, CUBE__PRODUCTS);
    else if (operand->data)
        cube__sim_access_at_once(unit, &access);
}

static void multiply(sim_unit *unit) {
    const cube__tile_product *share = unit->tile_share;
    const sim_unit *lanes = &unit->cube->units[(size_t)unit->place.unit / 32 * 32];
    read_operand(unit, &share->a);
    read_operand(unit, &share->b);
    const dense left = make_dense(share, &share->a), right = make_dense(share, &share->b);
    const bool made = left.terms && right.terms;
    for (int lane = 0; made && lane < 32; lane++)
        take_held(&left, lanes[lane].tile_share);
    for (int lane = 0; made && lane < 32; lane++)
        add_sums(&left, &right, lanes[lane].tile_share);
    free(left.terms);
    free(right.terms);
    if (!made)
        cube__sim_give_up(unit);
}

/* The first lane to leave the meeting does the work, while the others' shares still stand. */
void cube__sim_multiply_tiles(void *runtime, const cube__tile_product *product) {
    sim_unit *unit = runtime;
    sim_plane *plane = &unit->cube->planes[unit->place.unit / 32];
    const cube__meeting meeting = {.site = product->site, .action = CUBE__BALLOT};
    const uint32_t done_before = plane->tile_products;
    unit->tile_share = product;
    (void)cube__sim_meet(unit, unit->place.unit, &meeting);
    if (plane->tile_products == done_before) {
        plane->tile_products++;
        multiply(unit);
    }
    if (product->in_flight)
        cube__sim_commit(unit, CUBE__PRODUCTS);
}
