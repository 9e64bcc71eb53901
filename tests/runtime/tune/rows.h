/* The rows of kernels.cu, by their first constant, and what each does. */
#ifndef CUBE_TESTS_TUNE_ROWS_H
#define CUBE_TESTS_TUNE_ROWS_H

#include <cube/cube.h>

enum {
    SLOW,    /* is right, after thousands of times the work of any other */
    QUICK,   /* is right, and takes four elements a unit */
    HALF,    /* writes the first half only */
    WRONG,   /* adds 2 to the last element */
    STRAY,   /* stores the last element past the end */
    ROUNDED, /* is off by a part in a million, or for integers not at all */
    ROWS
};

/* On a busy machine, a wait for an OpenCL driver's threads takes milliseconds. */
#ifdef CUBE__PORTABLE
#define WASTED_STEPS 1000000
#else
#define WASTED_STEPS 50000
#endif

/* Xorshift never reaches 0, which no compiler knows. */
cube_fn void waste_time(void) {
    u32 bits = UNIT_POS + 1;
    for (int step = 0; step < WASTED_STEPS; step++) {
        bits ^= bits << 13;
        bits ^= bits >> 17;
        bits ^= bits << 5;
    }
    cube_assert(bits != 0);
}

#endif
