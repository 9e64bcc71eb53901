/* What the paths of softmax and the norms share. */
#ifndef CUBE_KERNELS_NORM_NORM_H
#define CUBE_KERNELS_NORM_NORM_H

#include "../common/batch.h"
#include "../common/config.h"
#include "../common/exponent.h"
#include "../common/path.h"

enum { SOFTMAX, LAYER_NORM, RMS_NORM };

/* Where a cube holds whole rows, each unit has this many columns. */
enum { HELD_COLUMNS = 8 };
#define HOLDING_UNITS(row) row(128) row(512) row(1024)

/* One checked call, with a non-empty out. The first two extents suit a grid's z and y. */
typedef struct norm_call {
    cube_tensor out, x;       /* [z, y, rows, columns] */
    cube_tensor mean, rstd;   /* [z, y, rows, 1], or CUBE_NONE */
    cube_tensor weight, bias; /* [columns], or CUBE_NONE */
    uint32_t kind;
    double eps;
} norm_call;

/* The 16-bit dtype of a call that mixes one with f32, and else CUBE_NO_DTYPE. */
static inline cube_dtype narrow_dtype_beside_f32(const norm_call *work) {
    const cube_tensor others[] = {work->out, work->weight, work->bias};
    for (int i = 0; i < 3; i++)
        if (!cube_is_none(others[i]) && others[i].dtype != work->x.dtype)
            return others[i].dtype == CUBE_F32 ? work->x.dtype : others[i].dtype;
    return CUBE_NO_DTYPE;
}

/* sum / count, where share is 1 / count. It is exact if it can be, which a second round needs: of a
 * constant row, rstd would magnify whatever is left. */
cube_fn f32 exact_mean(f32 sum, f32 count, f32 share) {
    const f32 near = sum * share;
    return cube_fma(cube_fma(-near, count, sum), share, near);
}

path_predicate cube_library_supports_norm_cpu, cube_library_supports_norm_teams,
    cube_library_supports_norm_tiles, cube_library_supports_staged, cube_library_supports_norm_held;
path_launcher cube_library_launch_norm_cpu, cube_library_launch_norm_teams,
    cube_library_launch_norm_tiles, cube_library_launch_staged, cube_library_launch_two_pass,
    cube_library_launch_norm_held;

/* Whether a variance that is the mean square less the squared mean has lost more than a bit.
 * Squares that underflow cannot tell. */
#define CANCELS(variance, mean) \
    (!((variance) >= (mean) * (mean) && (variance) < INFINITY && \
       ((variance) >= 0x1p-126F || (mean) == 0)))

#endif
