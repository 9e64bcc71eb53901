/* Trains GPT-2 on any device, in f32, or in bf16 with f32 master weights. */
#ifndef TRAIN_H
#define TRAIN_H

#include "../common/program.h"
#include "../gpt2/gpt2.h"

/* What a norm keeps for the backward pass. */
typedef struct normed {
    cube_tensor input, output, mean, rstd;
} normed;

/* Each has a row for each token of the batch. */
typedef struct activations {
    normed attention_norm, hidden_norm;
    cube_tensor heads, attended, log_sum_exp, before_gelu, hidden;
} activations;

typedef struct trainer {
    cube_client *client;
    size_t batch, length;
    u32 step; /* how many are done */

    /* Every parameter, in the order of the weights file. `working` has the model's dtype, and the
     * rest are f32. In f32 it is `master` itself. */
    cube_tensor master, working, gradient, momentum, variance;
    gpt2 weights, gradients; /* views of `working` and of `gradient` */

    activations *layers;
    normed last_norm;
    cube_tensor logits, losses;
    cube_tensor dstream, dnormed, dheads, dhidden;

    /* Rows of i64: the tokens, the labels, and the links of add_to_table in kernels.cu. */
    cube_tensor inputs;
    cube_tensor figures; /* the loss, and the gradient's squared norm */
} trainer;

enum { TOKENS, LABELS, LINKS, INPUTS };

/* model.c. The tensors are the client's, and go when it closes. */
cube_status trainer_make(trainer *self, const char *weights, cube_dtype dtype);
void trainer_free(trainer *self);
cube_status trainer_find_gradient(const trainer *self);
cube_status trainer_update(trainer *self, double rate);

/* checkpoint.c. A checkpoint is a weights file at `path`, and all that resuming needs in
 * `path`.state. `run` identifies the starting weights, the text and the settings. */
cube_status checkpoint_save(const trainer *self, const char *path, u64 run);

/* Leaves the trainer as it is if there is neither file. */
cube_status checkpoint_resume(trainer *self, const char *path, u64 run);

#endif
