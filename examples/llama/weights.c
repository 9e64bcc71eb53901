/* Finds a model's sizes and weights in a GGUF file. */
#include "llama.h"

enum { LARGEST_SIZE = 1 << 24, MOST_LAYERS = 1024 };

static double number_or(const gguf *file, const char *key, double otherwise) {
    const gguf_value *value = gguf_value_of(file, key);
    return value ? value->number : otherwise;
}

/* With no `otherwise`, the file must have it. */
static cube_status find_size(size_t *size, const gguf *file, const char *key, size_t otherwise,
                             size_t most) {
    const double number = number_or(file, key, (double)otherwise);
    if (!otherwise && !gguf_value_of(file, key))
        return INVALID("it has no %s", key);
    if (!(number >= 1 && number <= (double)most && number == floor(number)))
        return INVALID("its %s is %g, but must be from 1 to %zu", key, number, most);
    *size = (size_t)number;
    return CUBE_OK;
}

static cube_status expect_text(const gguf *file, const char *key, const char *wanted,
                               bool is_needed) {
    const gguf_value *value = gguf_value_of(file, key);
    if (!value)
        return is_needed ? INVALID("it has no %s", key) : CUBE_OK;
    return gguf_is(value->text, wanted)
               ? CUBE_OK
               : cube_fail(CUBE_ERROR_UNSUPPORTED,
                           "its %s is '%.*s', and this example has only '%s'", key,
                           GGUF_SHOWN(value->text), wanted);
}

static cube_status find_sizes(llama *model, const gguf *file) {
    CUBE_TRY(expect_text(file, "general.architecture", "llama", true));
    CUBE_TRY(expect_text(file, "llama.rope.scaling.type", "none",
                         !!gguf_value_of(file, "llama.rope.scaling.factor")));
    CUBE_TRY(find_size(&model->layer_count, file, "llama.block_count", 0, MOST_LAYERS));
    CUBE_TRY(find_size(&model->context, file, "llama.context_length", 0, LARGEST_SIZE));
    CUBE_TRY(find_size(&model->width, file, "llama.embedding_length", 0, LARGEST_SIZE));
    CUBE_TRY(find_size(&model->hidden, file, "llama.feed_forward_length", 0, LARGEST_SIZE));
    CUBE_TRY(find_size(&model->heads, file, "llama.attention.head_count", 0, model->width));
    CUBE_TRY(find_size(&model->shared_heads, file, "llama.attention.head_count_kv", model->heads,
                       model->heads));
    CUBE_TRY(find_size(&model->dim, file, "llama.attention.key_length", model->width / model->heads,
                       LARGEST_SIZE));
    if (model->heads % model->shared_heads)
        return INVALID("its %zu heads are no multiple of its %zu for keys", model->heads,
                       model->shared_heads);
    if (model->dim % 2 ||
        number_or(file, "llama.rope.dimension_count", (double)model->dim) != (double)model->dim ||
        number_or(file, "llama.rope.scale_linear", 1) != 1)
        return cube_fail(CUBE_ERROR_UNSUPPORTED,
                         "its rotary embedding is scaled, or is not over pairs of the whole head");
    model->eps = number_or(file, "llama.attention.layer_norm_rms_epsilon", NAN);
    model->rope_base = number_or(file, "llama.rope.freq_base", 10000);
    if (!(model->eps > 0 && model->eps < 1 && model->rope_base >= 1 && isfinite(model->rope_base)))
        return INVALID("its RMS epsilon is %g and its rotary base is %g", model->eps,
                       model->rope_base);
    model->end_tokens[0] = number_or(file, "tokenizer.ggml.eos_token_id", NAN);
    model->end_tokens[1] = number_or(file, "tokenizer.ggml.eot_token_id", NAN);
    model->end_tokens[2] = number_or(file, "tokenizer.ggml.eom_token_id", NAN);
    return CUBE_OK;
}

