/* Checking a call's arguments. */
#ifndef CUBE_KERNELS_COMMON_CHECK_H
#define CUBE_KERNELS_COMMON_CHECK_H

#include <cube/kernels.h>

#define TRY CUBE_TRY

#define INVALID(...) cube_fail(CUBE_ERROR_INVALID, __VA_ARGS__)

typedef struct shape_text {
    char chars[200];
} shape_text;
shape_text cube_library_shape(cube_tensor tensor);

/* The tensor is sound and present. An output is also not broadcast, and apart from x, or with
 * `in_place` the same view. */
cube_status cube_library_input(cube_client *client, const char *name, cube_tensor tensor);
cube_status cube_library_output(cube_client *client, cube_tensor out, cube_tensor x, bool in_place);
cube_status cube_library_same_shape(cube_tensor out, cube_tensor x);

/* The parts of that, for a call with several inputs: an output, and an input apart from it. */
cube_status cube_library_written(cube_client *client, cube_tensor out);
cube_status cube_library_apart(cube_client *client, const char *name, cube_tensor tensor,
                               cube_tensor out);

/* One tensor of a call with several outputs. */
typedef enum tensor_role { READ, READ_IF_GIVEN, WRITTEN, WRITTEN_IF_GIVEN } tensor_role;
typedef struct named_tensor {
    const char *name;
    const cube_tensor *tensor;
    tensor_role role;
    const cube_tensor *may_be; /* another of the list, if an output may be that very view */
} named_tensor;

/* Each is sound, and each output is apart from all the others. */
cube_status cube_library_tensors(cube_client *client, const named_tensor *list, size_t count);
#define CHECK_TENSORS(client, ...) \
    cube_library_tensors(client, (named_tensor[]){__VA_ARGS__}, \
                         sizeof((named_tensor[]){__VA_ARGS__}) / sizeof(named_tensor))

/* These pass an absent tensor. The second also gives it x's rank, with 1 on the last axis. */
cube_status cube_library_shaped(const char *name, cube_tensor tensor, cube_shape shape);
cube_status cube_library_by_row(const char *name, cube_tensor *tensor, cube_tensor x);
cube_status cube_library_like(const char *name, cube_tensor tensor, cube_tensor model);
cube_status cube_library_dtype(const char *name, cube_tensor tensor, cube_dtype dtype);

/* The tensor is absent, or has one element of out's dtype for each of its columns. */
cube_status cube_library_by_column(cube_client *client, const char *name, cube_tensor tensor,
                                   cube_tensor out);

/* Checks a tensor that an option points to, and broadcasts it to the shape. NULL gives CUBE_NONE.
 */
cube_status cube_library_pointed_to(cube_client *client, cube_tensor *made, const char *name,
                                    const cube_tensor *option, cube_dtype dtype, cube_shape shape,
                                    cube_tensor out);

/* A tensor in an option struct may be all zeros, which stands for CUBE_NONE. */
cube_tensor cube_library_optional(cube_tensor tensor);

static inline cube_tensor given_or_none(const cube_tensor *option) {
    return option ? *option : CUBE_NONE;
}

/* The reserved fields of the option struct with this name are zero. */
cube_status cube_library_reserved(const char *name, const void *fields, size_t bytes);

/* The scale is finite in the type that work on this dtype is done in. */
cube_status cube_library_scale(double scale, cube_dtype dtype);

/* Makes a negative axis count from the end. */
cube_status cube_library_axis(cube_tensor x, int *axis);

#endif
