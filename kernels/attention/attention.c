/* cube_attention: its checks, and the choice of a path. */
#include "attention.h"

#include <float.h>
#include <string.h>

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"

enum { BATCH, HEADS, LENGTH, DIM };

static const path paths[] = {
    {"attention/decode", cube_library_supports_decode, cube_library_launch_decode},
    {"attention/decode_cpu", cube_library_supports_decode_cpu, cube_library_launch_decode_cpu},
    {"attention/wgmma", cube_library_supports_attention_wgmma, cube_library_launch_attention_wgmma},
    {"attention/streams", cube_library_supports_attention_streams,
     cube_library_launch_attention_streams},
    {"attention/tiles", NULL, cube_library_launch_attention_tiles},
};

/* A factor multiplies both 0 and infinities. */
static f32 normal(double factor) {
    return (f32)copysign(cube_clamp(fabs(factor), (double)FLT_MIN, (double)FLT_MAX), factor);
}

score_steps cube_library_score_steps(const attention *work) {
    const bool capped = work->soft_cap != 0;
    const f32 slope = capped ? normal(work->scale / work->soft_cap) : 0;
    const double factor = capped ? work->soft_cap : work->scale;
    if (!cube_is_none(work->mask))
        return (score_steps){slope, normal(factor), (f32)LOG2_E};
    return (score_steps){slope, factor < 0 ? -1.0F : 1.0F, normal(fabs(factor) * LOG2_E)};
}

static cube_status mismatched(cube_tensor q, cube_tensor k, const char *problem) {
    return INVALID("'q' has shape %s and 'k' has shape %s, but %s", cube_library_shape(q).chars,
                   cube_library_shape(k).chars, problem);
}

static cube_status check_shapes(cube_tensor out, cube_tensor q, cube_tensor k, cube_tensor v) {
    if (q.rank != 4 || k.rank != 4)
        return mismatched(q, k, "each needs the four axes [batch, heads, length, dim]");
    if (q.shape[BATCH] != k.shape[BATCH])
        return mismatched(q, k, "they need one batch size");
    if (q.shape[DIM] != k.shape[DIM])
        return mismatched(q, k, "they need one head size");
    if (k.shape[HEADS] ? q.shape[HEADS] % k.shape[HEADS] : q.shape[HEADS])
        return mismatched(q, k, "the heads of 'q' must be a multiple of those of 'k'");
    if (v.rank != 4 || memcmp(v.shape, k.shape, 4 * sizeof *k.shape) != 0)
        return INVALID("'k' has shape %s and 'v' has shape %s, but they need one shape",
                       cube_library_shape(k).chars, cube_library_shape(v).chars);
    return cube_library_same_shape(out, q);
}

static cube_status check_dtypes(cube_tensor out, cube_tensor q, cube_tensor k, cube_tensor v) {
    if (!is_float_of(q.dtype, 16, 32))
        return INVALID("'q' is %s, where f16, bf16 or f32 is needed", cube_dtype_name(q.dtype));
    TRY(cube_library_dtype("k", k, q.dtype));
    TRY(cube_library_dtype("v", v, q.dtype));
    return cube_library_dtype("out", out, q.dtype);
}

/* The first or second half of the batch or the heads. It cuts a group only if there is just one. */
static attention half_of(attention work, int axis, bool second) {
    const size_t shared = work.k.shape[axis];
    const size_t own = work.q.shape[axis];
    const size_t middle = shared > 1 ? shared / 2 * (own / shared) : own / 2;
    work.out = cube_slice(work.out, axis, second ? middle : 0, second ? own : middle);
    work.q = cube_slice(work.q, axis, second ? middle : 0, second ? own : middle);
    if (!cube_is_none(work.mask))
        work.mask = cube_slice(work.mask, axis, second ? middle : 0, second ? own : middle);
    if (shared > 1) {
        work.k = cube_slice(work.k, axis, second ? shared / 2 : 0, second ? shared : shared / 2);
        work.v = cube_slice(work.v, axis, second ? shared / 2 : 0, second ? shared : shared / 2);
    }
    return work;
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves an axis
static cube_status launch_in_parts(cube_client *client, attention work) {
    const int axis = work.q.shape[BATCH] > MOST_CUBES_YZ ? BATCH : HEADS;
    if (work.q.shape[axis] <= MOST_CUBES_YZ)
        return cube_library_dispatch(paths, client, &work);
    TRY(launch_in_parts(client, half_of(work, axis, false)));
    return launch_in_parts(client, half_of(work, axis, true));
}

/* Drops the keys that the window hides from every query, and then the window if it hides no more.
 */
static attention trimmed(attention work) {
    const size_t queries = work.q.shape[LENGTH], keys = work.k.shape[LENGTH];
    const size_t first = work.window && work.window < keys && keys - work.window >= queries
                             ? keys - work.window - queries + 1
                             : 0;
    work.k = cube_slice(work.k, LENGTH, first, keys);
    work.v = cube_slice(work.v, LENGTH, first, keys);
    if (!cube_is_none(work.mask))
        work.mask = cube_slice(work.mask, 3, first, keys);
    if (work.window >= cube_max(keys - first, work.causal ? 0 : queries))
        work.window = 0;
    return work;
}

static cube_status attend(cube_client *client, cube_tensor out, cube_tensor q, cube_tensor k,
                          cube_tensor v, const cube_attention_options *options) {
    static const char name[] = "cube_attention_options";
    TRY(cube_library_written(client, out));
    TRY(cube_library_apart(client, "q", q, out));
    TRY(cube_library_apart(client, "k", k, out));
    TRY(cube_library_apart(client, "v", v, out));
    TRY(check_shapes(out, q, k, v));
    TRY(check_dtypes(out, q, k, v));
    TRY(cube_library_reserved(name, options->reserved8, sizeof options->reserved8));
    TRY(cube_library_reserved(name, options->reserved, sizeof options->reserved));
    TRY(cube_library_scale(options->scale, q.dtype));
    if (!(options->soft_cap == 0 || (options->soft_cap >= 1e-30 && options->soft_cap <= 1e30)))
        return INVALID("soft_cap is %g, but must be from 1e-30 to 1e30, or 0 for none",
                       options->soft_cap);
    const cube_shape scores =
        cube_shape(q.shape[BATCH], q.shape[HEADS], q.shape[LENGTH], k.shape[LENGTH]);
    cube_tensor mask;
    TRY(cube_library_pointed_to(client, &mask, "mask", options->mask, q.dtype, scores, out));
    if (cube_elements(out) == 0)
        return CUBE_OK;
    const double scale = options->scale != 0 ? options->scale : 1 / sqrt((double)q.shape[DIM]);
    const attention work = {
        out, q, k, v, mask, scale, options->soft_cap, options->window, options->causal};
    return launch_in_parts(client, trimmed(work));
}

cube_status cube_attention(cube_client *client, cube_tensor out, cube_tensor q, cube_tensor k,
                           cube_tensor v, const cube_attention_options *options) {
    static const cube_attention_options defaults;
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, attend(client, out, q, k, v, options ? options : &defaults));
}
