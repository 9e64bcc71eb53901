/* Very deep products. An f32 sum of n like terms may be off by n / 2^25 of itself, and no kernel's
 * loop has registers to spare for a second sum. So stretches of k become a batch of products, which
 * add to partial sums in as many rounds as it takes. */
#include "stretches.h"

#include "../common/check.h"
#include "../common/workspace.h"
#include "slices.h"

/* The fewest units that share a sum in a GPU's gemv. */
enum { GEMV_SHARERS = 32 };

static size_t stretch_for(const path *chosen) {
    const bool shares = chosen->launch == cube_library_launch_gemv_dots ||
                        chosen->launch == cube_library_launch_gemv_strips;
    return shares ? GEMV_SHARERS * LONGEST_CHAIN : LONGEST_CHAIN;
}

/* A GPU's tiled paths cut k themselves, as far as one launch can. */
static bool would_drift(const device *on, const path *chosen, const product *work) {
    const size_t depth = work->a.shape[3], stretch = stretch_for(chosen);
    const bool totals_in_f64 = chosen->launch == cube_library_launch_gemv_cpu_dots ||
                               chosen->launch == cube_library_launch_gemv_cpu_strips;
    const bool cuts_itself = on->is_gpu && stretch == LONGEST_CHAIN &&
                             depth <= cube_library_most_stretches(work) * LONGEST_CHAIN;
    return cube_library_is_deep(work) && depth >= 2 * stretch && !totals_in_f64 && !cuts_itself;
}

bool cube_library_reserve_deep(const device *on, const path *chosen, const product *work,
                               cube_tensor *partial) {
    if (!would_drift(on, chosen, work))
        return false;
    const size_t *shape = work->out.shape;
    const size_t room = cube_clamp(MOST_PARTIAL_BYTES / sizeof(f32) / cube_elements(work->out),
                                   (size_t)1, (size_t)MOST_STRETCHES);
    const size_t at_once = cube_min(room, work->a.shape[3] / stretch_for(chosen));
    return cube_zeros(on->client, partial, CUBE_F32,
                      cube_shape(shape[0], shape[1], at_once * shape[2], partial_pitch(work))) ==
           CUBE_OK;
}

static cube_status add_round(cube_client *client, const product *work, cube_tensor partial,
                             launcher *multiply, size_t first, size_t count, size_t length) {
    product plain = bare_product(work);
    plain.accumulate = true;
    operands all = {{stretches_of(cube_slice(partial, 3, 0, work->out.shape[3]), 2, 0, count,
                                  work->out.shape[2]),
                     stretches_of(work->a, 3, first, count, length),
                     stretches_of(work->b, 2, first, count, length), CUBE_NONE, CUBE_NONE},
                    PRE_ACTIVATION};
    cube_library_simplify_batch(&all);
    return cube_library_batches(client, &all, multiply, &plain);
}

/* The ragged end goes first, so that cube_last_path names the path of the whole stretches. */
cube_status cube_library_multiply_deep(cube_client *client, const path *chosen, const product *work,
                                       cube_tensor partial, launcher *multiply) {
    const size_t stretch = stretch_for(chosen);
    const size_t whole = work->a.shape[3] / stretch, ragged = work->a.shape[3] % stretch;
    const size_t at_once = partial.shape[2] / work->out.shape[2];
    cube_status status =
        ragged ? add_round(client, work, partial, multiply, whole * stretch, 1, ragged) : CUBE_OK;
    for (size_t done = 0; done < whole && status == CUBE_OK; done += at_once)
        status = add_round(client, work, partial, multiply, done * stretch,
                           cube_min(at_once, whole - done), stretch);
    const device on = cube_library_device(client);
    if (status == CUBE_OK)
        status = cube_library_join_stretches(&on, work, partial);
    return after_freeing(client, partial, status);
}
