/* What the kernels for softmax and the norms, and their launcher, agree on. */
#ifndef CUBE_KERNELS_ROWS_H
#define CUBE_KERNELS_ROWS_H

#include "../common/common.h"

enum { SOFTMAX, LAYER_NORM, RMS_NORM };

/* The tiles that hold whole rows: (rows, columns, units, cubes on a multiprocessor, the devices).
 */
#define ANY_DEVICE 0
// clang-format off
#define EACH_ROW_TILE(row) \
    row(64, 16, 128, 8, ANY_DEVICE) \
    row(16, 64, 128, 8, CUBE_FEATURE_GPU) \
    row(8, 256, 128, 8, ANY_DEVICE) \
    row(1, 1024, 32, 28, ANY_DEVICE) \
    row(1, 2048, 64, 14, CUBE_FEATURE_GPU) \
    row(1, 4096, 64, 10, ANY_DEVICE) \
    row(1, 8192, 128, 5, CUBE_FEATURE_GPU)
// clang-format on
#define ROW_TILES AFTER_FIRST(~EACH_ROW_TILE(AS_CONFIG))

/* On a GPU, a longer row is staged in shared memory if it fits. More cubes on a multiprocessor
 * overlap their loads and stores better, so there are as many as their rows leave room for:
 * (units, cubes on a multiprocessor). */
#define STAGED_MANY 256, 4
#define STAGED_FEW 512, 2

#define ROW_OF(view, row) cube_row(MATRIX_OF(view), row)

/* Whether a variance that is the mean square less the squared mean has lost more than a bit. */
#define CANCELS(variance, mean) (!((variance) >= (mean) * (mean) && (variance) < INFINITY))

/* Other rows, and rows of f64, go by in chunks. A summary of part of a row is this many numbers.
 */
enum { ROW_CHUNK = 2048, SUMMARY = 2, MOST_SPLITS = 2048 };

#endif
