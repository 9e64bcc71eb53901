/* A Llama-family model on any device. Every matrix is [outputs, inputs]. */
#ifndef LLAMA_H
#define LLAMA_H

#include "gguf.h"

/* The cache's pages hold so many tokens, and a prompt runs so many at a time. */
enum { PAGE = 16, MOST_ROWS = 512 };

/* `to_heads` gives the queries, keys and values, and `to_hidden` the gates and what they multiply.
 * On a GPU the first of each may hold the others' rows too, and then those are CUBE_NONE. */
typedef struct llama_layer {
    cube_tensor attention_norm, to_heads[3], from_heads;
    cube_tensor hidden_norm, to_hidden[2], from_hidden;
    cube_tensor cache; /* [2, pages, shared heads, PAGE, dim] */
} llama_layer;

typedef struct llama {
    cube_client *client;
    size_t layer_count, width, hidden, heads, shared_heads, dim, vocabulary, context;
    double eps, rope_base;
    const f32 *rope_factors; /* in the file, or NULL */
    double end_tokens[3];    /* NaN if there is none */
    cube_tensor token_table, last_norm, to_logits;
    llama_layer *layers;
    bool exact; /* the inputs of quantised matrices are not rounded to 8 bits */

    cube_tensor lengths, pages; /* of each sequence: i32 [batch] and [batch, most pages] */
    cube_tensor turns;          /* [positions, dim]: a cosine and a sine for each pair */

    /* A row for each token under way. The first four are f32, and the rest a matmul's input. */
    cube_tensor stream, fresh, gates, logits;
    cube_tensor normed, queries, attended, gated;
} llama;

/* weights.c. On the host the tensors are the file's bytes, which must outlive the client. */
cube_status llama_load(llama *model, cube_client *client, const gguf *file);

/* model.c. Makes a cache of so many pages, and the activations. */
cube_status llama_prepare(llama *model, size_t batch, size_t positions, size_t pages,
                          size_t logit_rows);

/* Runs the last `each` tokens of `count` sequences from `first` on. The caller has set `lengths`,
 * `pages`, and the tokens' embeddings at the top of `stream`. The logits of the last `wanted` rows
 * go to the top of `logits`. */
cube_status llama_run(const llama *model, size_t first, size_t count, size_t each, size_t wanted);

#endif
