/* What the reduction kernel and its launcher agree on. */
#ifndef CUBE_KERNELS_REDUCE_REDUCE_H
#define CUBE_KERNELS_REDUCE_REDUCE_H

#include "../common/batch.h"
#include "../common/config.h"
#include "../common/signed.h"

/* The tiles: for long rows, for short rows, and for columns. */
enum { LONG_ROWS, SHORT_ROWS, COLUMNS_DOWN };
#define REDUCE_ROWS(form, total_bytes) \
    ((form) == LONG_ROWS ? 1 : (form) == SHORT_ROWS ? 64 : 64 / (total_bytes))
#define REDUCE_COLUMNS(form) ((form) == LONG_ROWS ? 4096 : (form) == SHORT_ROWS ? 32 : 256)

/* The vectors that a unit of vectors.cu loads at once. */
enum { VECTOR_BATCH = 4 };

/* Whether an element is the one that a minimum or a maximum gave. */
cube_fn bool is_result(f32 value, f32 result) {
    return cube_bitcast(u32, value) == cube_bitcast(u32, result) || cube_is_nan(value);
}

#endif
