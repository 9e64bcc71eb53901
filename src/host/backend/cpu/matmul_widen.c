/* Reads a factor of a product as runs of f32 or f64. */
#include "matmul_pack.h"

#include <cube/detail/target/cpu/halves.h>

static size_t clipped(size_t value, size_t first, size_t count) {
    return value < first ? 0 : least(value - first, count);
}

/* The result may lie outside the factor's memory. */
static const char *displaced(const char *address, size_t bytes) {
    return (const char *)((uintptr_t)address + bytes); // NOLINT(performance-no-int-to-ptr)
}

runs cube__runs_of(const cube__factor *factor, int stored, size_t line, size_t lines, size_t k,
                   size_t depth) {
    const size_t size = cube_dtype_size((cube_dtype)stored);
    const size_t offset = (line * factor->line_stride + k * factor->depth_stride) * size;
    const char *const first = displaced(factor->first, offset);
    const size_t begin = clipped(factor->begin, k, depth);
    const size_t end = clipped(factor->end, k, depth);
    const size_t line_step = factor->line_stride * size;
    const size_t depth_step = factor->depth_stride * size;
    if (depth_step == size || (line_step != size && depth_step < line_step))
        return (runs){first, line_step, depth_step, lines, depth, 0,
                      lines, begin,     end,        true,  stored};
    return (runs){first, depth_step, line_step, depth, lines, begin, end, 0, lines, false, stored};
}

#define CONVERT_EACH(Stored, Real, expression) \
    for (size_t i = 0; i < count; i++) { \
        const Stored x = *(const Stored *)(from + i * stride); \
        ((Real *)to)[i] = (expression); \
    }
#define WIDEN_CASE(name, tag, number, c) \
    case number: \
        CONVERT_EACH(cube_##name, float, cube__widen_##name(x)) \
        break;
#define ROUND_CASE(name, tag, number, c) \
    case number: \
        CONVERT_EACH(float, float, cube__round_to(number, x)) \
        break;

static void convert(int stored, int rounded, char *restrict to, const char *restrict from,
                    size_t stride, size_t count) {
    switch (stored) {
        CUBE__NARROW(WIDEN_CASE, ~)
    case CUBE_I8:
        CONVERT_EACH(int8_t, float, x)
        break;
    case CUBE_U8:
        CONVERT_EACH(uint8_t, float, x)
        break;
    case CUBE_F64:
        CONVERT_EACH(double, double, x)
        break;
    default:
        switch (rounded) {
            CUBE__NARROW(ROUND_CASE, ~)
            ROUND_CASE(~, ~, CUBE__TF32, ~)
        default:
            CONVERT_EACH(float, float, x)
        }
    }
}

const char *cube__fetch_run(const cube__multiplication *work, const runs *part, size_t index,
                            size_t size, char *spare) {
    if (index < part->low || index >= part->high || part->begin >= part->end)
        return memset(spare, 0, part->length * size);
    const size_t offset = index * part->step + part->begin * part->stride;
    const char *const from = displaced(part->first, offset);
    const size_t count = part->end - part->begin;
    const bool as_stored = work->rounded == CUBE_F32 || work->rounded == CUBE_F64;
    if (count < part->length)
        memset(spare, 0, part->length * size);
    else if (as_stored && part->stride == size)
        return from;
    char *const to = spare + part->begin * size;
    if (part->stride != 2 || !cube__widen_run(part->stored, to, from, count))
        convert(part->stored, work->rounded, to, from, part->stride, count);
    return spare;
}
