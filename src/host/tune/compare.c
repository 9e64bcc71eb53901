/* Varying and comparing the elements of images. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "search.h"
#include "typical.h"

/* A few units in the last place for narrow floats, and room for another order of summing in the
 * wide ones. Below `least`, the smallest normal value, steps do not shrink. */
typedef struct precision {
    double tolerance;
    double least;
} precision;

static precision precision_of(cube_dtype dtype) {
    switch (dtype) {
    case CUBE_F64:
        return (precision){1e-10, DBL_MIN};
    case CUBE_F32:
        return (precision){1e-4, FLT_MIN};
    case CUBE_F16:
        return (precision){0x1p-8, 0x1p-14};
    case CUBE_BF16:
        return (precision){0x1p-5, FLT_MIN};
    case CUBE_E4M3:
        return (precision){0x1p-3, 0x1p-6};
    case CUBE_E5M2:
        return (precision){0x1p-2, 0x1p-14};
    default:
        return (precision){0, 0};
    }
}

static bool is_float(cube_dtype dtype) {
    return cube_traits_of(dtype).kind == CUBE_CLASS_FLOAT;
}

#define LOAD_AS(name, number, convert) \
    case number: { \
        cube_##name value; \
        memcpy(&value, element, sizeof value); \
        return (double)convert(value); \
    }
#define LOAD_PLAIN(name, tag, number, c) LOAD_AS(name, number, )
#define LOAD_NARROW(name, tag, number, c) LOAD_AS(name, number, cube__widen_##name)

/* Of a bool or a struct, the first byte. */
static double load(cube_dtype dtype, const char *element) {
    switch ((int)dtype) {
        CUBE__ARITHMETIC(LOAD_PLAIN, ~)
        CUBE__NARROW(LOAD_NARROW, ~)
    default:
        return (unsigned char)*element;
    }
}

#define STORE_AS(name, number, converted) \
    case number: { \
        const cube_##name stored = converted; \
        memcpy(element, &stored, sizeof stored); \
        break; \
    }
#define STORE_REAL(name, tag, number, c) STORE_AS(name, number, value)
#define STORE_NARROW(name, tag, number, c) STORE_AS(name, number, cube__narrow_##name(value))

static void store_float(cube_dtype dtype, char *element, float value) {
    switch ((int)dtype) {
        CUBE__REALS(STORE_REAL, ~)
        CUBE__NARROW(STORE_NARROW, ~)
    default:
        break;
    }
}

/* Floats become small values that every type holds, and finite ones, since a kernel may read its
 * output. Integers may be counts or indices, so they move as little as they can. */
void cube__vary(const tracked *tensor, char *image) {
    static const float values[] = {1, -1.5F, 2, 0.75F, -0.5F};
    const size_t choices = sizeof values / sizeof *values;
    const cube_dtype dtype = tensor->tensor.dtype;
    for (size_t i = 0; i < tensor->count; i++) {
        char *element = image + tensor->offset + i * tensor->element_bytes;
        const float value = values[i % choices];
        if (is_float(dtype))
            store_float(dtype, element, load(dtype, element) == value ? -value : value);
        else
            *element ^= 1;
    }
}

/* One tensor's elements at each start, and after each of two rows. */
typedef struct comparison {
    const tracked *tensor;
    int start_count;
    const char *before[STARTS];
    const char *after[2][STARTS];
    double tolerance;
    double typical[STARTS];
    double least;
} comparison;

static bool same_bits(const comparison *pair, const char *a, const char *b, size_t index) {
    const size_t bytes = pair->tensor->element_bytes;
    return memcmp(a + index * bytes, b + index * bytes, bytes) == 0;
}

static double value_at(const comparison *pair, const char *elements, size_t index) {
    return load(pair->tensor->tensor.dtype, elements + index * pair->tensor->element_bytes);
}

/* Of the values that the row wrote. */
static double typical_size(const comparison *pair, int row, int start) {
    const char *after = pair->after[row][start];
    census sizes = {0};
    for (size_t i = 0; i < pair->tensor->count; i++)
        if (!same_bits(pair, after, pair->before[start], i))
            cube__count_value(&sizes, value_at(pair, after, i));
    return cube__typical_size(&sizes);
}

