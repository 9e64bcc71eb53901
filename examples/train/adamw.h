#ifndef TRAIN_ADAMW_H
#define TRAIN_ADAMW_H

#include <cube/cube.h>

enum { ADAMW_LANES = 8 };

typedef struct adamw_step {
    f32 beta1, beta2, clip;
    f32 size, unbias; /* the learning rate over 1 - beta1^step, and 1 / (1 - beta2^step) */
    f32 kept;         /* what weight decay leaves */
} adamw_step;

#endif
