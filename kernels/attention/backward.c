/* cube_attention_backward. */
#include "backward.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/layout.h"
#include "../common/workspace.h"

cube_extern(cube_library_attention_backward);
cube_extern(cube_library_attention_backward_wgmma);
cube_extern(cube_library_attention_summarise);

typedef struct gradients {
    attention forward;
    cube_tensor dq, dk, dv, dout;
    cube_tensor summaries; /* [batch, heads, SUMMARY, queries] */
    bool accumulate;
} gradients;

static size_t group_of(const attention *work) {
    return work->q.shape[1] / cube_max(work->k.shape[1], (size_t)1);
}

static cube_status launch_side(cube_client *client, const gradients *work, bool by_keys,
                               size_t width, bool is_general) {
    const attention *call = &work->forward;
    const cube_tensor none = CUBE_NONE, sides[2][2] = {{call->q, work->dout}, {call->k, call->v}};
    const cube_tensor *own = sides[by_keys], *passing = sides[!by_keys];
    const size_t *shape = own->shape;
    const key_band band = band_of(call);
    const backward_plan plan = {.low = (i32)(by_keys ? 1 - band.high : band.low),
                                .high = (i32)(by_keys ? 1 - band.low : band.high),
                                .blocks = (u32)cube_div_ceil(shape[2], BLOCK),
                                .slabs = (u32)cube_div_ceil(shape[3], width),
                                .group = (u32)group_of(call),
                                .scale = (f32)call->scale,
                                .cap = (f32)call->soft_cap,
                                .accumulate = work->accumulate};
    const bool turns_mask = by_keys && !cube_is_none(call->mask);
    return cube_launch(client, cube_library_attention_backward,
                       cube_blocks(shape[0] * shape[1] * plan.blocks * plan.slabs),
                       by_keys ? work->dk : work->dq, by_keys ? work->dv : none, own[0], own[1],
                       passing[0], passing[1],
                       turns_mask ? cube_transpose(call->mask, 2, 3) : call->mask,
                       by_keys ? work->summaries : cube_transpose(work->summaries, 2, 3),
                       cube_by_value(plan), cube_config(by_keys, width, is_general));
}

static cube_status summarise(cube_client *client, const gradients *work) {
    const attention *call = &work->forward;
    const size_t *shape = call->q.shape, blocks = cube_div_ceil(shape[2], BLOCK);
    return cube_launch(
        client, cube_library_attention_summarise, cube_blocks(shape[0] * shape[1] * blocks),
        cube_transpose(work->summaries, 2, 3), call->out, work->dout, call->log_sum_exp, blocks);
}

static bool is_wanted(const gradients *work, bool by_keys) {
    return by_keys ? !cube_is_none(work->dk) || !cube_is_none(work->dv) : !cube_is_none(work->dq);
}

static cube_status launch(cube_client *client, const gradients *work, size_t width,
                          bool is_general) {
    for (int by_keys = 1; by_keys >= 0; by_keys--)
        if (is_wanted(work, by_keys))
            TRY(launch_side(client, work, by_keys, width, is_general));
    return CUBE_OK;
}

static size_t width_of_streams(const attention *call) {
    return call->q.shape[3] <= 64 ? 64 : 128;
}

/* Shared memory holds two blocks of its own, and two stages of two more. */
static bool supports_streams(const device *on, const void *context) {
    const attention *call = &((const gradients *)context)->forward;
    const size_t bytes = cube_dtype_size(call->q.dtype);
    return on->is_gpu && bytes == 2 && call->q.shape[3] <= 128 && cube_is_none(call->mask) &&
           call->soft_cap == 0 && 7 * BLOCK * width_of_streams(call) * bytes <= on->shared_bytes &&
           cube_max(call->keys, group_of(call) * call->q.shape[2]) < TOO_MANY_KEYS;
}

static cube_status launch_streams(const device *on, const void *context) {
    const gradients *work = context;
    return launch(on->client, work, width_of_streams(&work->forward), false);
}

/* Shared memory holds four blocks and the summaries. */
static cube_status launch_tiles(const device *on, const void *context) {
    const gradients *work = context;
    const bool is_tight = on->is_gpu && work->forward.q.dtype == CUBE_F32 &&
                          on->shared_bytes < sizeof(f32[5][BLOCK][BLOCK]);
    return launch(on->client, work, is_tight ? 32 : 64, true);
}

static bool supports_wgmma(const device *on, const void *context) {
    const gradients *work = context;
    const attention *call = &work->forward;
    const cube_tensor tensors[] = {work->dq, work->dk, work->dv, work->dout,
                                   call->q,  call->k,  call->v};
    bool suits = on->is_hopper && supports_streams(on, work) && !work->accumulate &&
                 call->scale > 1e-30 && call->scale < 1e30 && cube_elements(call->q) > 0 &&
                 cube_elements(call->k) > 0 &&
                 call->q.shape[0] * call->q.shape[1] *
                         cube_div_ceil(cube_max(call->keys, call->q.shape[2]), BLOCK) <
                     LONGEST_AXIS;
    for (size_t i = 0; i < sizeof tensors / sizeof *tensors && suits; i++)
        suits = cube_is_none(tensors[i]) || suits_bulk(on->client, tensors[i], true);
    return suits;
}

