/* The forward pass. A prompt and a batch of single tokens take the same path. */
#include "llama.h"

cube_extern(turn_and_store);
cube_extern(gate);

static bool is_quantised(cube_tensor weight) {
    return cube_traits_of(weight.dtype).kind == CUBE_CLASS_QUANTISED;
}

static cube_status make_turns(llama *model, size_t positions) {
    f32 *turns = calloc(positions, model->dim * sizeof *turns);
    if (!turns)
        return out_of_memory();
    for (size_t at = 0; at < model->dim; at += 2) {
        const double speed = pow(model->rope_base, -(double)at / (double)model->dim) /
                             (model->rope_factors ? model->rope_factors[at / 2] : 1);
        for (size_t position = 0; position < positions; position++) {
            turns[position * model->dim + at] = (f32)cos(speed * (double)position);
            turns[position * model->dim + at + 1] = (f32)sin(speed * (double)position);
        }
    }
    const cube_status status = cube_upload(model->client, &model->turns, CUBE_F32,
                                           cube_shape(positions, model->dim), turns);
    free(turns);
    return status;
}

/* One matmul in place of several saves a GPU their launches. */
static cube_status stack(cube_client *client, cube_tensor *parts, size_t count) {
    cube_device_info device;
    CUBE_TRY(cube_info(client, &device));
    size_t rows = 0, alike = 0;
    for (size_t i = 0; i < count; i++) {
        rows += parts[i].shape[0];
        alike += parts[i].dtype == parts->dtype;
    }
    if (device.backend != CUBE_BACKEND_CUDA || alike < count)
        return CUBE_OK;
    cube_tensor all;
    CUBE_TRY(cube_empty(client, &all, parts->dtype, cube_shape(rows, parts->shape[1])));
    for (size_t i = 0, at = 0; i < count; i++) {
        CUBE_TRY(cube_copy(client, cube_slice(all, 0, at, at + parts[i].shape[0]), parts[i]));
        at += parts[i].shape[0];
        CUBE_TRY(cube_free(client, parts[i]));
        parts[i] = i ? CUBE_NONE : all;
    }
    return CUBE_OK;
}

/* Beside quantised weights a CPU works in f32, with a cache of f16, and a GPU in bf16. */
cube_status llama_prepare(llama *model, size_t batch, size_t positions, size_t pages,
                          size_t logit_rows) {
    cube_client *c = model->client;
    cube_device_info device;
    CUBE_TRY(cube_info(c, &device));
    const cube_tensor typical = model->layers[0].to_heads[0];
    const cube_dtype dtype = !is_quantised(typical)               ? typical.dtype
                             : device.backend == CUBE_BACKEND_CPU ? CUBE_F32
                                                                  : CUBE_BF16;
    const cube_dtype cached =
        is_quantised(typical) && dtype == CUBE_F32 && !model->exact ? CUBE_F16 : dtype;
    const size_t rows = cube_max(cube_min(positions, (size_t)MOST_ROWS), batch),
                 own = model->heads * model->dim;
    for (llama_layer *layer = model->layers; layer < model->layers + model->layer_count; layer++) {
        CUBE_TRY(stack(c, layer->to_heads, 3));
        CUBE_TRY(stack(c, layer->to_hidden, 2));
        CUBE_TRY(cube_empty(c, &layer->cache, cached,
                            cube_shape(2, pages, model->shared_heads, PAGE, model->dim)));
    }
    CUBE_TRY(cube_empty(c, &model->lengths, CUBE_I32, cube_shape(batch)));
    CUBE_TRY(
        cube_empty(c, &model->pages, CUBE_I32, cube_shape(batch, cube_div_ceil(positions, PAGE))));
    CUBE_TRY(cube_empty(c, &model->stream, CUBE_F32, cube_shape(rows, model->width)));
    CUBE_TRY(cube_empty(c, &model->fresh, CUBE_F32,
                        cube_shape(rows, own + 2 * model->shared_heads * model->dim)));
    CUBE_TRY(cube_empty(c, &model->gates, CUBE_F32, cube_shape(rows, 2 * model->hidden)));
    CUBE_TRY(cube_empty(c, &model->logits, CUBE_F32, cube_shape(logit_rows, model->vocabulary)));
    CUBE_TRY(cube_empty(c, &model->normed, dtype, cube_shape(rows, model->width)));
    CUBE_TRY(cube_empty(c, &model->queries, dtype, cube_shape(rows, own)));
    CUBE_TRY(cube_empty(c, &model->attended, dtype, cube_shape(rows, own)));
    CUBE_TRY(cube_empty(c, &model->gated, dtype, cube_shape(rows, model->hidden)));
    return make_turns(model, positions);
}

