/* Plain references for sorting, argmin and argmax. */
#ifndef CUBE_TESTS_ORDERING_H
#define CUBE_TESTS_ORDERING_H

#include "../harness/reference.h"

/* NaN is the greatest, and -0 is less than +0. */
static inline bool is_less(number a, number b) {
    return isnan(b) ? !isnan(a) : a < b || (a == b && signbit(a) && !signbit(b));
}

/* Where a stable sort puts element `i` of a row. */
static inline size_t rank_of(const number *row, size_t columns, size_t i, bool descending) {
    size_t rank = 0;
    for (size_t j = 0; j < columns; j++)
        rank += is_same(row[j], row[i]) ? j < i : is_less(row[j], row[i]) != descending;
    return rank;
}

static inline number best_of(const number *values, size_t count, size_t step, bool smallest) {
    size_t best = 0;
    for (size_t i = 1; i < count && !isnan(values[best * step]); i++) {
        const number old = values[best * step], next = values[i * step];
        if (isnan(next) || (smallest ? is_less(next, old) : is_less(old, next)))
            best = i;
    }
    return (number)best;
}

/* Edge values and random ones, with many ties. */
static inline cube_tensor tied_matrix(cube_dtype dtype, size_t rows, size_t columns) {
    const number *some = samples(dtype, 200);
    number *values = new_numbers(rows * columns);
    for (size_t i = 0; i < rows * columns; i++)
        values[i] = some[random_bits() % 200];
    return matrix_of(dtype, values, rows, columns);
}

#endif
