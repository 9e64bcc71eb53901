/* The trainer's tensors, the forward and backward passes, and the update. */
#include "adamw.h"
#include "train.h"

cube_extern(embed);
cube_extern(add_to_table);
cube_extern(adamw);

static size_t count_tensors(const gpt2 *model) {
    return 4 + 12 * (size_t)model->sizes.layers;
}

/* In the order of the weights file. */
static cube_tensor *tensor_of(gpt2 *model, size_t index) {
    if (index < 2)
        return index ? &model->position_table : &model->token_table;
    gpt2_layer *layer = &model->layers[(index - 2) / 12];
    affine *const parts[] = {&layer->attention_norm, &layer->to_heads,  &layer->from_heads,
                             &layer->hidden_norm,    &layer->to_hidden, &layer->from_hidden};
    affine *part =
        index + 2 >= count_tensors(model) ? &model->last_norm : parts[(index - 2) % 12 / 2];
    return index % 2 ? &part->bias : &part->weight;
}

static cube_tensor part_like(cube_tensor all, size_t begin, cube_tensor model) {
    return cube_reshape(cube_slice(all, 0, begin, begin + cube_elements(model)),
                        cube_shape_of(model));
}

/* Moves the loaded weights into one tensor. */
static cube_status make_parameters(trainer *self, cube_dtype dtype) {
    cube_client *c = self->client;
    size_t count = 0;
    for (size_t i = 0; i < count_tensors(&self->weights); i++)
        count += cube_elements(*tensor_of(&self->weights, i));
    cube_tensor *const floats[] = {&self->master, &self->gradient, &self->momentum,
                                   &self->variance};
    for (size_t i = 0; i < 4; i++)
        CUBE_TRY(cube_zeros(c, floats[i], CUBE_F32, cube_shape(count)));
    self->working = self->master;
    if (dtype != CUBE_F32)
        CUBE_TRY(cube_empty(c, &self->working, dtype, cube_shape(count)));
    for (size_t i = 0, at = 0; i < count_tensors(&self->weights); i++) {
        const cube_tensor loaded = *tensor_of(&self->weights, i);
        CUBE_TRY(cube_copy(c, part_like(self->master, at, loaded), loaded));
        CUBE_TRY(cube_free(c, loaded));
        *tensor_of(&self->weights, i) = part_like(self->working, at, loaded);
        *tensor_of(&self->gradients, i) = part_like(self->gradient, at, loaded);
        at += cube_elements(loaded);
    }
    return dtype == CUBE_F32 ? CUBE_OK : cube_copy(c, self->working, self->master);
}

static cube_status make_rows(const trainer *self, cube_tensor *made, cube_dtype dtype,
                             size_t columns) {
    return cube_empty(self->client, made, dtype, cube_shape(self->batch * self->length, columns));
}

static cube_status make_normed(const trainer *self, normed *made) {
    CUBE_TRY(make_rows(self, &made->input, self->working.dtype, self->weights.sizes.width));
    CUBE_TRY(make_rows(self, &made->output, self->working.dtype, self->weights.sizes.width));
    CUBE_TRY(make_rows(self, &made->mean, CUBE_F32, 1));
    return make_rows(self, &made->rstd, CUBE_F32, 1);
}

static cube_status make_activations(trainer *self, cube_dtype dtype) {
    cube_client *c = self->client;
    const gpt2_header *sizes = &self->weights.sizes;
    for (activations *layer = self->layers; layer < self->layers + sizes->layers; layer++) {
        CUBE_TRY(make_normed(self, &layer->attention_norm));
        CUBE_TRY(make_normed(self, &layer->hidden_norm));
        CUBE_TRY(make_rows(self, &layer->heads, dtype, 3 * sizes->width));
        CUBE_TRY(make_rows(self, &layer->attended, dtype, sizes->width));
        CUBE_TRY(make_rows(self, &layer->before_gelu, dtype, sizes->hidden));
        CUBE_TRY(make_rows(self, &layer->hidden, dtype, sizes->hidden));
        CUBE_TRY(cube_empty(c, &layer->log_sum_exp, CUBE_F32,
                            cube_shape(self->batch, sizes->heads, self->length)));
    }
    CUBE_TRY(make_normed(self, &self->last_norm));
    CUBE_TRY(make_rows(self, &self->dstream, dtype, sizes->width));
    CUBE_TRY(make_rows(self, &self->dnormed, dtype, sizes->width));
    CUBE_TRY(make_rows(self, &self->dheads, dtype, 3 * sizes->width));
    CUBE_TRY(make_rows(self, &self->dhidden, dtype, sizes->hidden));
    CUBE_TRY(make_rows(self, &self->losses, CUBE_F32, 1));

    /* Matmuls are quickest on rows that begin on cache lines. */
    CUBE_TRY(make_rows(self, &self->logits, dtype, cube_div_ceil(sizes->vocabulary, 64U) * 64));
    self->logits = cube_slice(self->logits, 1, 0, sizes->vocabulary);
    CUBE_TRY(
        cube_empty(c, &self->inputs, CUBE_I64, cube_shape(INPUTS, self->batch * self->length)));
    return cube_empty(c, &self->figures, CUBE_F32, cube_shape(2, 1));
}