/* A vector has no rows, and is f32. */
static cube_status find_tensor(gguf_tensor **found, const gguf *file, const char *name, size_t rows,
                               size_t columns) {
    const cube_shape shape = rows ? cube_shape(rows, columns) : cube_shape(columns);
    if (!(*found = gguf_tensor_of(file, name)))
        return INVALID("it has no tensor '%s'", name);
    if (memcmp(&(*found)->shape, &shape, sizeof shape) != 0 ||
        (!rows && (*found)->dtype != CUBE_F32))
        return INVALID("'%s' is not the %zu x %zu %sthat the file's sizes give", name,
                       cube_max(rows, (size_t)1), columns, rows ? "" : "of F32 ");
    (*found)->is_taken = true;
    return CUBE_OK;
}

static cube_status take(llama *model, cube_tensor *made, const gguf *file, const char *name,
                        size_t rows, size_t columns) {
    gguf_tensor *found;
    cube_device_info device;
    CUBE_TRY(find_tensor(&found, file, name, rows, columns));
    CUBE_TRY(cube_info(model->client, &device));
    void *bytes = (void *)(file->bytes + found->offset);
    CUBE_TRY(device.backend == CUBE_BACKEND_CUDA || device.backend == CUBE_BACKEND_OPENCL
                 ? cube_upload(model->client, made, found->dtype, found->shape, bytes)
                 : cube_wrap(model->client, made, found->dtype, found->shape, NULL, bytes));
    *made = cube_read_only(*made);
    return CUBE_OK;
}

static cube_status take_layer(llama *model, const gguf *file, size_t index) {
    llama_layer *layer = &model->layers[index];
    const size_t width = model->width, own = model->heads * model->dim,
                 shared = model->shared_heads * model->dim;
    const struct {
        const char *name;
        cube_tensor *tensor;
        size_t rows, columns;
    } parts[] = {{"attn_norm", &layer->attention_norm, 0, width},
                 {"attn_q", &layer->to_heads[0], own, width},
                 {"attn_k", &layer->to_heads[1], shared, width},
                 {"attn_v", &layer->to_heads[2], shared, width},
                 {"attn_output", &layer->from_heads, width, own},
                 {"ffn_norm", &layer->hidden_norm, 0, width},
                 {"ffn_gate", &layer->to_hidden[0], model->hidden, width},
                 {"ffn_up", &layer->to_hidden[1], model->hidden, width},
                 {"ffn_down", &layer->from_hidden, width, model->hidden}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "blk.%zu.%s.weight", index, parts[i].name);
        CUBE_TRY(take(model, parts[i].tensor, file, name, parts[i].rows, parts[i].columns));
    }
    return CUBE_OK;
}

cube_status llama_load(llama *model, cube_client *client, const gguf *file) {
    *model = (llama){.client = client};
    CUBE_TRY(find_sizes(model, file));
    gguf_tensor *found = gguf_tensor_of(file, "token_embd.weight");
    model->vocabulary =
        found ? cube_clamp(found->shape.extents[0], (size_t)1, (size_t)LARGEST_SIZE) : 1;
    CUBE_TRY(take(model, &model->token_table, file, "token_embd.weight", model->vocabulary,
                  model->width));
    CUBE_TRY(take(model, &model->last_norm, file, "output_norm.weight", 0, model->width));
    model->to_logits = model->token_table;
    if (gguf_tensor_of(file, "output.weight"))
        CUBE_TRY(
            take(model, &model->to_logits, file, "output.weight", model->vocabulary, model->width));
    if (gguf_tensor_of(file, "rope_freqs.weight")) {
        CUBE_TRY(find_tensor(&found, file, "rope_freqs.weight", 0, model->dim / 2));
        model->rope_factors = (const f32 *)(file->bytes + found->offset);
    }
    if (!(model->layers = calloc(model->layer_count, sizeof *model->layers)))
        return out_of_memory();
    for (size_t i = 0; i < model->layer_count; i++)
        CUBE_TRY(take_layer(model, file, i));
    for (size_t i = 0; i < file->tensor_count; i++)
        if (!file->tensors[i].is_taken)
            return cube_fail(CUBE_ERROR_UNSUPPORTED,
                             "it has a tensor '%.*s', which this example has no place for",
                             GGUF_SHOWN(file->tensors[i].name));
    return CUBE_OK;
}
