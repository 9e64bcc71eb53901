/* The arguments of cube_attention and its backward pass. */
#include <string.h>

#include "../common/check.h"
#include "../common/dtype.h"
#include "attention.h"

enum { BATCH, HEADS, LENGTH, DIM };

static cube_status mismatched(cube_tensor q, cube_tensor k, const char *problem) {
    return INVALID("'q' has shape %s and 'k' has shape %s, but %s", cube_library_shape(q).chars,
                   cube_library_shape(k).chars, problem);
}

static cube_status check_shapes(const attention *work, bool paged) {
    const cube_tensor q = work->q, k = work->k, v = work->v;
    if (q.rank != 4 || k.rank != 4)
        return mismatched(q, k, "each needs the four axes [batch, heads, length, dim]");
    if (q.shape[BATCH] != k.shape[BATCH] && !paged)
        return mismatched(q, k, "they need one batch size");
    if (q.shape[DIM] != k.shape[DIM])
        return mismatched(q, k, "they need one head size");
    if (k.shape[HEADS] ? q.shape[HEADS] % k.shape[HEADS] : q.shape[HEADS])
        return mismatched(q, k, "the heads of 'q' must be a multiple of those of 'k'");
    if (v.rank != 4 || memcmp(v.shape, k.shape, 4 * sizeof *k.shape) != 0)
        return INVALID("'k' has shape %s and 'v' has shape %s, but they need one shape",
                       cube_library_shape(k).chars, cube_library_shape(v).chars);
    return cube_library_same_shape(work->out, q);
}

static cube_status check_dtypes(const attention *work) {
    if (!is_float_of(work->q.dtype, 16, 32))
        return INVALID("'q' is %s, where f16, bf16 or f32 is needed",
                       cube_dtype_name(work->q.dtype));
    if (work->k.dtype != work->q.dtype &&
        !is_float_of(work->k.dtype, 8, cube_traits_of(work->q.dtype).bits / 2))
        return INVALID("'k' is %s, where %s or a narrower float is needed",
                       cube_dtype_name(work->k.dtype), cube_dtype_name(work->q.dtype));
    TRY(cube_library_dtype("v", work->v, work->k.dtype));
    return cube_library_dtype("out", work->out, work->q.dtype);
}

/* Sets the most keys that a sequence may have. */
static cube_status check_cache(attention *work) {
    const cube_tensor pages = work->pages;
    const size_t batch = work->q.shape[BATCH];
    work->keys = work->k.shape[LENGTH];
    TRY(cube_library_dtype("lengths", work->lengths, CUBE_I32));
    TRY(cube_library_shaped("lengths", work->lengths, cube_shape(batch)));
    if (cube_is_none(pages))
        return CUBE_OK;
    TRY(cube_library_dtype("pages", pages, CUBE_I32));
    if (pages.rank != 2 || pages.shape[0] != batch)
        return INVALID("'pages' has shape %s, but needs a row for each of the %zu sequences",
                       cube_library_shape(pages).chars, batch);
    if (__builtin_mul_overflow(work->keys, pages.shape[1], &work->keys) || work->keys > INT32_MAX)
        return cube_fail(CUBE_ERROR_LIMIT, "%zu pages of %zu keys are over the limit of 2^31 keys",
                         pages.shape[1], work->k.shape[LENGTH]);
    return CUBE_OK;
}

static cube_status check_numbers(const cube_attention_options *options, cube_dtype dtype) {
    static const char name[] = "cube_attention_options";
    TRY(cube_library_reserved(name, options->reserved8, sizeof options->reserved8));
    TRY(cube_library_reserved(name, options->reserved, sizeof options->reserved));
    TRY(cube_library_scale(options->scale, dtype));
    if (!(options->soft_cap == 0 || (options->soft_cap >= 1e-30 && options->soft_cap <= 1e30)))
        return INVALID("soft_cap is %g, but must be from 1e-30 to 1e30, or 0 for none",
                       options->soft_cap);
    return CUBE_OK;
}

cube_status cube_library_check_attention(cube_client *client, attention *made, cube_tensor out,
                                         cube_tensor q, cube_tensor k, cube_tensor v,
                                         const cube_attention_options *options) {
    *made = (attention){out,
                        q,
                        k,
                        v,
                        .log_sum_exp = given_or_none(options->log_sum_exp),
                        .lengths = given_or_none(options->lengths),
                        .rows = CUBE_NONE,
                        .pages = given_or_none(options->pages),
                        .soft_cap = options->soft_cap,
                        .causal = options->causal};
    TRY(check_shapes(made, !cube_is_none(made->pages)));
    TRY(check_dtypes(made));
    TRY(check_cache(made));
    TRY(check_numbers(options, q.dtype));
    TRY(cube_library_dtype("log_sum_exp", made->log_sum_exp, CUBE_F32));
    TRY(cube_library_by_row("log_sum_exp", &made->log_sum_exp, q));
    if (q.shape[DIM] == 0 && cube_elements(made->log_sum_exp))
        return INVALID("the head size is 0, so there is no log_sum_exp");
    made->scale = options->scale != 0 ? options->scale : 1 / sqrt((double)q.shape[DIM]);
    if (options->window < cube_max(made->keys, options->causal ? 0 : q.shape[LENGTH]))
        made->window = options->window;
    const cube_shape scores =
        cube_shape(q.shape[BATCH], q.shape[HEADS], q.shape[LENGTH], made->keys);
    return cube_library_pointed_to(client, &made->mask, "mask", options->mask, q.dtype, scores,
                                   CUBE_NONE);
}
