/* Tensors and their views, on the host. */
#ifndef CUBE_TENSOR_H
#define CUBE_TENSOR_H

#include "client.h"

CUBE__BEGIN_C

typedef struct cube_shape {
    size_t rank;
    size_t extents[CUBE_MAX_RANK];
} cube_shape;

/* cube_shape(2, 3) is 2 rows of 3. cube_shape() is one element of rank 0. */
#define cube_shape(...) \
    cube__shape(CUBE__COUNT(__VA_ARGS__), \
                CUBE__EIGHT(CUBE__EACH(CUBE__AS_SIZE, ~, __VA_ARGS__) 0, 0, 0, 0, 0, 0, 0, 0, 0))
#define CUBE__EIGHT(...) CUBE__EIGHT_NOW(__VA_ARGS__)
#define CUBE__EIGHT_NOW(a, b, c, d, e, f, g, h, ...) a, b, c, d, e, f, g, h

static inline cube_shape cube__shape(size_t rank, size_t a, size_t b, size_t c, size_t d, size_t e,
                                     size_t f, size_t g, size_t h) {
    const cube_shape shape = {rank, {a, b, c, d, e, f, g, h}};
    return shape;
}

/* A small value that names device memory. Copy it freely. Strides count elements. */
typedef struct cube_tensor {
    cube_dtype dtype;
    uint32_t rank;
    size_t shape[CUBE_MAX_RANK];
    size_t strides[CUBE_MAX_RANK];
    struct {
        uint64_t owner; /* the client's serial number */
        uint32_t slot;
        uint32_t generation;
        size_t offset; /* in elements */
        uint32_t flags;
        uint32_t error; /* what made this view bad, with its figures */
        uint64_t figures[4];
        uint64_t shift; /* bytes past the offset, after cube_reinterpret */
        uint64_t reserved[6];
    } cube__private;
} cube_tensor;

CUBE__REQUIRE(sizeof(cube_shape) == 72, "cube_shape has one size in C and C++");
CUBE__REQUIRE(sizeof(cube_tensor) == 256, "cube_tensor has one size in C and C++");

/* An absent tensor. It matches any view parameter, and has length 0. */
#define CUBE_NONE cube__none()
CUBE__API cube_tensor cube__none(void);
CUBE__API bool cube_is_none(cube_tensor tensor);

/* New contiguous tensors. On failure *tensor is a bad tensor, which every call refuses. */
CUBE__API cube_status cube_empty(cube_client *client, cube_tensor *tensor, cube_dtype dtype,
                                 cube_shape shape);
CUBE__API cube_status cube_zeros(cube_client *client, cube_tensor *tensor, cube_dtype dtype,
                                 cube_shape shape);
CUBE__API cube_status cube_upload(cube_client *client, cube_tensor *tensor, cube_dtype dtype,
                                  cube_shape shape, const void *host);

/* Borrows the caller's memory, which must outlive the tensor. NULL strides mean contiguous. */
CUBE__API cube_status cube_wrap(cube_client *client, cube_tensor *tensor, cube_dtype dtype,
                                cube_shape shape, const size_t *strides, void *pointer);

/* Frees in stream order, so queued work still sees the memory. Views of it become stale. */
CUBE__API cube_status cube_free(cube_client *client, cube_tensor tensor);

/* Copy between any view and packed row-major host memory, which is free on return. `bytes` is the
 * size of the host buffer: at least the view's for a read, and exactly the view's for a write. */
CUBE__API cube_status cube_read(cube_client *client, cube_tensor tensor, void *host, size_t bytes);
CUBE__API cube_status cube_write(cube_client *client, cube_tensor tensor, const void *host,
                                 size_t bytes);

/* Lends the address of the first element. */
CUBE__API cube_status cube_data(cube_client *client, cube_tensor tensor, void **pointer);

/* Views never copy and need no freeing. A bad one carries its error to the call that uses it. */
CUBE__API cube_tensor cube_slice(cube_tensor tensor, int axis, size_t begin, size_t end);
CUBE__API cube_tensor cube_index(cube_tensor tensor, int axis, size_t index);
CUBE__API cube_tensor cube_transpose(cube_tensor tensor, int axis_a, int axis_b);
CUBE__API cube_tensor cube_reshape(cube_tensor tensor, cube_shape shape);
CUBE__API cube_tensor cube_broadcast(cube_tensor tensor, cube_shape shape);

/* The same bytes as elements of another dtype. If its size differs, the last axis must be packed,
 * and its extent changes. */
CUBE__API cube_tensor cube_reinterpret(cube_tensor tensor, cube_dtype dtype);

/* Tells a launch that this argument is meant to overlap another. */
CUBE__API cube_tensor cube_alias(cube_tensor tensor);

/* A view that cube_write and a kernel's outputs refuse, as they do the views of it. */
CUBE__API cube_tensor cube_read_only(cube_tensor tensor);
CUBE__API bool cube_is_read_only(cube_tensor tensor);

/* CUBE_OK if the client could use this tensor; else the error that any call would give. */
CUBE__API cube_status cube_validate(cube_client *client, cube_tensor tensor);

/* Whether two tensors are the same elements in the same places; and whether they may share any. */
CUBE__API bool cube_same_view(cube_client *client, cube_tensor a, cube_tensor b);
CUBE__API bool cube_overlaps(cube_client *client, cube_tensor a, cube_tensor b);

/* How many elements the tensor's first lies past a 16-byte boundary. */
CUBE__API size_t cube_misalignment_of(cube_client *client, cube_tensor tensor);

/* The tensor's shape, its number of elements, and whether they lie packed in row-major order. */
CUBE__API cube_shape cube_shape_of(cube_tensor tensor);
CUBE__API size_t cube_elements(cube_tensor tensor);
CUBE__API bool cube_is_contiguous(cube_tensor tensor);

CUBE__END_C

#endif