cube_status trainer_make(trainer *self, const char *weights, cube_dtype dtype) {
    CUBE_TRY(gpt2_load(&self->weights, self->client, weights, CUBE_F32));
    const gpt2_header sizes = self->gradients.sizes = self->weights.sizes;
    if (self->length > sizes.positions)
        return INVALID("the length is %zu, but the model has %u positions", self->length,
                       sizes.positions);
    self->gradients.layers = calloc(sizes.layers + 1, sizeof *self->gradients.layers);
    self->layers = calloc(sizes.layers + 1, sizeof *self->layers);
    if (!self->gradients.layers || !self->layers)
        return out_of_memory();
    CUBE_TRY(make_parameters(self, dtype));
    return make_activations(self, dtype);
}

void trainer_free(trainer *self) {
    gpt2_free(&self->weights);
    gpt2_free(&self->gradients);
    free(self->layers);
}

static cube_norm_options moments_of(const trainer *self, normed kept) {
    return (cube_norm_options){self->weights.sizes.eps, kept.mean, .rstd = kept.rstd};
}

static cube_status normalise(const trainer *self, normed kept, affine by) {
    const cube_norm_options options = moments_of(self, kept);
    return cube_layer_norm(self->client, kept.output, kept.input, by.weight, by.bias, &options);
}

/* From `dnormed` into `dstream`, which holds the residual's gradient unless this is the last norm.
 */
static cube_status normalise_backward(const trainer *self, normed kept, affine by, affine slopes,
                                      bool adds) {
    cube_norm_options options = moments_of(self, kept);
    options.accumulate = adds;
    return cube_layer_norm_backward(self->client, self->dstream, slopes.weight, slopes.bias,
                                    self->dnormed, kept.input, by.weight, &options);
}

static cube_status project(const trainer *self, cube_tensor y, cube_tensor x, affine by,
                           cube_matmul_options options) {
    options.bias = by.bias;
    return cube_matmul(self->client, y, x, cube_transpose(by.weight, 0, 1), &options);
}

/* `options` are for dx. */
static cube_status project_backward(const trainer *self, cube_tensor dx, cube_tensor dy,
                                    cube_tensor x, affine by, affine slopes,
                                    const cube_matmul_options *options) {
    CUBE_TRY(cube_matmul(self->client, slopes.weight, cube_transpose(dy, 0, 1), x, NULL));
    if (!cube_is_none(slopes.bias))
        CUBE_TRY(cube_reduce(self->client, slopes.bias, dy, CUBE_SUM, 0));
    return cube_matmul(self->client, dx, dy, by.weight, options);
}

/* One part of rows of [parts * width], as [batch, heads, length, dim]. */
static cube_tensor by_head(const trainer *self, cube_tensor rows, size_t part) {
    const u32 heads = self->weights.sizes.heads, width = self->weights.sizes.width;
    const cube_shape split =
        cube_shape(self->batch, self->length, rows.shape[1] / width, heads, width / heads);
    return cube_transpose(cube_index(cube_reshape(rows, split), 2, part), 1, 2);
}

#define EACH_PART(rows) by_head(self, rows, 0), by_head(self, rows, 1), by_head(self, rows, 2)

static cube_status run_layer(const trainer *self, cube_tensor out, const activations *kept,
                             const gpt2_layer *by) {
    const cube_attention_options causal = {.causal = true, .log_sum_exp = &kept->log_sum_exp};
    CUBE_TRY(normalise(self, kept->attention_norm, by->attention_norm));
    CUBE_TRY(project(self, kept->heads, kept->attention_norm.output, by->to_heads,
                     (cube_matmul_options){0}));
    CUBE_TRY(cube_attention(self->client, by_head(self, kept->attended, 0), EACH_PART(kept->heads),
                            &causal));
    CUBE_TRY(project(self, kept->hidden_norm.input, kept->attended, by->from_heads,
                     (cube_matmul_options){.residual = &kept->attention_norm.input}));

    CUBE_TRY(normalise(self, kept->hidden_norm, by->hidden_norm));
    CUBE_TRY(project(
        self, kept->hidden, kept->hidden_norm.output, by->to_hidden,
        (cube_matmul_options){.activation = CUBE_GELU_TANH, .pre_activation = &kept->before_gelu}));
    return project(self, out, kept->hidden, by->from_hidden,
                   (cube_matmul_options){.residual = &kept->hidden_norm.input});
}

