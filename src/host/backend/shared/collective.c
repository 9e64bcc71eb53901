/* Values combine in the order that detail/target/cuda/collective.h uses, so floats give the GPU's
 * bits. */
#include "collective.h"

#include <cube/detail/number/combine.h>

#define COMBINE_ROW(name, tag, number, c) \
    case number: \
        return cube__to_word_##name(cube__combine_##name( \
            how->operation, cube__from_word_##name(a), cube__from_word_##name(b)));
static uint64_t combine(const cube__meeting *how, uint64_t a, uint64_t b) {
    switch (how->dtype) {
        CUBE__ARITHMETIC(COMBINE_ROW, ~)
    default:
        return 0;
    }
}

#define IDENTITY_ROW(name, tag, number, c) \
    case number: \
        return cube__to_word_##name(cube__identity_##name(how->operation));
static uint64_t identity(const cube__meeting *how) {
    switch (how->dtype) {
        CUBE__ARITHMETIC(IDENTITY_ROW, ~)
    default:
        return 0;
    }
}

/* These work on one plane's `width` values in place, and give the plane's total. */
static uint64_t reduce_plane(const cube__meeting *how, uint64_t *values, uint32_t width) {
    for (uint32_t distance = CUBE__PLANE / 2; distance > 0; distance /= 2)
        for (uint32_t lane = 0; lane < distance && lane + distance < width; lane++)
            values[lane] = combine(how, values[lane], values[lane + distance]);
    for (uint32_t lane = 1; lane < width; lane++)
        values[lane] = values[0];
    return values[0];
}

static uint64_t scan_plane(const cube__meeting *how, uint64_t *values, uint32_t width) {
    for (uint32_t distance = 1; distance < CUBE__PLANE; distance *= 2)
        for (uint32_t lane = width; lane-- > distance;)
            values[lane] = combine(how, values[lane - distance], values[lane]);
    const uint64_t total = values[width - 1];
    if (how->action == CUBE__EXCLUSIVE)
        for (uint32_t lane = width; lane-- > 0;)
            values[lane] = lane ? values[lane - 1] : identity(how);
    return total;
}

static void collect(const cube__meeting *how, cube__meeting *units, const uint32_t *present,
                    uint32_t count) {
    const bool reduces = how->action == CUBE__REDUCE;
    uint64_t before = 0;
    for (uint32_t first = 0; first < count; first += CUBE__PLANE) {
        const uint32_t width = count - first < CUBE__PLANE ? count - first : CUBE__PLANE;
        const uint32_t lanes = present[first / CUBE__PLANE];
        uint64_t values[CUBE__PLANE] = {0};
        for (uint32_t lane = 0; lane < width; lane++)
            values[lane] = lanes >> lane & 1 ? units[first + lane].bits : identity(how);
        const uint64_t total = (reduces ? reduce_plane : scan_plane)(how, values, width);
        for (uint32_t lane = 0; lane < width && !reduces; lane++) {
            const bool starts_empty = how->action == CUBE__EXCLUSIVE && lane == 0;
            units[first + lane].bits = first == 0     ? values[lane]
                                       : starts_empty ? before
                                                      : combine(how, before, values[lane]);
        }
        before = first == 0 ? total : combine(how, before, total);
    }
    for (uint32_t unit = 0; unit < count && reduces; unit++)
        units[unit].bits = before;
}

static void exchange(const cube__meeting *how, cube__meeting *units, uint32_t lanes,
                     uint32_t width) {
    uint64_t values[CUBE__PLANE];
    uint64_t votes = 0;
    for (uint32_t lane = 0; lane < width; lane++) {
        values[lane] = units[lane].bits;
        votes |= (values[lane] & lanes >> lane & 1) << lane;
    }
    for (uint32_t lane = 0; lane < width; lane++) {
        const uint32_t source = units[lane].source;
        if (how->action == CUBE__BALLOT)
            units[lane].bits = votes;
        else if (source < width && lanes >> source & 1)
            units[lane].bits = values[source];
    }
}

void cube__settle_meeting(cube__meeting how, cube__meeting *units, const uint32_t *present,
                          uint32_t count) {
    if (how.action == CUBE__SHUFFLE || how.action == CUBE__BALLOT)
        exchange(&how, units, present[0], count);
    else if (how.action != CUBE__BARRIER)
        collect(&how, units, present, count);
}
