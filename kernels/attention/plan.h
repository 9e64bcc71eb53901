/* A model of the time that a GPU's tiled attention takes: see ../common/model.h. */
#ifndef CUBE_KERNELS_ATTENTION_PLAN_H
#define CUBE_KERNELS_ATTENTION_PLAN_H

#include "attention.h"

/* How a kernel covers the scores. */
typedef struct covering {
    size_t rows, keys, resident;
    size_t stretch, splits; /* of the keys that a block of rows sees */
} covering;

/* A multiprocessor's nanoseconds: for 64 x 64 scores; what a cube waits for each 64 keys, which
 * another resident cube can fill; and to begin and end 64 rows. */
typedef struct attention_costs {
    double scores, waiting, rows;
} attention_costs;

/* The most keys that so many neighbouring queries see. */
size_t cube_library_keys_seen(const attention *work, size_t queries);

/* `cubes` is how many there are for each stretch. */
double cube_library_attention_time(const device *on, const attention *work, covering how,
                                   size_t cubes, attention_costs cost);

double cube_library_attention_streams_time(const device *on, const attention *work);

#endif