static bool is_close(const comparison *pair, int start, size_t index) {
    if (same_bits(pair, pair->after[0][start], pair->after[1][start], index))
        return true;
    if (!is_float(pair->tensor->tensor.dtype))
        return false;
    const double a = value_at(pair, pair->after[0][start], index);
    const double b = value_at(pair, pair->after[1][start], index);
    if (!isfinite(a) || !isfinite(b))
        return isnan(a) && isnan(b);
    /* What is left of a cancelled sum is seldom far below the last place of its terms. */
    const double own = fmax(fabs(a), fabs(b));
    const double reach = pair->tensor->tensor.dtype == CUBE_F64 ? 0x1p-69 : 0x1p-40;
    const double typical = own >= reach * pair->typical[start] ? pair->typical[start] : 0;
    return fabs(a - b) <= pair->tolerance * fmax(fmax(own, typical), pair->least);
}

static bool leaves_alone(const comparison *pair, int row, size_t index) {
    for (int start = 0; start < pair->start_count; start++)
        if (!same_bits(pair, pair->after[row][start], pair->before[start], index))
            return false;
    return true;
}

/* Whether the row stores one value whatever the element held, which no rounding explains. */
static bool overwrites(const comparison *pair, int row, size_t index) {
    return pair->start_count == STARTS &&
           same_bits(pair, pair->after[row][GIVEN], pair->after[row][VARIED], index);
}

static void note_unequal(const comparison *pair, int start, size_t index, difference *found) {
    const double a = value_at(pair, pair->after[0][start], index);
    const double b = value_at(pair, pair->after[1][start], index);
    const cube_dtype dtype = pair->tensor->tensor.dtype;
    const int digits = cube_dtype_size(dtype) == 8 ? 17 : 10;
    found->nans[0] += isnan(a) && !isnan(b);
    found->nans[1] += isnan(b) && !isnan(a);
    if (found->first_unequal.chars[0])
        return;
    cube__append(&found->first_unequal, "%selement %zu of '%s' ",
                 start == VARIED ? "on varied data, " : "", index, pair->tensor->name);
    if (cube__is_struct(dtype))
        cube__append(&found->first_unequal, "has other bytes");
    else
        cube__append(&found->first_unequal, "is %.*g, not %.*g", digits, a, digits, b);
}

static void compare_element(const comparison *pair, size_t index, difference *found) {
    int start = 0;
    while (start < pair->start_count && is_close(pair, start, index))
        start++;
    const bool close = start == pair->start_count;
    const bool first_leaves = leaves_alone(pair, 0, index);
    const bool one_leaves = first_leaves != leaves_alone(pair, 1, index);
    const int writer = first_leaves ? 1 : 0;
    if (one_leaves && (!close || overwrites(pair, writer, index))) {
        if (found->missed[1 - writer]++ == 0 && first_leaves)
            cube__append(&found->first_missed, "element %zu of '%s'", index, pair->tensor->name);
        if (!first_leaves)
            note_unequal(pair, close ? GIVEN : start, index, found);
    } else if (!close) {
        found->unequal++;
        note_unequal(pair, start, index, found);
    }
}

static void compare_tensor(comparison *pair, difference *found) {
    const tracked *tensor = pair->tensor;
    const cube_dtype dtype = tensor->tensor.dtype;
    bool identical = true;
    for (int start = 0; start < pair->start_count; start++)
        identical = identical && memcmp(pair->after[0][start], pair->after[1][start],
                                        tensor->count * tensor->element_bytes) == 0;
    found->compared += tensor->count;
    if (identical)
        return;
    if (is_float(dtype) && pair->tolerance == 0)
        pair->tolerance = precision_of(dtype).tolerance;
    pair->least = precision_of(dtype).least;
    for (int start = 0; is_float(dtype) && start < pair->start_count; start++)
        pair->typical[start] = fmin(typical_size(pair, 0, start), typical_size(pair, 1, start));
    for (size_t index = 0; index < tensor->count; index++)
        compare_element(pair, index, found);
}

difference cube__compare(const search *self, const candidate *first, const candidate *second) {
    const scratch *copies = &self->copies;
    difference found = {0};
    for (const tracked *each = copies->tensors; each < copies->tensors + copies->tensor_count;
         each++) {
        comparison pair = {.tensor = each,
                           .start_count =
                               first->results[VARIED] && second->results[VARIED] ? STARTS : 1,
                           .tolerance = self->call->options->tolerance};
        for (int start = 0; start < pair.start_count; start++) {
            pair.before[start] = copies->starts[start] + each->offset;
            pair.after[0][start] = first->results[start] + each->offset;
            pair.after[1][start] = second->results[start] + each->offset;
        }
        if (each->compared)
            compare_tensor(&pair, &found);
    }
    return found;
}
