/* The typical size of an output's values. A sum that cancels is off by a part of its terms' size,
 * for which this stands in. */
#ifndef CUBE_HOST_TUNE_TYPICAL_H
#define CUBE_HOST_TUNE_TYPICAL_H

#include <float.h>
#include <stddef.h>

enum { BINADES = DBL_MAX_EXP - DBL_MIN_EXP + 1 };

/* Magnitudes, by their exponent. It starts as zeros. */
typedef struct census {
    size_t counts[BINADES];
    double largest[BINADES];
} census;

/* Passes over zeros, infinities and NaN. */
void cube__count_value(census *sizes, double value);

/* About the lower quartile, leaving out masks; 0 if nothing was counted. */
double cube__typical_size(const census *sizes);

#endif
