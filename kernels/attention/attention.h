/* What the paths of cube_attention share. */
#ifndef CUBE_KERNELS_ATTENTION_ATTENTION_H
#define CUBE_KERNELS_ATTENTION_ATTENTION_H

#include "../common/batch.h"
#include "../common/config.h"
#include "../common/exponent.h"
#include "../common/path.h"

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

path_predicate cube_library_supports_decode, cube_library_supports_decode_cpu;
path_predicate cube_library_supports_attention_wgmma;
path_launcher cube_library_launch_decode, cube_library_launch_decode_cpu;
path_launcher cube_library_launch_attention_wgmma, cube_library_launch_attention_tiles;

#endif
