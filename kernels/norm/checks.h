/* What the norms and their backward passes check alike. */
#ifndef CUBE_KERNELS_NORM_CHECKS_H
#define CUBE_KERNELS_NORM_CHECKS_H

#include "norm.h"

/* x holds rows of floats. */
cube_status cube_library_float_rows(const char *name, cube_tensor x);

/* Copies the options, which may be NULL. `mean` and `rstd` become CUBE_NONE, or get x's rank. */
cube_status cube_library_norm_options(cube_client *client, cube_norm_options *made,
                                      const cube_norm_options *given, cube_tensor x, uint32_t kind);

/* The tensor is absent, or has an element for each column of x, in a dtype that mixes in. */
cube_status cube_library_mixed_column(cube_dtype *type, const char *name, cube_tensor tensor,
                                      cube_tensor x);

#endif