static cube_status run_layer_backward(const trainer *self, const activations *kept,
                                      const gpt2_layer *by, const gpt2_layer *slopes) {
    const cube_matmul_options through_gelu = {.activation = CUBE_GELU_TANH,
                                              .gradient_at = &kept->before_gelu};
    CUBE_TRY(project_backward(self, self->dhidden, self->dstream, kept->hidden, by->from_hidden,
                              slopes->from_hidden, &through_gelu));
    CUBE_TRY(project_backward(self, self->dnormed, self->dhidden, kept->hidden_norm.output,
                              by->to_hidden, slopes->to_hidden, NULL));
    CUBE_TRY(
        normalise_backward(self, kept->hidden_norm, by->hidden_norm, slopes->hidden_norm, true));

    const cube_attention_options causal = {.causal = true, .log_sum_exp = &kept->log_sum_exp};
    CUBE_TRY(project_backward(self, self->dnormed, self->dstream, kept->attended, by->from_heads,
                              slopes->from_heads, NULL));
    CUBE_TRY(cube_attention_backward(
        self->client, EACH_PART(self->dheads), by_head(self, self->dnormed, 0),
        by_head(self, kept->attended, 0), EACH_PART(kept->heads), &causal));
    CUBE_TRY(project_backward(self, self->dnormed, self->dheads, kept->attention_norm.output,
                              by->to_heads, slopes->to_heads, NULL));
    return normalise_backward(self, kept->attention_norm, by->attention_norm,
                              slopes->attention_norm, true);
}

static cube_tensor input_of_layer(const trainer *self, size_t i) {
    return i < self->weights.sizes.layers ? self->layers[i].attention_norm.input
                                          : self->last_norm.input;
}

/* Leaves the gradient of the mean loss in place of the logits. */
static cube_status run_forward(const trainer *self) {
    cube_client *c = self->client;
    const gpt2 *by = &self->weights;
    const cube_cross_entropy_options mean = {.scale = 1 / (double)cube_elements(self->losses)};
    CUBE_TRY(cube_launch(c, embed, cube_over(cube_elements(self->dstream)), input_of_layer(self, 0),
                         cube_index(self->inputs, 0, TOKENS), by->token_table,
                         cube_slice(by->position_table, 0, 0, self->length)));
    for (size_t i = 0; i < by->sizes.layers; i++)
        CUBE_TRY(run_layer(self, input_of_layer(self, i + 1), &self->layers[i], &by->layers[i]));
    CUBE_TRY(normalise(self, self->last_norm, by->last_norm));
    CUBE_TRY(cube_matmul(c, self->logits, self->last_norm.output,
                         cube_transpose(by->token_table, 0, 1), NULL));
    CUBE_TRY(cube_cross_entropy(c, self->losses, self->logits, self->logits,
                                cube_index(self->inputs, 0, LABELS), &mean));
    return cube_reduce(c, cube_index(self->figures, 0, 0), self->losses, CUBE_MEAN, 0);
}

/* The positions past the length keep their gradient of 0. */
cube_status trainer_find_gradient(const trainer *self) {
    cube_client *c = self->client;
    const gpt2 *by = &self->weights, *slopes = &self->gradients;
    CUBE_TRY(run_forward(self));
    CUBE_TRY(project_backward(self, self->dnormed, self->logits, self->last_norm.output,
                              (affine){by->token_table, CUBE_NONE},
                              (affine){slopes->token_table, CUBE_NONE}, NULL));
    CUBE_TRY(normalise_backward(self, self->last_norm, by->last_norm, slopes->last_norm, false));
    for (size_t i = by->sizes.layers; i-- > 0;)
        CUBE_TRY(run_layer_backward(self, &self->layers[i], &by->layers[i], &slopes->layers[i]));
    CUBE_TRY(cube_launch(c, add_to_table, cube_over(cube_elements(self->dstream)),
                         slopes->token_table, self->dstream, cube_index(self->inputs, 0, TOKENS),
                         cube_index(self->inputs, 0, LINKS)));
    CUBE_TRY(cube_reduce(
        c, cube_slice(slopes->position_table, 0, 0, self->length),
        cube_reshape(self->dstream, cube_shape(self->batch, self->length, by->sizes.width)),
        CUBE_SUM, 0));
    const cube_tensor row =
        cube_reshape(self->gradient, cube_shape(1, cube_elements(self->gradient)));
    return cube_matmul(c, cube_slice(self->figures, 0, 1, 2), row, cube_transpose(row, 0, 1), NULL);
}

/* Only matrices decay. */
cube_status trainer_update(trainer *self, double rate) {
    const double beta1 = 0.9, beta2 = 0.95, decay = 0.1, done = ++self->step;
    const bool has_copy = self->working.dtype != CUBE_F32;
    for (size_t i = 0, at = 0; i < count_tensors(&self->weights); i++) {
        const cube_tensor weight = *tensor_of(&self->weights, i);
        const adamw_step step = {(f32)beta1,
                                 (f32)beta2,
                                 1,
                                 (f32)(rate / (1 - pow(beta1, done))),
                                 (f32)(1 / (1 - pow(beta2, done))),
                                 (f32)(weight.rank > 1 ? 1 - rate * decay : 1)};
        CUBE_TRY(cube_launch(
            self->client, adamw, cube_over(cube_div_ceil(cube_elements(weight), ADAMW_LANES)),
            part_like(self->master, at, weight), has_copy ? weight : CUBE_NONE,
            part_like(self->momentum, at, weight), part_like(self->variance, at, weight),
            part_like(self->gradient, at, weight), cube_index(self->figures, 0, 1),
            cube_by_value(step)));
        at += cube_elements(weight);
    }
    return CUBE_OK;
}
