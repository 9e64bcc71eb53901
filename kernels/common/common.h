/* What the library's launchers share: checking arguments, and bringing tensors to four axes. */
#ifndef CUBE_KERNELS_COMMON_H
#define CUBE_KERNELS_COMMON_H

#include <cube/kernels.h>

#define TRY CUBE_TRY

#define INVALID(...) cube_fail(CUBE_ERROR_INVALID, __VA_ARGS__)

#define LOG2_E 1.44269504088896340736

/* Turns a table of rows into CUBE_CONFIGS: AFTER_FIRST(~ TABLE(AS_CONFIG)). */
#define AS_CONFIG(...) , (__VA_ARGS__)
#define AFTER_FIRST(...) AFTER_FIRST_NOW(__VA_ARGS__)
#define AFTER_FIRST_NOW(first, ...) __VA_ARGS__

/* Names the call in the sentence, unless the status is CUBE_OK. */
cube_status cube_library_within(const char *call, cube_status status);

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

cube_status cube_library_dtype(const char *name, cube_tensor tensor, cube_dtype dtype);

/* The tensor is absent, or has one element of out's dtype for each of its columns. */
cube_status cube_library_by_column(cube_client *client, const char *name, cube_tensor tensor,
                                   cube_tensor out);

/* A tensor in an option struct may be all zeros, which stands for CUBE_NONE. */
cube_tensor cube_library_optional(cube_tensor tensor);

/* The reserved fields of the option struct with this name are zero. */
cube_status cube_library_reserved(const char *name, const void *fields, size_t bytes);

/* The scale is finite in the type that work on this dtype is done in. */
cube_status cube_library_scale(double scale, cube_dtype dtype);

/* Makes a negative axis count from the end. */
cube_status cube_library_axis(cube_tensor x, int *axis);

/* Whether to take the paths for a GPU, as the simulator does. */
bool cube_library_on_gpu(cube_client *client, uint32_t *processors);

/* Whether each run along this axis is packed, aligned and a whole number of 16-byte vectors. */
bool cube_library_in_vectors(cube_client *client, cube_tensor tensor, uint32_t axis);

/* Tensors that a launch walks through together. All but the last axis, which a kernel works along,
 * have the first tensor's extents. Absent ones stay absent. */
enum { MOST_OPERANDS = 4 };
typedef struct operands {
    cube_tensor tensors[MOST_OPERANDS];
    size_t count;
} operands;

/* Sorts the leading axes by the first tensor's strides, merges those that it can, and fills up to a
 * rank of at least 4: [z, y, rows, last]. With `every_axis`, the last axis takes part too. */
void cube_library_simplify(operands *all, bool every_axis);

/* The same, for batches of matrices, whose last two axes stay. */
void cube_library_simplify_batch(operands *all);

void cube_library_swap(operands *all, int axis, int other);

enum { MOST_CUBES_YZ = 65535 };

/* Calls `launch` on slices of rank 4 whose first two extents suit a grid's z and y. */
typedef cube_status launcher(cube_client *client, const cube_tensor *tensors, const void *context);
cube_status cube_library_batches(cube_client *client, const operands *all, launcher *launch,
                                 const void *context);

/* The grid for such a slice, with this many cubes for each [z, y]. */
static inline cube_grid batch_grid(cube_tensor slice, size_t cubes) {
    return cube_blocks(cubes, slice.shape[1], slice.shape[0]);
}

/* In a kernel: where that cube's matrix has this element. */
#define IN_BATCH(row, column) cube_at(CUBE_POS_Z, CUBE_POS_Y, row, column)

/* That matrix, as a view of rank 2. */
#define MATRIX_OF(view) cube_row(cube_row(view, CUBE_POS_Z), CUBE_POS_Y)

/* An unrolled loop, in a kernel that has a constant ROWS. */
#define EACH_ROW(row) \
    cube_unroll \
    for (u32 row = 0; row < ROWS; row++)

#define LOG2_E 1.44269504088896340736

/* Signed integers go through the kernels for unsigned ones. With `sign` as their top bit, flipping
 * it puts them in unsigned order. */
#define UNSIGNED_AND_FLOATS u8, u16, u32, u64, CUBE_FLOATS
#define FLIPPED(value, sign) WITH_BITS_FLIPPED(value, cube_is_integer(value) ? (sign) : 0)
#define WITH_BITS_FLIPPED(value, bits) \
    cube_bitcast(__typeof__(value), \
                 (cube_bits(value))(cube_bitcast(cube_bits(value), value) ^ (bits)))

static inline uint64_t sign_of(cube_dtype dtype) {
    return dtype <= CUBE_I64 ? 1ULL << (8 * cube_dtype_size(dtype) - 1) : 0;
}

static inline cube_tensor as_unsigned(cube_tensor tensor) {
    if (tensor.dtype >= CUBE_I8 && tensor.dtype <= CUBE_I64)
        tensor.dtype = (cube_dtype)(tensor.dtype - CUBE_I8 + CUBE_U8);
    return tensor;
}

/* Each level of SIMD takes as long again to compile, so the widest go to the types that gain most.
 */
#define SIMD_FOR(Type) \
    (cube_dtype_of(Type) == CUBE_F32 ? CUBE_SIMD_AVX512 \
     : cube_is_narrow(Type)          ? CUBE_SIMD_AVX2 \
                                     : CUBE_SIMD_PORTABLE)
#define LANES_FOR(Type) (cube_vec_width(Type) > 8 ? 8 : cube_vec_width(Type))

static inline bool is_numeric(cube_dtype dtype) {
    return dtype >= CUBE_I8 && dtype <= CUBE_F64;
}

/* Whether a kernel that works along the last axis should rather see it as going down columns. */
static inline bool runs_down(cube_tensor x) {
    return x.shape[2] >= 16 && x.strides[2] < x.strides[3];
}

/* Frees a workspace in stream order, and gives the status of the work that used it. */
static inline cube_status after_freeing(cube_client *client, cube_tensor workspace,
                                        cube_status status) {
    (void)cube_free(client, workspace);
    return status;
}

#endif
