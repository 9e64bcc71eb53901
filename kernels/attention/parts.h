/* Cutting the keys into stretches. Each leaves a partial result, and join.cu merges those. */
#ifndef CUBE_KERNELS_ATTENTION_PARTS_H
#define CUBE_KERNELS_ATTENTION_PARTS_H

#include "attention.h"

/* A partial result is the weighted sum of its values, then the top score and the sum of weights.
 * They lie as [batch, heads, queries * stretches, dim + PARTIAL_EXTRAS]. */
enum { TOP, TOTAL, PARTIAL_EXTRAS };
enum { MOST_PARTS = 128, JOIN_PLANES = 4 };

/* Gives CUBE_NONE for one stretch. */
cube_status cube_library_reserve_parts(cube_client *client, cube_tensor *partial,
                                       const attention *work, size_t stretches);

/* On a GPU, joins and frees them. `status` is that of the launch which wrote them, and `scale`
 * turns their top scores into powers of two. */
cube_status cube_library_join_parts(const device *on, const attention *work, cube_tensor partial,
                                    f32 scale, cube_status status);

#endif
