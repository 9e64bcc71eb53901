/* What the paths of cube_attention share. */
#ifndef CUBE_KERNELS_ATTENTION_H
#define CUBE_KERNELS_ATTENTION_H

#include "../common/common.h"

/* One checked call, with a non-empty out. Batch and heads suit a grid's z and y. */
typedef struct attention {
    cube_tensor out, q; /* [batch, heads, queries, dim] */
    cube_tensor k, v;   /* [batch, heads / group, keys, dim] */
    double scale;
    bool causal;
} attention;

/* Where a running maximum starts. From -inf, a row of masked scores would give NaN. */
#define BELOW_ANY_SCORE (-0x1.fffffep127F)

/* The scale for a softmax in powers of two. */
static inline double binary_scale(const attention *work) {
    return work->scale * LOG2_E;
}

/* These two give CUBE_ERROR_UNSUPPORTED, with nothing queued, for a call that is not theirs. */
cube_status cube_library_attention_decode(cube_client *client, const attention *work);
cube_status cube_library_attention_hopper(cube_client *client, const attention *work);

/* Takes any call, on any device. */
cube_status cube_library_attention_tiles(cube_client *client, const attention *work);

#endif
