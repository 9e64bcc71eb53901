/* A matmul's pre_activation, gradient_at and residual. Unless Hopper's kernel sees to them, they
 * take a pass of their own after the sums are stored. */
#ifndef CUBE_KERNELS_MATMUL_LAST_PASS_H
#define CUBE_KERNELS_MATMUL_LAST_PASS_H

#include "matmul.h"

enum { LAST_PASS_COLUMNS = 256, LAST_PASS_ROWS = 8 };

static inline int last_pass_steps(const product *work) {
    return !cube_is_none(work->pre_activation) + !cube_is_none(work->gradient_at) +
           !cube_is_none(work->residual);
}

/* Checks those options, and sets their places in `tensors`, as slices.h has them. */
cube_status cube_library_check_last_pass(cube_client *client, cube_tensor *tensors, cube_tensor out,
                                         const cube_tensor *inputs,
                                         const cube_matmul_options *options);

/* The part of the work that comes first. */
product cube_library_before_last_pass(const product *work);
cube_status cube_library_run_last_pass(cube_client *client, const product *work);

#endif
