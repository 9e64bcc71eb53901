/* cube_attention: its batches, and the choice of a path. */
#include "attention.h"

#include <float.h>

#include "../common/call.h"
#include "../common/check.h"
#include "cache.h"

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

static cube_tensor part_of(cube_tensor tensor, int axis, size_t begin, size_t end) {
    return cube_is_none(tensor) ? tensor : cube_slice(tensor, axis, begin, end);
}

/* The first or second half of the batch or the heads. It cuts a group only if there is just one. */
static attention half_of(attention work, int axis, bool second) {
    const size_t own = work.q.shape[axis];
    const size_t shared = axis == BATCH && !cube_is_none(work.pages) ? 1 : work.k.shape[axis];
    const size_t middle = shared > 1 ? shared / 2 * (own / shared) : own / 2;
    const size_t begin = second ? middle : 0, end = second ? own : middle;
    work.out = part_of(work.out, axis, begin, end);
    work.q = part_of(work.q, axis, begin, end);
    work.mask = part_of(work.mask, axis, begin, end);
    work.log_sum_exp = part_of(work.log_sum_exp, axis, begin, end);
    if (axis == BATCH) {
        work.lengths = part_of(work.lengths, axis, begin, end);
        work.pages = part_of(work.pages, axis, begin, end);
    }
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
        return cube_is_none(work.pages) && cube_is_none(work.lengths) &&
                       work.k.dtype == work.q.dtype
                   ? cube_library_dispatch(paths, client, &work)
                   : cube_library_attend_to_cache(paths, client, work);
    for (int second = 0; second < 2; second++)
        TRY(launch_in_parts(client, half_of(work, axis, second)));
    return CUBE_OK;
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
    work.mask = part_of(work.mask, 3, first, keys);
    work.keys -= first;
    if (work.window >= cube_max(keys - first, work.causal ? 0 : queries))
        work.window = 0;
    return work;
}

static cube_status attend(cube_client *client, cube_tensor out, cube_tensor q, cube_tensor k,
                          cube_tensor v, const cube_attention_options *options) {
    const cube_tensor mask = given_or_none(options->mask), pages = given_or_none(options->pages);
    const cube_tensor lengths = given_or_none(options->lengths);
    const cube_tensor log_sum_exp = given_or_none(options->log_sum_exp);
    TRY(CHECK_TENSORS(
        client, {"out", &out, WRITTEN, NULL}, {"log_sum_exp", &log_sum_exp, WRITTEN_IF_GIVEN, NULL},
        {"q", &q, READ, NULL}, {"k", &k, READ, NULL}, {"v", &v, READ, NULL},
        {"mask", &mask, READ_IF_GIVEN, NULL}, {"lengths", &lengths, READ_IF_GIVEN, NULL},
        {"pages", &pages, READ_IF_GIVEN, NULL}));
    attention work;
    TRY(cube_library_check_attention(client, &work, out, q, k, v, options));
    if (cube_elements(out) == 0)
        return CUBE_OK;
    return launch_in_parts(client,
                           cube_is_none(pages) && cube_is_none(lengths) ? trimmed(work) : work);
}

cube_status cube_attention(cube_client *client, cube_tensor out, cube_tensor q, cube_tensor k,
                           cube_tensor v, const cube_attention_options *options) {
    static const cube_attention_options defaults;
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, attend(client, out, q, k, v, options ? options : &defaults));
}
