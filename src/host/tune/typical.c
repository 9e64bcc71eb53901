#include "typical.h"

#include <math.h>

/* A mask, or a few masks added up, fills so few binades, with so many empty ones below them. */
enum { MASK_WIDTH = 3, MASK_GAP = 3 };

void cube__count_value(census *sizes, double value) {
    if (!isnormal(value))
        return;
    const int binade = ilogb(value) - (DBL_MIN_EXP - 1);
    sizes->counts[binade]++;
    sizes->largest[binade] = fmax(sizes->largest[binade], fabs(value));
}

/* The highest binade in use at or below this one, or a negative number. */
static int used_from(const census *sizes, int binade) {
    while (binade >= 0 && !sizes->counts[binade])
        binade--;
    return binade;
}

/* A mask may fill nearly all of an output, so no quantile alone would pass over it. */
static int top_below_masks(const census *sizes) {
    for (int top = used_from(sizes, BINADES - 1);;) {
        int bottom = top, below = used_from(sizes, top - 1);
        for (; below >= 0 && top - below < MASK_WIDTH; below = used_from(sizes, below - 1))
            bottom = below;
        if (below < 0 || bottom - below <= MASK_GAP)
            return top;
        top = below;
    }
}

double cube__typical_size(const census *sizes) {
    const int top = top_below_masks(sizes);
    size_t total = 0, passed = 0;
    for (int binade = 0; binade <= top; binade++)
        total += sizes->counts[binade];
    for (int binade = 0; binade <= top; binade++)
        if (4 * (passed += sizes->counts[binade]) >= total)
            return sizes->largest[binade];
    return 0;
}