static cube_status normalise(const llama *model, cube_tensor out, cube_tensor x,
                             cube_tensor weight) {
    return cube_rms_norm(model->client, out, x, weight, &(cube_norm_options){.eps = model->eps});
}

/* A file may hold a few matrices in another type than the rest. */
static cube_status project(const llama *model, cube_tensor out, cube_tensor x, cube_tensor weight,
                           bool adds) {
    cube_client *c = model->client;
    const cube_matmul_options options = {.accumulate = adds, .allow_i8 = !model->exact};
    if (is_quantised(weight) || weight.dtype == x.dtype)
        return cube_matmul(c, out, x, cube_transpose(weight, 0, 1), &options);
    cube_tensor converted;
    CUBE_TRY(cube_empty(c, &converted, weight.dtype, cube_shape_of(x)));
    CUBE_TRY(cube_copy(c, converted, x));
    CUBE_TRY(cube_matmul(c, out, converted, cube_transpose(weight, 0, 1), &options));
    return cube_free(c, converted);
}

/* The results lie side by side. */
static cube_status project_all(const llama *model, cube_tensor out, cube_tensor x,
                               const cube_tensor *weights) {
    for (size_t at = 0; at < out.shape[1]; at += weights++->shape[0])
        CUBE_TRY(
            project(model, cube_slice(out, 1, at, at + weights->shape[0]), x, *weights, false));
    return CUBE_OK;
}

/* The top rows, as [sequences, each, heads, dim]. */
static cube_tensor by_head(const llama *model, cube_tensor all, size_t count, size_t each) {
    return cube_reshape(cube_slice(all, 0, 0, count * each),
                        cube_shape(count, each, all.shape[1] / model->dim, model->dim));
}

static cube_status attend(const llama *model, const llama_layer *layer, size_t first, size_t count,
                          size_t each) {
    const cube_tensor lengths = cube_slice(model->lengths, 0, first, first + count);
    const cube_tensor pages = cube_slice(model->pages, 0, first, first + count);
    const cube_tensor fresh = by_head(model, model->fresh, count, each),
                      queries = by_head(model, model->queries, count, each);
    const cube_grid grid = cube_grid(cube_xyz(fresh.shape[2], each, count),
                                     cube_xyz(cube_min(cube_div_ceil(model->dim, 8), (size_t)32)));
    CUBE_TRY(cube_launch(model->client, turn_and_store, grid, queries, layer->cache, fresh,
                         model->turns, lengths, pages));
    const cube_attention_options options = {.causal = true, .lengths = &lengths, .pages = &pages};
    return cube_attention(model->client,
                          cube_transpose(by_head(model, model->attended, count, each), 1, 2),
                          cube_transpose(queries, 1, 2), cube_index(layer->cache, 0, 0),
                          cube_index(layer->cache, 0, 1), &options);
}

static cube_status run_layer(const llama *model, const llama_layer *layer, size_t first,
                             size_t count, size_t each) {
    const size_t rows = count * each;
    const cube_tensor stream = cube_slice(model->stream, 0, 0, rows),
                      normed = cube_slice(model->normed, 0, 0, rows);
    const cube_tensor fresh = cube_slice(model->fresh, 0, 0, rows),
                      gated = cube_slice(model->gated, 0, 0, rows);
    const cube_tensor gates = cube_slice(model->gates, 0, 0, rows);

    CUBE_TRY(normalise(model, normed, stream, layer->attention_norm));
    CUBE_TRY(project_all(model, fresh, normed, layer->to_heads));
    CUBE_TRY(attend(model, layer, first, count, each));
    CUBE_TRY(
        project(model, stream, cube_slice(model->attended, 0, 0, rows), layer->from_heads, true));

    CUBE_TRY(normalise(model, normed, stream, layer->hidden_norm));
    CUBE_TRY(project_all(model, gates, normed, layer->to_hidden));
    CUBE_TRY(
        cube_launch(model->client, gate,
                    cube_grid(cube_xyz(cube_div_ceil(model->hidden, 8 * 128), rows), cube_xyz(128)),
                    gated, gates));
    return project(model, stream, gated, layer->from_hidden, true);
}

cube_status llama_run(const llama *model, size_t first, size_t count, size_t each, size_t wanted) {
    for (size_t i = 0; i < model->layer_count; i++)
        CUBE_TRY(run_layer(model, &model->layers[i], first, count, each));
    const cube_tensor normed = cube_slice(model->normed, 0, 0, wanted);
    CUBE_TRY(normalise(model, normed,
                       cube_slice(model->stream, 0, count * each - wanted, count * each),
                       model->last_norm));
    return project(model, cube_slice(model->logits, 0, 0, wanted), normed, model->to_logits, false);
}
