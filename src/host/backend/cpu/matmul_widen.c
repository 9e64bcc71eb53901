/* Reads a factor of a product as runs of words. */
#include "matmul_pack.h"

#include <cube/device.h>

static size_t clipped(size_t value, size_t first, size_t count) {
    return value < first ? 0 : least(value - first, count);
}

/* The result may lie outside the factor's memory. */
static const char *displaced(const char *address, size_t bytes) {
    return (const char *)((uintptr_t)address + bytes); // NOLINT(performance-no-int-to-ptr)
}

runs cube__runs_of(const cube__factor *factor, int stored, int rounded, packing form, size_t line,
                   size_t lines, size_t k, size_t depth) {
    const size_t size = cube_dtype_size((cube_dtype)stored);
    const size_t offset = (line * factor->line_stride + k * factor->depth_stride) * size;
    const char *const first = displaced(factor->first, offset);
    const size_t begin = clipped(factor->begin, k, depth);
    const size_t end = clipped(factor->end, k, depth);
    const size_t line_step = factor->line_stride * size;
    const size_t depth_step = factor->depth_stride * size;
    const size_t words = (depth + steps_in_word(form) - 1) / steps_in_word(form);
    if (lies_deep(factor))
        return (runs){first, line_step, depth_step, lines,  words,   0,   lines,
                      begin, end,       true,       stored, rounded, form};
    return (runs){first, depth_step, line_step, words,  lines,   begin, end,
                  0,     lines,      false,     stored, rounded, form};
}

/* The loop for packed elements vectorises. */
#define CONVERT_EACH(Stored, Made, expression) \
    if (stride == sizeof(Stored)) \
        CONVERT_AT(sizeof(Stored), Stored, Made, expression) \
    else \
        CONVERT_AT(stride, Stored, Made, expression)
#define CONVERT_AT(stride, Stored, Made, expression) \
    for (size_t i = 0; i < count; i++) { \
        const Stored x = *(const Stored *)(from + i * (stride)); \
        ((Made *)to)[i] = (expression); \
    }
#define WIDEN_CASE(name, tag, number, c) \
    case number: \
        CONVERT_EACH(cube_##name, float, cube__widen_##name(x)) \
        break;
#define ROUND_CASE(name, tag, number, c) \
    case number: \
        CONVERT_EACH(float, float, cube__round_to(number, x)) \
        break;

CUBE__INLINE void convert_bytes(const runs *part, char *restrict to, const char *restrict from,
                                size_t stride, size_t count) {
    const bool is_signed = part->stored == CUBE_I8;
    if (part->form == AS_BYTE_FOURS) {
        CONVERT_EACH(uint8_t, uint8_t, x)
    } else if (part->form == AS_I16_PAIRS) {
        CONVERT_EACH(uint8_t, int16_t, (int16_t)(is_signed ? (int8_t)x : x))
    } else {
        CONVERT_EACH(uint8_t, float, (float)(is_signed ? (int8_t)x : x))
    }
}

CUBE__INLINE void convert(const runs *part, char *restrict to, const char *restrict from,
                          size_t stride, size_t count) {
    if (part->stored == CUBE_F16 && stride == 2) {
        cube__convert_run(CUBE_F32, to, CUBE_F16, from, count / 8 * 8);
        to += count / 8 * 8 * sizeof(float);
        from += count / 8 * 8 * stride;
        count %= 8;
    }
    switch (part->stored) {
        CUBE__NARROW(WIDEN_CASE, ~)
    case CUBE_I8:
    case CUBE_U8:
        convert_bytes(part, to, from, stride, count);
        break;
    case CUBE_F64:
        CONVERT_EACH(double, double, x)
        break;
    default:
        switch (part->rounded) {
            CUBE__NARROW(ROUND_CASE, ~)
            ROUND_CASE(~, ~, CUBE__TF32, ~)
        default:
            CONVERT_EACH(float, float, x)
        }
    }
}

/* `length` elements of one stored run, each as a part of a word. */
CUBE__INLINE const char *fetch_elements(const runs *part, size_t index, size_t length,
                                        char *spare) {
    const size_t size = word_bytes(part->form) / steps_in_word(part->form);
    if (index < part->low || index >= part->high || part->begin >= part->end)
        return memset(spare, 0, length * size);
    const char *const from =
        displaced(part->first, index * part->step + part->begin * part->stride);
    const size_t count = part->end - part->begin;
    const bool as_stored =
        part->rounded == CUBE_F32 || part->rounded == CUBE_F64 || part->form == AS_BYTE_FOURS;
    if (count < length)
        memset(spare, 0, length * size);
    else if (as_stored && part->stride == size)
        return from;
    convert(part, spare + part->begin * size, from, part->stride, count);
    return spare;
}

/* Where the runs cross the depth, a word takes an element from each of several. */
CUBE__INLINE void interleave(packing form, uint32_t *restrict to, const char *const *from,
                             size_t count) {
    const uint16_t *const pairs[] = {(const void *)from[0], (const void *)from[1]};
    const uint8_t *const fours[] = {(const void *)from[0], (const void *)from[1],
                                    (const void *)from[2], (const void *)from[3]};
    for (size_t i = 0; i < count && form == AS_I16_PAIRS; i++)
        to[i] = pairs[0][i] | (uint32_t)pairs[1][i] << 16;
    for (size_t i = 0; i < count && form == AS_BYTE_FOURS; i++)
        to[i] = fours[0][i] | (uint32_t)fours[1][i] << 8 | (uint32_t)fours[2][i] << 16 |
                (uint32_t)fours[3][i] << 24;
}

#define DEFINE_FETCHER(name, attributes) \
    CUBE__TUNED attributes const char *name(const runs *part, size_t index, char *spare) { \
        const size_t steps = steps_in_word(part->form); \
        const size_t stored_runs = part->deep ? 1 : steps; \
        _Alignas(CACHE_LINE) char spares[4][BLOCK * sizeof(int16_t)]; \
        const char *from[4] = {NULL}; \
        for (size_t i = 0; i < stored_runs; i++) \
            from[i] = \
                fetch_elements(part, index * stored_runs + i, part->length * steps / stored_runs, \
                               stored_runs == 1 ? spare : spares[i]); \
        if (stored_runs == 1) \
            return from[0]; \
        interleave(part->form, (uint32_t *)(void *)spare, from, part->length); \
        return spare; \
    }

DEFINE_FETCHER(cube__fetch_run, )
#ifdef __x86_64__
DEFINE_FETCHER(cube__fetch_run_avx2, CUBE__FOR_AVX2)
#endif