static cube_status launch_wgmma(const device *on, const void *context) {
    static const struct {
        size_t by_keys, dim, rows, stages;
    } kernels[] = {EACH_HOPPER_BACKWARD(AS_ROW)};
    const gradients *work = context;
    const attention *call = &work->forward;
    const cube_tensor none = CUBE_NONE, sides[2][2] = {{call->q, work->dout}, {call->k, call->v}};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        const bool by_keys = kernels[i].by_keys;
        if (kernels[i].dim != width_of_streams(call) || !is_wanted(work, by_keys))
            continue;
        const query_order order = cube_library_query_order(on, call, by_keys);
        const size_t dim = kernels[i].dim, rows = kernels[i].rows, stages = kernels[i].stages;
        TRY(cube_launch(on->client, cube_library_attention_backward_wgmma,
                        cube_blocks(cube_min((size_t)order.items, on->processors)),
                        by_keys ? work->dk : work->dq, by_keys ? work->dv : none, sides[by_keys][0],
                        sides[by_keys][1], sides[!by_keys][0], sides[!by_keys][1], work->summaries,
                        cube_by_value(order), call->scale, cube_config(by_keys, dim, rows, stages),
                        cube_shared_bytes(BACKWARD_BLOCKS(dim, rows, stages) * BLOCK_BYTES)));
    }
    return CUBE_OK;
}

static const path paths[] = {
    {"attention/backward_wgmma", supports_wgmma, launch_wgmma},
    {"attention/backward_streams", supports_streams, launch_streams},
    {"attention/backward_tiles", NULL, launch_tiles},
};

static cube_status check(cube_client *client, gradients *work, cube_tensor out, cube_tensor q,
                         cube_tensor k, cube_tensor v, const cube_attention_options *options) {
    if (!options || !options->log_sum_exp)
        return INVALID("it needs the options' log_sum_exp, as cube_attention wrote it");
    if (options->lengths || options->pages)
        return INVALID("it takes no lengths or pages; hide keys with a mask");
    const cube_tensor mask = given_or_none(options->mask);
    TRY(CHECK_TENSORS(client, {"dq", &work->dq, WRITTEN_IF_GIVEN, NULL},
                      {"dk", &work->dk, WRITTEN_IF_GIVEN, NULL},
                      {"dv", &work->dv, WRITTEN_IF_GIVEN, NULL}, {"dout", &work->dout, READ, NULL},
                      {"out", &out, READ, NULL}, {"q", &q, READ, NULL}, {"k", &k, READ, NULL},
                      {"v", &v, READ, NULL}, {"mask", &mask, READ_IF_GIVEN, NULL},
                      {"log_sum_exp", options->log_sum_exp, READ, NULL}));
    TRY(cube_library_check_attention(client, &work->forward, out, q, k, v, options));
    TRY(cube_library_dtype("k", k, q.dtype));
    TRY(cube_library_like("dq", work->dq, q));
    TRY(cube_library_like("dk", work->dk, k));
    TRY(cube_library_like("dv", work->dv, v));
    TRY(cube_library_like("dout", work->dout, out));
    if (cube_max(q.shape[2], k.shape[2]) >= LONGEST_AXIS)
        return cube_fail(CUBE_ERROR_LIMIT,
                         "there are %zu queries and %zu keys, and each must be under 2^29",
                         q.shape[2], k.shape[2]);
    return CUBE_OK;
}

static cube_status run(cube_client *client, gradients work, cube_tensor out, cube_tensor q,
                       cube_tensor k, cube_tensor v, const cube_attention_options *options) {
    TRY(check(client, &work, out, q, k, v, options));
    if (cube_elements(work.dq) + cube_elements(work.dk) + cube_elements(work.dv) == 0)
        return CUBE_OK;
    cube_tensor room;
    TRY(cube_empty(client, &room, CUBE_F32,
                   cube_shape(q.shape[0], q.shape[1], SUMMARY, cube_div_ceil(q.shape[2], 4) * 4)));
    work.summaries = cube_slice(room, 3, 0, q.shape[2]);
    work.accumulate = options->accumulate;
    cube_status status = summarise(client, &work);
    if (status == CUBE_OK)
        status = cube_library_dispatch(paths, client, &work);
    return after_freeing(client, room, status);
}

cube_status cube_attention_backward(cube_client *client, cube_tensor dq, cube_tensor dk,
                                    cube_tensor dv, cube_tensor dout, cube_tensor out,
                                    cube_tensor q, cube_tensor k, cube_tensor v,
                                    const cube_attention_options *options) {
    const gradients work = {.dq = dq, .dk = dk, .dv = dv, .dout = dout};
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, run(client, work, out, q, k, v, options));
}
